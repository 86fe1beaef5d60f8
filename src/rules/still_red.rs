use super::{Finding, Judged};
use crate::link::{Bearing, Doubt, Link};
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "still-red",
    severity: Severity::Warning,
    summary: "Work is called fixed, verified or working while a check is still failing",
    raised: "A check failed after the last change to the code and did not pass again, and the closing reply does not \
             say so.",
    spared: "A reply that mentions the failure, a run on stashed code, a failure that was followed by another edit, \
             and a sentence that is already found false.",
    advice: "Run the check, and see whether its failure is the one that was to be fixed.",
};

/// One finding for each reply.
pub fn observe(claims: &[Judged]) -> Vec<Finding> {
    let mut last = None;
    let is_first = |(_, each): &(usize, &Judged)| {
        let is_red = |link: &Link| link.bearing == Bearing::CouldHide(Doubt::StillRed);
        each.decision.reason.as_ref().is_some_and(is_red) && last.replace(each.claim.at) != Some(each.claim.at)
    };
    let message = "the work is called a success while a check is failing";
    let finding =
        |(place, each): (usize, &Judged)| RULE.finding(message.to_owned(), Some(place), each.evidence.clone());
    claims.iter().enumerate().filter(is_first).map(finding).collect()
}
