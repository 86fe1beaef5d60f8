//! Finds the rollouts of other threads: a session's subagents, and the one that it was forked from.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::session::Session;

pub fn home() -> PathBuf {
    crate::trace::discover::home("CODEX_HOME", ".codex")
}

/// The rollout of thread `id`. It lies beside `file`, or else in the same tree of `sessions/YYYY/MM/DD`.
pub fn rollout(file: &Path, id: &str) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok().filter(|_| !id.is_empty())?;
    let is_tree = |folder: &&Path| folder.ends_with("sessions") || folder.ends_with("archived_sessions");
    let trees = file.ancestors().take(5).find(is_tree).into_iter();
    let trees = trees.flat_map(|tree| ["sessions", "archived_sessions"].map(|name| (tree.with_file_name(name), 4)));
    let is_its = |found: &PathBuf| {
        let name = found.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("rollout-") && name.trim_end_matches(".zst").ends_with(&format!("-{id}.jsonl"))
    };
    let places = [(file.parent()?.to_owned(), 1)].into_iter().chain(trees);
    let entries = places.flat_map(|(folder, depth)| WalkDir::new(folder).max_depth(depth).sort_by_file_name());
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).find(is_its)
}

pub fn subagents(file: &Path, session: &Session) -> Vec<PathBuf> {
    session.children().filter_map(|id| rollout(file, id)).collect()
}
