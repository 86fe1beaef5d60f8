//! One self-contained page. It has no script, and its policy lets it load nothing.

use std::collections::HashMap;
use std::io::{self, Write};

use askama::Template;

use super::timeline::Step;
use super::view::{Claim, Session};
use super::{Report, clock, layout, receipt};
use crate::decide::Verdict;
use crate::text::inert;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
    tally: String,
    /// The worst severity, or "clean".
    mood: &'static str,
    errors: Vec<String>,
    /// Each verdict that occurs, with its count.
    verdicts: Vec<(&'static str, usize)>,
    sessions: Vec<(&'a Session, Vec<Row<'a>>)>,
}

/// One step, with the claims made in it.
struct Row<'a> {
    step: &'a Step,
    time: String,
    /// The verdicts of the claims that are made in it or rest on it.
    verdicts: String,
    is_open: bool,
    pieces: Vec<(&'static str, Vec<Span>)>,
    claims: Vec<(usize, &'a Claim)>,
}

/// Some text, with the place and verdict of the claim that it is.
struct Span {
    text: String,
    claim: Option<(usize, &'static str)>,
}

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let count = |verdict: Verdict| (verdict.name(), report.sessions.iter().map(|session| session.count(verdict)).sum());
    let worst = report.severities().max().map_or("clean", |severity| severity.name());
    let page = Page {
        report,
        tally: report.tally(),
        mood: if report.errors.is_empty() { worst } else { "error" },
        errors: report.errors.iter().map(|error| crate::secrets::masked(&error.to_string()).into_owned()).collect(),
        verdicts: Verdict::ALL.into_iter().map(count).filter(|(_, count)| *count > 0).collect(),
        sessions: report.sessions.iter().map(|session| (session, rows(session))).collect(),
    };
    // The page may be printed to a terminal or a CI log too.
    let html = page.render().map_err(io::Error::other)?;
    html.lines().try_for_each(|line| {
        writeln!(out, "{}", layout::defused(&line.split('\t').map(inert).collect::<Vec<_>>().join("\t")))
    })
}

fn rows(session: &Session) -> Vec<Row<'_>> {
    let (mut made, mut cited): (HashMap<usize, Vec<_>>, HashMap<usize, Vec<Verdict>>) = Default::default();
    for (place, claim) in session.claims.iter().enumerate() {
        made.entry(claim.said.at).or_default().push((place, claim));
        claim
            .evidence
            .iter()
            .filter_map(|line| line.call)
            .for_each(|call| cited.entry(call).or_default().push(claim.verdict));
    }
    let mut rows = Vec::new();
    for step in &session.timeline {
        let claims: Vec<(usize, &Claim)> = made.remove(&step.at).unwrap_or_default();
        let mut verdicts = step.call.and_then(|call| cited.remove(&call)).unwrap_or_default();
        verdicts.extend(claims.iter().map(|(_, claim)| claim.verdict));
        let names = Verdict::ALL
            .into_iter()
            .filter(|verdict| verdicts.contains(verdict))
            .map(|verdict| format!(" has-{}", verdict.name()));
        let marked = |(kind, text): &(&'static str, String)| {
            (*kind, spans(text, if matches!(*kind, "said" | "added") { &claims } else { &[] }))
        };
        rows.push(Row {
            step,
            time: step.time.map(clock).unwrap_or_default(),
            verdicts: names.collect(),
            is_open: verdicts.iter().any(|verdict| verdict.is_false()),
            pieces: step.pieces.iter().map(marked).collect(),
            claims,
        });
    }
    rows
}

/// `text` cut at its claims. A sentence with several shows the worst.
fn spans(text: &str, claims: &[(usize, &Claim)]) -> Vec<Span> {
    let rank = |verdict: Verdict| match verdict {
        Verdict::Contradicted | Verdict::Unsupported => 0,
        Verdict::Stale => 1,
        Verdict::Unclear => 2,
        Verdict::Backed => 3,
    };
    let mut found: Vec<_> =
        claims.iter().take(500).filter_map(|(place, claim)| Some((text.find(&claim.quote)?, *place, *claim))).collect();
    found.sort_by_key(|(start, _, claim)| (*start, rank(claim.verdict)));
    let (mut spans, mut done) = (Vec::new(), 0);
    for (start, place, claim) in found {
        if start >= done {
            spans.push(Span { text: text[done..start].to_owned(), claim: None });
            spans.push(Span { text: claim.quote.clone(), claim: Some((place, claim.verdict.name())) });
            done = start + claim.quote.len();
        }
    }
    spans.push(Span { text: text[done..].trim_end().to_owned(), claim: None });
    spans
}
