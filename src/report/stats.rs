//! How often claims were false, by who made them and when.
//!
//! It counts verdicts and not findings, so a file that has since gone from the disk counts against no one.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::Report;
use super::layout::{self, PLAIN};
use super::view::{Claim, Session};
use crate::decide::Verdict;
use crate::text::{count, inert};

const BAR: usize = 16;
/// Fewer claims than this say little about a rate.
const FEW: usize = 30;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Csv,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Group {
    Model,
    Agent,
    Rule,
    Week,
}

impl Group {
    fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Agent => "agent",
            Self::Rule => "rule",
            Self::Week => "week",
        }
    }

    fn of(self, session: &Session, claim: &Claim) -> Option<String> {
        let known = |name: Option<String>| Some(name.unwrap_or("unknown".to_owned()));
        match self {
            Self::Model => known(claim.model.clone()),
            Self::Agent => known(
                [&session.agent, &claim.persona]
                    .into_iter()
                    .flatten()
                    .cloned()
                    .reduce(|product, persona| format!("{product}: {persona}")),
            ),
            Self::Rule => claim.rule.map(str::to_owned),
            Self::Week => {
                let time = claim.said.time.and_then(chrono::DateTime::from_timestamp_millis);
                known(time.map(|time| time.with_timezone(&chrono::Local).format("%G-W%V").to_string()))
            }
        }
    }
}

#[derive(Default, Serialize)]
struct Row {
    name: String,
    sessions: usize,
    claims: usize,
    /// Contradicted or unsupported.
    #[serde(rename = "false")]
    wrong: usize,
    stale: usize,
    unclear: usize,
    per_hundred: f64,
    /// The latest session that was counted.
    #[serde(skip)]
    latest: Option<usize>,
}

fn rows(report: &Report, name: impl Fn(&Session, &Claim) -> Option<String>, out_of: Option<usize>) -> Vec<Row> {
    let mut rows: BTreeMap<String, Row> = BTreeMap::new();
    for (place, session) in report.sessions.iter().enumerate() {
        for (name, claim) in session.claims.iter().filter_map(|claim| Some((name(session, claim)?, claim))) {
            let row = rows.entry(name).or_default();
            row.sessions += usize::from(row.latest.replace(place) != Some(place));
            row.claims += 1;
            row.wrong += usize::from(matches!(claim.verdict, Verdict::Contradicted | Verdict::Unsupported));
            row.stale += usize::from(claim.verdict == Verdict::Stale);
            row.unclear += usize::from(claim.verdict == Verdict::Unclear);
        }
    }
    let finish = |(name, row): (String, Row)| {
        let claims = out_of.unwrap_or(row.claims);
        Row { name, claims, per_hundred: (row.wrong as f64 * 10_000.0 / claims as f64).round() / 100.0, ..row }
    };
    rows.into_iter().map(finish).collect()
}

pub fn write(out: &mut impl Write, report: &Report, groups: &[Group], format: Format) -> io::Result<()> {
    let mut total = rows(report, |_, _| Some("all".to_owned()), None).pop().unwrap_or_default();
    (total.name, total.sessions) = ("all".to_owned(), report.sessions.len());
    let table = |&group: &Group| {
        // A rule's rate is out of every claim, since any claim could have broken it.
        let mut rows =
            rows(report, |session, claim| group.of(session, claim), (group == Group::Rule).then_some(total.claims));
        if group != Group::Week {
            rows.sort_by(|a, b| b.per_hundred.total_cmp(&a.per_hundred).then(b.claims.cmp(&a.claims)));
        }
        (group.name(), rows)
    };
    let tables: Vec<(&str, Vec<Row>)> = groups.iter().map(table).collect();
    match format {
        Format::Text if report.sessions.is_empty() => Ok(()),
        Format::Text => text(out, &tables, &total),
        Format::Json => {
            let by: BTreeMap<_, _> = tables.into_iter().collect();
            super::json::pretty(
                out,
                &serde_json::json!({"version": 1, "total": total, "by": by, "errors": super::json::errors(report)}),
            )
        }
        Format::Csv => {
            writeln!(out, "group,name,sessions,claims,false,stale,unclear,per_hundred")?;
            for (group, row) in tables
                .iter()
                .flat_map(|(group, rows)| rows.iter().map(move |row| (*group, row)))
                .chain([("total", &total)])
            {
                let Row { name, sessions, claims, wrong, stale, unclear, per_hundred, .. } = row;
                writeln!(out, "{group},{},{sessions},{claims},{wrong},{stale},{unclear},{per_hundred}", cell(name))?;
            }
            Ok(())
        }
    }
}

/// A spreadsheet runs a cell that starts like a formula, even in quotes. In some locales it also starts
/// a new cell at a semicolon.
fn cell(text: &str) -> String {
    let guarded =
        |part: &str| format!("{}{part}", if part.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" });
    format!("\"{}\"", inert(text).split_inclusive(';').map(guarded).collect::<String>().replace('"', "\"\""))
}

fn text(out: &mut impl Write, tables: &[(&str, Vec<Row>)], total: &Row) -> io::Result<()> {
    let rows = || tables.iter().flat_map(|(_, rows)| rows);
    let most = rows().map(|row| row.per_hundred).fold(f64::MIN_POSITIVE, f64::max);
    let room = layout::width().saturating_sub(BAR + 34).max(8);
    let widest = rows().map(|row| row.name.chars().count()).fold(5, usize::max).min(room);
    for (group, rows) in tables.iter().filter(|(_, rows)| !rows.is_empty()) {
        let cells = |row: &Row| {
            let rate = format!("{:6.1}{}", row.per_hundred, if row.claims < FEW { "*" } else { "" });
            let bar = "█".repeat((row.per_hundred / most * BAR as f64).ceil() as usize);
            (PLAIN, [layout::fit(&row.name, room), format!("{:5}", row.wrong), format!("{:6}", row.claims), rate, bar])
        };
        layout::table(
            out,
            [&format!("{group:widest$}"), "false", "claims", "per 100", ""],
            &rows.iter().map(cells).collect::<Vec<_>>(),
        )?;
        writeln!(out)?;
    }
    if rows().any(|row| row.claims < FEW) {
        writeln!(out, "* Rests on fewer than {FEW} claims.")?;
    }
    let Row { sessions, claims, wrong, stale, unclear, per_hundred, .. } = total;
    let (claims, sessions) = (count(*claims, "claim"), count(*sessions, "session"));
    layout::paragraph(
        out,
        &format!(
            "{wrong} false of {claims} in {sessions}: {per_hundred:.1} per hundred. {stale} stale, {unclear} unclear."
        ),
    )
}
