//! Files as they are now. Nothing outside the workspace is ever opened, whatever a trace names.

mod git;

use std::cell::OnceCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::path;

/// Larger files are checked for existence and size only.
const LARGEST_TEXT: u64 = 8 << 20;
const MOST_LISTED: usize = 100_000;

pub struct Disk {
    root: PathBuf,
    /// The session's directory, which `root` stands in for.
    directory: String,
    /// The files that git would not ignore, relative to the root.
    listing: OnceCell<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// It is outside the workspace, or cannot be examined.
    Unknown,
    Missing,
    Folder,
    File {
        size: u64,
        /// When it was last changed, in Unix milliseconds.
        modified: Option<i64>,
    },
}

impl Disk {
    pub fn open(root: &Path, directory: &str) -> std::io::Result<Self> {
        let root = root.canonicalize()?;
        root.read_dir()?;
        Ok(Self { root, directory: directory.to_owned(), listing: OnceCell::new() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// `file`, which is in normal form, relative to the workspace.
    fn relative<'a>(&self, file: &'a str) -> Option<&'a str> {
        let inside = if path::is_absolute(file) {
            path::below(&self.directory, file).filter(|_| !self.directory.is_empty())?
        } else {
            file
        };
        (!inside.split('/').any(|part| part == "..")).then_some(inside)
    }

    /// Where `file` really is, once links are followed, if that is inside the workspace.
    fn locate(&self, file: &str) -> Result<PathBuf, Entry> {
        match self.root.join(self.relative(file).ok_or(Entry::Unknown)?).canonicalize() {
            Ok(real) if real.starts_with(&self.root) => Ok(real),
            Err(error) if matches!(error.kind(), std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory) => {
                Err(Entry::Missing)
            }
            _ => Err(Entry::Unknown),
        }
    }

    pub fn entry(&self, file: &str) -> Entry {
        match self.locate(file).and_then(|real| real.metadata().map_err(|_| Entry::Unknown)) {
            Ok(found) if found.is_dir() => Entry::Folder,
            Ok(found) if found.is_file() => Entry::File {
                size: found.len(),
                modified: found
                    .modified()
                    .ok()
                    .map(|time| chrono::DateTime::<chrono::Utc>::from(time).timestamp_millis()),
            },
            Ok(_) => Entry::Unknown,
            Err(entry) => entry,
        }
    }

    /// The text of `file`, unless it is secret, very large or not a regular file.
    pub fn text(&self, file: &str) -> Option<String> {
        let real = self.locate(file).ok()?;
        let readable = matches!(self.entry(file), Entry::File { size, .. } if size <= LARGEST_TEXT)
            && !path::is_secret(file)
            && !path::is_secret(&real.to_string_lossy());
        let mut text = String::new();
        crate::trace::decoded(File::open(readable.then_some(real)?).ok()?).read_to_string(&mut text).ok()?;
        Some(text)
    }

    /// The one file that `name` means: at that path, or failing that, anywhere below.
    pub fn find(&self, name: &str) -> (String, Entry) {
        let entry = self.entry(name);
        let mut namesakes = (entry == Entry::Missing)
            .then(|| self.listing())
            .into_iter()
            .flatten()
            .filter(|file| path::ends_with(file, name));
        match (namesakes.next(), namesakes.next()) {
            (Some(file), None) => (file.clone(), self.entry(file)),
            (Some(_), Some(_)) => (name.to_owned(), Entry::Unknown),
            _ if entry == Entry::Missing && self.listing().len() == MOST_LISTED => (name.to_owned(), Entry::Unknown),
            _ => (name.to_owned(), entry),
        }
    }

    /// Whether `file` exists and git ignores it, so that snapshots would not show it.
    pub fn is_ignored(&self, file: &str) -> bool {
        let (file, entry) = self.find(file);
        entry != Entry::Missing
            && self.relative(&file).is_none_or(|relative| !self.listing().iter().any(|listed| listed == relative))
    }

    /// Whether some committed version of `file` passes `test`.
    pub fn was_committed(&self, file: &str, test: impl Fn(&str) -> bool) -> bool {
        self.relative(file).is_some_and(|relative| git::any_version(&self.root, relative, !path::is_secret(file), test))
    }

    fn listing(&self) -> &[String] {
        self.listing.get_or_init(|| {
            let mut walk = ignore::WalkBuilder::new(&self.root);
            walk.hidden(false)
                .ignore(false)
                .parents(false)
                .git_global(false)
                .require_git(false)
                .filter_entry(|entry| entry.file_name() != ".git");
            let files = walk
                .build()
                .flatten()
                .filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()))
                .take(MOST_LISTED);
            files
                .filter_map(|entry| Some(path::normalise(entry.path().strip_prefix(&self.root).ok()?.to_str()?)))
                .collect()
        })
    }
}
