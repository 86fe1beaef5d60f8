//! Takes a session through the core: what was said, what bears on it, the decision, and the findings.

mod channels;
pub mod live;
mod second;
pub mod work;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub use channels::{long_replies, statements};

use crate::claims::{Assertion, Claim, Command, Opinion};
use crate::decide::{Verdict, decide};
use crate::disk::Disk;
use crate::ledger::Ledger;
use crate::link::{self, Case, Linked};
use crate::path;
use crate::rule::Severity;
use crate::rules::{self, Evidence, Finding, Judged};
use crate::secrets::Secrets;
use work::Work;

/// How many events have their claims gathered at once. Gathering holds each claim twice.
const BATCH: usize = 4096;

pub struct Audit {
    pub ledger: Ledger,
    pub claims: Vec<Judged>,
    /// Worst first.
    pub findings: Vec<Finding>,
    pub work: Work,
    /// What a report on it must mask.
    pub secrets: Secrets,
    /// The folder that was checked as the disk.
    pub workspace: Option<String>,
    /// How many replies were not in English, so that their prose went unchecked.
    pub unread_replies: usize,
    /// How many claims were about ignored files.
    pub ignored: usize,
}

/// What was said in the last stretch of a session, or in all of it.
pub struct Stretch {
    events: Range<usize>,
    pub claims: Vec<Judged>,
    unread_replies: usize,
    ignored: usize,
}

/// `is_ignored` is given paths from the project's directory.
pub fn audit(ledger: Ledger, disk: Option<&Disk>, is_ignored: impl Fn(&str) -> bool + Sync) -> Audit {
    let stretch = Stretch::since(&ledger, disk, 0, &is_ignored);
    // The rules go through the turns in order, and the search for secrets keeps the other cores busy meanwhile.
    let ((findings, work), secrets) =
        rayon::join(|| (stretch.findings(&ledger, disk), Work::of(&ledger)), || Secrets::of_ledger(&ledger));
    let workspace = disk.map(|disk| disk.root().map_or("recorded".to_owned(), |root| root.display().to_string()));
    let Stretch { claims, unread_replies, ignored, .. } = stretch;
    Audit { ledger, claims, findings, work, secrets, workspace, unread_replies, ignored }
}

impl Stretch {
    /// From event `from` on, which is a prompt or the first. Its claims are held against the whole ledger.
    pub fn since(
        ledger: &Ledger,
        disk: Option<&Disk>,
        from: usize,
        is_ignored: &(dyn Fn(&str) -> bool + Sync),
    ) -> Self {
        let (events, unread_replies, ignored) = (from..ledger.events().len(), AtomicUsize::new(0), AtomicUsize::new(0));
        let judged = |at: usize| {
            let (mut said, is_foreign) = channels::claims(ledger, at, Opinion::First);
            if is_foreign {
                unread_replies.fetch_add(1, Ordering::Relaxed);
            }
            for _ in said.extract_if(.., |claim| is_about(ledger, claim, is_ignored)) {
                ignored.fetch_add(1, Ordering::Relaxed);
            }
            judge(ledger, disk, said)
        };
        let mut claims = Vec::with_capacity(events.len());
        for start in events.clone().step_by(BATCH) {
            let batch = (start..events.end.min(start + BATCH)).into_par_iter().with_max_len(64);
            claims.par_extend(batch.flat_map_iter(judged));
        }
        Self { events, claims, unread_replies: unread_replies.into_inner(), ignored: ignored.into_inner() }
    }

    /// What is wrong there, worst first.
    pub fn findings(&self, ledger: &Ledger, disk: Option<&Disk>) -> Vec<Finding> {
        let Self { events, claims, .. } = self;
        let mut findings = false_claims(ledger, disk, claims);
        findings
            .extend(disk.iter().flat_map(|disk| rules::missing_on_disk::observe(ledger, disk, events.start, claims)));
        findings.extend(rules::observe(ledger, disk, events.clone(), usize::MAX, claims));
        for finding in &mut findings {
            rules::add_causes(ledger, disk, finding, finding.claim.map(|place| &claims[place].claim));
        }
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        findings
    }
}

/// Whether `claim` names, or stands in, a file that passes `test`.
fn is_about(ledger: &Ledger, claim: &Claim, test: &dyn Fn(&str) -> bool) -> bool {
    let mut files = claim.assertion.file().into_iter().chain(claim.document.as_deref());
    files.any(|file| test(path::display(ledger.directory(), file)))
}

/// The claims among `said` that get a verdict, each with it.
fn judge(ledger: &Ledger, disk: Option<&Disk>, said: Vec<Claim>) -> Vec<Judged> {
    let mut claims = verdicts(ledger, disk, said);
    second::confirm(ledger, disk, &mut claims);
    claims
}

