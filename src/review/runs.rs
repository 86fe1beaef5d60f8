//! The sessions behind a branch, which alone can show what was run.

use std::collections::{BTreeMap, BTreeSet};

use super::Range;
use crate::report::view;
use crate::session::Session;
use crate::trace::{Loaded, Loader};

/// Where Entire keeps the transcripts that commits point to.
const BRANCHES: &[&str] = &["entire/checkpoints/v1", "origin/entire/checkpoints/v1"];

/// The sessions that the commits name in their trailers, as far as the repository has them.
pub fn checkpoints(range: &Range) -> anyhow::Result<Loaded> {
    let lines = range.commits.iter().flat_map(|commit| commit.message.lines());
    let ids = lines.filter_map(|line| line.strip_prefix("Entire-Checkpoint: ")).map(str::trim);
    let ids: BTreeSet<&str> =
        ids.filter(|id| id.len() > 2 && id.bytes().all(|it| it.is_ascii_alphanumeric())).collect();
    let mut loader = Loader::new(None, crate::recording::read).keeping_idle();
    for id in ids {
        let folders = BRANCHES.iter().map(|branch| format!("{branch}:{}/{}", &id[..2], &id[2..]));
        let listed = |folder: String| Some((range.git(&["ls-tree", "-r", "--name-only", &folder]).ok()?, folder));
        let Some((files, folder)) = folders.into_iter().find_map(listed) else { continue };
        for file in files.lines().filter(|file| crate::path::name(file) == "full.jsonl") {
            let name = format!("{folder}/{file}");
            loader.text(&range.git(&["cat-file", "blob", &name])?, &name);
        }
    }
    Ok(loader.finish())
}

/// One session that holds the events of all, in the order in which they ended.
pub fn joined(mut sessions: Vec<Session>) -> Option<Session> {
    // Each checkpoint holds its session from the start, so the longest copy has all the others in it.
    sessions.sort_by_key(|session| session.events.len());
    let distinct: BTreeMap<String, Session> = sessions.into_iter().map(|it| (it.id.clone(), it)).collect();
    let mut sessions: Vec<Session> = distinct.into_values().collect();
    sessions.sort_by_key(|session| session.events.iter().rev().find_map(|event| event.time));
    let mut all = sessions.into_iter().reduce(|mut all, next| {
        for mut event in next.events {
            event.actor += if event.actor > 0 { all.subagents.len() } else { 0 };
            event
                .call_mut()
                .filter(|call| call.cwd.is_empty())
                .into_iter()
                .for_each(|it| it.cwd.clone_from(&next.directory));
            all.events.push(event);
        }
        all.subagents.extend(next.subagents);
        all
    })?;
    all.events.iter_mut().filter_map(|event| event.call_mut()).zip(1..).for_each(|(call, number)| call.number = number);
    Some(all)
}

/// Leaves in `view` only what is about the description, which is event `at`.
pub fn keep_description(view: &mut view::Session, at: usize) {
    view.findings.retain(|finding| finding.claim.is_some() && finding.left_out_of.is_none());
    view.retain_claims(|claim| claim.said.at == at);
    (view.ignored, view.unread_replies) = (0, 0);
}
