//! Finds secrets by their shape, or by the name that they are assigned to.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use crate::text::{head, holds_any, tail};

/// How well-known tokens start, and the fewest characters that follow.
const TOKENS: &[(&str, usize)] = &[
    ("ghp_", 20),
    ("gho_", 20),
    ("ghu_", 20),
    ("ghs_", 20),
    ("ghr_", 20),
    ("github_pat_", 20),
    ("glpat-", 16),
    ("sk-", 20),
    ("sk_live_", 12),
    ("sk_test_", 12),
    ("rk_live_", 12),
    ("whsec_", 16),
    ("xox", 16),
    ("xapp-", 16),
    ("AKIA", 16),
    ("ASIA", 16),
    ("AIza", 30),
    ("ya29.", 20),
    ("npm_", 30),
    ("pypi-", 40),
    ("hf_", 30),
    ("gsk_", 30),
    ("xai-", 30),
    ("SG.", 40),
    ("eyJ", 30),
];
/// Text that comes just before a secret.
const LEADS: &[&str] = &["Bearer ", "Basic ", "Authorization: token ", "hooks.slack.com/services/"];
/// Text that starts a line on which a password follows an option with no telling name.
const COMMANDS: &[(&str, &str)] =
    &[("curl ", " -u "), ("mysql", " -p"), ("sshpass", " -p"), ("docker login", " -p "), ("Cookie:", "=")];
/// The parts of a name that make it worth a closer look.
const STEMS: &[&str] = &[
    "token", "Token", "TOKEN", "secret", "Secret", "SECRET", "pass", "Pass", "PASS", "key", "Key", "KEY", "credential",
    "Credential", "CREDENTIAL", "_PWD", "_PAT", "_AUTH",
];
const URL: &str = "://";
const KEY: &str = "PRIVATE KEY";

const SECRET_WORDS: &[&str] =
    &["token", "secret", "password", "passwd", "passphrase", "apikey", "credential", "credentials", "pgpassword"];
const KINDS_OF_KEY: &[&str] =
    &["api", "private", "access", "signing", "encryption", "license", "auth", "master", "client", "account"];
/// A name that ends with one of these holds something about a secret.
const ABOUT: &[&str] = &[
    "file", "path", "url", "uri", "name", "id", "type", "kind", "count", "limit", "length", "len", "size", "env",
    "var", "dir", "header", "endpoint", "ttl", "expiry", "usage", "field", "prefix", "pattern", "error", "test",
];
/// Values that stand in for a secret, or that mean other things far more often.
const COMMON: &[&str] = &[
    "password", "postgres", "changeme", "example", "secret", "default", "required", "optional", "undefined", "string",
    "testing", "mariadb", "development", "placeholder", "disabled", "enabled",
];

/// One pass over a trace finds every place at which a secret could be.
static ANCHORS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let anchors = TOKENS
        .iter()
        .map(|(start, _)| start)
        .chain(LEADS)
        .chain(STEMS)
        .chain(&[URL, KEY])
        .chain(COMMANDS.iter().map(|(start, _)| start));
    // The default kind takes a millisecond longer to build, and searches no faster.
    let mut builder = AhoCorasick::builder();
    builder.kind(Some(AhoCorasickKind::ContiguousNFA)).match_kind(MatchKind::LeftmostFirst);
    builder.build(anchors).expect("the anchors are few and short")
});

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for found in ANCHORS.find_iter(text) {
        let (anchor, start, end) = (&text[found.range()], found.start(), found.end());
        if spans.last().is_some_and(|last| last.contains(&start)) {
            continue;
        }
        spans.extend(match TOKENS.get(found.pattern().as_usize()) {
            Some((_, fewest)) => token(text, start, end, *fewest),
            None if LEADS.contains(&anchor) => {
                Some(end..run(text, end, "-_.+/=~")).filter(|span| span.len() >= 16 && is_random(&text[span.clone()]))
            }
            None if anchor == URL => url_password(text, end),
            None if anchor == KEY => private_key(text, start),
            None => match COMMANDS.iter().find(|(command, _)| *command == anchor) {
                Some((_, option)) => after_option(text, end - 1, option),
                None => assigned(text, start),
            },
        });
    }
    spans
}

