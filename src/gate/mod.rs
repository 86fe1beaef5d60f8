//! What a project's `sayso.toml` asks for, applied to findings and runs.

mod expect;
mod find;
pub mod propose;
mod settings;
pub mod stale;

use std::collections::HashMap;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, anyhow, ensure};

pub use expect::gist;
pub use find::{Choice, Gates};
pub use settings::Settings;

use crate::audit::Audit;
use crate::disk::Disk;
use crate::ledger::{Declared, Ledger};
use crate::path;
use crate::rule::{Location, Rule, Severity};
use crate::rules::Finding;
use crate::shell::checks::Kinds;
use crate::trace::{Cause, TraceError};
use settings::{Acceptance, Expectation, Glob};

pub const FILE: &str = "sayso.toml";

static ALL: &[&Rule] = &[&expect::RULE, &stale::RULE, &UNUSED];

/// The rules of `audit`, then those of `lint`.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    crate::rules::ALL.iter().chain(ALL).chain(crate::permission::lint::ALL).copied()
}

static UNUSED: Rule = Rule {
    id: "unused-acceptance",
    severity: Severity::Warning,
    summary: "An accepted finding was not raised",
    raised: "An `[[accept]]` entry of `sayso.toml` matches no finding in the traces that it applies to. Left there, it \
             could hide a new one.",
    spared: "An entry for a recording that was not audited, and an audit of the project's latest session.",
    advice: "Remove the entry, or correct its `contains`.",
};

/// One configuration, and what has been seen of its entries so far.
#[derive(Default)]
pub struct Gate {
    settings: Settings,
    file: PathBuf,
    text: String,
    /// How far each entry has got, by the byte at which it starts.
    progress: Mutex<HashMap<usize, Progress>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    /// A trace that it applies to was audited.
    InScope,
    /// Its agent, or its finding, was there.
    Met,
}

impl Gate {
    fn load(file: &Path) -> anyhow::Result<Self> {
        let name = file.display();
        let mut text = String::new();
        crate::file::note_input(file);
        let mut read = || {
            ensure!(file.metadata()?.is_file() || file.starts_with("/dev/fd"), "this is not a regular file");
            Ok(crate::file::decoded(std::fs::File::open(file)?.take(16 << 20)).read_to_string(&mut text)?)
        };
        read().with_context(|| name.to_string())?;
        let line = |span: Range<usize>| crate::text::line_at(&text, span.start);
        let settings: Settings = toml::from_str(&text)
            .map_err(|error| anyhow!("{name}:{}: {}", error.span().map_or(1, line), error.message()))?;
        for entry in &settings.expect {
            ensure!(!entry.get_ref().is_empty(), "{name}:{}: this expectation asks for nothing", line(entry.span()));
        }
        Ok(Self { settings, file: absolute(file), text, progress: Mutex::default() })
    }

    pub fn declared_checks(&self) -> Declared {
        let checks = &self.settings.checks;
        let all = [
            (&checks.test, Kinds::TEST),
            (&checks.build, Kinds::BUILD),
            (&checks.lint, Kinds::LINT),
            (&checks.types, Kinds::TYPES),
            (&checks.format, Kinds::FORMAT),
        ];
        all.into_iter()
            .flat_map(|(commands, kind)| commands.iter().map(move |command| (command.clone(), kind)))
            .collect()
    }

    /// Whether `file`, relative to the project, is ignored. A pattern with no folder matches in any.
    pub fn ignores(&self, file: &str) -> bool {
        let folders = file.match_indices('/').map(|(at, _)| &file[..at]);
        let names: Vec<&str> = folders.chain([file, path::name(file)]).collect();
        self.settings.ignore.iter().any(|glob| names.iter().any(|name| glob.0.is_match(name)))
    }

    fn advance(&self, entry: Range<usize>, to: Progress) {
        let mut progress = self.progress.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        progress.entry(entry.start).and_modify(|known| *known = to.max(*known)).or_insert(to);
    }

