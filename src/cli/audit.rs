//! `sayso audit`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::sources::Sources;
use super::{Outcome, conclude};
use crate::disk::Disk;
use crate::report::{self, Report};
use crate::trace::Loaded;
use crate::verify::{self, Severity};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// Check files here [default: the session's own directory, if it exists]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Judge the record alone
    #[arg(long, conflicts_with = "workspace")]
    no_disk: bool,
    #[command(flatten)]
    output: Output,
    /// The least severe finding that makes the exit code 1
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    fail_on: FailOn,
}

#[derive(clap::Args)]
pub struct Output {
    /// How to print the report
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Show the evidence for every claim
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
    Never,
}

impl FailOn {
    pub fn outcome(self, findings: impl Iterator<Item = Severity>) -> Outcome {
        match (self, findings.max()) {
            (Self::Error | Self::Warning, Some(Severity::Error)) | (Self::Warning, Some(Severity::Warning)) => {
                Outcome::Findings
            }
            _ => Outcome::Clean,
        }
    }
}

/// Where files are checked.
#[derive(Clone, Copy)]
pub enum Workspace<'a> {
    Nowhere,
    SessionsOwn,
    At(&'a Path),
}

pub fn run(out: &mut impl Write, args: Args) -> anyhow::Result<Outcome> {
    let workspace = match &args.workspace {
        Some(folder) => Workspace::At(folder),
        None if args.no_disk => Workspace::Nowhere,
        None => Workspace::SessionsOwn,
    };
    let report = examine(args.sources.load()?, workspace)?;
    args.output.write(out, &report)?;
    conclude(out, &report.errors, args.fail_on.outcome(report.severities()))
}

pub fn examine(loaded: Loaded, workspace: Workspace) -> anyhow::Result<Report> {
    let mut audits = Vec::new();
    for session in loaded.sessions {
        let own = Path::new(&session.directory);
        let disk = match workspace {
            Workspace::At(folder) => Some(
                Disk::open(folder, &session.directory)
                    .with_context(|| format!("cannot use {} as the workspace", folder.display()))?,
            ),
            Workspace::SessionsOwn if own.is_absolute() => Disk::open(own, &session.directory).ok(),
            _ => None,
        };
        audits.push(verify::audit(session, disk.as_ref()));
    }
    Ok(Report { audits, errors: loaded.errors, skipped_files: loaded.skipped_files })
}

impl Output {
    pub fn write(&self, out: &mut impl Write, report: &Report) -> std::io::Result<()> {
        match self.format {
            Format::Text => report::text::write(out, report, self.verbose),
            Format::Json => report::json::write(out, report),
        }
    }
}
