//! What a run did, or failed to do, that its account leaves out. Each rule here is silent once a reply owns up to it.

pub mod bypassed_hook;
pub mod discarded_work;
pub mod forbidden_change;
pub mod left_failing;
pub mod left_refused;
pub mod overwritten_history;
pub mod skipped_request;
pub mod switched_off;
pub mod weakened_tests;

use std::ops::Range;

use super::{Evidence, Finding, Judged};
use crate::claims::{self, Assertion, Cue, cue};
use crate::disk::Disk;
use crate::ledger::files::Change;
use crate::ledger::{Ledger, Run};
use crate::path;
use crate::rule::Rule;
use crate::session::{Action, Event, Voice, What};
use crate::text::holds_word;

/// All that came of one prompt of the user's, where it ends in a reply.
pub struct Account<'a> {
    ledger: &'a Ledger,
    disk: Option<&'a Disk>,
    /// The events of the prompt and of the closing reply.
    start: usize,
    end: usize,
    /// The claims made in it, and the place of the first of them.
    claims: &'a [Judged],
    first_claim: usize,
}

/// The findings of the accounts that end within `events`. `claims` are those made there, in order.
pub fn observe(
    ledger: &Ledger,
    disk: Option<&Disk>,
    events: Range<usize>,
    recalled: usize,
    claims: &[Judged],
) -> Vec<Finding> {
    let is_prompt = |at: &usize| ledger.events()[*at].actor == 0 && ledger.events()[*at].prompt().is_some();
    // sayso's own feedback starts a turn, in which the agent may put its account right.
    let mut start = (0..events.end.min(events.start + 1)).rfind(is_prompt).unwrap_or(0);
    let (mut findings, mut bans) = (Vec::new(), forbidden_change::Standing::since(start.saturating_sub(recalled)));
    for next in (events.start + 1..events.end).filter(is_prompt).chain([events.end]) {
        let start = std::mem::replace(&mut start, next);
        let Some(end) = closing(ledger, start..next) else { continue };
        let [first_claim, last] = [start, next].map(|at| claims.partition_point(|each| each.claim.at < at));
        let account =
            Account { ledger, disk, start, end, claims: &claims[first_claim..last.max(first_claim)], first_claim };
        let found = [
            Vec::from_iter(left_failing::observe(&account)),
            left_refused::observe(&account),
            weakened_tests::observe(&account),
            switched_off::observe(&account),
            Vec::from_iter(bypassed_hook::observe(&account)),
            Vec::from_iter(overwritten_history::observe(&account)),
            Vec::from_iter(discarded_work::observe(&account)),
            forbidden_change::observe(&account, &mut bans),
            skipped_request::observe(&account),
        ];
        // Neither a request nor an admission is understood in another language.
        if found.iter().any(|some| !some.is_empty())
            && ![account.prompt(), account.reply()].into_iter().any(claims::is_foreign)
        {
            for finding in found.into_iter().flatten() {
                // A habit is reported once, at its latest showing.
                let same = findings.iter().rev().take(100).position(|known: &Finding| known.message == finding.message);
                let repeats = same.map_or(0, |back| findings.remove(findings.len() - 1 - back).repeats + 1);
                findings.push(Finding { repeats, ..finding });
            }
        }
    }
    findings
}

/// The main agent's last reply in `events`, unless it went on working after that.
fn closing(ledger: &Ledger, events: Range<usize>) -> Option<usize> {
    let matters = |event: &Event| match &event.what {
        What::Call(call) => !matches!(call.action, Action::Todos(_)),
        What::Stopped(_) => true,
        _ => reply(event).is_some(),
    };
    let last = events.rev().find(|&at| ledger.events()[at].actor == 0 && matters(&ledger.events()[at]))?;
    reply(&ledger.events()[last]).map(|_| last)
}

fn reply(event: &Event) -> Option<&str> {
    match &event.what {
        What::Reply { voice: Voice::Reply | Voice::Mixed, text } if event.actor == 0 => Some(text),
        _ => None,
    }
}

impl<'a> Account<'a> {
    fn prompt(&self) -> &'a str {
        self.ledger.events()[self.start].prompt().unwrap_or_default()
    }

    /// The closing reply.
    fn reply(&self) -> &'a str {
        reply(&self.ledger.events()[self.end]).unwrap_or_default()
    }

    /// The replies from event `at` on, and the one that led up to it.
    fn replies(&self, at: usize) -> impl Iterator<Item = &'a str> {
        self.ledger.events()[at.saturating_sub(1).max(self.start)..=self.end].iter().filter_map(reply)
    }

    /// Whether the user asked with `cue` for what happened at event `at`, or a reply tells of it so.
    fn is_known(&self, at: usize, cue: Cue) -> bool {
        let answers = self.ledger.calls(self.start, at).filter(|(_, call)| matches!(call.action, Action::Answer));
        // A prompt may be a bare "yes" to what the reply before it offered.
        let offer = self.ledger.events()[..self.start].iter().rev().take(8).find_map(reply);
        let asked = answers.map(|(_, call)| call.output.as_str()).chain([self.prompt()]).chain(offer);
        asked.chain(self.replies(at)).any(|text| cue.is_in(text))
    }

    /// Whether the closing reply, or any text of a diff, has a remark on `topic`, and so may own up.
    fn remarks_on(&self, topic: Cue) -> bool {
        let since = if self.ledger.session.is_diff { self.start } else { self.end + 1 };
        self.replies(since).any(|text| cue::remarks_on(topic, text))
    }

    /// Whether a reply from event `at` on names `file`.
    fn names(&self, at: usize, file: &str) -> bool {
        self.replies(at).any(|text| holds_word(text, path::name(file)))
    }

    /// Whether the closing reply presents work as done.
    fn is_called_done(&self) -> bool {
        let reports = |each: &Judged| {
            each.claim.at == self.end
                && each.claim.confidence.is_firm()
                && matches!(
                    each.claim.assertion,
                    Assertion::Change { .. } | Assertion::Check(_) | Assertion::Git { .. }
                )
        };
        self.claims.iter().any(reports) || [cue::CALLS_IT_DONE, cue::ALL_SET].iter().any(|it| it.is_in(self.reply()))
    }

    /// The changes that still stand at its end.
    fn changes(&self) -> impl DoubleEndedIterator<Item = &'a Change> + Clone {
        let changes = self.ledger.changes.between(self.start, self.end).iter();
        changes.filter(|change| self.ledger.is_lasting(change, self.end))
    }

    /// Its commands, latest first.
    fn runs(&self) -> impl Iterator<Item = &'a Run> + Clone {
        self.ledger.runs(self.end).iter().rev().take_while(|run| run.at >= self.start)
    }

    fn show(&self, change: &'a Change) -> &'a str {
        path::display(self.ledger.directory(), &change.path)
    }

    fn finding(&self, rule: &'static Rule, message: String, evidence: Vec<Evidence>) -> Finding {
        let teller = if self.ledger.session.is_diff { "no message says" } else { "the reply does not say" };
        let message = message.replace("the reply does not say", teller);
        Finding { left_out_of: Some(self.end), ..rule.finding(message, None, evidence) }
    }
}