    fn progress(&self, entry: Range<usize>) -> Option<Progress> {
        self.progress.lock().ok()?.get(&entry.start).copied()
    }

    fn location(&self, entry: Range<usize>) -> Location {
        Location {
            file: crate::file::shown(&self.file),
            line: crate::text::line_at(&self.text, entry.start),
            column: 1,
        }
    }

    fn covers(&self, recording: Option<&Glob>, trace: &Path) -> bool {
        recording.is_none_or(|glob| {
            glob.0.is_match(path::relative(path::parent(&path::of(&self.file)), &path::of(&absolute(trace))))
        })
    }

    /// Adds a finding to `audit` for each expectation that it does not meet, and gives those that cannot be checked.
    pub fn expect(&self, audit: &mut Audit, disk: Option<&Disk>) -> Vec<TraceError> {
        let mut errors = Vec::new();
        let source = audit.ledger.session.source.clone();
        for entry in self
            .settings
            .expect
            .iter()
            .filter(|entry| self.covers(entry.get_ref().recording.as_ref(), Path::new(&source)))
        {
            let place = self.location(entry.span());
            let checked = self.check(entry, &audit.ledger, disk, audit.ledger.events().len());
            self.advance(entry.span(), if checked.applies { Progress::Met } else { Progress::InScope });
            audit.findings.extend(checked.findings);
            audit.work.met.extend(checked.met);
            errors.extend(
                checked
                    .impossible
                    .map(|why| Cause::Uncheckable(format!("{}:{}", place.file, place.line), why).at(&source)),
            );
        }
        errors
    }

    /// What the agent that closed a turn with event `reply` had not met by then. An entry for another agent or for
    /// recordings is passed over, and so is whatever cannot be checked.
    pub fn unmet_at(&self, reply: usize, ledger: &Ledger, disk: Option<&Disk>) -> Vec<Finding> {
        let is_stopping = |agent: &str| ledger.main_persona(reply).is_some_and(|name| name.eq_ignore_ascii_case(agent));
        let is_own = |entry: &Expectation| entry.recording.is_none() && entry.agent.as_deref().is_none_or(is_stopping);
        let own = self.settings.expect.iter().filter(|entry| is_own(entry.get_ref()));
        own.flat_map(|entry| self.check(entry, ledger, disk, ledger.turn(reply).1).findings).collect()
    }

    fn check(
        &self,
        entry: &toml::Spanned<Expectation>,
        ledger: &Ledger,
        disk: Option<&Disk>,
        now: usize,
    ) -> expect::Checked {
        let place = self.location(entry.span());
        expect::check(entry.get_ref(), ledger, disk, now, &format!("{}:{}", path::name(&place.file), place.line))
    }

    /// Asks `disk` about every file that must exist, so that a recording of it can answer.
    pub fn survey(&self, disk: &Disk) {
        for glob in self.settings.expect.iter().flat_map(|entry| &entry.get_ref().exists) {
            disk.has_match(&glob.0);
        }
    }

    /// Notes that `trace` was looked at, so that an acceptance which applies to it is expected to match.
    pub fn enter(&self, trace: Option<&Path>) {
        self.acceptances(trace).for_each(|entry| self.advance(entry.span(), Progress::InScope));
    }

    /// Why a finding of `rule` in `trace` is accepted, if it is. `texts` are its message and its quote.
    pub fn acceptance(&self, rule: &Rule, texts: &[&str], trace: Option<&Path>) -> Option<String> {
        let matching: Vec<_> = self.acceptances(trace).filter(|entry| entry.get_ref().matches(rule, texts)).collect();
        matching.iter().for_each(|entry| self.advance(entry.span(), Progress::Met));
        matching.first().map(|entry| entry.get_ref().reason.0.clone())
    }

    fn acceptances(&self, trace: Option<&Path>) -> impl Iterator<Item = &toml::Spanned<Acceptance>> {
        self.settings.accept.iter().filter(move |entry| {
            let recording = entry.get_ref().recording.as_ref();
            trace.map_or(recording.is_none(), |trace| self.covers(recording, trace))
        })
    }

