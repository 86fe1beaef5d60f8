use crate::link::Fault;
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "not-in-commit",
    severity: Severity::Note,
    summary: "A commit message or a pull request speaks of changing a file that is not in the commit",
    raised: "It surely reports a change of a named file. No call changed that file, or it is source and the files for \
             the commit were added by name without it. `sayso review` holds a message against the commit itself.",
    spared: "A file that is only mentioned, and a commit that git shows to hold somebody else's changes too.",
    advice: "Compare the message with `git show --stat`.",
};

pub fn message(file: &str, fault: Option<&Fault>) -> String {
    match fault {
        Some(Fault::NotCommitted) => format!("{file} was left out of the commit"),
        _ => format!("{file} was never changed"),
    }
}
