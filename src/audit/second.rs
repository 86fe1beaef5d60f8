//! Each network misreads some sentences, but seldom the same ones. So no claim is accused on the word of one alone.

use std::collections::HashMap;

use super::{channels, verdicts};
use crate::claims::Opinion;
use crate::disk::Disk;
use crate::ledger::Ledger;
use crate::rule::Severity;
use crate::rules::{self, Judged};

/// Holds each accusation among `claims` against the second network's reading of the same sentence.
pub fn confirm(ledger: &Ledger, disk: Option<&Disk>, claims: &mut [Judged]) {
    let is_accused = |each: &Judged| each.decision.severity.is_some();
    for said in claims.chunk_by_mut(|a, b| a.claim.at == b.claim.at).filter(|said| said.iter().any(is_accused)) {
        let mut worst: HashMap<String, Option<Severity>> = HashMap::new();
        for each in verdicts(ledger, disk, channels::claims(ledger, said[0].claim.at, Opinion::Second).0) {
            let known = worst.entry(each.claim.quote).or_default();
            *known = each.decision.severity.max(*known);
        }
        for each in said.iter_mut().filter(|each| is_accused(each)) {
            let second = worst.get(&each.claim.quote).copied().flatten();
            *each = rules::explain(ledger, each.claim.clone(), each.decision.seconded(second, each.claim.personal));
        }
    }
}
