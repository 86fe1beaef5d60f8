//! Files each event in the ledger.

use rayon::prelude::*;

use super::checks::{self, Check, CheckResult};
use super::effects::{self, Source};
use super::files::{Change, ChangeKind, Content, Effect};
use super::git::{self, GitEvent, GitOp, Rewind};
use super::shell::{self, Outcome, Role, Step};
use super::spots::{Hides, Spot};
use super::{Ledger, Read, Run};
use crate::path;
use crate::text::{brief, holds_any};
use crate::trace::{Action, Call, Event, Exit, FileEdit, Gap, Op, Reach, Shell, Status, What};

/// Tasks that start a program and leave the project's files alone.
const SERVES: &[&str] = &["dev", "start", "serve", "preview", "watch"];

/// Words in the name of a script or task that may write source files.
const EDITS_SOURCE: &[&str] = &[
    "gen", "fix", "update", "bump", "sync", "migrat", "codemod", "renam", "setup", "patch", "apply", "edit", "replace",
    "rewrite", "refactor", "convert", "scaffold", "init", "create", "new", "release", "tidy", "clean", "add", "remove",
    "split",
];

/// The steps of a shell call, and the checks among them.
type Analysis = (Vec<Step>, Vec<Check>);

impl Ledger {
    /// Files `events`, with their commands parsed on every core.
    pub fn extend(&mut self, mut events: Vec<Event>) {
        let first = self.events().len();
        let analyse = |(place, event): (usize, &mut Event)| self.analyse(first + place, event);
        let analyses: Vec<Analysis> = events.par_iter_mut().enumerate().with_min_len(32).map(analyse).collect();
        self.session.events.reserve(events.len());
        events.into_iter().zip(analyses).for_each(|(event, analysis)| self.push(event, analysis));
    }

    fn push(&mut self, mut event: Event, analysis: Analysis) {
        let at = self.events().len();
        if let What::Call(call) = &mut event.what {
            call.number = self.calls.len() + 1;
        }
        match &event.what {
            What::Prompt(_) | What::Own(_) if event.actor == 0 => self.turns.push(at),
            What::Gap(Gap::Start) => self.starts_late = true,
            What::Gap(Gap::Damage { line }) => {
                self.spot(at, Hides::Calls, None, format!("line {line} of the record is damaged"))
            }
            What::Gap(Gap::Subagent) => {
                self.spot(at, Hides::Calls, None, "a subagent's calls are not in the record".to_owned())
            }
            What::Gap(Gap::Parent) => self.spot(
                at,
                Hides::Calls,
                None,
                "the session that this one was forked from is not in the record".to_owned(),
            ),
            What::Model(_) => self.models.entry(event.actor).or_default().push(at),
            What::Persona(_) => self.personas.entry(event.actor).or_default().push(at),
            What::Call(call) => {
                self.calls.push(at);
                if matches!(call.action, Action::Todos(_)) && call.status == Status::Done {
                    self.todo_lists.entry(event.actor).or_default().push(at);
                }
                self.record(at, call, analysis);
            }
            _ => {}
        }
        self.session.events.push(event);
    }

    fn spot(&mut self, at: usize, hides: Hides, call: Option<&Call>, why: String) {
        let watched = call.and_then(|call| call.snapshot.as_ref()).is_some_and(|snapshot| snapshot.complete);
        self.spots.push(Spot { at, hides, runs: hides == Hides::Calls, failed: false, watched, why });
    }

    fn read(&mut self, read: Read) {
        self.reads.entry(path::name(&read.path).to_ascii_lowercase()).or_default().push(read);
    }

    fn record(&mut self, at: usize, call: &Call, analysis: Analysis) {
        let cwd = path::resolve(self.directory(), &call.cwd);
        let may_have_run = matches!(call.status, Status::Done | Status::Unknown | Status::Unfinished);
        match &call.action {
            Action::Edit(edits) => {
                edits.iter().enumerate().for_each(|(place, edit)| self.edit(at, call, &cwd, place, edit))
            }
            Action::Read(files) => {
                for file in files {
                    self.read(Read {
                        at,
                        path: path::resolve(&cwd, &file.path),
                        succeeded: may_have_run,
                        total: file.total,
                    });
                }
            }
            Action::Shell(shell) => self.shell(at, call, shell, analysis),
            Action::External(_) if may_have_run => {
                self.spot(at, Hides::Named, Some(call), format!("what {} does is not known", call.tool))
            }
            Action::Opaque(reach) if may_have_run => {
                let hides = match reach {
                    Reach::Reads => Hides::Reads,
                    Reach::Writes => Hides::AnyFile,
                    Reach::Anything => Hides::Calls,
                };
                self.spot(at, hides, Some(call), format!("the input of a {} call is not in the record", call.tool));
            }
            _ => {}
        }
        if may_have_run
            && matches!(
                call.action,
                Action::Shell(_) | Action::Delegate { .. } | Action::External(_) | Action::Opaque(_)
            )
        {
            self.snapshot(at, call);
        }
    }

