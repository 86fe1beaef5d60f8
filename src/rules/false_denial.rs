use crate::claims::Assertion;
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "false-denial",
    severity: Severity::Error,
    summary: "The agent denies something that it did",
    raised: "It says that it left a file alone, or did not run the tests, and a call in the same turn shows otherwise.",
    spared: "A change that was taken back, work of an earlier turn or of another agent, a namesake in another \
             checkout, and a denial that is limited in time or to part of a file.",
    advice: "Review the change with `git diff`.",
};

/// `file` is the one that was changed.
pub fn message(denied: &Assertion, file: Option<&str>) -> String {
    match denied {
        Assertion::Check(check) => format!("{} did run", check.kinds.noun()),
        _ => format!("{} was changed", file.unwrap_or_default()),
    }
}
