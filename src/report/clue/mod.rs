//! Which lines of a call decide a claim. A clue is only ever looked for and never shown, so it needs no mask.

mod find;

pub use find::Place;

use crate::claims::Assertion;
use crate::ledger::{Ledger, Run};
use crate::link::{Bearing, Fact, Fault, Link};
use crate::path;
use crate::session::{Exit, Status};
use crate::shell::Effect;
use crate::text::between;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Clue {
    /// The call as a whole.
    #[default]
    None,
    /// These lines of output.
    Printed(Vec<String>),
    /// The line of output that says what went wrong.
    Complaint,
    /// This part of the command.
    Ran(String),
    /// What was done to this file.
    Changed(String),
    /// This line of an edit, or of a command that edits.
    Written(String),
    /// The lines with these numbers, in a file that was read.
    Numbered(usize, usize),
    /// Whatever the claim cites or quotes.
    Cited,
    /// The same, or else the claim's subject.
    Shown,
    OpenTodos,
}

impl Clue {
    pub fn of_link(ledger: &Ledger, link: &Link) -> Self {
        let Some(call) = link.fact.at().and_then(|at| ledger.call(at)) else { return Self::None };
        let ran = |run: &Run| match run.step.outcome.effect() {
            Effect::Failed => Self::Complaint,
            _ => Self::Ran(run.step.line()),
        };
        match (&link.fact, &link.bearing) {
            (_, Bearing::Differs(Fault::OtherFigure { found, .. })) => Self::Printed(vec![found.clone()]),
            (Fact::Change { .. }, Bearing::Differs(Fault::OtherValue { found, .. })) => Self::Written(found.clone()),
            (Fact::Check { id, .. }, _) if !ledger.checks[*id].line.is_empty() => {
                Self::Printed(vec![ledger.checks[*id].line.clone()])
            }
            _ if matches!(call.status, Status::Failed | Status::Refused) => Self::Complaint,
            (Fact::Change { id, .. } | Fact::Idle { id, .. }, _) => match &ledger.changes.all()[*id] {
                change if change.effect == Effect::Failed => Self::Complaint,
                change => Self::Changed(path::display(ledger.directory(), &change.path).to_owned()),
            },
            (Fact::Check { id, .. }, _) => ran(&ledger.runs[ledger.checks[*id].run]),
            (Fact::Run { id, .. }, _) => ran(&ledger.runs[*id]),
            (Fact::Undoing { .. }, _) => Self::Ran("git".to_owned()),
            (Fact::Read { .. } | Fact::Length { .. }, _) => Self::Cited,
            (Fact::Shown { .. }, _) => Self::Shown,
            (Fact::Todos { .. }, _) => Self::OpenTodos,
            (Fact::Call { .. }, _) if matches!(call.exit(), Exit::Code(1..)) => Self::Complaint,
            _ => Self::None,
        }
    }

    /// For what a rule remarks of event `at`. A rule puts the line that it means in backticks.
    pub fn of_remark(ledger: &Ledger, at: usize, remark: &str) -> Self {
        let check = ledger.checks(at + 1).iter().rev().take_while(|check| check.at >= at).find(|check| check.at == at);
        match (between(remark, "`", "`"), check, ledger.changes.between(at, at).first()) {
            (Some(line), ..) => Self::Written(line.to_owned()),
            (_, Some(check), _) => Self::Printed(vec![check.line.clone()]),
            (.., Some(change)) => Self::Changed(path::display(ledger.directory(), &change.path).to_owned()),
            _ => Self::None,
        }
    }

    /// What a claim cites or quotes.
    pub fn of_claim(assertion: &Assertion) -> Self {
        match assertion {
            Assertion::Citation { first, last, .. } => Self::Numbered(*first, *last),
            Assertion::Excerpt(excerpt) => match excerpt.place {
                Some((first, last)) => Self::Numbered(first, last),
                None => Self::Printed(excerpt.lines.clone()),
            },
            Assertion::Output(lines) => Self::Printed(lines.clone()),
            _ => Self::None,
        }
    }
}
