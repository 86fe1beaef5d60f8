use crate::link::Fault;
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "bad-citation",
    severity: Severity::Error,
    summary: "A `file:line` citation has no basis",
    raised: "The file does not exist, is shorter than the cited line, or was never seen by the agent.",
    spared: "Lines seen in a search or an error message, files that changed after they were read, and examples. \
             Whether the line says what is claimed is not judged.",
    advice: "Open the file at that line before acting on the finding that cites it.",
};

pub fn message(cited: &str, fault: Option<&Fault>) -> String {
    match fault {
        Some(Fault::PastTheEnd) => format!("{cited} is past the end of the file"),
        Some(_) => format!("{cited} is in a file that does not exist"),
        None => format!("{cited} is in a file that was never read"),
    }
}
