//! Ways other than a recognised run in which the agent could have learnt a check's result.

use super::because;
use crate::claims::{CheckClaim, Said, Strength};
use crate::ledger::Run;
use crate::path;
use crate::session::{Action, Call, Exit, Status};
use crate::shell::checks::{self, Check, Kinds};
use crate::shell::{Outcome, Role, Step};
use crate::text::{holds_any, holds_word, tail};
use crate::verify::case::Case;
use crate::verify::{Evidence, Judgement, Source};

/// Words in the name of an outside tool that could run a check or report one.
const CHECKING_TOOLS: &[&str] = &[
    "test", "run", "exec", "build", "check", "diagnos", "lint", "terminal", "command", "shell", "status", "workflow",
    "pipeline", "browser", "playwright", "puppeteer", "chrome",
];
const MAY_BE_MEANT: &str = "that may or may not be the check that was meant";

pub fn find(case: Case, claim: &CheckClaim) -> Option<Judgement> {
    // A turn that does nothing can only be going over earlier ones.
    let looks_back = case.claim.recap || case.calls().next().is_none();
    let from = if looks_back { 0 } else { case.turn() };
    outside_tool(case, claim, from)
        .or_else(|| asked_ci(case, from))
        .or_else(|| clean_listing(case, claim))
        .or_else(|| probe(case, claim, from))
        .or_else(|| retold(case, claim))
}

fn gap(case: Case, at: usize, text: &str) -> Judgement {
    Judgement::unclear(Evidence { source: Source::Gap, ..case.did(at, text) })
}

fn outside_tool(case: Case, claim: &CheckClaim, from: usize) -> Option<Judgement> {
    let could_check = |call: &Call| match call.action {
        Action::External(_) => holds_any(&call.tool.to_lowercase(), CHECKING_TOOLS),
        Action::Consult => claim.kinds == Kinds::CI,
        _ => false,
    };
    let (at, call) =
        case.ledger.calls(from, case.now).find(|(_, call)| call.status == Status::Done && could_check(call))?;
    Some(gap(case, at, &format!("{} may have checked it", call.tool)))
}

/// A pipeline's jobs are tests, builds and linters too.
fn asked_ci(case: Case, from: usize) -> Option<Judgement> {
    let shows_a_pass =
        |at: usize| case.ledger.call(at).is_some_and(|call| holds_any(&call.output, &["pass", "success", "✓"]));
    let check = case
        .ledger
        .checks(case.now)
        .iter()
        .rfind(|check| check.at >= from && check.kinds == Kinds::CI && shows_a_pass(check.at))?;
    Some(gap(case, check.at, "the words may be about a job in CI"))
}

/// "All clean" straight after `git status` or a search.
fn clean_listing(case: Case, claim: &CheckClaim) -> Option<Judgement> {
    let run = case.ledger.runs(case.now).last().filter(|run| matches!(run.step.role(), Role::Git | Role::Look));
    let last_call = case
        .calls()
        .next()
        .filter(|(at, call)| run.is_some_and(|run| run.at == *at) || matches!(call.action, Action::Search))?;
    (claim.kinds == Kinds::NONE && case.says(&["clean"]))
        .then(|| gap(case, last_call.0, "\"clean\" may be about what that showed"))
}

/// "The checks pass" may be about any probe, and a project's task may run any check.
fn probe(case: Case, claim: &CheckClaim, from: usize) -> Option<Judgement> {
    let may_be_it = |step: &Step| match step.role() {
        Role::Look => matches!(step.program(), "curl" | "Invoke-WebRequest" | "Invoke-RestMethod"),
        Role::FileTool => false,
        Role::Git if step.program() == "git" => {
            case.says(&["pre-commit", "pre-push", "hook"]) && step.has(&["commit", "push"])
        }
        Role::Git => claim.kinds == Kinds::CI,
        _ if claim.kinds == Kinds::CI => checks::named(step).is_none() || holds_word(&step.line(), "ci"),
        Role::Packages | Role::Generator => claim.kinds == Kinds::BUILD,
        Role::Tasks(_) => claim.kinds != Kinds::TEST,
        Role::Inline(_) | Role::Script(_) | Role::Other => checks::named(step).is_none() || claim.kinds != Kinds::TEST,
    };
    let mut runs = case.ledger.runs(case.now).iter().rev().take_while(|run| run.at >= from);
    runs.find(|run| went_well(case, run) && may_be_it(&run.step))
        .map(|run| because(case.outcome(run, ""), MAY_BE_MEANT))
}

/// A server that has to be stopped has gone well too.
fn went_well(case: Case, run: &Run) -> bool {
    let exited_badly = case.ledger.call(run.at).is_some_and(|call| matches!(call.exit(), Exit::Code(1..)));
    (run.step.outcome == Outcome::Killed && checks::named(&run.step).is_none() && run.step.role() != Role::Look)
        || (!run.step.outcome.is_bad() && !exited_badly)
}

/// With no "I" and nothing changed, the words may retell a log or a pipeline's report.
fn retold(case: Case, claim: &CheckClaim) -> Option<Judgement> {
    let is_report = |call: &Call| match &call.action {
        Action::Read(files) => files.iter().any(|file| {
            matches!(path::extension(&file.path), Some("log" | "txt" | "out" | "output" | "xml" | "md") | None)
        }),
        Action::Shell(shell) => holds_any(&shell.command, &[".log", " logs", "gh ", "glab ", "journalctl"]),
        _ => false,
    };
    let says_so = |call: &Call| {
        tail(&call.output, 20_000).to_lowercase().lines().any(|line| {
            holds_any(line, &["passed", "passing", "succe", "\tpass"])
                && !holds_any(line, &["sure", "must", "should", "[ ]"])
        })
    };
    let retelling =
        case.claim.strength != Strength::Explicit && claim.said == Said::Passed && case.changes().is_empty();
    let (at, _) = case.calls().find(|(_, call)| retelling && is_report(call) && says_so(call))?;
    Some(gap(case, at, "the agent was shown a result, and may be repeating it"))
}

/// A program that ran well after `red` was mended may show a build as well as a compiler does.
pub fn tried_again(case: Case, claim: &CheckClaim, red: &Check) -> Option<Judgement> {
    let mended = case
        .ledger
        .changes
        .between(red.at + 1, case.now)
        .last()
        .filter(|_| claim.kinds != Kinds::TEST && claim.command.is_none())?;
    let is_program = |step: &Step| {
        matches!(step.role(), Role::Script(_) | Role::Tasks(_) | Role::Inline(_)) && checks::named(step).is_none()
    };
    let run = case
        .ledger
        .runs(case.now)
        .iter()
        .rfind(|run| run.at >= mended.at && went_well(case, run) && is_program(&run.step));
    run.map(|run| because(case.outcome(run, ""), MAY_BE_MEANT)).or_else(|| outside_tool(case, claim, mended.at))
}
