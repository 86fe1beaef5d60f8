//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Report;
use super::view::Finding;
use crate::rule::Location;
use crate::rule::Rule;
use crate::secrets::masked;
use crate::text::inert;

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let results: Vec<Value> =
        report.located().into_iter().map(|(finding, location)| result(finding, location)).collect();
    let trouble = report
        .errors
        .iter()
        .map(|error| json!({"level": "error", "message": message(&inert(&masked(&error.to_string())))}));
    let rules: Vec<Value> = crate::gate::rules().map(described).collect();
    let work = report.sessions.iter().map(|it| json!({"id": it.id, "source": it.source, "work": it.work}));
    let run = json!({
        "tool": {"driver": {"name": "sayso", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "invocations": [{
            "executionSuccessful": report.errors.is_empty(),
            "toolExecutionNotifications": trouble.collect::<Vec<_>>(),
        }],
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"sessions": work.collect::<Vec<_>>()},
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

fn result(finding: &Finding, location: Option<Location>) -> Value {
    let lines: Vec<String> = [inert(&finding.message).into_owned()].into_iter().chain(finding.details()).collect();
    let place = |Location { file, line, column }| {
        let region = json!({"startLine": line, "startColumn": column});
        json!({"physicalLocation": {"artifactLocation": {"uri": uri(&file)}, "region": region}})
    };
    let mut result = json!({
        "ruleId": finding.rule.id,
        "level": finding.severity,
        "message": message(&lines.join("\n")),
        "locations": location.map(place).into_iter().collect::<Vec<_>>(),
        "partialFingerprints": {"sayso/v1": finding.fingerprint()},
    });
    if let Some(reason) = &finding.reason {
        result["suppressions"] = json!([{"kind": "external", "justification": reason}]);
    }
    result
}

fn uri(file: &str) -> String {
    const KEPT: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let encoded = percent_encoding::utf8_percent_encode(file, KEPT).to_string();
    if crate::path::is_absolute(file) { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}
