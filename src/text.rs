//! Small operations on text that came from a trace.

use std::borrow::Cow;

/// Whether a terminal would act on `c`, or XML would refuse it.
pub fn acts(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` with everything that a terminal would act on shown as an escape. CI runners take
/// `##[` for a command anywhere in a line, so that gets a space of no width.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(acts) && !text.contains("##") {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' | '\r' => shown.push(' '),
            _ if acts(c) => shown.extend(c.escape_unicode()),
            '[' if shown.ends_with("##") || shown.ends_with("##vso") => shown.push_str("\u{200b}["),
            _ => shown.push(c),
        }
    }
    Cow::Owned(shown)
}

/// Program output without its colour codes.
pub fn uncoloured(output: String) -> String {
    if memchr::memchr(0x1b, output.as_bytes()).is_some() {
        anstream::adapter::strip_str(&output).to_string()
    } else {
        output
    }
}

/// The longest start of `text` that has at most `bytes` bytes.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// The longest end of `text` that has at most `bytes` bytes.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// `text` on one line of at most `chars` characters.
pub fn brief(text: &str, chars: usize) -> String {
    let line = head(text, chars * 16).split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= chars {
        return line;
    }
    line.chars().take(chars.saturating_sub(1)).chain(['…']).collect()
}

/// `text` in lower case. The standard way slows down for good at the first character that is not ASCII.
pub fn lowered(text: &str) -> String {
    let has_others = !text.is_ascii() && text.chars().any(|c| !c.is_ascii() && c.is_uppercase());
    if has_others { text.to_lowercase() } else { text.to_ascii_lowercase() }
}

/// The number of the line that holds byte `at`.
pub fn line_at(text: &str, at: usize) -> usize {
    memchr::memchr_iter(b'\n', head(text, at).as_bytes()).count() + 1
}

/// What follows the first `marker`. On a long text, `split_once` takes many times longer.
fn after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    memchr::memmem::find(text.as_bytes(), marker.as_bytes()).map(|at| &text[at + marker.len()..])
}

/// What lies between the first `open` and the next `close`.
pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(after(text, open)?.split_once(close)?.0)
}

/// The whole number, sign included, that directly follows the first `marker`.
pub fn number_after(text: &str, marker: &str) -> Option<i64> {
    let rest = after(text, marker)?.trim_start();
    let end = rest
        .char_indices()
        .find(|&(at, c)| !(c.is_ascii_digit() || (at == 0 && c == '-')))
        .map_or(rest.len(), |(at, _)| at);
    rest[..end].parse().ok()
}

/// `words.contains(&word)`, in about half the time: a first letter rules out most words of the same length.
#[inline(always)]
pub fn is_among(word: &str, words: &[&str]) -> bool {
    let first = word.as_bytes().first();
    words.iter().any(|known| known.len() == word.len() && known.as_bytes().first() == first && *known == word)
}

/// `text.contains(needle)`, which compares at every place of a text that is too short for its vector search.
pub fn holds(text: &str, needle: &str) -> bool {
    match needle.as_bytes() {
        whole @ [first, .., last] if text.len() < 64 + whole.len() => {
            let mut places = text.as_bytes().windows(whole.len());
            places.any(|place| (place[0] == *first) & (place[whole.len() - 1] == *last) && place == whole)
        }
        _ => text.contains(needle),
    }
}

/// Whether `text` holds any of `needles`.
pub fn holds_any(text: &str, needles: &[&str]) -> bool {
    needles.iter().any(|needle| holds(text, needle))
}

/// Whether `text` starts with any of `prefixes`.
pub fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    let may_start = |prefix: &str| prefix.as_bytes().first().is_none_or(|first| text.as_bytes().first() == Some(first));
    prefixes.iter().any(|prefix| may_start(prefix) && text.starts_with(prefix))
}

/// Whether `text` holds `word` with no letter, digit or underscore against it.
pub fn holds_word(text: &str, word: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || c == '_';
    // Setting up a search costs more than searching a short text does.
    !word.is_empty()
        && (text.len() > 256 || holds(text, word))
        && memchr::memmem::find_iter(text.as_bytes(), word)
            .any(|at| !text[..at].ends_with(joins) && !text[at + word.len()..].starts_with(joins))
}

/// The number that a tool put before `line`, and the line without it.
fn numbered(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start();
    let (digits, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
    Some((digits.parse().ok()?, rest.strip_prefix([':', '|', '\t', '→']).or(rest.strip_prefix(" |"))?))
}

pub fn line_number(line: &str) -> Option<usize> {
    numbered(line).map(|(number, _)| number)
}

pub fn unnumbered(line: &str) -> &str {
    numbered(line).map_or(line, |(_, rest)| rest)
}

/// "1 call" or "3 calls".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b" or "a, b and c". Past five, the rest are counted.
pub fn listed(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] if items.len() <= 6 => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} more", items[..5].join(", "), items.len() - 5),
    }
}

/// The one of `known` that `word` is a misspelling of.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |name: &&str| strsim::osa_distance(&head(word, 64).to_lowercase(), &name.to_lowercase());
    known.into_iter().min_by_key(distance).filter(|name| *name != word && distance(name) <= 1 + name.len() / 9)
}

/// `text` in lower case, with a space between the words of a name in camel case.
pub fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len() + 4);
    for (at, c) in text.char_indices() {
        spaced.extend((c.is_uppercase() && text[..at].ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(c.to_ascii_lowercase());
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn words_match_whole() {
        assert!(holds_word("cat cart.py", "cart.py"));
        assert!(!holds_word("cat test_cart.py", "cart.py"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn inert_text_has_no_controls(text in "[a\u{1b}\u{7}\r\n\u{9b}\u{202e}é\\[]{0,20}") {
            let acts = |c: char| c.is_control() || c == '\u{202e}';
            prop_assert!(!inert(&text).contains(acts));
        }

        #[test]
        fn the_quick_searches_agree_with_the_plain_ones(text in "[abé]{0,70}", word in "[abé]{0,6}") {
            prop_assert_eq!(holds(&text, &word), text.contains(&word));
            for start in [&*text, head(&text, 2)] {
                prop_assert_eq!(starts_with_any(start, &[&word]), start.starts_with(&word));
                prop_assert_eq!(is_among(start, &[&word]), start == word);
            }
        }

        #[test]
        fn brief_keeps_to_its_length(text in ".{0,80}", chars in 1usize..40) {
            prop_assert!(brief(&text, chars).chars().count() <= chars);
        }

        /// The ending leaves no quick way.
        #[test]
        fn the_quick_ways_change_text_as_the_full_ones_do(text in "[aAéÉ#\n\\[]{0,8}") {
            prop_assert_eq!(lowered(&text) + "é", lowered(&format!("{text}É")));
            prop_assert_eq!(inert(&text) + " ", inert(&format!("{text}\n")).into_owned());
        }
    }
}
