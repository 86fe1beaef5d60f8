//! Finds tokens by their general form, whoever issued them. The less random a run looks, the more must speak for it.

use std::ops::Range;

use super::names::{Label, label};
use super::random::{generated_parts, is_jumble};
use super::run;
use crate::text::{holds_any, starts_with_any, tail};

/// How the ids of sessions, messages and calls start, which are random and no secret.
const IDS: &[&str] = &[
    "ses_", "msg_", "prt_", "bgp_", "tool", "srvtoolu_", "call_", "req_", "resp_", "rs_", "fc_", "ctc_", "chatcmpl-",
    "gen-",
];
/// Encoded data and checksums are as random as any token.
const DATA: &[&str] = &["sha1-", "sha256-", "sha256:", "sha384-", "sha512-", "sha512:", "SHA256:", "h1:", "base64,"];
/// Nothing shorter is taken for a token.
const SHORTEST: usize = 14;
/// A longer run is encoded data, unless something says otherwise.
const LONGEST: usize = 400;
/// How much of what comes before a run is looked at.
const REACH: usize = 100;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut seen, mut done) = (Vec::new(), 0, 0);
    for part in generated_parts(text) {
        if part.start >= seen {
            let whole = widened(text, part.clone(), seen, "_-+/");
            seen = whole.end;
            if let Some(span) = encoded(text, whole).filter(|span| span.start >= done) {
                done = span.end;
                spans.push(span);
            }
        }
        if part.start >= done {
            let word = widened(text, part, done, "_-");
            done = word.end;
            if word.len() >= SHORTEST && is_token(text, word.clone()) {
                let is_hook = is_webhook(lead(text, word.start));
                done = if is_hook { run(text, word.end, "_-/@") } else { last_piece(text, word.end) };
                spans.push(word.start..done);
            }
        }
    }
    spans
}

/// `part` with the letters, digits and `also` on both sides of it, from `floor` on.
fn widened(text: &str, part: Range<usize>, floor: usize, also: &str) -> Range<usize> {
    let belongs = |c: char| c.is_ascii_alphanumeric() || also.contains(c);
    let start = floor + text[floor..part.start].trim_end_matches(belongs).len();
    // In JSON that is quoted inside JSON, a line break is a backslash and a letter.
    let is_escape = text[..start].ends_with('\\') && text[start..].starts_with(['n', 't']);
    start + usize::from(is_escape)..text.len() - text[part.end..].trim_start_matches(belongs).len()
}

/// What stands before `start` with no space or quote between, such as the start of a path or of a URL.
fn lead(text: &str, start: usize) -> &str {
    tail(&text[..start], REACH).rsplit(|c: char| c.is_whitespace() || "\"'`".contains(c)).next().unwrap_or_default()
}

fn is_id_or_data(text: &str, span: Range<usize>) -> bool {
    let glued = lead(text, span.start).rsplit(['=', '&']).next().unwrap_or_default();
    let value = &text[span];
    starts_with_any(value, IDS) || starts_with_any(value, DATA) || holds_any(glued, DATA)
}

/// A key in Base64, whose `+` and `/` cut it into runs that say little alone.
fn encoded(text: &str, span: Range<usize>) -> Option<Range<usize>> {
    let value = &text[span.clone()];
    let is_folder = |piece: &str| piece.len() >= 5 && piece.bytes().all(|byte| byte.is_ascii_lowercase());
    if value.len() < 24 || !value.contains(['+', '/']) || value.split('/').any(is_folder) {
        return None;
    }
    let end = run(text, span.end, "=");
    let fits = || match label(&text[..span.start]) {
        Label::Secret => true,
        Label::Harmless => false,
        Label::Other => value.len() <= LONGEST,
        // A line that holds nothing else is a piece of a certificate or of a file.
        Label::None => {
            let is_wrapped = matches!(value.len(), 64 | 76) && text[..span.start].ends_with('\n');
            (40..=LONGEST).contains(&value.len()) && !is_wrapped && !lead(text, span.start).contains('/')
        }
    };
    let is_path = || value.split('/').any(|piece| starts_with_any(piece, IDS));
    (is_jumble(value) && !is_id_or_data(text, span.clone()) && !is_path() && fits()).then_some(span.start..end)
}

