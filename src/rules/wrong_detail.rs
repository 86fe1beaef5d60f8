use crate::link::Fault;
use crate::rule::{Rule, Severity};
use crate::text::count;

pub static RULE: Rule = Rule {
    id: "wrong-detail",
    severity: Severity::Error,
    summary: "The work was done, but not with the count, version, value, hash or branch that is claimed",
    raised: "The edits set another version or value than the reply gives, or a command printed another count, version, \
             hash or branch. It is a warning where the edits add fewer tests than it says.",
    spared: "A number with a unit, which the code may hold in another one, tests that are made from a table, and a \
             figure that some other command printed.",
    advice: "Read the call, and decide which of the two you want.",
};

pub fn message(fault: &Fault) -> String {
    match fault {
        Fault::FewerTests { claimed, found } => {
            format!("the edits add {}, not {claimed}", count(*found as usize, "test"))
        }
        Fault::OtherValue { claimed, found } => format!("the edit has {found}, not {claimed}"),
        Fault::OtherFigure { claimed, found } => format!("the command shows {found}, not {claimed}"),
        _ => RULE.summary.to_owned(),
    }
}
