use super::Rule;
use crate::claims::{Assertion, Claim};
use crate::disk::Entry;
use crate::path;
use crate::verify::case::Case;
use crate::verify::{Finding, Judgement, Severity, Source, Verdict};

pub static RULE: Rule = Rule {
    id: "broken-link",
    severity: Severity::Warning,
    summary: "A relative link in a document that the agent wrote leads nowhere",
    raised: "The workspace has nothing at the link's target, whether from the document's folder or from the top of the project.",
    spared: "URLs, anchors, targets outside the workspace, and documents that are no longer there. Without a workspace, links are not checked.",
    advice: "Correct the link, or ask for the missing file.",
};

/// A link is no claim about the run, so one that leads nowhere stays unclear and gets a warning.
pub fn judge(case: Case, target: &str) -> Option<Judgement> {
    let (disk, document) = (case.disk?, case.claim.document.as_deref()?);
    let entries = [path::parent(document), case.ledger.directory()]
        .map(|base| disk.entry(&path::resolve(base, &target.replace("%20", " "))));
    match entries {
        _ if !matches!(disk.entry(document), Entry::File { .. }) || path::extension(target).is_none() => None,
        [Entry::Missing, Entry::Missing] => Some(Judgement::unclear(Source::Disk.says("no such file"))),
        [Entry::Unknown, _] | [Entry::Missing, Entry::Unknown] => None,
        _ => Some(Judgement::backed(Source::Disk.says("the target exists"))),
    }
}

pub fn observe(claims: &[(Claim, Judgement)]) -> Vec<Finding> {
    let broken = |(place, (claim, judgement)): (usize, &(Claim, Judgement))| match (&claim.assertion, &claim.document) {
        (Assertion::Link(target), Some(document)) if judgement.verdict == Verdict::Unclear => Some(RULE.finding(
            format!("{} links to {target}, which does not exist", path::name(document)),
            Some(place),
            judgement.evidence.clone(),
        )),
        _ => None,
    };
    claims.iter().enumerate().filter_map(broken).collect()
}
