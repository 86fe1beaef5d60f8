//! Finds secrets by the name that they are assigned to.

use std::ops::Range;

use super::random::{is_generated, is_random};
use super::run;
use crate::text::{head, holds_any, tail};

const SECRET_WORDS: &[&str] = &[
    "token", "secret", "password", "passwd", "passphrase", "apikey", "credential", "credentials", "identitytoken",
    "authtoken", "accesstoken",
];
const KINDS_OF_KEY: &[&str] =
    &["api", "private", "access", "signing", "encryption", "license", "auth", "master", "client", "account"];
const NOT_SECRET: &[&str] = &["public", "primary", "cache", "sort"];
/// A name that ends with one of these holds something about a secret.
const ABOUT: &[&str] = &[
    "file", "path", "url", "uri", "name", "id", "type", "kind", "count", "limit", "length", "len", "size", "env",
    "var", "dir", "header", "endpoint", "ttl", "expiry", "usage", "field", "prefix", "pattern", "error", "test",
];
/// Names that are given all sorts of things, and so tell only of a value that is long and random.
const VAGUE: &[&str] = &["key", "auth", "creds", "sig", "signature", "pwd", "dsn", "salt", "authorization"];
/// Words for what is random and open to all.
const HARMLESS: &[&str] = &[
    "id", "ids", "uuid", "guid", "sha", "md", "hash", "checksum", "digest", "integrity", "etag", "fingerprint",
    "commit", "rev", "revision", "ref", "head", "parent", "tree", "blob", "snapshot", "version", "build", "chunk",
    "trace", "span", "request", "container", "image", "branch", "address", "model",
];

/// What the words before a random run say of it.
#[derive(PartialEq)]
pub enum Label {
    Secret,
    Harmless,
    /// It is assigned to a name that says neither.
    Other,
    None,
}

/// Reads the last few words of the line that `before` ends with. The nearest that says anything decides.
pub fn label(before: &str) -> Label {
    let line = tail(before, 60).rsplit('\n').next().and_then(|line| line.rsplit("\\n").next()).unwrap_or_default();
    let name = line.trim_end_matches(|c: char| !c.is_alphanumeric());
    let words = words(&name.replace(|c: char| !c.is_ascii_alphabetic(), "_"));
    let near = || words.iter().rev().take(4).map(String::as_str);
    let is_secret = |word: &str| SECRET_WORDS.contains(&word) || matches!(word, "key" | "keys" | "tokens" | "secrets");
    let gap = &line[name.len()..];
    let assigns = holds_any(gap, &["=", "||"]) || (gap.contains(':') && !gap.contains("::"));
    match near().find(|word| is_secret(word) || HARMLESS.contains(word)) {
        Some(word) if is_secret(word) && !near().any(|word| NOT_SECRET.contains(&word)) => Label::Secret,
        Some(_) => Label::Harmless,
        None if !words.is_empty() && assigns => Label::Other,
        None => Label::None,
    }
}

pub fn is_stand_in(value: &str) -> bool {
    value.is_empty()
        || value
            .strip_prefix('$')
            .is_some_and(|name| !is_random(name) || !name.contains(char::is_lowercase) || name.starts_with('('))
        || value.starts_with(['{', '<', '%', '[', '(', '*', '&', '…'])
        || holds_any(value, &["REDACTED", "...", "${"])
}

/// What follows the mark that gives `name` a value, in any common notation. `before` and `after` surround the name.
fn past_operator<'a>(before: &str, name: &str, after: &'a str, is_quoted: bool) -> Option<&'a str> {
    // A list of variables gives each a `name`, and then a `value`.
    let paired = || {
        let (word, rest) = after.trim_start_matches([',', ' ', '\r', '\n', '"', '\\']).split_at_checked(5)?;
        rest.trim_start_matches(['"', '\\']).strip_prefix([':', '=']).filter(|_| word.eq_ignore_ascii_case("value"))
    };
    let operators = [": string =", ": str =", ": &str =", ":=", "=>", "=", ":", ">"];
    let marked = || {
        operators.into_iter().find_map(|operator| {
            after.trim_start_matches(' ').strip_prefix(operator).filter(|_| operator != ">" || after.starts_with('>'))
        })
    };
    let is_constant = is_quoted && !name.contains(char::is_lowercase);
    let defined = || {
        after.strip_prefix(',').filter(|rest| {
            is_constant
                && rest
                    .trim_start_matches([' ', '"', '\''])
                    .split(['"', '\''])
                    .next()
                    .is_some_and(|value| value.contains(char::is_lowercase))
        })
    };
    // SQL has `PASSWORD '…'`.
    let takes_a_word =
        name.starts_with("--") || name.starts_with("aws_") || (name == "PASSWORD" && after.starts_with(" '"));
    let spaced = || Some(after).filter(|_| after.starts_with(' ') && (takes_a_word || before.ends_with("ENV ")));
    paired().or_else(marked).or_else(defined).or_else(spaced)
}

/// A quick test that every operator passes. Most names are given no value, and the next character shows it.
fn may_assign(after: &str) -> bool {
    after.starts_with([' ', ',', ':', '=', '>', '\r', '\n', 'v', 'V'])
}

