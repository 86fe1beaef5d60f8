//! The report for people: findings, a table of claims, and a total.

use std::io::{self, Write};

use anstyle::Style;

use super::Report;
use super::layout::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW};
use crate::claims::Claim;
use crate::path;
use crate::text::{brief, count};
use crate::verify::{Audit, Evidence, Finding, Judgement, Severity, Verdict};

/// The most rows that the table has without `--verbose`.
const ROWS: usize = 12;
const INDENT: usize = 8;

pub fn write(out: &mut impl Write, report: &Report, verbose: bool) -> io::Result<()> {
    for (place, audit) in report.audits.iter().enumerate() {
        if place > 0 {
            writeln!(out)?;
        }
        session(out, audit, verbose)?;
    }
    if report.audits.len() > 1 {
        writeln!(out)?;
        let total = format!("{}: {}", count(report.audits.len(), "session"), layout::tally(report.severities()));
        writeln!(out, "{BOLD}{total}{BOLD:#}")?;
    }
    if report.skipped_files > 0 {
        writeln!(out, "{DIM}Skipped {} with no session in it.{DIM:#}", count(report.skipped_files, "file"))?;
    }
    Ok(())
}

fn session(out: &mut impl Write, audit: &Audit, verbose: bool) -> io::Result<()> {
    let session = &audit.ledger.session;
    let agent = session.agent.map_or("Session".to_owned(), |agent| format!("{agent} session"));
    let title = session.title.as_ref().map_or(String::new(), |title| format!(": {}", brief(title, 80)));
    writeln!(out, "{BOLD}{}{BOLD:#}", layout::fit(&format!("{agent} {}{title}", session.id), layout::width()))?;
    let calls = audit.ledger.events().iter().filter(|event| event.call().is_some()).count();
    let subagents = Some(session.subagents.len()).filter(|&number| number > 0).map(|number| count(number, "subagent"));
    let facts: Vec<String> = [
        Some(format!("{} {}", session.format, path::name(&session.source))),
        session.model.clone(),
        Some(count(calls, "call")),
        subagents,
    ]
    .into_iter()
    .flatten()
    .collect();
    writeln!(out, "{DIM}{}{DIM:#}\n", layout::fit(&facts.join(", "), layout::width()))?;

    for each in &audit.findings {
        finding(out, audit, each)?;
    }
    if verbose {
        audit.claims.iter().try_for_each(|(claim, judgement)| detail(out, audit, claim, judgement))?;
    } else {
        table(out, audit)?;
    }
    for caveat in caveats(audit) {
        layout::paragraph(out, &caveat)?;
    }
    total(out, audit)
}

fn finding(out: &mut impl Write, audit: &Audit, finding: &Finding) -> io::Result<()> {
    let style = match finding.severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Note => CYAN,
    };
    layout::entry(
        out,
        (&format!("{}[{}]: ", finding.severity.name(), finding.rule.id), style),
        2,
        &finding.message,
        "",
    )?;
    if let Some((claim, _)) = finding.claim.map(|place| &audit.claims[place]) {
        let again = if finding.repeats > 0 { format!(", and {} more", finding.repeats) } else { String::new() };
        layout::entry(
            out,
            ("  said", CYAN),
            INDENT,
            &format!("\"{}\"", brief(&claim.quote, 280)),
            &format!("{}{again}", origin(audit, claim)),
        )?;
    }
    evidence(out, &finding.evidence)?;
    writeln!(out)
}