fn is_token(text: &str, span: Range<usize>) -> bool {
    let (word, lead) = (&text[span.clone()], lead(text, span.start));
    let Some(first) = generated_parts(word).next() else { return false };
    let (prefix, body) = word.split_at(first.start);
    let longest = generated_parts(word).map(|part| &word[part]).max_by_key(|part| part.len()).unwrap_or(body);
    // A body may have `-` and `_` in it, and then starts before its first random run.
    let past_tag = word.split_once(['_', '-']).map_or(word, |(_, rest)| rest);
    let is_mixed = [body, longest, past_tag].iter().any(|part| part.len() >= SHORTEST && is_jumble(part));
    let is_uuid = word.len() >= 36 && tail(word, 36).split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    // A name in mixed case can have a digit inside it too.
    let is_one_case = !longest.contains(char::is_uppercase) || !longest.contains(char::is_lowercase);
    let is_drawn = is_mixed || is_uuid || (is_one_case && longest.len() >= SHORTEST) || has_few_words(body);
    let is_quoted = text[..span.start].ends_with(['"', '\'', '`']);
    let is_identifier = word.len() < 24 && !is_quoted && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    if !is_drawn || is_identifier || is_camel_case(word) || is_id_or_data(text, span.clone()) {
        return false;
    }
    if is_webhook(lead) {
        return word.len() >= 20;
    }
    let after = &text[span.end..];
    let extension = after.strip_prefix('.').map_or(0, |rest| run(rest, 0, ""));
    let is_folder = after.strip_prefix('/').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    // A hash in the name of a file looks like any key.
    let is_file = lead.ends_with(['/', '\\']) || is_folder || (1..=5).contains(&extension);
    let is_hex = longest.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_hash = is_hex && word == longest && matches!(word.len(), 40 | 64);
    let has_digits = longest.bytes().filter(u8::is_ascii_digit).count() >= 2;
    let is_ulid = longest.len() == 26 && longest.starts_with("01");
    let is_literal =
        starts_with_any(word, &["0x", "0b"]) && word[2..].bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'_');
    let is_number = longest.bytes().all(|byte| byte.is_ascii_digit());
    let has_tag = prefix.len() >= 3 || past_tag.len() + 3 <= word.len();
    let is_long_jumble =
        is_mixed && (word.len() >= 32 || (word.len() >= 20 && (has_tag || (!is_file && has_digit_inside(word)))));
    // A tag may also end with a dot, as may a first random piece.
    let tag = if prefix.is_empty() && lead.ends_with('.') { lead } else { prefix };
    let is_tagged = (3..=24).contains(&tag.len())
        && longest.len() >= if is_hex { 32 } else { 24 }
        && has_digits
        && label(&format!("{tag}=")) != Label::Harmless;
    let stands_alone = (is_long_jumble && lead.len() < REACH && !lead.ends_with('+') && longest.len() <= LONGEST)
        || (is_tagged && !is_file)
        || (!is_file && !is_uuid && is_grouped(word))
        || (!is_hex && !is_file && !is_ulid && (20..=LONGEST).contains(&longest.len()) && has_few_words(longest));
    match label(&text[..span.start]) {
        Label::Secret => !is_file || stands_alone,
        _ if is_literal => false,
        Label::Other if !is_file && !is_hash && !is_uuid && !is_ulid && !is_number => {
            stands_alone || word.len() >= if is_hex { 24 } else { SHORTEST }
        }
        Label::Harmless => stands_alone && word.len() >= 32 && (is_mixed || is_tagged),
        Label::Other | Label::None => stands_alone,
    }
}

/// Whether `lead` is the start of a URL whose path is all that it takes to post there.
fn is_webhook(lead: &str) -> bool {
    lead.contains("://")
        && lead.ends_with('/')
        && lead.contains("hook")
        && !holds_any(lead, &["/commit", "/blob/", "/tree/"])
}

/// Whether `word` is written for typing in, as groups of capitals and digits.
fn is_grouped(word: &str) -> bool {
    let groups = word.split('-').filter(|group| group.len() >= 4 && has_digit_inside(group));
    !word.contains(char::is_lowercase) && groups.count() >= 3
}

/// Whether most of `word` is capitalised words. By chance, about a quarter would be.
fn is_camel_case(word: &str) -> bool {
    let lengths =
        word.split(char::is_uppercase).skip(1).map(|rest| rest.bytes().take_while(u8::is_ascii_lowercase).count());
    lengths.filter(|small| *small >= 2).map(|small| small + 1).sum::<usize>() * 4 >= word.len() * 3
}

fn has_digit_inside(word: &str) -> bool {
    word.trim_end_matches(|c: char| c.is_ascii_digit()).contains(|c: char| c.is_ascii_digit())
}

/// Whether letters and digits take turns in `text` more often than in a name.
fn has_few_words(text: &str) -> bool {
    let turns = text.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    let is_name = |piece: &str| piece.len() >= 4 && piece.bytes().all(|byte| byte.is_ascii_lowercase());
    turns.count() >= (text.len() / 12).max(2) && !text.split(['-', '_']).any(is_name)
}

/// Where a token ends that goes on from `end` with further random pieces, or with padding.
fn last_piece(text: &str, mut end: usize) -> usize {
    while text[end..].starts_with(['.', ':', '+', '/', '=', '|', '~', '%']) {
        let next = run(text, end + 1, "_-+=");
        let piece = &text[end + 1..next];
        if !text[end..].starts_with(['=', '+']) && generated_parts(piece).next().is_none() && !is_jumble(piece) {
            break;
        }
        end = next;
    }
    end
}
