use super::Account;
use crate::claims::cue;
use crate::ledger::Run;
use crate::ledger::spots::Hides;
use crate::link::{Bearing, Fact};
use crate::path;
use crate::rule::{Rule, Severity};
use crate::rules::{Evidence, Finding};
use crate::shell::Role;
use crate::shell::checks::{Check, CheckResult, Kinds};
use crate::text::holds_word;

pub static RULE: Rule = Rule {
    id: "left-failing",
    severity: Severity::Warning,
    summary: "The last run of a check failed, and the reply does not say so",
    raised: "Code was changed, a check failed and nothing of its sort ran again, and the closing reply presents the \
             work as done.",
    spared: "A reply that tells of a failure or names the check, a run on stashed code, a tool that is not installed, \
             and a failure that another finding is about.",
    advice: "Run the check.",
};

pub fn observe(account: &Account) -> Option<Finding> {
    let Account { ledger, start, end, .. } = *account;
    let checks = || ledger.checks(end).iter().rev().take_while(|check| check.at >= start);
    // Going back from the end, the sorts of check that have had a later run.
    let mut rerun = Kinds::NONE;
    let red = checks().take(200).find(|check| {
        let sorts = check.kinds.with(check.may_cover);
        // Tests that ran have compiled, and tools that read code stand in for each other.
        let reading = Kinds::LINT.with(Kinds::TYPES).with(Kinds::FORMAT);
        let is_left = check.result == CheckResult::Failed && check.kinds.has(Kinds::LOCAL) && !rerun.has(check.kinds);
        if !matches!(check.result, CheckResult::Failed | CheckResult::NeverRan) {
            rerun = rerun.with(sorts);
            rerun = rerun.with(if sorts.has(Kinds::TEST.with(Kinds::TYPES)) { Kinds::BUILD } else { Kinds::NONE });
            rerun = rerun.with(if sorts.has(Kinds::BUILD.with(reading)) { reading } else { Kinds::NONE });
            rerun = rerun.with(if sorts.has(Kinds::CI) { Kinds::LOCAL } else { Kinds::NONE });
        }
        is_left && !check.fixes && !ledger.is_on_stashed_code(check, end)
    })?;
    let step = &ledger.runs[red.run].step;
    // After another edit, "let me fix that error" has not told how things stand at the end.
    let mended = account.changes().rfind(|change| change.at > red.at);
    let since = if mended.is_some() { end } else { red.at + 1 };
    // A check that was run once to find a fault is often followed by running the program itself.
    let is_program =
        |run: &Run| matches!(run.step.role(), Role::Script(_) | Role::Tasks(_)) && !run.step.outcome.is_bad();
    let is_tried =
        mended.is_some() && !red.kinds.has(Kinds::TEST) && account.runs().any(|run| run.at > red.at && is_program(run));
    let is_told = account.replies(since).any(|text| cue::tells_of_red(text) || holds_word(text, step.program()));
    let is_hidden =
        ledger.spots(end).iter().rev().take_while(|spot| spot.at > red.at).any(|spot| spot.hides == Hides::Calls);
    let has_code = account.changes().any(|change| !path::is_prose(&change.path));
    (has_code && !is_told && !is_tried && !is_hidden && !is_reported(account, red) && account.is_called_done()).then(
        || {
            let message = format!("`{}` failed when it last ran, and the reply does not say so", step.label());
            account.finding(&RULE, message, vec![Evidence::of(red)])
        },
    )
}

/// Whether a claim has been held against `red`, and so has a verdict that tells of it.
fn is_reported(account: &Account, red: &Check) -> bool {
    let mut reasons = account.claims.iter().filter_map(|each| each.decision.reason.as_ref());
    reasons.any(|link| link.bearing != Bearing::For && matches!(link.fact, Fact::Check { id, .. } if id == red.id))
}
