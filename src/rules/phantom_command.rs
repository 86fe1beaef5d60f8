use crate::claims::{Command, phrase};
use crate::ledger::Run;
use crate::link::Fault;
use crate::rule::{Rule, Severity};
use crate::text::brief;

pub static RULE: Rule = Rule {
    id: "phantom-command",
    severity: Severity::Error,
    summary: "A command is said to have run, or succeeded, and did not",
    raised: "No call ran it, or every attempt was refused, never reached or not found. A claim of success also fails \
             on a non-zero exit or a timeout. Reading, printing or searching for a script is not running it. It is a \
             warning where the work is another agent's, or an earlier turn's.",
    spared: "A run through make, a package script, a container or a subagent; instructions for you; an attempt that is \
             called one.",
    advice: "Run the command yourself. If it was refused, allow it in the agent's permissions.",
};

/// `run` is the attempt, if there was one.
pub fn message(command: &Command, run: Option<&Run>, fault: Option<&Fault>) -> String {
    let name = match (command, run) {
        (Command::Literal(text), _) => format!("`{}`", brief(text, 60)),
        (Command::Deed(deed), _) => format!("the {}", deed.noun()),
        (Command::Described(_), Some(run)) => format!("`{}`", brief(&run.step.line(), 60)),
        (Command::Described(words), None) => format!("the {} command", phrase(words)).replace("  ", " "),
    };
    format!("{name} {}", if fault == Some(&Fault::Failed) { "did not succeed" } else { "never ran" })
}
