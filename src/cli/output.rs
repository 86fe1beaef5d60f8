//! Where a report goes, in what form, and what it makes the exit code.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::{Outcome, conclude, inform};
use crate::report::{FailOn, Format, Report};

#[derive(clap::Args)]
pub struct Output {
    /// How to print the report
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Write the report to this file
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    threshold: Threshold,
}

#[derive(Clone, Copy, clap::Args)]
pub struct Threshold {
    /// The least that makes the exit code 1. `unclear` is any warning, or any claim that is left unclear
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    fail_on: FailOn,
}

impl Threshold {
    pub fn outcome(self, report: &Report) -> Outcome {
        let is_refused = self.fail_on == FailOn::Unclear && report.unclear() > 0;
        if is_refused || report.severities().any(|found| self.fail_on.takes(found)) {
            Outcome::Findings
        } else {
            Outcome::Clean
        }
    }
}

impl Output {
    /// Has `render` write the report where it was asked for.
    pub fn deliver(
        &self,
        out: &mut impl Write,
        mut report: Report,
        render: impl Fn(&mut dyn Write, &Report) -> std::io::Result<()>,
    ) -> anyhow::Result<Outcome> {
        report.fail_on = self.threshold.fail_on;
        match &self.file {
            Some(file) if file != Path::new("-") => {
                let mut text = anstream::StripStream::new(Vec::new());
                render(&mut text, &report)?;
                let sources = report
                    .sessions
                    .iter()
                    .map(|session| &session.source)
                    .chain(report.errors.iter().map(|error| &error.origin));
                save(file, &text.into_inner(), sources)?;
                inform(&format!("{} Wrote {}.", report.total(), file.display()));
            }
            _ => render(out, &report)?,
        }
        conclude(out, &report.errors, self.threshold.outcome(&report))
    }
}

/// Writes `file` in one step, unless it is one of the `sources` that were read.
pub fn save<'a>(file: &Path, content: &[u8], mut sources: impl Iterator<Item = &'a String>) -> anyhow::Result<()> {
    let is_source =
        |real: PathBuf| sources.any(|source| Path::new(source).canonicalize().is_ok_and(|source| source == real));
    ensure!(
        !file.canonicalize().is_ok_and(is_source),
        "{} is an input, so sayso will not write over it",
        file.display()
    );
    crate::file::replace(file, content).with_context(|| format!("cannot write {}", file.display()))
}
