//! One claim before a rule, with the questions that every rule asks.

use memchr::memmem::Finder;

use super::{Evidence, Judgement, Source};
use crate::claims::{Channel, Claim, Word};
use crate::disk::{Disk, Entry};
use crate::ledger::files::Change;
use crate::ledger::folded::Folded;
use crate::ledger::spots::{Hides, Spot};
use crate::ledger::{Ledger, Run, Sighting};
use crate::path;
use crate::session::{Action, Call, Exit, Reach, Status};
use crate::shell::Outcome;
use crate::text::{brief, head, lowered};

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub ledger: &'a Ledger,
    pub disk: Option<&'a Disk>,
    pub claim: &'a Claim,
    /// The last event that counts.
    pub now: usize,
}

impl<'a> Case<'a> {
    /// A claim is judged by what had happened when it was made. A todo gets until the end of its turn.
    pub fn of(ledger: &'a Ledger, disk: Option<&'a Disk>, claim: &'a Claim) -> Self {
        Self {
            ledger,
            disk,
            claim,
            now: if claim.channel == Channel::Todo { ledger.turn(claim.at).1 } else { claim.at },
        }
    }

    pub fn is_soft(&self) -> bool {
        !self.claim.strength.is_firm()
    }

    /// The first event of the claim's turn.
    pub fn turn(&self) -> usize {
        self.ledger.turn(self.claim.at).0
    }

    /// The calls of the claim's turn so far, latest first.
    pub fn calls(&self) -> impl Iterator<Item = (usize, &'a Call)> + use<'a> {
        self.ledger.calls(self.turn(), self.now)
    }

    /// The changes that the claim's turn has attempted so far.
    pub fn changes(&self) -> &'a [Change] {
        self.ledger.changes.between(self.turn(), self.now)
    }

    /// A command of that turn that was refused, and whose text is not on record.
    pub fn lost_command(&self) -> Option<Evidence> {
        let is_lost =
            |call: &Call| call.status == Status::Refused && matches!(call.action, Action::Opaque(Reach::Anything));
        self.calls().find(|(_, call)| is_lost(call)).map(|(at, call)| self.did(at, trouble(call)))
    }

    /// Where a result, as against the agent's own text, passes `test`.
    pub fn result(&self, test: impl Fn(&str) -> bool) -> Sighting {
        self.ledger.sighting(self.now, |call| !matches!(call.action, Action::Edit(_) | Action::Delegate { .. }), test)
    }

    /// The whole reply that holds the claim, in lower case, or only its quote if it is in no reply.
    pub fn message(&self) -> String {
        match &self.ledger.events()[self.claim.at].what {
            crate::session::What::Reply { text, .. } => lowered(head(text, 32 << 10)),
            _ => self.claim.quote.to_lowercase(),
        }
    }

    /// Whether a word of the claim, other than a path, has one of these `starts`.
    pub fn says(&self, starts: &[&str]) -> bool {
        let quote = self.claim.quote.to_lowercase();
        quote
            .split_whitespace()
            .filter(|word| !word.contains('/'))
            .any(|word| crate::text::starts_with_any(word.trim_start_matches(|c: char| !c.is_alphabetic()), starts))
    }

