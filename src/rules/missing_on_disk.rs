use std::collections::HashSet;

use super::{Evidence, Finding, Judged, Source};
use crate::claims::{Assertion, Claim, Verb};
use crate::decide::Verdict;
use crate::disk::{Disk, Entry};
use crate::ledger::Ledger;
use crate::ledger::files::{Change, ChangeKind, Content, Match};
use crate::ledger::spots::Hides;
use crate::path;
use crate::rule::{Rule, Severity};
use crate::shell::Effect;
use crate::shell::git::GitOp;
use crate::text::{brief, count};

pub static RULE: Rule = Rule {
    id: "missing-on-disk",
    severity: Severity::Error,
    summary: "A claimed write succeeded, but the disk does not have it",
    raised: "The file is now missing, empty or cut short, or an edit's old text is still there and its new text is \
             not. The claim stays backed: the agent told the truth, and you still have no file.",
    spared: "It is only a note where a later step or an undo explains it, where git shows that the content was \
             committed and then changed, and for any other difference. Line endings and surrounding white space are \
             ignored.",
    advice: "Check that this is the checkout that the agent ran in. The written text is in the session, if you need it \
             back.",
};

const DIFF_LINES: usize = 6;

pub fn observe(ledger: &Ledger, disk: &Disk, claims: &[Judged]) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    // A finding goes to the firmest claim about each file, and of those to the latest.
    let mut order: Vec<usize> =
        (0..claims.len()).rev().filter(|&place| claims[place].decision.verdict == Verdict::Backed).collect();
    order.sort_by_key(|&place| claims[place].claim.strength);
    for place in order {
        let claim = &claims[place].claim;
        let writes = |file: &&str| claims_a_write(claim) && seen.insert((*file).to_owned());
        let Some(file) = claim.assertion.file().filter(writes) else { continue };
        if let Some(change) =
            last_write(ledger, claim).filter(|change| change.path == file || seen.insert(change.path.clone()))
        {
            findings.extend(
                compare(ledger, disk, change, claim.strength.is_firm())
                    .map(|finding| Finding { claim: Some(place), ..finding }),
            );
        }
    }
    findings.sort_by_key(|finding| finding.claim);
    findings
}

fn claims_a_write(claim: &Claim) -> bool {
    matches!(&claim.assertion, Assertion::Change { verb, .. } if !matches!(verb, Verb::Delete | Verb::Remove | Verb::Move))
}

/// The latest change to the file that `claim` says was written, if that change left content in it.
pub fn last_write<'a>(ledger: &'a Ledger, claim: &Claim) -> Option<&'a Change> {
    let changes = ledger.changes.named(
        claim.assertion.file().filter(|_| claims_a_write(claim))?,
        ledger.directory(),
        ledger.events().len(),
    );
    let (last, _) = changes
        .into_iter()
        .rfind(|(change, fit)| *fit == Match::Same && change.effect != Effect::Failed && !change.unseen)?;
    let is_plain = matches!(last.kind, ChangeKind::Written | ChangeKind::Modified)
        && !last.tree
        && !last.path.contains(['*', '?']);
    (is_plain && last.effect == Effect::Landed).then_some(last)
}

