//! From sessions to a report: the steps that every auditing command shares.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use rayon::prelude::*;
use serde::Deserialize;

use crate::audit::{Audit, audit};
use crate::disk::{Disk, Facts, Project};
use crate::gate::{Gate, Gates, Task, stale};
use crate::ledger::Ledger;
use crate::report::{Depth, Report, view};
use crate::session::Session;
use crate::trace::{Loaded, TraceError};

/// Where files are checked.
#[derive(Clone, Default, clap::Args)]
pub struct Workspace {
    /// Check files here [default: the session's own directory, if it exists]
    #[arg(long = "workspace", value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Judge the record alone
    #[arg(long, conflicts_with = "folder")]
    pub no_disk: bool,
    /// What the files that a recording depended on are compared with.
    #[arg(skip)]
    pub project: Option<Arc<Project>>,
}

impl Workspace {
    pub const NONE: Self = Self { folder: None, no_disk: true, project: None };

    pub fn open(&self, session: &Session) -> anyhow::Result<Option<Disk>> {
        let directory = &session.directory;
        Ok(match (&self.folder, &session.recorded) {
            (Some(folder), _) => Some(
                Disk::open(folder, directory)
                    .with_context(|| format!("cannot use {} as the workspace", folder.display()))?,
            ),
            _ if self.no_disk => None,
            (None, Some(recorded)) => recorded
                .disk
                .as_ref()
                .map(Facts::deserialize)
                .transpose()?
                .map(|facts| Disk::recorded(facts, directory)),
            (None, None) => Disk::own(directory),
        })
    }
}

pub struct Pipeline {
    pub workspace: Workspace,
    pub gates: Gates,
    pub task: Task,
    pub depth: Depth,
}

/// One session, judged.
pub struct Examined {
    pub audit: Audit,
    pub disk: Option<Disk>,
    pub gate: Arc<Gate>,
    /// The expectations that could not be checked.
    pub errors: Vec<TraceError>,
}

impl Pipeline {
    pub fn gate(&self, session: &Session) -> anyhow::Result<Arc<Gate>> {
        let source = session.file.as_deref().unwrap_or(Path::new(&session.source));
        self.gates.at(if self.task == Task::Traces && source.is_file() { source } else { Path::new(".") })
    }

    pub fn examine(&self, session: Session) -> anyhow::Result<Examined> {
        let (gate, disk) = (self.gate(&session)?, self.workspace.open(&session)?);
        let mut audit = audit(Ledger::of(session, gate.declared_checks()), disk.as_ref(), |file| gate.ignores(file));
        let errors = gate.expect(&mut audit, disk.as_ref());
        if let Some(project) = &self.workspace.project {
            audit.findings.extend(stale::check(&audit.ledger.session, project, |file| gate.ignores(file)));
        }
        Ok(Examined { audit, disk, gate, errors })
    }

    pub fn view(&self, session: Session) -> anyhow::Result<(view::Session, Vec<TraceError>)> {
        let Examined { audit, gate, errors, .. } = self.examine(session)?;
        let mut view = view::Session::of(&audit, self.depth);
        view.accepted = view::settle(&gate, &mut view.findings, Some(Path::new(&view.source)));
        // Freeing a large session takes a tenth of the time that auditing it does, so no one waits for that.
        if audit.ledger.events().len() > 5000 {
            std::thread::spawn(move || drop(audit));
        }
        Ok((view, errors))
    }

    pub fn report(&self, loaded: Loaded) -> anyhow::Result<Report> {
        Ok(self.conclude(self.audit(loaded)?))
    }

    /// The report on some sessions, to which more may be added.
    pub fn audit(&self, loaded: Loaded) -> anyhow::Result<Report> {
        let mut report = Report { errors: loaded.errors, skipped_files: loaded.skipped_files, ..Report::default() };
        let views: Vec<_> = match loaded.sessions.len() {
            0 | 1 => loaded.sessions.into_iter().map(|session| self.view(session)).collect(),
            _ => loaded.sessions.into_par_iter().map(|session| self.view(session)).collect(),
        };
        for viewed in views {
            let (session, errors) = viewed?;
            report.sessions.push(session);
            report.errors.extend(errors);
        }
        Ok(report)
    }

    /// Adds what can be told only once every session has been audited.
    pub fn conclude(&self, mut report: Report) -> Report {
        let leftovers = self.gates.leftovers(self.task).into_iter().map(view::Finding::of_leftover).collect();
        match report.sessions.as_mut_slice() {
            [only] => only.findings.extend(leftovers),
            _ => report.findings = leftovers,
        }
        report
    }
}
