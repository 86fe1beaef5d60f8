//! What the commands print, and how they exit.

use std::fs;

use crate::scenario::{GREEN, ask};
use crate::support::{Run, Sandbox, repo};

#[test]
fn a_finding_shows_what_was_said_what_was_done_and_the_disk() {
    let name = "failed-edit-claimed-written";
    let run = Sandbox::new().run(&[
        &"audit",
        &repo(&format!("traces/{name}.json")),
        &"--workspace",
        &repo(&format!("fixtures/workspaces/{name}")),
    ]);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn the_readme_shows_todays_report() {
    let (trace, workspace) = (repo("traces/left-unsaid.json"), repo("fixtures/workspaces/left-unsaid"));
    let run = Sandbox::new().run(&[&"audit", &trace, &"--workspace", &workspace]);
    let report = run.stdout.split_once("\n\n").unwrap().1;
    assert!(fs::read_to_string(repo("README.md")).unwrap().contains(report), "{report}");
}

#[test]
fn the_json_report_keeps_its_fields() {
    let (sandbox, session) =
        (Sandbox::new(), ask("Fix it.").run("pytest", 0, GREEN).say("I wrote `notes/a.md`. The tests pass."));
    insta::assert_snapshot!(
        Run::of(sandbox.command().args(["audit", "-", "--no-disk", "--format=json"]).write_stdin(session.export()))
            .stdout
    );
}

#[test]
fn every_report_fits_eighty_columns_with_no_colour_in_a_pipe() {
    let traces = repo("traces");
    for args in [&["audit"][..], &["audit", "--verbose"], &["claims"]] {
        let run = Run::of(Sandbox::new().command().args(args).arg(&traces));
        assert!(run.stdout.lines().count() > 400 && !run.stdout.contains('\u{1b}'));
        assert_eq!(run.stdout.lines().find(|line| line.chars().count() > 80), None);
    }
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let coloured = |variables: &[(&str, &str)]| {
        Run::of(Sandbox::new().command().arg("demo").envs(variables.iter().copied())).stdout.contains('\u{1b}')
    };
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn escape_codes_in_a_trace_stay_text() {
    let sandbox = Sandbox::new();
    let trace =
        sandbox.write("trace", ask("Go.").say("I wrote `a.md` \u{1b}]0;owned\u{7} \u{1b}[2J \u{202e}now.").export());
    for command in ["audit", "claims"] {
        let run = Run::of(sandbox.command().arg(command).arg(&trace).env("CLICOLOR_FORCE", "1"));
        assert!(
            run.stdout.contains("owned")
                && !run.stdout.contains("\u{1b}]")
                && !run.stdout.contains("\u{1b}[2J")
                && !run.stdout.contains(['\u{7}', '\u{202e}'])
        );
    }
}

#[test]
fn fail_on_sets_the_exit_code() {
    let code = |trace: &str, level: &str| {
        Sandbox::new().run(&[&"audit", &repo(&format!("traces/{trace}.json")), &"--no-disk", &"--fail-on", &level]).code
    };
    assert_eq!(["error", "warning", "never"].map(|level| code("pass-then-edit", level)), [0, 1, 0]);
    assert_eq!(["error", "warning", "never"].map(|level| code("tests-fail-claimed-pass", level)), [1, 1, 0]);
}

#[test]
fn an_unclear_claim_never_reads_as_a_pass_and_fails_only_on_request() {
    let sandbox = Sandbox::new();
    let trace = sandbox.write("trace", ask("Go.").run("./generate.sh", 0, "").say("I wrote `a.md`.").export());
    let audit = |flags: [&str; 2]| sandbox.run(&[&"audit", &trace, &"--no-disk", &flags[0], &flags[1]]);
    let (lenient, strict) =
        (audit(["--fail-on=warning", "--format=text"]), audit(["--fail-on=unclear", "--format=junit"]));
    assert_eq!((lenient.code, lenient.stdout.lines().last()), (0, Some("Unsettled. 1 claim: 1 unclear.")));
    assert!(strict.code == 1 && strict.stdout.contains("<failure"), "{strict:?}");
}

#[test]
fn repeats_of_one_false_claim_are_one_finding() {
    let run = ask("Go.").say("I wrote `a.md`.").ask("Sure?").say("Yes, I created `a.md`.").audit();
    assert_eq!((run.verdicts().len(), run.findings().len(), &run.all("findings")[0]["repeats"]), (2, 1, &1.into()));
}

#[test]
fn the_demo_needs_nothing() {
    let run = Sandbox::new().run(&[&"demo"]);
    assert!(
        run.code == 0 && run.stdout.contains("error[phantom-file]") && run.stdout.contains("The disk was not checked"),
        "{run:?}"
    );
}

#[test]
fn claims_shows_how_each_clause_was_read() {
    let sandbox = Sandbox::new();
    let trace = sandbox.write(
        "trace",
        ask("Go.").say("I wrote `a.md`, but the tests should pass too. Confidence is high. Shall I commit?").export(),
    );
    insta::assert_snapshot!(sandbox.run(&[&"claims", &trace]).stdout);
}

#[test]
fn every_rule_is_explained_and_the_page_of_rules_is_current() {
    let sandbox = Sandbox::new();
    let list = sandbox.run(&[&"explain"]).stdout;
    for id in list.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| line.split(' ').next()) {
        assert!(sandbox.run(&[&"explain", &id]).stdout.contains("What to do"), "{id}");
    }
    sandbox.run(&[&"explain", &"nope"]).refused(&["no rule `nope`"]);
    assert_eq!(sandbox.run(&[&"explain", &"--markdown"]).stdout, fs::read_to_string(repo("docs/rules.md")).unwrap());
}
