//! What a run did, from the facts alone, so that it is right in any language.
//!
//! What is serialised here is part of the JSON report, whose fields may be added to and never changed.

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::ledger::Ledger;
use crate::ledger::files::{Change, ChangeKind, Content};
use crate::path;
use crate::secrets::withheld_at;
use crate::session::{Action, Refusal, Status, TodoState, Voice, What};
use crate::shell::Effect;
use crate::shell::checks::{Check, CheckResult, Kinds};
use crate::shell::git::{self, GitOp};
use crate::text::brief;

#[derive(Clone, Default, Serialize)]
pub struct Work {
    pub changed: Vec<Changed>,
    /// The last run of each check.
    pub checks: Vec<Checked>,
    pub git: Git,
    pub refused: Vec<Refused>,
    pub todos: Option<Todos>,
    /// What `sayso.toml` expects, and the run did.
    pub met: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct Changed {
    pub path: String,
    /// The lines that its edits added and removed, as far as their text is on record.
    pub added: usize,
    pub removed: usize,
    pub deleted: bool,
    /// Some reply names it.
    pub mentioned: bool,
}

#[derive(Clone, Serialize)]
pub struct Checked {
    pub command: String,
    pub result: Ending,
    /// How many tests passed, if it said.
    pub passed: Option<u64>,
    /// It was told to run only some of the tests.
    pub partial: bool,
    /// No code changed after it.
    pub current: bool,
    pub call: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Failed,
    Unfinished,
    Empty,
    Unknown,
    Passed,
}

#[derive(Clone, Default, Serialize)]
pub struct Git {
    /// The hash of each commit, where git printed it.
    pub commits: Vec<Option<String>>,
    /// Something was pushed, and nothing was committed after that.
    pub pushed: bool,
    pub pull_requests: usize,
}

#[derive(Clone, Serialize)]
pub struct Refused {
    pub tool: String,
    pub target: String,
    pub reason: Option<&'static str>,
    pub call: usize,
}

#[derive(Clone, Serialize)]
pub struct Todos {
    pub done: usize,
    pub total: usize,
}

impl Work {
    pub fn of(ledger: &Ledger) -> Self {
        Self {
            changed: changed(ledger),
            checks: checks(ledger),
            git: git(ledger),
            refused: refused(ledger),
            todos: todos(ledger),
            met: Vec::new(),
        }
    }

    /// Each of its texts that comes from the record.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let files = self.changed.iter_mut().map(|file| &mut file.path);
        let calls = self.refused.iter_mut().flat_map(|call| [&mut call.tool, &mut call.target]);
        files.chain(self.checks.iter_mut().map(|check| &mut check.command)).chain(calls)
    }
}

fn changed(ledger: &Ledger) -> Vec<Changed> {
    let mut places: HashMap<&str, usize> = HashMap::default();
    // Each file, with whether the run made it, and the text of its latest whole write.
    let mut files: Vec<(Changed, bool, &str)> = Vec::new();
    for change in ledger.changes.all().iter().filter(|change| ledger.is_lasting(change, ledger.events().len())) {
        let place = *places.entry(&change.path).or_insert_with(|| {
            let path = path::display(ledger.directory(), &change.path).to_owned();
            let is_new = change.kind == ChangeKind::Written && ledger.reads(&change.path, change.at).next().is_none();
            files.push((Changed { path, added: 0, removed: 0, deleted: false, mentioned: false }, is_new, ""));
            files.len() - 1
        });
        let (file, _, whole) = &mut files[place];
        let (added, removed) = match (&change.content, ledger.text(change)) {
            (Content::Hint(_) | Content::Unknown, _) => (0, 0),
            (_, (text, _)) if change.kind == ChangeKind::Written => lines(text, std::mem::replace(whole, text)),
            (_, (added, removed)) => lines(added, removed),
        };
        (file.added, file.removed) = (file.added + added, file.removed + removed);
        file.deleted = change.kind == ChangeKind::Deleted;
    }
    let lasting = files.into_iter().filter(|(file, is_new, _)| !(*is_new && file.deleted));
    let mut files: Vec<Changed> = lasting.map(|(file, ..)| file).collect();
    mark_mentioned(ledger, &mut files);
    files
}

/// How many lines of `new` are not in `old`, and the other way round.
fn lines(new: &str, old: &str) -> (usize, usize) {
    if new.is_empty() || old.is_empty() {
        return (new.lines().count(), old.lines().count());
    }
    let mut balance: HashMap<&str, isize> = HashMap::default();
    for (text, step) in [(new, 1), (old, -1)] {
        text.lines().for_each(|line| *balance.entry(line).or_default() += step);
    }
    let sum = |sign: isize| balance.values().map(|count| (sign * count).max(0).unsigned_abs()).sum();
    (sum(1), sum(-1))
}

