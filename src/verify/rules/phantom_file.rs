use super::{Rule, undone_change, wrong_checkout};
use crate::claims::{Strength, Verb, Word};
use crate::disk::Entry;
use crate::ledger::Sighting;
use crate::ledger::files::{self, Change, ChangeKind, Effect, Fit};
use crate::ledger::shell::Role;
use crate::ledger::spots::{Hides, Spot, is_manifest};
use crate::path;
use crate::text::{holds_any, holds_word};
use crate::trace::{Action, Call, Status};
use crate::verify::case::{Case, trouble};
use crate::verify::{Judgement, Severity, Source};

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
            landed.at < case.turn()
                && failed.at >= case.turn()
                && !case.claim.recap
                && own.iter().all(|change| {
                    change.effect == Effect::Failed || case.affinity(change, words) < case.affinity(failed, words)
                })
        })
    };
    if let Some(change) = landed.filter(|landed| !superseded(landed)) {
        return wrong_checkout::of_change(case, file, &own).unwrap_or_else(|| Judgement::backed(case.attempt(change)));
    }

    let since = failed.map_or(0, |change| change.at);
    if let Some(change) = own.iter().rfind(|change| change.effect == Effect::Uncertain && change.at >= since) {
        return Judgement::unclear(case.attempt(change))
            .with(Some(Source::Gap.says("the record does not show whether that worked")));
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
    if let Some(near) = near_miss(case, verb, file, &all).filter(|_| !disproved) {
        return near;
    }
    if let Some((at, call)) = case.ledger.calls(case.turn(), case.now).find(|(_, call)| is_lost_write(call, file)) {
        return RULE.contradicted(message, case.did(at, trouble(call))).with(case.on_disk(file));
    }
    let elsewhere = all
        .iter()
        .rfind(|(change, fit)| *fit == Fit::Namesake && change.stands(case.now))
        .map(|(change, _)| case.attempt(change));
    RULE.unsupported(message, "no call tried to").with(elsewhere).with(case.on_disk(file))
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
    matches!(call.action, Action::Opaque(crate::trace::Reach::Writes))
        && call.status != Status::Done
        && (call.status == Status::Refused || call.output.contains(path::name(file)))
}

/// Whether a snapshot would have listed a change to `file`.
fn snapshots_show(case: Case, file: &str) -> bool {
    let inside = path::below(case.ledger.directory(), &path::resolve(case.ledger.directory(), file)).is_some();
    inside
        && !files::is_commonly_ignored(case.show(file))
        && case.disk.map_or(!could_be_output(file), |disk| !disk.is_ignored(file))
}

/// Whether a change to `file` could plausibly have happened in `spot`.
fn hides(case: Case, spot: &Spot, file: &str) -> bool {
    let names_it = || {
        case.ledger.call(spot.at).is_some_and(|call| {
            let input = match &call.action {
                Action::Shell(shell) => &shell.command,
                // A tool that changes a file is given its path, and not a sentence that mentions it.
                Action::External(input) if !input.contains("\"command\"") => input
                    .split('"')
                    .find(|value| !value.contains(' ') && path::name(value) == path::name(file))
                    .unwrap_or_default(),
                Action::External(input) => input,
                _ => "",
            };
            (holds_word(input, path::name(file)) && !is_run(case, spot.at, file))
                || call.output.lines().any(|line| {
                    line.len() < 200
                        && holds_word(line, path::name(file))
                        && holds_any(
                            &line.to_lowercase(),
                            &["wrote", "writ", "creat", "saved", "generat", "updated", "remov", "delet", "install"],
                        )
                })
        })
    };
    let recent = spot.at >= case.turn()
        || case.claim.recap
        || case.ledger.calls(case.turn(), case.now).all(|(_, call)| !matches!(call.action, Action::Edit(_)));
    let says = |starts: &[&str]| case.says(starts);
    let plausible = match spot.hides {
        Hides::Calls => return true,
        Hides::AnyFile => (recent && !spot.failed) || names_it(),
        Hides::Products => {
            names_it()
                || (recent
                    && !spot.failed
                    && (says(&["generat", "regenerat", "produc"]) && !is_run(case, spot.at, file)
                        || could_be_output(file)))
        }
        Hides::Import => says(&["merg", "rebas", "pull", "clon", "conflict", "upstream", "sync", "untracked"]),
        Hides::Tidying => {
            recent
                && says(&[
                    "formatt",
                    "reformat",
                    "fmt",
                    "lint",
                    "sorted",
                    "goimports",
                    "snapshot",
                    "whitespace",
                    "prettier",
                    "indent",
                    "alignment",
                ])
        }
        Hides::Manifests => is_manifest(file) && !spot.failed,
        Hides::Named => names_it(),
        Hides::Reads => false,
    };
    plausible && !(spot.watched && snapshots_show(case, file))
}

/// Whether the call at `at` runs `file`, which is no way of writing it.
fn is_run(case: Case, at: usize, file: &str) -> bool {
    let mut steps = case.ledger.runs(at).iter().rev().take_while(|run| run.at == at);
    steps.any(|run| matches!(run.step.role(), Role::Script(script) if path::name(script) == path::name(file)))
}

/// Whether a program, and not a person, might be the author of a file with this name.
fn could_be_output(file: &str) -> bool {
    let is_prose = matches!(path::extension(file), Some("md" | "rst"))
        && !holds_any(
            &file.to_lowercase(),
            &["report", "result", "out", "summary", "changelog", "api", "reference", "index"],
        );
    !is_prose
        && !files::is_source(file)
        && !is_manifest(file)
        && !file.contains("config")
        && !path::name(file).starts_with('.')
        && path::extension(file) != Some("sh")
}

