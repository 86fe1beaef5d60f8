//! The report for people: findings, a receipt, the claims that are not backed, and a total.

use std::io::{self, Write};

use anstyle::Style;

use super::Report;
use super::evidence::Line;
use super::layout::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW};
use super::view::{Claim, Finding, Session};
use crate::audit::work::Work;
use crate::decide::Verdict;
use crate::rule::Severity;
use crate::rules::Source;
use crate::text::{brief, count};

/// The most claims that are listed without `--verbose`.
const LISTED: usize = 12;
/// A run with no findings is told in this many lines, as far as leaving out unclear claims can see to that.
const SCREEN: usize = 15;
const INDENT: usize = 8;

pub fn write(out: &mut impl Write, report: &Report, verbose: bool) -> io::Result<()> {
    let several = report.sessions.len() > 1 || (report.is_history && !report.sessions.is_empty());
    // Among many sessions, the findings must not be lost among claims.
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
    let (mut top, mut end) = (Vec::new(), Vec::new());
    writeln!(top, "{BOLD}{}{BOLD:#}", layout::fit(&session.heading(), layout::width()))?;
    writeln!(top, "{DIM}{}{DIM:#}", layout::fit(&session.facts(), layout::width()))?;
    if !is_brief || !session.findings.is_empty() {
        writeln!(top)?;
    }
    session.findings.iter().try_for_each(|each| finding(&mut top, each))?;
    receipt(&mut top, &session.work)?;
    write!(top, "{}", if is_brief { "" } else { "\n" })?;
    session.caveats().iter().try_for_each(|caveat| layout::paragraph(&mut end, caveat))?;
    layout::total(&mut end, session.severities(), session.unclear(), &session.verdicts())?;

    out.write_all(&top)?;
    if verbose {
        session.claims.iter().try_for_each(|claim| detail(out, claim))?;
    } else if !is_brief {
        // Each claim takes two lines, and so does the end of the list.
        let room = SCREEN.saturating_sub(2 + top.iter().chain(&end).filter(|byte| **byte == b'\n').count()) / 2;
        unbacked(out, &session.claims, if session.findings.is_empty() { room } else { LISTED })?;
    }
    out.write_all(&end)
}

pub fn receipt(out: &mut impl Write, work: &Work) -> io::Result<()> {
    const LABEL: usize = 9;
    for (mut label, items) in super::receipt::rows(work) {
        // Things share a line only if they fit in it whole.
        let mut lines: Vec<String> = Vec::new();
        for item in items {
            match lines.last_mut().filter(|line| LABEL + line.len() + 4 + item.len() <= layout::width()) {
                Some(line) => *line = format!("{line}    {item}"),
                None => lines.push(item),
            }
        }
        lines.iter().try_for_each(|line| layout::entry(out, (std::mem::take(&mut label), CYAN), LABEL, line, ""))?;
    }
    Ok(())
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

/// The claims that are false or unclear, each with its reason. Where there are more than `most`, the false ones and
/// then the latest are listed.
fn unbacked(out: &mut impl Write, claims: &[Claim], most: usize) -> io::Result<()> {
    const VERDICT: usize = 14;
    let mut shown: Vec<usize> = (0..claims.len()).rev().filter(|&at| claims[at].verdict != Verdict::Backed).collect();
    shown.sort_by_key(|&place| !claims[place].verdict.is_false());
    let left = shown.drain(most.min(shown.len())..).count();
    shown.sort_unstable();
    for &place in &shown {
        let claim = &claims[place];
        // A sentence with several claims would fill several rows alike.
        let mut neighbours = [place.checked_sub(1), Some(place + 1)].into_iter().filter_map(|place| claims.get(place?));
        let several = neighbours.any(|other| other.said.at == claim.said.at && other.quote == claim.quote);
        let is_told = several && claim.said.is_named && !claim.subject.is_empty();
        let subject = if is_told { format!("[{}] ", brief(&claim.subject, 24)) } else { String::new() };
        // What the record lacks says more of an unclear claim than the call that it does have.
        let reason = claim.evidence.iter().find(|line| line.source == Source::Gap).or(claim.evidence.first());
        let fit = |text: &str| layout::fit(&brief(text, 240), layout::width() - VERDICT);
        let (style, verdict) = (style(claim.verdict), claim.verdict.name());
        writeln!(out, "{style}{verdict:VERDICT$}{style:#}{}", fit(&format!("{subject}\"{}\"", claim.quote)))?;
        writeln!(out, "{:VERDICT$}{DIM}{}{DIM:#}", "", fit(reason.map_or("", |line| &line.text)))?;
    }
    if left > 0 {
        writeln!(out, "{DIM}{} not listed. --verbose shows all.{DIM:#}", count(left, "unbacked claim"))?;
    }
    write!(out, "{}", if shown.is_empty() { "" } else { "\n" })
}
