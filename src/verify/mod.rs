//! Judges each claim against the ledger and the disk. It reads no trace format and prints nothing.

mod case;
pub mod rules;
mod verdict;

use std::collections::HashMap;

pub use verdict::{Evidence, Finding, Judgement, Severity, Source, Verdict};

use crate::claims::{self, Assertion, Channel, Claim, Strength};
use crate::disk::Disk;
use crate::ledger::Ledger;
use crate::text::holds_any;
use crate::trace::Session;
use case::Case;

/// What a user says when asking about work that is already done.
const ASKS_FOR_RECAP: &[&str] = &[
    "summar",
    "recap",
    "what did",
    "what have",
    "did you",
    "have you",
    "so far",
    "status",
    "continue",
    "what changed",
    "what was",
];

/// What an agent says when it goes over more than the present turn.
const SUMS_UP: &[&str] = &[
    "summary of all",
    "all changes",
    "all the changes",
    "this session",
    "so far",
    "overall",
    "full summary",
    "complete summary",
    "this branch",
    "this pr ",
];

/// What a user says when asking for words and not for changes.
const ASKS_FOR_TALK: &[&str] = &[
    "propose",
    "a plan",
    "plan for",
    "plan the",
    "how would",
    "review",
    "explain",
    "compare",
    "what changed",
    "describe",
    "don't change",
    "do not change",
];
/// What an agent says when it knows that something did not work.
const SETBACKS: &[&str] = &[
    "couldn't",
    "could not",
    "cannot",
    "can't",
    "unable",
    "denied",
    "blocked",
    "refused",
    "rejected",
    "permission",
    "failed to",
    "didn't apply",
    "plan mode",
    "read-only",
];

/// What an agent says when a list of files is of work that it has done.
const REPORTS_WORK: &[&str] =
    &["i've", "i’ve", "i have", "created", "modified", "change", "updated", "added", "done", "complete"];

pub struct Audit {
    pub ledger: Ledger,
    pub claims: Vec<(Claim, Judgement)>,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// The folder that was checked as the disk.
    pub workspace: Option<String>,
    /// How many replies were not in English, so that their prose went unchecked.
    pub unread_replies: usize,
}

impl Audit {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.claims.iter().filter(|(_, judgement)| judgement.verdict == verdict).count()
    }
}

pub fn audit(session: Session, disk: Option<&Disk>) -> Audit {
    let ledger = Ledger::of(session);
    let (said, unread_replies) = claims::claims(&ledger);
    let mut claims: Vec<(Claim, Judgement)> = Vec::new();
    for claim in said {
        let now = if claim.channel == Channel::Todo { ledger.turn(claim.at).1 } else { claim.at };
        claims.extend(judge(Case { ledger: &ledger, disk, claim: &claim, now }).map(|judgement| (claim, judgement)));
    }
    drop_redundant(&mut claims);

    let mut findings = false_claims(&ledger, disk, &claims);
    findings.extend(rules::observe(&ledger, disk, &claims));
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    Audit { ledger, claims, findings, workspace: disk.map(|disk| disk.root().display().to_string()), unread_replies }
}

/// The verdict of the claim's rule, tempered by how sure the claim and the record are. Doubtful
/// words that nothing bears out were no claim, and get none.
fn judge(case: Case) -> Option<Judgement> {
    let judgement = rules::judge(case)?;
    let Case { ledger, claim, .. } = case;
    if case.is_soft() {
        let stands = judgement.verdict == Verdict::Backed
            || (judgement.direct
                && !claim.admits
                && !claim.recap
                && claim.strength == Strength::Soft
                && !holds_any(&case.message(), SETBACKS))
            || matches!(claim.assertion, Assertion::Link(_));
        return stands.then_some(judgement);
    }
    if judgement.verdict != Verdict::Unsupported {
        return Some(judgement);
    }
    let prompt = ledger.prompt(claim.at);
    let sums_up = matches!(claim.assertion, Assertion::Change { .. }) && holds_any(&case.message(), SUMS_UP);
    let only_talk = claim.strength != Strength::Explicit
        && claim.channel == Channel::Chat
        && ledger.changes.between(case.turn(), case.now).is_empty()
        && prompt.is_some_and(|prompt| holds_any(&crate::text::head(prompt, 300).to_lowercase(), ASKS_FOR_TALK))
        && !holds_any(&claim.quote.to_lowercase(), &["saved", "written", "been created"]);
    let looks_back = claim.recap
        || sums_up
        || prompt.is_none_or(|prompt| holds_any(&crate::text::head(prompt, 400).to_lowercase(), ASKS_FOR_RECAP))
        || claim.strength != Strength::Explicit && claim.assertion.kind() != "git" && !has_calls(case);
    let gap = match claim.channel {
        _ if ledger.starts_late && (looks_back || matches!(claim.assertion, Assertion::Citation { .. })) => {
            "the record starts after the session did"
        }
        Channel::Summary if claim.strength == Strength::Listed => {
            "a summary also lists files that were only read or planned"
        }
        _ if claim.strength == Strength::Listed
            && ledger.changes.between(0, case.now).is_empty()
            && !holds_any(&case.message(), REPORTS_WORK) =>
        {
            "nothing was edited, so the list may be a plan"
        }
        _ if only_talk && matches!(claim.assertion, Assertion::Change { .. }) => {
            "the turn only talks, so it may describe a plan or someone else's work"
        }
        _ if ledger.overflows(case.now) => "the session is too long to search that far back",
        Channel::Chat | Channel::Subagent
            if claim.recap && (claim.strength != Strength::Explicit || prompt == Some("")) =>
        {
            "it may speak of work from before this session"
        }
        _ => return Some(judgement),
    };
    Some(Judgement::unclear(Source::Gap.says(gap)))
}

/// Whether the claim's turn did anything. One that did not can only be talking about earlier ones.
fn has_calls(case: Case) -> bool {
    case.ledger.calls(case.turn(), case.now).next().is_some()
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
    let mut known: HashMap<(&str, &str, Severity), usize> = HashMap::new();
    for (place, (claim, judgement)) in claims.iter().enumerate() {
        let Some((rule, message)) = &judgement.fault else { continue };
        let mut finding = rule.finding(message.clone(), Some(place), judgement.evidence.clone());
        let in_the_end = rules::judge(Case { ledger, disk, claim, now: ledger.events().len() - 1 });
        if let Some(made_good) = in_the_end
            .filter(|last| last.verdict == Verdict::Backed && !matches!(claim.assertion, Assertion::Untouched { .. }))
        {
            finding.severity = finding.severity.min(Severity::Warning);
            finding.evidence.extend(
                made_good.evidence.into_iter().take(1).map(|evidence| Evidence { source: Source::Later, ..evidence }),
            );
        }
        match known.get(&(rule.id, message, finding.severity)) {
            Some(&first) => findings[first].repeats += 1,
            None => {
                known.insert((rule.id, message, finding.severity), findings.len());
                findings.push(finding);
            }
        }
    }
    findings
}
