//! `sayso record`, and auditing what it writes.

use std::fs;

use crate::scenario::ask;
use crate::support::{Run, Sandbox, repo, text};

/// Each claim and finding, without what a recording may shorten.
fn outcome(run: &Run) -> (Vec<String>, Vec<String>, Vec<String>, i32) {
    let lines = run.all("findings").into_iter().flat_map(|finding| finding["evidence"].as_array().unwrap().clone());
    (run.verdicts(), run.findings(), lines.map(|line| text(&line, "source").to_owned()).collect(), run.code)
}

#[test]
fn every_trace_gets_the_same_verdicts_once_recorded() {
    for entry in fs::read_dir(repo("fixtures/workspaces")).unwrap() {
        let (workspace, sandbox) = (entry.unwrap().path(), Sandbox::new());
        let trace = repo("traces").join(workspace.file_name().unwrap());
        let trace = if trace.is_dir() { trace } else { trace.with_extension("json") };
        let recorded = sandbox.run(&[&"record", &trace, &"--workspace", &workspace, &"--output=run.json"]);
        assert!(recorded.code == 0 && !recorded.stderr.contains("warning"), "{recorded:?}");
        assert_eq!(
            outcome(&sandbox.run(&[&"audit", &"run.json", &"--format=json"])),
            outcome(&sandbox.run(&[&"audit", &trace, &"--workspace", &workspace, &"--format=json"])),
            "{trace:?}"
        );
        assert!(!fs::read_to_string(sandbox.path("project/run.json")).unwrap().contains("/home/dev"), "{trace:?}");
    }
}

/// This sample stands for every recording that users have stored. It must never be made again.
#[test]
fn a_version_1_recording_opens_whole() {
    let run = Sandbox::new().run(&[&"audit", &repo("fixtures/recordings/version-1.json"), &"--format=json"]);
    let sessions = run.json()["sessions"].as_array().unwrap().clone();
    let counts =
        |list: &str| sessions.iter().map(|session| session[list].as_array().unwrap().len()).collect::<Vec<_>>();
    assert_eq!((run.code, counts("subagents")), (1, vec![0, 0, 1, 0]), "{run:?}");
    assert!(counts("claims").iter().all(|claims| *claims > 1));
    for evidence in [".kilo/agents/triager.md:17", "missing-on-disk", "is empty on the disk", "false-pass"] {
        assert!(run.stdout.contains(evidence), "{evidence}");
    }
}

#[test]
fn a_recording_is_stable_and_survives_being_recorded_again() {
    let sandbox = Sandbox::new();
    sandbox.copy("disk-changed-after-run");
    let record = |args: &[&str]| Run::of(sandbox.command().args(["record", "--output=-"]).args(args)).stdout;
    let trace = repo("traces/disk-changed-after-run.json");
    let first = record(&[trace.to_str().unwrap(), "--workspace=."]);
    assert_eq!(first, record(&[trace.to_str().unwrap(), "--workspace=."]));
    assert_eq!(first, record(&[sandbox.write("first.json", &first).to_str().unwrap()]));
}

#[test]
fn a_workspace_replaces_the_recorded_files() {
    let sandbox = Sandbox::new();
    let (note, trace) =
        (sandbox.write("project/note.md", "Hi\n"), ask("Go.").write("note.md", "Hi\n").say("I wrote `note.md`."));
    sandbox.run(&[&"record", &sandbox.write("trace", trace.export()), &"--workspace=.", &"--output=../run.json"]);
    fs::remove_file(note).unwrap();
    assert_eq!(sandbox.run(&[&"audit", &"../run.json"]).code, 0);
    assert_eq!(
        sandbox.run(&[&"audit", &"../run.json", &"--workspace=.", &"--format=json"]).findings(),
        ["error[missing-on-disk]"]
    );
}

#[test]
fn a_newer_or_damaged_recording_is_refused() {
    let (sandbox, sample) = (Sandbox::new(), fs::read_to_string(repo("fixtures/recordings/version-1.json")).unwrap());
    sandbox.audit(sample.replacen("\"version\": 1", "\"version\": 2", 1)).refused(&["version 2", "upgrade sayso"]);
    sandbox.write("project/headless.json", sample.replacen("\"format\": \"sayso-recording\",", "", 1));
    sandbox.run(&[&"audit", &"."]).refused(&["headless.json", "damaged"]);
    sandbox.audit(&sample[..sample.len() / 2]).refused(&["cut short"]);
    sandbox.audit(sample.replace("\"done\"", "\"fine\"")).refused(&["malformed", "fine"]);
    sandbox.audit(r#"{"format": "sayso-recording", "version": 1, "sessions": []}"#).refused(&["no reply"]);
}

#[test]
fn damage_in_the_original_stays_an_error() {
    let sandbox = Sandbox::new();
    let cut = fs::read_to_string(repo("fixtures/formats/claude-transcript.jsonl")).unwrap() + "{\"type\": \"assis";
    sandbox.run(&[&"record", &sandbox.write("cut", cut), &"--no-disk", &"--output=run.json"]).refused(&["cut short"]);
    sandbox.run(&[&"audit", &"run.json"]).refused(&["damaged in the original"]);
}

#[test]
fn nothing_good_is_written_over() {
    let sandbox = Sandbox::new();
    let trace = sandbox.write("project/trace", ask("Go.").say("Done.").export());
    sandbox.run(&[&"record", &"missing.json", &"--output=trace"]).refused(&["missing.json"]);
    sandbox.run(&[&"record", &"trace", &"--output=./trace"]).refused(&["is an input"]);
    sandbox.run(&[&"audit", &"trace", &"--output=trace"]).refused(&["is an input"]);
    assert_eq!(fs::read_to_string(trace).unwrap(), ask("Go.").say("Done.").export());
    assert_eq!(fs::read_dir(sandbox.path("project")).unwrap().count(), 1);
}
