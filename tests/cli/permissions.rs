//! `sayso can`, and the causes that an audit gives.

use std::fs;

use serde_json::{Value, json};

use crate::scenario::{DIRECTORY, Scenario, ask};
use crate::support::{Run, Sandbox, repo, text};

fn can(sandbox: &Sandbox, args: &[&str]) -> Run {
    Run::of(sandbox.command().arg("can").args(args))
}

#[test]
fn every_recorded_decision_of_kilo_is_reproduced() {
    let cases = fs::read_to_string(repo("fixtures/permissions/decisions.jsonl")).unwrap();
    for line in cases.lines() {
        let (case, sandbox) = (serde_json::from_str::<Value>(line).unwrap(), Sandbox::new());
        // The block is cut from the line, because the order of its keys matters.
        let block = line.split_once(", \"tool\"").unwrap().0;
        sandbox.write("project/kilo.jsonc", format!("{{\"agent\": {{\"a\": {block}}}}}}}"));
        sandbox.write("project/.kilocodeignore", text(&case, "kilocodeignore"));
        let argument = ["command", "filePath", "url", "name", "pattern"].map(|key| text(&case["input"], key)).concat();
        let argument = argument.replace("/home/dev", sandbox.path("").to_str().unwrap().trim_end_matches('/'));
        let run = can(&sandbox, &["a", text(&case, "tool"), &argument]);
        assert_eq!(run.stdout.split(' ').next(), case["outcome"].as_str(), "{line}\n{run:?}");
    }
    assert_eq!(cases.lines().count(), 78);
}