/// Whether `value` can be masked wherever it appears without spoiling ordinary words.
pub fn is_distinctive(value: &str) -> bool {
    value.len() >= 6 && !value.starts_with("-----") && !COMMON.contains(&value.to_lowercase().as_str())
}

/// Where the letters, digits and `also` from `start` on end.
fn run(text: &str, start: usize, also: &str) -> usize {
    let rest = head(&text[start..], 8192);
    start
        + rest
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || also.bytes().any(|known| known == *byte))
            .count()
}

/// Whether `value` is unlike words joined by dashes or dots.
fn is_random(value: &str) -> bool {
    let is_mixed = |part: &str| {
        let capitals = part.bytes().filter(u8::is_ascii_uppercase).count();
        (part.contains(|c: char| c.is_ascii_digit()) && part.contains(char::is_alphabetic))
            || capitals * 3 > part.len()
            || part.len() >= 24
    };
    value.split(['-', '_', '.', '/']).any(|part| part.len() >= 5 && is_mixed(part))
}

fn token(text: &str, start: usize, body: usize, fewest: usize) -> Option<Range<usize>> {
    let (before, prefix) = (&text[..start], &text[start..body]);
    // In JSON that is quoted inside JSON, a line break is a backslash and a letter.
    if before.ends_with(|c: char| c.is_ascii_alphanumeric()) && !before.ends_with("\\n") {
        return None;
    }
    let value = text[body..run(text, body, if matches!(prefix, "eyJ" | "SG." | "ya29.") { "-_." } else { "-_" })]
        .trim_end_matches('.');
    let fits = match prefix {
        "eyJ" => value.matches('.').count() >= 2,
        "AKIA" | "ASIA" => value.len() == fewest,
        "sk-" | "xox" | "npm_" | "pypi-" | "hf_" | "xai-" | "SG." => is_random(value),
        _ => true,
    };
    (fits && value.len() >= fewest).then_some(start..body + value.len())
}

fn after_option(text: &str, start: usize, option: &str) -> Option<Range<usize>> {
    let line = head(&text[start..], 300).split(['\n', '|', '&']).next()?;
    let rest = line.split_once(option)?.1;
    // A password is glued to mysql's option, and a word after a space is a database.
    let rest = if text[..=start].ends_with("mysql") { rest } else { rest.trim_start() }.trim_start_matches(['"', '\'']);
    let word = rest.split(|c: char| c.is_whitespace() || "\"'`;".contains(c)).next()?;
    let value = if option == " -u " { word.split_once(':')?.1 } else { word };
    let end = start + line.len() - rest.len() + word.len();
    (value.len() >= 6 && !is_stand_in(value)).then_some(end - value.len()..end)
}

/// The values in `output` that are secret because of what `asked` for them: a secret file or variable.
pub fn revealed<'a>(asked: &str, output: &'a str) -> Vec<&'a str> {
    let words: Vec<&str> = head(asked, 300).split([' ', '"', '$', '{', '}']).filter(|word| !word.is_empty()).collect();
    match words.as_slice() {
        ["printenv" | "echo", name] if !name.contains(char::is_lowercase) && names_a_secret(name, true) => {
            output.lines().take(1).collect()
        }
        _ if words.iter().any(|word| crate::path::is_secret(word)) => {
            let values =
                output.lines().filter_map(|line| Some(line.split_once('=')?.1.trim().trim_matches(['"', '\''])));
            values.filter(|value| value.len() >= 12 && is_random(value) && !value.contains([' ', '/'])).collect()
        }
        _ => Vec::new(),
    }
}

fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let authority = head(&text[start..], 512).split(|c: char| c.is_whitespace() || "/\"'`".contains(c)).next()?;
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = start + user.len() + 1;
    (!is_stand_in(password)).then_some(start..start + password.len())
}

