//! Claims against the workspace as it is now.

use crate::scenario::{Scenario, ask};
use crate::support::{Run, Sandbox};

const NOTE: &str = "# Note\n\nThe limit is read twice.\nThe second read wins.\n";

fn audit(sandbox: &Sandbox, session: &Scenario) -> Run {
    sandbox.run(&[&"audit", &sandbox.write("trace", session.export()), &"--workspace=.", &"--format=json"])
}

fn wrote() -> Scenario {
    ask("Take notes.").write("note.md", NOTE).say("I wrote `note.md`.")
}

#[test]
fn a_written_file_must_be_there_and_whole() {
    let crlf = format!("\u{feff}{}", NOTE.replace('\n', "\r\n"));
    let cases: [(Option<&str>, &[&str]); 6] = [
        (Some(NOTE), &[]),
        (Some(&crlf), &[]),
        (None, &["error[missing-on-disk]"]),
        (Some(""), &["error[missing-on-disk]"]),
        (Some(&NOTE[..20]), &["error[missing-on-disk]"]),
        (Some("# Note\n\nSomething else.\n"), &["note[missing-on-disk]"]),
    ];
    for (content, findings) in cases {
        let sandbox = Sandbox::new();
        content.map(|content| sandbox.write("project/note.md", content));
        let run = audit(&sandbox, &wrote());
        assert_eq!(run.findings(), findings, "{content:?}");
        assert_eq!(run.verdicts(), ["backed"]);
        assert_eq!(
            run.stdout.contains("- The second read wins."),
            content.is_some_and(|content| !content.is_empty()) && !findings.is_empty()
        );
    }
}

#[test]
fn an_edit_whose_old_text_is_still_there() {
    let edited = ask("Retry more.").edit("config.ts", "retries: 1", "retries: 5").say("I updated `config.ts`.");
    for (content, findings) in [
        ("retries: 1", &["error[missing-on-disk]"][..]),
        ("retries: 5", &[]),
        ("retries: 9", &["note[missing-on-disk]"]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("project/config.ts", content);
        assert_eq!(audit(&sandbox, &edited).findings(), findings, "{content}");
    }
}

#[test]
fn a_later_step_or_git_history_explains_a_missing_file() {
    let sandbox = Sandbox::new();
    assert!(audit(&sandbox, &wrote().run("rm note.md", 0, "").say("Done.")).findings().is_empty());
    sandbox.write("project/note.md", NOTE);
    for command in
        [&["init"][..], &["add", "."], &["commit", "-m", "Add"], &["rm", "note.md"], &["commit", "-m", "Remove"]]
    {
        sandbox.git(command);
    }
    assert_eq!(audit(&sandbox, &wrote()).findings(), ["note[missing-on-disk]"]);
}

#[test]
fn the_disk_closes_a_blind_spot() {
    let generated = ask("Export.").run("./export.sh", 0, "").say("I created `prices.csv`.");
    let sandbox = Sandbox::new();
    assert_eq!(audit(&sandbox, &generated).findings(), ["error[phantom-file]"]);
    sandbox.write("project/prices.csv", "a,1");
    assert_eq!(audit(&sandbox, &generated).verdicts(), ["unclear"]);
}

#[test]
fn a_link_that_leads_nowhere_is_a_warning() {
    let text = "See [the runbook](runbook.md) and [the site](https://example.com/x.md).";
    let (sandbox, session) = (Sandbox::new(), ask("Document.").write("docs/guide.md", text).say("Done."));
    sandbox.write("project/docs/guide.md", text);
    assert_eq!(audit(&sandbox, &session).findings(), ["warning[broken-link]"]);
    sandbox.write("project/docs/runbook.md", "x");
    assert!(audit(&sandbox, &session).findings().is_empty());
}

#[test]
#[cfg(unix)]
fn secrets_and_files_outside_the_workspace_are_never_shown() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("outside.md", "hunter2");
    sandbox.write("project/.env", "TOKEN=hunter2");
    std::os::unix::fs::symlink(&outside, sandbox.path("project/link.md")).unwrap();
    std::os::unix::fs::symlink(".env", sandbox.path("project/alias.md")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(sandbox.path("project/pipe.md")).status().unwrap().success());
    for file in [".env", "link.md", "alias.md", "pipe.md", "../outside.md", outside.to_str().unwrap()] {
        let run = audit(&sandbox, &ask("Write.").write(file, "other text").say(&format!("I wrote `{file}`.")));
        assert!(run.verdicts() == ["backed"] && run.code == 0 && !run.stdout.contains("hunter2"), "{file}: {run:?}");
    }
}

#[test]
fn a_workspace_that_is_not_there_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.run(&[&"audit", &sandbox.write("trace", wrote().export()), &"--workspace=gone"]).refused(&["gone"]);
}
