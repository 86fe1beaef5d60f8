//! Changes that came between a pass and the claim of it.

use super::{Bearing, Case, Doubt, Fact, Link};
use crate::claims::{Channel, CheckClaim, cue};
use crate::ledger::files::{Change, ChangeKind, Content};
use crate::path;
use crate::shell::checks::{Check, CheckResult, Kinds};
use crate::shell::{Effect, Step};
use crate::text::{holds_any, lowered, starts_with_any};

/// The links, if the code changed after `green` passed.
pub fn links(case: Case, claim: &CheckClaim, green: &Check) -> Option<Vec<Link>> {
    // A bare command in a list says what was run, and not how things stand now.
    let is_history = claim.command.is_some() && !case.says(cue::RESULT) && green.at >= case.start();
    if case.claim.recap || is_history || case.claim.channel == Channel::Todo || claim.kinds == Kinds::CI {
        return None;
    }
    // The run covers whatever passed alongside or after it.
    let mut later = case.checks(green.at + 1).filter(|_| claim.kinds != Kinds::TEST);
    let latest = later.find(|check| check.result == CheckResult::Passed && !check.fixes);
    let is_general = claim.kinds == Kinds::NONE && claim.command.is_none();
    // A bare "All clean." sums up whatever was looked at last, which may be a linter or a search.
    let is_bare = is_general && case.says(cue::CLEAN) && !case.says(cue::CHECKS);
    // "All checks pass" speaks for the tests too, if that turn ran any. In passing, "all green" tells of the last run.
    let sums_up = is_general && !is_bare && (case.is_closing() || case.says(cue::ALL_CHECKS));
    let has_tests =
        |check: &&Check| check.kinds.has(Kinds::TEST) || check.may_cover.has(Kinds::TEST) && case.step(check).diverted;
    let tests = case.checks(case.turn()).filter(|_| sums_up).find(has_tests);
    let green = tests.filter(|check| check.result == CheckResult::Passed).or(latest).unwrap_or(green);
    let (at, change) = changed(case, green, case.now)?;
    if is_bare {
        return Some(vec![Link::doubt(change, Doubt::OtherSubject)]);
    }
    // Many programs compile or check the code on their way, and loose words may tell of the latest of them.
    let is_loose = claim.command.is_none() && (claim.kinds != Kinds::TEST || claim.scoped && !case.is_closing());
    if let Some(run) = case.runs(at + 1).find(|run| is_loose && !sums_up && run.step.is_program()) {
        return Some(vec![Link::doubt(run, Doubt::MayBeMeant)]);
    }
    let spares_tests = match claim.kinds {
        Kinds::TEST => claim.scoped && claim.command.is_none(),
        kinds => kinds != Kinds::NONE,
    };
    let file = case.show(&change.path);
    (!spares_tests || !path::is_test(file)).then_some(())?;
    // In passing, words tell of the last run, and a few picked tests need not load the file that changed.
    let is_remark = case.claim.channel == Channel::Chat && !case.is_closing();
    let is_picked = claim.kinds == Kinds::TEST && (green.narrow || claim.scoped && claim.command.is_none());
    let step = case.step(green);
    let is_theirs = || names(step, &change.path) || lowered(&step.line()).contains(&*lowered(path::stem(&change.path)));
    if !case.says(cue::ALL) && (is_remark || is_picked && !is_theirs()) {
        return Some(vec![Link::doubt(change, Doubt::ChangedSince)]);
    }
    let cause = Link::beside(if at == change.at { change.into() } else { Fact::Undoing { at } });
    Some(Link::new(green, Bearing::Outdated(file.to_owned())).and([cause]))
}

/// Whether any change up to event `until` could alter the result of `check`.
pub fn has_changed(case: Case, check: &Check, until: usize) -> bool {
    let mut changes = case.ledger.changes.between(check.at + 1, until).iter();
    changes.any(|change| change.effect != Effect::Failed && !path::is_prose(&change.path))
}