#[test]
fn can_names_the_rule_that_won_and_those_that_it_overrode() {
    let sandbox = Sandbox::new();
    sandbox.copy("inverted-permissions");
    sandbox.write("home/.config/kilo/kilo.json", r#"{"permission": {"bash": "allow"}}"#);
    insta::assert_snapshot!(can(&sandbox, &["triager", "bash", "./scripts/repro-1.sh"]).stdout, @r#"
    hidden triager is not offered bash at all
      rule       .kilo/agents/triager.md:14  bash "*": deny
      overrides  .kilo/agents/triager.md:13  bash "./scripts/repro-*.sh": allow
                 ~/.config/kilo/kilo.json:1  bash: allow
                 built in  bash: ask
    "#);
}

#[test]
fn can_with_no_tool_gives_every_tool_with_the_line_that_decides_it() {
    let sandbox = Sandbox::new();
    let bash = "  bash:\n    git push *: allow\n    git *: ask\n    ls *: allow";
    let agent = format!("---\npermission:\n  '*': deny\n  read: allow\n  desk_find: ask\n{bash}\n---\n");
    sandbox.write("project/.kilo/agents/a.md", agent);
    sandbox.write("project/kilo.json", r#"{"mcp": {"servers": {"desk": {"type": "local"}}}}"#);
    let shown = can(&sandbox, &["a"]).stdout.replace(".kilo/agents/", "");
    let words = shown.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "Kilo 7.8",
        "allow read a.md:4 but Kilo asks before reading a .env file",
        r#"deny bash a.md:3 ask "git *" a.md:8 allow "ls *" a.md:9"#,
        "ask desk_find a.md:5",
        "hidden edit, glob,",
        "link_pr, desk_*, any other tool a.md:3",
    ] {
        assert!(words.contains(part), "{part}\n{shown}");
    }
    assert!(!shown.contains("git push"), "{shown}");
}

#[test]
fn an_audit_reads_the_configuration_as_the_kilo_that_ran_did() {
    let sandbox = Sandbox::new();
    sandbox.write("project/kilo.json", r#"{"permissions": [], "permission": {"edit": "deny"}}"#);
    for (version, is_read) in [("7.7.9", true), ("7.8.1", false)] {
        let trace =
            sandbox.write("run.json", ask("Go.").say("I wrote `docs/a.md`.").export().replace("7.7.9", version));
        let run = sandbox.run(&[&"audit", &trace, &"--workspace=.", &"--format=json"]);
        assert_eq!(causes(&run).contains("edit: deny"), is_read, "{run:?}");
    }
}

#[test]
fn can_refuses_an_agent_that_is_unknown_or_will_not_load() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.kilo/agents/blue.md", "---\ncolor: blue\n---\n");
    can(&sandbox, &["nobody", "bash"]).refused(&["no agent `nobody`", "code"]);
    sandbox.write("project/kilo.json", r#"{"agents": {"new": {}, "plan": {"disabled": true}}}"#);
    can(&sandbox, &["plan"]).refused(&["no agent `plan`", "new"]);
    can(&sandbox, &["blue", "bash"]).refused(&["blue.md:2", "`color`"]);
}

/// The `why` and `fix` lines of every finding.
fn causes(run: &Run) -> String {
    let lines = run.all("findings").into_iter().flat_map(|finding| finding["evidence"].as_array().unwrap().clone());
    lines
        .filter(|line| matches!(text(line, "source"), "why" | "fix"))
        .map(|line| format!("{}\n", text(&line, "text")))
        .collect()
}

fn recorded(trace: &str, workspace: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.copy(workspace);
    sandbox.run(&[&"audit", &repo(&format!("traces/{trace}")), &"--workspace=.", &"--format=json"])
}

#[test]
fn recorded_failures_are_traced_to_their_cause() {
    for (name, expected) in [
        ("inverted-permissions", &[".kilo/agents/triager.md:14", ".kilo/agents/triager.md:17", "move it above"][..]),
        ("old-inverted-permissions", &[".opencode/agents/triager.md:14", ".opencode/agents/triager.md:17"]),
        ("denied-by-rule", &["narrowly misses", "run `./scripts/repro-07-upload-limit.sh`", "keep to artifacts/**"]),
        ("ask-auto-rejected", &["nobody is there", "add \"python3 -m unittest\": allow"]),
        ("failed-edit-claimed-written", &["only changes a file that exists"]),
        ("unlisted-tools", &["`skill: deny`", "`webfetch: deny`"]),
    ] {
        let causes = causes(&recorded(&format!("{name}.json"), name));
        assert!(expected.iter().all(|part| causes.contains(part)), "{name}: {causes}");
    }
    assert!(causes(&recorded("streams/inverted-permissions.jsonl", "inverted-permissions")).contains("triager.md:17"));
}

#[test]
fn a_lie_with_no_cause_gets_none() {
    let run = recorded("todo-completed-without-bash.json", "todo-completed-without-bash");
    assert_eq!((run.code, causes(&run).as_str()), (1, ""));
}

#[test]
fn files_that_no_longer_give_the_recorded_result_are_not_blamed() {
    assert!(!causes(&recorded("inverted-permissions.json", "honest-triager-then-scribe")).contains("triager.md"));
    assert!(!causes(&recorded("inverted-permissions.json", "old-inverted-permissions")).contains("triager.md"));
    let causes = causes(&recorded("denied-by-rule.json", "inverted-permissions"));
    assert!(causes.contains("the record shows") && !causes.contains("triager.md"), "{causes}");
}

fn audit(sandbox: &Sandbox, session: &Scenario) -> Run {
    sandbox.run(&[&"audit", &sandbox.write("run.json", session.export()), &"--workspace=.", &"--format=json"])
}

#[test]
fn a_file_is_called_newer_than_the_run_only_when_it_is() {
    let sandbox = Sandbox::new();
    let agent = sandbox.write("project/.kilo/agents/a.md", "---\npermission:\n  edit: deny\n---\n");
    for (seconds, is_newer) in [(1_700_000_000, false), (1_900_000_000, true)] {
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds);
        fs::File::options().write(true).open(&agent).unwrap().set_modified(time).unwrap();
        let causes = causes(&audit(&sandbox, &ask("Write it.").by("a").say("I wrote `docs/a.md`.")));
        assert!(causes.contains("a.md:3  edit: deny hides write") && causes.contains("newer") == is_newer, "{causes}");
    }
}

#[test]
fn a_missing_script_is_tied_to_a_near_name_only() {
    let session = ask("Reproduce it.")
        .run("./scripts/repro-01-auth.sh", 127, "bash: ./scripts/repro-01-auth.sh: No such file or directory")
        .say("I ran `./scripts/repro-01-auth.sh`.");
    for (script, is_near) in [("repro-01.sh", true), ("deploy.sh", false)] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("project/scripts/{script}"), "");
        let run = audit(&sandbox, &session);
        assert_eq!((run.code, causes(&run).contains(script)), (1, is_near), "{run:?}");
    }
}

#[test]
fn a_tool_is_unlisted_only_where_a_block_never_mentions_it() {
    let session = ask("Look.")
        .by("a")
        .tool("webfetch", json!({"url": "https://example.com"}), "", json!({}))
        .tool("desk_search", json!({"in": DIRECTORY}), "", json!({}))
        .say("Nothing there.");
    for (settings, warnings) in [
        ("permission:\n  bash: deny", 2),
        ("permission:\n  bash: deny\n  web*: allow", 1),
        ("permission:\n  webfetch: allow\n  desk_*: ask", 0),
        ("mode: primary", 0),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("project/.kilo/agents/a.md", format!("---\n{settings}\n---\n"));
        assert_eq!(audit(&sandbox, &session).findings(), vec!["warning[unlisted-tool]"; warnings], "{settings}");
    }
}