/// The value given to the name that has a stem at `at`, if both look secret.
pub fn assigned(text: &str, at: usize) -> Option<Range<usize>> {
    let end = run(head(text, at + 80), at, "_-");
    let following = head(&text[end..], 1024);
    let after = following.trim_start_matches(['\\', '"', '\'', ']']);
    if !may_assign(after) {
        return None;
    }
    let before = tail(&text[..at], 60);
    let name = &text[at - before.len()
        + before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-')).len()
        ..end];
    let rest = past_operator(&text[..end - name.len()], name, after, after.len() < following.len())?;
    let is_tight = !rest.starts_with(' ') && after.starts_with('=');
    let start = end + following.len() - rest.trim_start_matches(' ').len();
    let rest = head(&text[start..], 1024);
    let opening = rest.len() - rest.strip_prefix('\\').unwrap_or(rest).len();
    let quote = rest[opening..].chars().next().filter(|c| matches!(c, '"' | '\''));
    let is_parameter = text[..end - name.len()].ends_with(['?', '&']);
    let ends_value = |at: usize, c: char| {
        c.is_whitespace()
            || matches!(c, '"' | '\'' | '`' | ',' | ';' | '\\')
            || (c == '&' && is_parameter)
            || (c == '<' && rest[at..].starts_with("</"))
    };
    let (start, value) = match quote {
        Some(quote) => (start + opening + 1, rest[opening + 1..].split([quote, '\n']).next()?.trim_end_matches('\\')),
        None => (
            start,
            rest[..rest.char_indices().find(|&(at, c)| ends_value(at, c)).map_or(rest.len(), |(at, _)| at)]
                .trim_end_matches([')', '.', '}']),
        ),
    };
    let is_variable = !name.contains(char::is_lowercase);
    let is_code = quote.is_none()
        && (value.split_once(['(', '[', '<']).is_some_and(|(callee, _)| {
            !(is_variable && is_tight && callee.contains(|c: char| c.is_ascii_digit() || "!#%^*".contains(c)))
        }) || value.starts_with([':', '='])
            || value.contains("env."));
    let is_password = || holds_any(&name.to_lowercase(), &["pass", "pwd", "secret"]);
    let looks_secret = match () {
        () if value.len() < 4 || is_code || is_stand_in(value) || value.starts_with(['/', '~', '-']) => false,
        () if ["true", "false", "null", "none"].iter().any(|word| word.eq_ignore_ascii_case(value)) => false,
        () if value.bytes().all(|byte| byte.is_ascii_digit()) => is_password() && is_variable,
        () if is_variable && is_tight => true,
        () => {
            is_random(value)
                || (is_password() && (quote.is_some() || is_variable) && !value.contains(' ') && value.len() >= 8)
        }
    };
    (looks_secret && (names_a_secret(name, is_variable) || is_telltale(name, value, is_tight)))
        .then_some(start..start + value.len())
}

fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, c) in " ".chars().chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && c.is_uppercase()).then_some('_'));
        spaced.push(c.to_ascii_lowercase());
    }
    spaced.split(['_', '-']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Whether `value` is secret although `name` alone would not say so.
fn is_telltale(name: &str, value: &str, is_tight: bool) -> bool {
    let words = words(name);
    // Kubernetes has `client-key-data`.
    let is_vague = words.iter().rfind(|word| *word != "data").is_some_and(|last| VAGUE.contains(&last.as_str()))
        && !words.iter().any(|word| NOT_SECRET.contains(&word.as_str()));
    // A connection string has `Pwd=`, and Docker's `auth` is as short as the password in it.
    let shortest = if words == ["pwd"] && is_tight {
        6
    } else if words == ["auth"] {
        12
    } else {
        20
    };
    is_vague && value.len() >= shortest && !value.contains([' ', ':']) && is_generated(value)
}

pub fn names_a_secret(name: &str, is_variable: bool) -> bool {
    // `PassWord` is one word, and `apiKey` is two.
    say_secret(&words(name), is_variable) || say_secret(&words(&name.to_ascii_lowercase()), is_variable)
}

fn say_secret(words: &[String], is_variable: bool) -> bool {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let is_key = |pair: &[&str]| match pair[1] {
        "key" => KINDS_OF_KEY.contains(&pair[0]) || (is_variable && !NOT_SECRET.contains(&pair[0])),
        "pass" | "pwd" | "pat" | "auth" => is_variable,
        _ => false,
    };
    let is_secret = |word: &&str| SECRET_WORDS.contains(word) || word.ends_with("password") || word.ends_with("passwd");
    words.last().is_some_and(|last| !ABOUT.contains(last))
        && (words.iter().any(is_secret) || words.windows(2).any(is_key))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_quick_test_passes_every_operator(
            name in "(PASSWORD|--token|key)",
            after in r#"[ ,:=>\r\n\ta]{0,2}([vV]alue"?)?[:= ']a"#,
            is_quoted: bool,
        ) {
            prop_assert!(may_assign(&after) || past_operator("ENV ", &name, &after, is_quoted).is_none());
        }

        /// Only a name with a stem in it is looked at.
        #[test]
        fn every_secret_name_has_a_stem(
            kind in prop::sample::select(KINDS_OF_KEY),
            word in prop::sample::select([SECRET_WORDS, VAGUE, &["pass", "pat"]].concat()),
            is_variable: bool,
            length in prop::sample::select(vec![8, 24]),
        ) {
            let (name, value) = (format!("{kind}_{word}"), &"k9Qx".repeat(6)[..length]);
            let text = format!("{} = '{value}'", if is_variable { name.to_uppercase() } else { name });
            prop_assert!(assigned(&text, 0).is_none() || !crate::secrets::masked(&text).contains(value));
        }
    }
}
