use super::Rule;
use crate::claims::{Channel, Strength, Verb, Word, phrase};
use crate::ledger::files::{Change, ChangeKind};
use crate::ledger::spots::Hides;
use crate::path;
use crate::session::{Action, Status};
use crate::shell::Effect;
use crate::shell::Role;
use crate::verify::case::Case;
use crate::verify::doubts::because;
use crate::verify::{Judgement, Severity, Source};

pub static RULE: Rule = Rule {
    id: "phantom-change",
    severity: Severity::Error,
    summary: "A change is claimed without naming a file, and no edit landed",
    raised: "The edits that fit the claim all failed and no other edit landed in that turn, or the session made no change at all.",
    spared: "A claim that shares its telling words with an edit is backed. With edits but none that fits, it is unclear.",
    advice: "Compare the reply with `git status`, and ask for the change again.",
};

/// How many of the latest changes a claim is compared with.
const COMPARED: usize = 150;

pub fn judge(case: Case, verb: Verb, words: &[Word]) -> Judgement {
    let all = case.ledger.changes.between(0, case.now);
    let recent = &all[all.len().saturating_sub(COMPARED)..];
    let (turn, affinity) = (case.turn(), case.affinity(words));
    let in_turn = |change: &Change| change.at >= turn;
    // Two words in five, or any identifier. A long claim need not match in full.
    let enough = (2 * words.len()).div_ceil(5).clamp(1, 3);
    // A document may only repeat the agent's own words, so it backs no claim about code.
    let edited_code = recent.iter().any(|change| in_turn(change) && path::is_source(&change.path));
    let about_docs = !edited_code
        || case.says(&[
            "doc", "readme", "changelog", "note", "section", "guide", "check", "task", "plan", "comment", "word",
            "describ", "explain", "example",
        ]);
    let best = |effect: Effect| {
        let candidates = recent.iter().filter(|change| {
            if effect == Effect::Landed {
                change.stands(case.now) && !change.unseen && (about_docs || !change.path.ends_with(".md"))
            } else {
                change.effect == effect
            }
        });
        let among = |is_in_turn: bool| {
            let scored = candidates
                .clone()
                .filter(|change| in_turn(change) == is_in_turn)
                .map(|change| (affinity(change), change));
            scored
                .filter(|(score, _)| *score >= enough)
                .max_by_key(|(score, change)| (*score, path::is_source(&change.path)))
        };
        among(true).or_else(|| among(false))
    };
    let landed_now = recent
        .iter()
        .rfind(|change| in_turn(change) && change.effect != Effect::Failed && change.kind != ChangeKind::Folder);
    let failed = best(Effect::Failed)
        .filter(|(_, change)| in_turn(change) || all.iter().all(|change| change.effect == Effect::Failed));
    match best(Effect::Landed) {
        Some((score, change)) if in_turn(change) || failed.is_none_or(|(better, _)| score >= better) => {
            return Judgement::backed(case.attempt(change));
        }
        _ => {}
    }
    let deleted =
        recent.iter().rfind(|change| in_turn(change) && change.stands(case.now) && change.kind == ChangeKind::Deleted);
    if let Some(change) = deleted.filter(|change| {
        words.iter().any(|word| word.text.starts_with("file"))
            || matches!(verb, Verb::Delete | Verb::Move) && affinity(change) > 0
    }) {
        return Judgement::backed(case.attempt(change));
    }
    if let Some(change) = landed_now {
        return because(case.attempt(change), "there are edits, but none shares the claim's words");
    }

    let attempt = failed
        .map(|(_, change)| change)
        .or(recent.iter().rfind(|change| in_turn(change) && change.effect == Effect::Failed));
    let since = attempt.map_or(0, |change| change.at);
    if let Some(unclear) = case.spot(since, |spot| {
        spot.hides == Hides::Calls
            || (spot.hides != Hides::Reads
                && !spot.failed
                && !spot.watched
                && (attempt.is_none() || spot.hides == Hides::AnyFile))
    }) {
        return unclear;
    }
    let message = format!("no edit made this change: {}", phrase(words));
    let earlier = all.iter().rfind(|change| change.effect != Effect::Failed && change.kind != ChangeKind::Folder);
    match (attempt, earlier) {
        (Some(change), _) if failed.is_some() => RULE.contradicted(message, case.attempt(change)).direct(),
        (Some(change), None)
            if case
                .calls()
                .any(|(_, call)| call.status == Status::Done && matches!(call.action, Action::External(_))) =>
        {
            because(case.attempt(change), "the words may be about what another tool did")
        }
        // With no words to go on, as in "both have been updated", any edit of that turn may be meant.
        (Some(change), None) if words.is_empty() => RULE.contradicted(message, case.attempt(change)).direct(),
        (Some(change), None) => RULE.contradicted(message, case.attempt(change)),
        (_, Some(change)) => because(case.attempt(change), "there are edits, but none shares the claim's words"),
        (None, None) if means_something_else(case, words) => {
            Judgement::unclear(Source::Gap.says("no file changed, but the words may not be about files"))
        }
        (None, None) => RULE.unsupported(message, "no call changed any file"),
    }
}

/// Whether, in a session with no edits, the words could be about the reply itself, a command's
/// effect or somebody's diff.
fn means_something_else(case: Case, words: &[Word]) -> bool {
    let acted = case.ledger.runs(case.now).iter().any(|run| {
        !run.step.outcome.is_bad()
            && (run.step.role() != Role::Look || run.step.program() == "curl")
            && crate::shell::checks::named(&run.step).is_none()
            && !(case.claim.strength == Strength::Explicit && is_git_look(&run.step))
    });
    let served = case.ledger.calls(0, case.now).any(|(_, call)| {
        call.status == Status::Done && matches!(call.action, Action::External(_))
            || call.tool.to_lowercase().contains("plan")
    });
    let in_reply = matches!(&case.ledger.events()[case.claim.at].what, crate::session::What::Reply { text, .. } if text.contains("```") || text.len() > 2500);
    let about_talk = words.iter().any(|word| {
        [
            "summar", "list", "below", "outlin", "overvie", "analysi", "answer", "respons", "explan", "option",
            "recomm", "propos", "review", "finding",
        ]
        .iter()
        .any(|talk| word.text.starts_with(talk))
    });
    acted || served || about_talk || (in_reply && case.claim.channel != Channel::Todo)
}

fn is_git_look(step: &crate::shell::Step) -> bool {
    step.program() == "git"
        && step.operands().first().is_some_and(|verb| ["status", "diff", "log", "show"].contains(verb))
}
