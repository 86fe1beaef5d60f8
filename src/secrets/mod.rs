//! Keeps secrets out of everything that sayso prints or writes. It learns them from the trace alone.

mod files;
mod names;
mod passages;
mod pieces;
mod random;
mod revealed;
mod shapes;
mod tokens;

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

pub use files::{withheld, withheld_at};

use crate::ledger::Ledger;
use crate::lexicon::Lexicon;
use crate::session::{Event, Session};
use crate::text::head;

pub const MASK: &str = "[REDACTED]";
/// A shorter start of a secret gives nothing away, and could be anything.
const SHORTEST_START: usize = 4;
/// What can stand between a setting's `=` and its value.
const QUOTES: [&str; 4] = ["", "\"", "'", "\\\""];

/// The values that are secret wherever they appear. With none, secrets are known by their shape.
#[derive(Default)]
pub struct Secrets {
    values: Lexicon,
    /// Each `NAME=value` of a secret file. The value may be a plain word, and so is masked only after its name.
    settings: Lexicon,
}

impl Secrets {
    pub fn of(session: &Session) -> Self {
        let mut secrets = Self::default();
        secrets.learn(&session.events);
        secrets
    }

    /// The same as for the session that `ledger` was made of.
    pub fn of_ledger(ledger: &Ledger) -> Self {
        let mut secrets = Self::of(&ledger.session);
        secrets.learn(&ledger.silenced);
        secrets
    }

