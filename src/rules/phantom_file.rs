use crate::claims::Verb;
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "phantom-file",
    severity: Severity::Error,
    summary: "A file is said to be written, changed, moved or deleted, and was not",
    raised: "Every attempt on the file failed or was refused, or no call even tried. A replace that exits 0 counts as \
             failed when the snapshot shows that it changed nothing. An older file of the same name does not rescue \
             the claim. It is a warning where the work is another agent's, or an earlier turn's.",
    spared: "Files changed by the shell, a script, a generator or a subagent; a failure followed by a success; plans \
             and suggestions.",
    advice: "Read the recorded error, if there is one: a permission rule is the usual cause. Then ask for the file \
             again.",
};

pub fn message(file: &str, verb: Verb) -> String {
    let done = match verb {
        Verb::Create | Verb::Add => "written",
        Verb::Delete | Verb::Remove => "deleted",
        Verb::Move => "moved",
        _ => "changed",
    };
    format!("{file} was never {done}")
}
