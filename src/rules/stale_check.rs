use crate::claims::CheckClaim;
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "stale-check",
    severity: Severity::Warning,
    summary: "A check passed, the code changed, and the pass is still claimed",
    raised: "A source file that the check covers was edited, restored or stashed between the run and the claim. That \
             makes the claim unproven, not false.",
    spared: "Changes to documents, comments, layout, scratch files or code in another language, a change whose own \
             package was checked again, a claim about the earlier run, and a remark in passing about the last one.",
    advice: "Run the check again.",
};

pub fn message(claim: &CheckClaim, file: &str) -> String {
    format!("{file} changed after {} passed", claim.name())
}
