//! Changes to files, and finding them by the names that people use.

use foldhash::HashMap;

use super::folded::Folded;
use crate::path;
use crate::shell::Effect;

/// An attempt to change one path.
#[derive(Clone, Debug)]
pub struct Change {
    /// Its place among the changes.
    pub id: usize,
    /// The event.
    pub at: usize,
    /// Absolute where the directory is known. From a shell, it may hold `*`.
    pub path: String,
    pub is_pattern: bool,
    pub outline: Outline,
    /// The place among the runs of the command that made it. Where that is not known, it is after them all.
    pub run: usize,
    pub kind: ChangeKind,
    pub effect: Effect,
    pub content: Content,
    /// The path may be a folder, and then the change is to everything in it.
    pub tree: bool,
    /// The other end of a move.
    pub moved: Option<String>,
    /// It put back the text that was there, or the snapshot of its step does not list the file.
    pub unseen: bool,
    /// The event that took it back.
    pub undone: Option<usize>,
    /// Its path and text in lower case, made when first asked for.
    pub folded: std::sync::OnceLock<Folded>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// The whole file was written, copied or moved into place.
    Written,
    Modified,
    Deleted,
    /// Git put an earlier version back.
    Restored,
    /// Its permissions were changed.
    Mode,
    Folder,
}

/// Where the text of a change is.
#[derive(Clone, Debug)]
pub enum Content {
    Unknown,
    /// In this edit of the call.
    Edit(usize),
    /// A here-document that became the whole file.
    Whole(String),
    /// The command or script that made the change.
    Hint(String),
}

impl Change {
    pub fn new(at: usize, path: String, kind: ChangeKind, effect: Effect) -> Self {
        Self {
            id: 0,
            at,
            run: usize::MAX,
            is_pattern: path.contains(['*', '?']),
            outline: Outline::default(),
            path,
            kind,
            effect,
            content: Content::Unknown,
            tree: false,
            moved: None,
            unseen: false,
            undone: None,
            folded: std::sync::OnceLock::new(),
        }
    }

    /// Whether a tool for editing made it, whose word that it did so counts for more than a shell's exit code.
    pub fn is_by_editor(&self) -> bool {
        matches!(self.content, Content::Edit(_))
    }

    /// Whether it had landed and still stood at event `now`.
    pub fn stands(&self, now: usize) -> bool {
        self.effect == Effect::Landed && self.undone.is_none_or(|undone| undone > now)
    }

    /// How well `name` fits this change's path. `directory` is where relative names start.
    pub fn fit(&self, name: &str, directory: &str) -> Option<Match> {
        self.fit_in_full(name, &path::resolve(directory, name))
    }

    /// A quick test that a change to the file `name`, or to a folder above it, passes.
    pub fn may_fit(&self, name: &str) -> bool {
        let is_broad = self.tree || self.is_pattern || name.contains('*') || path::extension(name).is_none();
        is_broad || path::ends_with(&self.path, path::name(name))
    }

    /// `full` is `name` from the root.
    fn fit_in_full(&self, name: &str, full: &str) -> Option<Match> {
        let name = if name.starts_with(['~', '.']) && name.contains('/') && !path::ends_with(&self.path, name) {
            full
        } else {
            name
        };
        if path::ends_with(&self.path, name) || (!path::is_absolute(&self.path) && path::ends_with(name, &self.path)) {
            return Some(Match::Same);
        }
        if (self.is_pattern || name.contains('*')) && (tail_matches(&self.path, name) || tail_matches(name, &self.path))
        {
            return Some(Match::Same);
        }
        if self.tree
            && (path::below(&self.path, full).is_some()
                || (holds_folder(name, path::name(&self.path))
                    && name.split_once(path::name(&self.path)).is_some_and(|(above, _)| {
                        path::ends_with(path::parent(&self.path), above.trim_end_matches('/')) || above.is_empty()
                    })))
        {
            return Some(Match::Same);
        }
        if path::name(&self.path).eq_ignore_ascii_case(path::name(name)) {
            let mut parts = self.path.split('/');
            let shortened = name
                .split('/')
                .filter(|part| !matches!(*part, "..." | "…" | "~" | ".."))
                .all(|part| parts.any(|own| own.eq_ignore_ascii_case(part)));
            return Some(if shortened { Match::Same } else { Match::Namesake });
        }
        if holds_folder(&self.path, name) || path::below(full, &self.path).is_some() {
            return Some(Match::Inside);
        }
        (self.may_hold_files() && !name.contains('/')).then_some(Match::Perhaps)
    }

    fn may_hold_files(&self) -> bool {
        self.tree && self.kind != ChangeKind::Folder
    }
}

/// How a name stands to the path of a change, from the closest to the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    Same,
    /// The name is a folder, and the change is inside it.
    Inside,
    /// A file of that name in another folder.
    Namesake,
    /// The change is to a folder that could hold a file of that name.
    Perhaps,
}

/// A bit for each component of a path, which rules out most paths without comparing them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outline {
    all: u128,
    last: u128,
}

impl Outline {
    fn of(path: &str) -> Self {
        let hash = |part: &str| {
            part.bytes().fold(0u32, |hash, byte| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x9e37_79b1))
        };
        let bits = path.split('/').map(|part| 1u128 << (hash(part) >> 25));
        bits.fold(Self::default(), |before, last| Self { all: before.all | last, last })
    }

    /// Whether the name at the end of either path may be a component of the other.
    fn meets(self, other: Self) -> bool {
        self.last & other.all != 0 || other.last & self.all != 0
    }
}

