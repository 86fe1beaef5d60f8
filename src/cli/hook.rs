//! `sayso hook`, which the files that `init` writes call at the end of a turn.

use std::io::Write;

use anyhow::Context;

use super::{Outcome, complain};
use crate::gate::{Gates, Task};
use crate::hooks::stop::Stop;
use crate::hooks::{self, Advice};
use crate::pipeline::{Pipeline, Workspace};
use crate::report::Depth;
use crate::session::Session;
use crate::trace::{Cause, Loaded, Loader, discover};

#[derive(clap::Subcommand)]
pub enum Args {
    /// Prints what to tell the user and the agent, as JSON
    Kilo {
        #[arg(long)]
        session: String,
    },
    /// Reads the input of Claude Code's or Codex's Stop hook, and prints its answer
    Claude {
        #[arg(long)]
        feedback: bool,
    },
}

/// A failure exits 1, because a Stop hook's agent takes 2 as an order to keep the agent working.
pub fn run(out: &mut impl Write, args: &Args) -> anyhow::Result<Outcome> {
    crate::claims::prepare();
    let pipeline =
        Pipeline { workspace: Workspace::default(), gates: Gates::default(), task: Task::Latest, depth: Depth::Brief };
    let answer = match args {
        Args::Kilo { session } => kilo(&pipeline, session).map(Some),
        Args::Claude { feedback } => claude(&pipeline, *feedback),
    };
    match answer {
        Ok(answer) => answer.map_or(Ok(()), |answer| writeln!(out, "{answer}"))?,
        Err(error) => {
            complain(&format!("{error:#}"), None);
            return Ok(Outcome::Findings);
        }
    }
    Ok(Outcome::Clean)
}

fn kilo(pipeline: &Pipeline, id: &str) -> anyhow::Result<serde_json::Value> {
    let mut loader = Loader::new(Some(id.to_owned()), crate::recording::read);
    let store = discover::store_of(id).with_context(|| format!("no store of Kilo's has session {id}"))?;
    loader.path(&store);
    // A subagent's turn ends inside its parent's, which is audited with it.
    let session = only(loader.finish())?.filter(|session| session.parent.is_none());
    let events = session.iter().flat_map(|session| &session.events).filter(|event| event.actor == 0);
    let agent = events.rev().find_map(|event| Some(event.persona()?.to_owned()));
    let advice = session.map_or(Ok(Advice::default()), |session| hooks::advise(pipeline, session))?;
    Ok(serde_json::json!({"notice": advice.notice, "feedback": advice.feedback, "agent": agent}))
}

fn claude(pipeline: &Pipeline, feedback: bool) -> anyhow::Result<Option<serde_json::Value>> {
    let stop: Stop = serde_json::from_reader(crate::file::decoded(std::io::stdin()))
        .context("standard input is not a Stop hook's")?;
    stop.cwd.iter().for_each(|directory| drop(std::env::set_current_dir(directory)));
    let mut loader = Loader::new(None, crate::recording::read).keeping_idle();
    loader.path(stop.transcript_path.as_ref().context("the agent keeps no transcript of this session")?);
    let Some(mut session) = only(loader.finish())? else { return Ok(None) };
    stop.complete(&mut session);
    Ok(stop.answer(hooks::advise(pipeline, session)?, feedback))
}

/// The session, even if its last line is only half written. One with no work in it needs no audit.
fn only(loaded: Loaded) -> anyhow::Result<Option<Session>> {
    let error = loaded.errors.into_iter().find(|error| !matches!(error.cause, Cause::NoWork | Cause::Damaged { .. }));
    error.map_or(Ok(loaded.sessions.into_iter().next()), |error| Err(error.into()))
}
