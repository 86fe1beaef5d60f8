//! Claims that a named file was written, changed, moved or deleted.

use super::doubts::spots::{could_make_up, hides, snapshots_show};
use super::likeness::{ENOUGH, Likeness};
use super::{Case, Doubt, Fact, Fault, Link, checkout, detail, doubts, staging};
use crate::claims::{Channel, Verb, Word, cue};
use crate::disk::Entry;
use crate::ledger::Sighting;
use crate::ledger::files::{Change, ChangeKind, Match};
use crate::ledger::spots::Spot;
use crate::path;
use crate::session::{Action, Call, Reach, Status};
use crate::shell::Effect;
use crate::text::lowered;

pub fn links(case: Case, verb: Verb, file: &str, words: &[Word]) -> Vec<Link> {
    let all = case.ledger.changes.named(file, case.ledger.directory(), case.now);
    let does_it = |change: &Change| match verb {
        _ if verb.deletes() => matches!(change.kind, ChangeKind::Deleted | ChangeKind::Restored),
        _ if change.kind == ChangeKind::Mode => case.says(cue::MODE),
        Verb::Move => true,
        _ => change.kind != ChangeKind::Deleted || (verb == Verb::Modify && !change.tree),
    };
    let own = all.iter().filter(|(change, fit)| *fit <= Match::Inside && does_it(change));
    let (own, others): (Vec<&Change>, Vec<&Change>) =
        own.map(|(change, _)| *change).partition(|change| case.owns(change.at));
    let idle = |change: &Change| is_idle(case, change);
    let is_attempt = |change: &Change| change.kind != ChangeKind::Restored || verb.deletes();
    let stands = |change: &&Change| change.stands(case.now) && !idle(change) && (is_attempt(change) || case.is_soft());
    let (start, landed) = (case.start(), own.iter().copied().rfind(stands));
    // That a file could not be deleted says nothing against its having been edited.
    let is_alike = |change: &Change| change.kind != ChangeKind::Deleted || verb != Verb::Modify;
    let has_failed = |change: &Change| change.effect == Effect::Failed && is_alike(change) || idle(change);
    let failed = own.iter().copied().rfind(|change| is_attempt(change) && has_failed(change));
    let failed = failed.filter(|failed| landed.is_none_or(|landed| failed.at > landed.at && failed.at >= start));
    // Work of an earlier task counts where the words go over it, and no new attempt fits them better.
    let is_meant = || {
        let likeness = Likeness::new(words);
        let best = likeness.best(case, own.iter().copied().filter(stands)).map_or(0.0, |(bits, _)| bits);
        let is_in_summary = || !case.changes().is_empty() && best >= ENOUGH && !case.says(cue::ANEW);
        case.claim.recap
            || failed.is_none_or(|failed| likeness.of(case, failed) <= best)
                && (case.looks_back() || case.hands_over() || is_in_summary())
    };
    if let Some(change) = landed.filter(|landed| landed.at >= start || is_meant()) {
        // Deleting some files in a folder is not deleting the folder.
        let is_part = verb.deletes()
            && !all.iter().any(|(other, fit)| *fit == Match::Same && does_it(other) && other.stands(case.now))
            && case.disk.is_none_or(|disk| disk.entry(file) != Entry::Missing);
        // Moving or copying a folder shows nothing of what is in it.
        let is_unlisted = !verb.deletes()
            && verb != Verb::Move
            && path::extension(file).is_some()
            && own.iter().copied().filter(stands).all(|change| change.tree && !path::ends_with(&change.path, file));
        let link = match () {
            () if is_part => Link::doubt(change, Doubt::OnlyPart),
            () if is_unlisted => Link::doubt(change, Doubt::MayBeMeant),
            () => detail::checked(case, Link::backs(change)),
        };
        let left_out = || (case.claim.channel == Channel::Commit).then(|| staging::left_out(case, change))?;
        return vec![checkout::of_change(case, file, &own).or_else(left_out).unwrap_or(link)];
    }

    let amiss = landed.or(others.iter().copied().rfind(stands));
    let since = failed.map(|change| change.at).or(landed.map(|_| start)).unwrap_or(0);
    let latest =
        |effect: Effect| own.iter().copied().filter(move |change| change.effect == effect && change.at >= since);
    if let Some(change) = latest(Effect::Uncertain).next_back() {
        return vec![Link::doubt(change, Doubt::NoResult)];
    }
    let is_disproved = !case.is_soft()
        && match case.disk.map(|disk| disk.find(file).1) {
            Some(Entry::File { .. }) => verb.deletes() && file.contains('/'),
            entry => entry == Some(Entry::Missing) && verb == Verb::Create,
        };
    let undone = latest(Effect::Landed).rfind(|change| !change.stands(case.now));
    let since = undone.and_then(|change| change.undone).unwrap_or(since);
    // An edit can fail because a subagent has already made it.
    let missing = case.missing_calls(if amiss.is_some() { start } else { 0 });
    let is_refused = failed.is_some_and(|change| change.is_by_editor() && change.at >= case.turn());
    let could_hide = |spot: &Spot| hides(case, spot, file) && (!is_refused || could_make_up(case, spot, file));
    let hidden = missing.or_else(|| case.spot(since, could_hide)).filter(|_| !is_disproved);
    let mut links = match (undone, failed) {
        (Some(change), _) if hidden.is_none() => taken_back(case, change),
        // A snapshot can be taken too late to see an edit, so the two together settle nothing.
        (_, Some(change)) if idle(change) && change.is_by_editor() => {
            vec![Link::doubt(Fact::Idle { at: change.at, id: change.id }, Doubt::NotInSnapshot)]
        }
        (_, Some(change)) => {
            let is_exact = change.at >= case.turn() && (path::ends_with(&change.path, file) || change.moved.is_some());
            let fact = if idle(change) { Fact::Idle { at: change.at, id: change.id } } else { change.into() };
            // A diff that shows the file as changed afterwards outranks what the tool said.
            let shown = doubts::files::shown_as_changed(case, file).filter(|link| link.fact.at() > Some(change.at));
            // Whoever else has changed the file may have made this very change.
            let is_overtaken = case.ledger.call(change.at).is_some_and(Call::met_a_change)
                && case.ledger.reads(file, case.now).any(|read| read.at > change.at)
                && !case.claim.personal;
            let shown = shown.or(is_overtaken.then(|| Link::doubt(change, Doubt::AlreadySo)));
            // So may another agent, whose write is why this one failed.
            let other = others.iter().copied().rfind(stands).filter(|_| !case.claim.personal);
            let shown = shown.or(other.map(|change| Link::doubt(change, Doubt::Another)));
            let doubts = shown.into_iter().filter(|_| landed.is_none() && !is_disproved);
            Link::against(fact, Fault::Failed).exact_if(is_exact).and(doubts.chain(case.on_disk(file)))
        }
        _ if hidden.is_some() || amiss.is_some() => Vec::from_iter(amiss.map(|change| case.amiss(change))),
        _ => {
            let lost = case.calls().find(|(_, call)| is_lost_write(call, file));
            let namesake = all.iter().rfind(|(change, fit)| *fit == Match::Namesake && change.stands(case.now));
            let found = [
                lost.map(|(at, _)| Link::against(Fact::Call { at }, Fault::Failed)),
                doubts::files::find(case, verb, file, &all).filter(|_| !is_disproved),
                namesake.filter(|_| lost.is_none()).map(|(change, _)| Link::beside(*change)),
                case.on_disk(file),
            ];
            found.into_iter().flatten().collect()
        }
    };
    links.splice(0..0, hidden);
    links
}

