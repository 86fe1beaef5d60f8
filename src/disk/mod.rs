//! Files as they are now. Nothing outside the workspace is ever opened, whatever a trace names.

mod git;

use std::cell::OnceCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::path;
use crate::permission::{Config, Places, Policy, Reach};
use crate::trace::Session;

/// Larger files are checked for existence and size only.
const LARGEST_TEXT: u64 = 8 << 20;
const MOST_LISTED: usize = 100_000;

pub struct Disk {
    root: PathBuf,
    /// The session's directory, which `root` stands in for.
    directory: String,
    /// The files that git would not ignore, relative to the root.
    listing: OnceCell<Vec<String>>,
    policy: OnceCell<Option<Policy>>,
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
        Ok(Self { root, directory: directory.to_owned(), listing: OnceCell::new(), policy: OnceCell::new() })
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
            Ok(found) if found.is_file() => Entry::File { size: found.len(), modified: millis(&found) },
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

    /// The file that the missing `file` most likely means.
    pub fn nearest(&self, file: &str) -> Option<String> {
        path::nearest(self.relative(file)?, self.listing().iter().map(String::as_str)).map(str::to_owned)
    }

    /// The permission rules that Kilo would give `session` here.
    pub fn policy(&self, session: &Session) -> Option<&Policy> {
        let load = || {
            let is_original = Path::new(&self.directory).canonicalize().is_ok_and(|directory| directory == self.root);
            let reach = if is_original { Reach::Machine } else { Reach::Folder };
            let config = Config::load(Places::new(&self.root, reach, session.version.as_deref()).ok()?);
            let end = session.events.iter().rev().find_map(|event| event.time);
            let policy = Policy { newer: end.map(|end| config.newer_than(end)).unwrap_or_default(), ..config.policy() };
            Some(if is_original { policy } else { Policy { root: self.directory.clone(), ..policy } })
        };
        self.policy.get_or_init(load).as_ref()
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

/// When `file` last changed, in Unix milliseconds.
pub fn modified(file: &Path) -> Option<i64> {
    millis(&file.metadata().ok()?)
}

fn millis(metadata: &std::fs::Metadata) -> Option<i64> {
    Some(chrono::DateTime::<chrono::Utc>::from(metadata.modified().ok()?).timestamp_millis())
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
