//! A real workspace. Nothing outside it is ever opened, whatever a trace names.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::Entry;
use crate::path;

/// Larger files are checked for existence and size only.
const LARGEST_TEXT: u64 = 8 << 20;
const MOST_LISTED: usize = 100_000;

pub struct Folder {
    pub root: PathBuf,
    /// No content is read, but only existence and size.
    pub is_private: bool,
    /// The files that git would not ignore, in order.
    listing: OnceLock<Vec<String>>,
}

impl Folder {
    pub fn open(root: &Path) -> std::io::Result<Self> {
        let root = root.canonicalize()?;
        root.read_dir()?;
        Ok(Self { root, is_private: false, listing: OnceLock::new() })
    }

    /// Whether this holds the system's or the user's own settings, and is no project.
    pub fn is_personal(&self) -> bool {
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
        let is_hidden =
            |inside: &Path| inside.iter().next().is_some_and(|first| first.as_encoded_bytes().starts_with(b"."));
        let is_system = ["/etc", "/private/etc", "/proc", "/sys", "/dev", "/run", "/var/lib", "/var/log"]
            .iter()
            .any(|folder| self.root.starts_with(folder));
        let is_checkout =
            self.root.ancestors().take_while(|folder| *folder != home).any(|folder| folder.join(".git").exists());
        self.root.parent().is_none()
            || home.starts_with(&self.root)
            || (!is_checkout && (is_system || self.root.strip_prefix(&home).is_ok_and(is_hidden)))
    }

    /// Where `file` really is, once links are followed, if that is inside the workspace.
    fn locate(&self, file: &str) -> Result<PathBuf, Entry> {
        match self.root.join(file).canonicalize() {
            Ok(real) if real.starts_with(&self.root) => {
                crate::file::note_input(&real);
                Ok(real)
            }
            Err(error) if matches!(error.kind(), std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory) => {
                Err(Entry::Missing)
            }
            _ => Err(Entry::Unknown),
        }
    }

    pub fn entry(&self, file: &str) -> Entry {
        match self.locate(file).and_then(|real| real.metadata().map_err(|_| Entry::Unknown)) {
            Ok(found) if found.is_dir() => Entry::Folder,
            Ok(found) if found.is_file() => Entry::File { size: found.len() },
            Ok(_) => Entry::Unknown,
            Err(entry) => entry,
        }
    }

    /// The text of `file`, unless it is secret, very large or not a regular file.
    pub fn text(&self, file: &str) -> Option<String> {
        let real = self.locate(file).ok()?;
        // A checkout's own configuration can hold the token that it was cloned with.
        let is_private = self.is_private
            || path::is_secret(file)
            || path::is_secret(&real.to_string_lossy())
            || real.strip_prefix(&self.root).is_ok_and(|inside| inside.iter().any(|part| part == ".git"));
        let readable = matches!(self.entry(file), Entry::File { size } if size <= LARGEST_TEXT) && !is_private;
        let mut text = String::new();
        crate::file::decoded(File::open(readable.then_some(real)?).ok()?).read_to_string(&mut text).ok()?;
        Some(text)
    }

    /// Whether git ignores `file`, or what it links to, by any rule: the user's own, and those above the workspace.
    pub fn is_kept_from_git(&self, file: &str) -> bool {
        let Ok(real) = self.locate(file) else { return true };
        let (mut walk, wanted) = (ignore::WalkBuilder::new(&self.root), real.clone());
        walk.hidden(false).ignore(false).require_git(false).current_dir(&self.root);
        walk.filter_entry(move |entry| wanted.starts_with(entry.path()));
        !real.ancestors().all(is_safe) || !walk.build().flatten().any(|entry| entry.path() == real)
    }

    pub fn is_listed_whole(&self) -> bool {
        self.listing().len() < MOST_LISTED
    }

    pub fn listing(&self) -> &[String] {
        self.listing.get_or_init(|| {
            let mut files = self.walk(&self.root, true);
            files.sort_unstable();
            files
        })
    }

    /// The files under `folder`, ignored ones too.
    pub fn all_under(&self, folder: &str) -> Vec<String> {
        self.locate(folder).map(|real| self.walk(&real, false)).unwrap_or_default()
    }

    fn walk(&self, from: &Path, as_git_does: bool) -> Vec<String> {
        let mut walk = ignore::WalkBuilder::new(from);
        walk.standard_filters(false).git_ignore(as_git_does).git_exclude(as_git_does).require_git(false);
        if !is_safe(from) {
            walk.git_ignore(false).git_exclude(false);
        }
        walk.filter_entry(move |entry| {
            entry.file_name() != ".git"
                && (entry.file_type().is_none_or(|kind| !kind.is_dir()) || is_safe(entry.path()))
        });
        let files = walk
            .build()
            .flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()))
            .take(MOST_LISTED);
        files.filter_map(|entry| Some(path::normalise(entry.path().strip_prefix(&self.root).ok()?.to_str()?))).collect()
    }
}

/// A walk opens the ignore files of a folder, and opening a pipe never returns.
fn is_safe(folder: &Path) -> bool {
    [".gitignore", ".git/info/exclude"]
        .iter()
        .all(|name| folder.join(name).metadata().ok().is_none_or(|found| found.is_file()))
}
