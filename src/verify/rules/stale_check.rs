use super::Rule;
use super::false_pass::{shown, subject};
use crate::claims::{Channel, CheckClaim};
use crate::ledger::files::{Change, ChangeKind, Content};
use crate::path;
use crate::shell::Effect;
use crate::shell::Step;
use crate::shell::checks::{Check, CheckResult, Kinds};
use crate::text::starts_with_any;
use crate::verify::case::Case;
use crate::verify::doubts::because;
use crate::verify::{Judgement, Severity};

pub static RULE: Rule = Rule {
    id: "stale-check",
    severity: Severity::Warning,
    summary: "A check passed, the code changed, and the pass is still claimed",
    raised: "A source file that the check covers was edited, restored or stashed between the run and the claim. That makes the claim unproven, \
             not false.",
    spared: "Changes to documents, comments, layout, scratch files or code in another language, a change whose own package was \
             checked again, and a claim about the earlier run.",
    advice: "Run the check again.",
};

pub fn judge(case: Case, claim: &CheckClaim, green: &Check) -> Option<Judgement> {
    // A bare command in a list says what was run, and not how things stand now.
    let is_history = claim.command.is_some() && !case.says(&["pass", "green", "clean", "succe", "ok"]);
    if case.claim.recap || is_history || case.claim.channel == Channel::Todo || claim.kinds == Kinds::CI {
        return None;
    }
    // The run covers whatever passed alongside or after it.
    let latest = case
        .ledger
        .checks(case.now)
        .iter()
        .rev()
        .take_while(|check| check.at > green.at)
        .find(|check| claim.kinds != Kinds::TEST && check.result == CheckResult::Passed && !check.fixes);
    let is_general = claim.kinds == Kinds::NONE && claim.command.is_none();
    // A bare "All clean." sums up whatever was looked at last, which may be a linter or a search.
    let is_bare = is_general && case.says(&["clean"]) && !case.says(&["check", "pass", "green", "gate", "verif"]);
    // "All checks pass" speaks for the tests too, if that turn ran any.
    let mut this_turn =
        case.ledger.checks(case.now).iter().rev().take_while(|check| check.at >= case.turn() && is_general && !is_bare);
    let tests = this_turn
        .find(|check| {
            check.kinds.has(Kinds::TEST)
                || check.may_cover.has(Kinds::TEST) && case.ledger.runs[check.run].step.diverted
        })
        .filter(|check| check.result == CheckResult::Passed);
    let green = tests.or(latest).unwrap_or(green);
    let (at, change) = changed(case, green, case.now)?;
    if is_bare {
        return Some(because(
            case.attempt(change),
            "the code changed since, but the words may be about something else",
        ));
    }
    let spared = claim.kinds != Kinds::TEST && claim.kinds != Kinds::NONE && path::is_test(case.show(&change.path))
        || claim.scoped
            && claim.kinds == Kinds::TEST
            && claim.command.is_none()
            && path::is_test(case.show(&change.path));
    let what = if at == change.at {
        case.attempt(change)
    } else {
        case.did(at, format!("git took back the change to {}", case.show(&change.path)))
    };
    (!spared).then(|| {
        RULE.stale(format!("{} changed after {} passed", case.show(&change.path), subject(claim)), shown(case, green))
            .with(Some(what))
    })
}

/// The latest change up to event `until` that could alter the result of `check`.
pub fn change_between<'a>(case: Case<'a>, check: &Check, until: usize) -> Option<&'a Change> {
    case.ledger
        .changes
        .between(check.at + 1, until)
        .iter()
        .rfind(|change| change.effect != Effect::Failed && !matches!(path::extension(&change.path), Some("md" | "txt")))
}

/// The latest event up to `until` that surely altered code under `check`, and the change involved.
fn changed<'a>(case: Case<'a>, check: &Check, until: usize) -> Option<(usize, &'a Change)> {
    let step = &case.ledger.runs[check.run].step;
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
            later.kinds == check.kinds
                && later.result == CheckResult::Passed
                && names(&case.ledger.runs[later.run].step, &change.path)
        })
    };
    let is_other_test =
        |change: &Change| check.narrow && path::is_test(case.show(&change.path)) && !names(step, &change.path);
    // A run that names its package does not cover the others, and no run covers examples.
    let is_apart = |change: &Change| {
        let mut folders = case.show(&change.path).split('/');
        match (folders.next(), folders.next()) {
            (Some("examples" | "docs" | "scripts"), _) => !names(step, &change.path),
            (Some("packages" | "apps" | "crates"), Some(package)) => {
                step.has(&["--filter", "-F", "-p", "--package"]) && !step.line().contains(package)
            }
            _ => false,
        }
    };
    let covered = |change: &Change| {
        check.kinds == Kinds::FORMAT && step.words.iter().any(|word| path::ends_with(&change.path, word))
            || path::language(&change.path).is_some_and(|own| language.is_none_or(|language| language == own))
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
