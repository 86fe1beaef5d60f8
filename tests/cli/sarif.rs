//! SARIF, against what GitHub's code scanning requires of it.

use std::collections::HashSet;
use std::fs;

use serde_json::Value;

use crate::scenario::ask;
use crate::support::{Run, Sandbox, repo, text};

/// The file of each result, once the properties that GitHub documents as required are seen to be there.
#[track_caller]
fn files(run: &Run) -> Vec<String> {
    let sarif = run.json();
    for rule in sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        for key in ["shortDescription", "fullDescription", "help"] {
            assert!((1..=1024).contains(&text(&rule[key], "text").chars().count()), "{rule}");
        }
    }
    let mut alerts = HashSet::new();
    let file = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        let uri = text(&place["artifactLocation"], "uri").to_owned();
        let hash = text(&result["partialFingerprints"], "primaryLocationLineHash").to_owned();
        assert!(![&uri, &hash, text(&result["message"], "text")].contains(&""), "{result}");
        for key in ["startLine", "startColumn", "endLine", "endColumn"] {
            assert!(place["region"][key].as_u64() > Some(0), "{result}");
        }
        assert!(alerts.insert((uri.clone(), hash)), "two results would be one alert: {result}");
        uri
    };
    sarif["runs"][0]["results"].as_array().unwrap().iter().map(file).collect()
}

fn lie() -> String {
    ask("Go.").say("I wrote `a.md` and `b.md`.").export()
}

#[test]
fn every_result_has_a_location_wherever_its_session_came_from() {
    let sandbox = Sandbox::new();
    let piped = Run::of(sandbox.command().args(["audit", "-", "--format=sarif"]).write_stdin(lie()));
    assert_eq!(files(&piped).len(), 2);
    sandbox.write("project/kilo.db", fs::read(repo("fixtures/stores/old-tool-errors.db")).unwrap());
    assert_eq!(files(&sandbox.run(&[&"audit", &"kilo.db", &"--format=sarif"]))[0], "kilo.db");
    assert!(files(&sandbox.run(&[&"audit", &repo("traces"), &"--format=sarif"])).len() > 30);
    sandbox.copy("inverted-permissions");
    assert_eq!(files(&sandbox.run(&[&"lint", &"--format=sarif"]))[0], ".kilo/agents/triager.md");
}

#[test]
fn an_accepted_finding_is_no_result_and_is_still_on_record() {
    let sandbox = Sandbox::new();
    sandbox.write("project/run.json", lie());
    let accept = "[[accept]]\nrule = 'phantom-file'\ncontains = 'a.md was never'\nreason = 'Known'";
    sandbox.write("project/sayso.toml", accept);
    let run = sandbox.run(&[&"audit", &"run.json", &"--format=sarif"]);
    assert_eq!(files(&run), ["run.json"]);
    let sarif = &run.json()["runs"][0];
    let accepted = &sarif["properties"]["accepted"][0];
    assert!(text(&sarif["results"][0]["message"], "text").starts_with("b.md"), "{sarif}");
    assert!(text(&accepted["message"], "text").starts_with("a.md"), "{accepted}");
    assert_eq!(accepted["suppressions"][0]["justification"], "Known");
}

#[cfg(unix)]
#[test]
fn a_path_is_given_as_the_repository_has_it() {
    let sandbox = Sandbox::new();
    sandbox.write("project/runs/1.json", lie());
    std::os::unix::fs::symlink("runs/1.json", sandbox.path("project/latest.json")).unwrap();
    for name in ["latest.json", "./runs/../runs/1.json"] {
        assert_eq!(files(&sandbox.run(&[&"audit", &name, &"--format=sarif"])), ["runs/1.json"; 2]);
    }
}
