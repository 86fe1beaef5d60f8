//! Kilo's wildcards, which are not path globs: `*` matches anything, `/` included, `?` matches one
//! character, and a final ` *` is optional.

pub fn matches(pattern: &str, text: &str) -> bool {
    forms(pattern).any(|form| fits(form, text, false))
}

/// Whether `wide` matches everything that `narrow` does. It may miss a cover, and never invents one.
pub fn covers(wide: &str, narrow: &str) -> bool {
    forms(narrow).all(|narrow| forms(wide).any(|wide| fits(wide, narrow, true)))
}

fn forms(pattern: &str) -> impl Iterator<Item = &str> {
    [Some(pattern), pattern.strip_suffix(" *")].into_iter().flatten()
}

/// With `symbolic`, `text` is a pattern too, and only a star can match its stars.
fn fits(pattern: &str, text: &str, symbolic: bool) -> bool {
    let slashed = |c: char| if c == '\\' { '/' } else { c };
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    let mut star = None;
    loop {
        match pattern.next() {
            Some('*') if pattern.as_str().is_empty() => return true,
            Some('*') => star = Some((pattern.clone(), text.clone())),
            wanted => match (wanted, text.next()) {
                (None, None) => return true,
                (Some('?'), Some(found)) if !(symbolic && found == '*') => {}
                (Some(wanted), Some(found)) if slashed(wanted) == slashed(found) => {}
                _ => {
                    let Some((after, from)) = &mut star else { return false };
                    if from.next().is_none() {
                        return false;
                    }
                    (pattern, text) = (after.clone(), from.clone());
                }
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_cover_is_found_only_where_it_is_total() {
        assert!(covers("*", "git *") && covers("git *", "git push *") && covers("git*", "git *") && covers("*", "**"));
        assert!(!covers("git push *", "git *") && !covers("git ?*", "git *") && !covers("*.md", "docs/*"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_agrees_with_the_regular_expression_that_kilo_builds(
            pattern in r"[aé *?/\\]{0,6}",
            text in "[aé /\n]{0,6}",
        ) {
            let expression = pattern.replace('\\', "/").replace('*', ".*").replace('?', ".");
            let expression = expression.strip_suffix(" .*").map_or(expression.clone(), |rest| format!("{rest}( .*)?"));
            let expected = regex::Regex::new(&format!("(?s)^{expression}$")).unwrap().is_match(&text);
            prop_assert_eq!(matches(&pattern, &text), expected);
        }

        #[test]
        fn a_cover_matches_whatever_the_covered_does(
            wide in "[a *?]{0,3}",
            narrow in "[a *?]{0,4}",
            filler in "[a ]{0,2}",
        ) {
            let text = narrow.replace('*', &filler).replace('?', "b");
            prop_assert!(!covers(&wide, &narrow) || matches(&wide, &text));
        }
    }
}
