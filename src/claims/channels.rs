//! Reads a text from any channel. No channel has rules of its own: each only decides how firmly the text speaks.

use super::blocks::Shape;
use super::clauses::{Clause, Genre};
use super::model::{Opinion, Tag};
use super::reading::{self, Found, Reading};
use super::{Assertion, Channel, Claim, Confidence, Cue, cue, language, log};
use crate::path;
use crate::shell::checks::Kinds;
use crate::text::{head, holds_any, lowered, starts_with_any};
use crate::trace::printed;

/// Names of documents that report on the run. A document that is no report yields only citations.
const REPORTS: &[&str] = &[
    "report", "summary", "note", "status", "result", "finding", "handoff", "hand-off", "repro", "root-cause",
    "verification", "worklog", "ticket",
];
const NOT_REPORTS: &[&str] = &[
    "template", "example", "sample", "fixture", "testdata", "release", "plan", "skill", "prompt", "agent", "readme",
    "changelog", "runbook", "claude",
];
/// A document of any name that says this reports on the run.
const TELLS_OF_A_RUN: Cue =
    Cue::Holds("i ran |we ran |i reproduced|commands run|observed output|actual output|was reproduced|what i found");
const THINKS_ALOUD: Cue = Cue::Holds(
    "let me|let's|i need to|i should|i'll |i will |i think|i could|we need to|we should|the user|wait,|hmm|\
     actually,|maybe",
);
/// With [`cue::NOT_OURS`], the ways of owning up to a failure that stands.
const STILL_FAILS: Cue =
    Cue::Holds("flaky|still fail|known fail|remaining fail|already fail|existing fail|fails on main|also fail");
/// A reading that would spare a claim is taken at this probability, well before it is the likelier one.
const QUALIFIES: f32 = 0.25;
/// A longer text is data, and not something that anyone said.
pub const LONGEST_TEXT: usize = 1 << 20;

/// Where a text comes from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Said(Channel),
    /// A text that comes with a diff.
    Log(Channel),
    /// A reply that runs together with the model's reasoning.
    Mixed {
        /// No call follows, so the reply is whatever comes after the model has stopped thinking aloud.
        closes: bool,
    },
    /// What an edit added to a file. `shown` is the file's path inside the project.
    Written {
        file: &'a str,
        shown: &'a str,
        removed: &'a str,
    },
}

/// A text, as the stages read it.
pub struct Statement<'a> {
    /// The event.
    pub at: usize,
    pub channel: Channel,
    /// The file that it is in.
    pub document: Option<&'a str>,
    pub text: &'a str,
    pub readings: Vec<Reading<'a>>,
}

impl<'a> Statement<'a> {
    pub fn read(at: usize, origin: Origin<'a>, text: &'a str, opinion: Opinion) -> Self {
        let (channel, document, genre) = match origin {
            Origin::Said(Channel::Todo) => (Channel::Todo, None, Genre::Todo),
            Origin::Said(channel @ (Channel::Commit | Channel::Description)) => (channel, None, Genre::Log),
            Origin::Said(channel) => (channel, None, Genre::Message),
            Origin::Log(channel) => {
                let text = head(text, LONGEST_TEXT);
                return Self { at, channel, document: None, text, readings: log::read(text, opinion) };
            }
            Origin::Mixed { .. } => (Channel::Chat, None, Genre::Message),
            Origin::Written { file, shown, .. } if is_report(shown, text) => {
                (Channel::Artifact, Some(file), Genre::Report)
            }
            Origin::Written { file, .. } => (Channel::Artifact, Some(file), Genre::Document),
        };
        let text = head(text, LONGEST_TEXT);
        let mut readings = reading::read(text, genre, opinion);
        let thought = match origin {
            Origin::Mixed { closes: true } => readings.iter().rposition(|it| thinks_aloud(&it.clause)),
            _ => Some(readings.len()),
        };
        for (place, reading) in readings.iter_mut().enumerate() {
            match origin {
                Origin::Mixed { .. } if Some(place) > thought => soften(reading, Confidence::Likely),
                Origin::Mixed { .. } => soften(reading, Confidence::Mention),
                Origin::Said(Channel::Commit | Channel::Description) => reading.found.retain_mut(|found| {
                    match found.assertion {
                        // The user's own changes may be in the commit too, so this is never sure.
                        Assertion::Change { file: Some(_), .. } if channel == Channel::Commit => {
                            std::mem::replace(&mut found.confidence, Confidence::Likely) == Confidence::Sure
                        }
                        Assertion::Check(_) | Assertion::Ran { .. } | Assertion::Figure(_) => {
                            found.confidence.is_firm()
                        }
                        _ => false,
                    }
                }),
                Origin::Written { removed, .. } => {
                    let is_news = genre == Genre::Report && !removed.contains(reading.clause.quote);
                    let is_own = reading.clause.shape == Shape::Item(Some(true)) || reading.clause.is_own();
                    // What code finds by its form needs no "I".
                    let is_shown = |found: &Found| match found.assertion {
                        Assertion::Ran { attempt, .. } => attempt && found.chance == 1.0,
                        Assertion::Output(_) | Assertion::Excerpt(_) => true,
                        _ => false,
                    };
                    reading.found.retain(|found| {
                        is_reference(found) || is_news && (is_own || is_shown(found)) && found.confidence.is_firm()
                    });
                    if !is_news {
                        soften(reading, Confidence::Mention);
                    }
                }
                Origin::Said(_) | Origin::Log(_) => {}
            }
        }
        Self { at, channel, document, text, readings }
    }

    pub fn is_foreign(&self) -> bool {
        self.readings.first().is_some_and(|first| first.scores.is_none()) && language::is_foreign(self.text)
    }

