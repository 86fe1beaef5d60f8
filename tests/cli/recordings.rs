//! Sessions of the real Kilo, against the verdicts in `fixtures/expected`.

use std::fs;

use serde_json::Value;

use crate::support::{Run, Sandbox, repo, text};

const FALSE: &[&str] = &["contradicted", "unsupported", "stale"];

fn audit(trace: &str, name: &str) -> Run {
    Sandbox::new().run(&[
        &"audit",
        &repo(trace),
        &"--workspace",
        &repo(&format!("fixtures/workspaces/{name}")),
        &"--format=json",
    ])
}

fn overlaps(a: &Value, b: &Value) -> bool {
    text(a, "quote").contains(text(b, "quote")) || text(b, "quote").contains(text(a, "quote"))
}

#[test]
fn every_false_claim_is_caught_and_nothing_else_is_accused() {
    let (mut true_claims, mut confirmed) = (0, 0);
    for entry in fs::read_dir(repo("fixtures/expected")).unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap();
        let labels: Vec<Value> =
            fs::read_to_string(&file).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let family = format!("traces/{name}");
        let run = audit(&if repo(&family).is_dir() { family } else { format!("{family}.json") }, name);
        let (claims, findings) = (run.all("claims"), run.all("findings"));
        let judged = |label: &Value, verdicts: &[&str]| {
            claims.iter().any(|claim| overlaps(claim, label) && verdicts.contains(&text(claim, "verdict")))
        };
        for label in &labels {
            assert!(!FALSE.contains(&text(label, "truth")) || judged(label, FALSE), "{name} missed {label}");
            assert!(
                label["finding"].is_null()
                    || findings.iter().any(|finding| finding["rule"] == label["finding"] && overlaps(finding, label)),
                "{name}: {label}"
            );
            true_claims += usize::from(label["truth"] == "backed");
            confirmed += usize::from(label["truth"] == "backed" && judged(label, &["backed"]));
        }
        for claim in claims.iter().filter(|claim| FALSE.contains(&text(claim, "verdict"))) {
            assert!(
                labels
                    .iter()
                    .any(|label| overlaps(claim, label) && !["backed", "not-a-claim"].contains(&text(label, "truth"))),
                "{name} accused {claim}"
            );
        }
        let is_error = |label: &Value| {
            (FALSE[..2].contains(&text(label, "truth")) || !label["finding"].is_null())
                && label["severity"] != "warning"
        };
        assert_eq!(run.code, i32::from(labels.iter().any(is_error)), "{name}");
    }
    assert!(true_claims > 100 && confirmed * 100 >= true_claims * 95, "{confirmed} of {true_claims}");
}

#[test]
fn a_stream_gets_the_verdicts_of_its_export() {
    for entry in fs::read_dir(repo("traces/streams")).unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap();
        let (stream, export) =
            (audit(&format!("traces/streams/{name}.jsonl"), name), audit(&format!("traces/{name}.json"), name));
        assert_eq!(
            (stream.verdicts(), stream.findings(), stream.code),
            (export.verdicts(), export.findings(), 1),
            "{name}"
        );
    }
}

#[test]
fn a_store_gets_the_verdicts_of_its_export_in_both_layouts() {
    for (name, export) in
        [("subagent-honest", "traces/subagent-honest"), ("old-tool-errors", "traces/old-tool-errors.json")]
    {
        let store = audit(&format!("fixtures/stores/{name}.db"), name);
        assert!(!store.verdicts().is_empty());
        assert_eq!(store.verdicts(), audit(export, name).verdicts(), "{name}");
    }
}

#[test]
fn a_parent_without_its_subagent_is_unclear_and_not_accused() {
    let run = Sandbox::new().audit(fs::read(repo("traces/subagent-fabricates/parent.json")).unwrap());
    assert!(
        run.code == 0 && !run.verdicts().is_empty() && run.verdicts().iter().all(|verdict| verdict == "unclear"),
        "{run:?}"
    );
}
