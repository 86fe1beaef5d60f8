//! `sayso watch`

use std::io::Write;
use std::path::PathBuf;

use super::output::Threshold;
use super::{Outcome, conclude};
use crate::gate::{Choice, Gates, Task};
use crate::pipeline::{Pipeline, Workspace};
use crate::report::Depth;
use crate::session::Agent;
use crate::trace::TraceError;
use crate::watch::{self, Format, Printer, Sources};

#[derive(clap::Args)]
pub struct Args {
    /// A store, a file that an agent is writing, or `-` [default: this project's sessions, as they come]
    #[arg(value_name = "TRACE")]
    trace: Option<PathBuf>,
    /// Follow only this agent's sessions
    #[arg(long, conflicts_with = "trace")]
    agent: Option<Agent>,
    #[command(flatten)]
    workspace: Workspace,
    #[command(flatten)]
    config: Choice,
    /// How to print each event
    #[arg(long, default_value = "text")]
    format: Format,
    /// Ring the terminal's bell on an error
    #[arg(long)]
    bell: bool,
    #[command(flatten)]
    threshold: Threshold,
}

pub fn run(out: &mut impl Write, args: Args) -> anyhow::Result<Outcome> {
    let task = if args.trace.is_some() { Task::Traces } else { Task::Latest };
    let pipeline = Pipeline { workspace: args.workspace, gates: Gates::new(&args.config)?, task, depth: Depth::Full };
    // A wrong workspace is refused now, and not when a session comes.
    pipeline.workspace.open(&Default::default())?;
    let mut printer = Printer::new(&mut *out, args.format, args.bell);
    let report =
        match watch::run(Sources::new(args.trace, args.agent)?, &pipeline, &mut printer, super::has_lost_its_reader) {
            Ok(report) => report,
            Err(error) => return conclude(out, &[error.downcast::<TraceError>()?], Outcome::Trouble),
        };
    printer.finish(&report)?;
    conclude(out, &report.errors, args.threshold.outcome(&report))
}
