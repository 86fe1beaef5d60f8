//! Markdown, for a job summary or a pull request. Text from a trace is only ever put in code, where
//! it can be no markup, link or mention.

use std::io::{self, Write};

use super::view::{Finding, Session};
use super::{Report, layout, receipt};
use crate::text::{brief, inert};

/// A comment on a pull request is limited in size.
const ROWS: usize = 50;

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    writeln!(out, "## sayso\n\n**{}** {}\n", report.tally(), report.extent())?;
    for error in &report.errors {
        writeln!(out, "Could not audit {}\n", code(&crate::secrets::masked(&error.to_string())))?;
    }
    report.findings.iter().try_for_each(|each| finding(out, each))?;
    report.accepted.iter().try_for_each(|each| writeln!(out, "{}\n", code(&each.acceptance())))?;
    report.sessions.iter().try_for_each(|each| session(out, each))
}

fn session(out: &mut impl Write, session: &Session) -> io::Result<()> {
    writeln!(out, "### {}\n", code(&session.source))?;
    writeln!(out, "{} {}\n", layout::tally(session.severities(), session.unclear()), session.verdicts())?;
    session.findings.iter().try_for_each(|each| finding(out, each))?;
    let receipt = receipt::lines(&session.work).join("\n");
    writeln!(out, "{0}text\n{receipt}\n{0}\n", ticks(&receipt, 3))?;
    for caveat in session.caveats() {
        writeln!(out, "{}\n", if caveat.starts_with("Accepted") { code(&caveat) } else { caveat })?;
    }
    if session.claims.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "<details><summary>Claims</summary>\n\n| Verdict | Kind | From | Claim |\n| --- | --- | --- | --- |"
    )?;
    let mut claims: Vec<_> = session.claims.iter().collect();
    claims.sort_by_key(|claim| !claim.verdict.is_false());
    for claim in claims.iter().take(ROWS) {
        let quote = code(&brief(&claim.quote, 200)).replace('|', "\\|");
        writeln!(out, "| {} | {} | {} | {quote} |", claim.verdict.name(), claim.kind, claim.channel.noun())?;
    }
    let more = claims.len().checked_sub(ROWS).filter(|more| *more > 0).map(|more| format!("\n…and {more} more.\n"));
    writeln!(out, "{}\n</details>\n", more.unwrap_or_default())
}

fn finding(out: &mut impl Write, finding: &Finding) -> io::Result<()> {
    let place = finding.location.iter().map(|at| format!("at    {}:{}", inert(&at.file), at.line));
    let details: String = place.chain(finding.details()).map(|line| format!("  {line}\n")).collect();
    let text = format!("{}: {}\n{details}", finding.label(), inert(&finding.message));
    writeln!(out, "{0}text\n{text}{0}\n", ticks(&text, 3))
}

/// A run of backticks that is longer than any in `text`.
fn ticks(text: &str, fewest: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(fewest, usize::max))
}

fn code(text: &str) -> String {
    format!("{0} {1} {0}", ticks(text, 1), inert(text))
}
