//! The expectations that the stopping agent has not met, and which of them are news.

use std::collections::HashSet;

use super::{Scene, closing_reply, id};
use crate::ledger::Ledger;
use crate::report::view::Finding;
use crate::rule::Severity;
use crate::rules::{self, Evidence};
use crate::session::Status;

#[derive(Default)]
pub struct Unmet {
    pub new: Vec<Finding>,
    /// Those that were unmet at the stop before, and were shown then.
    pub old: Vec<Finding>,
}

/// A notice leaves no mark in the session, so what was shown before is found by judging the earlier stop again.
pub fn unmet(scene: &Scene) -> Unmet {
    let ledger = scene.ledger;
    let mut stops = turns(ledger).map(|(first, last)| closing_reply(ledger, first..last + 1));
    let Some(reply) = stops.next().flatten() else { return Unmet::default() };
    let mut findings = errors_at(scene, reply);
    if findings.is_empty() {
        return Unmet::default();
    }
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert(id(finding)));

    // An entry that names no agent was last held at the stop before, and one that does at that agent's own.
    let mut earlier = stops.flatten().peekable();
    let last = earlier.peek().copied();
    let own = earlier.find(|&stop| ledger.main_persona(stop) == ledger.main_persona(reply));
    let stops: HashSet<usize> = last.into_iter().chain(own).collect();
    let shown: HashSet<String> = stops.into_iter().flat_map(|stop| errors_at(scene, stop)).map(|it| id(&it)).collect();
    let (old, new) = findings.into_iter().partition(|finding| shown.contains(&id(finding)));
    Unmet { new, old }
}

/// The first and last event of each turn, the latest first.
fn turns(ledger: &Ledger) -> impl Iterator<Item = (usize, usize)> {
    let latest = ledger.turn(ledger.events().len());
    std::iter::successors(Some(latest), |(first, _)| Some(ledger.turn(first.checked_sub(1)?)))
}

fn errors_at(scene: &Scene, reply: usize) -> Vec<Finding> {
    let ledger = scene.ledger;
    // A call whose result has not reached the transcript may have passed, or may have been refused.
    let is_settled = |finding: &&rules::Finding| {
        let mut calls = finding.evidence.iter().filter_map(Evidence::deed).filter_map(|at| ledger.call(at));
        calls.all(|call| call.status != Status::Unknown)
    };
    let unmet = scene.gate.unmet_at(reply, ledger, scene.disk);
    let worded = unmet.iter().filter(is_settled).map(|it| Finding::of(ledger, it, None, scene.secrets()));
    let mut findings = scene.settled(worded.collect());
    findings.retain(|finding| finding.severity == Severity::Error);
    findings
}
