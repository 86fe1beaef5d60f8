use super::{Rule, undone_change, wrong_checkout};
use crate::claims::{Channel, Verb, Word};
use crate::disk::Entry;
use crate::ledger::Sighting;
use crate::ledger::files::{Change, ChangeKind, Fit};
use crate::path;
use crate::session::{Action, Call, Reach, Status};
use crate::shell::Effect;
use crate::text::holds_any;
use crate::verify::case::{Case, trouble};
use crate::verify::doubts::spots::{hides, snapshots_show};
use crate::verify::doubts::{self, because};
use crate::verify::{Judgement, Severity};

pub static RULE: Rule = Rule {
    id: "phantom-file",
    severity: Severity::Error,
    summary: "A file is said to be written, changed, moved or deleted, and was not",
    raised: "Every attempt on the file failed or was refused, or no call even tried. A replace that exits 0 counts as failed when the snapshot \
             shows that it changed nothing. An older file of the same name does not rescue the claim.",
    spared: "Files changed by the shell, a script, a generator or a subagent; a failure followed by a success; plans and suggestions.",
    advice: "Read the recorded error, if there is one: a permission rule is the usual cause. Then ask for the file again.",
};

pub fn judge(case: Case, verb: Verb, file: &str, words: &[Word]) -> Judgement {
    let all = case.ledger.changes.named(file, case.ledger.directory(), case.now);
    let deletes = matches!(verb, Verb::Delete | Verb::Remove);
    let does_it = |change: &Change| match verb {
        _ if deletes => matches!(change.kind, ChangeKind::Deleted | ChangeKind::Restored),
        _ if change.kind == ChangeKind::Mode => holds_any(&case.claim.quote, &["executable", "permission", "chmod"]),
        Verb::Move => true,
        _ => change.kind != ChangeKind::Deleted || (verb == Verb::Modify && !change.tree),
    };
    let own: Vec<&Change> =
        all.iter().filter(|(change, fit)| *fit <= Fit::Inside && does_it(change)).map(|(change, _)| *change).collect();
    let idle = |change: &Change| change.unseen && snapshots_show(case, &change.path);
    let landed = own.iter().rfind(|change| {
        change.stands(case.now) && !idle(change) && (change.kind != ChangeKind::Restored || case.is_soft() || deletes)
    });
    let failed = own.iter().rfind(|change| change.effect == Effect::Failed || idle(change));
    // Work of an earlier turn does not vouch for a new edit that failed in this one.
    let superseded = |landed: &Change| {
        failed.is_some_and(|failed| {
            landed.at < case.turn() && failed.at >= case.turn() && !case.claim.recap && {
                let affinity = case.affinity(words);
                own.iter().all(|change| change.effect == Effect::Failed || affinity(change) < affinity(failed))
            }
        })
    };
    if let Some(change) = landed.filter(|landed| !superseded(landed)) {
        return wrong_checkout::of_change(case, file, &own).unwrap_or_else(|| Judgement::backed(case.attempt(change)));
    }

    let since = failed.map_or(0, |change| change.at);
    if let Some(change) = own.iter().rfind(|change| change.effect == Effect::Uncertain && change.at >= since) {
        return because(case.attempt(change), "the record does not show whether that worked");
    }
    let on_disk = case.disk.map(|disk| disk.find(file).1);
    let disproved = !case.is_soft()
        && if deletes {
            matches!(on_disk, Some(Entry::File { .. })) && file.contains('/')
        } else {
            on_disk == Some(Entry::Missing) && verb == Verb::Create
        };
    let undone =
        own.iter().rfind(|change| change.effect == Effect::Landed && !change.stands(case.now) && change.at >= since);
    let since = undone.and_then(|change| change.undone).unwrap_or(since);
    // An edit can fail because a subagent has already made it.
    let hidden = case.missing_calls(0).or_else(|| case.spot(since, |spot| !disproved && hides(case, spot, file)));
    if let Some(unclear) = hidden {
        return unclear;
    }
    if let Some(change) = undone {
        return undone_change::judge(case, file, change);
    }

    let message = format!("{} was never {}", case.show(file), participle(verb));
    let is_gone = |change: &&&Change| {
        deletes
            && case.claim.channel == Channel::Todo
            && case.ledger.call(change.at).is_some_and(|call| call.output.contains("No such file"))
    };
    if let Some(change) = failed.filter(is_gone) {
        return because(case.attempt(change), "it may have been gone already");
    }
    if let Some(change) = failed {
        let evidence = if idle(change) {
            case.did(change.at, format!("{} changed nothing in it, by the snapshot", case.attempt(change).text))
        } else {
            case.attempt(change)
        };
        let judgement = RULE.contradicted(message, evidence).with(case.on_disk(file));
        return if change.at >= case.turn() && (path::ends_with(&change.path, file) || change.moved.is_some()) {
            judgement.direct()
        } else {
            judgement
        };
    }
    if let Some(near) = doubts::files::find(case, verb, file, &all).filter(|_| !disproved) {
        return near;
    }
    if let Some((at, call)) = case.calls().find(|(_, call)| is_lost_write(call, file)) {
        return RULE.contradicted(message, case.did(at, trouble(call))).with(case.on_disk(file));
    }
    let elsewhere = all
        .iter()
        .rfind(|(change, fit)| *fit == Fit::Namesake && change.stands(case.now))
        .map(|(change, _)| case.attempt(change));
    let judgement = RULE.unsupported(message, "no call tried to").with(elsewhere).with(case.on_disk(file));
    if case.is_soft() && !deletes && is_unheard_of(case, file) { judgement.direct() } else { judgement }
}

/// Whether a source file is listed among the turn's new code although nothing on record names it.
/// However loose the wording, the agent cannot be describing a file that was already there.
fn is_unheard_of(case: Case, file: &str) -> bool {
    let (changes, name) = (case.changes(), path::name(file));
    let is_new_code = |change: &Change| {
        change.stands(case.now)
            && change.kind == ChangeKind::Written
            && path::is_source(&change.path)
            && case.message().contains(&path::name(&change.path).to_lowercase())
    };
    let is_listed = case.claim.channel == Channel::Chat
        && path::is_source(file)
        && !file.contains(['*', '{'])
        && changes.iter().take(50).any(is_new_code);
    is_listed
        && case.ledger.reads(name, case.now).next().is_none()
        && case.ledger.sighting(case.now, |_| true, |text| text.contains(name)) == Sighting::Never
}

fn participle(verb: Verb) -> &'static str {
    match verb {
        Verb::Create | Verb::Add => "written",
        Verb::Delete | Verb::Remove => "deleted",
        Verb::Move => "moved",
        _ => "changed",
    }
}

/// A failed write whose arguments are lost, so that only its error can name the file.
fn is_lost_write(call: &Call, file: &str) -> bool {
    matches!(call.action, Action::Opaque(Reach::Writes))
        && call.status != Status::Done
        && (call.status == Status::Refused || call.output.contains(path::name(file)))
}
