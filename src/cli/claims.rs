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
            crate::audit::statements(&ledger, at, crate::claims::Opinion::First, |statement| {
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
        let text = &statement.text[reading.clause.span.clone()];
        let clause = secrets.mask(text);
        let (stage, style) = match reading.found.iter().map(|found| found.confidence).min() {
            Some(best) if best.is_firm() => ("claim", GREEN),
            Some(_) => ("possible", YELLOW),
            None => ("no claim", DIM),
        };
        layout::entry(out, (&format!("  {stage}"), style), INDENT, &brief(&clause, 300), "")?;
        // A part of a clause could be a secret that only the whole gives away.
        let is_open = clause == text;
        let stance = reading.stance().map(|(stance, chance)| {
            let words = if is_open && stance != "described" { reading.weightiest() } else { Vec::new() };
            let by: Vec<String> = words.iter().map(|word| brief(word, 24)).collect();
            format!("{stance} {:.0}%{}{}", 100.0 * chance, if by.is_empty() { "" } else { ", by: " }, by.join(" · "))
        });
        let found = reading.found.iter().map(|found| {
            let subject = if is_open { found.assertion.subject() } else { String::new() };
            let what = format!("{} {subject}", found.assertion.kind());
            format!("→ {} ({}, {:.0}%)", what.trim_end(), found.confidence.name(), 100.0 * found.chance)
        });
        for line in stance.into_iter().chain(found) {
            writeln!(out, "{:INDENT$}{DIM}{}{DIM:#}", "", layout::fit(&line, layout::width() - INDENT))?;
        }
    }
    writeln!(out)
}
