//! `sayso record`

use std::io::Write;
use std::path::{Path, PathBuf};

use super::destination::{Product, save};
use super::sources::Sources;
use super::{Outcome, caution, conclude, inform};
use crate::audit::Audit;
use crate::decide::Verdict;
use crate::gate::{Choice, Gates};
use crate::pipeline::{Examined, Pipeline, Workspace};
use crate::recording;
use crate::text::count;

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
    let pipeline = Pipeline { workspace, gates: Gates::new(&config)?, task: sources.task(), with_timeline: false };
    let loaded = sources.load()?;
    // A recording of nothing must not take the place of a good one.
    if loaded.sessions.is_empty() {
        return conclude(out, &loaded.errors, Outcome::Trouble);
    }
    let origins: Vec<String> = loaded.sessions.iter().map(|session| session.source.clone()).collect();
    let (mut entries, mut before) = (Vec::new(), Vec::new());
    for session in loaded.sessions {
        let Examined { audit, disk, .. } = pipeline.examine(session)?;
        match &disk {
            Some(disk) => pipeline.gates.at(&output)?.survey(disk),
            None if pipeline.workspace.no_disk => {}
            None => caution("the session's directory is not here, so no files are recorded; --workspace names it"),
        }
        before.extend(verdicts(&audit));
        entries.push(recording::entry(&audit.ledger, disk)?);
    }
    let text = recording::write(entries)?;

    let replay = Pipeline { workspace: Workspace::default(), ..pipeline };
    let mut after = Vec::new();
    for (mut session, origin) in recording::read(&text)?.into_iter().zip(&origins) {
        session.source.clone_from(origin);
        after.extend(verdicts(&replay.examine(session)?.audit));
    }
    if before != after {
        caution("masking has changed some verdicts; compare `sayso audit` on the session and on the recording");
    }
    if output == Path::new("-") {
        out.write_all(text.as_bytes())?;
    } else {
        save(&output, Product::Recording, text.as_bytes())?;
        inform(&format!(
            "Recorded {} in {}. Masking is best effort: read it before you commit it.",
            count(origins.len(), "session"),
            output.display()
        ));
    }
    conclude(out, &loaded.errors, Outcome::Clean)
}

fn verdicts(audit: &Audit) -> Vec<Verdict> {
    audit.claims.iter().map(|judged| judged.decision.verdict).collect()
}