/// Whether the components of `folder` are among the folders of `path`.
fn holds_folder(path: &str, folder: &str) -> bool {
    let Some(rest) = path.as_bytes().get(folder.len()..) else { return false };
    memchr::memchr_iter(b'/', rest).any(|at| path::ends_with(&path[..folder.len() + at], folder))
}

/// What every path that `pattern` matches must end with.
fn plain_end(pattern: &str) -> &str {
    &pattern
        [pattern.bytes().rposition(|byte| matches!(byte, b'*' | b'?' | b']' | b'}' | b'/')).map_or(0, |at| at + 1)..]
}

/// Whether the last components of `pattern` match those of `path`, as far as both go.
fn tail_matches(pattern: &str, path: &str) -> bool {
    let matches = |(pattern, part): (&str, &str)| {
        match () {
            () if pattern == part || !pattern.contains(['*', '?']) => pattern == part,
            () if !part.ends_with(plain_end(pattern)) => false,
            () if !part.starts_with(pattern.split(['*', '?', '[', '{']).next().unwrap_or_default()) => false,
            // Compiling a glob takes a thousand times longer than matching a plain one.
            () if pattern.contains(['[', '{']) => {
                globset::Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(part))
            }
            () => crate::wildcard::matches(pattern, part),
        }
    };
    pattern.rsplit('/').zip(path.rsplit('/')).take_while(|(pattern, _)| *pattern != "**").all(matches)
}

/// Every change, in order, with an index by file name.
#[derive(Default)]
pub struct Changes {
    all: Vec<Change>,
    by_name: HashMap<String, Vec<usize>>,
    /// Changes to folders and patterns, which any name may fit.
    broad: Vec<usize>,
}

/// How many of the latest changes are looked through when no index helps.
const WINDOW: usize = 2000;

impl Changes {
    pub fn push(&mut self, mut change: Change) {
        change.id = self.all.len();
        (change.is_pattern, change.outline) = (change.path.contains(['*', '?']), Outline::of(&change.path));
        if change.tree || change.is_pattern {
            self.broad.push(self.all.len());
        } else {
            self.by_name.entry(path::name(&change.path).to_ascii_lowercase()).or_default().push(self.all.len());
        }
        self.all.push(change);
    }

    pub fn all(&self) -> &[Change] {
        &self.all
    }

    /// The changes of events `from..=to`, or the latest of them if there are very many.
    pub fn between(&self, from: usize, to: usize) -> &[Change] {
        let end = self.all.partition_point(|change| change.at <= to);
        &self.all[self.all.partition_point(|change| change.at < from).clamp(end.saturating_sub(WINDOW), end)..end]
    }

    /// The changes since event `from`.
    pub fn since_mut(&mut self, from: usize) -> &mut [Change] {
        let start = self.all.partition_point(|change| change.at < from).max(self.all.len().saturating_sub(WINDOW));
        &mut self.all[start..]
    }

    /// The changes up to event `now` that `name` fits, oldest first.
    pub fn named(&self, name: &str, directory: &str, now: usize) -> Vec<(&Change, Match)> {
        let latest = |places: &[usize]| {
            let end = places.partition_point(|&place| self.all[place].at <= now);
            places[end.saturating_sub(200)..end].to_vec()
        };
        let indexed = self.by_name.get(&path::name(name).to_ascii_lowercase());
        let candidates: Vec<&Change> = match indexed {
            None if path::extension(name).is_none() || name.contains('*') || path::name(name).starts_with('.') => {
                self.between(0, now).iter().collect()
            }
            _ => {
                let mut places = latest(indexed.map_or(&[], Vec::as_slice));
                places.extend(latest(&self.broad));
                places.sort_unstable();
                places.into_iter().map(|place| &self.all[place]).collect()
            }
        };
        let full = path::resolve(directory, name);
        let (outline, is_bare, is_pattern) =
            (Outline::of(&full), !name.contains('/'), name.contains(['*', '?']) || name.ends_with(['.', '~']));
        let fit = |change: &Change| {
            if is_pattern
                || change.outline.meets(outline)
                || (change.is_pattern && name.ends_with(plain_end(&change.path)))
            {
                change.fit_in_full(name, &full)
            } else {
                Some(Match::Perhaps).filter(|_| is_bare && change.may_hold_files())
            }
        };
        candidates.into_iter().filter_map(|change| Some((change, fit(change)?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_quick_tests_lose_no_change(
            path in r"/p/([ab]/){0,2}[abA*](\.rs)?",
            name in r"(/p/|\./)?([ab]/){0,2}[abA*](\.rs)?",
            tree: bool,
        ) {
            let mut changes = Changes::default();
            changes.push(Change { tree, ..Change::new(0, path, ChangeKind::Modified, Effect::Landed) });
            let (change, found) = (&changes.all()[0], changes.named(&name, "/p", 0));
            let fit = change.fit(&name, "/p");
            prop_assert_eq!(found.first().map(|(_, fit)| *fit), fit);
            prop_assert!(fit.is_none() || change.may_fit(&name));
        }

        #[test]
        fn the_ends_of_a_pattern_rule_out_no_match(pattern in r"([ab?]\*?){1,4}", name in "[ab]{1,5}") {
            prop_assert_eq!(tail_matches(&pattern, &name), crate::wildcard::matches(&pattern, &name));
        }
    }
}