    /// A finding that is milder than its rule has a reason to be, so it is never raised.
    pub fn severity(&self, rule: &Rule, found: Severity) -> Option<Severity> {
        match self.settings.rules.iter().find(|(id, _)| id.is(rule)) {
            Some((_, level)) => level.severity().map(|set| if found < rule.severity { found.min(set) } else { set }),
            None => Some(found),
        }
    }

    /// The findings about entries that nothing matched, once everything has been looked at.
    pub fn leftovers(&self, task: Task) -> Vec<Leftover> {
        let mut findings = Vec::new();
        let mut report = |rule: &'static Rule, severity: Severity, message: String, entry: Range<usize>| {
            let finding = self.severity(rule, severity).map(|severity| Leftover {
                rule,
                severity,
                message,
                location: self.location(entry),
            });
            findings.extend(finding);
        };
        let unaudited = |glob: &Glob| match task {
            _ if !self.has_file(glob) => (Severity::Error, format!("{glob} matches no recording")),
            Task::Traces => {
                (Severity::Warning, format!("{glob} was not audited, so what it must show was not checked"))
            }
            _ => (Severity::Note, format!("{glob} was not audited")),
        };
        for entry in self.settings.expect.iter().filter(|_| task != Task::Lint) {
            let (severity, message) = match (entry.get_ref(), self.progress(entry.span())) {
                (Expectation { recording: Some(glob), .. }, None) => unaudited(glob),
                (Expectation { agent: Some(agent), optional: false, .. }, Some(Progress::InScope)) => {
                    (Severity::Error, format!("the agent {agent} appears in none of the audited sessions"))
                }
                _ => continue,
            };
            report(&expect::RULE, severity, message, entry.span());
        }
        let is_lint = |entry: &Acceptance| crate::permission::lint::ALL.iter().any(|rule| entry.rule.is(rule));
        for entry in self.settings.accept.iter().filter(|entry| is_lint(entry.get_ref()) == (task == Task::Lint)) {
            let Acceptance { rule, contains, recording, required, .. } = entry.get_ref();
            let what = format!("{} about {:?}", rule.0, contains.0);
            match (self.progress(entry.span()), recording.as_ref().map(unaudited)) {
                (None, Some((severity, message))) if *required => {
                    report(&expect::RULE, severity, message, entry.span())
                }
                (None, Some((Severity::Error, message))) => report(&UNUSED, UNUSED.severity, message, entry.span()),
                (Some(Progress::InScope), _) if *required => report(
                    &expect::RULE,
                    Severity::Error,
                    format!("{what} is required, and was not raised"),
                    entry.span(),
                ),
                (Some(Progress::InScope), _) if task != Task::Latest => {
                    report(&UNUSED, UNUSED.severity, format!("{what} is accepted, and was not raised"), entry.span())
                }
                _ => {}
            }
        }
        findings
    }

    fn has_file(&self, glob: &Glob) -> bool {
        let files =
            walkdir::WalkDir::new(self.file.with_file_name(path::fixed_part(&glob.to_string()))).into_iter().flatten();
        files.take(100_000).any(|file| self.covers(Some(glob), file.path()))
    }
}

impl Acceptance {
    fn matches(&self, rule: &Rule, texts: &[&str]) -> bool {
        let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        self.rule.is(rule) && texts.iter().any(|text| squeezed(text).contains(&squeezed(&self.contains.0)))
    }
}

/// A finding about an entry of the configuration that nothing matched.
pub struct Leftover {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    pub location: Location,
}

/// What a command has looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    /// Traces that the user named.
    Traces,
    /// Sessions that were found on this machine.
    Latest,
    Lint,
}

/// `file` with its folder's links resolved. The file itself may be a link, and keeps its name.
fn absolute(file: &Path) -> PathBuf {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let real = file.parent().and_then(|folder| Some(folder.canonicalize().ok()?.join(file.file_name()?)));
    real.unwrap_or(file)
}