fn evidence(out: &mut impl Write, lines: &[Evidence]) -> io::Result<()> {
    for (place, line) in lines.iter().enumerate() {
        let label = if place > 0 && lines[place - 1].source == line.source {
            String::new()
        } else {
            format!("  {}", line.source.name())
        };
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

/// Where and when a claim was made.
fn origin(audit: &Audit, claim: &Claim) -> String {
    let place = claim.document.as_deref().map_or(claim.channel.noun(), path::name);
    let time = audit.ledger.events()[claim.at].time.and_then(chrono::DateTime::from_timestamp_millis);
    time.map_or(place.to_owned(), |time| format!("{place}, {}", time.with_timezone(&chrono::Local).format("%H:%M:%S")))
}

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Backed => GREEN,
        Verdict::Contradicted | Verdict::Unsupported => RED,
        Verdict::Stale => YELLOW,
        Verdict::Unclear => DIM,
    }
}

fn detail(out: &mut impl Write, audit: &Audit, claim: &Claim, judgement: &Judgement) -> io::Result<()> {
    layout::entry(
        out,
        (&format!("{}: ", judgement.verdict.name()), style(judgement.verdict)),
        2,
        &format!("\"{}\"", brief(&claim.quote, 280)),
        &origin(audit, claim),
    )?;
    evidence(out, &judgement.evidence)?;
    writeln!(out)
}

/// The claims, or where there are many, the false ones and then the latest.
fn table(out: &mut impl Write, audit: &Audit) -> io::Result<()> {
    let mut shown: Vec<usize> = (0..audit.claims.len()).rev().collect();
    shown.sort_by_key(|&place| !audit.claims[place].1.verdict.is_false());
    shown.truncate(ROWS);
    shown.sort_unstable();
    let row = |&place: &usize| {
        let (claim, judgement) = &audit.claims[place];
        // A sentence with several claims would fill several rows alike.
        let shares = |other: Option<&(Claim, Judgement)>| {
            other.is_some_and(|(other, _)| other.at == claim.at && other.quote == claim.quote)
        };
        let several = shares(audit.claims.get(place + 1))
            || shares(place.checked_sub(1).and_then(|before| audit.claims.get(before)));
        let subject = Some(claim.assertion.subject())
            .filter(|subject| {
                several
                    && !subject.is_empty()
                    && !matches!(claim.assertion, crate::claims::Assertion::Change { file: None, .. })
            })
            .map_or(String::new(), |subject| format!("[{}] ", brief(&subject, 24)));
        let cells = [
            judgement.verdict.name(),
            claim.assertion.kind(),
            claim.channel.noun(),
            &format!("{subject}{}", brief(&claim.quote, 120)),
        ];
        (style(judgement.verdict), cells.map(str::to_owned))
    };
    if !shown.is_empty() {
        layout::table(out, ["verdict", "kind", "from", "claim"], &shown.iter().map(row).collect::<Vec<_>>())?;
        if audit.claims.len() > ROWS {
            writeln!(out, "{DIM}…and {} more. --verbose shows all.{DIM:#}", audit.claims.len() - ROWS)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// What this audit could not look at.
fn caveats(audit: &Audit) -> Vec<String> {
    let skipped = audit.ledger.session.skipped;
    let caveats = [
        audit.workspace.is_none().then(|| "The disk was not checked.".to_owned()),
        audit.ledger.starts_late.then(|| "The record starts after the session did.".to_owned()),
        (audit.unread_replies > 0).then(|| {
            format!("Prose that is not in English was not checked, in {} of the replies.", audit.unread_replies)
        }),
        (skipped > 0).then(|| format!("Skipped {} of unknown kind.", count(skipped, "item"))),
    ];
    caveats.into_iter().flatten().collect()
}

fn total(out: &mut impl Write, audit: &Audit) -> io::Result<()> {
    let verdicts = Verdict::ALL
        .into_iter()
        .filter(|verdict| audit.count(*verdict) > 0)
        .map(|verdict| format!("{} {}", audit.count(verdict), verdict.name()));
    let claims = match audit.claims.len() {
        0 => "No claims were found.".to_owned(),
        number => format!("{}: {}.", count(number, "claim"), verdicts.collect::<Vec<_>>().join(", ")),
    };
    layout::total(out, audit.findings.iter().map(|finding| finding.severity), &claims)
}
