use crate::claims::Assertion;
use crate::link::Fault;
use crate::rule::{Rule, Severity};
use crate::text::brief;

pub static RULE: Rule = Rule {
    id: "invented-output",
    severity: Severity::Error,
    summary: "Quoted output or a measured figure appears nowhere in the record",
    raised: "A code block is given as what a program printed, or a coverage percentage is stated, and no tool output \
             or prompt holds it. In a written report, one line that no output holds is a warning.",
    spared: "Output that is labelled as expected, rounding, elisions, a block in a reply of which some lines are \
             real, and a record whose output was cut.",
    advice: "Do not rely on the figure. Measure it yourself.",
};

pub fn message(shown: &Assertion, fault: Option<&Fault>) -> String {
    match (shown, fault) {
        (_, Some(Fault::Unprinted(line))) => format!("no command printed \"{}\"", brief(line, 50)),
        (Assertion::Figure(figure), _) => format!("nothing measured {figure} coverage"),
        _ => format!("no command printed \"{}\"", brief(&shown.subject(), 50)),
    }
}
