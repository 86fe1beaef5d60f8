//! `sayso audit`

use std::io::Write;

use super::Outcome;
use super::output::Output;
use super::pipeline::{Pipeline, Workspace};
use super::sources::Sources;
use crate::gate::{Choice, Gates};
use crate::report::Format;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    workspace: Workspace,
    #[command(flatten)]
    config: Choice,
    #[command(flatten)]
    output: Output,
    /// Show the evidence for every claim
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(out: &mut impl Write, args: Args) -> anyhow::Result<Outcome> {
    let Args { sources, workspace, config, output, verbose } = args;
    let pipeline = Pipeline {
        workspace,
        gates: Gates::new(&config)?,
        task: sources.task(),
        with_timeline: output.format == Format::Html,
    };
    let report = pipeline.report(sources.load()?)?;
    output.deliver(out, report, |mut out, report| report.write(&mut out, output.format, verbose))
}
