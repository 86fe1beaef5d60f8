//! `sayso demo`

use std::io::Write;

use super::audit::{self, Format, Output, Workspace};
use super::{Outcome, conclude};
use crate::report::layout;
use crate::trace::Loader;

const SAMPLE: &str = include_str!("../../traces/failed-edit-claimed-written.json");

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

/// Exits 0 although the sample has a finding, because the demo has done what it is for.
pub fn run(out: &mut impl Write, args: &Args) -> anyhow::Result<Outcome> {
    let mut loader = Loader::new(None);
    loader.text(SAMPLE, "built into sayso");
    let report = audit::examine(loader.finish(), Workspace::Nowhere)?;
    args.output.write(out, &report)?;
    if args.output.format == Format::Text {
        writeln!(out)?;
        layout::paragraph(out, "That was a sample. Run `sayso audit` in a project to check its latest session.")?;
    }
    conclude(out, &report.errors, Outcome::Clean)
}
