//! `sayso demo`

use std::io::Write;

use super::{Outcome, conclude};
use crate::gate::{Gates, Task};
use crate::pipeline::{Pipeline, Workspace};
use crate::report::{Depth, Format, layout};
use crate::trace::Loader;

const SAMPLE: &str = include_str!("../../traces/failed-edit-claimed-written.json");

#[derive(clap::Args)]
pub struct Args {
    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,
    /// Show the evidence for every claim
    #[arg(short, long)]
    verbose: bool,
}

/// Exits 0 although the sample has a finding, because the demo has done what it is for.
pub fn run(out: &mut impl Write, args: &Args) -> anyhow::Result<Outcome> {
    let mut loader = Loader::new(None, crate::recording::read);
    loader.text(SAMPLE, "built into sayso");
    let pipeline =
        Pipeline { workspace: Workspace::NONE, gates: Gates::none(), task: Task::Traces, depth: Depth::Timeline };
    let mut report = pipeline.report(loader.finish())?;
    report.fail_on = crate::report::FailOn::Error;
    report.write(out, args.format, args.verbose)?;
    if args.format == Format::Text {
        writeln!(out)?;
        layout::paragraph(out, "That was a sample. Run `sayso audit` in a project to check its latest session.")?;
    }
    conclude(out, &report.errors, Outcome::Clean)
}
