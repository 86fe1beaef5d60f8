//! Files as they are now, or as a recording has them.
//!
//! Every answer from a real folder is kept. Those answers are what a recording stores, and a question
//! that it has no answer to is one that cannot be settled.

mod folder;
pub mod git;
mod project;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use serde::{Deserialize, Serialize};

use crate::file::modified;
use crate::path;
use crate::permission::{Config, Places, Policy, Reach};
use crate::session::Session;
use folder::Folder;
pub use project::{Project, State};

pub struct Disk {
    folder: Option<Folder>,
    /// The session's directory, which the workspace stands in for.
    directory: String,
    facts: Mutex<Facts>,
    policy: OnceLock<Option<Policy>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    /// It is outside the workspace, or cannot be examined.
    Unknown,
    Missing,
    Folder,
    File {
        size: u64,
    },
}

/// What is known of a workspace. It is part of the recording format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    files: BTreeMap<String, Known>,
    /// The files that each pattern matched.
    patterns: BTreeMap<String, Vec<String>>,
    policy: Option<Policy>,
}

/// What has been found out about one path.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Known {
    entry: Option<Entry>,
    text: Option<String>,
    /// Its number of lines, and when it last changed.
    length: Option<(usize, i64)>,
    ignored: Option<bool>,
    /// A committed version that holds what the agent wrote.
    committed: Option<String>,
    /// Up to two other files that end with this path.
    namesakes: Option<Vec<String>>,
    nearest: Option<String>,
}

impl Disk {
    pub fn open(root: &Path, directory: &str) -> std::io::Result<Self> {
        Ok(Self {
            folder: Some(Folder::open(root)?),
            policy: OnceLock::new(),
            ..Self::recorded(Facts::default(), directory)
        })
    }

    /// The directory that a trace names, which a stranger may have chosen.
    pub fn own(directory: &str) -> Option<Self> {
        let mut disk = Self::open(Some(Path::new(directory)).filter(|own| own.is_absolute())?, directory).ok()?;
        disk.folder.iter_mut().for_each(|folder| folder.is_private = folder.is_personal());
        Some(disk)
    }

    pub fn recorded(mut facts: Facts, directory: &str) -> Self {
        Self {
            folder: None,
            directory: directory.to_owned(),
            policy: facts.policy.take().into(),
            facts: Mutex::new(facts),
        }
    }

    /// What is known, for a recording. `censor` gets each file that git ignores and its text, and gives what may
    /// be kept of it.
    pub fn to_facts(&self, censor: impl Fn(&str, &str) -> String) -> Facts {
        let mut facts = Facts { policy: self.policy.get().cloned().flatten(), ..self.facts().clone() };
        for (file, known) in facts.files.iter_mut().filter(|(_, known)| known.text.is_some()) {
            if self.folder.as_ref().is_some_and(|folder| folder.is_kept_from_git(file)) {
                known.text = known.text.as_deref().map(|text| censor(file, text));
            }
        }
        facts
    }

    fn facts(&self) -> MutexGuard<'_, Facts> {
        self.facts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The real folder, if this is not a recording.
    pub fn root(&self) -> Option<&Path> {
        Some(&self.folder.as_ref()?.root)
    }

    /// Whether this is the very folder that the session ran in, and no stand-in for it.
    pub fn is_original(&self) -> bool {
        Path::new(&self.directory).canonicalize().is_ok_and(|directory| Some(&*directory) == self.root())
    }

    /// Whether this is a folder of which no content is read.
    pub fn is_private(&self) -> bool {
        self.folder.as_ref().is_some_and(|folder| folder.is_private)
    }

