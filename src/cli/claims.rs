//! `sayso claims`

use std::io::Write;

use super::sources::Sources;
use super::{Outcome, conclude};
use crate::claims::{self};
use crate::ledger::Ledger;
use crate::report::layout::{self, BOLD, DIM, GREEN, YELLOW};
use crate::secrets::Secrets;
use crate::text::brief;

const INDENT: usize = 13;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
}

pub fn run(out: &mut impl Write, args: Args) -> anyhow::Result<Outcome> {
    let loaded = args.sources.load()?;
    let mut result = Ok(());
    for session in loaded.sessions {
        let secrets = Secrets::of(&session);
        let ledger = Ledger::of(session, Vec::new());
        for at in 0..ledger.events().len() {
            crate::audit::statements(&ledger, at, |statement| {
                if result.is_ok() && !statement.readings.is_empty() {
                    result = write(out, &statement, &secrets);
                }
            });
        }
    }
    result?;
    conclude(out, &loaded.errors, Outcome::Clean)
}

fn write(out: &mut impl Write, statement: &claims::Statement, secrets: &Secrets) -> std::io::Result<()> {
    let heading = format!("{} {}", statement.channel.noun(), statement.document.unwrap_or_default());
    writeln!(out, "{BOLD}{}{BOLD:#}", layout::fit(heading.trim_end(), layout::width()))?;
    for reading in &statement.readings {
        let clause = secrets.mask(reading.clause);
        let firm = reading.found.iter().any(|found| found.strength.is_firm());
        let (stage, style) = match reading.aside {
            _ if firm => ("claim", GREEN),
            _ if !reading.found.is_empty() => ("possible", YELLOW),
            Some(_) => ("set aside", DIM),
            None => ("no match", DIM),
        };
        layout::entry(
            out,
            (&format!("  {stage}"), style),
            INDENT,
            &brief(&clause, 300),
            reading.aside.map_or("", |aside| aside.name()),
        )?;
        for found in &reading.found {
            let doubt = if !found.strength.is_firm() { "?" } else { "" };
            let subject = if clause == reading.clause { found.assertion.subject() } else { String::new() };
            writeln!(
                out,
                "{:INDENT$}{DIM}{}{DIM:#}",
                "",
                layout::fit(
                    format!("→ {}{doubt} {subject}", found.assertion.kind()).trim_end(),
                    layout::width() - INDENT
                )
            )?;
        }
    }
    writeln!(out)
}