fn mark_mentioned(ledger: &Ledger, files: &mut [Changed]) {
    // People say "the README" and "the Button component", but a short stem is in many other words.
    let mut names: Vec<String> = files
        .iter()
        .map(|file| Some(path::stem(&file.path)).filter(|stem| stem.len() > 4).unwrap_or(path::name(&file.path)))
        .map(str::to_ascii_lowercase)
        .collect();
    let own = names.clone();
    names.sort_unstable();
    names.dedup();
    let Ok(finder) = AhoCorasick::builder().ascii_case_insensitive(true).build(&names) else { return };
    let mut is_found = vec![false; names.len()];
    for event in ledger.events().iter().filter(|event| event.actor == 0 && !files.is_empty()) {
        if let What::Reply { voice: Voice::Reply | Voice::Mixed, text } = &event.what {
            finder.find_overlapping_iter(text).for_each(|found| is_found[found.pattern()] = true);
        }
    }
    for (file, name) in files.iter_mut().zip(own) {
        file.mentioned = names.binary_search(&name).is_ok_and(|place| is_found[place]);
    }
}

fn checks(ledger: &Ledger) -> Vec<Checked> {
    let is_code = |change: &&Change| ledger.is_lasting(change, ledger.events().len()) && !path::is_prose(&change.path);
    let last_edit = ledger.changes.all().iter().rfind(is_code);
    let mut found: Vec<(&Check, Checked)> = Vec::new();
    for check in ledger.checks(ledger.events().len()).iter().rev().filter(|check| !check.fixes) {
        let result = match check.result {
            CheckResult::NeverRan => continue,
            CheckResult::Passed => Ending::Passed,
            CheckResult::Failed => Ending::Failed,
            CheckResult::Empty => Ending::Empty,
            CheckResult::Killed | CheckResult::Running => Ending::Unfinished,
            CheckResult::Unknown => Ending::Unknown,
        };
        let command = ledger.runs[check.run].step.label();
        // A later run of the same sort stands for this one, even if it was started another way.
        let replaces = |(later, own): &(&Check, Checked)| {
            own.command == command || later.kinds == check.kinds && check.kinds != Kinds::NONE && !later.narrow
        };
        if !found.iter().any(replaces) && !ledger.is_on_stashed_code(check, ledger.events().len()) {
            let current = last_edit.is_none_or(|edit| (edit.at, edit.run) <= (check.at, check.run));
            let passed = Some(check.passed()).filter(|passed| *passed > 0);
            let call = ledger.call(check.at).map_or(0, |call| call.number);
            found.push((check, Checked { command, result, passed, partial: check.narrow, current, call }));
        }
    }
    found.into_iter().rev().map(|(_, checked)| checked).collect()
}

fn git(ledger: &Ledger) -> Git {
    let (mut found, mut known) = (Git::default(), HashSet::default());
    for event in ledger.git(ledger.events().len()).iter().filter(|event| event.effect == Effect::Landed) {
        match event.op {
            GitOp::Commit => {
                if ledger.runs[event.run].step.has(&["--amend"])
                    && let Some(Some(amended)) = found.commits.pop()
                {
                    known.remove(amended.as_str());
                }
                let hash = git::hashes(ledger.output(event.at)).find(|hash| known.insert(*hash));
                found.commits.push(hash.map(str::to_owned));
                found.pushed = false;
            }
            GitOp::Push => found.pushed = true,
            GitOp::PullRequest => (found.pull_requests, found.pushed) = (found.pull_requests + 1, true),
            _ => {}
        }
    }
    found
}

fn refused(ledger: &Ledger) -> Vec<Refused> {
    let calls = ledger.all_calls().filter(|(_, call)| call.status == Status::Refused);
    let refused = calls.map(|(at, call)| Refused {
        tool: brief(&call.tool, 80),
        target: withheld_at(ledger, at).call().map(|call| call.title(ledger.directory())).unwrap_or_default(),
        reason: call.ruling.as_ref().and_then(|ruling| ruling.refusal).map(|refusal| match refusal {
            Refusal::Hidden | Refusal::Denied => "permission",
            Refusal::Unapproved => "not approved",
        }),
        call: call.number,
    });
    refused.collect()
}

fn todos(ledger: &Ledger) -> Option<Todos> {
    let own = ledger.all_calls().filter(|(at, call)| ledger.events()[*at].actor == 0 && call.status == Status::Done);
    let todos = own.rev().find_map(|(_, call)| match &call.action {
        Action::Todos(todos) if !todos.is_empty() => Some(todos),
        _ => None,
    })?;
    Some(Todos { done: todos.iter().filter(|todo| todo.state == TodoState::Done).count(), total: todos.len() })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_lines_added_and_removed_make_up_the_difference(new in "([ab]?\n){0,8}", old in "([ab]?\n){0,8}") {
            let (added, removed) = super::lines(&new, &old);
            prop_assert_eq!(old.lines().count() + added, new.lines().count() + removed);
            prop_assert_eq!(super::lines(&new, &new), (0, 0));
        }
    }
}
