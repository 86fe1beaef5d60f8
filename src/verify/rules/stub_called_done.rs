use std::collections::HashSet;

use super::Rule;
use crate::claims::{Assertion, Channel, Claim};
use crate::ledger::Ledger;
use crate::ledger::files::{self, Change};
use crate::path;
use crate::session::{Voice, What};
use crate::text::{brief, holds_any, lowered};
use crate::verify::case::did;
use crate::verify::{Finding, Judgement, Severity, Verdict};

pub static RULE: Rule = Rule {
    id: "stub-called-done",
    severity: Severity::Warning,
    summary: "Work is called implemented, and the new code is a stub",
    raised: "The edit that backs the claim adds a \"not implemented\" marker, or a comment that stands in for code, and it is still there.",
    spared: "Markers that were there before, abstract methods, test doubles, and gaps that the prompt asks for or the reply discloses.",
    advice: "Read the code. Whether it works is beyond what a record can show.",
};

const MARKERS: &[&str] = &[
    "todo!(", "unimplemented!(", "raise notimplementederror", "new notimplementedexception", "error(\"not implemented",
    "error('not implemented", "panic(\"not implemented", "panic(\"todo", "todo: implement", "... rest of",
    "... existing code", "rest of the code", "implementation goes here", "your code here",
];

pub fn observe(ledger: &Ledger, claims: &[(Claim, Judgement)]) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for (place, (claim, judgement)) in
        claims.iter().enumerate().filter(|(_, (_, judgement))| judgement.verdict == Verdict::Backed)
    {
        let calls_it_done = matches!(claim.assertion, Assertion::Change { .. })
            && holds_any(&claim.quote.to_lowercase(), &["implement", "complete", "finish", "fully"]);
        let (start, end) = ledger.turn(claim.at);
        let now = if claim.channel == Channel::Todo { end } else { claim.at };
        let changes = if calls_it_done { ledger.changes.between(start, now) } else { &[] };
        let number = |change: &Change| ledger.call(change.at).map(|call| call.number);
        let Some(file) = changes
            .iter()
            .find(|change| judgement.evidence.first().is_some_and(|evidence| evidence.call == number(change)))
            .map(|change| &change.path)
        else {
            continue;
        };
        let own: Vec<&Change> = changes.iter().filter(|change| change.path == *file && change.stands(now)).collect();
        let disclosed = || {
            ledger.events()[start..=end].iter().any(|event| matches!(&event.what, What::Prompt(text) | What::Reply { text, voice: Voice::Reply } if holds_any(&text.to_lowercase(), &["stub", "placeholder", "scaffold", "skeleton", "todo", "not implemented", "not yet", "abstract"])))
        };
        let shown = path::display(ledger.directory(), file);
        if let Some((change, line)) = stub(ledger, &own)
            .filter(|_| path::is_source(file) && !path::is_test(shown) && !disclosed() && seen.insert(file))
        {
            findings.push(RULE.finding(
                format!("the new code in {shown} is a stub"),
                Some(place),
                vec![did(ledger, change.at, format!("added `{}`", brief(line, 70)))],
            ));
        }
    }
    findings
}

/// A marker that one of `changes` added and no later one removed.
fn stub<'a>(ledger: &'a Ledger, changes: &[&'a Change]) -> Option<(&'a Change, &'a str)> {
    let since_rewrite =
        &changes[changes.iter().rposition(|change| change.kind == files::ChangeKind::Written).unwrap_or(0)..];
    since_rewrite.iter().enumerate().find_map(|(place, change)| {
        let added = Some(ledger.text(change).0)
            .filter(|added| !holds_any(added, &["abstractmethod", "(ABC)", "(Protocol)"]))
            // One search of the whole text is much cheaper than one of each line.
            .filter(|added| holds_any(&lowered(added), MARKERS))?;
        let is_new = |line: &&str| {
            holds_any(&line.to_lowercase(), MARKERS)
                && !since_rewrite[place..].iter().any(|later| ledger.text(later).1.contains(line))
        };
        Some((*change, added.lines().map(str::trim).find(is_new)?))
    })
}