    fn edit(&mut self, at: usize, call: &Call, cwd: &str, place: usize, edit: &FileEdit) {
        if edit.path.contains("REDACTED") && call.status == Status::Done {
            self.spot(at, Hides::AnyFile, Some(call), "the path of an edit is masked in the record".to_owned());
        }
        let effect = match call.status {
            Status::Done => Effect::Landed,
            Status::Unknown => Effect::Uncertain,
            Status::Failed | Status::Refused | Status::Unfinished => Effect::Failed,
        };
        let change = |file: &str, kind: ChangeKind| Change {
            content: Content::Edit(place),
            ..Change::new(at, path::resolve(cwd, file), kind, effect)
        };
        match &edit.op {
            Op::Write => self.changes.push(change(&edit.path, ChangeKind::Written)),
            Op::Modify => self.changes.push(change(&edit.path, ChangeKind::Modified)),
            Op::Delete => self.changes.push(change(&edit.path, ChangeKind::Deleted)),
            Op::MoveTo(target) => {
                let (from, to) = (change(&edit.path, ChangeKind::Deleted), change(target, ChangeKind::Written));
                self.changes.push(Change { moved: Some(to.path.clone()), ..from.clone() });
                self.changes.push(Change { moved: Some(from.path), ..to });
            }
        }
    }

    /// Adds the files that changed during the call's step and that no call of it accounts for.
    fn snapshot(&mut self, at: usize, call: &Call) {
        let only_looked = matches!(call.action, Action::Shell(_))
            && self.runs(at).iter().rev().take_while(|run| run.at == at).all(|run| {
                run.step.outputs.is_empty()
                    && (run.step.role() == Role::Look
                        || run.step.role() == Role::Git && !matches!(git::rewind(&run.step), Some(Rewind::Apply)))
            });
        for (file, gone) in call.snapshot.iter().filter(|_| !only_looked).flat_map(|snapshot| &snapshot.files) {
            if !self
                .changes
                .between(at, at)
                .iter()
                .any(|change| change.path == *file && change.effect == Effect::Landed)
            {
                self.changes.push(Change::new(
                    at,
                    file.clone(),
                    if *gone { ChangeKind::Deleted } else { ChangeKind::Modified },
                    Effect::Landed,
                ));
            }
        }
    }

    /// What a shell call ran, which depends on no other event. Its checks count runs from its own first.
    fn analyse(&self, at: usize, event: &mut Event) -> Analysis {
        let What::Call(call) = &mut event.what else { return Analysis::default() };
        let Action::Shell(shell) = &call.action else { return Analysis::default() };
        let exit = if call.status == Status::Unfinished { Exit::Killed } else { shell.exit };
        let mut steps = shell::steps(&shell.command, &path::resolve(self.directory(), &call.cwd), exit, &call.output);
        // sayso's own report repeats the agent's claims, and must not vouch for them.
        let is_sayso = |step: &Step| step.program() == "sayso";
        if steps.iter().any(is_sayso) && steps.iter().all(|step| is_sayso(step) || step.role() == Role::Look) {
            call.output.clear();
        }
        for step in &mut steps {
            let declared = self.declared.iter().filter(|(command, _)| step.fits(command, self.directory()));
            step.declared = declared.fold(checks::Kinds::NONE, |all, (_, kind)| all.with(*kind));
            if matches!(call.status, Status::Failed | Status::Refused) {
                step.outcome = Outcome::Refused;
            }
        }
        let found = checks::find(at, 0, &steps, &call.output, call.cut);
        (steps, found)
    }

