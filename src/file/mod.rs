//! The files that the user names, as against those that a trace does.

mod inputs;
mod write;

use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

pub use inputs::{is_input, note_input};
pub use write::{is_linked, is_stream, replace};

/// `bytes` as UTF-8.
pub fn decoded<R: Read>(bytes: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes)
}

/// An environment variable that names a path, unless it is empty.
pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// `file` from the current folder if it is under it, with forward slashes.
pub fn shown(file: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    crate::path::of(file.strip_prefix(here).unwrap_or(file))
}

/// When `file` last changed, in Unix milliseconds.
pub fn modified(file: &Path) -> Option<i64> {
    Some(chrono::DateTime::<chrono::Utc>::from(file.metadata().ok()?.modified().ok()?).timestamp_millis())
}
