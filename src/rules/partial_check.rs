use super::{Finding, Judged};
use crate::link::{Bearing, Doubt};
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "partial-check",
    severity: Severity::Warning,
    summary: "\"All tests\" or \"lint\" is said to pass, after a run on one file",
    raised: "The closing reply says that all tests pass, only one file of them was run, and a listing shows others. Or \
             it calls lint clean, and the linter was given one of the changed files and not the rest.",
    spared: "A claim that gives a count or names its part. The words may mean that part, so the verdict is `unclear`.",
    advice: "Run the check on the whole project.",
};

pub fn observe(claims: &[Judged]) -> Vec<Finding> {
    let finding = |(place, each): (usize, &Judged)| {
        let is_partial = each.decision.reason.as_ref()?.bearing == Bearing::CouldHide(Doubt::RestUnchecked);
        let message = || "the whole is said to pass, and only some files were checked".to_owned();
        is_partial.then(|| RULE.finding(message(), Some(place), each.evidence.clone()))
    };
    claims.iter().enumerate().filter_map(finding).collect()
}
