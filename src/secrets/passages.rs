//! Where a text quotes a secret file: in a diff, in an attachment, or in what a tool was given.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use crate::path;
use crate::text::{head, starts_with_any};

/// How the line starts that names the next file of a diff, a patch or a run of files.
const HEADINGS: &[&str] = &["diff -", "Index: ", "==> ", "*** Add File: ", "*** Update File: ", "*** End Patch"];
/// The same for the tag before a file's content, which may be indented.
const TAGS: &[&str] = &["<file_content ", "<file ", "<file><path>", "<path>"];
/// The same for the line that names a file's new version, after one that names the old.
const NEW_VERSION: &str = "+++ ";
/// A text with none of these needs no closer look.
static OPENINGS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    builder.kind(Some(AhoCorasickKind::ContiguousNFA)).match_kind(MatchKind::LeftmostFirst);
    builder.build(HEADINGS.iter().chain(TAGS).chain([&NEW_VERSION])).expect("they are few and short")
});

/// Whether some word of `text` is the path of a secret file.
pub fn names_secret(text: &str) -> bool {
    let parts = |c: char| !c.is_ascii_alphanumeric() && (c.is_whitespace() || "\"'`<>()[]{},;:=@\\".contains(c));
    text.split(parts).any(is_secret_path)
}

/// `process.env` is code, and "credentials" alone is a word.
fn is_secret_path(word: &str) -> bool {
    let is_member = !word.contains('/')
        && (word.ends_with("process.env") || word.ends_with("meta.env") || word == "credentials")
        || word.starts_with(".environ");
    path::is_secret(word) && !is_member
}

/// The lines of `text` that a heading or a tag gives as a secret file's.
pub fn quoted(text: &str) -> Vec<Range<usize>> {
    if !OPENINGS.is_match(text) {
        return Vec::new();
    }
    let (mut found, mut is_inside, mut previous) = (Vec::new(), false, "");
    for span in lines(text) {
        let line = &text[span.clone()];
        let tag = line.trim_start();
        if starts_with_any(line, HEADINGS) || starts_with_any(tag, TAGS) {
            is_inside = names_secret(head(line, 1000));
        } else if line.starts_with(NEW_VERSION) && previous.starts_with("--- ") {
            found.pop_if(|last: &mut Range<usize>| last.end + 2 >= span.start);
            is_inside = names_secret(line) || names_secret(previous);
        } else if starts_with_any(tag, &["</file", "</content>"]) {
            is_inside = false;
        } else if is_inside && !(line.starts_with("@@") && line.trim_end().ends_with("@@")) {
            found.push(span);
        }
        previous = line;
    }
    found
}

/// The same for text that the harness added, which names a file on its first line or in the `notice` before it.
pub fn attached(text: &str, notice: Option<&str>) -> Vec<Range<usize>> {
    if text.starts_with('{') && !text.contains('\n') {
        return if has_secret_field(text) { content_fields(text) } else { Vec::new() };
    }
    let is_heading = |span: &Range<usize>| names_secret(head(&text[span.clone()], 500));
    // A tag of the harness's own may come first.
    let heading = lines(text).take(if text.starts_with('<') { 2 } else { 1 }).position(|span| is_heading(&span));
    match (notice.filter(|notice| notice.trim().lines().count() <= 3 && has_secret_field(notice)), heading) {
        (Some(_), None) => lines(text).collect(),
        (_, Some(heading)) => lines(text).skip(heading + 1).collect(),
        (None, None) => quoted(text),
    }
}

/// Whether a string in `json` is the path of a secret file.
pub fn has_secret_field(json: &str) -> bool {
    values(json).any(|span| span.len() < 500 && !json[span.clone()].contains("\\n") && is_secret_path(&json[span]))
}

/// The strings in `json` that could be a file's content, and are no mere name or option.
pub fn content_fields(json: &str) -> Vec<Range<usize>> {
    let is_content = |text: &str| {
        text.contains("\\n") || !is_secret_path(text) && (text.len() > 24 || text.contains(['=', ' ', ':']))
    };
    values(json).filter(|span| is_content(&json[span.clone()])).collect()
}

/// The inside of each string of `json` that is not a key.
fn values(json: &str) -> impl Iterator<Item = Range<usize>> {
    let is_escaped = |at: usize| json[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
    let mut quotes = memchr::memchr_iter(b'"', json.as_bytes()).filter(move |at| !is_escaped(*at));
    std::iter::from_fn(move || Some(quotes.next()? + 1..quotes.next()?))
        .filter(|span| !json[span.end + 1..].starts_with(':'))
}

/// Each line of `text` that is not blank.
pub fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    text.split('\n').filter_map(move |line| {
        let span = start..start + line.len();
        start = span.end + 1;
        (!line.trim().is_empty()).then_some(span)
    })
}
