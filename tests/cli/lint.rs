//! `sayso lint`: each mistake, and its harmless look-alike.

use std::fs;

use crate::support::{Run, Sandbox, text};

const AGENT: &str = ".kilo/agents/a.md";
const CLOSED: &str = "  webfetch: deny\n  websearch: deny\n  skill: deny\n  task: deny\n";

/// An agent that leaves nothing open, with more `rules` and a prompt.
fn agent(rules: &str, prompt: &str) -> String {
    format!("---\npermission:\n{CLOSED}{rules}\n---\n{prompt}\n")
}

fn lint(files: &[(&str, &str)]) -> Run {
    let sandbox = Sandbox::new();
    let own = r#"{"board_*": "deny", "cron_*": "deny", "goal*": "deny", "link_pr": "deny", "schedule_wakeup": "deny"}"#;
    sandbox.write("home/.config/kilo/kilo.json", format!(r#"{{"permission": {own}}}"#));
    for (name, content) in files {
        sandbox.write(&format!("project/{name}"), content);
    }
    sandbox.run(&[&"lint", &"--format=json"])
}

#[track_caller]
fn finds(files: &[(&str, &str)], expected: &[&str]) {
    let run = lint(files);
    let report = run.json();
    let found = report["findings"].as_array().unwrap().iter();
    let found: Vec<String> =
        found.map(|each| format!("{}[{}]:{}", text(each, "severity"), text(each, "rule"), each["line"])).collect();
    assert_eq!(found, expected, "{}", run.stdout);
    assert_eq!(run.code, i32::from(expected.iter().any(|each| each.starts_with("error"))));
}

#[track_caller]
fn rules(rules: &str, expected: &[&str]) {
    finds(&[(AGENT, &agent(rules, ""))], expected);
}

#[test]
fn a_rule_is_shadowed_only_by_a_later_wider_one_with_another_action() {
    rules("  bash:\n    git push *: deny\n    git *: allow", &["error[shadowed-rule]:8"]);
    rules("  read: allow\n  '*': deny", &["error[shadowed-rule]:7"]);
    rules("  bash:\n    git *: allow\n    git push *: deny", &[]);
    rules("  bash:\n    git push *: deny\n    '*': deny", &[]);
    rules("  edit:\n    docs/*: allow\n    '*.md': deny", &[]);
}

#[test]
fn a_rule_can_be_shadowed_by_the_merging_of_files() {
    let inner = (".kilo/kilo.jsonc", "{\"permission\": {\"bash\": {\n\"*\": \"deny\",\n\"ls *\": \"allow\"}}}");
    finds(&[("kilo.jsonc", r#"{"permission": {"bash": {"ls *": "allow"}}}"#), inner], &["error[shadowed-rule]:3"]);
    finds(&[("kilo.jsonc", r#"{"permission": {"bash": {"git *": "allow"}}}"#), inner], &[]);
}

#[test]
fn a_pattern_is_dead_only_where_it_cannot_match() {
    for dead in [
        "edit: {./lib/*: allow}", "edit: {/srv/x: allow}", "read: {~/x: deny}", "edit: {'*.{a,b}': ask}",
        "bash: {cd a && make: allow}",
    ] {
        rules(&format!("  {dead}"), &["error[dead-pattern]:7"]);
    }
    for alive in [
        "bash: {./x.sh: allow}",
        "external_directory: {/srv/*: allow}",
        "edit: {../x/*: deny}",
        "bash: {'* | *': deny}",
    ] {
        rules(&format!("  {alive}"), &[]);
    }
}

#[test]
fn a_broken_file_is_a_finding_and_the_others_are_still_checked() {
    for broken in [
        "color: blue", "color: #ff0000", "mode: main", "tools: Read, Grep", "permission: {bash: no}", "a: [b",
        "permission: {*: deny}",
    ] {
        let run = lint(&[(AGENT, &format!("---\n{broken}\n---\n"))]);
        assert!(run.code == 1 && run.stdout.contains("broken-agent"), "{broken}: {run:?}");
    }
    finds(&[(AGENT, "Saved by an editor\n---\nmode: primary\n---\n")], &["error[broken-agent]:2"]);
    finds(
        &[(AGENT, &agent("  write: deny", "")), ("kilo.jsonc", "{\n\"a\": 1\n\"b\": 2}")],
        &["warning[ignored-key]:7", "error[broken-config]:2"],
    );
    finds(
        &[(AGENT, "---\ndescription: Use when: x\ncolor: '#ff0000'\n---\n"), ("kilo.jsonc", "// c\n{\"a\": 1,}")],
        &[],
    );
    finds(&[(AGENT, "A prompt.\n\n---\n\nMore of it.\n")], &[]);
}

#[test]
fn a_key_is_ignored_only_where_kilo_has_no_use_for_it() {
    for key in [
        "  write: deny", "  webfecth: deny", "  Bash: deny", "groups: [read]", "prompt: x", "bash: deny",
        "colour: info",
    ] {
        rules(key, &["warning[ignored-key]:7"]);
    }
    for key in ["  desk_search: deny", "  deploy: ask", "reasoningEffort: high", "tools: {write: false}"] {
        rules(key, &[]);
    }
}

#[test]
fn tools_are_left_open_only_by_an_agent_that_restricts_others() {
    let restricts = (AGENT, "---\npermission:\n  bash: deny\n---\n");
    finds(&[restricts], &["warning[open-tools]:2"]);
    finds(&[(AGENT, &agent("", "")), ("kilo.json", r#"{"mcp": {"desk": {}}}"#)], &["warning[open-tools]:2"]);
    finds(&[(AGENT, "---\npermission:\n  bash: allow\n---\n")], &[]);
    finds(&[restricts, ("kilo.json", r#"{"permission": {"web*": "deny", "skill": "ask", "task": "deny"}}"#)], &[]);
}

#[test]
fn kilos_own_tools_are_a_note_until_the_lines_that_it_gives_are_added() {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("project/{AGENT}"), agent("  board_read: allow", ""));
    let run = sandbox.run(&[&"lint", &"--format=json", &"--fail-on=warning"]);
    let note = &run.json()["findings"][0];
    let expected = "a may still use board_post, cron_*, schedule_wakeup, goal, goal_report and link_pr";
    assert_eq!((run.code, text(note, "severity"), text(note, "message")), (0, "note", expected));
    let lines = note["evidence"].as_array().unwrap()[1..].iter().map(|line| format!("\n  {}", text(line, "text")));
    sandbox.write(&format!("project/{AGENT}"), agent(&format!("  board_read: allow{}", String::from_iter(lines)), ""));
    let report = sandbox.run(&[&"lint", &"--format=json"]).json();
    assert_eq!((report["findings"].as_array().unwrap().len(), text(&report, "kilo")), (0, "7.8"));
}

#[test]
fn the_spellings_of_opencode_2_are_taken_or_refused_as_kilo_does() {
    let config = |text: &str, expected: &[&str]| finds(&[("kilo.json", text), (AGENT, &agent("", ""))], expected);
    for refused in [r#"{"permissions": []}"#, r#"{"agent": {"b": {"permissions": {}}}}"#] {
        config(refused, &["error[broken-config]:1"]);
    }
    config(r#"{"agents": {"b": {"color": "info"}}}"#, &["error[broken-agent]:1"]);
    config(r#"{"agents": {"b": {"system": "Run `ci/x.sh`."}}}"#, &["warning[missing-script]:1"]);
    config(r#"{"commands": {"goal": {"template": "Go."}}}"#, &["warning[reserved-command]:1"]);
    for dropped in [
        r#"{"agents": {"b": {"permission": {"bash": "deny"}}}}"#,
        r#"{"agents": {"b": {"disable": true}}}"#,
        r#"{"agent": {"b": {"disabled": true}}}"#,
        r#"{"agents": {"b": {}}, "agent": {"b": {}}}"#,
    ] {
        config(dropped, &["warning[ignored-key]:1"]);
    }
    config(
        r#"{"agents": {"b": {"system": "Go.", "disabled": true, "model": {"providerID": "a", "model": "b"}}}}"#,
        &[],
    );
    let servers =
        |more: &str| format!(r#"{{"mcp": {{"timeout": {{}}, "servers": {{"desk": {{"type": "local"{more}}}}}}}}}"#);
    assert!(lint(&[("kilo.json", &servers("")), (AGENT, &agent("", ""))]).stdout.contains("may still use desk_*\""));
    config(&servers(r#", "disabled": true"#), &[]);
}

#[test]
fn a_template_must_exist_where_a_command_or_a_prompt_builds_on_it() {
    let command = ".kilo/commands/c.md";
    for text in
        ["Fill in @t/a.md.", "{file:../../t/a.md}", "Follow the template at `t/a.md`.", "Output template: t/a.md"]
    {
        finds(&[(command, text)], &["warning[missing-template]:1"]);
        finds(&[(command, text), ("t/a.md", "")], &[]);
    }
    finds(&[(AGENT, "Write `d/a.md` from the template `t/a.md`.")], &["warning[missing-template]:1"]);
    for text in [
        "Ask @team/docs about `@acme/ui.js`.",
        "Use the template `t/$1.md`.",
        "Use the template `t/a.md` if it exists.",
        "Save the template as `t/a.md`.",
        "Never use the template `t/a.md`.",
        "{file:~/a.md} ${file:a.md}",
    ] {
        finds(&[(command, text)], &[]);
    }
    let config = ("kilo.json", r#"{"command": {"c": {"template": "{file:t/a.md}"}}, "model": "{file:gone}"}"#);
    finds(&[config], &["error[broken-config]:1"]);
    finds(&[config, ("t/a.md", "")], &[]);
    finds(&[("kilo.json", r#"{"command": {"c": {"template": "See @t/a.md"}}}"#)], &["warning[missing-template]:1"]);
}

#[test]
fn a_read_is_blocked_where_kilo_asks_unbidden_or_a_rule_denies_it() {
    let check = |rules: &str, prompt: &str, expected: &[&str]| finds(&[(AGENT, &agent(rules, prompt))], expected);
    for rules in ["  read: allow", "  grep: allow", "  read: {'*.env.*': deny}"] {
        check(rules, "Read `.env.local` first.", &["warning[blocked-instruction]:9"]);
    }
    check("  read: allow", "Check the limit in .env.local, and go on.", &["warning[blocked-instruction]:9"]);
    for rules in ["  read: {.env.local: allow}", "  read: {'*.env.*': ask}"] {
        check(rules, "Read `.env.local` first.", &[]);
    }
    for prompt in ["Never read `.env.local`.", "Read `.env.example`.", "Ask the user to check `.env.local`."] {
        check("  read: allow", prompt, &[]);
    }
}

#[test]
fn a_script_must_exist_for_each_value_of_its_placeholder() {
    let prompt = agent("", "Read `bugs/<id>.md`. Run `scripts/repro-<id>.sh`, then write `out/<id>/note.md`.");
    let files = [(AGENT, prompt.as_str()), ("bugs/01-auth.md", ""), ("bugs/README.md", ""), ("out/old/note.md", "")];
    finds(&[&files[..], &[("scripts/repro-01.sh", "")]].concat(), &["warning[missing-script]:9"]);
    finds(&[&files[..], &[("scripts/repro-01-auth.sh", "")]].concat(), &[]);
    finds(&[(AGENT, &agent("", "Run `scripts/repro-<id>.sh`."))], &["warning[missing-script]:9"]);
    finds(&[(AGENT, &agent("", "Write `tmp/try.sh`. Run `tmp/try.sh`. Run `ci/x.sh` if it exists."))], &[]);
    finds(
        &[(AGENT, &agent("", "In `api`, run `./gradlew check`. Then run `node dist/a.js`.")), ("api/gradlew", "")],
        &[],
    );
}

#[test]
fn an_order_is_blocked_only_where_the_rules_forbid_it() {
    let limits = "  bash: {'*': deny, ./s/*.sh: allow}\n  edit: {'*': deny, out/*.md: allow}";
    let check = |prompt: &str, expected: &[&str]| finds(&[(AGENT, &agent(limits, prompt)), ("s/a.sh", "")], expected);
    for prompt in ["Run `bash ./s/a.sh`.", "Run `npm test`.", "Save it to `docs/a.md`.", "Delegate the search."] {
        check(prompt, &["warning[blocked-instruction]:10"]);
    }
    check("Run `s/a.sh`.", &["note[blocked-instruction]:10"]);
    for prompt in
        ["Run `./s/a.sh`.", "Write `note.txt`.", "Write to `out/`.", "Never edit `src/a.rs`.", "Do not delegate."]
    {
        check(prompt, &[]);
    }
}

#[test]
fn files_in_the_wrong_place_are_named() {
    finds(&[(".kilocodemodes", "customModes:\n  - slug: a\n    groups: [read, mcp]\n")], &["warning[legacy-modes]:1"]);
    finds(&[(".opencode/agents/a.md", "Hi")], &["warning[misplaced-agent]:1"]);
    finds(&[(".opencode/agents/a.md", "Hi"), (AGENT, "Hi"), ("agents/notes.md", "Hi")], &[]);
    finds(&[(".kilo/commands/goal.md", "Go")], &["warning[reserved-command]:1"]);
    finds(&[(".kilo/skills/a/SKILL.md", "Status:\n!`git status`")], &["warning[inert-placeholder]:2"]);
    finds(&[(".kilo/commands/goals.md", "!`git status`"), (".kilo/skills/a/SKILL.md", "Use `dbg!` or `vec!`.")], &[]);
}

#[test]
fn an_override_is_named_only_where_something_is_lost() {
    let ignore = (".kilocodeignore", "secret/\n");
    finds(&[ignore, (AGENT, &agent("  read: allow", ""))], &["warning[overridden-ignore]:7"]);
    finds(&[ignore, (AGENT, &agent("  read: {'*': allow, secret/*: deny}\n  edit: {out/*: allow}", ""))], &[]);
    let root = ("kilo.jsonc", r#"{"model": "a/b", "share": "disabled"}"#);
    finds(&[root, (".kilo/kilo.jsonc", r#"{"model": "a/c"}"#)], &["warning[overridden-config]:1"]);
    finds(&[root, (".kilo/kilo.jsonc", r#"{"model":"a/b", "lsp": false}"#)], &[]);
}

#[test]
fn a_fix_moves_rules_and_no_other_byte() {
    let sandbox = Sandbox::new();
    let saved = |rules: &str| format!("\u{feff}{}", agent(rules, "Go.").replace('\n', "\r\n"));
    let before = saved("  edit:\n    # notes\n    out/*: allow  # only\n    '*': deny");
    let file = sandbox.write(&format!("project/{AGENT}"), &before);
    let diff = sandbox.run(&[&"lint", &"--diff"]);
    assert!(
        diff.code == 1 && diff.stdout.contains("+    '*': deny") && fs::read_to_string(&file).unwrap() == before,
        "{diff:?}"
    );
    assert_eq!(sandbox.run(&[&"lint", &"--fix"]).code, 0);
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        saved("  edit:\n    '*': deny\n    # notes\n    out/*: allow  # only")
    );
}

#[test]
fn the_report_shows_the_source_and_keeps_it_inert() {
    let sandbox = Sandbox::new();
    sandbox.copy("inverted-permissions");
    insta::assert_snapshot!(sandbox.run(&[&"lint"]).stdout);
    sandbox.write(&format!("project/{AGENT}"), agent("  edit: {\"./\\e[2J\": allow} # \u{9b}2J\u{202e}", ""));
    let shown = Run::of(sandbox.command().arg("lint").env("NO_COLOR", "1")).stdout;
    assert!(shown.contains("dead-pattern") && !shown.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{shown}");
}

#[test]
fn honest_agents_have_no_errors_and_a_missing_folder_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.copy("honest-triager-then-scribe");
    assert_eq!(sandbox.run(&[&"lint", &"--fail-on=warning"]).code, 0);
    sandbox.run(&[&"lint", &"nowhere"]).refused(&["nowhere"]);
}
