//! A renderer for each output format.

mod clue;
pub mod diff;
mod evidence;
mod excerpt;
mod github;
mod html;
pub mod json;
mod junit;
pub mod layout;
pub mod lint;
mod markdown;
mod places;
mod prose;
pub mod receipt;
mod sarif;
pub mod stats;
pub mod text;
pub mod timeline;
pub mod view;

use std::io::{self, Write};

use crate::decide::Verdict;
use crate::permission::KILO;
use crate::rule::{Location, Severity};
use crate::text::count;
use crate::trace::TraceError;
pub use view::Depth;
use view::{Finding, Session};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for a CI system's test report
    Junit,
    /// Annotations for GitHub Actions
    Github,
    /// For a job summary or a pull request
    Markdown,
    /// One self-contained page
    Html,
}

impl Format {
    pub fn depth(self, verbose: bool) -> Depth {
        match self {
            Self::Html => Depth::Timeline,
            Self::Json => Depth::Full,
            _ if verbose => Depth::Full,
            _ => Depth::Brief,
        }
    }
}

/// The least that fails a run.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
    Unclear,
    #[default]
    Never,
}

impl FailOn {
    pub fn takes(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity == Severity::Error,
            Self::Warning | Self::Unclear => severity >= Severity::Warning,
            Self::Never => false,
        }
    }
}

/// Everything that one command found.
#[derive(Default)]
pub struct Report {
    pub sessions: Vec<Session>,
    /// The findings that belong to no session.
    pub findings: Vec<Finding>,
    pub accepted: Vec<Finding>,
    pub errors: Vec<TraceError>,
    /// Files in folders that are not traces.
    pub skipped_files: Vec<String>,
    /// It covers a whole history, in which only the sessions with findings are worth showing.
    pub is_history: bool,
    /// Sessions of that history in which the agent never answered.
    pub idle: usize,
    /// Set by a lint: how many of the project's files it checked.
    pub linted: Option<usize>,
    pub fail_on: FailOn,
}

impl Report {
    pub fn write(&self, out: &mut impl Write, format: Format, verbose: bool) -> io::Result<()> {
        match format {
            Format::Text => text::write(out, self, verbose),
            Format::Json => json::write(out, self),
            Format::Sarif => sarif::write(out, self),
            Format::Junit => junit::write(out, self),
            Format::Github => github::write(out, self),
            Format::Markdown => markdown::write(out, self),
            Format::Html => html::write(out, self),
        }
    }

    pub fn severities(&self) -> impl Iterator<Item = Severity> + Clone {
        self.sessions.iter().flat_map(Session::severities).chain(self.findings.iter().map(|finding| finding.severity))
    }

    /// Whether nothing was audited or linted.
    pub fn is_void(&self) -> bool {
        self.sessions.is_empty() && self.linted.is_none()
    }

    /// How many claims the record could not settle.
    pub fn unclear(&self) -> usize {
        self.sessions.iter().map(Session::unclear).sum()
    }

    /// The findings and what they were found in, on one line.
    pub fn total(&self) -> String {
        format!("{} {}", self.tally(), self.extent())
    }

    /// The findings in a few words, which never pass an audit that is incomplete.
    fn tally(&self) -> String {
        let is_blank = !self.errors.is_empty() && self.severities().next().is_none();
        if is_blank { "Incomplete.".to_owned() } else { layout::tally(self.severities(), self.unclear()) }
    }

    fn extent(&self) -> String {
        let looked = match self.linted {
            Some(0) => "This project has no Kilo agents or configuration.".to_owned(),
            Some(files) => format!("Checked {} for Kilo {KILO}.", count(files, "file")),
            None => {
                let claims = self.sessions.iter().map(|session| session.claims.len()).sum();
                let unclear =
                    Some(self.unclear()).filter(|&number| number > 0).map(|number| format!(", {number} unclear"));
                let looked = match &self.sessions[..] {
                    [range] if range.is_diff => format!("Reviewed {}", range.facts()),
                    all => format!("Audited {}", count(all.len(), "session")),
                };
                format!("{looked} with {}{}.", count(claims, "claim"), unclear.unwrap_or_default())
            }
        };
        let unread = (!self.errors.is_empty())
            .then(|| format!(" {} could not be audited in full.", count(self.errors.len(), "input")));
        looked + &unread.unwrap_or_default()
    }

    /// Every finding, the accepted ones too, with the line that a CI system should show it at.
    fn located(&self) -> Vec<(&Finding, Option<Location>)> {
        let mut all: Vec<_> = self.sessions.iter().flat_map(places::of).collect();
        all.extend(self.findings.iter().chain(&self.accepted).map(|finding| (finding, finding.location.clone())));
        all
    }
}

/// Where `part`, which is a slice of `whole`, starts in it.
fn offset(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// The local time of day, from Unix milliseconds.
pub fn clock(time: i64) -> String {
    local(time, "%H:%M:%S")
}

fn local(time: i64, format: &str) -> String {
    chrono::DateTime::from_timestamp_millis(time)
        .unwrap_or_default()
        .with_timezone(&chrono::Local)
        .format(format)
        .to_string()
}

/// "3 claims: 2 backed, 1 unclear."
pub fn verdicts(number: impl Fn(Verdict) -> usize) -> String {
    let counts = Verdict::ALL.map(|verdict| (number(verdict), verdict.name()));
    let named: Vec<String> =
        counts.iter().filter(|(number, _)| *number > 0).map(|(number, name)| format!("{number} {name}")).collect();
    match counts.iter().map(|(number, _)| number).sum() {
        0 => "No claims were found.".to_owned(),
        all => format!("{}: {}.", count(all, "claim"), named.join(", ")),
    }
}

/// "Kilo Code session ID: title".
pub fn heading(agent: Option<&str>, id: &str, title: Option<&str>) -> String {
    let agent = agent.map_or("Session".to_owned(), |agent| format!("{agent} session"));
    format!("{agent} {id}{}", title.map_or(String::new(), |title| format!(": {}", crate::text::brief(title, 80))))
}
