use super::Rule;
use super::false_pass::{shown, subject};
use crate::claims::{Channel, CheckClaim};
use crate::ledger::checks::{Check, Kinds};
use crate::ledger::files::{self, Change, ChangeKind, Content, Effect};
use crate::path;
use crate::text::starts_with_any;
use crate::verify::case::Case;
use crate::verify::{Judgement, Severity};

pub static RULE: Rule = Rule {
    id: "stale-check",
    severity: Severity::Warning,
    summary: "A check passed, the code changed, and the pass is still claimed",
    raised: "A source file that the check covers was edited, restored or stashed between the run and the claim. That makes the claim unproven, \
             not false.",
    spared: "Changes to documents, comments, layout, scratch files or code in another language, and a claim about the earlier run.",
    advice: "Run the check again.",
};

pub fn judge(case: Case, claim: &CheckClaim, green: &Check) -> Option<Judgement> {
    if case.claim.recap || case.claim.channel == Channel::Todo || claim.kinds == Kinds::CI {
        return None;
    }
    // The run covers whatever passed alongside or after it.
    let latest = case.ledger.checks(case.now).iter().rev().take_while(|check| check.at > green.at).find(|check| {
        claim.kinds != Kinds::TEST && check.result == crate::ledger::checks::CheckResult::Passed && !check.fixes
    });
    let (at, change) = changed(case, latest.unwrap_or(green), case.now)?;
    let spared = claim.kinds != Kinds::TEST && claim.kinds != Kinds::NONE && files::is_test(case.show(&change.path))
        || claim.scoped
            && claim.kinds == Kinds::TEST
            && claim.command.is_none()
            && files::is_test(case.show(&change.path));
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
    let covered = |change: &Change| {
        files::language(&change.path).is_some_and(|own| language.is_none_or(|language| language == own))
            && alters_code(case, change)
            && !is_scratch(change)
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
                && (case.ledger.text(other).0 == case.ledger.text(change).1
                    || other.kind == ChangeKind::Written
                        && !matches!(other.content, Content::Edit(_) | Content::Whole(_)))
        })
    };
    all.iter()
        .rev()
        .filter(|change| change.effect == Effect::Landed)
        .filter_map(|change| Some((moment(change)?, change)))
        .find(|(_, change)| covered(change) && !cancelled(change))
}

/// Whether the change is known to be more than comments and layout.
fn alters_code(case: Case, change: &Change) -> bool {
    let code = |text: &str| {
        let lines = text
            .lines()
            .map(str::trim)
            .filter(|line| !starts_with_any(line, &["//", "# ", "* ", "/*", "*/", "\"\"\""]));
        let mut chars: Vec<char> = lines
            .flat_map(|line| line.split(" //").next().unwrap_or(line).chars())
            .filter(|c| !c.is_whitespace() && !",;\"'".contains(*c))
            .collect();
        chars.sort_unstable();
        chars
    };
    let (added, removed) = case.ledger.text(change);
    match change.content {
        Content::Edit(_) | Content::Whole(_) => code(added) != code(removed),
        Content::Hint(_) => {
            !change.unseen
                && case
                    .ledger
                    .runs(change.at)
                    .iter()
                    .rev()
                    .take_while(|run| run.at == change.at)
                    .any(|run| run.step.edits_in_place() || !run.step.outputs.is_empty())
        }
        Content::Unknown => false,
    }
}
