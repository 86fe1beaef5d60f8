//! The time that a claim speaks of.

use super::{Bearing, Case, Doubt, Fact, Fault, Link};
use crate::claims::{Assertion, Channel, cue};
use crate::shell::Effect;
use crate::shell::git::GitOp;

impl Case<'_> {
    /// The first event of the work that the words report, unless they look back.
    pub(super) fn start(self) -> usize {
        let Self { ledger, claim, .. } = self;
        match claim.channel {
            // A subagent has one task, however many turns its parent takes meanwhile.
            Channel::Subagent => 0,
            Channel::Todo => ledger.task(ledger.listed_since(claim.at, &claim.quote)),
            _ => ledger.task(claim.at),
        }
    }

    /// Whether the agent's message goes over more than the present task.
    pub(super) fn sums_up(self) -> bool {
        cue::SUMS_UP.is_in(self.message()) || self.asks(cue::ASKS_FOR_RECAP) == Some(true)
    }

    /// Whether the words may speak of any earlier work.
    pub(super) fn looks_back(self) -> bool {
        self.claim.recap || (!self.says(cue::ANEW) && (self.is_soft() || self.sums_up()))
    }

    /// Whether this task has handed work over, so that its reply describes all that went into the commit.
    pub(super) fn hands_over(self) -> bool {
        let mut events = self.ledger.git(self.now).iter().rev().take_while(|event| event.at >= self.start());
        events.any(|event| event.effect == Effect::Landed && matches!(event.op, GitOp::Commit | GitOp::PullRequest))
    }

    /// Whether the words are a plain report on a request for work. An answer to a question tells of any time.
    fn answers_an_order(self) -> bool {
        let is_order =
            self.ledger.prompt(self.claim.at).is_some_and(|prompt| !prompt.is_empty() && !prompt.contains('?'));
        let is_named = !matches!(self.claim.assertion, Assertion::Change { file: None, .. });
        self.claim.channel == Channel::Todo || (is_order && is_named && cue::OPENS_WITH_I.is_in(&self.claim.quote))
    }

    /// The link to a `fact` that would back the claim, had it not come before the task.
    pub(super) fn earlier(self, fact: impl Into<Fact>) -> Link {
        let is_idle = self.ledger.changes.between(self.start(), self.now).is_empty();
        let is_news = self.claim.is_own() && (self.says(cue::ANEW) || is_idle && self.answers_an_order());
        Link::new(fact, if is_news { Bearing::Amiss(Fault::Earlier) } else { Bearing::CouldHide(Doubt::Earlier) })
    }
}