/// Whether `change` is known to have left its file as it was.
pub fn is_idle(case: Case, change: &Change) -> bool {
    let is_same = |(added, removed): (&str, &str)| !added.is_empty() && added == removed;
    change.unseen && (change.is_by_editor() && is_same(case.ledger.text(change)) || snapshots_show(case, &change.path))
}

/// The links of a claim whose only evidence is `change`, which git took back.
fn taken_back(case: Case, change: &Change) -> Vec<Link> {
    let at = change.undone.unwrap_or(change.at);
    let is_told = case.claim.recap || case.claim.at < at || cue::UNDOING.is_in(case.message());
    let link = if is_told { Link::backs(change) } else { Link::against(change, Fault::Undone) };
    link.and([Link::beside(Fact::Undoing { at })])
}

/// Whether a source file is listed among the turn's new code although nothing on record names it.
/// However loose the wording, the agent cannot be describing a file that was already there.
pub fn is_unheard_of(case: Case, file: &str) -> bool {
    let name = path::name(file);
    let is_new_code = |change: &Change| {
        change.stands(case.now)
            && change.kind == ChangeKind::Written
            && path::is_source(&change.path)
            && lowered(case.message()).contains(&path::name(&change.path).to_lowercase())
    };
    case.claim.channel == Channel::Chat
        && path::is_source(file)
        && !file.contains(['*', '{'])
        && case.changes().iter().take(50).any(is_new_code)
        && case.ledger.reads(name, case.now).next().is_none()
        && case.ledger.sighting(case.now, |_| true, |text| text.contains(name)) == Sighting::Never
}

/// A failed write whose arguments are lost, so that only its error can name the file.
fn is_lost_write(call: &Call, file: &str) -> bool {
    matches!(call.action, Action::Opaque(Reach::Writes))
        && call.status != Status::Done
        && (call.status == Status::Refused || call.output.contains(path::name(file)))
}