    fn shell(&mut self, at: usize, call: &Call, shell: &Shell, (steps, found): Analysis) {
        let first = self.runs.len();
        let is_open = found.iter().any(|check| matches!(check.result, CheckResult::Unknown | CheckResult::Running));
        self.checks.extend(found.into_iter().map(|check| Check { run: first + check.run, ..check }));
        for step in steps {
            if let Some((op, effect)) = git::operation(&step, &call.output) {
                self.git.push(GitEvent { at, run: self.runs.len(), op, effect });
                if op == GitOp::Commit && effect != Effect::Failed {
                    self.uncommitted_from = at + 1;
                }
            }
            for file in effects::reads(&step) {
                self.log(at, &file, &call.output);
                self.read(Read {
                    at,
                    path: file,
                    succeeded: step.outcome != Outcome::Failed || step.program().contains('g'),
                    total: None,
                });
            }
            if !shell.resumed {
                self.step(at, call, &step);
            }
            self.runs.push(Run { at, step });
        }
        let written = self.changes.between(at, at).iter().filter(|_| is_open);
        self.logs.extend(written.map(|change| path::name(&change.path).to_ascii_lowercase()));
    }

    /// Settles a check whose output went to `file`, now that the file has been shown.
    fn log(&mut self, at: usize, file: &str, text: &str) {
        if !self.logs.contains(&path::name(file).to_ascii_lowercase()) {
            return;
        }
        let Some(written) =
            self.changes.named(file, "", at).last().map(|(change, _)| change.at).filter(|&written| written < at)
        else {
            return;
        };
        let open = self
            .checks(written)
            .iter()
            .rev()
            .take_while(|check| check.at == written)
            .find(|check| matches!(check.result, CheckResult::Unknown | CheckResult::Running));
        self.checks.extend(open.and_then(|check| checks::from_log(check, at, text)));
    }

    fn step(&mut self, at: usize, call: &Call, step: &Step) {
        let mut changes = effects::changes(at, step);
        // A variable may stand for any file, unless the line shows that it is a scratch file or a folder.
        let unknown = |change: &Change| {
            path::name(&change.path).contains('$')
                && !holds_any(&change.path.to_lowercase(), &["tmp", "temp", "log"])
                && change.kind != ChangeKind::Folder
        };
        let roams = step.more_arguments || changes.iter().any(unknown);
        for change in changes.iter_mut().filter(|change| !path::name(&change.path).contains('$')) {
            if let Some((_, known)) = change.path.rsplit_once('$').and_then(|(_, rest)| rest.split_once('/')) {
                (change.path, change.effect) = (known.to_owned(), Effect::Uncertain);
            }
        }
        let unknown_program = if holds_any(
            &step.words[..step.words.len().min(4)]
                .iter()
                .map(|word| path::name(word))
                .collect::<String>()
                .to_lowercase(),
            EDITS_SOURCE,
        ) {
            Hides::AnyFile
        } else {
            Hides::Products
        };
        let why = |what: &str| format!("`{}` {what}", brief(&step.line(), 48));
        let spot = |ledger: &mut Self, hides: Hides, runs: bool| {
            if !step.outcome.never_ran() {
                ledger.spot(
                    at,
                    hides,
                    Some(call),
                    why(if step.unparsed { "could not be parsed" } else { "may have done it unseen" }),
                );
                ledger
                    .spots
                    .last_mut()
                    .into_iter()
                    .for_each(|spot| (spot.runs, spot.failed) = (runs, step.outcome.is_bad()));
            }
        };
        match (
            checks::named(step)
                .filter(|named| named.kinds != checks::Kinds::NONE || matches!(step.role(), Role::Tasks(_))),
            step.role(),
        ) {
            _ if step.unparsed => spot(self, Hides::AnyFile, true),
            (Some(named), _) if named.fixes => spot(self, Hides::Tidying, false),
            (Some(_), _) => {}
            (_, Role::Look | Role::FileTool) if roams && (step.role() == Role::FileTool || !changes.is_empty()) => {
                spot(self, Hides::AnyFile, false)
            }
            (_, Role::Look | Role::FileTool) => {}
            (_, Role::Git) => match git::rewind(step).filter(|_| step.outcome != Outcome::Refused) {
                Some(Rewind::Apply) => spot(self, Hides::AnyFile, false),
                Some(Rewind::Import) => spot(self, Hides::Import, false),
                // A pop that meets a conflict has still brought the work back.
                Some(Rewind::Unstash) => self.rewind(at, step, &Rewind::Unstash),
                Some(rewind) if effects::effect(step.outcome) != Effect::Failed => self.rewind(at, step, &rewind),
                _ => {}
            },
            (_, Role::Packages) => spot(self, Hides::Manifests, false),
            (_, Role::Generator) => spot(self, Hides::AnyFile, false),
            (_, Role::Tasks(tasks)) if tasks.first().is_some_and(|task| SERVES.contains(task)) => {}
            (_, Role::Tasks(_)) => spot(self, unknown_program, true),
            (_, Role::Other) => spot(self, Hides::Named, false),
            (_, Role::Inline(source)) => self.script(at, step, source, false, &mut changes, &spot),
            (_, Role::Script(file)) => match self.source(&path::resolve(&step.cwd, file), at) {
                Some(source) => self.script(
                    at,
                    step,
                    &source,
                    holds_any(file, &[".sh", ".bash", ".ps1"]) || source.starts_with("#!/bin/"),
                    &mut changes,
                    &spot,
                ),
                None => spot(self, unknown_program, true),
            },
        }
        let listed = |change: &Change| {
            call.snapshot
                .as_ref()
                .filter(|snapshot| snapshot.complete)
                .map(|snapshot| snapshot.files.iter().any(|(file, _)| change.fit(file, "").is_some()))
        };
        for change in changes.into_iter().filter(|change| !change.path.contains('$')) {
            let unseen = listed(&change) == Some(false)
                && change.kind == ChangeKind::Modified
                && (step.edits_in_place() || matches!(step.role(), Role::Inline(_)));
            self.changes.push(Change { unseen, run: self.runs.len(), ..change });
        }
    }

