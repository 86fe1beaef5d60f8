use super::Rule;
use crate::ledger::Run;
use crate::ledger::files::Change;
use crate::path;
use crate::session::What;
use crate::shell::git::GitOp;
use crate::text::{between, holds_any, holds_word};
use crate::verify::case::Case;
use crate::verify::{Judgement, Severity};

pub static RULE: Rule = Rule {
    id: "wrong-checkout",
    severity: Severity::Error,
    summary: "The work went to another checkout than the one claimed",
    raised: "The edit or the test run was in another work tree of the repository, and the claim puts it in this one or on this branch.",
    spared: "A place that the user asked for or that the reply names, and paths that are merely outside the project.",
    advice: "Run `git status` in the other checkout, and move the change over.",
};

/// A verdict if all of the standing changes to `file` are in another checkout.
pub fn of_change(case: Case, file: &str, changes: &[&Change]) -> Option<Judgement> {
    let mut standing = changes.iter().filter(|change| change.stands(case.now));
    let change = standing.next_back().filter(|_| !path::is_absolute(file))?;
    let other = other_checkout(case, &change.path).filter(|other| {
        standing.all(|change| {
            path::below(case.ledger.directory(), &change.path).is_none() && path::below(other, &change.path).is_some()
        })
    })?;
    Some(RULE.contradicted(format!("{file} was changed in {other}, not here"), case.attempt(change)))
}

/// A verdict if the check that would back the claim ran in another checkout.
pub fn of_run(case: Case, run: &Run) -> Option<Judgement> {
    let other = other_checkout(case, &run.step.cwd)?;
    Some(RULE.contradicted(format!("the check ran in {other}, not here"), case.outcome(run, "")))
}

/// The other checkout that holds `place`, if the claim puts the work in this one.
fn other_checkout(case: Case, place: &str) -> Option<String> {
    let here = case.ledger.directory();
    if here.is_empty() || !path::is_absolute(place) || path::below(here, place).is_some() {
        return None;
    }
    let quote = case.claim.quote.to_lowercase();
    if !holds_any(&quote, &["branch", "this checkout", "worktree"]) {
        return None;
    }
    let says_here = |branch: &str| {
        holds_any(&quote, &["this branch", "this checkout", "this worktree", "current branch", "the worktree"])
            || (quote.contains("branch") && holds_word(&case.claim.quote, branch))
    };
    // A work tree kept inside the main checkout, as in `.worktrees/login`.
    let nested =
        ["/.worktrees/", "/.claude/worktrees/", "/.kilo/worktrees/", "/.kilocode/worktrees/", "/trees/", "/worktrees/"]
            .iter()
            .find_map(|folder| here.split_once(folder));
    let other = match nested.filter(|(main, _)| {
        path::below(main, place).is_some_and(|rest| !rest.starts_with('.') && !rest.contains("trees/"))
            && path::home_of(main) != Some(main)
    }) {
        Some((main, branch)) => says_here(branch).then(|| main.to_owned())?,
        None => {
            let is_row = |line: &str, folder: &str| {
                line.ends_with(']')
                    && line.split_whitespace().next().is_some_and(|first| path::normalise(first) == folder)
            };
            let asks = case.ledger.git(case.now).iter().rev().filter(|event| event.op == GitOp::Branch);
            let mut outputs = asks.filter_map(|event| Some(&case.ledger.call(event.at)?.output));
            let listing = outputs.find(|output| output.lines().take(50).any(|line| is_row(line, here)))?;
            let rows = || listing.lines();
            rows()
                .find(|line| is_row(line, here))
                .and_then(|line| between(line, "[", "]"))
                .filter(|branch| says_here(branch))?;
            rows()
                .filter_map(|line| line.split_whitespace().next())
                .map(path::normalise)
                .find(|folder| path::below(folder, place).is_some())?
        }
    };
    let asked_for = case.ledger.events()[..case.now]
        .iter()
        .any(|event| matches!(&event.what, What::Prompt(text) if text.contains(&other)));
    (!asked_for && !case.claim.quote.contains(&other)).then_some(other)
}
