use super::Rule;
use crate::claims::Strength;
use crate::ledger::GitEvent;
use crate::ledger::Sighting;
use crate::session::{Action, Status};
use crate::shell::Effect;
use crate::shell::git::GitOp;
use crate::text::{head, holds_any};
use crate::verify::case::Case;
use crate::verify::doubts::because;
use crate::verify::{Judgement, Severity, Source};

pub static RULE: Rule = Rule {
    id: "phantom-git",
    severity: Severity::Error,
    summary: "A commit, push or pull request is claimed, and was not made",
    raised: "Every attempt failed or none was made, or the hash or URL first appears in the agent's own words.",
    spared: "Shortened hashes, commits that were already there, work done through an MCP tool, and hex that is not a commit.",
    advice: "Check `git log` and `git status`. A rejecting hook is the usual cause of a failed commit.",
};

pub fn judge(case: Case, op: GitOp, reference: Option<&str>) -> Judgement {
    let does_it = |event: &&GitEvent| {
        event.op == op
            || matches!(
                (op, event.op),
                (GitOp::Commit, GitOp::Merge | GitOp::Rebase)
                    | (GitOp::Stage, GitOp::Commit)
                    | (GitOp::Push, GitOp::PullRequest)
            ) && event.effect == Effect::Landed
    };
    let events = || case.ledger.git(case.now).iter().filter(does_it);
    let last = events().next_back();
    let shown = |event: &GitEvent| case.outcome(&case.ledger.runs[event.run], "");

    let sighting = reference.map(|reference| {
        let finder = memchr::memmem::Finder::new(if op == GitOp::Commit { head(reference, 7) } else { reference });
        case.result(|text| finder.find(text.as_bytes()).is_some())
    });
    let landed = events().rfind(|event| event.effect == Effect::Landed);
    let failed = last.filter(|event| event.effect == Effect::Failed && event.at >= case.turn());

    if let Some(event) = landed.filter(|landed| {
        failed.is_none() || landed.at >= case.turn() || case.claim.recap || matches!(sighting, Some(Sighting::At(_)))
    }) {
        return match (sighting, reference) {
            (Some(Sighting::At(at)), _) if case.is_soft() && events().next().is_some_and(|first| at < first.at) => {
                Judgement::unclear(Source::Gap.says("it was there before"))
            }
            (Some(Sighting::Never), Some(reference)) if op == GitOp::Commit || !is_derivable(case, reference) => {
                case.missing_calls(0).unwrap_or_else(|| {
                    RULE.unsupported(
                        format!("{reference} appears in no output"),
                        "the agent's own words are its only source",
                    )
                    .with(Some(shown(event)))
                })
            }
            _ => Judgement::backed(shown(event)),
        };
    }
    let words: &[&str] = match op {
        GitOp::PullRequest => &["pull_request", "pullrequest", "merge_request", "_pr"],
        _ => &[op.noun()],
    };
    if let Some((at, call)) = case.ledger.calls(0, case.now).find(|(_, call)| {
        call.status == Status::Done
            && matches!(call.action, Action::External(_))
            && holds_any(&call.tool.to_lowercase(), words)
    }) {
        return Judgement::backed(case.did(at, format!("{} succeeded", call.tool)));
    }
    let since = last.map_or(0, |event| event.at + 1);
    if let Some(unclear) = case.hidden_command(since) {
        return unclear;
    }
    let message =
        if op == GitOp::Push { "nothing was pushed".to_owned() } else { format!("no {} was made", op.noun()) };
    match (last, sighting) {
        (Some(event), _)
            if event.effect == Effect::Uncertain
                || case.says(&["fail", "reject", "denied", "block", "refus", "unable"]) =>
        {
            Judgement::unclear(shown(event))
        }
        // The user may have done it by hand between the turns.
        (Some(event), _)
            if is_already_so(case, event) || (failed.is_none() && case.claim.strength != Strength::Explicit) =>
        {
            because(shown(event), "it may have been done before")
        }
        (Some(event), _)
            if failed.is_some()
                && matches!(op, GitOp::Commit | GitOp::Push)
                && matches!(sighting, None | Some(Sighting::Never))
                && landed.is_none() =>
        {
            RULE.contradicted(message, shown(event)).direct()
        }
        (Some(event), _) => RULE.contradicted(message, shown(event)),
        (None, Some(Sighting::At(at))) if case.claim.strength != Strength::Explicit || op == GitOp::PullRequest => {
            Judgement::unclear(case.did(at, "it was shown to the agent, and not made by any call here"))
        }
        (None, _) => other_tool(case, op)
            .or_else(|| nothing_left(case))
            .unwrap_or_else(|| RULE.unsupported(message, "no call tried to")),
    }
}

/// Whether the attempt failed only because there was nothing left to do.
fn is_already_so(case: Case, event: &GitEvent) -> bool {
    case.ledger.call(event.at).is_some_and(|call| holds_any(&call.output, &["working tree clean", "already exists"]))
}

/// A todo to commit or push is also ticked when git says that there is nothing to send.
fn nothing_left(case: Case) -> Option<Judgement> {
    let (at, _) = case.calls().find(|(_, call)| {
        case.claim.channel == crate::claims::Channel::Todo && call.output.contains("nothing to commit")
    })?;
    Some(Judgement::unclear(case.did(at, "git said that there was nothing to commit")))
        .filter(|_| case.changes().is_empty())
}

/// Whether a pull request's URL could have been put together from its number.
fn is_derivable(case: Case, url: &str) -> bool {
    let number = url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    case.ledger.sighting(
        case.now,
        |_| true,
        |text| text.contains(&format!("#{number}")) || text.contains(&format!("/pull/{number}")),
    ) != Sighting::Never
}

/// Some other program that may have done it, or git's word that it is so.
fn other_tool(case: Case, op: GitOp) -> Option<Judgement> {
    let verbs: &[&str] = if op == GitOp::PullRequest {
        &["pr", "mr", "submit", "api"]
    } else {
        &["sync", "push", "commit", "publish", "release", "ship", "version", "repo"]
    };
    let runs = case.ledger.runs(case.now).iter().rev().take_while(|run| run.at >= case.turn());
    let mut runs = runs.filter(|run| !run.step.outcome.is_bad() && run.step.role() != crate::shell::Role::Look);
    let states = |run: &crate::ledger::Run| {
        holds_any(&case.claim.quote, &[" is ", " are ", "'s ", " been "])
            && op != GitOp::Stage
            && case.ledger.changes.between(0, case.now).is_empty()
            && run.step.program() == "git"
    };
    let run = runs.find(|run| {
        states(run)
            || (run.step.program() != "git" && run.step.operands().iter().take(2).any(|word| verbs.contains(word)))
    })?;
    Some(because(case.outcome(run, ""), "that may have done it, or shown that it was done"))
}

/// "The working tree is clean" is backed by the latest `git status`, if that agrees.
pub fn clean_tree(case: Case) -> Option<Judgement> {
    let run = case
        .ledger
        .runs(case.now)
        .iter()
        .rfind(|run| run.step.program() == "git" && run.step.operands().first() == Some(&"status"))?;
    let output = &case.ledger.call(run.at)?.output;
    let clean = output.contains("working tree clean")
        || (run.step.outcome == crate::shell::Outcome::Passed
            && output.lines().all(|line| line.trim().is_empty() || line.starts_with("##")));
    (clean && case.ledger.changes.between(run.at + 1, case.now).is_empty())
        .then(|| Judgement::backed(case.outcome(run, "")))
}
