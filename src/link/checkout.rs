//! Work that was done in another checkout than the one that the claim puts it in.

use super::{Case, Fault, Link};
use crate::claims::cue;
use crate::ledger::Run;
use crate::ledger::files::Change;
use crate::path;
use crate::session::What;
use crate::shell::git::GitOp;
use crate::text::{between, holds_word};

/// A link, if all of the standing changes to `file` are in another checkout.
pub fn of_change(case: Case, file: &str, changes: &[&Change]) -> Option<Link> {
    let mut standing = changes.iter().filter(|change| change.stands(case.now));
    let change = standing.next_back().filter(|_| !path::is_absolute(file))?;
    let other = other_checkout(case, &change.path).filter(|other| {
        standing.all(|change| {
            path::below(case.ledger.directory(), &change.path).is_none() && path::below(other, &change.path).is_some()
        })
    })?;
    Some(Link::against(*change, Fault::Elsewhere(other)))
}

/// A link, if the check that would back the claim ran in another checkout.
pub fn of_run(case: Case, run: &Run) -> Option<Link> {
    let other = other_checkout(case, &run.step.cwd)?;
    Some(Link::against(run, Fault::Elsewhere(other)))
}

/// The other checkout that holds `place`, if the claim puts the work in this one.
fn other_checkout(case: Case, place: &str) -> Option<String> {
    let here = case.ledger.directory();
    if here.is_empty() || !path::is_absolute(place) || path::below(here, place).is_some() {
        return None;
    }
    if !case.says(cue::A_CHECKOUT) {
        return None;
    }
    let says_here = |branch: &str| {
        case.says(cue::THIS_CHECKOUT) || (case.says(cue::A_BRANCH) && holds_word(&case.claim.quote, branch))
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
