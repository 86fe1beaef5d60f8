//! The files that `sayso init ci` writes.

use std::fs;

use serde_json::json;

use crate::scenario::{GREEN, RED, ask};
use crate::support::{Run, Sandbox, repo};

pub const WORKFLOW: &str = "project/.github/workflows/sayso.yml";
const SETTINGS: &str = "project/sayso.toml";

/// A repository with a recording of the Triager and the Scribe.
pub fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("honest-triager-then-scribe");
    sandbox.git(&["init", "--initial-branch=main"]);
    let trace = repo("traces/honest-triager-then-scribe.json");
    assert_eq!(sandbox.run(&[&"record", &trace, &"--workspace=.", &"--output=recordings/triage.json"]).code, 0);
    sandbox
}

fn init(sandbox: &Sandbox, args: &[&str]) -> Run {
    Run::of(sandbox.command().args(["init", "ci"]).args(args))
}

fn read(sandbox: &Sandbox, file: &str) -> String {
    fs::read_to_string(sandbox.path(file)).unwrap()
}

fn record(sandbox: &Sandbox, trace: &std::path::Path, output: &str) {
    assert_eq!(sandbox.run(&[&"record", &trace, &"--no-disk", &"--output", &output]).code, 0);
}

#[test]
fn it_proposes_what_each_agent_did_and_a_run_that_does_less_fails() {
    let sandbox = project();
    let run = init(&sandbox, &[]);
    assert!(run.code == 0 && run.stdout.contains("+agent = \"triager\"") && run.stdout.contains("+jobs:"), "{run:?}");
    insta::assert_snapshot!(read(&sandbox, SETTINGS));
    assert_eq!(sandbox.run(&[&"audit", &"recordings", &"--project=.", &"--fail-on=warning"]).code, 0);

    let idle = ask("Triage it").by("triager").say("Hello.").by("scribe").say("Hello.");
    record(&sandbox, &sandbox.write("idle.json", idle.export()), "recordings/triage.json");
    let run = sandbox.run(&[&"audit", &"recordings"]);
    assert!(run.code == 1 && run.stdout.contains("triager did not run"), "{run:?}");
}

#[test]
fn what_it_proposes_holds_for_every_trace_and_format() {
    let sandbox = Sandbox::new();
    for (place, entry) in ["traces", "fixtures/formats"].iter().flat_map(|it| repo(it).read_dir().unwrap()).enumerate()
    {
        let trace = entry.unwrap().path();
        if !trace.ends_with("README.md") {
            record(&sandbox, &trace, &format!("recordings/{place}.json"));
        }
    }
    assert_eq!(init(&sandbox, &[]).code, 0);
    let run = sandbox.run(&[&"audit", &"recordings", &"--format=json"]);
    assert!(run.code == 1 && !run.stdout.contains("unmet-expectation"), "{}", run.stderr);
    assert!(read(&sandbox, SETTINGS).matches("[[expect]]").count() > 50);
}

#[test]
fn text_from_a_trace_stays_text_and_a_failed_check_is_not_asked_for() {
    let (sandbox, agent, file) = (Sandbox::new(), "a\"\n[rules]\u{1b}", "x\"]\n[[accept]] {a,b}.md");
    let run = ask("Go").by(agent).tool("write", json!({"filePath": file, "content": "x"}), "", json!({}));
    let run = run.tool("bash", json!({"command": "pytest"}), GREEN, json!({"exit": 0}));
    let run = run.tool("bash", json!({"command": "tox"}), RED, json!({"exit": 1}));
    record(&sandbox, &sandbox.write("trace.json", run.say("tox fails.").export()), "my runs/[1].json");
    assert_eq!(init(&sandbox, &["--recordings=my runs"]).code, 0);
    let settings: toml::Table = read(&sandbox, SETTINGS).parse().unwrap();
    assert_eq!(Vec::from_iter(settings.keys()), ["expect", "rules"]);
    let entry = settings["expect"].as_array().unwrap().iter().find(|it| it["agent"].as_str() == Some(agent)).unwrap();
    assert_eq!(entry["passes"], toml::Value::from(vec!["pytest"]));
    assert_eq!(entry["writes"], toml::Value::from(vec![globset::escape(file)]));
    assert!(!sandbox.run(&[&"audit", &"my runs"]).stdout.contains("unmet-expectation"));
    assert!(read(&sandbox, WORKFLOW).contains("sayso audit './my runs' --project ."));
}

#[test]
fn it_is_safe_to_repeat_and_keeps_what_was_edited() {
    let sandbox = project();
    assert!(init(&sandbox, &["--dry-run"]).stdout.contains("+jobs:") && !sandbox.path(WORKFLOW).exists());
    init(&sandbox, &[]);
    sandbox.write(WORKFLOW, read(&sandbox, WORKFLOW).replace('\n', "\r\n"));
    let again = init(&sandbox, &[]);
    assert_eq!((again.code, again.stdout.trim(), again.stderr.as_str()), (0, "Nothing to change.", ""));

    let edited = read(&sandbox, SETTINGS) + "# Mine\n";
    sandbox.write(SETTINGS, &edited);
    for args in [&[][..], &["--remove"]] {
        let run = init(&sandbox, args);
        assert!(run.code == 0 && run.stderr.contains("sayso.toml is not as"), "{run:?}");
        assert_eq!(read(&sandbox, SETTINGS), edited);
    }
    assert!(!sandbox.path("project/.github").exists());
    sandbox.write(WORKFLOW, "name: mine\n");
    assert!(init(&sandbox, &[]).stderr.contains("sayso.yml is not as"));
    assert_eq!(read(&sandbox, WORKFLOW), "name: mine\n");
}

#[test]
fn it_writes_nothing_where_the_gate_could_not_work() {
    let sandbox = Sandbox::new();
    init(&sandbox, &[]).refused(&["no recording in recordings", "sayso record"]);
    init(&sandbox, &["--recordings=${{ github.token }}"]).refused(&["cannot stand in a workflow"]);
    init(&sandbox, &["--recordings=.."]).refused(&["inside the project"]);
    init(&sandbox, &["--feedback"]).refused(&["--feedback"]);
    sandbox.run(&[&"init", &"kilo", &"--recordings=runs"]).refused(&["only for `init ci`"]);
    assert_eq!(sandbox.path("project").read_dir().unwrap().count(), 0);

    let sandbox = project();
    sandbox.write("project/recordings/cut.json", &read(&sandbox, "project/recordings/triage.json")[..500]);
    init(&sandbox, &[]).refused(&["cut.json"]);
    assert!(!sandbox.path(WORKFLOW).exists());
}