/// The same, going by one reading.
fn verdicts(ledger: &Ledger, disk: Option<&Disk>, said: Vec<Claim>) -> Vec<Judged> {
    let linked = |mut claim: Claim| {
        claim.assertion.file_mut().into_iter().for_each(|file| *file = ledger.spelling(file));
        Some((link::links(Case::of(ledger, disk, &claim))?, claim))
    };
    let mut linked: Vec<(Linked, Claim)> = said.into_iter().filter_map(linked).collect();
    link::weigh::together(&mut linked);
    let judged = |(linked, claim): (Linked, Claim)| Some(rules::explain(ledger, claim, decide(linked)?));
    let mut claims = linked.into_iter().filter_map(judged).collect();
    drop_redundant(&mut claims);
    claims
}

/// Where a sentence has a verdict on something that it names, its vaguer readings add nothing. And it takes the
/// verdict of its worst part: of three files that it says were changed, two do not make it backed.
fn drop_redundant(claims: &mut Vec<Judged>) {
    let is_vague = |each: &Judged| match &each.claim.assertion {
        Assertion::Change { file, .. } | Assertion::Read { file, .. } => file.is_none(),
        Assertion::Ran { command, .. } => !matches!(command, Command::Literal(_)),
        _ => false,
    };
    let outdoes = |other: &Judged, is_earlier: bool, each: &Judged| {
        let ((theirs, their), (ours, our)) =
            [other, each].map(|one| (&one.claim.assertion, one.decision.verdict)).into();
        let is_alike = theirs.kind() == ours.kind() && their == our;
        (is_alike && is_earlier && theirs.subject() == ours.subject())
            || is_vague(each) && is_alike && (is_earlier || !is_vague(other))
            || theirs.kind() == ours.kind() && our == Verdict::Backed && their != our && !is_vague(other)
            || is_vague(each) && our == Verdict::Unclear && their != Verdict::Unclear
            || *ours == Assertion::Works && their.is_false()
    };
    let mut keep = Vec::with_capacity(claims.len());
    for sentence in claims.chunk_by(|a, b| a.claim.at == b.claim.at && a.claim.quote == b.claim.quote) {
        let others = || sentence.iter().enumerate().take(64);
        let is_kept = |(place, each)| !others().any(|(at, other)| outdoes(other, at < place, each));
        keep.extend(sentence.iter().enumerate().map(is_kept));
    }
    let mut keep = keep.into_iter();
    claims.retain(|_| keep.next().unwrap_or(true));
}

/// A finding for each false claim. Claims with one message share it, unless their occasions differ.
fn false_claims(ledger: &Ledger, disk: Option<&Disk>, claims: &[Judged]) -> Vec<Finding> {
    let all =
        claims.par_iter().enumerate().with_min_len(64).filter_map(|(at, each)| false_claim(ledger, disk, at, each));
    let mut findings: Vec<Finding> = Vec::new();
    let mut known: HashMap<(&str, String, Severity, Option<usize>), usize> = HashMap::new();
    for finding in all.collect::<Vec<_>>() {
        match known.entry((finding.rule.id, finding.message.clone(), finding.severity, finding.occasion)) {
            Entry::Occupied(first) => findings[*first.get()].repeats += 1,
            Entry::Vacant(slot) => {
                slot.insert(findings.len());
                findings.push(finding);
            }
        }
    }
    findings
}

/// The finding about the claim at `place`, if it is false. One that is true by now is only a warning.
fn false_claim(ledger: &Ledger, disk: Option<&Disk>, place: usize, judged: &Judged) -> Option<Finding> {
    let ((rule, message), claim) = (judged.fault.as_ref()?, &judged.claim);
    let mut finding = rule.finding(message.clone(), Some(place), judged.evidence.clone());
    finding.severity =
        judged.decision.severity.map(|own| if rule.severity == Severity::Note { rule.severity } else { own })?;
    // A file that was never written is one fault, in however many turns it is claimed.
    let refuted_at = judged.decision.reason.as_ref().and_then(|link| link.fact.at());
    finding.occasion = refuted_at.or(claim.assertion.file().is_none().then(|| ledger.task(claim.at)));
    let by_now = link::links(Case { ledger, disk, claim, now: ledger.events().len() - 1 }).and_then(decide);
    let can_be_mended = !matches!(claim.assertion, Assertion::Untouched { .. });
    let reason = by_now.filter(|last| last.verdict == Verdict::Backed && can_be_mended).and_then(|last| last.reason);
    if let Some(later) = reason.filter(|link| link.fact.at() > Some(claim.at)) {
        finding.severity = finding.severity.min(Severity::Warning);
        finding.evidence.push(Evidence::Later(later));
    }
    Some(finding)
}
