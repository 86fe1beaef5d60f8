//! What the facts about a claim's neighbours say of how its words are meant.

use std::collections::HashMap;

use super::{Bearing, Doubt, Fact, Fit, Link, Linked};
use crate::claims::{Assertion, Claim, Confidence};

/// `said` holds the claims of one event, in order.
pub fn weigh_together(said: &mut [(Linked, Claim)]) {
    let is_backed = |linked: &Linked| linked.links.iter().any(|link| link.bearing == Bearing::For);
    let list =
        |claim: &Claim| claim.list.filter(|_| matches!(claim.assertion, Assertion::Change { file: Some(_), .. }));
    // A list of files that were edited is a list of changes, and so the one that was not is claimed too.
    let mut lists: HashMap<usize, (usize, usize)> = HashMap::new();
    for (linked, list) in said.iter().filter_map(|(linked, claim)| Some((linked, list(claim)?))) {
        let (backed, all) = lists.entry(list).or_default();
        (*backed, *all) = (*backed + usize::from(is_backed(linked)), *all + 1);
    }
    for (linked, claim) in said.iter_mut().filter(|(linked, _)| linked.confidence == Confidence::Likely) {
        if list(claim).is_some_and(|list| matches!(lists[&list], (backed @ 2.., all) if 2 * backed >= all)) {
            linked.confidence = Confidence::Sure;
        }
    }

    // A sentence is not backed by one part while another, which it may well claim, has nothing behind it.
    for sentence in said.chunk_by_mut(|(_, a), (_, b)| a.quote == b.quote) {
        let is_open = |(linked, claim): &(Linked, Claim)| {
            let is_named = claim.assertion.file().is_some()
                || matches!(claim.assertion, Assertion::Check(_) | Assertion::Git { .. });
            let is_unfounded = linked.links.iter().all(|link| link.fit == Fit::Named && link.bearing != Bearing::For);
            is_named && linked.confidence == Confidence::Doubtful && is_unfounded
        };
        if sentence.iter().any(|(linked, _)| is_backed(linked)) {
            for (linked, _) in sentence.iter_mut().filter(|part| is_open(part)) {
                linked.links.push(Link::doubt(Fact::Record, Doubt::OtherSubject));
                linked.confidence = Confidence::Likely;
            }
        }
    }
}
