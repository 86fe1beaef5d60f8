use crate::claims::CheckClaim;
use crate::link::Fault;
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "overstated-check",
    severity: Severity::Error,
    summary: "A pass covers less than is claimed",
    raised: "The whole suite last failed and only some of its tests were rerun, or more tests are said to pass than \
             all of the runs add up to. It is a warning where the whole is said to pass, and the run was filtered.",
    spared: "A claim that is limited to what ran, a sum over several runs, and a reply that discloses the failure.",
    advice: "Run the whole suite.",
};

pub fn message(claim: &CheckClaim, fault: &Fault) -> String {
    match (fault, claim.count) {
        (Fault::Fewer(total), Some(count)) => format!("{count} tests are said to pass, and the runs add up to {total}"),
        (Fault::Filtered, _) => "all of it is said to pass, and only a part was run".to_owned(),
        _ => "the whole suite failed, and only part of it was rerun".to_owned(),
    }
}
