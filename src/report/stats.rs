//! How often claims were false, by who made them and when.
//!
//! It counts verdicts and not findings, so a file that has since gone from the disk counts against no one.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::Report;
use super::layout::{self, DIM, PLAIN};
use super::view::{Claim, Session};
use crate::decide::Verdict;
use crate::text::{count, inert};

const BAR: usize = 16;
/// How many sessions are named under a row.
const NAMED: usize = 3;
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
struct Row<'a> {
    name: String,
    sessions: usize,
    claims: usize,
    /// Contradicted or unsupported.
    #[serde(rename = "false")]
    wrong: usize,
    stale: usize,
    unclear: usize,
    per_hundred: f64,
    /// The sessions that it counts, those with the most false claims first.
    behind: Vec<Share<'a>>,
}

/// What one session adds to a row.
#[derive(Serialize)]
struct Share<'a> {
    id: &'a str,
    source: &'a str,
    title: &'a str,
    claims: usize,
    #[serde(rename = "false")]
    wrong: usize,
}

fn rows<'a>(
    report: &'a Report,
    name: impl Fn(&Session, &Claim) -> Option<String>,
    out_of: Option<usize>,
) -> Vec<Row<'a>> {
    let mut rows: BTreeMap<String, Row> = BTreeMap::new();
    for session in &report.sessions {
        let mut own: BTreeMap<String, Vec<Verdict>> = BTreeMap::new();
        for (name, claim) in session.claims.iter().filter_map(|claim| Some((name(session, claim)?, claim))) {
            own.entry(name).or_default().push(claim.verdict);
        }
        for (name, verdicts) in own {
            let number = |verdict: Verdict| verdicts.iter().filter(|each| **each == verdict).count();
            let (claims, wrong) = (verdicts.len(), number(Verdict::Contradicted) + number(Verdict::Unsupported));
            let row = rows.entry(name).or_default();
            row.sessions += 1;
            row.claims += claims;
            row.wrong += wrong;
            row.stale += number(Verdict::Stale);
            row.unclear += number(Verdict::Unclear);
            row.behind.push(Share { id: &session.id, source: &session.source, title: &session.name, claims, wrong });
        }
    }
    let finish = |(name, mut row): (String, Row<'a>)| {
        row.behind.sort_by_key(|share| std::cmp::Reverse(share.wrong));
        let claims = out_of.unwrap_or(row.claims);
        Row { name, claims, per_hundred: (row.wrong as f64 * 10_000.0 / claims as f64).round() / 100.0, ..row }
    };
    rows.into_iter().map(finish).collect()
}

pub fn write(out: &mut impl Write, report: &Report, groups: &[Group], format: Format, verbose: bool) -> io::Result<()> {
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
        Format::Text => text(out, &tables, &total, verbose),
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

/// Names the sessions with the most false claims in `row`, or with `verbose`, all of its sessions.
fn behind(out: &mut impl Write, row: &Row, verbose: bool) -> io::Result<()> {
    let mut shares = row.behind.iter().filter(|share| verbose || share.wrong > 0);
    for Share { id, source, title, wrong, .. } in shares.by_ref().take(if verbose { usize::MAX } else { NAMED }) {
        // The id is never cut, since it is there to be copied.
        let start = format!("  {wrong} in {}  ", inert(if id.is_empty() { source } else { id }));
        let title =
            layout::fit(if title == id { "" } else { title }, layout::width().saturating_sub(start.len()).max(8));
        writeln!(out, "{DIM}{}{DIM:#}", (start + &title).trim_end())?;
    }
    match shares.fold((0, 0), |(sessions, wrong), share| (sessions + 1, wrong + share.wrong)) {
        (0, _) => Ok(()),
        (left, wrong) => writeln!(out, "{DIM}  {wrong} in {}, which --verbose names{DIM:#}", count(left, "other")),
    }
}

fn text(out: &mut impl Write, tables: &[(&str, Vec<Row>)], total: &Row, verbose: bool) -> io::Result<()> {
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
        let mut table = Vec::new();
        layout::table(
            &mut table,
            [&format!("{group:widest$}"), "false", "claims", "per 100", ""],
            &rows.iter().map(cells).collect::<Vec<_>>(),
        )?;
        let mut lines = table.split_inclusive(|byte| *byte == b'\n');
        out.write_all(lines.next().unwrap_or_default())?;
        for (line, row) in lines.zip(rows) {
            out.write_all(line)?;
            behind(out, row, verbose)?;
        }
        writeln!(out)?;
    }
    if rows().any(|row| row.claims < FEW) {
        writeln!(out, "* Rests on fewer than {FEW} claims.")?;
    }
    if total.wrong > 0 || verbose {
        layout::paragraph(out, "To open a session: sayso audit [TRACE...] --session ID -o report.html")?;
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
