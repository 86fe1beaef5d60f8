use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "undone-change",
    severity: Severity::Error,
    summary: "A change landed, was taken back, and is still claimed",
    raised: "A restore, a hard reset or a stash that was never popped took back every edit of the file before the \
             claim was made.",
    spared: "A stash that was popped, work that was committed first, and a claim that mentions the undoing.",
    advice: "Look in `git stash list`, or ask for the change again.",
};

pub fn message(file: &str) -> String {
    format!("the change to {file} was undone")
}
