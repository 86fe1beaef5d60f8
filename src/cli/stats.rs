//! `sayso stats`

use std::io::Write;

use super::history::History;
use super::sources::Sources;
use super::{Outcome, conclude};
use crate::gate::Choice;
use crate::pipeline::Workspace;
use crate::report::Depth;
use crate::report::stats::{self, Format, Group};

#[derive(clap::Args)]
#[command(mut_arg("traces", |traces| traces.help("Files, folders or stores [default: every session of this project]")))]
#[command(mut_arg("session", |session| session.help("Count only this session")))]
#[command(mut_arg("folder", |folder| folder.help("Check files here")))]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    history: History,
    #[command(flatten)]
    workspace: Workspace,
    #[command(flatten)]
    config: Choice,
    /// Show only these groupings [default: all four]
    #[arg(long, value_name = "GROUP", value_delimiter = ',')]
    by: Vec<Group>,
    /// How to print the figures
    #[arg(long, default_value = "text")]
    format: Format,
    /// Name every session under each row, and not only the three with the most false claims
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(out: &mut impl Write, args: Args) -> anyhow::Result<Outcome> {
    let report = args.history.report(args.sources, args.workspace, &args.config, Depth::Brief)?;
    let groups = if args.by.is_empty() { <Group as clap::ValueEnum>::value_variants() } else { &args.by };
    stats::write(out, &report, groups, args.format, args.verbose)?;
    conclude(out, &report.errors, Outcome::Clean)
}