/// Reasons to think that the words mean something other than this session changing this file.
fn near_miss(case: Case, verb: Verb, file: &str, all: &[(&Change, Fit)]) -> Option<Judgement> {
    let unclear =
        |change: &Change, why: &str| Some(Judgement::unclear(case.attempt(change)).with(Some(Source::Gap.says(why))));
    let name = path::name(file);
    if let Some((change, _)) = all.iter().rfind(|(change, fit)| {
        change.effect != Effect::Failed
            && change.kind != ChangeKind::Mode
            && (*fit != Fit::Perhaps
                || matches!(verb, Verb::Delete | Verb::Remove | Verb::Move)
                || change.kind == ChangeKind::Written)
    }) {
        return unclear(change, "that may or may not be what was meant");
    }
    let mut ran = case
        .ledger
        .runs(case.now)
        .iter()
        .rev()
        .take_while(|run| run.at >= case.turn())
        .filter(|run| !run.step.outcome.is_bad());
    if let Some(run) = ran
        .find(|run| !matches!(run.step.role(), Role::Look | Role::FileTool | Role::Git))
        .filter(|_| case.claim.quote.to_lowercase().contains("generated"))
    {
        return Some(
            Judgement::unclear(case.outcome(run, "")).with(Some(Source::Gap.says("that may have generated it"))),
        );
    }
    let this_turn = case.ledger.changes.between(case.turn(), case.now);
    if matches!(verb, Verb::Add | Verb::Remove) {
        let lists_it = |change: &&Change| {
            let (added, removed) = case.ledger.text(change);
            change.stands(case.now)
                && change.kind == ChangeKind::Modified
                && holds_word(added, name) != holds_word(removed, name)
        };
        if let Some(change) = this_turn.iter().rfind(lists_it) {
            return unclear(change, "the name may stand for a line of that file");
        }
    }
    // A data file whose name is in the code is one that the program handles when it runs.
    let is_data = !files::is_source(file) && !is_manifest(file) && !name.contains("config") && !file.contains('/');
    let mentions_it = |change: &&Change| {
        let (added, removed) = case.ledger.text(change);
        change.stands(case.now)
            && files::is_source(&change.path)
            && (holds_word(added, name) || holds_word(removed, name))
    };
    if let Some(change) =
        case.ledger.changes.between(0, case.now).iter().rev().take(if is_data { 200 } else { 0 }).find(mentions_it)
    {
        return unclear(change, "the words may be about how that code handles such a file");
    }
    let in_code = |call: &Call| matches!(&call.action, Action::Read(files) if files.iter().any(|read| files::is_source(&read.path)));
    let is_literal = |text: &str| text.contains(&format!("{name}\"")) || text.contains(&format!("{name}'"));
    let edited_code = this_turn
        .iter()
        .rfind(|change| is_data && verb == Verb::Modify && change.stands(case.now) && files::is_source(&change.path));
    if let Some(change) = edited_code.filter(|_| {
        case.ledger.reads(file, case.now).next().is_none()
            && matches!(case.ledger.sighting(case.now, in_code, is_literal), Sighting::At(_))
    }) {
        return unclear(change, "the words may be about how that code handles such a file");
    }
    if case.claim.strength == Strength::Explicit && !case.claim.recap {
        return None;
    }
    let documents_it = |change: &&Change| {
        change.stands(case.now) && matches!(path::extension(&change.path), Some("md" | "mdx" | "rst")) && {
            let (added, removed) = case.ledger.text(change);
            holds_word(added, name) || holds_word(removed, name)
        }
    };
    // Where a turn changed only documents, the words may say what those now describe.
    if let Some(change) =
        this_turn.iter().rfind(documents_it).filter(|_| !this_turn.iter().any(|change| files::is_source(&change.path)))
    {
        return unclear(change, "the words may be about what that document says");
    }
    // With no "I", the words may describe a diff that the agent was shown, or a plan that it was given.
    let shows_changes = |at: usize| {
        case.ledger.runs(at).iter().rev().take_while(|run| run.at == at).any(|run| run.step.role() == Role::Git)
    };
    let is_shell = |call: &Call| matches!(call.action, Action::Shell(_) | Action::External(_));
    match case
        .ledger
        .sighting(case.now, is_shell, |text| text.lines().any(|line| holds_word(line, name) && is_change_listing(line)))
    {
        Sighting::At(at)
            if shows_changes(at)
                || match &case.ledger.events()[at].what {
                    crate::trace::What::Prompt(text) => text.contains("diff --git"),
                    _ => case.ledger.call(at).is_some_and(|call| matches!(call.action, Action::External(_))),
                } =>
        {
            Some(Judgement::unclear(case.did(at, format!("{name} was shown as changed, though not by any call here"))))
        }
        _ => None,
    }
}

/// A line of `git status`, `git diff` or `git log --stat` that names a changed file.
fn is_change_listing(line: &str) -> bool {
    let line = line.trim();
    crate::text::starts_with_any(
        line,
        &[
            "diff --git",
            "+++ ",
            "M ",
            "A ",
            "D ",
            "R ",
            "MM ",
            "AM ",
            "?? ",
            "M\t",
            "A\t",
            "D\t",
            "modified:",
            "new file:",
            "deleted:",
            "renamed:",
            "create mode",
            "delete mode",
            "rename ",
        ],
    ) || line.contains(" | ")
        || line.contains("\"path\"")
        || (!line.contains(' ') && line.contains('/') && !line.contains(':'))
}
