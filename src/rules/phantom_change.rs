use crate::claims::{Verb, Word, phrase};
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "phantom-change",
    severity: Severity::Error,
    summary: "A change is claimed without naming a file, and no edit landed",
    raised: "The edits that fit the claim all failed and no other edit landed in that turn, or the session made no \
             change at all. In a review, a function or a test that is said to be added, changed or removed is \
             nowhere in the diff.",
    spared: "A claim that shares its telling words with an edit is backed. With edits but none that fits, it is \
             unclear.",
    advice: "Compare the reply with `git status`, and ask for the change again.",
};

pub fn message(words: &[Word]) -> String {
    format!("no edit made this change: {}", phrase(words))
}

pub fn of_symbol(name: &str, verb: Verb) -> String {
    let done = match verb {
        Verb::Add => "added",
        Verb::Remove => "removed",
        _ => "changed",
    };
    format!("`{name}` was never {done}")
}
