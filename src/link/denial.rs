//! Claims that something was not done, which the absence of a call backs.

use super::{Case, Doubt, Fact, Fault, Link};
use crate::claims::{Channel, cue};
use crate::ledger::files::{Change, ChangeKind, Content, Match};
use crate::ledger::{GitEvent, Run};
use crate::path;
use crate::shell::checks::{CheckResult, Kinds};
use crate::shell::git::GitOp;
use crate::shell::{Effect, Role};

fn is_by_speaker(case: Case, at: usize) -> bool {
    let speaker = case.ledger.events()[case.claim.at].actor;
    // The report of a subagent whose record is missing stands among its parent's events.
    let is_stand_in = speaker == 0 && case.claim.channel == Channel::Subagent;
    case.ledger.events()[at].actor == speaker && !is_stand_in
}

pub fn untouched(case: Case, file: Option<&str>, code_only: bool) -> Link {
    let ledger = case.ledger;
    let covers = |change: &Change| match file {
        Some(file) => change.fit(file, ledger.directory()).is_some_and(|fit| fit <= Match::Inside),
        None => {
            path::below(ledger.directory(), &change.path).is_some()
                && path::is_source(&change.path)
                && !(code_only && (change.kind != ChangeKind::Modified || path::is_test(case.show(&change.path))))
        }
    };
    let counts = |change: &&Change| change.stands(case.now) && covers(change) && is_by_speaker(case, change.at);
    let changes: Vec<&Change> = case.changes().iter().filter(counts).collect();
    // Several edits may add up to nothing, and so may a file that was made and then removed.
    let may_cancel = |change: &Change, other: &Change| match other.kind {
        ChangeKind::Restored => true,
        _ if other.id == change.id => false,
        ChangeKind::Deleted | ChangeKind::Written => true,
        _ => ledger.text(other).0 == ledger.text(change).1,
    };
    let is_sure = |change: &&Change| {
        matches!(change.content, Content::Edit(_) | Content::Whole(_))
            && !changes.iter().any(|other| other.path == change.path && may_cancel(change, other))
    };
    // What a command changed is known once the turn commits it, unless it was there to be committed before.
    let commits_work = |event: &&GitEvent| {
        let has_acted =
            case.runs(case.turn()).any(|run| run.at < event.at && !matches!(run.step.role(), Role::Look | Role::Git));
        (event.op, event.effect) == (GitOp::Commit, Effect::Landed) && event.at >= case.turn() && has_acted
    };
    match (changes.iter().copied().rfind(is_sure), changes.last()) {
        (Some(change), _) if file.is_some_and(|file| may_be_as_it_was(case, file, change)) => {
            Link::doubt(change, Doubt::OtherSubject)
        }
        (Some(change), _) => match no_difference(case, change) {
            Some(run) => Link::doubt(run, Doubt::OtherSubject),
            None => Link::against(change, Fault::Done(Some(case.show(&change.path).to_owned()))),
        },
        (None, Some(&change)) if changes.iter().any(|change| change.kind != ChangeKind::Restored) => {
            Link::doubt(change, Doubt::NoResult)
        }
        _ => match ledger.git(case.now).last().filter(|event| file.is_none() && !code_only && commits_work(event)) {
            Some(event) => Link::against(event, Fault::Done(None)),
            None => case.missing_calls(case.turn()).unwrap_or(Link::backs(Fact::Record)),
        },
    }
}

/// Whether `file` may be unchanged in spite of `change`, which is to a namesake elsewhere or was taken back by hand.
fn may_be_as_it_was(case: Case, file: &str, change: &Change) -> bool {
    let is_elsewhere =
        file.contains('/') && !path::is_absolute(file) && path::resolve(case.ledger.directory(), file) != change.path;
    let is_apart = || path::is_absolute(case.show(&change.path)) || case.show(&change.path).starts_with('.');
    let edits = case.changes().iter().filter(|other| other.path == change.path).count();
    is_elsewhere && is_apart() || edits > 1 && cue::UNDOING.is_in(case.message())
}

/// A later `git diff` of that very file which shows nothing, as when the edit was taken back by hand.
fn no_difference<'a>(case: Case<'a>, change: &Change) -> Option<&'a Run> {
    let name = path::name(&change.path);
    case.runs(change.at + 1).find(|run| {
        let lists_it = |line: &str| line.contains(name) && (line.contains(" | ") || line.starts_with("diff --git"));
        run.step.program() == "git"
            && matches!(run.step.operands()[..], ["diff", .., file] if path::name(file) == name)
            && !run.step.has(&["--name-only", "--name-status", "--numstat", "--cached", "--staged"])
            && !case.ledger.output(run.at).lines().any(lists_it)
    })
}

pub fn not_run(case: Case, kinds: Kinds) -> Link {
    let last_edit = case.changes().last().map_or(case.turn(), |change| change.at);
    let mut runs = case.checks(last_edit).filter(|check| is_by_speaker(case, check.at) && check.kinds.has(kinds));
    let ran = runs.find(|check| !check.narrow && (check.result == CheckResult::Passed || check.partly));
    ran.map_or(Link::backs(Fact::Record), |check| Link::against(check, Fault::Done(None)))
}