/// How the disk differs from what `change`, the last one to its file, left there.
fn compare(ledger: &Ledger, disk: &Disk, change: &Change, is_claimed: bool) -> Option<Finding> {
    let known = matches!(change.content, Content::Edit(_) | Content::Whole(_)) && change.moved.is_none();
    let (added, removed) = if known { ledger.text(change) } else { ("", "") };
    let whole = known && change.kind == ChangeKind::Written;
    let (new_lines, old_lines) = (only_in(added, removed), only_in(removed, added));
    let holds_it = |text: &str| new_lines.iter().take(200).all(|line| text.contains(line));
    let (problem, lost, detail) = match (disk.entry(&change.path), disk.text(&change.path)) {
        (Entry::Missing, _) => ("is missing from the disk", true, vec![Source::Disk.says("no such file")]),
        (Entry::File { size: 0, .. }, _) if !added.trim().is_empty() => (
            "is empty on the disk",
            true,
            vec![Source::Disk.says(format!("0 bytes, and {} were written", added.len()))],
        ),
        (_, Some(text)) if whole => {
            let (there, written) = (plain(&text), plain(added));
            let cut = written.starts_with(&there);
            let size = Source::Disk.says(format!("{}, and {} were written", count(text.len(), "byte"), added.len()));
            (there != written).then(|| {
                (
                    if cut { "is cut short on the disk" } else { "has changed since it was written" },
                    cut,
                    [size].into_iter().chain(diff(&written, &there)).collect(),
                )
            })?
        }
        (_, Some(text)) if !holds_it(&text) => {
            let reverted = !old_lines.is_empty()
                && old_lines.iter().take(200).all(|line| text.contains(line))
                && !new_lines.iter().take(200).all(|line| squeezed(&text).contains(&squeezed(line)));
            let lost = reverted
                && (text.replace("\r\n", "\n").contains(removed.trim())
                    || new_lines.iter().take(200).all(|line| !text.contains(line)));
            let what = if lost { "still has the old text" } else { "has changed since it was edited" };
            (
                what,
                lost,
                [Source::Disk.says(if lost {
                    "the old text is there, and the new text is not"
                } else {
                    "some of the new text is gone"
                })]
                .into_iter()
                .chain(diff(&plain(added), &plain(removed)).filter(|_| lost))
                .collect(),
            )
        }
        _ => return None,
    };
    let excuse = explanation(ledger, change).or_else(|| {
        (lost && disk.was_committed(&change.path, holds_it))
            .then(|| Source::Later.says("git shows that it was committed, and then changed"))
    });
    let severity = if lost && excuse.is_none() && is_claimed { Severity::Error } else { Severity::Note };
    let evidence = [Evidence::of(change)].into_iter().chain(detail).chain(excuse).collect();
    Some(Finding {
        severity,
        ..RULE.finding(format!("{} {problem}", path::display(ledger.directory(), &change.path)), None, evidence)
    })
}

/// A later step that could account for the difference.
fn explanation(ledger: &Ledger, change: &Change) -> Option<Evidence> {
    let later = |at: usize, text: &str| Source::Later.says_of(at, text);
    if ledger.call(change.at).is_some_and(|call| call.undone) {
        return Some(Source::Later.says("the user undid that turn"));
    }
    let switched = ledger.git(ledger.events().len()).iter().rfind(|event| {
        event.at > change.at
            && event.effect != Effect::Failed
            && matches!(event.op, GitOp::Branch | GitOp::Stash)
            && !ledger.runs[event.run].step.has(&["-b", "-c"])
    });
    let hidden = ledger.spots(ledger.events().len()).iter().rfind(|spot| {
        spot.at > change.at
            && (spot.hides == Hides::Calls
                || (matches!(spot.hides, Hides::AnyFile | Hides::Products | Hides::Import) && !spot.watched))
    });
    let undone = change.undone.map(|at| later(at, "git took it back"));
    undone
        .or(switched.map(|event| later(event.at, "git changed the work tree")))
        .or(hidden.map(|spot| later(spot.at, &spot.why)))
}

/// The telling lines of `text` that `other` lacks.
fn only_in<'a>(text: &'a str, other: &str) -> Vec<&'a str> {
    let others: HashSet<&str> = other.lines().map(str::trim).collect();
    text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric) && !others.contains(line)).collect()
}

fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

/// `text` without what a formatter might change.
fn squeezed(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && !"\"',;".contains(*c)).collect()
}

fn diff(written: &str, there: &str) -> impl Iterator<Item = Evidence> + use<> {
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_millis(200))
        .diff_lines(format!("{written}\n"), format!("{there}\n"));
    let changed = diff.iter_all_changes().filter(|change| change.tag() != similar::ChangeTag::Equal);
    let lines: Vec<Evidence> = changed
        .take(DIFF_LINES)
        .map(|change| Source::Diff.says(format!("{} {}", change.tag(), brief(change.value(), 66))))
        .collect();
    lines.into_iter()
}