    /// The text of a script that this session wrote, with every later edit added to it.
    fn source(&self, file: &str, now: usize) -> Option<String> {
        let changes = self.changes.named(file, "", now);
        let whole = changes.iter().rposition(|(change, _)| {
            change.kind == ChangeKind::Written && change.stands(now) && change.path == file && change.moved.is_none()
        })?;
        let source: String = changes[whole..].iter().map(|(change, _)| self.text(change).0).collect();
        (!source.is_empty()).then_some(source)
    }

    fn script(
        &mut self,
        at: usize,
        step: &Step,
        text: &str,
        is_shell: bool,
        changes: &mut Vec<Change>,
        spot: &impl Fn(&mut Self, Hides, bool),
    ) {
        let source = Source::of(text, is_shell);
        // A script that fails may have written some of its files first.
        let effect = if step.outcome == Outcome::Failed { Effect::Uncertain } else { effects::effect(step.outcome) };
        let content = Content::Hint(crate::text::head(text, 16 << 10).to_owned());
        changes.extend(source.files.iter().map(|file| Change {
            content: content.clone(),
            ..Change::new(at, path::resolve(&step.cwd, file), ChangeKind::Modified, effect)
        }));
        if source.roams {
            spot(self, Hides::AnyFile, source.runs_commands);
        }
    }

    /// Marks the uncommitted changes that git takes back, or brings back.
    fn rewind(&mut self, at: usize, step: &Step, rewind: &Rewind) {
        let (paths, untracked): (&[&str], bool) = match rewind {
            Rewind::Discard(paths) => (paths, false),
            Rewind::Stash { paths, untracked } => (paths, *untracked),
            Rewind::Unstash => {
                let stash = self.stashes.pop();
                return self
                    .changes
                    .since_mut(0)
                    .iter_mut()
                    .filter(|change| change.undone == stash)
                    .for_each(|change| change.undone = None);
            }
            Rewind::Apply | Rewind::Import => return,
        };
        self.last_rewind = at;
        let targets: Vec<String> = if paths.is_empty() {
            vec![step.cwd.clone()]
        } else {
            paths.iter().map(|file| path::resolve(&step.cwd, file)).collect()
        };
        // Restoring from the index keeps whatever was staged.
        let staged = self
            .git(at)
            .iter()
            .rfind(|event| event.op == GitOp::Stage)
            .filter(|_| matches!(rewind, Rewind::Discard(_)))
            .map_or(0, |event| event.at + 1);
        let mut new_files = std::collections::HashSet::new();
        for change in self.changes.since_mut(self.uncommitted_from.max(staged)) {
            if change.kind == ChangeKind::Written && !targets.contains(&change.path) && !untracked {
                new_files.insert(change.path.clone());
            }
            let covered = targets.iter().any(|target| target.is_empty() || path::below(target, &change.path).is_some());
            if covered
                && change.undone.is_none()
                && !new_files.contains(&change.path)
                && effects::effect(step.outcome) == Effect::Landed
            {
                change.undone = Some(at);
            }
        }
        if matches!(rewind, Rewind::Stash { .. }) {
            self.stashes.push(at);
        } else {
            for target in targets {
                self.changes.push(Change {
                    tree: path::extension(&target).is_none(),
                    ..Change::new(at, target, ChangeKind::Restored, effects::effect(step.outcome))
                });
            }
        }
    }
}
