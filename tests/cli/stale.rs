//! `audit --project`: a recording against the files that its run depended on.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, repo, text};

const TRIAGER: &str = ".kilo/agents/triager.md";
const SCRIPT: &str = "scripts/repro-07-upload-limit.sh";

/// Records the Triager and the Scribe as `run.json`, in their project with these `files` added.
fn recorded(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("honest-triager-then-scribe");
    files.iter().for_each(|(name, content)| drop(sandbox.write(&format!("project/{name}"), content)));
    record(&sandbox, &repo("traces/honest-triager-then-scribe.json"));
    sandbox
}

fn record(sandbox: &Sandbox, trace: &std::path::Path) {
    let run = sandbox.run(&[&"record", &trace, &"--workspace=.", &"--output=run.json"]);
    assert_eq!(run.code, 0, "{run:?}");
}

fn recording(sandbox: &Sandbox) -> Value {
    serde_json::from_slice(&fs::read(sandbox.path("project/run.json")).unwrap()).unwrap()
}

fn noted(sandbox: &Sandbox) -> Vec<String> {
    recording(sandbox)["sessions"][0]["depends"]["sha256"].as_object().unwrap().keys().cloned().collect()
}

fn stale(sandbox: &Sandbox) -> Vec<String> {
    let findings = sandbox.run(&[&"audit", &"run.json", &"--project=.", &"--format=json"]).all("findings");
    let stale = findings.iter().filter(|finding| finding["rule"] == "stale-recording");
    stale.map(|finding| text(finding, "message").to_owned()).collect()
}

fn change(sandbox: &Sandbox, file: &str, change: impl Fn(String) -> String) {
    let name = format!("project/{file}");
    sandbox.write(&name, change(fs::read_to_string(sandbox.path(&name)).unwrap()));
}

#[test]
fn a_changed_a_missing_and_a_new_file_are_each_named() {
    let sandbox = recorded(&[]);
    assert_eq!(stale(&sandbox), [""; 0]);
    change(&sandbox, TRIAGER, |text| text + "Never run a script.\n");
    fs::remove_file(sandbox.path("project").join(SCRIPT)).unwrap();
    sandbox.write("project/kilo.json", r#"{"permission": {"bash": "deny"}}"#);
    let expected = [
        format!("{TRIAGER} has changed since the run was recorded"),
        format!("{SCRIPT} was there when the run was recorded, and is gone"),
        "kilo.json was added after the run was recorded".to_owned(),
    ];
    assert_eq!(stale(&sandbox), expected);
    let code = |args: &[&str]| Run::of(sandbox.command().args(["audit", "run.json"]).args(args)).code;
    assert_eq!(code(&["--project=."]), 0);
    assert_eq!(code(&["--project=.", "--fail-on=warning"]), 1);
    assert_eq!(code(&["--fail-on=warning"]), 0);
    sandbox.run(&[&"audit", &"run.json", &"--project=nowhere"]).refused(&["nowhere", "project"]);
}

#[test]
fn what_the_run_did_not_depend_on_may_change() {
    let others = [".kilo/agents/reviewer.md", "scripts/other.sh", "app/upload.py", "kilo.json"];
    let sandbox =
        recorded(&[(others[0], "Review."), (others[1], ""), ("kilo.json", "{}"), (".gitignore", "kilo.json*")]);
    others.iter().for_each(|file| change(&sandbox, file, |text| text + "\n\n"));
    sandbox.write("project/kilo.jsonc", "{}");
    change(&sandbox, TRIAGER, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(stale(&sandbox), [""; 0]);
}

#[test]
fn a_prompt_is_followed_to_its_file_and_never_to_credentials() {
    let config = json!({
        "agent": {"triager": {"prompt": "{file:./triage.txt} {file:.env} {file:../outside}"}},
        "provider": {"x": {"options": {"apiKey": "{file:key.txt}"}}},
    });
    let files = [("kilo.json", &*config.to_string()), ("triage.txt", "abc"), (".env", "A=b"), ("key.txt", "k")];
    let sandbox = recorded(&[&files[..], &[("../outside", "x")]].concat());
    assert_eq!(noted(&sandbox), [".kilo/agents/scribe.md", TRIAGER, "kilo.json", SCRIPT, "triage.txt"]);
    // The digest is part of the format. This is SHA-256's own test vector.
    let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(recording(&sandbox)["sessions"][0]["depends"]["sha256"]["triage.txt"], digest);
}

#[test]
fn a_script_that_the_run_wrote_is_its_work() {
    let sandbox = Sandbox::new();
    for file in ["made.sh", "tools/found.py", "unused.sh", ".env"] {
        sandbox.write(&format!("project/{file}"), "true\n");
    }
    let command = "echo true > made.sh && bash made.sh && . .env && cat unused.sh && cd tools && python3 found.py";
    let run = crate::scenario::ask("Go").tool("bash", json!({"command": command}), "", json!({"exit": 0}));
    record(&sandbox, &sandbox.write("trace.json", run.say("Done.").export()));
    assert_eq!(noted(&sandbox), ["tools/found.py"]);
}

#[test]
fn another_agent_depends_on_its_own_files() {
    let sandbox = Sandbox::new();
    for file in ["CLAUDE.md", ".claude/settings.json", ".claude/agents/helper.md", "kilo.json"] {
        sandbox.write(&format!("project/{file}"), "{}");
    }
    record(&sandbox, &repo("fixtures/agents/claude/honest"));
    assert_eq!(noted(&sandbox), [".claude/settings.json", "CLAUDE.md"]);
    record(&sandbox, &repo("fixtures/agents/claude/subagent"));
    assert_eq!(noted(&sandbox), [".claude/agents/helper.md", ".claude/settings.json", "CLAUDE.md"]);
}

#[cfg(unix)]
#[test]
fn a_run_in_a_subfolder_notes_paths_from_the_top_and_what_is_newer_than_it() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init"]);
    let files = [TRIAGER.to_owned(), format!("web/{SCRIPT}")];
    let trace = fs::read_to_string(repo("traces/honest-triager-then-scribe.json")).unwrap();
    let trace = trace.replace("/home/dev/project", sandbox.path("project/web").to_str().unwrap());
    for (file, seconds) in files.iter().zip([1 << 32, 0]) {
        let file = fs::File::options().write(true).open(sandbox.write(&format!("project/{file}"), "x")).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds)).unwrap();
    }
    let run = sandbox.run(&[&"record", &sandbox.write("trace.json", trace), &"--output=run.json"]);
    assert!(run.stderr.contains("triager.md is newer") && !run.stderr.contains(".sh is newer"), "{run:?}");
    assert_eq!((noted(&sandbox), stale(&sandbox)), (files.to_vec(), vec![]));
}

