//! The files that the user names, as against those that a trace does.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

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

/// Gives `file` this content in one step, so that a reader never sees half of it. A link is
/// followed, and permissions are kept.
pub fn replace(file: &Path, content: &[u8]) -> std::io::Result<()> {
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    let existing = file.metadata().ok();
    // A device, such as /dev/stdout, is written to and never replaced.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return std::fs::write(file, content);
    }
    let folder = file.parent().unwrap_or(&file);
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().prefix(".sayso").make_in(folder, |path| File::create_new(path))?;
    std::io::Write::write_all(&mut draft, content)?;
    existing.map_or(Ok(()), |existing| draft.as_file().set_permissions(existing.permissions()))?;
    draft.as_file().sync_all()?;
    draft.persist(file).map(drop).map_err(|error| error.error)
}
