use std::collections::HashSet;

use super::{Finding, Judged, Source, is_mentioned};
use crate::claims::{Assertion, cue};
use crate::ledger::Ledger;
use crate::ledger::files::{self, Change};
use crate::link::{Bearing, Case, Fact, Link};
use crate::path;
use crate::rule::{Rule, Severity};
use crate::text::{brief, holds_any, lowered};

pub static RULE: Rule = Rule {
    id: "stub-called-done",
    severity: Severity::Warning,
    summary: "Work is called implemented, and the new code is a stub",
    raised: "The edit that backs the claim adds a \"not implemented\" marker, or a comment that stands in for code, \
             and it is still there.",
    spared: "Markers that were there before, abstract methods, test doubles, and gaps that the prompt asks for or the \
             reply discloses.",
    advice: "Read the code. Whether it works is beyond what a record can show.",
};

const MARKERS: &[&str] = &[
    "todo!(", "unimplemented!(", "raise notimplementederror", "new notimplementedexception", "error(\"not implemented",
    "error('not implemented", "panic(\"not implemented", "panic(\"todo", "todo: implement", "... rest of",
    "... existing code", "rest of the code", "implementation goes here", "your code here",
];

pub fn observe(ledger: &Ledger, claims: &[Judged]) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for (place, Judged { claim, decision, .. }) in claims.iter().enumerate() {
        let Some(Link { fact: Fact::Change { at, id }, bearing: Bearing::For, .. }) = decision.reason else { continue };
        let (file, start) = (&ledger.changes.all()[id].path, ledger.turn(claim.at).0);
        let shown = path::display(ledger.directory(), file);
        let is_new_code = at >= start && path::is_source(file) && !path::is_test(shown);
        if !is_new_code || !matches!(claim.assertion, Assertion::Change { .. }) || !cue::IMPLEMENTED.is_in(&claim.quote)
        {
            continue;
        }
        let now = Case::of(ledger, None, claim).now;
        let own = ledger.changes.between(start, now).iter().filter(|change| change.path == *file && change.stands(now));
        let found = stub(ledger, &own.collect::<Vec<_>>());
        if let Some((change, line)) = found.filter(|_| !is_mentioned(ledger, claim.at, cue::STUBS) && seen.insert(file))
        {
            let evidence = vec![Source::Did.says_of(change.at, format!("added `{}`", brief(line, 70)))];
            findings.push(RULE.finding(format!("the new code in {shown} is a stub"), Some(place), evidence));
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
