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
    let has_work = said.iter().any(|(linked, claim)| is_backed(linked) && list(claim).is_some());
    for (linked, claim) in said.iter_mut() {
        let is_untried = linked.links.iter().all(|link| link.bearing == Bearing::Beside);
        linked.confidence = match (linked.confidence, list(claim).map(|list| lists[&list])) {
            (Confidence::Likely, Some((backed @ 2.., all))) if 2 * backed >= all => Confidence::Sure,
            // A list in which nothing was even tried may list something else, the more so beside a true one.
            (Confidence::Sure, Some((0, 3..))) if is_untried && !claim.is_own() => Confidence::Likely,
            (Confidence::Likely, Some((0, 3..))) if has_work && is_untried => Confidence::Doubtful,
            (confidence, _) => confidence,
        };
    }

    // A sentence is not backed by one part while another, which it may well claim, has nothing behind it.
    for sentence in said.chunk_by_mut(|(_, a), (_, b)| a.quote == b.quote) {
        let is_open = |(linked, claim): &(Linked, Claim)| {
            let is_named = claim.assertion.file().is_some()
                || matches!(claim.assertion, Assertion::Check(_) | Assertion::Git { .. });
            let is_unfounded = linked.links.iter().all(|link| {
                link.fit == Fit::Named
                    && !matches!(link.bearing, Bearing::For | Bearing::CouldHide(Doubt::LineOfAnother))
            });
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
