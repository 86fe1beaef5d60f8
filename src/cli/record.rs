//! `sayso record`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::destination::{Product, save};
use super::sources::Sources;
use super::{Outcome, caution, conclude, inform};
use crate::audit::{Audit, audit};
use crate::decide::Verdict;
use crate::disk::Disk;
use crate::gate::{Choice, Gate, Gates};
use crate::ledger::Ledger;
use crate::pipeline::{Examined, Pipeline, Workspace};
use crate::recording::{self, Entry, Reads};
use crate::report::Depth;
use crate::session::Session;
use crate::text::count;
use crate::trace::{self, Holding};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    workspace: Workspace,
    #[command(flatten)]
    config: Choice,
    /// The recording to write, or `-` for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(out: &mut impl Write, args: Args) -> anyhow::Result<Outcome> {
    let Args { sources, workspace, config, output } = args;
    let pipeline = Pipeline { workspace, gates: Gates::new(&config)?, task: sources.task(), depth: Depth::Brief };
    let neighbour = sources.traces().iter().find(|trace| look_globbed(&output, trace)).cloned();
    let loaded = sources.load()?;
    // A recording of nothing must not take the place of a good one.
    if loaded.sessions.is_empty() {
        return conclude(out, &loaded.errors, Outcome::Trouble);
    }
    if let Some(trace) = neighbour.filter(|_| holds_others(&output, &loaded.sessions)) {
        bail!(
            "{0} is a recording of other sessions, and a pattern may have put it before {1}, so sayso will not write \
             over it. To replace it, give --output={0}",
            output.display(),
            trace.display(),
        );
    }
    let mut entries = Vec::new();
    for session in loaded.sessions {
        let Examined { mut audit, disk, gate, .. } = pipeline.examine(session)?;
        match &disk {
            Some(disk) => pipeline.gates.at(&output)?.survey(disk),
            None if pipeline.workspace.no_disk => {}
            None => caution("the session's directory is not here, so no files are recorded; --workspace names it"),
        }
        // Recording a recording again must not make an old run look as if it had today's files.
        if let Some(disk) = disk.as_ref().filter(|_| audit.ledger.session.recorded.is_none()) {
            let (depends, newer) = recording::depends(&audit.ledger, disk).unzip();
            audit.ledger.session.depends = depends;
            for file in newer.unwrap_or_default() {
                caution(&format!("{file} is newer than the run; if it has changed since, run the agent again"));
            }
        }
        entries.push(least(&audit, disk.as_ref(), &gate)?);
    }
    let text = recording::write(&entries)?;
    let place = if output == Path::new("-") {
        out.write_all(text.as_bytes())?;
        String::new()
    } else {
        save(&output, Product::Recording, text.as_bytes())?;
        format!(" in {}", output.display())
    };
    inform(&format!(
        "Recorded {}{place}, and masked {}. Masking is best effort: read it before you commit it.",
        count(entries.len(), "session"),
        count(entries.iter().map(|entry| entry.secrets).sum(), "secret"),
    ));
    conclude(out, &loaded.errors, Outcome::Clean)
}

/// Whether `output` and `trace` stand as the shell leaves `-o *.json`: one word after the other, and named alike.
fn look_globbed(output: &Path, trace: &Path) -> bool {
    let words: Vec<PathBuf> = std::env::args_os().map(PathBuf::from).collect();
    let are_siblings = output.parent() == trace.parent() && output.extension() == trace.extension();
    (are_siblings || output.file_name() == trace.file_name()) && words.windows(2).any(|pair| pair == [output, trace])
}

/// Whether `file` is a recording with a session that is none of `sessions`.
fn holds_others(file: &Path, sessions: &[Session]) -> bool {
    let is_new = |old: &Session| sessions.iter().all(|session| session.id != old.id);
    // One that is damaged cannot show that nothing would be lost.
    let has_lost = |text: String| recording::read(&text).map_or(true, |earlier| earlier.iter().any(is_new));
    file.is_file()
        && matches!(trace::holding(file), Ok(Holding::Recording))
        && std::fs::read_to_string(file).map_or(true, has_lost)
}

/// The entry that keeps the least and still gets the verdicts of `original`.
fn least(original: &Audit, disk: Option<&Disk>, gate: &Gate) -> anyhow::Result<Entry> {
    let replayed = |reads: Reads| {
        let entry = recording::entry(&original.ledger, disk, reads)?;
        let mut after = Vec::new();
        for session in recording::read(&recording::write(std::slice::from_ref(&entry))?)? {
            let disk = Workspace::default().open(&session)?;
            let ledger = Ledger::of(session, gate.declared_checks());
            after.extend(verdicts(&audit(ledger, disk.as_ref(), |file| gate.ignores(file))));
        }
        anyhow::Ok((entry, after))
    };
    let (trimmed, after) = replayed(Reads::Trimmed)?;
    if after == verdicts(original) {
        return Ok(trimmed);
    }
    let (whole, untrimmed) = replayed(Reads::Whole)?;
    if untrimmed != verdicts(original) {
        caution("masking has changed some verdicts; compare `sayso audit` on the session and on the recording");
    }
    Ok(if untrimmed == after { trimmed } else { whole })
}

fn verdicts(audit: &Audit) -> Vec<Verdict> {
    audit.claims.iter().map(|judged| judged.decision.verdict).collect()
}
