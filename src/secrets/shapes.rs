//! Finds secrets by their shape, or by what stands around them.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};

use super::names::{assigned, is_stand_in};
use super::random::{is_generated, is_jumble, is_random};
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
const COMMANDS: &[(&str, &[&str])] = &[
    ("curl ", &[" -u ", " --user "]),
    ("mysql", &[" -p"]),
    ("sshpass", &[" -p"]),
    ("redis-cli", &[" -a "]),
    ("docker login", &[" -p "]),
    ("Cookie:", &["="]),
];
/// The parts of a name that make it worth a closer look. Those in lower case match in any case.
const STEMS: &[&str] =
    &["token", "secret", "pass", "key", "credential", "pwd", "_PAT", "auth", "creds", "salt", "sig=", "ignature"];
const URL: &str = "://";
const KEY: &str = "private key";

/// Values that stand in for a secret, or that mean other things far more often.
const COMMON: &[&str] = &[
    "password", "postgres", "changeme", "example", "secret", "default", "required", "optional", "undefined", "string",
    "testing", "mariadb", "development", "placeholder", "disabled", "enabled",
];

/// What a piece of text says of the place at which it stands.
#[derive(Clone, Copy, Debug)]
enum Anchor {
    /// With the fewest characters that follow.
    Token(usize),
    Lead,
    Stem,
    Url,
    Key,
    /// With the options that take the password.
    Command(&'static [&'static str]),
}

