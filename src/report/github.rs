//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use super::{Report, receipt};
use crate::rule::Severity;
use crate::text::inert;

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    for (finding, location) in report.located().into_iter().filter(|(finding, _)| finding.reason.is_none()) {
        let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.name() };
        let place = location.map_or(String::new(), |at| format!("file={},line={},", property(&at.file), at.line));
        let lines: Vec<String> =
            [&finding.message].into_iter().chain(&finding.details()).map(|line| data(line)).collect();
        writeln!(out, "::{level} {place}title=sayso {}::{}", finding.rule.id, lines.join("%0A"))?;
    }
    for error in &report.errors {
        writeln!(out, "::error title=sayso could not audit::{}", data(&crate::secrets::masked(&error.to_string())))?;
    }
    for session in &report.sessions {
        writeln!(out, "In {}:", inert(&session.source))?;
        receipt::lines(&session.work).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    }
    writeln!(out, "{}", report.total())
}

fn data(text: &str) -> String {
    inert(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
