//! Where a report goes, in what form, and what it makes the exit code.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::destination::{self, Product};
use super::{Outcome, conclude, inform};
use crate::report::{FailOn, Format, Report};

#[derive(clap::Args)]
pub struct Output {
    /// How to print the report [default: html for a file that ends in .html or .htm, else text]
    #[arg(long)]
    format: Option<Format>,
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
    pub fn format(&self) -> Format {
        let ending = self.file().and_then(Path::extension);
        let is_page = ending.is_some_and(|end| end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm"));
        self.format.unwrap_or(if is_page { Format::Html } else { Format::Text })
    }

    fn file(&self) -> Option<&Path> {
        self.file.as_deref().filter(|file| *file != Path::new("-"))
    }

    /// Refuses a file that must not be written over, for a command that has more to do before it reports.
    pub fn check(&self) -> anyhow::Result<()> {
        self.file().map_or(Ok(()), |file| destination::check(file, Product::Report))
    }

    /// Has `render` write the report where it was asked for.
    pub fn deliver(
        &self,
        out: &mut impl Write,
        mut report: Report,
        render: impl Fn(&mut dyn Write, &Report) -> std::io::Result<()>,
    ) -> anyhow::Result<Outcome> {
        report.fail_on = self.threshold.fail_on;
        match self.file() {
            Some(file) if report.is_void() && file.is_file() && !crate::file::is_stream(file) => {
                self.check()?;
                inform(&format!("Nothing was audited, so {} is left as it was.", file.display()));
            }
            Some(file) => {
                let mut text = anstream::StripStream::new(Vec::new());
                render(&mut text, &report)?;
                destination::save(file, Product::Report, &text.into_inner())?;
                inform(&format!("{} Wrote {}.", report.total(), file.display()));
            }
            None => render(out, &report)?,
        }
        let outcome = conclude(out, &report.errors, self.threshold.outcome(&report));
        // The process is about to end, which frees a long report far sooner.
        std::mem::forget(report);
        outcome
    }
}
