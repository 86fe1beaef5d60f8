//! The files that this run has read, under whatever name, so that it writes over none of them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

static INPUTS: Mutex<BTreeSet<Identity>> = Mutex::new(BTreeSet::new());

pub fn note_input(file: &Path) {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).extend(identity(file));
}

pub fn is_input(file: &Path) -> bool {
    identity(file).is_some_and(|file| INPUTS.lock().unwrap_or_else(PoisonError::into_inner).contains(&file))
}

#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = std::path::PathBuf;

/// What every name of one file has in common. The file is not opened, since it may hold credentials.
#[cfg(unix)]
pub(super) fn identity(file: &Path) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    file.metadata().ok().map(|found| (found.dev(), found.ino()))
}

#[cfg(not(unix))]
pub(super) fn identity(file: &Path) -> Option<Identity> {
    file.canonicalize().ok()
}
