//! Finds secrets by their shape, or by what stands around them.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::names::{assigned, is_stand_in};
use super::random::{is_generated, is_random};
use super::{run, tokens};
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
const LEADS: &[&str] =
    &["Bearer ", "Basic ", "ApiKey ", "Authorization: token ", "hooks.slack.com/services/", "/api/webhooks/"];
/// Text that starts a line on which a password follows an option with no telling name.
const COMMANDS: &[(&str, &str)] = &[
    ("curl ", " -u "),
    ("mysql", " -p"),
    ("sshpass", " -p"),
    ("redis-cli", " -a "),
    ("docker login", " -p "),
    ("Cookie:", "="),
];
/// The parts of a name that make it worth a closer look.
const STEMS: &[&str] = &[
    "token", "Token", "TOKEN", "secret", "Secret", "SECRET", "pass", "Pass", "PASS", "key", "Key", "KEY", "credential",
    "Credential", "CREDENTIAL", "_PWD", "_PAT", "_AUTH", "auth", "Auth", "creds", "SALT", "salt", "sig=", "ignature",
    "Pwd", "pwd", "PWD=",
];
const URL: &str = "://";
const KEY: &str = "PRIVATE KEY";

/// Values that stand in for a secret, or that mean other things far more often.
const COMMON: &[&str] = &[
    "password", "postgres", "changeme", "example", "secret", "default", "required", "optional", "undefined", "string",
    "testing", "mariadb", "development", "placeholder", "disabled", "enabled",
];

/// With more patterns than this, the search loses its vector instructions, and takes several times as long.
const GROUP: usize = 64;

/// These find every place at which a secret could be.
static ANCHORS: LazyLock<Vec<AhoCorasick>> = LazyLock::new(|| {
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
    let anchors: Vec<&&str> = anchors.collect();
    anchors.chunks(GROUP).map(|group| builder.build(group).expect("the anchors are few and short")).collect()
});

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let in_group = |(group, finder): (usize, &'static AhoCorasick)| {
        finder
            .find_iter(text)
            .map(move |found| (found.start(), group * GROUP + found.pattern().as_usize(), found.end()))
    };
    let mut anchors: Vec<_> = ANCHORS.iter().enumerate().flat_map(in_group).collect();
    anchors.sort_unstable();
    for (start, pattern, end) in anchors {
        let anchor = &text[start..end];
        if spans.last().is_some_and(|last| last.contains(&start)) {
            continue;
        }
        spans.extend(match TOKENS.get(pattern) {
            Some((_, fewest)) => token(text, start, end, *fewest),
            None if LEADS.contains(&anchor) => {
                Some(end..run(text, end, "-_.+/=~")).filter(|span| span.len() >= 16 && is_random(&text[span.clone()]))
            }
            None if anchor == URL => url_password(text, end),
            None if anchor == KEY => private_key(text, start),
            None => match COMMANDS.iter().find(|(command, _)| *command == anchor) {
                Some((_, option)) => after_option(text, end - 1, option),
                None => assigned(text, start).or_else(|| netrc_password(text, start)),
            },
        });
    }
    spans.extend(tokens::find(text));
    spans
}

/// Whether `value` can be masked wherever it appears without spoiling ordinary words.
pub fn is_distinctive(value: &str) -> bool {
    value.len() >= 6 && !value.starts_with("-----") && !COMMON.contains(&value.to_lowercase().as_str())
}

fn token(text: &str, start: usize, body: usize, fewest: usize) -> Option<Range<usize>> {
    let (before, prefix) = (&text[..start], &text[start..body]);
    // In JSON that is quoted inside JSON, a line break is a backslash and a letter.
    if before.ends_with(|c: char| c.is_ascii_alphanumeric()) && !before.ends_with("\\n") {
        return None;
    }
    let value = text[body..run(text, body, if matches!(prefix, "eyJ" | "ya29." | "SG.") { "-_." } else { "-_" })]
        .trim_end_matches('.');
    let fits = match prefix {
        "eyJ" => value.matches('.').count() >= 2,
        "AKIA" | "ASIA" => value.len() == fewest,
        _ => is_random(value),
    };
    (fits && value.len() >= fewest).then_some(start..body + value.len())
}

/// The password of a `.netrc`, where `at` is the word that comes before it.
fn netrc_password(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = text[at..].strip_prefix("password").filter(|rest| rest.starts_with([' ', '\t']))?;
    let value = head(rest, 300).trim_start_matches([' ', '\t']);
    let start = at + "password".len() + head(rest, 300).len() - value.len();
    let value = value.split(char::is_whitespace).next()?.split("\\n").next()?;
    let before = tail(&text[..at], 200).replace("\\n", " ");
    // Tools number the lines that they show.
    let mut words =
        before.split_whitespace().rev().filter(|word| word.trim_end_matches([':', '|']).parse::<u32>().is_err());
    let has_entry = holds_any(&before, &["machine ", "default"]);
    let follows_a_field = words.nth(1).is_some_and(|word| word.ends_with("login") || word.ends_with("machine"));
    (has_entry && follows_a_field && value.len() >= 4 && !is_stand_in(value)).then_some(start..start + value.len())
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

/// The password in a URL, or the key that a DSN has in place of a user.
fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let url = head(&text[start..], 512).split(|c: char| c.is_whitespace() || "\"'`".contains(c)).next()?;
    let authority = url.split('/').next()?;
    // A slash in a password is often left as it is. What follows the colon is then no port.
    let is_cut = authority
        .split_once(':')
        .is_some_and(|(_, port)| port.starts_with(char::is_alphanumeric) && port.contains(char::is_alphabetic));
    let who = authority.rsplit_once('@').or_else(|| url.split_once('@').filter(|_| is_cut))?.0;
    match who.split_once(':') {
        Some((user, _)) if user.len() >= 20 && is_generated(user) => Some(start..start + who.len()),
        Some((user, password)) => (!is_stand_in(password)).then_some(start + user.len() + 1..start + who.len()),
        None => (who.len() >= 16 && is_generated(who) && !is_stand_in(who)).then_some(start..start + who.len()),
    }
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
