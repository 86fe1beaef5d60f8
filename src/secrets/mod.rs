//! Keeps secrets out of everything that sayso prints or writes. It learns them from the trace alone.

mod files;
mod shapes;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use rayon::prelude::*;

pub use files::withheld;

use crate::session::{Action, Event, Session};

pub const MASK: &str = "[REDACTED]";
/// A shorter start of a secret gives nothing away, and could be anything.
const SHORTEST_START: usize = 4;

/// The values that are secret wherever they appear. With none, secrets are known by their shape.
#[derive(Default)]
pub struct Secrets {
    values: BTreeSet<String>,
    finder: Option<AhoCorasick>,
}

impl Secrets {
    pub fn of(session: &Session) -> Self {
        let mut secrets = Self::default();
        secrets.learn(&session.events);
        secrets
    }

    pub fn learn(&mut self, events: &[Event]) {
        let before = self.values.len();
        let found = events.par_iter().with_min_len(64).flat_map_iter(values_in).map(str::trim);
        self.values.par_extend(found.filter(|value| shapes::is_distinctive(value)).map(str::to_owned));
        if self.values.len() > before {
            self.finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&self.values).ok();
        }
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, |_| MASK.to_owned())
    }

    /// `text` with each secret replaced by what `with` makes of it.
    pub fn replace<'a>(&self, text: &'a str, mut with: impl FnMut(&str) -> String) -> Cow<'a, str> {
        let mut spans = shapes::find(text);
        let is_whole = |span: &Range<usize>| {
            span.len() >= 12 || !(text[..span.start].ends_with(joins) || text[span.end..].starts_with(joins))
        };
        spans.extend(
            self.finder.iter().flat_map(|finder| finder.find_iter(text)).map(|found| found.range()).filter(is_whole),
        );
        spans.extend(text.match_indices('…').filter_map(|(end, _)| self.cut_short(text, end)));
        if spans.is_empty() {
            return Cow::Borrowed(text);
        }
        spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        let (mut masked, mut done) = (String::new(), 0);
        for span in spans {
            if span.start >= done {
                masked += &text[done..span.start];
                masked += &with(&text[span.clone()]);
            }
            done = done.max(span.end);
        }
        Cow::Owned(masked + &text[done..])
    }

    /// The start of a secret that was shortened to end at `end`.
    fn cut_short(&self, text: &str, end: usize) -> Option<Range<usize>> {
        let before = crate::text::tail(&text[..end], 300);
        let starts = before.char_indices().map(|(at, _)| at).filter(|&at| !before[..at].ends_with(joins));
        let is_start = |part: &&str| {
            let from = (std::ops::Bound::Included(*part), std::ops::Bound::Unbounded);
            part.len() >= SHORTEST_START
                && self.values.range::<str, _>(from).next().is_some_and(|value| value.starts_with(part))
        };
        starts.map(|at| &before[at..]).find(is_start).map(|part| end - part.len()..end)
    }
}

/// What `event` shows to be secret, by its shape or by what was asked for.
fn values_in(event: &Event) -> impl Iterator<Item = &str> {
    let revealed = event.call().map(|call| match &call.action {
        Action::Shell(shell) => shapes::revealed(&shell.command, &call.output),
        Action::Read(files) if files.len() == 1 => shapes::revealed(&files[0].path, &call.output),
        _ => Vec::new(),
    });
    let shaped =
        event.texts().into_iter().flat_map(|text| shapes::find(text).into_iter().flat_map(|span| text[span].lines()));
    shaped.chain(revealed.unwrap_or_default())
}

fn joins(c: char) -> bool {
    c.is_ascii_alphanumeric()
}

/// `text` without the secrets that are known by their shape.
pub fn masked(text: &str) -> Cow<'_, str> {
    Secrets::default().mask(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::What;
    use proptest::prelude::*;

    #[test]
    fn secrets_are_known_by_their_shape_or_their_name() {
        let tail = "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8";
        let key = |edge: &str| format!("-----{edge} RSA PRIVATE KEY-----");
        for text in [
            format!("use ghp_{tail}."),
            format!("sk-ant-api03-{tail}"),
            format!("Authorization: Bearer {tail}"),
            format!("postgres://app:{tail}@db/main"),
            format!("{}\n{tail}\n{}", key("BEGIN"), key("END")),
            format!("export STRIPE_KEY={tail}"),
            format!(r#"{{\"apiKey\": \"{tail}\"}}"#),
            format!("db_password: {tail}"),
            format!("login --token {tail}"),
            format!("DB_PASSWORD=k9({tail}"),
            format!("DB_PASSWORD=${tail}"),
            format!("curl -s -u admin:{tail} https://example.com"),
            format!("mysql -u root -p{tail}"),
            format!("os.environ['API_KEY'] = '{tail}'"),
            format!("const apiKey: string = '{tail}'"),
            format!("define('DB_PASSWORD', '{tail}')"),
            format!("- name: DB_PASSWORD\n  value: {tail}"),
            format!("<password>{tail}</password>"),
        ] {
            assert!(!masked(&text).contains(&tail[..8]) && masked(&text).contains(MASK), "{text}");
        }
    }

    #[test]
    fn code_and_prose_about_secrets_are_left_alone() {
        for text in [
            "token = lexer.next_token()",
            "password: Option<String>",
            "API_KEY=$OPENAI_API_KEY",
            "API_KEY = os.environ[\"API_KEY\"]",
            "MAX_TOKENS=200000 TOKEN_FILE=/run/a1b2c3d4",
            "\"key\": \"user-2024-01\"",
            "see task-management-and-planning-2024-notes",
            "https://example.com:8080/a@b",
            "src/auth/token.rs:128:14",
            "Bearer authentication is required",
            "mysql -u root -p inventory",
            "['API_KEY', 'DB_PASSWORD']",
        ] {
            assert_eq!(masked(text), text);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_learned_value_never_shows_even_when_cut(
            value in "[a-z]{3}[0-9][A-Za-z0-9]{6,20}",
            around in "[ é=\"/]{0,3}",
            keep in 5usize..40,
        ) {
            let mut session = Session::default();
            session.push(None, What::Notice(format!("DEPLOY_TOKEN={value}\n")));
            let shown = crate::text::brief(&format!("{around}{value}{around}"), keep + around.len());
            prop_assert!(!Secrets::of(&session).mask(&shown).contains(&value[..4]));
        }

        #[test]
        fn any_text_can_be_masked(
            parts in prop::collection::vec(prop::sample::select(vec![
                "TOKEN", "=", ": ", "\"", "é", "://", "@", "sk-", "eyJ", "a1b2c3d4e5", "…", "\\", "-----BEGIN ",
                "PRIVATE KEY-----",
            ]), 0..12),
        ) {
            let once = masked(&parts.concat()).into_owned();
            prop_assert!(once == parts.concat() || once.contains(MASK));
        }
    }
}
