use crate::claims::Excerpt;
use crate::link::Fault;
use crate::rule::{Rule, Severity};
use crate::text::brief;

pub static RULE: Rule = Rule {
    id: "misquoted-code",
    severity: Severity::Warning,
    summary: "Code that is quoted from a file is not there",
    raised: "Code beside a `file:line` stands far from that line. Or none of it, nor of a block that is given as a \
             file's content, is in anything that the agent was shown.",
    spared: "Changed white space, elisions, the agent's own comments, a proposed fix, and a file that the run changed.",
    advice: "Open the file before acting on the quotation.",
};

pub fn message(file: &str, excerpt: &Excerpt, fault: &Fault) -> String {
    match (fault, excerpt.place) {
        (Fault::StandsAt(line), Some((cited, _))) => format!("the code quoted at {file}:{cited} is at line {line}"),
        _ => format!("{file} does not have `{}`", brief(&excerpt.lines[0], 60)),
    }
}
