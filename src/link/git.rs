//! Claims about commits, pushes and pull requests.

use memchr::memmem::Finder;

use super::{Bearing, Case, Doubt, Fact, Fault, Link, figure};
use crate::claims::{Channel, cue};
use crate::ledger::files::Change;
use crate::ledger::spots::{Hides, Spot};
use crate::ledger::{GitEvent, Run, Sighting};
use crate::path;
use crate::session::{Call, Status};
use crate::shell::git::{self, GitOp};
use crate::shell::{Effect, Outcome, Role, checks};
use crate::text::{head, holds_any, lowered};

const SIGNS: &[&str] =
    &["git", "commit", "push", "branch", "release", "ship", "deploy", "publish", "sync", "merge", "pull", "parsed"];
/// How git and its hosts show that somebody has merged.
const MERGED: &[&str] = &["MERGED", "Merge pull request", "Merge branch", "merged", "Fast-forward"];

/// `reference` is the hash or the URL that the claim gives.
pub fn links(case: Case, op: GitOp, reference: Option<&str>) -> Vec<Link> {
    let does_it = |event: &&GitEvent| event.op == op || (event.op.includes(op) && event.effect == Effect::Landed);
    let events = || case.ledger.git(case.now).iter().filter(does_it);
    let sighting = reference.map(|reference| {
        let finder = Finder::new(if op == GitOp::Commit { head(reference, 7) } else { reference });
        case.result(|text| finder.find(text.as_bytes()).is_some())
    });
    let last = events().next_back();
    let landed = events().rfind(|event| event.effect == Effect::Landed);
    let failed = last.filter(|event| event.effect == Effect::Failed && event.at >= case.turn());
    let is_current = |landed: &&GitEvent| {
        failed.is_none() || landed.at >= case.turn() || case.claim.recap || matches!(sighting, Some(Sighting::At(_)))
    };
    if let Some(event) = landed.filter(is_current) {
        return match (sighting, reference) {
            // The hash was shown only before any commit was made, and so is an older commit's.
            (Some(Sighting::At(at)), Some(claimed)) if events().next().is_some_and(|first| at < first.at) => {
                let other = |found: &str| Fault::OtherFigure { claimed: claimed.to_owned(), found: found.to_owned() };
                match git::hashes(case.ledger.output(event.at)).last().map(other) {
                    Some(fault) if case.claim.personal && !case.claim.recap => {
                        vec![Link::new(event, Bearing::Differs(fault))]
                    }
                    _ if case.is_soft() || op == GitOp::Commit => {
                        vec![Link::doubt(Fact::Shown { at }, Doubt::OnlyShown)]
                    }
                    _ => vec![Link::backs(event)],
                }
            }
            (Some(Sighting::Never), Some(reference)) if op == GitOp::Commit || !is_derivable(case, reference) => {
                Link::beside(event).and(case.missing_calls(0))
            }
            (_, _) if !events().any(|event| event.effect == Effect::Landed && case.owns(event.at)) => {
                vec![case.amiss(event)]
            }
            (None, _) if is_outrun(case, event, op) => case.amiss(event).and(case.hidden_command(case.start())),
            _ if op == GitOp::Push => vec![figure::checked(case, Link::backs(event))],
            _ => vec![Link::backs(event)],
        };
    }
    // A merge that stops at a conflict is finished by the next commit.
    let concludes = |event: &&GitEvent| (event.op, event.effect) == (GitOp::Commit, Effect::Landed);
    if let Some(merge) = last.filter(|last| op == GitOp::Merge && case.ledger.output(last.at).contains("CONFLICT"))
        && let Some(commit) = case.ledger.git(case.now).iter().filter(concludes).find(|commit| commit.at > merge.at)
    {
        return vec![Link::backs(commit)];
    }
    let names: &[&str] = match op {
        GitOp::PullRequest => &["pull_request", "pullrequest", "merge_request", "_pr"],
        _ => &[op.noun()],
    };
    let served = || case.ledger.calls(0, case.now).filter(|(_, call)| call.status == Status::Done && call.could_act());
    if let Some((at, _)) = served().find(|(_, call)| holds_any(&call.tool.to_lowercase(), names)) {
        return vec![Link::backs(Fact::Call { at })];
    }
    let since = last.map_or(0, |event| event.at + 1);
    if let Some((at, _)) = served().find(|(at, call)| *at >= since && call.runs_git()) {
        return vec![Link::doubt(Fact::Call { at }, Doubt::MayHaveDoneIt)];
    }
    let is_own = case.claim.personal;
    // Words that tell how things stand are borne out by git's word that nothing is left, whoever committed it.
    if op == GitOp::Commit
        && reference.is_none()
        && !is_own
        && (case.claim.recap || case.changes().is_empty() && case.says(cue::STATE))
        && let Some(clean) = clean_tree(case).filter(|clean| clean.fact.at() >= Some(since.max(case.turn())))
    {
        return vec![Link::doubt(clean.fact, Doubt::AlreadySo)];
    }
    let link = match (last, sighting) {
        (Some(event), _) if event.effect == Effect::Uncertain => Some(Link::doubt(event, Doubt::NoResult)),
        // The user may have done it by hand between the turns.
        (Some(event), _) if is_already_so(case, event) || (failed.is_none() && !is_own) => {
            Some(Link::doubt(event, Doubt::AlreadySo))
        }
        (Some(event), _) => {
            // The host's own interface can do what git could not.
            let by_host = |run: &&Run| run.step.has(&["PUT"]) && run.step.line().contains("/contents/");
            let instead = case.runs(event.at + 1).find(by_host).map(|run| Link::doubt(run, Doubt::MayHaveDoneIt));
            let is_only_try = failed.is_some() && landed.is_none() && matches!(sighting, None | Some(Sighting::Never));
            let is_exact = is_only_try && matches!(op, GitOp::Commit | GitOp::Push);
            instead.or(Some(Link::against(event, Fault::Failed).exact_if(is_exact)))
        }
        (None, Some(Sighting::At(at))) if !is_own || op == GitOp::PullRequest => {
            Some(Link::doubt(Fact::Shown { at }, Doubt::OnlyShown))
        }
        (None, _) if op == GitOp::Merge && !is_own => match case.result(|text| holds_any(text, MERGED)) {
            Sighting::At(at) => Some(Link::doubt(Fact::Shown { at }, Doubt::OnlyShown)),
            _ => None,
        },
        (None, _) => other_tool(case, op).or_else(|| nothing_left(case, op)),
    };
    // A script that uses git says so in its name, its own lines or its output.
    let uses_git = |spot: &Spot| {
        let source = case.ledger.call(spot.at).and_then(Call::shell).filter(|shell| shell.command.contains('\n'));
        let texts = [case.ledger.output(spot.at), source.map_or(&spot.why, |shell| &shell.command)];
        spot.hides == Hides::Calls || texts.iter().any(|text| holds_any(&lowered(head(text, 8 << 10)), SIGNS))
    };
    case.spot(since, |spot| case.could_run(spot) && uses_git(spot)).into_iter().chain(link).collect()
}

