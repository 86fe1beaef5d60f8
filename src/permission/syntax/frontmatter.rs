//! The YAML between the `---` lines of a Markdown file.

use std::sync::Arc;

use super::{Fault, Source, Value, yaml};

/// The file's settings, and the byte at which its body starts.
pub fn parse(source: &Arc<Source>) -> (Result<Value, Fault>, usize) {
    let text = &source.text;
    let first = text.split_inclusive('\n').next().unwrap_or_default();
    if !matches!(first.trim_end(), "---" | "---yaml") {
        return (late_start(source).map_or(Ok(Value::Null), Err), 0);
    }
    let start = first.len();
    let end = text[start - 1..].find("\n---").map_or(text.len(), |at| start + at);
    let body = text[end..].find('\n').map_or(text.len(), |at| end + at + 1);
    let settings = yaml::parse(source, start, &text[start..end])
        .or_else(|_| yaml::parse(source, start, &without_inner_colons(&text[start..end])));
    (settings, body)
}

/// Frontmatter that does not start on the first line is part of the prompt.
fn late_start(source: &Arc<Source>) -> Option<Fault> {
    let at = source.text.find("\n---").filter(|&at| source.text[..at].lines().count() < 8)? + 1;
    let block = source.text[at + 3..].split("\n---").next()?;
    let has_settings =
        block.lines().any(|line| crate::text::starts_with_any(line, &["permission:", "mode:", "tools:"]));
    has_settings.then(|| source.line_at(at).fault("frontmatter must start on the first line"))
}

/// Kilo takes `description: Use when: x` by quoting the value. Blanking its punctuation has the same
/// effect on the settings that matter here, and keeps every position.
fn without_inner_colons(yaml: &str) -> String {
    let mend = |line: &str| match line.split_once(':') {
        Some((key, value))
            if !key.is_empty()
                && key.trim_end().chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && value.contains(':')
                && !value.trim_start().starts_with(['"', '\'']) =>
        {
            format!("{key}:{}", value.replace(|c: char| c.is_ascii_punctuation(), "_"))
        }
        _ => line.to_owned(),
    };
    yaml.split_inclusive('\n').map(mend).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn source(text: &str) -> Arc<Source> {
        Source::new("a.md".into(), "a.md".to_owned(), text.to_owned(), true)
    }

    #[test]
    fn places_survive_wide_characters_and_a_colon_in_a_description() {
        let source = source("---\ndescription: Üse when: é\npermission:\n  edit: { \"ü\": ask }\n---\nBody");
        let (settings, body) = parse(&source);
        let settings = settings.ok().unwrap();
        let edit = settings.get("permission").entry("edit").unwrap();
        assert_eq!((edit.place.text(), edit.place.line(), &source.text[body..]), ("edit: { \"ü\": ask }", 4, "Body"));
    }

    #[test]
    fn aliases_cannot_multiply_without_bound() {
        let levels: String = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1)).collect();
        assert!(parse(&source(&format!("---\nk0: &k0 x\n{levels}---\n"))).0.is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_place_lies_in_the_file(
            parts in prop::collection::vec(prop::sample::select(vec![
                "a", "é", ":", ": ", "\n", "\r\n", "  ", "- ", "{", "}", "[", "]", "\"", "&x ", "*x", "<<", "|", "#",
                "---", ",",
            ]), 0..16),
        ) {
            let source = source(&format!("---\n{}", parts.concat()));
            let (settings, body) = parse(&source);
            let places = settings.map_or_else(
                |fault| vec![fault.place],
                |value| value.entries().iter().map(|entry| entry.head()).collect(),
            );
            prop_assert!(source.text.is_char_boundary(body));
            prop_assert!(places.iter().all(|place| place.column() > 0 && source.text.contains(place.text())));
        }
    }
}
