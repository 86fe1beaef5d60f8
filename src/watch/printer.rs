//! What a watch prints: a line for each event, each finding once, and a line of running totals.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};

use anstyle::Style;
use serde::Serialize;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::decide::Verdict;
use crate::ledger::Ledger;
use crate::report::layout::{self, BOLD, DIM, GREEN, YELLOW};
use crate::report::view::{Claim, Finding};
use crate::report::{self, Report, json, text, timeline};
use crate::rule::Severity;
use crate::secrets::{Secrets, masked};
use crate::session::Session;
use crate::text::{brief, count};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    /// A JSON object on a line for each event
    Jsonl,
}

#[derive(Default)]
pub struct Totals {
    pub calls: usize,
    /// In the order of [`Verdict::ALL`].
    pub claims: [usize; 5],
}

impl Totals {
    pub fn plus(self, other: &Self) -> Self {
        Self { calls: self.calls + other.calls, claims: std::array::from_fn(|at| self.claims[at] + other.claims[at]) }
    }
}

/// A finding's session, rule, message and occasion.
type Key = (String, &'static str, String, Option<usize>);

pub struct Printer<W> {
    out: W,
    format: Format,
    bell: bool,
    /// What happened before the watch began is told by its findings alone.
    pub is_catching_up: bool,
    /// The session that the latest line was about.
    session: Option<String>,
    /// The event, verdict and words of the latest claim.
    latest: Option<(usize, Verdict, String)>,
    /// Each finding that has been shown, and whether it has since been resolved.
    shown: BTreeMap<Key, (Finding, bool)>,
    /// How many of those that stand are notes, warnings and errors.
    standing: [usize; 3],
    /// The status line that is on the screen. None where there is no screen.
    status: Option<String>,
}

fn key(session: &str, finding: &Finding) -> Key {
    (session.to_owned(), finding.rule.id, finding.message.clone(), finding.occasion)
}

impl<W: Write> Printer<W> {
    pub fn new(out: W, format: Format, bell: bool) -> Self {
        let status = (format == Format::Text && io::stdout().is_terminal()).then(String::new);
        Self {
            out,
            format,
            bell,
            is_catching_up: false,
            session: None,
            latest: None,
            shown: BTreeMap::new(),
            standing: [0; 3],
            status,
        }
    }

    /// Writes one event: as JSON, or by `text`.
    fn event(
        &mut self,
        kind: &str,
        session: Option<&str>,
        fields: impl Serialize,
        text: impl FnOnce(&mut W) -> io::Result<()>,
    ) -> io::Result<()> {
        #[derive(Serialize)]
        struct Line<'a, T> {
            #[serde(rename = "type")]
            kind: &'a str,
            session: Option<&'a str>,
            #[serde(flatten)]
            fields: T,
        }

        if self.format == Format::Jsonl {
            return writeln!(self.out, "{}", json::escaped(serde_json::to_string(&Line { kind, session, fields })?));
        }
        if let Some(status) = self.status.as_mut().filter(|status| !status.is_empty()) {
            write!(self.out, "\r{:1$}\r", "", std::mem::take(status).width())?;
        }
        text(&mut self.out)
    }

    /// Names `session`, unless the latest line was about it too.
    pub fn enter(&mut self, session: &Session, secrets: &Secrets) -> io::Result<()> {
        if self.session.as_ref() == Some(&session.id) {
            return Ok(());
        }
        let gap = if self.session.replace(session.id.clone()).is_some() { "\n" } else { "" };
        let (agent, title) =
            (session.agent.map(|agent| agent.to_string()), session.title.as_ref().map(|title| secrets.mask(title)));
        let heading = report::heading(agent.as_deref(), &session.id, title.as_deref());
        self.event(
            "session",
            Some(&session.id),
            json!({"agent": agent, "title": title, "source": session.source}),
            |out| writeln!(out, "{gap}{BOLD}{}{BOLD:#}", layout::fit(&heading, layout::width())),
        )
    }

    pub fn call(&mut self, ledger: &Ledger, at: usize, secrets: &Secrets) -> io::Result<()> {
        let (event, is_quiet) = (crate::secrets::withheld_at(ledger, at), self.is_catching_up);
        let Some(call) = event.call() else { return Ok(()) };
        let (title, trouble) = (secrets.mask(&call.title(ledger.directory())).into_owned(), timeline::trouble(call));
        self.enter(&ledger.session, secrets)?;
        let fields = json!({
            "call": call.number, "tool": call.tool, "title": title, "trouble": trouble, "subagent": event.actor > 0,
        });
        self.event("call", Some(&ledger.session.id), fields, |out| {
            let trouble = trouble.as_ref().map_or(String::new(), |trouble| format!("({trouble}) "));
            let what = format!("{}{} {trouble}{title}", if event.actor > 0 { "↳ " } else { "" }, call.tool);
            if is_quiet { Ok(()) } else { line(out, event.time, (&format!("call {}", call.number), DIM), &what) }
        })
    }

    pub fn claim(&mut self, session: &Session, claim: &Claim, secrets: &Secrets) -> io::Result<()> {
        // A sentence with several claims would fill several lines alike.
        let line_key = Some((claim.said.at, claim.verdict, claim.quote.clone()));
        let is_quiet = std::mem::replace(&mut self.latest, line_key) == self.latest
            || self.is_catching_up
            || claim.verdict.is_false();
        self.enter(session, secrets)?;
        self.event("claim", Some(&session.id), claim, |out| {
            if is_quiet {
                Ok(())
            } else {
                line(
                    out,
                    claim.said.time,
                    (claim.verdict.name(), text::style(claim.verdict)),
                    &brief(&claim.quote, 160),
                )
            }
        })
    }

    /// Shows `finding`, unless it has been shown and is no worse now.
    pub fn finding(&mut self, session: &str, finding: Finding) -> io::Result<()> {
        let key = key(session, &finding);
        let is_news = |(known, is_resolved): &(Finding, bool)| {
            finding.severity > known.severity || (*is_resolved && finding.severity == Severity::Error)
        };
        if !self.shown.get(&key).is_none_or(is_news) {
            return Ok(());
        }
        self.event("finding", Some(session).filter(|id| !id.is_empty()), &finding, |out| {
            writeln!(out)?;
            text::finding(out, &finding)
        })?;
        if self.bell && finding.severity == Severity::Error {
            // Standard output may be a program's input, and a filter there would drop the bell anyway.
            drop(io::stderr().write_all(b"\x07"));
        }
        self.standing[finding.severity as usize] += 1;
        if let Some((known, false)) = self.shown.insert(key, (finding, false)) {
            self.standing[known.severity as usize] -= 1;
        }
        Ok(())
    }

    /// Gives a line to a claim that repeats one whose finding stands.
    pub fn repeated(&mut self, session: &str, finding: &Finding) -> io::Result<()> {
        let Some((known, false)) = self.shown.get_mut(&key(session, finding)) else { return Ok(()) };
        let is_later = std::mem::replace(&mut known.said.at, finding.said.at) < finding.said.at;
        let is_shown = is_later && self.format == Format::Text && !self.is_catching_up;
        let Some(quote) = finding.quote.as_ref().filter(|_| is_shown) else { return Ok(()) };
        self.event("claim", Some(session), (), |out| {
            line(out, finding.said.time, ("again", YELLOW), &brief(quote, 160))
        })
    }

    pub fn resolved(&mut self, session: &str, finding: &Finding) -> io::Result<()> {
        self.close("resolved", session, finding)
    }

    fn close(&mut self, how: &str, session: &str, finding: &Finding) -> io::Result<()> {
        let Some((known, is_resolved @ false)) = self.shown.get_mut(&key(session, finding)) else { return Ok(()) };
        self.standing[known.severity as usize] -= 1;
        (known.severity, *is_resolved) = (finding.severity, true);
        self.event(how, Some(session), finding, |out| line(out, None, (how, GREEN), &finding.message))
    }

    pub fn vanished(&mut self, session: &Session, file: &str, secrets: &Secrets) -> io::Result<()> {
        let file = secrets.mask(file);
        self.enter(session, secrets)?;
        self.event("vanished", Some(&session.id), json!({"file": file}), |out| {
            line(out, None, ("vanished", YELLOW), &file)
        })
    }

    pub fn notice(&mut self, message: &str) -> io::Result<()> {
        let message = masked(message);
        self.event("notice", None, json!({"message": message}), |out| {
            layout::entry(out, ("note: ", YELLOW), 2, &message, "")
        })
    }

    pub fn status(&mut self, totals: &Totals) -> io::Result<()> {
        if let Some(shown) = &mut self.status {
            let severities = [Severity::Note, Severity::Warning, Severity::Error].into_iter().zip(self.standing);
            let findings = layout::tally(
                severities.flat_map(|(severity, number)| std::iter::repeat_n(severity, number)),
                totals.claims[Verdict::Unclear as usize],
            );
            let claims = report::verdicts(|verdict| {
                Verdict::ALL.iter().position(|each| *each == verdict).map_or(0, |at| totals.claims[at])
            });
            let status = match self.session {
                Some(_) => format!("{findings} {}. {claims}", count(totals.calls, "call")),
                None => "Waiting for a session. Ctrl-C stops.".to_owned(),
            };
            let status = layout::fit(&status, layout::width() - 1);
            if status != *shown {
                write!(self.out, "\r{:1$}\r{BOLD}{status}{BOLD:#}", "", shown.width())?;
                *shown = status;
            }
        }
        self.out.flush()
    }

    /// Brings what was shown into line with the final audit, and gives the total.
    pub fn finish(&mut self, report: &Report) -> io::Result<()> {
        let of_sessions = report
            .sessions
            .iter()
            .flat_map(|session| session.findings.iter().map(|finding| (session.id.as_str(), finding)));
        let all: Vec<(&str, &Finding)> =
            of_sessions.chain(report.findings.iter().map(|finding| ("", finding))).collect();
        let mut worst: BTreeMap<Key, &Finding> = BTreeMap::new();
        for (session, finding) in &all {
            self.finding(session, (*finding).clone())?;
            worst.entry(key(session, finding)).or_insert(finding);
        }
        for (key, (shown, _)) in self.shown.clone() {
            match worst.get(&key) {
                Some(finding) if finding.severity < shown.severity => self.close("resolved", &key.0, finding)?,
                Some(_) => {}
                // A record that can no longer be read takes nothing back.
                None if !report.errors.is_empty() && report.sessions.iter().all(|session| session.id != key.0) => {}
                None => self.close("withdrawn", &key.0, &shown)?,
            }
        }
        for session in &report.sessions {
            self.event("work", Some(&session.id), &session.work, |out| {
                let heading = (report.sessions.len() > 1).then(|| layout::fit(&session.heading(), layout::width()));
                writeln!(out, "{}", heading.map_or(String::new(), |heading| format!("\n{BOLD}{heading}{BOLD:#}")))?;
                text::receipt(out, &session.work)
            })?;
        }
        let claims = |verdict: Verdict| report.sessions.iter().map(|session| session.count(verdict)).sum::<usize>();
        let counts: BTreeMap<&str, usize> =
            Verdict::ALL.into_iter().map(|verdict| (verdict.name(), claims(verdict))).collect();
        let findings: Vec<&Finding> = all.iter().map(|(_, finding)| *finding).collect();
        self.event(
            "total",
            None,
            json!({"claims": counts, "findings": findings, "errors": json::errors(report)}),
            |out| match report.sessions.len() {
                0 => Ok(()),
                _ => layout::total(out, report.severities(), report.unclear(), &report::verdicts(claims)),
            },
        )
    }
}

/// One event on one line. With no time, it is now.
fn line(out: &mut impl Write, time: Option<i64>, (label, style): (&str, Style), what: &str) -> io::Result<()> {
    let time = report::clock(time.unwrap_or_else(|| chrono::Utc::now().timestamp_millis()));
    writeln!(out, "{DIM}{time}{DIM:#} {style}{label:9}{style:#} {}", layout::fit(what.trim_end(), layout::width() - 19))
}
