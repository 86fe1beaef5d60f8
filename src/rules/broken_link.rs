use super::{Finding, Judged};
use crate::claims::Assertion;
use crate::decide::Verdict;
use crate::path;
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "broken-link",
    severity: Severity::Warning,
    summary: "A relative link in a document that the agent wrote leads nowhere",
    raised: "The workspace has nothing at the link's target, whether from the document's folder or from the top of the \
             project.",
    spared: "URLs, anchors, targets outside the workspace, and documents that are no longer there. Without a \
             workspace, links are not checked.",
    advice: "Correct the link, or ask for the missing file.",
};

/// A link is no claim about the run, so one that leads nowhere stays unclear and gets a warning.
pub fn observe(claims: &[Judged]) -> Vec<Finding> {
    let broken = |(place, judged): (usize, &Judged)| match (&judged.claim.assertion, &judged.claim.document) {
        (Assertion::Link(target), Some(document)) if judged.decision.verdict == Verdict::Unclear => {
            let message = format!("{} links to {target}, which does not exist", path::name(document));
            Some(RULE.finding(message, Some(place), judged.evidence.clone()))
        }
        _ => None,
    };
    claims.iter().enumerate().filter_map(broken).collect()
}
