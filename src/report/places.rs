//! The line of a trace at which each finding is shown.

use std::collections::HashMap;
use std::io::Read;

use super::view::{Finding, Session};
use crate::lexicon::Lexicon;
use crate::rule::Location;

/// How much of a trace is searched for its claims.
const SEARCHED: u64 = 32 << 20;

/// The session's findings, the accepted ones too. The trace is searched once for all of them.
pub fn of(session: &Session) -> Vec<(&Finding, Option<Location>)> {
    let findings = || session.findings.iter().chain(&session.accepted);
    let file = session.file.as_deref().filter(|file| findings().next().is_some() && file.is_file());
    let mut text = String::new();
    let opened = file.filter(|_| session.format != "store").and_then(|file| std::fs::File::open(file).ok());
    let is_read =
        opened.is_some_and(|file| crate::file::decoded(file.take(SEARCHED)).read_to_string(&mut text).is_ok());
    let name = file.filter(|_| is_read).map(crate::file::shown);

    let mut wanted = Lexicon::default();
    findings().flat_map(spellings).for_each(|start| wanted.add(&start));
    let (mut lines, mut line, mut counted) = (HashMap::new(), 1, 0);
    for span in wanted.find(&text) {
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..span.start]).count();
        counted = span.start;
        lines.entry(&text[span]).or_insert(line);
    }
    let in_trace = |finding: &Finding| {
        let line = spellings(finding).iter().find_map(|start| lines.get(start.as_str()).copied());
        Some(Location { file: name.clone()?, line: line.unwrap_or(1), column: 1 })
    };
    findings().map(|finding| (finding, finding.location.clone().or_else(|| in_trace(finding)))).collect()
}

/// The start of the finding's claim, as it is and as JSON has it.
fn spellings(finding: &Finding) -> Vec<String> {
    let Some(line) = finding.quote.as_deref().and_then(|quote| quote.lines().next()) else { return Vec::new() };
    let start = crate::text::head(line, 60);
    vec![start.to_owned(), serde_json::Value::from(start).to_string().trim_matches('"').to_owned()]
}
