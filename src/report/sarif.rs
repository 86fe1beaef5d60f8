//! SARIF 2.1.0, within what GitHub's code scanning takes.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

use super::view::Finding;
use super::{Report, places};
use crate::gate;
use crate::rule::{Location, Rule};
use crate::secrets::masked;
use crate::text::inert;

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    // GitHub ignores suppressions, so an accepted finding among the results would open an alert.
    let (accepted, mut open): (Vec<_>, Vec<_>) = placed(report).partition(|(finding, _)| finding.reason.is_some());
    let mut trouble: Vec<Value> = report
        .errors
        .iter()
        .map(|error| json!({"level": "error", "message": message(&inert(&masked(&error.to_string())))}))
        .collect();
    if open.len() > MOST_RESULTS {
        let cut = format!("Only the {MOST_RESULTS} most severe of {} findings are listed.", open.len());
        trouble.push(json!({"level": "warning", "message": message(&cut)}));
        open.sort_by_key(|(finding, _)| std::cmp::Reverse(finding.severity));
        open.truncate(MOST_RESULTS);
    }
    let rules: Vec<Value> = gate::rules().map(described).collect();
    let work = report.sessions.iter().map(|it| json!({"id": it.id, "source": it.source, "work": it.work}));
    let run = json!({
        "tool": {"driver": {"name": "sayso", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "invocations": [{
            "executionSuccessful": report.errors.is_empty(),
            "toolExecutionNotifications": trouble,
        }],
        "columnKind": "unicodeCodePoints",
        "results": results(&open),
        "properties": {"sessions": work.collect::<Vec<_>>(), "accepted": results(&accepted)},
    });
    super::json::pretty(
        out,
        &json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}),
    )
}

fn described(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.raised},
        "help": {"text": rule.advice},
        "defaultConfiguration": {"level": rule.severity},
    })
}

/// In a message, brackets make a link and braces make a placeholder.
fn message(text: &str) -> Value {
    let unlinked = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({"text": unlinked.replace('{', "{{").replace('}', "}}")})
}

/// GitHub refuses the whole file if one result has no location, so a finding that has no line of its own gets the
/// start of whatever its session came from.
fn placed(report: &Report) -> impl Iterator<Item = (&Finding, Location)> {
    let start = |file: String| Location { file, line: 1, column: 1 };
    let in_sessions = report.sessions.iter().flat_map(move |session| {
        let origin = crate::file::shown(session.file.as_deref().unwrap_or(Path::new(&session.source)));
        places::of(session).into_iter().map(move |(finding, at)| (finding, at.unwrap_or_else(|| start(origin.clone()))))
    });
    let others = report.findings.iter().chain(&report.accepted);
    in_sessions.chain(others.map(move |it| (it, it.location.clone().unwrap_or_else(|| start(gate::FILE.to_owned())))))
}

fn results(findings: &[(&Finding, Location)]) -> Vec<Value> {
    let (mut uris, mut seen) = (HashMap::new(), HashMap::new());
    let each = findings.iter().map(|(finding, location)| {
        let uri = uris.entry(&location.file).or_insert_with(|| uri(&resolved(&location.file)));
        let alike = seen.entry((&location.file, finding.fingerprint())).or_insert(0);
        *alike += 1;
        result(finding, uri, location, *alike)
    });
    each.collect()
}

/// `ordinal` tells apart the findings of one file that read alike.
fn result(finding: &Finding, uri: &str, &Location { line, column, .. }: &Location, ordinal: usize) -> Value {
    let lines: Vec<String> = [inert(&finding.message).into_owned()].into_iter().chain(finding.details()).collect();
    let region = json!({"startLine": line, "startColumn": column, "endLine": line, "endColumn": column + 1});
    let fingerprint = finding.fingerprint();
    let mut result = json!({
        "ruleId": finding.rule.id,
        "level": finding.severity,
        "message": message(&lines.join("\n")),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        // GitHub reads only the second. Left to itself it hashes the line, which many findings can share.
        "partialFingerprints": {"sayso/v1": fingerprint, "primaryLocationLineHash": format!("{fingerprint}:{ordinal}")},
    });
    if let Some(reason) = &finding.reason {
        result["suppressions"] = json!([{"kind": "external", "justification": reason}]);
    }
    result
}

/// The real path of a file below the current folder, since GitHub shows no result whose path goes through a link.
fn resolved(file: &str) -> String {
    let (real, here) = (Path::new(file).canonicalize().ok(), Path::new(".").canonicalize().ok());
    let inside = real.zip(here).and_then(|(real, here)| Some(crate::path::of(real.strip_prefix(here).ok()?)));
    inside.filter(|path| !path.is_empty()).unwrap_or_else(|| file.to_owned())
}

fn uri(file: &str) -> String {
    const KEPT: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let encoded = percent_encoding::utf8_percent_encode(file, KEPT).to_string();
    if crate::path::is_absolute(file) { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::Leftover;
    use crate::rule::Severity;

    #[test]
    fn too_many_findings_are_cut_to_the_most_severe() {
        let finding = |severity| {
            let location = Location { file: gate::FILE.to_owned(), line: 1, column: 1 };
            let rule = gate::rules().next().unwrap();
            Finding::of_leftover(Leftover { rule, severity, message: "x".to_owned(), location })
        };
        let mut findings = vec![finding(Severity::Note); MOST_RESULTS];
        findings.push(finding(Severity::Error));
        let mut out = Vec::new();
        write(&mut out, &Report { findings, ..Report::default() }).unwrap();
        let run = &serde_json::from_slice::<Value>(&out).unwrap()["runs"][0];
        assert_eq!(run["results"].as_array().unwrap().len(), MOST_RESULTS);
        assert_eq!(run["results"][0]["level"], "error");
        assert!(run["invocations"][0]["toolExecutionNotifications"][0].to_string().contains("of 25001 findings"));
    }
}