    pub fn learn(&mut self, events: &[Event]) {
        let found = (0..events.len()).into_par_iter().with_min_len(64).map(|at| shown_by(events, at));
        let found = found.filter(|(values, settings)| !values.is_empty() || !settings.is_empty());
        for (values, settings) in found.collect::<Vec<_>>() {
            values.into_iter().for_each(|value| self.values.add(value));
            for (name, value) in settings.into_iter().filter(revealed::is_telling) {
                QUOTES.iter().for_each(|quote| self.settings.add(&format!("{name}={quote}{value}")));
            }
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
        let known = |lexicon| occurrences(lexicon, text).filter(is_whole);
        spans.extend(known(&self.values));
        spans.extend(known(&self.settings).filter_map(|setting| value_of(text, setting)));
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
}

/// Each place in `text` that holds one of `words`, or the start of one that was shortened.
fn occurrences<'a>(words: &'a Lexicon, text: &'a str) -> impl Iterator<Item = Range<usize>> {
    let cut_short = move |(end, _)| {
        let before = crate::text::tail(&text[..end], 300);
        let starts = before.char_indices().map(|(at, _)| at).filter(|&at| !before[..at].ends_with(joins));
        let is_start = |part: &&str| part.len() >= SHORTEST_START && words.has_start(part);
        starts.map(|at| &before[at..]).find(is_start).map(|part| end - part.len()..end)
    };
    words.find(text).chain(text.match_indices('…').filter_map(cut_short))
}

fn value_of(text: &str, setting: Range<usize>) -> Option<Range<usize>> {
    let value = text[setting.clone()].split_once('=')?.1.trim_start_matches(['\\', '"', '\'']);
    (!value.is_empty()).then_some(setting.end - value.len()..setting.end)
}

/// What event `at` shows to be secret, by its shape or by where it came from: values, and settings.
fn shown_by(events: &[Event], at: usize) -> (Vec<&str>, Vec<(&str, &str)>) {
    let texts = events[at].texts().into_iter();
    let shaped = texts.flat_map(|text| shapes::find(text).into_iter().flat_map(|span| text[span].lines()));
    let settings = revealed::settings(events, at);
    let is_drawn = |value: &&str| value.len() >= 12 && random::is_random(value) && !value.contains([' ', '/']);
    let drawn = settings.iter().map(|(_, value)| *value).filter(is_drawn);
    let values = shaped.chain(drawn).chain(revealed::variable(&events[at])).map(str::trim);
    (values.filter(|value| shapes::is_distinctive(value)).collect(), settings)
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
            format!(r#"<add key="Password" value="{}" />"#, &tail[..10]),
            format!("<password>{tail}</password>"),
            format!("https://{tail}@o1.ingest.example.com/2"),
            format!("https://example.com/a?sv=2022&sig={tail}%3D&sp=r"),
            format!("https://example.com/a?X-Amz-Signature={tail}"),
            format!("machine example.com\n  login bot\n  password {tail}"),
            format!(r#"{{"auths": {{"example.com": {{"auth": "{tail}=="}}}}}}"#),
            format!("ENV NPM_TOKEN {}", &tail[..16]),
            format!("CREATE USER app WITH PASSWORD '{}';", &tail[..12]),
            format!("Server=db;Uid=app;Pwd={tail};"),
            format!("(newvendor_live_{tail})"),
        ] {
            assert!(!masked(&text).contains(&tail[..8]) && masked(&text).contains(MASK), "{text}");
        }
    }

    #[test]
    fn tokens_are_known_by_their_general_form() {
        let (hex, mixed, small) = ("7c1e".repeat(10), "qZ4x".repeat(6), "m3vk8w".repeat(4));
        let uuid = [8, 4, 4, 4, 12].map(|length| &hex[..length]).join("-");
        for (around, secret) in [
            ("It printed {}.", format!("acme_{hex}")),
            ("It printed {}.", format!("acme-live-{small}")),
            ("It printed {}.", format!("acme_{mixed}.{small}")),
            ("It printed {}.", format!("{mixed}+{mixed}/{mixed}==")),
            ("The API key is {}, I think", hex.clone()),
            ("use the token `{}`", uuid.clone()),
            ("acme = '{}'", hex[..32].to_owned()),
            ("It printed {}.", ["K7QW2MX9"; 4].join("-")),
            ("Licence={}.", ["K7QW2"; 5].join("-")),
            ("It printed {}.", format!("{}.v1.{mixed}~{}=", &mixed[..12], &mixed[..7])),
            ("acme = {}", [&mixed[..9]; 3].join("~")),
            ("It printed {}.", format!("{hex}{hex}")),
            ("Log in with {} today", mixed[..16].to_owned()),
            ("It printed {}.", format!("acme-{}", "bcdFGH".repeat(3))),
            ("hooks.example.com/triggers/{}", format!("{small}/{mixed}")),
            ("curl --user 'bot:{}' example.com", "plum|tiger&fox".to_owned()),
            ("dbpassword = '{}'", "plumtiger".to_owned()),
            ("<add key=\"PassWord\" Value=\"{}\" />", "plumtiger".to_owned()),
            ("authorization: bearer {}", mixed[..16].to_owned()),
            ("a\n{}\nb", ["BEGIN", "END"].map(|edge| format!("---- {edge} SSH2 PRIVATE KEY ----")).join("\nplum\n")),
            ("ACME: {}", small.clone()),
            ("POST https://chat.example.com/hooks/{} now", small.clone()),
            ("https://example.com/webhook/{}", uuid.clone()),
        ] {
            assert_eq!(masked(&around.replace("{}", &secret)), around.replace("{}", MASK));
        }
    }

    #[test]
    fn hashes_and_ids_are_left_alone() {
        let (hex, mixed) = ("7c1e".repeat(16), "qZ4x".repeat(11));
        let uuid = [8, 4, 4, 4, 12].map(|length| &hex[..length]).join("-");
        for text in [
            format!("base: {}", &hex[..40]),
            format!("Fixed the token refresh in commit {}", &hex[..40]),
            format!("{} Rotate the key", &hex[..40]),
            format!("checksum = \"{hex}\""),
            format!("md5: {}", &hex[..32]),
            format!("cache_key: {}", &hex[..32]),
            format!("tenant: {uuid} job-{uuid}"),
            format!("\"integrity\": \"sha512-{mixed}/{mixed}==\""),
            format!("example.com/a v1.0.0 h1:{mixed}="),
            format!("data:image/png;base64,{mixed}+{mixed}/{mixed}"),
            format!("Running target/debug/deps/token-{}", &hex[..16]),
            format!("\"call\": \"toolu_{}\"", &mixed[..24]),
            format!("order: 01{}", "HZ4X".repeat(6)),
            format!("seed = 0x{}", &hex[..32]),
            format!("MASK = 0x{}ULL", "FC00".repeat(4)),
            format!("It printed {hex}{hex} and {}.", uuid.to_uppercase()),
            format!("build: {}", ["K7QW2"; 5].join("-")),
            format!("dist/index-{}.{}.js", &mixed[..8], &mixed[..8]),
            "class AnsiToWin32Test(highlightTranscriptCode)".to_owned(),
            "Reloc::X86CallPLTRel4 = DataForVarULEs".to_owned(),
            "codec = Utf8ToUtf16LittleEndianConverter".to_owned(),
        ] {
            assert_eq!(masked(&text), text);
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
            "a basic docs/v2-overview1/README.md",
            "curl example.com | sort -u owner:reports",
            "NPM_CONFIG_REGISTRY_MIRROR_FOR_THE_BUILD_MACHINES",
            "mysql -u root -p inventory",
            "['API_KEY', 'DB_PASSWORD']",
            "ssh://git@example.com/a.git",
            "the login and password fields",
            "auth: requireSignedInUser",
            "--- PASS: TestUpload_Returns404WhenTheFileIsMissing (0.00s)",
            "func TestUpload_Returns404WhenTheFileIsMissing(t *testing.T)",
            "out/chunk_3f2a9c1d5e7b8a0c4d6e1f2a3b4c5d6e.js",
            "s.getApplicationContextName()",
            "commit 3f2a9c1d5e7b8a0c4d6e1f2a3b4c5d6e7f8a9b0c by ses_4b1c9e2f0ffeAb3dEf5hIj7lMn",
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
                "PRIVATE KEY-----", "qZ4xqZ4xqZ4xqZ4x", "n", "/", "+", ".", "_", "~", "K7QW2-", "curl -u ", "'",
            ]), 0..12),
        ) {
            let once = masked(&parts.concat()).into_owned();
            prop_assert!(once == parts.concat() || once.contains(MASK));
        }
    }
}
