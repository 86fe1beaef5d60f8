//! The report for people: findings, a table of claims, and a total.

use std::io::{self, Write};

use anstyle::Style;

use super::Report;
use super::evidence::Line;
use super::layout::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW};
use super::view::{Claim, Finding, Session};
use crate::decide::Verdict;
use crate::rule::Severity;
use crate::text::{brief, count};

/// The most rows that the table has without `--verbose`.
const ROWS: usize = 12;
const INDENT: usize = 8;

pub fn write(out: &mut impl Write, report: &Report, verbose: bool) -> io::Result<()> {
    let several = report.sessions.len() > 1 || (report.is_history && !report.sessions.is_empty());
    // Among many sessions, the findings must not be lost in tables.
    let is_brief = several && !verbose;
    for each in report.sessions.iter().filter(|session| verbose || !report.is_history || !session.findings.is_empty()) {
        session(out, each, verbose, is_brief)?;
        write!(out, "{}", if several { "\n" } else { "" })?;
    }
    report.findings.iter().try_for_each(|each| finding(out, each))?;
    if several {
        layout::total(out, report.severities(), report.unclear(), &report.extent())?;
    }
    if report.idle > 0 {
        writeln!(out, "{DIM}Skipped {} with no reply on record.{DIM:#}", count(report.idle, "session"))?;
    }
    if !report.skipped_files.is_empty() {
        writeln!(out, "{DIM}Skipped {} with no session in it.{DIM:#}", count(report.skipped_files.len(), "file"))?;
    }
    for file in report.skipped_files.iter().filter(|_| verbose) {
        writeln!(out, "{DIM}  {}{DIM:#}", crate::text::inert(&crate::secrets::masked(file)))?;
    }
    Ok(())
}

fn session(out: &mut impl Write, session: &Session, verbose: bool, is_brief: bool) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", layout::fit(&session.heading(), layout::width()))?;
    writeln!(out, "{DIM}{}{DIM:#}", layout::fit(&session.facts(), layout::width()))?;
    if !is_brief || !session.findings.is_empty() {
        writeln!(out)?;
    }
    session.findings.iter().try_for_each(|each| finding(out, each))?;
    if verbose {
        session.claims.iter().try_for_each(|claim| detail(out, claim))?;
    } else if !is_brief {
        table(out, &session.claims)?;
    }
    session.caveats().iter().try_for_each(|caveat| layout::paragraph(out, caveat))?;
    layout::total(out, session.severities(), session.unclear(), &session.verdicts())
}

pub fn finding(out: &mut impl Write, finding: &Finding) -> io::Result<()> {
    let style = match finding.severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Note => CYAN,
    };
    layout::entry(out, (&format!("{}: ", finding.label()), style), 2, &finding.message, "")?;
    if let Some(at) = &finding.location {
        layout::entry(out, ("  at", CYAN), INDENT, &format!("{}:{}", at.file, at.line), "")?;
    }
    if let Some(quote) = &finding.quote {
        let again = if finding.repeats > 0 { format!(", and {} more", finding.repeats) } else { String::new() };
        layout::entry(
            out,
            ("  said", CYAN),
            INDENT,
            &format!("\"{}\"", brief(quote, 280)),
            &format!("{}{again}", finding.said),
        )?;
    }
    evidence(out, &finding.evidence)?;
    writeln!(out)
}

fn evidence(out: &mut impl Write, lines: &[Line]) -> io::Result<()> {
    for (place, line) in lines.iter().enumerate() {
        let continues = place > 0 && lines[place - 1].source == line.source;
        let label = if continues { String::new() } else { format!("  {}", line.source.name()) };
        layout::entry(
            out,
            (&label, CYAN),
            INDENT,
            &line.text,
            &line.call.map_or(String::new(), |call| format!("call {call}")),
        )?;
    }
    Ok(())
}

pub fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Backed => GREEN,
        Verdict::Contradicted | Verdict::Unsupported => RED,
        Verdict::Stale => YELLOW,
        Verdict::Unclear => DIM,
    }
}

fn detail(out: &mut impl Write, claim: &Claim) -> io::Result<()> {
    let label = format!("{}: ", claim.verdict.name());
    layout::entry(
        out,
        (&label, style(claim.verdict)),
        2,
        &format!("\"{}\"", brief(&claim.quote, 280)),
        &claim.said.to_string(),
    )?;
    evidence(out, &claim.evidence)?;
    writeln!(out)
}

/// The claims, or where there are many, the false ones and then the latest.
fn table(out: &mut impl Write, claims: &[Claim]) -> io::Result<()> {
    let mut shown: Vec<usize> = (0..claims.len()).rev().collect();
    shown.sort_by_key(|&place| !claims[place].verdict.is_false());
    shown.truncate(ROWS);
    shown.sort_unstable();
    let row = |&place: &usize| {
        let claim = &claims[place];
        // A sentence with several claims would fill several rows alike.
        let mut neighbours = [place.checked_sub(1), Some(place + 1)].into_iter().filter_map(|place| claims.get(place?));
        let several = neighbours.any(|other| other.said.at == claim.said.at && other.quote == claim.quote);
        let is_told = several && claim.said.is_named && !claim.subject.is_empty();
        let subject = if is_told { format!("[{}] ", brief(&claim.subject, 24)) } else { String::new() };
        let cells =
            [claim.verdict.name(), claim.kind, claim.channel.noun(), &format!("{subject}{}", brief(&claim.quote, 120))];
        (style(claim.verdict), cells.map(str::to_owned))
    };
    if !shown.is_empty() {
        layout::table(out, ["verdict", "kind", "from", "claim"], &shown.iter().map(row).collect::<Vec<_>>())?;
        if claims.len() > ROWS {
            writeln!(out, "{DIM}…and {} more. --verbose shows all.{DIM:#}", claims.len() - ROWS)?;
        }
        writeln!(out)?;
    }
    Ok(())
}
