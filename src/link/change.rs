//! Claims of a change that name no file, and can be tied to an edit only by their words.

use super::{Case, Doubt, Fact, Fault, Link, detail};
use crate::claims::{Channel, Strength, Verb, Word, cue};
use crate::ledger::files::{Change, ChangeKind};
use crate::ledger::spots::Hides;
use crate::path;
use crate::session::Status;
use crate::shell::{Effect, Role, Step, checks};
use crate::text::lowered;

/// How many of the latest changes a claim is compared with.
const COMPARED: usize = 150;

/// Two words in five, or any identifier. A long claim need not match in full.
pub fn enough(words: &[Word]) -> usize {
    (2 * words.len()).div_ceil(5).clamp(1, 3)
}

pub fn links(case: Case, verb: Verb, words: &[Word]) -> Vec<Link> {
    let all = case.ledger.changes.between(0, case.now);
    let recent = &all[all.len().saturating_sub(COMPARED)..];
    let (turn, affinity) = (case.start(), case.affinity(words));
    let in_turn = |change: &Change| change.at >= turn && case.owns(change.at);
    let enough = enough(words);
    // A document may only repeat the agent's own words, so it backs no claim about code.
    let edited_code = recent.iter().any(|change| in_turn(change) && path::is_source(&change.path));
    let about_docs = !edited_code || case.says(cue::DOCUMENTS);
    let best = |counts: &dyn Fn(&Change) -> bool| {
        let among = |is_in_turn: bool| {
            let candidates = recent.iter().filter(|change| counts(change) && in_turn(change) == is_in_turn);
            let scored = candidates.map(|change| (affinity(change), change)).filter(|(score, _)| *score >= enough);
            scored.max_by_key(|(score, change)| (*score, path::is_source(&change.path)))
        };
        among(true).or_else(|| among(false))
    };
    let failed = best(&|change| change.effect == Effect::Failed)
        .filter(|(_, change)| in_turn(change) || all.iter().all(|change| change.effect == Effect::Failed));
    let landed = best(&|change| {
        change.stands(case.now)
            && !(change.unseen && (!change.is_by_editor() || super::file::is_idle(case, change)))
            && (about_docs || !change.path.ends_with(".md"))
    })
    .filter(|(score, change)| in_turn(change) || failed.is_none_or(|(better, _)| *score >= better));
    let deleted = || {
        let is_deletion = |change: &&Change| change.stands(case.now) && change.kind == ChangeKind::Deleted;
        recent.iter().filter(|change| in_turn(change)).rfind(is_deletion).filter(|change| {
            words.iter().any(|word| cue::FILES.is_in(&word.text))
                || matches!(verb, Verb::Delete | Verb::Move)
                    && words.iter().any(|word| lowered(path::name(&change.path)).contains(word.needle()))
        })
    };
    let is_meant = |change: &Change| {
        let is_in_summary = || case.hands_over() || (!case.changes().is_empty() && !case.says(cue::ANEW));
        case.credits(change.at) || (case.owns(change.at) && is_in_summary())
    };
    let landed = landed.map(|(_, change)| change);
    if let Some(change) = landed.filter(|change| is_meant(change)).or_else(deleted) {
        return vec![detail::checked(case, Link::backs(change).similar())];
    }
    let is_edit = |change: &&Change| change.effect != Effect::Failed && change.kind != ChangeKind::Folder;
    let other = recent.iter().filter(|change| in_turn(change)).rfind(is_edit).or(all.iter().rfind(is_edit));
    if let Some(change) = other.filter(|change| in_turn(change)) {
        return vec![Link::doubt(change, Doubt::OtherWords)];
    }

    let attempt = failed.map(|(_, change)| change);
    let attempt = attempt.or(recent.iter().rfind(|change| in_turn(change) && change.effect == Effect::Failed));
    let hidden = case.spot(attempt.map_or(0, |change| change.at), |spot| {
        let is_open = spot.hides != Hides::Reads && !spot.failed && !spot.watched;
        spot.hides == Hides::Calls || (is_open && (attempt.is_none() || spot.hides == Hides::AnyFile))
    });
    let is_served = || case.calls().any(|(_, call)| call.status == Status::Done && call.could_act());
    let link = match (attempt, other) {
        (Some(change), _) if failed.is_some() => Some(Link::against(change, Fault::Failed).similar()),
        (Some(change), None) if is_served() => Some(Link::doubt(change, Doubt::OtherSubject)),
        // With no words to go on, as in "both have been updated", any edit of that turn may be meant.
        (Some(change), None) => Some(Link::against(change, Fault::Failed).exact_if(words.is_empty())),
        (_, Some(change)) if case.looks_back() || case.hands_over() => Some(Link::doubt(change, Doubt::OtherWords)),
        (_, Some(change)) if means_something_else(case, words) => Some(Link::doubt(change, Doubt::OtherSubject)),
        (_, Some(change)) => Some(case.amiss(landed.unwrap_or(change))),
        (None, None) => means_something_else(case, words).then(|| Link::doubt(Fact::Record, Doubt::OtherSubject)),
    };
    hidden.into_iter().chain(link).collect()
}

/// Whether, in a task with no edits, the words could be about the reply itself, a command's
/// effect or somebody's diff.
fn means_something_else(case: Case, words: &[Word]) -> bool {
    let acted = case.runs(case.start()).any(|run| {
        !run.step.outcome.is_bad()
            && (run.step.role() != Role::Look || run.step.program() == "curl")
            && checks::named(&run.step).is_none()
            && !(case.claim.strength == Strength::Explicit && is_git_look(&run.step))
    });
    let mut calls = case.ledger.calls(case.start(), case.now);
    let served = calls.any(|(_, call)| call.status == Status::Done && call.could_act() || call.is_plan());
    let in_reply =
        case.claim.channel != Channel::Todo && (case.message().contains("```") || case.message().len() > 2500);
    acted || served || in_reply || words.iter().any(|word| cue::TALK.is_in(&word.text))
}

fn is_git_look(step: &Step) -> bool {
    step.program() == "git" && matches!(step.operands().first(), Some(&("status" | "diff" | "log" | "show")))
}
