//! A project's files as digests, by which a recording is later told to be stale.

use std::path::Path;

use sha2::{Digest, Sha256};

use super::Entry;
use super::folder::Folder;
use crate::path;

pub struct Project(Folder);

#[derive(Debug, PartialEq, Eq)]
pub enum State {
    Absent,
    /// The SHA-256 of its text in UTF-8, with no byte-order mark and with Unix line endings.
    Digest(String),
    /// It is outside the project, holds credentials, is very large, or is no regular file.
    Unread,
}

impl Project {
    pub fn open(root: &Path) -> std::io::Result<Self> {
        Folder::open(root).map(Self)
    }

    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// `file` may come from a stranger's recording, so not even the existence of a path outside is looked up.
    pub fn state(&self, file: &str) -> State {
        let file = path::normalise(file);
        if path::is_absolute(&file) || file.split('/').any(|part| part == "..") {
            return State::Unread;
        }
        match self.0.text(&file) {
            // A checkout on Windows changes the line endings, and nothing that an agent would notice.
            Some(text) => {
                let digest = Sha256::digest(text.replace("\r\n", "\n"));
                State::Digest(digest.iter().map(|byte| format!("{byte:02x}")).collect())
            }
            None if self.0.entry(&file) == Entry::Missing => State::Absent,
            None => State::Unread,
        }
    }

    /// Whether git ignores `file`, which exists, so that another checkout would not have it.
    pub fn is_local(&self, file: &str) -> bool {
        self.0.is_kept_from_git(file)
    }
}
