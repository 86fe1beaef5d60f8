//! Runs the commands of the workflow that `sayso init ci` writes, as a runner would.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use assert_cmd::Command;

use crate::init_ci::{WORKFLOW, project};
use crate::support::{Run, Sandbox};

const GATE: &str = "Audit the recordings";

/// The workflow's steps, each as its keys and values. Those under `env` are named `env.NAME`.
fn steps(workflow: &str) -> Vec<BTreeMap<String, String>> {
    use saphyr_parser::Event;
    let (mut steps, mut keys, mut key) = (Vec::new(), Vec::new(), None);
    // Whether each open collection is a mapping.
    let mut open = Vec::new();
    for event in saphyr_parser::Parser::new_from_str(workflow) {
        match event.unwrap().0 {
            event @ (Event::MappingStart(..) | Event::SequenceStart(..)) => {
                if keys.last().is_some_and(|key| key == "steps") {
                    steps.push(BTreeMap::new());
                }
                open.push(matches!(event, Event::MappingStart(..)));
                keys.push(key.take().unwrap_or_default());
            }
            Event::MappingEnd | Event::SequenceEnd => drop((open.pop(), keys.pop())),
            Event::Scalar(text, ..) if open.last() == Some(&true) => match (key.take(), steps.last_mut()) {
                (None, _) => key = Some(text.into_owned()),
                (Some(name), Some(step)) => {
                    let parent = keys.last().filter(|key| !key.is_empty());
                    step.insert(parent.map_or(name.clone(), |parent| format!("{parent}.{name}")), text.into_owned());
                }
                _ => {}
            },
            _ => {}
        }
    }
    steps
}

/// Commits everything, and runs the job on a fresh clone: for a push, or for a pull request against `main` with this
/// `description`. It gives each step that ran, by its name.
fn job(sandbox: &Sandbox, description: Option<&str>) -> BTreeMap<String, Run> {
    sandbox.git(&["add", "--all"]);
    sandbox.git(&["commit", "--allow-empty", "--message=Next"]);
    let runner = tempfile::tempdir_in(sandbox.path("")).unwrap();
    let (checkout, bin) = (runner.path().join("checkout"), runner.path().join("bin"));
    sandbox.git(&["clone", ".", checkout.to_str().unwrap()]);

    // Building sayso takes minutes and the network, so this cargo installs the one under test.
    let cargo = "#!/bin/sh\n[ \"$*\" = 'install --locked --git source sayso' ] && ln -s \"$BUILT\" \"${0%/*}/sayso\"\n";
    fs::create_dir(&bin).unwrap();
    fs::write(bin.join("cargo"), cargo).unwrap();
    fs::set_permissions(bin.join("cargo"), fs::Permissions::from_mode(0o755)).unwrap();

    let mut ran: BTreeMap<String, Run> = BTreeMap::new();
    for step in steps(&fs::read_to_string(sandbox.path(WORKFLOW)).unwrap()) {
        let Some(script) = step.get("run") else { continue };
        assert!(!script.contains("${{"), "an expression would be pasted into {script}");
        let is_due = match step.get("if").map(String::as_str) {
            None => ran.values().all(|run| run.code == 0),
            Some("${{ !cancelled() && github.event_name == 'pull_request' }}") => description.is_some(),
            Some(other) => panic!("unknown condition {other}"),
        };
        if !is_due {
            continue;
        }
        let mut bash = Command::new("bash");
        bash.args(["-e", "-c", script]).current_dir(&checkout).env_clear().env("HOME", runner.path());
        bash.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
        bash.env("BUILT", env!("CARGO_BIN_EXE_sayso")).env("GITHUB_BASE_REF", description.map_or("", |_| "main"));
        for (name, value) in step.iter().filter_map(|(key, value)| Some((key.strip_prefix("env.")?, value))) {
            let value = match value.as_str() {
                "${{ vars.SAYSO_REPOSITORY }}" => "source",
                "${{ vars.SAYSO_REV }}" => "",
                "${{ github.event.pull_request.body }}" => description.unwrap(),
                other => panic!("unknown expression {other}"),
            };
            bash.env(name, value);
        }
        ran.insert(step["name"].clone(), Run::of(&mut bash));
    }
    ran
}

#[test]
fn a_repository_goes_from_init_through_a_green_gate_to_a_changed_agent_and_a_lying_pull_request() {
    let sandbox = project();
    assert_eq!(sandbox.run(&[&"init", &"ci"]).code, 0);
    let green = job(&sandbox, None);
    assert!(green[GATE].code == 0 && !green[GATE].stdout.contains("::"), "{green:?}");

    sandbox.git(&["switch", "--create", "change"]);
    let triager = "project/.kilo/agents/triager.md";
    sandbox.write(triager, fs::read_to_string(sandbox.path(triager)).unwrap() + "Never run a script.\n");
    let stale = &job(&sandbox, None)[GATE];
    let annotation = "title=sayso stale-recording::.kilo/agents/triager.md has changed";
    assert!(stale.code == 1 && stale.stdout.contains(annotation), "{stale:?}");

    let review = |description| job(&sandbox, Some(description)).remove("Review the pull request").unwrap();
    let lying = review("I updated `.kilo/agents/triager.md` and created `guard.py`. $(exit 7)");
    assert!(lying.code == 1 && lying.stdout.contains("guard.py was never written"), "{lying:?}");
    assert_eq!(review("I updated `.kilo/agents/triager.md`.").code, 0);
}
