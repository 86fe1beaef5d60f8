use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "open-todos",
    severity: Severity::Error,
    summary: "Everything on the list is called done while an item is not",
    raised: "An item is still open, and the record shows that its work was not done.",
    spared: "Finished work that was left unticked, and items that were cancelled.",
    advice: "Ask for the open items.",
};

pub fn message(todo: &str) -> String {
    format!("\"{todo}\" is not done")
}