/// The block whose first line has "PRIVATE KEY" at `at`. One that is cut short ends with its letters.
fn private_key(text: &str, at: usize) -> Option<Range<usize>> {
    let opening = tail(&text[..at], 32);
    let start = at - opening.len() + opening.rfind("-----BEGIN ")?;
    let body = at + head(&text[at..], 32).find("-----")? + 5;
    let closing = head(&text[body..], 16 << 10)
        .split_once("-----END ")
        .and_then(|(inside, rest)| Some(inside.len() + 9 + rest.find("-----")? + 5));
    let end = closing.map_or_else(|| run(text, body, "+/=\\\r\n"), |length| body + length);
    (end - body > 20).then_some(start..end)
}

fn is_stand_in(value: &str) -> bool {
    value.is_empty()
        || value
            .strip_prefix('$')
            .is_some_and(|name| !is_random(name) || !name.contains(char::is_lowercase) || name.starts_with('('))
        || value.starts_with(['{', '<', '%', '[', '(', '*', '&', '…'])
        || holds_any(value, &["REDACTED", "...", "${"])
}

/// What follows the mark that gives `name` a value, in any common notation. `after` follows the name.
fn past_operator<'a>(name: &str, after: &'a str, is_quoted: bool) -> Option<&'a str> {
    // A list of variables gives each a `name`, and then a `value`.
    let paired = || {
        after
            .trim_start_matches([',', ' ', '\r', '\n', '"', '\\'])
            .strip_prefix("value")?
            .trim_start_matches(['"', '\\'])
            .strip_prefix(':')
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
    let spaced =
        || Some(after).filter(|_| after.starts_with(' ') && (name.starts_with("--") || name.starts_with("aws_")));
    paired().or_else(marked).or_else(defined).or_else(spaced)
}

/// The value given to the name that has a stem at `at`, if both look secret.
fn assigned(text: &str, at: usize) -> Option<Range<usize>> {
    let end = run(head(text, at + 80), at, "_-");
    let following = head(&text[end..], 1024);
    let after = following.trim_start_matches(['\\', '"', '\'', ']']);
    // Most names are given no value, and the next character shows it.
    if !after.starts_with([' ', ',', ':', '=', '>', '\r', '\n', 'v']) {
        return None;
    }
    let before = tail(&text[..at], 60);
    let name = &text[at - before.len()
        + before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-')).len()
        ..end];
    let rest = past_operator(name, after, after.len() < following.len())?;
    let is_tight = !rest.starts_with(' ') && after.starts_with('=');
    let start = end + following.len() - rest.trim_start_matches(' ').len();
    let rest = head(&text[start..], 1024);
    let opening = rest.len() - rest.strip_prefix('\\').unwrap_or(rest).len();
    let quote = rest[opening..].chars().next().filter(|c| matches!(c, '"' | '\''));
    let ends_value = |at: usize, c: char| {
        c.is_whitespace()
            || matches!(c, '"' | '\'' | '`' | ',' | ';' | '\\')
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
    (looks_secret && names_a_secret(name, is_variable)).then_some(start..start + value.len())
}

fn names_a_secret(name: &str, is_variable: bool) -> bool {
    let mut spaced = String::new();
    for (before, c) in " ".chars().chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && c.is_uppercase()).then_some('_'));
        spaced.push(c.to_ascii_lowercase());
    }
    let words: Vec<&str> = spaced.split(['_', '-']).filter(|word| !word.is_empty()).collect();
    let is_key = |pair: &[&str]| match pair[1] {
        "key" => {
            KINDS_OF_KEY.contains(&pair[0])
                || (is_variable && !["public", "primary", "cache", "sort"].contains(&pair[0]))
        }
        "pass" | "pwd" | "pat" | "auth" => is_variable,
        _ => false,
    };
    words.last().is_some_and(|last| !ABOUT.contains(last))
        && (words.iter().any(|word| SECRET_WORDS.contains(word)) || words.windows(2).any(is_key))
}
