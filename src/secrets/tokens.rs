//! Finds tokens by their general form, whoever issued them. The less random a run looks, the more must speak for it.

use std::ops::Range;

use super::names::{Label, label};
use super::pieces::{joined, stretches};
use super::random::{generated_parts, has_digit_inside, is_jumble, is_top_heavy, is_unspeakable};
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
    let mut spans = Vec::new();
    for stretch in stretches(text, SHORTEST) {
        in_stretch(text, stretch, &mut spans);
    }
    spans
}

fn in_stretch(text: &str, stretch: Range<usize>, spans: &mut Vec<Range<usize>>) {
    // Each of these is where one kind of search has got to, so that none reads a byte twice.
    let [mut decoded, mut pieced, mut done, mut masked] = [stretch.start; 4];
    let whole = text[stretch.clone()].trim_end_matches(['.', ':']);
    let key = grouped(text, stretch.start..stretch.start + whole.len());
    let whole = key.as_ref().map_or(whole, |key| &whole[..key.start - stretch.start]);
    spans.extend(key);
    for part in generated_parts(whole).map(|part| stretch.start + part.start..stretch.start + part.end) {
        if part.start >= decoded {
            let run = widened(text, part.clone(), decoded, "_-+/");
            decoded = run.end;
            if let Some(span) = encoded(text, run).filter(|span| span.start >= done) {
                let span = joined(text, span, masked..stretch.end);
                (done, masked) = (span.end, span.end);
                spans.push(span);
            }
        }
        if part.start < done {
            continue;
        }
        let word = widened(text, part, done, "_-");
        done = word.end;
        let is_sure = word.len() >= SHORTEST && is_token(text, word.clone());
        if is_sure || word.start >= pieced {
            let span = match is_sure && is_webhook(lead(text, word.start)) {
                true => word.start..run(text, word.end, "_-+/@"),
                false => joined(text, word.clone(), if is_sure { masked } else { pieced.max(masked) }..stretch.end),
            };
            pieced = span.end;
            if is_sure || (span != word && is_pieced_token(text, span.clone())) {
                (done, masked) = (span.end, span.end);
                spans.push(span);
            }
        }
    }
}

/// Whether pieces that say too little alone are a token together.
fn is_pieced_token(text: &str, span: Range<usize>) -> bool {
    let fewest = match label(&text[..span.start]) {
        Label::Secret | Label::Other => SHORTEST,
        Label::None => 32,
        Label::Harmless => return false,
    };
    let (value, lead) = (&text[span.clone()], lead(text, span.start));
    let is_whole = lead.len() < REACH && !lead.contains('/') && !is_wrapped(text, span.start);
    (fewest..=LONGEST).contains(&value.len())
        && is_whole
        && is_jumble(value)
        && !is_camel_case(value)
        && !holds_any(value, IDS)
        && !is_id_or_data(text, span)
}

/// Whether `at` is on a full line of Base64, which is a piece of a certificate or of a file.
fn is_wrapped(text: &str, at: usize) -> bool {
    let start = at - lead(text, at).len();
    text[..start].ends_with('\n') && matches!(run(text, start, "_-+/") - start, 64 | 76)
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
        Label::None => {
            let is_whole = !is_wrapped(text, span.start) && !lead(text, span.start).contains('/');
            (40..=LONGEST).contains(&value.len()) && is_whole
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
    let is_drawn = is_mixed
        || is_uuid
        || (longest.len() >= SHORTEST && (is_one_case || is_unspeakable(longest) || is_top_heavy(longest)))
        || has_few_words(body);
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
    let is_literal = starts_with_any(word, &["0x", "0b"])
        && word[2..].bytes().all(|byte| byte.is_ascii_hexdigit() || b"_UL".contains(&byte));
    let is_number = longest.bytes().all(|byte| byte.is_ascii_digit());
    let has_tag = prefix.len() >= 3 || past_tag.len() + 3 <= word.len();
    let is_long_jumble =
        is_mixed && (word.len() >= 32 || (word.len() >= 20 && (has_tag || (!is_file && has_digit_inside(word)))));
    // A password that a program made up has no tag, and is shorter than a token.
    let is_made_up = !is_hex
        && !is_ulid
        && (if is_one_case { 20 } else { SHORTEST }..=LONGEST).contains(&longest.len())
        && match (is_unspeakable(longest), has_digit_inside(longest)) {
            (true, true) => true,
            (true, false) => !is_one_case && (has_tag || longest.len() >= 20),
            (false, _) => has_few_words(longest) && is_jumble(longest),
        };
    let is_digest = matches!(longest.len(), 96 | 128);
    // A tag may also end with a dot, as may a first random piece.
    let tag = if prefix.is_empty() && lead.ends_with('.') { lead } else { prefix };
    let is_tagged = (3..=24).contains(&tag.len())
        && longest.len() >= if is_hex { 32 } else { 24 }
        && has_digits
        && label(&format!("{tag}=")) != Label::Harmless;
    let stands_alone = (is_long_jumble && lead.len() < REACH && !lead.ends_with('+') && longest.len() <= LONGEST)
        || (is_tagged && !is_file)
        || (is_quoted && is_mixed && !is_file && is_unspeakable(word) && word.len() <= LONGEST)
        || (!is_file && is_made_up)
        || (!is_file && is_hex && !is_number && (65..=LONGEST).contains(&longest.len()) && !is_digest)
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
    (lead.contains("://") || (lead.starts_with("hooks") && !lead.starts_with("hooks/")))
        && lead.ends_with('/')
        && lead.contains("hook")
        && !holds_any(lead, &["/commit", "/blob/", "/tree/"])
}

/// The key that `stretch` ends with, if it is written for typing in, as groups of capitals and digits.
fn grouped(text: &str, stretch: Range<usize>) -> Option<Range<usize>> {
    let is_typed = |byte: &u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || *byte == b'-';
    let start = stretch.end - text[stretch.clone()].bytes().rev().take_while(is_typed).count();
    let key = &text[start..stretch.end];
    let is_mixed =
        |group: &&str| group.len() >= 4 && group.contains(char::is_alphabetic) && group.contains(char::is_numeric);
    let is_key = key.len() >= SHORTEST
        && (start == stretch.start || text[..start].ends_with([':', '=']))
        && key.split('-').filter(is_mixed).count() >= 3
        // A UUID can be in capitals too.
        && key.contains(|c| matches!(c, 'G'..='Z'))
        && label(&text[..start]) != Label::Harmless;
    is_key.then_some(start..stretch.end)
}

/// Whether most of `word` is capitalised words. By chance, about a quarter would be.
fn is_camel_case(word: &str) -> bool {
    let lengths =
        word.split(char::is_uppercase).skip(1).map(|rest| rest.bytes().take_while(u8::is_ascii_lowercase).count());
    lengths.filter(|small| *small >= 2).map(|small| small + 1).sum::<usize>() * 4 >= word.len() * 3
}

/// Whether letters and digits take turns in `text` more often than in a name.
fn has_few_words(text: &str) -> bool {
    let turns = text.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    let is_name = |piece: &str| piece.len() >= 4 && piece.bytes().all(|byte| byte.is_ascii_lowercase());
    turns.count() >= (text.len() / 12).max(2) && !text.split(['-', '_']).any(is_name)
}
