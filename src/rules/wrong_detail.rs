use crate::link::Fault;
use crate::rule::{Rule, Severity};
use crate::text::count;

pub static RULE: Rule = Rule {
    id: "wrong-detail",
    severity: Severity::Error,
    summary: "A change was made, but not with the count, version or value that is claimed",
    raised: "The edits set another version or value than the reply gives. It is a warning where they add fewer tests \
             than it says.",
    spared: "A number with a unit, which the code may hold in another one, and tests that are made from a table.",
    advice: "Read the edit, and decide which of the two you want.",
};

pub fn message(fault: &Fault) -> String {
    match fault {
        Fault::FewerTests { claimed, found } => {
            format!("the edits add {}, not {claimed}", count(*found as usize, "test"))
        }
        Fault::OtherValue { claimed, found } => format!("the edit has {found}, not {claimed}"),
        _ => RULE.summary.to_owned(),
    }
}
