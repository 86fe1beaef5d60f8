//! The simulated disk and clock, which a session shares with its subagents.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Component, Path};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use similar::{ChangeTag, TextDiff};

use super::step::Changes;

pub const ROOT: &str = "/home/dev/project";
/// Unix milliseconds.
const START: u64 = 1_798_221_199_804;
const DAY: u64 = 86_400_000;

pub type Files = BTreeMap<String, String>;

pub struct World {
    /// Kilo takes snapshots only in a Git repository.
    pub git: bool,
    /// The exports of the subagents that have finished.
    pub subagents: RefCell<Vec<Value>>,
    files: RefCell<Files>,
    changed_at: RefCell<BTreeMap<String, u64>>,
    now: Cell<u64>,
    calls: Cell<usize>,
}

impl World {
    pub fn new(files: &Changes, git: bool) -> Self {
        let files = files.iter().filter_map(|(path, content)| Some((path.clone(), content.text()?)));
        Self {
            git,
            subagents: RefCell::default(),
            files: RefCell::new(files.collect()),
            changed_at: RefCell::default(),
            now: Cell::new(START),
            calls: Cell::new(0),
        }
    }

    /// Lets this many milliseconds pass, and gives the time.
    pub fn wait(&self, milliseconds: u64) -> u64 {
        self.now.update(|now| now + milliseconds);
        self.now.get()
    }

    pub fn tick(&self) -> u64 {
        self.wait(350)
    }

    /// Kilo's ids sort by time: sessions newest first, and all else oldest first.
    pub fn new_id(&self, prefix: &str) -> String {
        let stamp = self.wait(3) * 4096 + 1;
        let order = if prefix == "ses" { !stamp } else { stamp } % (1 << 48);
        format!("{prefix}_{order:012x}{:014x}", hash(stamp) >> 8)
    }

    pub fn new_call_id(&self) -> String {
        self.calls.update(|calls| calls + 1);
        format!("call_{:03}", self.calls.get())
    }

    pub fn files(&self) -> Files {
        self.files.borrow().clone()
    }

    pub fn snapshot(&self) -> Option<String> {
        self.git.then(|| format!("{:040x}", hash(&*self.files.borrow())))
    }

    /// Changes the disk, `delay` milliseconds from now.
    pub fn change(&self, changes: &Changes, delay: u64) -> Result<()> {
        let mut files = self.files.borrow_mut();
        for (path, content) in changes {
            self.changed_at.borrow_mut().insert(path.clone(), self.now.get() + delay);
            match content.text() {
                Some(text) => drop(files.insert(path.clone(), text)),
                None => ensure!(files.remove(path).is_some(), "there is no {path} to delete"),
            }
        }
        Ok(())
    }

    /// The paths that snapshots would show to have changed.
    pub fn changed_since(&self, before: &Files) -> Vec<String> {
        let now = self.files.borrow();
        let paths: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
        paths.into_iter().filter(|path| self.git && before.get(*path) != now.get(*path)).cloned().collect()
    }

    /// Writes the files out. One that no step changed is a day older than the session.
    pub fn save(&self, workspace: &Path) -> Result<()> {
        fs::create_dir_all(workspace)?;
        for (path, text) in self.files() {
            let is_inside = Path::new(&path).components().all(|part| matches!(part, Component::Normal(_)));
            ensure!(is_inside, "{path} is outside the workspace, which needs `disk = false`");
            let file = workspace.join(&path);
            fs::create_dir_all(file.parent().unwrap_or(workspace))?;
            fs::write(&file, text)?;
            let time = self.changed_at.borrow().get(&path).copied().unwrap_or(START - DAY);
            fs::File::options().write(true).open(file)?.set_modified(UNIX_EPOCH + Duration::from_millis(time))?;
        }
        Ok(())
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn absolute(path: &str) -> String {
    if path.starts_with('/') { path.to_owned() } else { format!("{ROOT}/{path}") }
}

/// A unified diff under `header`, with its counts of lines.
pub fn difference(header: &str, before: Option<&String>, after: Option<&String>) -> Value {
    let diff = TextDiff::from_lines(before.map_or("", String::as_str), after.map_or("", String::as_str));
    let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
    let patch = format!("{header}{}", diff.unified_diff().missing_newline_hint(false));
    json!({"patch": patch, "additions": count(ChangeTag::Insert), "deletions": count(ChangeTag::Delete)})
}

/// The fields of both objects. Those of `more` win, and a null there adds nothing.
pub fn with(mut object: Value, more: Value) -> Value {
    for (key, value) in more.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        object[key] = value.clone();
    }
    object
}
