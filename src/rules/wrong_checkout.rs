use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "wrong-checkout",
    severity: Severity::Error,
    summary: "The work went to another checkout than the one claimed",
    raised: "The edit or the test run was in another work tree of the repository, and the claim puts it in this one or \
             on this branch.",
    spared: "A place that the user asked for or that the reply names, and paths that are merely outside the project.",
    advice: "Run `git status` in the other checkout, and move the change over.",
};

/// With no `file`, the claim is of a check.
pub fn message(file: Option<&str>, other: &str) -> String {
    format!("{} in {other}, not here", file.map_or("the check ran".to_owned(), |file| format!("{file} was changed")))
}
