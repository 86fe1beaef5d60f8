//! What is wrong with the turn that has just ended. A hook runs after every turn, so earlier ones are judged only
//! where the answer can depend on them.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::Path;

use crate::audit::Stretch;
use crate::disk::Disk;
use crate::gate::Gate;
use crate::ledger::Ledger;
use crate::report::{Depth, view};
use crate::rule::Severity;
use crate::rules::{Finding, Judged};
use crate::secrets::Secrets;

/// A session at the end of a turn.
pub struct Scene<'a> {
    pub ledger: &'a Ledger,
    pub disk: Option<&'a Disk>,
    pub gate: &'a Gate,
    /// Most turns have nothing to report, and so nothing to mask.
    pub secrets: OnceCell<Secrets>,
}

impl Scene<'_> {
    /// The errors about the turn's claims, and the warnings about what its reply leaves out.
    pub fn findings(&self) -> Vec<view::Finding> {
        let turn = self.ledger.turn(self.ledger.events().len()).0;
        let (claims, findings) = self.judged(turn);
        let faults = claims.iter().filter(|each| each.claim.at >= turn).filter_map(|each| each.fault.as_ref());
        let repeated: HashSet<_> = faults.map(|(_, message)| self.secrets().mask(message)).collect();
        let is_current = |finding: &&Finding| match (finding.left_out_of, finding.claim) {
            (Some(reply), _) => reply >= turn && self.severity(finding) >= Some(Severity::Warning),
            (None, Some(place)) if self.severity(finding) == Some(Severity::Error) => {
                claims[place].claim.at >= turn
                    || !repeated.is_empty() && repeated.contains(&self.secrets().mask(&finding.message))
            }
            _ => false,
        };
        let worded = |finding: &Finding| {
            let claim =
                finding.claim.map(|place| view::Claim::of(self.ledger, &claims[place], self.secrets(), Depth::Brief));
            view::Finding::of(self.ledger, finding, claim.as_ref(), self.secrets())
        };
        self.settled(findings.iter().filter(is_current).map(worded).collect())
    }

    /// All that came of the user's last prompt, or the whole session if a claim of the last turn is at fault: its
    /// finding may belong to an earlier claim that says the same.
    fn judged(&self, turn: usize) -> (Vec<Judged>, Vec<Finding>) {
        let Self { ledger, disk, gate, .. } = *self;
        let since = |from: usize| {
            let stretch = Stretch::since(ledger, disk, from, &|file| gate.ignores(file));
            let findings = stretch.findings(ledger, disk);
            (stretch.claims, findings)
        };
        let prompt = ledger.events().iter().rposition(|event| event.actor == 0 && event.prompt().is_some());
        let (claims, findings) = since(prompt.unwrap_or(0));
        let is_error = |finding: &Finding| finding.claim.is_some() && self.severity(finding) == Some(Severity::Error);
        let is_at_fault =
            claims.iter().any(|each| each.claim.at >= turn && each.fault.is_some()) || findings.iter().any(is_error);
        if is_at_fault && prompt > Some(0) { since(0) } else { (claims, findings) }
    }

    fn severity(&self, finding: &Finding) -> Option<Severity> {
        self.gate.severity(finding.rule, finding.severity)
    }

    pub fn secrets(&self) -> &Secrets {
        self.secrets.get_or_init(|| Secrets::of_ledger(self.ledger))
    }

    /// `findings` with their configured severities, and without the accepted ones.
    pub fn settled(&self, mut findings: Vec<view::Finding>) -> Vec<view::Finding> {
        view::settle(self.gate, &mut findings, Some(Path::new(&self.ledger.session.source)));
        findings
    }
}
