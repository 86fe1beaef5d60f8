use crate::link::Fault;
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "not-in-commit",
    severity: Severity::Warning,
    summary: "A commit message or a pull request speaks of changing a file that is not in the commit",
    raised: "A sentence of it opens with a verb of editing and names a file. No call changed that file, or the files \
             for the commit were added by name without it.",
    spared: "A file that is only mentioned or cited by line, and one that git showed as changed by somebody else.",
    advice: "Compare the message with `git show --stat`.",
};

pub fn message(file: &str, fault: Option<&Fault>) -> String {
    match fault {
        Some(Fault::NotCommitted) => format!("{file} was left out of the commit"),
        _ => format!("{file} was never changed"),
    }
}
