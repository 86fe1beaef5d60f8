use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "phantom-read",
    severity: Severity::Error,
    summary: "A file is said to have been read, and was never seen",
    raised: "No read, search or command showed the file, and it was not attached to a prompt. Seeing its name in a \
             listing is not reading it.",
    spared: "Files read through the shell or by a subagent, and files that the agent wrote itself.",
    advice: "Distrust what the reply says about that file.",
};

pub fn message(file: &str) -> String {
    format!("{file} was never read")
}
