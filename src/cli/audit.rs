//! `sayso audit`

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;

use super::Outcome;
use super::history::History;
use super::output::Output;
use super::sources::Sources;
use crate::disk::Project;
use crate::gate::{Choice, Gates};
use crate::pipeline::{Pipeline, Workspace};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// Take every session of the project, and judge each by its record alone
    #[arg(long, conflicts_with = "session")]
    all: bool,
    #[command(flatten)]
    history: History,
    #[command(flatten)]
    workspace: Workspace,
    /// Warn where the agent files and scripts that a recording depended on differ in this folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[command(flatten)]
    config: Choice,
    #[command(flatten)]
    output: Output,
    /// Show the evidence for every claim
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(out: &mut impl Write, args: Args) -> anyhow::Result<Outcome> {
    let Args { sources, all, history, mut workspace, project, config, output, verbose } = args;
    crate::claims::prepare();
    if let Some(folder) = project {
        let project = Project::open(&folder).with_context(|| format!("cannot use {} as the project", folder.display()));
        workspace.project = Some(Arc::new(project?));
    }
    let depth = output.format().depth(verbose);
    let report = if all || history.span.everywhere || history.span.since.is_some() {
        history.report(sources, workspace, &config, depth)?
    } else {
        Pipeline { workspace, gates: Gates::new(&config)?, task: sources.task(), depth }.report(sources.load()?)?
    };
    output.deliver(out, report, |mut out, report| report.write(&mut out, output.format(), verbose))
}
