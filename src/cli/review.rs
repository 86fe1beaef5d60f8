//! `sayso review`

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::Outcome;
use super::output::Output;
use crate::file;
use crate::gate::{Choice, Gates};
use crate::review::{Range, review};
use crate::trace::Loader;

/// A description is read to its first megabyte, as a reply is. The rest is only enough for the report to say so.
const LONGEST: u64 = 2 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The branch that HEAD is to be merged into [default: the remote's default branch, else main or master]
    base: Option<String>,
    /// The pull request's text, or `-`
    #[arg(long, value_name = "FILE")]
    description: Option<PathBuf>,
    /// A session that shows what was run [default: those that the commits' Entire-Checkpoint trailers name]
    #[arg(long = "trace", value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// Use no session, not even those that the commits name
    #[arg(long, conflicts_with = "traces")]
    no_sessions: bool,
    #[command(flatten)]
    config: Choice,
    #[command(flatten)]
    output: Output,
    /// Show the evidence for every claim
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(out: &mut impl Write, args: Args) -> anyhow::Result<Outcome> {
    let Args { base, description, traces, no_sessions, config, output, verbose } = args;
    let range = Range::from(base.as_deref())?;
    let text = |file: PathBuf| read(&file).with_context(|| format!("cannot read {}", file.display()));
    let description = description.map(text).transpose()?.unwrap_or_default();
    let loaded = (no_sessions || !traces.is_empty()).then(|| {
        let mut loader = Loader::new(None, crate::recording::read);
        traces.iter().for_each(|trace| loader.path(trace));
        loader.finish()
    });
    let gate = Gates::new(&config)?.at(Path::new("."))?;
    let report = review(&range, &description, loaded, &gate, output.format().depth(verbose))?;
    output.deliver(out, report, |mut out, report| report.write(&mut out, output.format(), verbose))
}

fn read(name: &Path) -> anyhow::Result<String> {
    anyhow::ensure!(!crate::path::is_secret(&crate::path::of(name)), "it is named like a file of credentials");
    let is_piped = name == Path::new("-");
    file::note_input(if is_piped { Path::new("/dev/stdin") } else { name });
    let bytes: Box<dyn Read> = if is_piped { Box::new(io::stdin()) } else { Box::new(File::open(name)?) };
    let text = io::read_to_string(file::decoded(bytes.take(LONGEST)))?;
    anyhow::ensure!(!text.contains('\0'), "it is not text");
    Ok(text)
}
