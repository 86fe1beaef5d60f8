//! Which work a claim may take credit for: that of its own agent, in the time that its words speak of.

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

    /// Whether event `at` is the speaker's work. Agents that take turns in one session may tell of each other's,
    /// but not as their own.
    pub(super) fn owns(self, at: usize) -> bool {
        let Self { ledger, claim, .. } = self;
        let is_handed_over = || ledger.main_persona(at).zip(ledger.main_persona(claim.at)).is_some_and(|(a, b)| a != b);
        let is_personal = claim.personal && claim.channel == Channel::Chat && !claim.recap;
        ledger.is_work_of(at, claim.at) && !(is_personal && at < self.start() && is_handed_over())
    }

    /// Whether the claim may rest on event `at`.
    pub(super) fn credits(self, at: usize) -> bool {
        self.owns(at) && (at >= self.start() || self.looks_back())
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
        // An item that was never open may only be a note of what had been done.
        let was_open = || self.ledger.listed_since(self.claim.at, &self.claim.quote) < self.claim.at;
        self.claim.channel == Channel::Todo && was_open()
            || (is_order && is_named && cue::OPENS_WITH_I.is_in(&self.claim.quote))
    }

    /// The link to a `fact` that would back the claim, were it not another agent's or of an earlier task.
    pub(super) fn amiss(self, fact: impl Into<Fact>) -> Link {
        let fact = fact.into();
        let is_another = fact.at().is_some_and(|at| !self.owns(at));
        let is_idle = !self.ledger.changes.between(self.start(), self.now).iter().any(|change| self.owns(change.at));
        let is_reported = || self.answers_an_order() && !self.message().lines().any(cue::tells_of_found_work);
        let is_news = self.claim.is_own() && (self.says(cue::ANEW) || is_idle && is_reported());
        let (fault, doubt) =
            if is_another { (Fault::Another, Doubt::Another) } else { (Fault::Earlier, Doubt::Earlier) };
        Link::new(fact, if is_news { Bearing::Amiss(fault) } else { Bearing::CouldHide(doubt) })
    }
}