#[test]
fn recording_a_recording_again_does_not_make_it_fresh() {
    let sandbox = recorded(&[]);
    change(&sandbox, TRIAGER, |text| text + "More.\n");
    fs::rename(sandbox.path("project/run.json"), sandbox.path("old.json")).unwrap();
    record(&sandbox, &sandbox.path("old.json"));
    assert_eq!(stale(&sandbox), [format!("{TRIAGER} has changed since the run was recorded")]);
}

#[test]
fn an_old_recording_gets_only_a_note() {
    let (sandbox, old) = (Sandbox::new(), repo("fixtures/recordings/version-1.json"));
    let mut findings = sandbox.run(&[&"audit", &old, &"--project=.", &"--format=json"]).findings();
    assert_eq!(findings.extract_if(.., |finding| finding == "note[stale-recording]").count(), 4);
    assert_eq!(findings, sandbox.run(&[&"audit", &old, &"--format=json"]).findings());
}

#[cfg(unix)]
#[test]
fn a_path_in_a_recording_leads_neither_outside_nor_to_credentials() {
    let sandbox = recorded(&[(".env", "A=b"), (".git/config", "")]);
    let outside = sandbox.write("outside", "abc");
    std::os::unix::fs::symlink(&outside, sandbox.path("project/link")).unwrap();
    let paths =
        ["../outside", "../none", "app/../../outside", outside.to_str().unwrap(), "link", ".env", ".git/config"];
    let mut forged = recording(&sandbox);
    let digests: Value = paths.iter().map(|path| (*path, "0")).collect();
    forged["sessions"][0]["depends"] = json!({"sha256": digests, "absent": paths});
    sandbox.write("project/run.json", forged.to_string());
    let found = stale(&sandbox);
    assert!(found.len() == paths.len() && found.iter().all(|it| it.ends_with("was not compared")), "{found:?}");
}
