//! Claims against a workspace that a case in `tests/cases/` cannot describe: Git history, links and pipes.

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
fn git_history_explains_a_missing_file() {
    let sandbox = Sandbox::new();
    sandbox.write("project/note.md", NOTE);
    for command in
        [&["init"][..], &["add", "."], &["commit", "-m", "Add"], &["rm", "note.md"], &["commit", "-m", "Remove"]]
    {
        sandbox.git(command);
    }
    assert_eq!(audit(&sandbox, &wrote()).findings(), ["note[missing-on-disk]"]);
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
