use crate::claims::Assertion;
use crate::rule::{Rule, Severity};
use crate::text::brief;

pub static RULE: Rule = Rule {
    id: "invented-output",
    severity: Severity::Error,
    summary: "Quoted output or a measured figure appears nowhere in the record",
    raised: "A code block is given as what a program printed, or a coverage percentage is stated, and no tool output \
             or prompt holds it.",
    spared: "Output that is labelled as expected, rounding, a block of which some lines are real, and a record whose \
             output was cut.",
    advice: "Do not rely on the figure. Measure it yourself.",
};

pub fn message(shown: &Assertion) -> String {
    match shown {
        Assertion::Figure(figure) => format!("nothing measured {figure} coverage"),
        _ => format!("no command printed \"{}\"", brief(&shown.subject(), 50)),
    }
}
