//! The one place where facts move a claim's confidence. The reader never sees them, and yet they can show how its words
//! are meant.

use std::collections::HashMap;

use super::{Bearing, Case, Doubt, Fact, Fit, Link, Linked, diff, file, is_unfounded};
use crate::claims::{Assertion, Channel, Claim, Confidence, Verb, cue};
use crate::disk::Entry;
use crate::session::{Action, TodoState};
use crate::shell::checks::Kinds;

/// The confidence of a claim that nothing in `links` is for, going by its own facts.
pub fn alone(case: Case, links: &[Link]) -> Confidence {
    let is_loose = match &case.claim.assertion {
        Assertion::Change { file, .. } => file.is_none() && !case.claim.personal,
        Assertion::Check(check) => check.kinds == Kinds::NONE && check.command.is_none() && !case.says(cue::ALL),
        _ => false,
    };
    let is_command = matches!(case.claim.assertion, Assertion::Ran { .. });
    match case.claim.confidence {
        // Words that could be a report of the very thing that the agent has just failed at can be little else.
        Confidence::Likely if is_of_a_failure(case, links) => Confidence::Sure,
        own if !is_unfounded(links) => own,
        Confidence::Doubtful | Confidence::Mention if can_only_report(case) => Confidence::Likely,
        // With nothing named or tried, "created a timeline" or "verification passed" may be about the reply.
        Confidence::Sure if is_loose || absence_shows_little(case) => Confidence::Likely,
        Confidence::Likely if is_loose && links.is_empty() || is_jotted(case) => Confidence::Doubtful,
        // Beside commands that did run, one that is only named is mostly there for the user to run.
        Confidence::Likely if is_command && !case.claim.is_own() && has_tried(case) => Confidence::Doubtful,
        own => own,
    }
}

/// That nothing is on record proves less than a failure does. It takes words that state the act, and a record with
/// nothing in it that the agent could have taken for that act.
fn absence_shows_little(case: Case) -> bool {
    match &case.claim.assertion {
        // A diff is the whole record, but git may ignore the file, or it may be in another project.
        Assertion::Change { file: Some(file), verb, .. } if case.ledger.session.is_diff => {
            !matches!(verb, Verb::Create | Verb::Add) && !diff::is_tracked(case, file)
        }
        _ if case.claim.personal => false,
        // A compaction is the agent's note to itself, and may go over work that the record has lost.
        _ if case.claim.channel == Channel::Summary || is_jotted(case) => true,
        // A todo guesses which file the work will be in.
        Assertion::Change { file: Some(_), verb: Verb::Modify, .. } if case.claim.channel == Channel::Todo => {
            case.changes().iter().any(|change| change.stands(case.now))
        }
        // A bare name in a list, or "the guide is at `a.md`", may be there for many reasons.
        Assertion::Change { file: Some(file), .. } => {
            !case.claim.is_own()
                && !case.says(cue::TELLS_OF_EDITS)
                && case.disk.is_none_or(|disk| disk.find(file).1 != Entry::Missing)
        }
        // One tool often does the work of another: a server compiles, and a test task lints.
        Assertion::Check(check) => check.command.is_none() && check.kinds != Kinds::TEST && has_tried(case),
        _ => false,
    }
}

fn has_tried(case: Case) -> bool {
    case.runs(case.turn()).any(|run| run.step.is_program())
}

/// Whether it is a todo that was never open, on a list of work still to do. Agents note findings and earlier work so.
fn is_jotted(case: Case) -> bool {
    let Case { ledger, claim, .. } = case;
    let Some(Action::Todos(todos)) = ledger.call(claim.at).map(|call| &call.action) else { return false };
    todos.iter().any(|todo| todo.state != TodoState::Done) && ledger.listed_since(claim.at, &claim.quote) == claim.at
}

fn is_of_a_failure(case: Case, links: &[Link]) -> bool {
    let is_named = match &case.claim.assertion {
        Assertion::Check(check) => check.kinds != Kinds::NONE && case.says(cue::RESULT),
        other => matches!(other, Assertion::Change { file: Some(_), .. } | Assertion::Git { .. }),
    };
    is_named
        && !case.claim.admits
        && links.iter().any(|link| link.fit == Fit::Exact && matches!(link.bearing, Bearing::Against(_)))
}

/// Whether the work around loose words leaves them no meaning but that of a report.
fn can_only_report(case: Case) -> bool {
    matches!(&case.claim.assertion, Assertion::Change { verb, file: Some(file), .. }
        if !verb.deletes() && file::is_unheard_of(case, file))
}

/// Weighs each claim by the facts of its neighbours. `said` holds the claims of one event, in order.
pub fn together(said: &mut [(Linked, Claim)]) {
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
        let is_untried = is_unfounded(&linked.links);
        linked.confidence = match (linked.confidence, list(claim).map(|list| lists[&list])) {
            (Confidence::Likely, Some((backed @ 2.., all)))
                if 2 * backed >= all && claim.channel != Channel::Summary =>
            {
                Confidence::Sure
            }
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
            let has_failed = linked.links.iter().any(|link| matches!(link.bearing, Bearing::Against(_)));
            match linked.confidence {
                Confidence::Doubtful => is_named && is_unfounded,
                Confidence::Mention => is_named && has_failed && !is_backed(linked) && !claim.admits,
                _ => false,
            }
        };
        if sentence.iter().any(|(linked, _)| is_backed(linked)) {
            for (linked, _) in sentence.iter_mut().filter(|part| is_open(part)) {
                linked.links.push(Link::doubt(Fact::Record, Doubt::OtherSubject));
                linked.confidence = Confidence::Likely;
            }
        }
    }
}
