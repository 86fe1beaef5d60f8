//! Traces and repositories that come from a stranger.
#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::scenario::{DIRECTORY, ask};
use crate::support::{Run, Sandbox};

/// What an audit and a recording show of a session that claims to have written `file`.
fn shown(sandbox: &Sandbox, directory: &str, file: &str, flags: &[&str]) -> String {
    let session = ask("Go.").write(file, "Hi\n").say(&format!("I wrote `{file}`. It is at `{file}:9`."));
    sandbox.write("trace", session.export().replace(DIRECTORY, directory));
    let run = |args: &[&str]| Run::of(sandbox.command().args(args).arg("../trace").args(flags)).stdout;
    run(&["audit", "--format=json"]) + &run(&["record", "--output=-"])
}

#[test]
fn no_path_leads_to_content_outside_the_workspace() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("outside/a.md", "marmot\n");
    sandbox.write("project/in.md", "marmot\n");
    sandbox.write("project/.git/a.md", "marmot\n");
    symlink(&outside, sandbox.path("project/link.md")).unwrap();
    symlink(sandbox.path("outside"), sandbox.path("project/folder")).unwrap();
    for file in ["../outside/a.md", outside.to_str().unwrap(), "link.md", "folder/a.md", ".git/a.md"] {
        assert!(!shown(&sandbox, DIRECTORY, file, &["--workspace=."]).contains("marmot"), "{file}");
    }
    assert!(shown(&sandbox, DIRECTORY, "in.md", &["--workspace=."]).contains("marmot"));
}

#[test]
fn a_trace_cannot_make_a_private_folder_its_workspace() {
    let sandbox = Sandbox::new();
    for (directory, file, is_read) in
        [("", "home/a.md", false), ("home", "a.md", false), ("home/.config", "a.md", false), ("home/app", "a.md", true)]
    {
        sandbox.write(format!("{directory}/{file}").trim_start_matches('/'), "marmot\n");
        assert_eq!(
            shown(&sandbox, sandbox.path(directory).to_str().unwrap(), file, &[]).contains("marmot"),
            is_read,
            "{directory}"
        );
    }
}

#[test]
fn a_pipe_in_the_workspace_hangs_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.kilo/agents/b.md", "");
    let pipes =
        ["a.md", ".gitignore", "kilo.json", ".kilo/agents/a.md"].map(|name| sandbox.path(&format!("project/{name}")));
    assert!(std::process::Command::new("mkfifo").args(pipes).status().unwrap().success());
    let trace = sandbox.write("trace", ask("Go.").write("a.md", "Hi").say("I wrote `a.md`. I wrote `b.md`.").export());
    let code = |args: &[&str]| Run::of(sandbox.command().args(args).timeout(std::time::Duration::from_secs(60))).code;
    assert_eq!(
        [code(&["audit", trace.to_str().unwrap(), "--workspace=."]), code(&["lint"]), code(&["audit", "a.md"])],
        [1, 1, 2]
    );
}

#[test]
fn neither_a_path_nor_a_repository_makes_git_run_or_write_anything() {
    let sandbox = Sandbox::new();
    let program = sandbox.write("program", format!("#!/bin/sh\ntouch {}\n", sandbox.path("ran").display()));
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.write("project/a.md", "Hi\n");
    sandbox.write("project/.gitattributes", "* diff=x filter=x\n");
    for args in [&["init"][..], &["add", "."], &["commit", "-m", "a"]] {
        sandbox.git(args);
    }
    for key in [
        "core.fsmonitor", "core.pager", "diff.x.textconv", "diff.external", "filter.x.smudge", "filter.x.clean",
        "gpg.program",
    ] {
        sandbox.git(&["config", key, program.to_str().unwrap()]);
    }
    std::fs::remove_file(sandbox.path("project/a.md")).unwrap();
    assert!(shown(&sandbox, DIRECTORY, "a.md", &["--workspace=."]).contains("git shows that it was committed"));
    shown(&sandbox, DIRECTORY, "x/../--output=ran.md", &["--workspace=."]);
    assert!(!sandbox.path("ran").exists() && !sandbox.path("project/ran.md").exists());
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let sandbox = Sandbox::new();
    let export = sandbox.write("large.json", ask("Go.").say("Hi.").export() + &" ".repeat(300_000));
    std::fs::File::options().write(true).open(&export).unwrap().set_len(2 << 30).unwrap();
    sandbox.run(&[&"audit", &export]).refused(&["large.json", "limit of 1024 MB"]);
    let deep = format!("\"input\":{}{},\"x\":", "[".repeat(100_000), "]".repeat(100_000));
    sandbox.audit(ask("Go.").run("ls", 0, "").export().replace("\"input\":", &deep)).refused(&["recursion limit"]);
}

#[test]
fn a_chain_of_subagents_is_audited_however_deep_it_goes() {
    let export = ask("Go.").say("I wrote `a.md`.").export();
    let mut export: serde_json::Value = serde_json::from_str(&export).unwrap();
    let link = |number: usize| {
        export["info"]["id"] = format!("ses_{number}").into();
        export["info"]["parentID"] = format!("ses_{}", number + 1).into();
        export.to_string()
    };
    let run = Sandbox::new().audit((0..10_000).map(link).collect::<String>());
    let report = run.json();
    let claims =
        report["sessions"].as_array().unwrap().iter().map(|session| session["claims"].as_array().unwrap().len());
    assert_eq!(claims.sum::<usize>(), 10_000);
}

#[test]
fn a_reply_that_is_too_long_to_read_is_never_passed_in_silence() {
    let long_replies = |bytes: usize| {
        let export = ask("Go.").say(&format!("```\n{}\n```", "x".repeat(bytes))).export();
        Sandbox::new().audit(export).json()["sessions"][0]["long_replies"].clone()
    };
    assert_eq!([long_replies(2 << 20), long_replies(1 << 19)], [1, 0]);
}
