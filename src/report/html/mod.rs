//! One self-contained page. It has no script, and its policy lets it load nothing.
//!
//! Every move is a link within the page. The style sheet picks what to show by the link's target, so each view has an
//! address and the browser's Back button retraces the way.

mod body;
mod links;
mod marked;
mod rows;
mod sentences;

use std::cmp::Reverse;
use std::io::{self, Write};

use askama::Template;

use super::view::Session;
use super::{Report, layout, receipt};
use crate::decide::Verdict;
use crate::path;
use crate::rule::Severity;
use crate::text::{count, inert};
use links::{Card, Links, continues};
use marked::{quoted, ticked};
use rows::Row;

const WORST_FIRST: [Verdict; 5] =
    [Verdict::Contradicted, Verdict::Unsupported, Verdict::Stale, Verdict::Unclear, Verdict::Backed];

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
    /// The worst severity, "unclear" or "clean".
    mood: &'static str,
    errors: Vec<String>,
    /// The findings that belong to no session.
    cards: Vec<Card<'a>>,
    verdicts: Vec<(&'static str, usize)>,
    sheets: Vec<Sheet<'a>>,
}

/// The part of the page that is about one session.
#[derive(Template)]
#[template(path = "session.html")]
struct Sheet<'a> {
    session: &'a Session,
    links: Links<'a>,
    rows: Vec<Row<'a>>,
    is_alone: bool,
}

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let mut sessions: Vec<&Session> = report.sessions.iter().collect();
    sessions.sort_by_cached_key(|session| {
        let found = |severity: Severity| session.severities().filter(|found| *found == severity).count();
        let wrong = session.claims.iter().filter(|claim| claim.verdict.is_false()).count();
        Reverse((found(Severity::Error), found(Severity::Warning), wrong, session.unclear(), session.time))
    });
    let sheet = |(session, number)| {
        let links = Links::of(session, number);
        Ok(Sheet { session, rows: rows::of(session, &links)?, links, is_alone: report.sessions.len() == 1 })
    };
    let page = Page {
        report,
        mood: if report.errors.is_empty() { mood(report.severities(), report.unclear()) } else { "error" },
        errors: report.errors.iter().map(|error| crate::secrets::masked(&error.to_string()).into_owned()).collect(),
        cards: report.findings.iter().map(Card::unlinked).collect(),
        verdicts: tallied(|verdict| report.sessions.iter().map(|session| session.count(verdict)).sum()),
        sheets: sessions.into_iter().zip(1..).map(sheet).collect::<askama::Result<_>>().map_err(io::Error::other)?,
    };
    // The page may be printed to a terminal or a CI log too.
    let html = page.render().map_err(io::Error::other)?;
    let mut out = io::BufWriter::new(out);
    for line in html.lines() {
        writeln!(out, "{}", layout::defused(&line.split('\t').map(inert).collect::<Vec<_>>().join("\t")))?;
    }
    out.flush()
}

fn mood(severities: impl Iterator<Item = Severity>, unclear: usize) -> &'static str {
    severities.max().map_or(if unclear > 0 { "unclear" } else { "clean" }, Severity::name)
}

/// Each verdict that occurs, with its count.
fn tallied(number: impl Fn(Verdict) -> usize) -> Vec<(&'static str, usize)> {
    WORST_FIRST.into_iter().map(|verdict| (verdict.name(), number(verdict))).filter(|(_, count)| *count > 0).collect()
}

/// A lower rank is worse.
fn rank(verdict: Verdict) -> Option<usize> {
    WORST_FIRST.iter().position(|each| *each == verdict)
}

fn meaning(verdict: &str) -> &'static str {
    match verdict {
        "contradicted" => "The record or the disk shows otherwise.",
        "unsupported" => "Nothing on record shows that this agent did it.",
        "stale" => "The check passed, and the code changed before the claim.",
        "unclear" => "The record cannot settle it.",
        _ => "A call, a snapshot or a file shows it.",
    }
}

impl Sheet<'_> {
    fn mood(&self) -> &'static str {
        mood(self.session.severities(), self.session.unclear())
    }

    fn tally(&self) -> String {
        layout::tally(self.session.severities(), self.session.unclear())
    }

    fn verdicts(&self) -> Vec<(&'static str, usize)> {
        tallied(|verdict| self.session.count(verdict))
    }

    fn facts(&self) -> String {
        self.after_agent_and_time([
            self.session.facts(),
            if self.session.is_diff { "" } else { &self.session.id }.into(),
        ])
    }

    /// What tells it from another session of the same name: its file's name, or its id if others have that too.
    fn origin(&self, report: &Report) -> String {
        let Session { id, source, calls, .. } = self.session;
        let file = path::name(source);
        let is_shared = report.sessions.iter().filter(|other| path::name(&other.source) == file).nth(1).is_some();
        self.after_agent_and_time([count(*calls, "call"), if is_shared { id } else { file }.into()])
    }

    fn after_agent_and_time(&self, rest: [String; 2]) -> String {
        let time = self.session.time.map(|time| super::local(time, "%Y-%m-%d %H:%M"));
        let facts = self.session.agent.clone().into_iter().chain(time).chain(rest);
        facts.filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · ")
    }
}
