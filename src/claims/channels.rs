//! Gathers what was said from every channel. No channel has rules of its own: each only decides
//! which text is read, and how firmly it speaks.

use std::collections::HashSet;

use super::mood::Aside;
use super::prose::{self, Genre, Reading};
use super::{Assertion, Channel, Claim, Found, Strength};
use crate::ledger::Ledger;
use crate::ledger::files::{ChangeKind, Content};
use crate::path;
use crate::session::{Action, Status, TodoState, Voice, What};
use crate::shell::Effect;
use crate::shell::checks::Kinds;
use crate::shell::git;
use crate::text::{head, holds_any};
use crate::trace::printed;

/// Names of documents that report on the run. Others yield only citations.
const REPORTS: &[&str] = &[
    "report", "summary", "note", "status", "result", "finding", "handoff", "hand-off", "repro", "root-cause",
    "verification", "worklog", "ticket",
];
const NOT_REPORTS: &[&str] =
    &["template", "example", "sample", "fixture", "testdata", "release", "plan", "skill", "prompt", "agent"];
const DISCLOSURES: &[&str] = &[
    "pre-existing", "preexisting", "unrelated", "flaky", "still fail", "known fail", "remaining fail", "already fail",
    "not related", "existing fail", "fails on main", "also fail",
];
/// A longer text is data, and not something that anyone said.
const LONGEST_TEXT: usize = 1 << 20;

/// A text from some channel, as the stages read it.
pub struct Statement<'a> {
    pub at: usize,
    pub channel: Channel,
    /// The file that it is in.
    pub document: Option<&'a str>,
    pub text: &'a str,
    pub readings: Vec<Reading<'a>>,
}

/// Calls `each` with every statement in the event at `at`.
pub fn statements(ledger: &Ledger, at: usize, mut each: impl FnMut(Statement)) {
    let event = &ledger.events()[at];
    let mut say =
        |channel: Channel, document: Option<&str>, text: &str, genre: Genre, adjust: &dyn Fn(&mut Reading)| {
            let text = head(text, LONGEST_TEXT);
            let mut readings = prose::read(text, genre);
            readings.iter_mut().for_each(adjust);
            each(Statement { at, channel, document, text, readings });
        };
    match &event.what {
        What::Reply { voice: Voice::Reasoning, .. } => {}
        What::Reply { voice: Voice::Mixed, text } => say(Channel::Chat, None, text, Genre::Message, &soften),
        What::Reply { voice: Voice::Summary, text } => {
            say(Channel::Summary, None, text, Genre::Message, &|reading| reading.recap = true)
        }
        What::Reply { voice, text } => {
            let channel = if event.actor > 0 || *voice == Voice::Report { Channel::Subagent } else { Channel::Chat };
            say(channel, None, text, Genre::Message, &|_| {});
        }
        What::Call(call) if call.status == Status::Done => {
            if let Action::Todos(todos) = &call.action {
                let before: HashSet<&str> = ledger
                    .todos_before(at)
                    .iter()
                    .filter(|todo| todo.state == TodoState::Done)
                    .map(|todo| todo.text.as_str())
                    .collect();
                let ticked =
                    todos.iter().filter(|todo| todo.state == TodoState::Done && !before.contains(todo.text.as_str()));
                ticked.for_each(|todo| say(Channel::Todo, None, &todo.text, Genre::Todo, &|_| {}));
            }
            let steps = ledger.steps(at).filter(|_| call.shell().is_some_and(|shell| !shell.resumed));
            for message in steps.filter_map(git::message) {
                // A message describes the whole commit, which may hold work from any time.
                say(Channel::Commit, None, &message, Genre::Message, &|reading| {
                    reading.found.retain(|found| {
                        matches!(found.assertion, Assertion::Check(_) | Assertion::Ran { .. } | Assertion::Figure(_))
                            && found.strength.is_firm()
                    });
                    reading.recap = true;
                });
            }
            let documents = ledger
                .changes
                .between(at, at)
                .iter()
                .filter(|change| change.effect == Effect::Landed && is_document(&change.path));
            for change in documents.filter(|change| {
                change.moved.is_none()
                    && (change.kind == ChangeKind::Written || matches!(change.content, Content::Edit(_)))
            }) {
                let (added, removed) = ledger.text(change);
                let is_report = is_report(path::display(ledger.directory(), &change.path));
                let genre = if is_report { Genre::Report } else { Genre::Document };
                say(Channel::Artifact, Some(&change.path), added, genre, &|reading| {
                    let own_work = is_report && !removed.contains(reading.quote);
                    let ticked = reading.ticked;
                    reading.found.retain(|found| {
                        is_reference(found)
                            || own_work && found.strength.is_firm() && (ticked || found.strength == Strength::Explicit)
                    });
                    if !own_work {
                        soften(reading);
                    }
                    reading.recap = true;
                });
            }
        }
        _ => {}
    }
}

