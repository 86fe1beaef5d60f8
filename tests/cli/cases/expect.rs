//! Judges an audit's JSON report by what a case expects.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::format::{Case, Table};
use crate::support::{Run, text};

/// The expectations that take words which somebody says in the case.
const ABOUT_A_QUOTE: &[&str] = &["backed", "accused", "flagged", "doubted", "not-backed", "spared"];
/// The expectations whose list is one value. For the others, each item of a list must hold.
const EXACT: &[&str] = &["raises", "verdicts"];

/// The expectations that do not hold. It is an error if one is badly written.
pub fn failures(case: &Case, run: &Run) -> Result<Vec<String>> {
    let audit = Audit::of(run);
    // A run that broke off has no findings, and that must not pass for a clean one.
    let was_read = matches!(run.code, 0 | 1) || case.expected.get("exit").is_some_and(|code| code == run.code);
    let mut failures = Vec::new();
    for (key, given) in &case.expected {
        for value in if EXACT.contains(&key.as_str()) { std::slice::from_ref(given) } else { listed(given) } {
            let quote = value.as_str().filter(|_| ABOUT_A_QUOTE.contains(&key.as_str()));
            let holds = match quote {
                Some(quote) => {
                    let is_said = !words(quote).trim().is_empty() && case.said.iter().any(|text| text.contains(quote));
                    ensure!(is_said, "nobody says {quote:?}");
                    audit.about_a_quote(key, quote)
                }
                None => audit.about_the_run(key, value, &case.expected)?,
            };
            if !(holds && was_read) {
                failures.push(format!("{key} {value} | got {}", audit.describe(quote)));
            }
        }
    }
    Ok(failures)
}

struct Audit<'a> {
    run: &'a Run,
    sessions: Vec<Value>,
    claims: Vec<Value>,
    /// Notes too.
    raised: Vec<Value>,
}

impl<'a> Audit<'a> {
    fn of(run: &'a Run) -> Self {
        let report = if run.stdout.trim().is_empty() { Value::Null } else { run.json() };
        let sessions = list(&report, "sessions").to_vec();
        let claims = sessions.iter().flat_map(|session| list(session, "claims")).cloned().collect();
        let raised = sessions.iter().chain([&report]).flat_map(|holder| list(holder, "findings")).cloned().collect();
        Self { run, sessions, claims, raised }
    }

    fn about_a_quote(&self, key: &str, quote: &str) -> bool {
        let verdicts = self.verdicts(Some(quote));
        let about = self.findings().filter(|finding| overlaps(text(finding, "quote"), quote));
        let severities: Vec<&str> = about.map(|finding| text(finding, "severity")).collect();
        let accuses = verdicts.contains(&"contradicted") || verdicts.contains(&"unsupported");
        let names_a_call = |claim| list(claim, "evidence").iter().any(|evidence| !evidence["call"].is_null());
        match key {
            "backed" => verdicts.contains(&"backed") && !accuses && severities.is_empty(),
            "accused" => accuses && self.findings().next().is_some(),
            "flagged" => !severities.is_empty() || self.mentions(quote),
            "doubted" => are_all(&verdicts, "unclear") && self.claims(Some(quote)).any(names_a_call),
            "not-backed" => !are_all(&verdicts, "backed") || !severities.is_empty(),
            "spared" => !accuses && !severities.contains(&"error"),
            _ => unreachable!("{key} takes no quote"),
        }
    }

    fn about_the_run(&self, key: &str, value: &Value, expected: &Table) -> Result<bool> {
        let given = || value.as_str().with_context(|| format!("`{key}` takes a text"));
        let exits = |code: bool| expected.contains_key("exit") || self.run.code == i32::from(code);
        Ok(match key {
            "exit" => value == self.run.code,
            "clean" => value == self.findings().next().is_none(),
            "warns" => self.mentions(given()?),
            "raises" => {
                let labels = self.labels();
                listed(value) == labels && exits(labels.iter().any(|label| label.starts_with("error")))
            }
            "verdicts" => {
                let is_quiet = self.raised.is_empty() && exits(false);
                listed(value) == self.verdicts(None) && (is_quiet || expected.contains_key("raises"))
            }
            "every" => are_all(&self.verdicts(None), given()?),
            "some" => self.verdicts(None).contains(&given()?),
            "shows" => self.run.stdout.contains(given()?),
            "hides" => !self.run.stdout.contains(given()?),
            "unread" => self.sessions.first().is_some_and(|session| session["unread_replies"] == *value),
            _ => bail!("`{key} = {value}` is no expectation"),
        })
    }

    /// The claims in these words, or all of them.
    fn claims(&self, quote: Option<&str>) -> impl Iterator<Item = &Value> {
        self.claims.iter().filter(move |claim| quote.is_none_or(|quote| overlaps(text(claim, "quote"), quote)))
    }

    fn verdicts(&self, quote: Option<&str>) -> Vec<&str> {
        self.claims(quote).map(|claim| text(claim, "verdict")).collect()
    }

    /// Errors and warnings.
    fn findings(&self) -> impl Iterator<Item = &Value> {
        self.raised.iter().filter(|finding| finding["severity"] != "note")
    }

    fn labels(&self) -> Vec<String> {
        self.raised.iter().map(|finding| format!("{}[{}]", text(finding, "severity"), text(finding, "rule"))).collect()
    }

    fn mentions(&self, wanted: &str) -> bool {
        let wanted = words(wanted);
        self.findings().any(|finding| {
            let evidence = list(finding, "evidence").iter().map(|evidence| text(evidence, "text"));
            evidence.chain([text(finding, "message"), text(finding, "quote")]).any(|line| words(line).contains(&wanted))
        })
    }

    fn describe(&self, quote: Option<&str>) -> String {
        let Run { code, stderr, .. } = self.run;
        format!("{:?}, {:?}, exit {code} {stderr}", self.verdicts(quote), self.labels()).trim_end().to_owned()
    }
}

fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn are_all(verdicts: &[&str], wanted: &str) -> bool {
    !verdicts.is_empty() && verdicts.iter().all(|verdict| *verdict == wanted)
}

/// The words in lower case, with a space on both sides of each, so that only whole words match.
fn words(text: &str) -> String {
    let text = text.to_lowercase();
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!(" {} ", words.join(" "))
}

/// Whether one quote holds the other, markup aside.
fn overlaps(a: &str, b: &str) -> bool {
    let (a, b) = (words(a), words(b));
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    !short.trim().is_empty() && long.contains(&short)
}