/// Some anchors, and what finds them in text that is in lower case.
struct Search(Vec<(&'static str, Anchor)>, AhoCorasick);

/// These find every place at which a secret could be. A search sifts by as many bytes as its shortest anchor has, so
/// the few of three bytes would make it twice as slow for all.
static SEARCHES: LazyLock<[Search; 2]> = LazyLock::new(|| {
    let (short, long) = anchors().partition(|(text, _)| text.len() < 4);
    [short, long].map(Search::of)
});

fn anchors() -> impl Iterator<Item = (&'static str, Anchor)> {
    (TOKENS.iter().map(|&(start, fewest)| (start, Anchor::Token(fewest))))
        .chain(LEADS.iter().map(|&lead| (lead, Anchor::Lead)))
        .chain(STEMS.iter().map(|&stem| (stem, Anchor::Stem)))
        .chain([(URL, Anchor::Url), (KEY, Anchor::Key)])
        .chain(COMMANDS.iter().map(|&(start, options)| (start, Anchor::Command(options))))
}

/// An anchor, with its own spelling, and where it stands.
type Found = ((&'static str, Anchor), Range<usize>);

impl Search {
    fn of(anchors: Vec<(&'static str, Anchor)>) -> Self {
        debug_assert!(anchors.len() <= 64, "with more, the search loses its vector instructions");
        // The default kind takes a millisecond longer to build, and searches no faster.
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::ContiguousNFA)).match_kind(MatchKind::LeftmostFirst);
        let finder = builder.build(anchors.iter().map(|(text, _)| text.to_ascii_lowercase()));
        Self(anchors, finder.expect("the anchors are few and short"))
    }

    fn first(&self, lowered: &str, from: usize) -> Option<Found> {
        self.1.find(Input::new(lowered).range(from..)).map(|found| (self.0[found.pattern()], found.range()))
    }
}

/// The anchors in `lowered`, from the left and without overlaps.
fn anchors_in(lowered: &str) -> impl Iterator<Item = Found> {
    let mut ahead = SEARCHES.each_ref().map(|search| (search, search.first(lowered, 0)));
    std::iter::from_fn(move || {
        let (anchor, span) = ahead.iter().filter_map(|(_, next)| next.clone()).min_by_key(|(_, span)| span.start)?;
        for (search, next) in &mut ahead {
            if next.as_ref().is_some_and(|(_, own)| own.start < span.end) {
                *next = search.first(lowered, span.end);
            }
        }
        Some((anchor, span))
    })
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let lowered = text.to_ascii_lowercase();
    for ((spelling, anchor), Range { start, end }) in anchors_in(&lowered) {
        if spans.last().is_some_and(|last| last.contains(&start)) {
            continue;
        }
        let by_name = || assigned(text, start).or_else(|| netrc_password(text, start));
        spans.extend(match anchor {
            Anchor::Stem if !spelling.contains(char::is_uppercase) => by_name(),
            Anchor::Lead => after_lead(text, end).or_else(by_name),
            Anchor::Key => private_key(&lowered, start).or_else(|| assigned(text, end - "key".len())),
            _ if text[start..end] != *spelling => None,
            Anchor::Stem => by_name(),
            Anchor::Token(fewest) => token(text, start, end, fewest),
            Anchor::Url => url_password(text, end),
            Anchor::Command(options) => options.iter().find_map(|option| after_option(text, end - 1, option)),
        });
    }
    spans.extend(tokens::find(text));
    spans
}

/// Whether `value` can be masked wherever it appears without spoiling ordinary words.
pub fn is_distinctive(value: &str) -> bool {
    value.len() >= 6 && !value.starts_with("-----") && !COMMON.contains(&value.to_lowercase().as_str())
}

fn after_lead(text: &str, start: usize) -> Option<Range<usize>> {
    let span = start..run(text, start, "-_.+/=~");
    // After "basic" there is more often a path or a name than a token.
    let value = &text[span.clone()];
    let is_exact = LEADS.iter().any(|lead| text[..start].ends_with(lead));
    (value.len() >= 16 && if is_exact { is_random(value) } else { is_jumble(value) }).then_some(span)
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
    let line = head(&text[start..], 300).lines().next()?;
    let (_, rest) = line.split_once(option).filter(|(before, _)| !before.contains(['|', '&']))?;
    // A password is glued to mysql's option, and a word after a space is a database.
    let rest = if text[..=start].ends_with("mysql") { rest } else { rest.trim_start() };
    let (rest, word) = match rest.chars().next()? {
        quote @ ('"' | '\'') => (&rest[1..], rest[1..].split(quote).next()?),
        _ => (rest, rest.split(|c: char| c.is_whitespace() || "\"'`;|&".contains(c)).next()?),
    };
    let value = if matches!(option, " -u " | " --user ") { word.split_once(':')?.1 } else { word };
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

/// The block whose first line has "private key" at `at` of `lowered`. One that is cut short ends with its letters.
fn private_key(lowered: &str, at: usize) -> Option<Range<usize>> {
    let past_dashes = |at: usize| lowered.len() - lowered[at..].trim_start_matches('-').len();
    let opening = tail(&lowered[..at], 120).rsplit('\n').next()?;
    let (dashes, _) = opening.rsplit_once("begin").filter(|(dashes, _)| dashes.trim_end().ends_with("----"))?;
    let start = at - opening.len() + dashes.trim_end().trim_end_matches('-').len();
    let body = past_dashes(at + head(&lowered[at..], 32).find("----")?);
    let rest = head(&lowered[body..], 16 << 10);
    let mut rules = rest.match_indices("----").map(|(at, _)| at);
    let closing = rules.find(|&at| ["key", "block"].iter().any(|last| rest[..at].trim_end().ends_with(last)));
    // The next key's first line ends as this one's last would.
    let closing = closing.filter(|&at| !tail(&rest[..at], 40).contains("-begin "));
    let end = closing.map_or_else(|| run(lowered, body, "+/=\\\r\n"), |at| past_dashes(body + at));
    (end - body > 20).then_some(start..end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    static ALL: LazyLock<Search> = LazyLock::new(|| Search::of(anchors().collect()));

    proptest! {
        #![proptest_config(crate::seeded())]

        /// An anchor that has lost its first letter may find it at the end of the one before.
        #[test]
        fn two_searches_find_what_one_would(
            parts in prop::collection::vec((prop::sample::select(ALL.0.clone()), 0..2usize), 0..30),
        ) {
            let text = parts.iter().map(|((text, _), lost)| text[*lost..].to_ascii_lowercase()).collect::<String>();
            let expected: Vec<_> = ALL.1.find_iter(&text).map(|found| found.range()).collect();
            prop_assert_eq!(anchors_in(&text).map(|(_, span)| span).collect::<Vec<_>>(), expected);
        }
    }
}
