//! Tells a file that is plainly something else from one that could be a session, however damaged.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::de::IgnoredAny;

use super::Cause;
use super::kilo::store::HEADER;
use super::readers::{READERS, Reading};
use super::sniff::{is_compressed, sniff};
use crate::text::{holds_any, starts_with_any};

/// How much of a file is looked at.
const HEAD: u64 = 4 << 20;

/// Keys that come together only in a session's JSON, besides each reader's own.
const KEYS: &[&[&str]] = &[&["\"sayso-recording\""], &["\"$lines\""]];

/// What only a store has in it.
const TABLES: &[&str] = &["CREATE TABLE `part`", "CREATE TABLE part", "session_message"];

/// How lines start only in a session's Markdown.
const HEADINGS: &[&str] = &["**Assistant:**", "## Assistant (", "**Tool: ", "[Tool Use: "];

/// What a file has in it.
pub enum Holding {
    Recording,
    Session,
    Store,
    Other,
}

pub fn holding(file: &Path) -> io::Result<Holding> {
    let bytes = head(file)?;
    let name = file.canonicalize()?.to_string_lossy().into_owned();
    let is_log = ["-wal", "-shm", "-journal"]
        .iter()
        .filter_map(|end| name.strip_suffix(end))
        .any(|store| Path::new(store).is_file());
    if bytes.starts_with(HEADER) || is_log {
        return Ok(Holding::Store);
    }
    Ok(match (sniff(&decoded(&bytes)), evidence(file, &bytes)) {
        (Some((reader, _)), _) if matches!(reader.reading, Reading::Recording) => Holding::Recording,
        (_, Some(Cause::Corrupt(_))) => Holding::Store,
        (None, None) => Holding::Other,
        _ => Holding::Session,
    })
}

/// Why `file`, which is in no known format, cannot be passed over. There is no cause if it is plainly something else.
pub fn suspicion(file: &Path) -> Option<Cause> {
    let bytes = match head(file) {
        Ok(bytes) => bytes,
        Err(error) => return Some(error.into()),
    };
    evidence(file, &bytes).or_else(|| {
        let text = decoded(&bytes);
        match extension(file).as_str() {
            "json" | "jsonl" | "ndjson" | "db" if text.trim().is_empty() => Some(Cause::Empty),
            "json" | "jsonl" | "ndjson" => not_json(&text, bytes.len() as u64 == HEAD),
            "md" if text.contains('\0') => Some(Cause::Mangled),
            _ => None,
        }
    })
}

/// Whether sessions are saved under names like this one.
pub fn is_named_like_a_session(file: &Path) -> bool {
    matches!(extension(file).as_str(), "json" | "jsonl" | "ndjson" | "md" | "db" | "sqlite" | "sqlite3")
}

/// What shows that `bytes`, the start of `file`, are a session or stand for one.
fn evidence(file: &Path, bytes: &[u8]) -> Option<Cause> {
    let (text, extension) = (decoded(bytes), extension(file));
    let is_json = extension.contains("json") || text.trim_start().starts_with(['{', '[']) && extension != "md";
    let mut marks = READERS.iter().map(|reader| reader.marks).chain(KEYS.iter().copied());
    let is_heading = |line: &str| starts_with_any(line, HEADINGS);
    Some(match () {
        () if is_compressed(bytes) => is_named_like_a_session(file).then_some(Cause::Compressed)?,
        () if super::sniff::is_pointer(&text) => is_named_like_a_session(file).then_some(Cause::Pointer)?,
        () if is_json && marks.any(|keys| !keys.is_empty() && keys.iter().all(|key| text.contains(key))) => {
            Cause::Mangled
        }
        () if extension == "md" && text.lines().any(is_heading) => Cause::Mangled,
        () if text.contains('\0') && holds_any(&text, TABLES) => Cause::Corrupt("its header is damaged".to_owned()),
        () => return None,
    })
}

/// Why `text` is not JSON, if it is not. Settings are often JSON with comments.
fn not_json(text: &str, goes_on: bool) -> Option<Cause> {
    let error = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().find_map(Result::err)?;
    let is_settings = || !error.is_eof() && jsonc_parser::parse_to_value(text, &Default::default()).is_ok();
    (!(goes_on && error.is_eof() || is_settings())).then(|| error.into())
}

/// The extension in lower case, under that of any compression.
fn extension(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = [".gz", ".zst", ".zip"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

fn head(file: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?.take(HEAD).read_to_end(&mut bytes).map(|_| bytes)
}

fn decoded(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