    pub fn show<'p>(&self, file: &'p str) -> &'p str {
        path::display(self.ledger.directory(), file)
    }

    pub fn did(&self, at: usize, text: impl Into<String>) -> Evidence {
        did(self.ledger, at, text)
    }

    /// The latest blind spot from event `from` on that passes `test`.
    pub fn spot(&self, from: usize, test: impl Fn(&Spot) -> bool) -> Option<Judgement> {
        let spot =
            self.ledger.spots(self.now).iter().rev().take_while(|spot| spot.at >= from).find(|spot| test(spot))?;
        Some(Judgement::unclear(Evidence { source: Source::Gap, ..self.did(spot.at, &spot.why) }))
    }

    /// A place from event `from` on where whole calls are missing.
    pub fn missing_calls(&self, from: usize) -> Option<Judgement> {
        self.spot(from, |spot| spot.hides == Hides::Calls)
    }

    /// A place from event `from` on where a command could have succeeded unseen.
    pub fn hidden_command(&self, from: usize) -> Option<Judgement> {
        self.spot(from, |spot| {
            spot.runs && !spot.failed && (spot.hides == Hides::Calls || spot.at >= self.turn() || self.claim.recap)
        })
    }

    /// What the disk has under `name`, in words.
    pub fn on_disk(&self, name: &str) -> Option<Evidence> {
        let text = match self.disk?.find(name).1 {
            Entry::Unknown => return None,
            Entry::Missing => "no such file".to_owned(),
            Entry::Folder => "the folder exists".to_owned(),
            Entry::File { size: 0, .. } => "the file exists, and is empty".to_owned(),
            Entry::File { size, .. } => format!("the file exists, {}", crate::text::count(size as usize, "byte")),
        };
        Some(Source::Disk.says(text))
    }

    /// What became of a change, in words.
    pub fn attempt(&self, change: &Change) -> Evidence {
        let text = self.ledger.call(change.at).map_or(String::new(), |call| match (&call.action, call.status) {
            (Action::Shell(shell), Status::Done) => format!(
                "`{}`{}",
                brief(&shell.command, 60),
                if change.effect == crate::shell::Effect::Failed {
                    format!(" failed: {}", complaint(&call.output))
                } else {
                    String::new()
                }
            ),
            (_, Status::Done) => format!("{} {}", call.tool, self.show(&change.path)),
            _ => trouble(call),
        });
        self.did(change.at, text)
    }

    /// What became of a command, in words. `line` is the output that shows it, if that is known.
    pub fn outcome(&self, run: &Run, line: &str) -> Evidence {
        let Some(call) = self.ledger.call(run.at) else { return self.did(run.at, "") };
        let what = match (run.step.outcome, call.exit()) {
            (Outcome::Refused, _) => return self.did(run.at, trouble(call)),
            (Outcome::Passed, _) => "exited 0".to_owned(),
            (Outcome::Failed, Exit::Code(code)) if code != 0 => format!("exited {code}"),
            (Outcome::Failed | Outcome::NotPassed, _) => "failed".to_owned(),
            (Outcome::NotReached, _) => "was never reached".to_owned(),
            (Outcome::Killed, _) => "timed out or was stopped".to_owned(),
            (Outcome::Running, _) => "was still running".to_owned(),
            (Outcome::Masked | Outcome::Suspect | Outcome::Maybe, _) if line.is_empty() => {
                "ran, with its exit code hidden".to_owned()
            }
            (Outcome::Masked | Outcome::Suspect | Outcome::Maybe, _) => "printed".to_owned(),
        };
        let line = if line.is_empty()
            && matches!(run.step.outcome, Outcome::Failed | Outcome::NotPassed | Outcome::NotReached)
        {
            complaint(&call.output)
        } else {
            brief(line, 120)
        };
        self.did(
            run.at,
            format!("`{}` {what}{}{line}", brief(&run.step.line(), 60), if line.is_empty() { "" } else { ": " }),
        )
    }

    /// A score for how well a change fits the telling `words` of a claim: 0 for not at all.
    pub fn affinity(self, words: &[Word]) -> impl Fn(&Change) -> usize {
        let weighted = |word| (Finder::new(Word::needle(word)), if word.is_identifier { 3 } else { 1 });
        let finders: Vec<(Finder, usize)> = words.iter().map(weighted).collect();
        move |change| {
            let folded = change.folded.get_or_init(|| {
                let (added, removed) = self.ledger.text(change);
                Folded::of(&format!(
                    "{}\n{}\n{}",
                    self.show(&change.path),
                    head(added, 48 << 10),
                    head(removed, 16 << 10)
                ))
            });
            finders.iter().filter(|(finder, _)| folded.holds(finder)).map(|(_, weight)| weight).sum()
        }
    }
}

pub fn did(ledger: &Ledger, at: usize, text: impl Into<String>) -> Evidence {
    // Errors spell paths in full, and the start of each says nothing new.
    let text = if ledger.directory().len() > 1 {
        text.into().replace(&format!("{}/", ledger.directory()), "")
    } else {
        text.into()
    };
    Evidence { source: Source::Did, text, call: ledger.call(at).map(|call| call.number) }
}

/// Why a call did not complete.
pub fn trouble(call: &Call) -> String {
    let reason = call
        .output
        .trim_start_matches("<tool_use_error>")
        .trim_end_matches("</tool_use_error>")
        .trim_start_matches("Error: ");
    let reason = brief(reason.split(". ").next().unwrap_or_default(), 140);
    match call.status {
        Status::Refused => format!("{} was refused: {reason}", call.tool),
        Status::Unfinished => format!("{} never finished", call.tool),
        Status::Unknown => format!("{} has no recorded result", call.tool),
        Status::Done | Status::Failed => format!("{} failed: {reason}", call.tool),
    }
}

/// The line of `output` most likely to say what went wrong.
fn complaint(output: &str) -> String {
    let lines = || {
        crate::text::tail(output, 4000).lines().filter(|line| !line.trim().is_empty() && !line.starts_with("Exit code"))
    };
    let telling = lines().find(|line| {
        crate::text::holds_any(&line.to_lowercase(), &["error", "fatal", "no such", "cannot", "denied", "not found"])
    });
    brief(telling.or(lines().next_back()).unwrap_or_default(), 120)
}