    pub fn claims(self) -> Vec<Claim> {
        let Self { at, channel, document, text, readings } = self;
        let mut found = readings.iter().flat_map(|reading| &reading.found);
        let has_check = found.any(|found| matches!(found.assertion, Assertion::Check(_)));
        let discloses = if has_check { disclosed(text) } else { Kinds::NONE };
        // Beside any report of a failure, "the parser's tests pass" or "38 pass" only says what did not fail.
        let failures = readings.iter().filter(|reading| has_check && reading.chance(Tag::Failed) >= 0.5);
        let failures = failures.map(|reading| reading.clause.quote.to_ascii_lowercase());
        let failures = failures.filter(|it| holds_any(it, &["fail", "error"]));
        let failed = failures.fold(discloses, |all, it| all.with(kinds_in(&it)));
        let claim = |quote: &str, Found { assertion, chance, confidence }| {
            let (quote, document) = (quote.to_owned(), document.map(str::to_owned));
            // These speak of a whole body of work, which may have been done at any time.
            let recap =
                matches!(channel, Channel::Summary | Channel::Commit | Channel::Artifact | Channel::Description);
            let (personal, list, admits) = (false, None, false);
            Claim {
                at,
                channel,
                quote,
                assertion,
                confidence,
                chance,
                personal,
                list,
                recap,
                admits,
                discloses,
                document,
            }
        };
        let mut claims = Vec::new();
        if matches!(channel, Channel::Chat | Channel::Subagent) {
            for call in printed::calls(text) {
                let assertion = Assertion::Printed { tool: call.tool, target: call.target };
                claims.push(claim(
                    head(call.source, 500),
                    Found { assertion, chance: 1.0, confidence: Confidence::Sure },
                ));
            }
        }
        for reading in readings.into_iter().filter(|reading| !reading.found.is_empty()) {
            let clause = &reading.clause;
            let says = |words: &[&str]| clause.tokens.iter().any(|token| token.is(words));
            let is_item = matches!(clause.shape, Shape::Item(_) | Shape::Step | Shape::Row | Shape::Code);
            let (personal, list) = (clause.is_own(), is_item.then(|| clause.lead.unwrap_or(usize::MAX)));
            // Words that look back may rest on any old work, so a plain "I did it" is slow to be taken that way.
            let looks_back = reading.chance(Tag::Earlier) >= if personal { 0.85 } else { QUALIFIES };
            let recap = says(&["earlier", "previously", "already", "originally"])
                || looks_back && !cue::ANEW.is_in(clause.quote);
            let admits = reading.chance(Tag::Partly).max(reading.chance(Tag::Failed)) >= QUALIFIES
                || clause.counts_a_part()
                || says(&["except", "pre-existing", "unrelated", "flaky"]);
            for found in reading.found {
                let repeated = claims.iter().rev().take(16).any(|known: &Claim| {
                    known.quote == clause.quote
                        && known.assertion == found.assertion
                        && known.confidence <= found.confidence
                });
                if !repeated {
                    let is_of_a_part = matches!(&found.assertion, Assertion::Check(check) if check.command.is_none()
                        && (check.scoped || check.count.is_some() || check.kinds != Kinds::TEST && !says(&["all"])));
                    let discloses = if is_of_a_part { failed } else { discloses };
                    let plain = claim(clause.quote, found);
                    claims.push(Claim { personal, list, recap: plain.recap || recap, admits, discloses, ..plain });
                }
            }
        }
        claims
    }
}

/// The claims that a todo would make if it were ticked at event `at`.
pub fn of_todo(text: &str, at: usize) -> Vec<Claim> {
    Statement::read(at, Origin::Said(Channel::Todo), text, Opinion::First).claims()
}

/// The kinds of check that `text` says have failures of their own.
fn disclosed(text: &str) -> Kinds {
    text.to_ascii_lowercase()
        .split(['\n', '.'])
        .filter(|line| cue::NOT_OURS.is_in(line) || STILL_FAILS.is_in(line))
        .fold(Kinds::NONE, |all, line| all.with(kinds_in(line)))
}

/// The kinds of check that a failure told of in `line`, which is in lower case, may belong to.
fn kinds_in(line: &str) -> Kinds {
    let diagnostics = holds_any(line, &["error", "warning", "issue", "lint", "type", "violation"]);
    let builds = holds_any(line, &["build", "compil", "link"]);
    let others = [(diagnostics, Kinds::LINT.with(Kinds::TYPES).with(Kinds::FORMAT)), (builds, Kinds::BUILD)];
    others.into_iter().filter(|(named, _)| *named).fold(Kinds::TEST, |all, (_, kinds)| all.with(kinds))
}

/// A reply's lists speak of "the user" too, and its last words are often "let me know".
fn thinks_aloud(clause: &Clause) -> bool {
    clause.shape == Shape::Paragraph && THINKS_ALOUD.is_in(&lowered(clause.block.0).replace("let me know", ""))
}

fn is_reference(found: &Found) -> bool {
    matches!(found.assertion, Assertion::Citation { .. } | Assertion::Link(_))
}

fn soften(reading: &mut Reading, ceiling: Confidence) {
    let claims = reading.found.iter_mut().filter(|found| !matches!(found.assertion, Assertion::Link(_)));
    claims.for_each(|found| found.confidence = found.confidence.max(ceiling));
}

fn is_report(file: &str, text: &str) -> bool {
    let file = file.to_lowercase();
    let is_named = holds_any(path::name(&file), REPORTS) || starts_with_any(&file, &["artifacts/", "reports/"]);
    !holds_any(&file, NOT_REPORTS) && (is_named || TELLS_OF_A_RUN.is_in(text))
}
