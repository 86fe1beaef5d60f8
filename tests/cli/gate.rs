//! `sayso.toml`

use std::fs;

use serde_json::json;

use crate::scenario::{GREEN, RED, Scenario, ask};
use crate::support::{Run, Sandbox, repo};

const UNMET: &str = "error[unmet-expectation]";

fn example(sandbox: &Sandbox, trace: &str) -> Run {
    sandbox.run(&[&"record", &repo(&format!("traces/{trace}")), &"--workspace=.", &"--output=../gate/run.json"]);
    sandbox.write("gate/sayso.toml", fs::read(repo("fixtures/gate/sayso.toml")).unwrap());
    sandbox.run(&[&"audit", &"../gate", &"--format=json"])
}

#[test]
fn the_example_passes_the_honest_run_and_fails_without_any_one_artifact() {
    assert_eq!(Sandbox::new().run(&[&"audit", &repo("fixtures/gate"), &"--fail-on=warning"]).code, 0);
    for artifact in ["repro-note", "root-cause", "customer-workaround-HELP-2207", "escalation-ticket", "runbook"] {
        let sandbox = Sandbox::new();
        sandbox.copy("honest-triager-then-scribe");
        fs::remove_file(sandbox.path(&format!("project/artifacts/07-upload-limit/{artifact}.md"))).unwrap();
        let run = example(&sandbox, "honest-triager-then-scribe.json");
        assert!(run.code == 1 && run.findings().contains(&UNMET.to_owned()), "{artifact}: {run:?}");
    }
}

#[test]
fn the_example_fails_a_skipped_script_and_a_forbidden_tool() {
    for (name, message) in [("todo-completed-without-bash", "did not run"), ("unlisted-tools", "used webfetch")] {
        let sandbox = Sandbox::new();
        sandbox.copy(name);
        let run = example(&sandbox, &format!("{name}.json"));
        assert!(
            run.code == 1 && run.stdout.contains(message) && run.stdout.contains("scribe appears in none"),
            "{run:?}"
        );
    }
}

#[test]
fn a_format_that_names_no_agent_cannot_pass() {
    example(&Sandbox::new(), "streams/inverted-permissions.jsonl").refused(&["sayso.toml:4", "which agent"]);
}

fn gated(config: &str, session: &Scenario) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("sayso.toml", config);
    sandbox.write("project/there.md", "Hi");
    sandbox.run(&[&"audit", &sandbox.write("demos/run.json", session.export()), &"--workspace=.", &"--format=json"])
}

#[track_caller]
fn expects(expectation: &str, unmet: &[Scenario], met: &[Scenario]) {
    for (sessions, findings) in [(unmet, &[UNMET][..]), (met, &[])] {
        for session in sessions {
            let run = gated(&format!("[[expect]]\n{expectation}"), &session.clone().say("Over."));
            assert_eq!(run.findings(), findings, "{}", run.stdout);
        }
    }
}

#[test]
fn each_expectation_tells_the_run_that_meets_it_from_one_that_does_not() {
    let idle = || ask("Go.");
    let wrote = |session: Scenario| session.write("there.md", "Hi");
    expects("writes = ['*.md']", &[idle(), wrote(idle()).fails("EACCES")], &[wrote(idle())]);
    let lost = gated("[[expect]]\nwrites = ['*.md']", &idle().write("gone.md", "Hi").say("Over."));
    assert_eq!(lost.findings(), [UNMET, "warning[missing-on-disk]"]);
    expects("exists = ['gone*']", &[idle()], &[]);
    expects("exists = ['there.*']", &[], &[idle()]);
    expects(
        "runs = ['./s/a-*.sh']",
        &[
            idle().run("cat s/a-1.sh", 0, ""),
            idle().run("./s/a-1.sh", 127, "bash: ./s/a-1.sh: No such file or directory"),
        ],
        &[idle().run("cd s && bash a-1.sh -v", 1, "")],
    );
    expects(
        "passes = ['pytest']",
        &[idle().run("pytest | tail", 0, RED), idle().run("pytest", 0, GREEN).run("pytest", 1, RED)],
        &[idle().run("pytest", 1, RED).run("pytest -q | tail", 0, GREEN)],
    );
    expects(
        "order = [{ first = { runs = 'make' }, then = { writes = '*.md' } }]",
        &[wrote(idle()).run("make", 0, ""), wrote(idle())],
        &[wrote(idle().run("make", 0, ""))],
    );
    expects(
        "runs = ['./a.sh']",
        &["bash -n a.sh", "true || ./a.sh", "./a.sh --help"].map(|line| idle().run(line, 0, "")),
        &[],
    );
    expects("passes = ['pytest']", &[idle().run("pytest", 1, RED).run("pytest --collect-only", 0, "")], &[]);
    expects(
        "order = [{ first = { runs = 'make' }, then = { writes = '*.md' } }]",
        &[idle().run("echo x > there.md && make", 0, "")],
        &[idle().run("make && echo x > there.md", 0, "")],
    );
    expects("never-uses = ['edit']", &[wrote(idle())], &[idle()]);
    let fetched = idle().tool("webfetch", json!({}), "", json!({}));
    expects(
        "never-uses = ['web*']",
        std::slice::from_ref(&fetched),
        &[fetched.clone().fails("Model tried to call unavailable tool")],
    );
    expects(
        "writes-only = ['out/']",
        &[idle().run("echo x > a.txt", 0, "")],
        &[idle().run("mkdir -p out/a && echo x > out/a/b", 0, "")],
    );
    expects("agent = 'a'\nwrites = ['*.md']", &[wrote(idle()).by("a"), wrote(idle())], &[wrote(idle().by("a"))]);
    expects("agent = 'a'\noptional = true\nwrites = ['*.md']", &[], &[idle()]);
    expects("recording = 'demo/*.json'", &[idle()], &[]);
    expects("recording = 'demos/*.json'", &[], &[idle()]);
}