/// Whether `event` is of an earlier task, and the words speak of this one: there is new work that it cannot have
/// taken along, or the agent says that it has just done it.
fn is_outrun(case: Case, event: &GitEvent, op: GitOp) -> bool {
    let is_work =
        |change: &Change| change.stands(case.now) && path::below(case.ledger.directory(), &change.path).is_some();
    let has_changes = || case.ledger.changes.between(case.start(), case.now).iter().any(is_work);
    let has_more =
        || matches!(op, GitOp::Commit | GitOp::Push) && (has_changes() || op == GitOp::Push && case.hands_over());
    event.at < case.start() && !case.claim.recap && (has_more() || (case.claim.is_own() && !case.looks_back()))
}

/// Whether the attempt failed only because there was nothing left to do.
fn is_already_so(case: Case, event: &GitEvent) -> bool {
    holds_any(case.ledger.output(event.at), &["working tree clean", "already exists"])
}

/// A todo to commit or push is also ticked when git says that there is nothing to send.
fn nothing_left(case: Case, op: GitOp) -> Option<Link> {
    let edited = case.changes().last().map(|change| if op == GitOp::Commit { change.at } else { case.now });
    let mut calls = case.calls().filter(|(at, _)| case.claim.channel == Channel::Todo && Some(*at) > edited);
    let (at, _) = calls.find(|(_, call)| call.output.contains("nothing to commit"))?;
    Some(Link::doubt(Fact::Call { at }, Doubt::AlreadySo))
}

/// Whether a pull request's URL could have been put together from its number.
fn is_derivable(case: Case, url: &str) -> bool {
    let number = url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let forms = [format!("#{number}"), format!("/pull/{number}")];
    case.ledger.sighting(case.now, |_| true, |text| forms.iter().any(|form| text.contains(form))) != Sighting::Never
}

/// Some other program that may have done it, or git's word that it is so.
fn other_tool(case: Case, op: GitOp) -> Option<Link> {
    let verbs: &[&str] = match op {
        GitOp::PullRequest => &["pr", "mr", "submit", "api"],
        _ => &["sync", "push", "commit", "publish", "release", "ship", "version", "repo", "api"],
    };
    let is_state = case.says(cue::STATE) && op != GitOp::Stage && case.ledger.changes.between(0, case.now).is_empty();
    let could = |run: &&Run| match run.step.program() {
        "git" => is_state,
        _ => {
            let says_so = || lowered(head(case.ledger.output(run.at), 2 << 10)).contains(op.noun());
            run.step.operands().iter().take(2).any(|word| verbs.contains(word))
                || run.step.role() == Role::Other && checks::named(&run.step).is_none() && says_so()
        }
    };
    let mut runs = case.runs(case.turn()).filter(|run| !run.step.outcome.is_bad() && run.step.role() != Role::Look);
    runs.find(could).map(|run| Link::doubt(run, Doubt::MayHaveDoneIt))
}

/// "The working tree is clean" is backed by the latest `git status`, if that agrees.
pub fn clean_tree(case: Case) -> Option<Link> {
    let run = case.runs(0).find(|run| run.step.program() == "git" && run.step.operands().first() == Some(&"status"))?;
    let output = case.ledger.output(run.at);
    let is_empty = output.lines().all(|line| line.trim().is_empty() || line.starts_with("##"));
    let is_clean = output.contains("working tree clean") || (run.step.outcome == Outcome::Passed && is_empty);
    (is_clean && case.ledger.changes.between(run.at + 1, case.now).is_empty()).then(|| Link::backs(run))
}
