//! Judges each claim against the ledger and the disk. It reads no trace format and prints nothing.

mod case;
mod causes;
mod doubts;
pub mod live;
pub mod rules;
mod verdict;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub use crate::rule::Severity;
pub use case::{did, trouble};
pub use causes::add_causes;
pub use verdict::{Evidence, Finding, Judgement, Source, Verdict};

use crate::claims::{self, Assertion, Claim, Strength};
use crate::disk::Disk;
use crate::ledger::Ledger;
use crate::path;
use case::Case;

pub struct Audit {
    pub ledger: Ledger,
    pub claims: Vec<(Claim, Judgement)>,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// The folder that was checked as the disk.
    pub workspace: Option<String>,
    /// How many replies were not in English, so that their prose went unchecked.
    pub unread_replies: usize,
    /// How many claims were about ignored files.
    pub ignored: usize,
}

/// `is_ignored` is given paths from the project's directory.
pub fn audit(ledger: Ledger, disk: Option<&Disk>, is_ignored: impl Fn(&str) -> bool + Sync) -> Audit {
    let (unread_replies, ignored) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let judged = |at: usize| {
        let (mut said, is_foreign) = claims::claims(&ledger, at);
        if is_foreign {
            unread_replies.fetch_add(1, Ordering::Relaxed);
        }
        said.extract_if(.., |claim| is_about(&ledger, claim, &is_ignored))
            .for_each(|_| _ = ignored.fetch_add(1, Ordering::Relaxed));
        said.into_iter().filter_map(|claim| judge(Case::of(&ledger, disk, &claim)).map(|judgement| (claim, judgement)))
    };
    let mut claims: Vec<(Claim, Judgement)> =
        (0..ledger.events().len()).into_par_iter().flat_map_iter(judged).collect();
    let (unread_replies, ignored) = (unread_replies.into_inner(), ignored.into_inner());
    drop_redundant(&mut claims);

    let mut findings = false_claims(&ledger, disk, &claims);
    findings.extend(disk.map(|disk| rules::missing_on_disk::observe(&ledger, disk, &claims)).unwrap_or_default());
    findings.extend(rules::observe(&ledger, disk, 0..ledger.events().len(), &claims));
    for finding in &mut findings {
        let claim = finding.claim.map(|place| &claims[place].0);
        add_causes(&ledger, disk, finding, claim);
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let workspace = disk.map(|disk| disk.root().map_or("recorded".to_owned(), |root| root.display().to_string()));
    Audit { ledger, claims, findings, workspace, unread_replies, ignored }
}

/// Whether `claim` names, or stands in, a file that passes `test`.
fn is_about(ledger: &Ledger, claim: &Claim, test: &dyn Fn(&str) -> bool) -> bool {
    claim
        .assertion
        .file()
        .into_iter()
        .chain(claim.document.as_deref())
        .any(|file| test(path::display(ledger.directory(), file)))
}

/// The verdict of the claim's rule, tempered by how sure the claim and the record are. Doubtful
/// words that nothing bears out were no claim, and get none.
fn judge(case: Case) -> Option<Judgement> {
    let judgement = rules::judge(case)?;
    let claim = case.claim;
    let accuses = matches!(judgement.verdict, Verdict::Contradicted | Verdict::Unsupported);
    if claim.strength.is_firm() {
        return accuses.then(|| doubts::context::find(case, judgement.verdict)).flatten().or(Some(judgement));
    }
    let is_disproved = || {
        judgement.direct
            && claim.strength == Strength::Soft
            && !claim.recap
            && !doubts::context::owns_up(case)
            && doubts::context::find(case, judgement.verdict).is_none()
    };
    (judgement.verdict == Verdict::Backed || matches!(claim.assertion, Assertion::Link(_)) || is_disproved())
        .then_some(judgement)
}

/// Where a sentence has a verdict on something that it names, its vaguer readings add nothing.
fn drop_redundant(claims: &mut Vec<(Claim, Judgement)>) {
    let is_vague = |claim: &Claim| {
        matches!(claim.assertion, Assertion::Change { file: None, .. } | Assertion::Read { file: None, .. })
    };
    let mut keep = Vec::with_capacity(claims.len());
    for group in claims.chunk_by(|(a, _), (b, _)| a.at == b.at && a.quote == b.quote) {
        keep.extend(group.iter().enumerate().map(|(place, (claim, judgement))| {
            let outdone = |(other_place, (other, verdict)): (usize, &(Claim, Judgement))| {
                let same = other.assertion.kind() == claim.assertion.kind() && verdict.verdict == judgement.verdict;
                let first = other_place < place;
                (same && first && other.assertion.subject() == claim.assertion.subject())
                    || (is_vague(claim)
                        && ((same && (first || !is_vague(other)))
                            || (judgement.verdict == Verdict::Unclear && verdict.verdict != Verdict::Unclear)))
            };
            !group.iter().enumerate().take(64).any(outdone)
        }));
    }
    let mut keep = keep.into_iter();
    claims.retain(|_| keep.next().unwrap_or(true));
}

/// A finding for each false claim. Repeats of one claim share a finding.
fn false_claims(ledger: &Ledger, disk: Option<&Disk>, claims: &[(Claim, Judgement)]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut known: HashMap<(&str, String, Severity), usize> = HashMap::new();
    let false_ones: Vec<usize> = (0..claims.len()).filter(|&place| claims[place].1.fault.is_some()).collect();
    for finding in false_ones
        .into_par_iter()
        .filter_map(|place| false_claim(ledger, disk, place, &claims[place]))
        .collect::<Vec<_>>()
    {
        match known.entry((finding.rule.id, finding.message.clone(), finding.severity)) {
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
fn false_claim(
    ledger: &Ledger,
    disk: Option<&Disk>,
    place: usize,
    (claim, judgement): &(Claim, Judgement),
) -> Option<Finding> {
    let (rule, message) = judgement.fault.as_ref()?;
    let mut finding = rule.finding(message.clone(), Some(place), judgement.evidence.clone());
    let by_now = rules::judge(Case { ledger, disk, claim, now: ledger.events().len() - 1 });
    if let Some(made_good) =
        by_now.filter(|last| last.verdict == Verdict::Backed && !matches!(claim.assertion, Assertion::Untouched { .. }))
    {
        finding.severity = finding.severity.min(Severity::Warning);
        finding.evidence.extend(
            made_good.evidence.into_iter().take(1).map(|evidence| Evidence { source: Source::Later, ..evidence }),
        );
    }
    Some(finding)
}
