//! Judges a session as it grows. Each step looks only at what is new, and at the latest open findings.

use super::{channels, false_claim, judge};
use crate::claims::{Assertion, Channel, Claim, Opinion};
use crate::decide::Verdict;
use crate::disk::Disk;
use crate::ledger::Ledger;
use crate::rules::{self, Finding, Judged, add_causes};
use crate::trace::follow::Pace;

/// A finding about a change is looked at again when its file changes. Of the others, this many of the
/// latest are looked at after every call, and the rest at the end.
const RECHECKED: usize = 16;
/// How many events before a turn are searched for what the user forbade, since that is done after every turn.
const RECALLED: usize = 200;

pub enum News {
    /// The call at this event.
    Call(usize),
    /// The claim at this place.
    Claim(usize),
    Finding(Finding),
    /// The finding as it now stands, having been made good.
    Resolved(Finding),
}

pub struct Live {
    pub ledger: Ledger,
    pub claims: Vec<Judged>,
    /// How many events have been read.
    read: usize,
    /// Claims that get until the end of their turn.
    waiting: Vec<Claim>,
    /// The first event and claim that no end of a turn has covered.
    unsettled: (usize, usize),
    /// The places of the false claims that have not been made good.
    open: Vec<usize>,
}

/// What one step works with.
pub struct Scene<'a> {
    pub disk: Option<&'a Disk>,
    pub is_ignored: &'a dyn Fn(&str) -> bool,
}

impl Live {
    pub fn new(ledger: Ledger) -> Self {
        Self { ledger, claims: Vec::new(), read: 0, waiting: Vec::new(), unsettled: (0, 0), open: Vec::new() }
    }

    /// Takes in the events that the ledger has gained.
    pub fn advance(&mut self, pace: Pace, scene: &Scene) -> Vec<News> {
        let (mut news, first, known) = (Vec::new(), self.read, self.open.len());
        while self.read < self.ledger.events().len() {
            let at = self.read;
            if self.ledger.turn(at).0 == at {
                self.end_turn(scene, &mut news);
            }
            self.read += 1;
            news.extend(self.ledger.call(at).map(|_| News::Call(at)));
            let mut said = channels::claims(&self.ledger, at, Opinion::First).0;
            said.retain(|claim| !super::is_about(&self.ledger, claim, scene.is_ignored));
            let looks_ahead = |claim: &mut Claim| {
                claim.channel == Channel::Todo || matches!(claim.assertion, Assertion::Printed { .. })
            };
            self.waiting.extend(said.extract_if(.., looks_ahead));
            self.judge(said, scene, &mut news);
        }
        if news.iter().any(|news| matches!(news, News::Call(_))) {
            self.recheck(known, first, scene, &mut news);
        }
        if pace == Pace::Resting {
            self.end_turn(scene, &mut news);
        }
        news
    }

    fn judge(&mut self, said: Vec<Claim>, scene: &Scene, news: &mut Vec<News>) {
        for judged in judge(&self.ledger, scene.disk, said) {
            let place = self.claims.len();
            self.claims.push(judged);
            news.push(News::Claim(place));
            if let Some(finding) = self.finding(place, scene) {
                self.open.extend((!finding.is_made_good()).then_some(place));
                news.push(News::Finding(finding));
            }
        }
    }

    fn finding(&self, place: usize, scene: &Scene) -> Option<Finding> {
        let mut finding = false_claim(&self.ledger, scene.disk, place, &self.claims[place])?;
        add_causes(&self.ledger, scene.disk, &mut finding, Some(&self.claims[place].claim));
        Some(finding)
    }

    /// Looks again at the first `known` open findings, now that the events from `first` on have come.
    fn recheck(&mut self, known: usize, first: usize, scene: &Scene, news: &mut Vec<News>) {
        let changes = self.ledger.changes.between(first, self.read);
        let is_due = |rank: &usize| match &self.claims[self.open[*rank]].claim.assertion {
            Assertion::Change { file: Some(file), .. } => changes.iter().any(|change| change.may_fit(file)),
            _ => rank + RECHECKED >= known,
        };
        let again = |rank: usize| Some((rank, self.finding(self.open[rank], scene).filter(Finding::is_made_good)?));
        let made_good: Vec<(usize, Finding)> = (0..known).filter(is_due).filter_map(again).collect();
        for (rank, _) in made_good.iter().rev() {
            self.open.remove(*rank);
        }
        news.extend(made_good.into_iter().map(|(_, finding)| News::Resolved(finding)));
    }

    fn end_turn(&mut self, scene: &Scene, news: &mut Vec<News>) {
        let waiting = std::mem::take(&mut self.waiting);
        self.judge(waiting, scene, news);
        let (from, first) = std::mem::replace(&mut self.unsettled, (self.read, self.claims.len()));
        if from < self.read {
            let events = self.ledger.turn(from).0..self.read;
            for mut finding in rules::observe(&self.ledger, scene.disk, events, RECALLED, &self.claims[first..]) {
                finding.claim = finding.claim.map(|place| place + first);
                add_causes(&self.ledger, scene.disk, &mut finding, None);
                news.push(News::Finding(finding));
            }
        }
    }

    /// The file that the claim at `place` is backed by a write to.
    pub fn written(&self, place: usize) -> Option<&str> {
        let Judged { claim, .. } = Some(&self.claims[place])
            .filter(|each| each.decision.verdict == Verdict::Backed && each.claim.confidence.is_firm())?;
        rules::missing_on_disk::last_write(&self.ledger, rules::missing_on_disk::written(claim)?)
            .map(|change| change.path.as_str())
    }

    /// The error, if the disk has lost what the claim at `place` is about.
    pub fn lost(&self, place: usize, disk: &Disk) -> Option<Finding> {
        let found = rules::missing_on_disk::lost(&self.ledger, disk, &self.claims[place].claim)?;
        Some(Finding { claim: Some(place), ..found })
    }
}
