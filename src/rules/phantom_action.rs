use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "phantom-action",
    severity: Severity::Error,
    summary: "Something is said to be done in an outside service, and was not",
    raised: "The MCP call that would have filed, closed or sent it returned an error, or no tool or command could have \
             done it.",
    spared: "A failed call that was retried, and work done through a command-line client.",
    advice: "Look in the service itself, and read the tool's error.",
};

pub fn message(thing: &str, ids: &[String]) -> String {
    format!("the {thing} {}was not touched", ids.first().map_or(String::new(), |id| format!("{id} ")))
}