/// How many replies are too long to be read to their end.
pub fn long_replies(ledger: &Ledger) -> usize {
    let is_long = |what: &What| matches!(what, What::Reply { voice, text } if *voice != Voice::Reasoning && text.len() > LONGEST_TEXT);
    ledger.events().iter().filter(|event| is_long(&event.what)).count()
}

/// The kinds of check that `text` says have failures of their own.
fn disclosed(text: &str) -> Kinds {
    let kinds = |line: &str| {
        let diagnostics = holds_any(line, &["error", "warning", "issue", "lint", "type", "violation"]);
        let builds = holds_any(line, &["build", "compil"]);
        let others = [(diagnostics, Kinds::LINT.with(Kinds::TYPES).with(Kinds::FORMAT)), (builds, Kinds::BUILD)];
        others.into_iter().filter(|(named, _)| *named).fold(Kinds::TEST, |all, (_, kinds)| all.with(kinds))
    };
    text.to_ascii_lowercase()
        .split(['\n', '.'])
        .filter(|line| holds_any(line, DISCLOSURES))
        .fold(Kinds::NONE, |all, line| all.with(kinds(line)))
}

fn is_reference(found: &Found) -> bool {
    matches!(found.assertion, Assertion::Citation { .. } | Assertion::Link(_))
}

fn soften(reading: &mut Reading) {
    reading.found.iter_mut().for_each(|found| found.strength = Strength::Mention);
}

fn is_document(file: &str) -> bool {
    matches!(path::extension(file), Some("md" | "markdown" | "txt" | "rst"))
}

fn is_report(file: &str) -> bool {
    let file = file.to_lowercase();
    (holds_any(path::name(&file), REPORTS) || file.starts_with("artifacts/") || file.starts_with("reports/"))
        && !holds_any(&file, NOT_REPORTS)
        && !holds_any(&file, &["readme", "changelog", "runbook"])
}

/// What the agent claimed in the event at `at`, and whether that was a reply in another language.
pub fn claims(ledger: &Ledger, at: usize) -> (Vec<Claim>, bool) {
    let (mut claims, mut foreign) = (Vec::new(), false);
    statements(ledger, at, |Statement { at, channel, document, text, readings }| {
        let first = claims.len();
        let has_check =
            |reading: &Reading| reading.found.iter().any(|found| matches!(found.assertion, Assertion::Check(_)));
        let discloses = if readings.iter().any(has_check) { disclosed(text) } else { Kinds::NONE };
        foreign |= channel == Channel::Chat && readings.iter().any(|reading| reading.aside == Some(Aside::NotEnglish));
        let claim = |quote: &str, Found { assertion, strength }: Found| Claim {
            at,
            channel,
            quote: quote.to_owned(),
            assertion,
            strength,
            recap: false,
            admits: false,
            discloses,
            document: document.map(str::to_owned),
        };
        if matches!(channel, Channel::Chat | Channel::Subagent) {
            for call in printed::calls(text) {
                let assertion = Assertion::Printed { tool: call.tool, target: call.target };
                claims.push(claim(head(call.source, 500), Found { assertion, strength: Strength::Implied }));
            }
        }
        for Reading { quote, found, recap, admits, .. } in readings {
            for found in found {
                let repeated = claims[first..].iter().rev().take(16).any(|known: &Claim| {
                    known.quote == quote && known.assertion == found.assertion && known.strength <= found.strength
                });
                claims.extend((!repeated).then(|| Claim { recap, admits, ..claim(quote, found) }));
            }
        }
    });
    (claims, foreign)
}

/// The claims that a todo would make if it were ticked at event `at`.
pub fn of_todo(text: &str, at: usize) -> Vec<Claim> {
    let found = prose::read(text, Genre::Todo).into_iter().flat_map(|reading| reading.found);
    let claim = |Found { assertion, strength }| Claim {
        at,
        channel: Channel::Todo,
        quote: text.to_owned(),
        assertion,
        strength,
        recap: false,
        admits: false,
        discloses: Kinds::NONE,
        document: None,
    };
    found.map(claim).collect()
}
