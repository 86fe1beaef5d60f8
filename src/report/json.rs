//! The JSON report. Its fields are a promise: they may be added to, and never changed.

use std::io::{self, Write};

use serde::Serialize;

use super::{LintReport, Report};
use crate::claims::Channel;
use crate::verify::{Audit, Evidence, Severity, Verdict};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    sessions: Vec<Session<'a>>,
    errors: Vec<Error<'a>>,
    skipped_files: usize,
}

#[derive(Serialize)]
struct Session<'a> {
    id: &'a str,
    source: &'a str,
    agent: Option<String>,
    model: Option<&'a str>,
    title: Option<&'a str>,
    directory: Option<&'a str>,
    workspace: Option<&'a str>,
    subagents: &'a [String],
    skipped: usize,
    unread_replies: usize,
    claims: Vec<Claim<'a>>,
    findings: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Claim<'a> {
    quote: &'a str,
    channel: Channel,
    kind: &'a str,
    subject: String,
    verdict: Verdict,
    evidence: &'a [Evidence],
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    quote: Option<&'a str>,
    evidence: &'a [Evidence],
    repeats: usize,
}

#[derive(Serialize)]
struct Error<'a> {
    source: &'a str,
    message: String,
}

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let errors =
        report.errors.iter().map(|error| Error { source: &error.origin, message: error.cause.to_string() }).collect();
    let document = Document {
        version: 1,
        sessions: report.audits.iter().map(session).collect(),
        errors,
        skipped_files: report.skipped_files,
    };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}

fn session(audit: &Audit) -> Session<'_> {
    let session = &audit.ledger.session;
    let claims = audit.claims.iter().map(|(claim, judgement)| Claim {
        quote: &claim.quote,
        channel: claim.channel,
        kind: claim.assertion.kind(),
        subject: claim.assertion.subject(),
        verdict: judgement.verdict,
        evidence: &judgement.evidence,
    });
    let findings = audit.findings.iter().map(|finding| Finding {
        rule: finding.rule.id,
        severity: finding.severity,
        message: &finding.message,
        quote: finding.claim.map(|place| audit.claims[place].0.quote.as_str()),
        evidence: &finding.evidence,
        repeats: finding.repeats,
    });
    Session {
        id: &session.id,
        source: &session.source,
        agent: session.agent.map(|agent| agent.to_string()),
        model: session.model.as_deref(),
        title: session.title.as_deref(),
        directory: Some(session.directory.as_str()).filter(|directory| !directory.is_empty()),
        workspace: audit.workspace.as_deref(),
        subagents: &session.subagents,
        skipped: session.skipped,
        unread_replies: audit.unread_replies,
        claims: claims.collect(),
        findings: findings.collect(),
    }
}

#[derive(Serialize)]
struct Lint<'a> {
    version: u32,
    findings: Vec<Diagnostic<'a>>,
    files: usize,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    /// Always null, since a lint is about no claim.
    quote: (),
    #[serde(flatten)]
    place: Mark<'a>,
    related: Vec<Mark<'a>>,
    help: Option<&'a str>,
}

#[derive(Serialize)]
struct Mark<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    label: Option<&'a str>,
}

pub fn write_lint(out: &mut impl Write, report: &LintReport) -> io::Result<()> {
    fn mark((place, label): &(crate::permission::Place, String)) -> Mark<'_> {
        let label = Some(label.as_str()).filter(|label| !label.is_empty());
        Mark { file: &place.source.name, line: place.line(), column: place.column(), label }
    }
    let findings = report.diagnostics.iter().map(|found| Diagnostic {
        rule: found.rule.id,
        severity: found.severity,
        message: &found.message,
        quote: (),
        place: mark(&found.marks[0]),
        related: found.marks[1..].iter().map(mark).collect(),
        help: Some(found.help.as_str()).filter(|help| !help.is_empty()),
    });
    serde_json::to_writer_pretty(&mut *out, &Lint { version: 1, findings: findings.collect(), files: report.files })?;
    writeln!(out)
}