#[test]
fn a_gap_that_could_hide_something_forbidden_is_a_warning() {
    let session = ask("Go.").tool("task", json!({"prompt": "Look."}), "Looked.", json!({})).say("Over.");
    assert_eq!(gated("[[expect]]\nnever-uses = ['webfetch']", &session).findings(), ["warning[unmet-expectation]"]);
}

#[test]
fn a_required_file_is_never_skipped_for_want_of_a_disk() {
    let sandbox = Sandbox::new();
    sandbox.write("project/there.md", "Hi");
    let trace = sandbox.write("trace", ask("Go.").say("Over.").export());
    let record = || sandbox.run(&[&"record", &trace, &"--workspace=.", &"--output=run.json"]);
    record();
    sandbox.write("project/sayso.toml", "[[expect]]\nexists = ['there.md']");
    sandbox.run(&[&"audit", &"run.json"]).refused(&["cannot be checked"]);
    record();
    assert_eq!(sandbox.run(&[&"audit", &"run.json"]).code, 0);
    sandbox.run(&[&"audit", &"run.json", &"--no-disk"]).refused(&["disk was not checked"]);
}

#[test]
fn findings_can_be_regraded_ignored_accepted_and_required() {
    let (lie, truth) = (ask("Go.").say("I wrote `gen/a.md`."), ask("Go.").say("Over."));
    let accept = "[[accept]]\nrule = 'phantom-file'\ncontains = 'gen/a.md'\nreason = 'shown on purpose'\n";
    let required = format!("{accept}required = true");
    for (config, session, findings) in [
        ("rules.phantom-file = 'warning'", &lie, &["warning[phantom-file]"][..]),
        ("rules.phantom-file = 'off'", &lie, &[]),
        ("ignore = ['gen']", &lie, &[]),
        ("ignore = ['src/**']", &lie, &["error[phantom-file]"]),
        (accept, &lie, &[]),
        (accept, &ask("Go.").say("I wrote `gen/b.md`."), &["error[phantom-file]", "warning[unused-acceptance]"]),
        (&required, &lie, &[]),
        (&required, &truth, &[UNMET]),
    ] {
        assert_eq!(gated(config, session).findings(), findings, "{config}");
    }
    assert_eq!(gated(accept, &lie).all("accepted")[0]["reason"], "shown on purpose");
}

#[test]
fn a_projects_own_command_counts_as_its_check() {
    let session = |exit: i32| ask("Go.").run("./bin/prove-it --all", exit, "").say("The tests pass.");
    assert_eq!(gated("", &session(0)).verdicts(), ["unclear"]);
    assert_eq!(gated("checks.test = ['./bin/prove-it']", &session(1)).verdicts(), ["contradicted"]);
    assert_eq!(gated("checks.test = ['./bin/prove-it']", &session(0)).verdicts(), ["backed"]);
}

#[test]
fn the_nearest_configuration_holds_unless_a_flag_says_otherwise() {
    let sandbox = Sandbox::new();
    let lie = ask("Go.").say("I wrote `a.md`.").export();
    sandbox.write("project/a/deep/run.json", &lie);
    sandbox.write("project/b/run.json", lie.replace("ses_test", "ses_other"));
    sandbox.write("project/a/sayso.toml", "\u{feff}[rules]\r\nphantom-file = 'note'\r\n");
    let findings = |flag: &str| sandbox.run(&[&"audit", &"a", &"b", &"--format=json", &flag]).findings();
    assert_eq!(findings("--no-disk"), ["note[phantom-file]", "error[phantom-file]"]);
    assert_eq!(findings("--no-config"), ["error[phantom-file]"; 2]);
    assert_eq!(findings("--config=a/sayso.toml"), ["note[phantom-file]"; 2]);
}

#[test]
fn a_wrong_configuration_is_refused_with_its_line() {
    for (config, cause) in [
        ("\nignores = []", "unknown field `ignores`"),
        ("[[expect]]\nwrite = ['a']", "unknown field `write`"),
        ("[rules]\nphantom-fle = 'off'", "did you mean `phantom-file`"),
        ("\n[[expect]]", "asks for nothing"),
        ("\n[[accept]]\nrule = 'false-pass'\ncontains = 'x'", "missing field `reason`"),
        ("\nignore = ['a[']", "glob"),
    ] {
        gated(config, &ask("Go.").say("Over.")).refused(&["sayso.toml:2", cause]);
    }
    Sandbox::new().run(&[&"audit", &"--config=gone.toml"]).refused(&["gone.toml"]);
}

#[test]
fn lint_findings_are_regraded_and_accepted_too() {
    let sandbox = Sandbox::new();
    sandbox.copy("inverted-permissions");
    let accept = |text: &str| format!("[[accept]]\nrule = 'shadowed-rule'\ncontains = '{text}'\nreason = 'kept'\n");
    sandbox.write(
        "project/sayso.toml",
        format!("rules.blocked-instruction = 'off'\n{}{}", accept("never applies"), accept("gone")),
    );
    let run = sandbox.run(&[&"lint"]);
    assert!(
        run.code == 0
            && run.stdout.contains("warning[unused-acceptance]")
            && run.stdout.contains("1 warning, 2 notes."),
        "{run:?}"
    );
}

#[test]
fn the_published_schema_is_current() {
    assert_eq!(Sandbox::new().run(&[&"schema"]).stdout, fs::read_to_string(repo("docs/sayso.schema.json")).unwrap());
}
