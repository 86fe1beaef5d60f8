//! Opening a record, and the files that lie around it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::limits;

/// The bytes of a record. Codex compresses its older rollouts.
pub fn open(file: &Path) -> io::Result<Box<dyn Read + Send>> {
    let bytes = File::open(file)?;
    Ok(if is_packed(file) { Box::new(zstd::Decoder::new(bytes)?) } else { Box::new(bytes) })
}

pub fn is_packed(file: &Path) -> bool {
    file.extension().is_some_and(|end| end == "zst")
}

/// Those of `files` that are named as JSON Lines.
pub fn logs(files: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let is_log = |name: &str| name.trim_end_matches(".zst").ends_with(".jsonl");
    files.into_iter().filter(|file| is_log(&file.to_string_lossy())).collect()
}

/// The path of `name` in `folder`. A trace gave the name, so it may not lead elsewhere or to a secret.
pub fn inside(folder: &Path, name: &str) -> Option<PathBuf> {
    let is_plain = matches!(Path::new(name).components().collect::<Vec<_>>()[..], [Component::Normal(_)]);
    (is_plain && !crate::path::is_secret(name)).then(|| folder.join(name))
}

/// The text of the file called `name` in the folder that holds `file`.
pub fn beside(file: &Path, name: &str) -> Option<String> {
    let other = inside(file.parent()?, name).filter(|other| other.symlink_metadata().is_ok_and(|it| it.is_file()))?;
    crate::file::note_input(&other);
    io::read_to_string(crate::file::decoded(File::open(other).ok()?.take(limits::WHOLE))).ok()
}
