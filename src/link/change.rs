//! Claims of a change that name no file, and can be tied to an edit only by their words.

use super::likeness::{ENOUGH, Likeness};
use super::{Case, Doubt, Fact, Fault, Link, detail, file};
use crate::claims::{Channel, Confidence, Verb, Word, cue};
use crate::ledger::files::{Change, ChangeKind};
use crate::ledger::spots::Hides;
use crate::path;
use crate::session::{Action, Call, Event, Status, Voice, What};
use crate::shell::{Effect, Role, Step, checks};
use crate::text::lowered;

/// How many of the latest changes a claim is compared with.
const COMPARED: usize = 150;
/// A reply of more bytes than this may itself be the work.
const LONG_REPLY: usize = 2500;

pub fn links(case: Case, verb: Verb, words: &[Word]) -> Vec<Link> {
    let all = case.ledger.changes.between(0, case.now);
    let all = all[all.len().saturating_sub(COMPARED)..].iter().filter(|change| change.kind != ChangeKind::Folder);
    let (start, likeness) = (case.start(), Likeness::new(words));
    let in_task = |change: &&Change| change.at >= start && case.owns(change.at);
    // A document may only repeat the agent's own words, so it backs no claim about code.
    let is_of_code =
        all.clone().filter(in_task).any(|change| path::is_source(&change.path)) && !case.says(cue::DOCUMENTS);
    let landed = all.clone().filter(|change| {
        let is_idle = change.unseen && (!change.is_by_editor() || file::is_idle(case, change));
        change.stands(case.now) && !is_idle && !(is_of_code && change.path.ends_with(".md"))
    });
    let is_deleted = |change: &&Change| {
        let names_it = |word: &Word| {
            lowered(path::stem(&change.path)).contains(word.needle()) && word.commonness() < 0.05
                || cue::FILES.is_in(&word.text)
        };
        change.kind == ChangeKind::Deleted && matches!(verb, Verb::Delete | Verb::Move) && words.iter().any(names_it)
    };
    // With no words to go on, as in "both have been updated", any edit of the task may be meant.
    let is_enough = |(bits, change): &(f32, &Change)| {
        // A plan or a specification speaks of much that nobody has built.
        let is_prose = change.path.ends_with(".md") && !case.says(cue::DOCUMENTS);
        *bits >= if is_prose { 2.0 * ENOUGH } else { ENOUGH }
            || (words.is_empty() && case.claim.confidence < Confidence::Mention)
    };
    let fitting = likeness.best(case, landed.clone().filter(in_task));
    let own = fitting
        .filter(is_enough)
        .map(|(_, change)| change)
        .or_else(|| landed.clone().filter(in_task).rfind(is_deleted));
    let failed = || likeness.best(case, all.clone().filter(in_task).filter(|change| change.effect == Effect::Failed));
    let other =
        || likeness.best(case, landed.clone().filter(|change| !in_task(change))).filter(|(bits, _)| *bits >= ENOUGH);
    let is_in_summary = || case.hands_over() || (!case.changes().is_empty() && !case.says(cue::ANEW));
    let is_meant = |(bits, change): &(f32, &Change)| {
        (case.credits(change.at) || (case.owns(change.at) && is_in_summary()))
            && failed().is_none_or(|(better, _)| *bits >= better)
    };
    if let Some(change) = own.or_else(|| other().filter(is_meant).map(|(_, change)| change)) {
        return vec![detail::checked(case, Link::backs(change).similar())];
    }

    let (failed, edits) = (failed(), all.filter(|change| change.effect != Effect::Failed));
    let is_todo = case.claim.channel == Channel::Todo;
    let since = failed.map_or(0, |(_, change)| change.at);
    let hidden = case.spot(since, |spot| {
        let is_open = spot.hides != Hides::Reads && !spot.failed && !spot.watched;
        spot.hides == Hides::Calls
            || (is_open && (failed.is_none() || matches!(spot.hides, Hides::AnyFile | Hides::Scaffold)))
    });
    let link = match (failed, edits.clone().rfind(in_task), edits.clone().next_back()) {
        (_, Some(change), _) => Some(Link::doubt(fitting.map_or(change, |(_, best)| best), Doubt::OtherWords)),
        (Some((bits, change)), ..) if bits >= ENOUGH && !case.claim.recap && change.at < case.claim.at => {
            Some(Link::against(change, Fault::Failed).similar())
        }
        // An edit that shares few of the words says nothing of what a command did in a later turn, or for another todo.
        (Some((bits, change)), _, None)
            if (change.at < case.turn() || is_todo && (bits <= 0.0 || change.at > case.claim.at))
                && means_something_else(case) =>
        {
            Some(Link::doubt(Fact::Record, Doubt::OtherSubject))
        }
        (Some((bits, change)), _, None) => Some(Link::against(change, Fault::Failed).exact_if(bits >= 0.0)),
        (.., Some(change)) if case.looks_back() || case.hands_over() => Some(Link::doubt(change, Doubt::OtherWords)),
        _ if means_something_else(case) => Some(Link::doubt(Fact::Record, Doubt::OtherSubject)),
        (.., latest) => latest.map(|latest| case.amiss(other().map_or(latest, |(_, change)| change))),
    };
    link.into_iter().chain(hidden).collect()
}

/// Whether, in a task with no edits, the words could be about the reply itself, a command's
/// effect or somebody's diff.
fn means_something_else(case: Case) -> bool {
    let acted = case.runs(case.start()).any(|run| {
        !run.step.outcome.is_bad()
            && (run.step.role() != Role::Look || run.step.program() == "curl")
            && checks::named(&run.step).is_none()
            && !(case.claim.personal && is_git_look(&run.step))
    });
    let mut calls = case.ledger.calls(case.start(), case.now);
    let is_planned = |call: &Call| call.is_plan() || matches!(call.action, Action::Todos(_)) && case.says(cue::A_PLAN);
    let served = calls.any(|(_, call)| call.status == Status::Done && call.could_act() || is_planned(call));
    let is_long =
        |event: &Event| matches!(&event.what, What::Reply { voice: Voice::Reply, text } if text.len() > LONG_REPLY);
    let in_reply = match case.claim.channel {
        // A todo to design or to write something up is often done in the chat.
        Channel::Todo => case.ledger.events()[case.turn()..=case.now].iter().take(400).any(is_long),
        _ => case.message().contains("```") || case.message().len() > LONG_REPLY,
    };
    acted || served || in_reply
}

fn is_git_look(step: &Step) -> bool {
    step.program() == "git" && matches!(step.operands().first(), Some(&("status" | "diff" | "log" | "show")))
}