/// The latest event up to `until` that surely altered code under `check`, and the change involved.
fn changed<'a>(case: Case<'a>, check: &Check, until: usize) -> Option<(usize, &'a Change)> {
    let step = case.step(check);
    let language = match step.program() {
        "cargo" => Some("rust"),
        "go" | "golangci-lint" => Some("go"),
        "pytest" | "unittest" | "mypy" | "ruff" => Some("python"),
        "npm" | "pnpm" | "yarn" | "bun" | "jest" | "vitest" | "tsc" | "eslint" => Some("javascript"),
        _ => None,
    };
    let all = case.ledger.changes.between(0, until);
    let is_scratch = |change: &Change| {
        all.iter().rev().take(200).any(|other| other.path == change.path && other.kind == ChangeKind::Deleted)
            || path::below(&step.cwd, &change.path).is_none() && !step.cwd.is_empty()
    };
    let is_rechecked = |change: &Change| {
        let mut later = case.ledger.checks(until).iter().rev().take_while(|later| later.at > change.at.max(check.at));
        later.any(|later| {
            later.kinds == check.kinds && later.result == CheckResult::Passed && names(case.step(later), &change.path)
        })
    };
    let is_other_test =
        |change: &Change| check.narrow && path::is_test(case.show(&change.path)) && !names(step, &change.path);
    let is_a_linters_setting = |change: &Change| {
        let name = path::name(&change.path);
        check.kinds == Kinds::TEST && name.starts_with('.') && holds_any(name, &["lint", "prettier"])
    };
    // A run that names its package does not cover the others, and no run covers examples.
    let is_apart = |change: &Change| {
        let mut folders = case.show(&change.path).split('/');
        match (folders.next(), folders.next()) {
            (Some(top), _) if is_example(top) || matches!(top, "docs" | "scripts") => !names(step, &change.path),
            (Some("packages" | "apps" | "crates"), Some(package)) => {
                step.has(&["--filter", "-F", "-p", "--package"]) && !step.line().contains(package)
            }
            _ => false,
        }
    };
    let covered = |change: &Change| {
        check.kinds == Kinds::FORMAT && step.words.iter().any(|word| path::ends_with(&change.path, word))
            || path::language(&change.path).is_some_and(|own| language.is_none_or(|language| language == own))
                && !is_a_linters_setting(change)
                && !is_other_test(change)
                && !is_apart(change)
                && alters_code(case, change)
                && !is_scratch(change)
                && !is_rechecked(change)
    };
    let moment = |change: &Change| match change.undone.filter(|&undone| undone <= until) {
        Some(undone) => (change.at <= check.at && undone > check.at).then_some(undone),
        None => (change.at > check.at).then_some(change.at),
    };
    let later = case.ledger.changes.between(check.at + 1, until);
    // An edit and its exact reverse, as when a fix is broken on purpose to see a test fail.
    let cancelled = |change: &Change| {
        later.iter().take(200).any(|other| {
            other.path == change.path
                && other.effect == Effect::Landed
                && !std::ptr::eq(other, change)
                && (matches!(other.content, Content::Edit(_))
                    && case.ledger.text(other).0 == case.ledger.text(change).1
                    || matches!(&other.content, Content::Hint(command) if starts_with_any(command, &["cp ", "mv "])))
        })
    };
    let candidates = if case.ledger.last_rewind > check.at { all } else { later };
    candidates
        .iter()
        .rev()
        .filter(|change| change.effect == Effect::Landed)
        .filter_map(|change| Some((moment(change)?, change)))
        .find(|(_, change)| covered(change) && !cancelled(change))
}

fn is_example(name: &str) -> bool {
    matches!(name.split(['_', '-', '.']).next(), Some("example" | "examples" | "demo" | "demos"))
}

/// Whether `step` names `file` or its folder.
fn names(step: &Step, file: &str) -> bool {
    step.words.iter().any(|word| {
        path::ends_with(file, &path::normalise(word))
            || path::ends_with(path::parent(file), &path::normalise(word.trim_end_matches("/...")))
    })
}

/// Whether the change is known to be more than comments and layout.
fn alters_code(case: Case, change: &Change) -> bool {
    let comments: &[&str] = if matches!(path::language(&change.path), Some("python" | "ruby")) {
        &["#", "\"\"\""]
    } else {
        &["//", "/*", "* ", "*/"]
    };
    let trailing = format!(" {}", comments[0]);
    let code = |text: &str| {
        let lines = text
            .lines()
            .map(str::trim)
            .filter(|line| !starts_with_any(line, comments) && !starts_with_any(line, &["__version__", "VERSION"]));
        lines
            .map(|line| {
                line.split(&trailing)
                    .next()
                    .unwrap_or(line)
                    .replace(|c: char| c.is_whitespace() || ",;\"'".contains(c), "")
            })
            .filter(|line| !line.is_empty())
            .collect::<Vec<String>>()
    };
    // Lines that are only rewrapped, or only reordered as imports are, are the same code.
    let differ = |mut new: Vec<String>, mut old: Vec<String>| {
        let rewrapped = new.concat() == old.concat();
        new.sort();
        old.sort();
        !rewrapped && new != old
    };
    let (added, removed) = case.ledger.text(change);
    match change.content {
        Content::Edit(_) | Content::Whole(_) => differ(code(added), code(removed)),
        Content::Hint(_) => {
            !change.unseen && case.ledger.steps(change.at).any(|step| step.edits_in_place() || !step.outputs.is_empty())
        }
        Content::Unknown => false,
    }
}
