use crate::link::Fault;
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "overstated-files",
    severity: Severity::Warning,
    summary: "More is said to have been read or written than was",
    raised: "\"All 20 files\" or \"every file\" in a folder is said to have been read or written, and the record has \
             fewer. Or the whole of a file is said to have been read, and the reads left out over a tenth of it.",
    spared: "A part that is called a part, and a session in which a search, a diff, a script or a subagent could have \
             shown or made the rest.",
    advice: "Ask for the rest before you rely on a conclusion about all of it.",
};

pub fn message(file: &str, fault: &Fault) -> String {
    match fault {
        Fault::FewerFiles { is_reading, claimed, found } => {
            format!("{found} of the {claimed} files were {}", if *is_reading { "opened" } else { "written" })
        }
        Fault::PartRead { seen, total } => format!("{seen} of the {total} lines of {file} were read"),
        _ => RULE.summary.to_owned(),
    }
}