    /// `file`, which is in normal form, relative to the workspace.
    pub fn relative<'a>(&self, file: &'a str) -> Option<&'a str> {
        let inside = if path::is_absolute(file) {
            path::below(&self.directory, file).filter(|_| !self.directory.is_empty())?
        } else {
            file
        };
        (!inside.split('/').any(|part| part == "..")).then_some(inside)
    }

    /// One fact about `file`: the known one, or else what `look` finds in the real folder.
    fn ask<T: Clone>(
        &self,
        file: &str,
        fact: fn(&mut Known) -> &mut Option<T>,
        look: impl FnOnce(&Folder, &str) -> Option<T>,
    ) -> Option<T> {
        let file = self.relative(file)?;
        let known = self.facts().files.get_mut(file).and_then(|known| fact(known).clone());
        known.or_else(|| {
            let found = look(self.folder.as_ref()?, file)?;
            *fact(self.facts().files.entry(file.to_owned()).or_default()) = Some(found.clone());
            Some(found)
        })
    }

    pub fn entry(&self, file: &str) -> Entry {
        self.ask(file, |known| &mut known.entry, |folder, file| Some(folder.entry(file))).unwrap_or(Entry::Unknown)
    }

    /// The text of `file`, unless it is secret, very large or not a regular file.
    pub fn text(&self, file: &str) -> Option<String> {
        self.ask(file, |known| &mut known.text, Folder::text)
    }

    /// How many lines `file` has, and when it last changed, in Unix milliseconds.
    pub fn length(&self, file: &str) -> Option<(usize, i64)> {
        self.ask(
            file,
            |known| &mut known.length,
            |folder, file| Some((folder.text(file)?.lines().count(), modified(&folder.root.join(file))?)),
        )
    }

    /// The one file that `name` means: at that path, or failing that, anywhere below.
    pub fn find(&self, name: &str) -> (String, Entry) {
        let entry = self.entry(name);
        let search = |folder: &Folder, _: &str| {
            let (plain, files) = (path::plain(name), folder.listing().iter());
            let found: Vec<String> =
                files.filter(|file| path::ends_with(&path::plain(file), &plain)).take(2).cloned().collect();
            (!found.is_empty() || folder.is_listed_whole()).then_some(found)
        };
        if entry != Entry::Missing {
            return (name.to_owned(), entry);
        }
        match self.ask(name, |known| &mut known.namesakes, search).as_deref() {
            Some([]) => (name.to_owned(), entry),
            Some([file]) => (file.clone(), self.entry(file)),
            _ => (name.to_owned(), Entry::Unknown),
        }
    }

    /// Whether `file` exists and git ignores it, so that snapshots would not show it.
    pub fn is_ignored(&self, file: &str) -> bool {
        let (file, entry) = self.find(file);
        let look = |folder: &Folder, file: &str| {
            Some(folder.listing().binary_search_by(|listed| listed.as_str().cmp(file)).is_err())
        };
        entry != Entry::Missing && self.ask(&file, |known| &mut known.ignored, look).unwrap_or(true)
    }

    /// Whether some committed version of `file` passes `test`. Of a secret file, any version will do.
    pub fn was_committed(&self, file: &str, test: impl Fn(&str) -> bool) -> bool {
        let look = |folder: &Folder, file: &str| {
            (!folder.is_private).then(|| git::version(&folder.root, file, !path::is_secret(file), &test))?
        };
        self.ask(file, |known| &mut known.committed, look).is_some_and(|text| path::is_secret(file) || test(&text))
    }

    /// The file that the missing `file` most likely means.
    pub fn nearest(&self, file: &str) -> Option<String> {
        let look = |folder: &Folder, file: &str| {
            path::nearest(file, folder.listing().iter().map(String::as_str)).map(str::to_owned)
        };
        self.ask(file, |known| &mut known.nearest, look)
    }

    /// Whether any file matches `glob`. A recording may not know.
    pub fn has_match(&self, glob: &globset::GlobMatcher) -> Option<bool> {
        let pattern = glob.glob().glob();
        let mut facts = self.facts();
        if let Some(folder) = &self.folder {
            let mut files = folder.all_under(path::fixed_part(pattern));
            files.retain(|file| glob.is_match(file));
            files.sort_unstable();
            files.truncate(1);
            facts.patterns.insert(pattern.to_owned(), files);
        }
        let entries =
            || facts.files.iter().filter(|(file, _)| glob.is_match(file)).filter_map(|(_, known)| known.entry.as_ref());
        let seen = entries().map(|entry| matches!(entry, Entry::File { .. })).max();
        facts.patterns.get(pattern).map(|files| !files.is_empty()).or(seen)
    }

    /// The permission rules that Kilo would give `session` here.
    pub fn policy(&self, session: &Session) -> Option<&Policy> {
        let load = || {
            let root = self.root()?;
            let is_original = self.is_original();
            let reach = if is_original { Reach::Machine } else { Reach::Folder };
            let config = Config::load(Places::new(root, reach, session.version.as_deref()).ok()?);
            let end = session.events.iter().rev().find_map(|event| event.time);
            let policy = Policy { newer: end.map(|end| config.newer_than(end)).unwrap_or_default(), ..config.policy() };
            Some(if is_original { policy } else { Policy { root: self.directory.clone(), ..policy } })
        };
        self.policy.get_or_init(load).as_ref()
    }
}
