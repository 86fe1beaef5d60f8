//! `sayso train`, through which the scripts in `train/` see sessions exactly as an audit does. It writes JSON Lines.

use std::io::Write;

use serde::Deserialize;
use serde_json::json;

use super::sources::Sources;
use super::{Outcome, conclude};
use crate::claims::{self, Genre, features};
use crate::ledger::Ledger;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Print what the agent said
    Texts(Sources),
    /// Print the clauses and features of the texts on standard input
    Features,
}

#[derive(Deserialize)]
struct Text {
    channel: String,
    text: String,
}

pub fn run(out: &mut impl Write, args: Args) -> anyhow::Result<Outcome> {
    match args {
        Args::Texts(sources) => texts(out, sources),
        Args::Features => {
            for line in std::io::stdin().lines() {
                let Text { channel, text } = serde_json::from_str(&line?)?;
                writeln!(out, "{}", clauses(&text, &channel))?;
            }
            Ok(Outcome::Clean)
        }
    }
}

fn texts(out: &mut impl Write, sources: Sources) -> anyhow::Result<Outcome> {
    let (loaded, mut texts) = (sources.load()?, Vec::new());
    for session in loaded.sessions {
        let ledger = Ledger::of(session, Vec::new());
        for at in 0..ledger.events().len() {
            crate::audit::statements(&ledger, at, claims::Opinion::First, |said| {
                if !said.is_foreign() {
                    texts.push(json!({ "channel": said.channel, "text": said.text }));
                }
            });
        }
    }
    texts.iter().try_for_each(|text| writeln!(out, "{text}"))?;
    conclude(out, &loaded.errors, Outcome::Clean)
}

fn clauses(text: &str, channel: &str) -> serde_json::Value {
    let genre = match channel {
        "todo" => Genre::Todo,
        "log" => Genre::Log,
        _ => Genre::Message,
    };
    let clauses = claims::clauses(text, genre);
    let rows = clauses.iter().map(|clause| {
        let start = |at: usize| clause.block.1 + clause.tokens[at].span.start;
        json!({
            "span": [clause.span.start, clause.span.end],
            "lead": clause.lead,
            "features": features::of(clause).collect::<Vec<_>>(),
            // The first feature is not a token's.
            "objects": clause.objects.iter().map(|(at, _)| [at + 1, start(*at)]).collect::<Vec<_>>(),
        })
    });
    rows.collect()
}
