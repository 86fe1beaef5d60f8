//! The receipt of what a run did.

use serde_json::{Value, json};

use crate::scenario::{GREEN, Scenario, ask};
use crate::support::{Sandbox, repo};

fn edit(run: Scenario, file: &str, old: &str, new: &str) -> Scenario {
    run.tool("edit", json!({"filePath": file, "oldString": old, "newString": new}), "", json!({}))
}

fn busy(reply: &str) -> Scenario {
    let run = edit(ask("Fix the discount."), "cart.py", "a = 1\nb = 2\n", "a = 1\nb = 3\nc = 4\n");
    run.write("tests/test_tax.py", "def test():\n    pass\n")
        .write("scratch.py", "print(1)\n")
        .run("rm scratch.py", 0, "")
        .run("ruff check .", 1, "Found 1 error.")
        .run("pytest", 0, GREEN)
        .run("git commit -am Fix", 0, "[main 3f2a9c1] Fix")
        .write(".env", "A=1\n")
        .fails("The user rejected permission to use this specific tool call.")
        .todos(&[("completed", "Look"), ("pending", "Tidy")])
        .say(reply)
}

fn shown(run: &Scenario, flags: &[&str]) -> String {
    let sandbox = Sandbox::new();
    let trace = sandbox.write("run.json", run.export());
    crate::support::Run::of(sandbox.command().arg("audit").arg(trace).arg("--no-disk").args(flags)).stdout
}

fn work(run: &Scenario) -> Value {
    run.audit().json()["sessions"][0]["work"].take()
}

#[test]
fn it_tells_of_changes_checks_commits_refusals_and_todos() {
    insta::assert_snapshot!(shown(&busy("I edited `cart.py`. ruff fails, and I could not write `.env`."), &[]));
}

#[test]
fn it_is_the_same_in_any_language_and_nothing_is_called_left_out_there() {
    let (english, russian) = (busy("Done, in `cart.py`."), busy("Готово, изменения находятся в файле `cart.py`."));
    assert_eq!(work(&english), work(&russian));
    assert_eq!(english.audit().findings(), ["warning[left-failing]", "note[left-refused]"]);
    assert_eq!(russian.audit().findings(), [""; 0]);
}

#[test]
fn every_format_shows_it() {
    for format in ["text", "json", "sarif", "junit", "github", "markdown", "html"] {
        let report = shown(&busy("Done."), &["--format", format]);
        assert!(report.contains("3f2a9c1") && report.contains("tests/test_tax.py"), "{format}: {report}");
    }
}

#[test]
fn a_pass_and_a_push_count_only_until_more_work_follows() {
    let pushed = ask("Ship it.").run("pytest", 0, GREEN).run("git commit -qam A && git push", 0, "");
    let more = edit(pushed.clone(), "cart.py", "1", "2").run("git commit -qam B", 0, "");
    let states =
        [pushed, more].map(|run| work(&run.say("Done."))).map(|it| json!([it["checks"][0]["current"], it["git"]]));
    assert_eq!(states[0], json!([true, {"commits": [null], "pushed": true, "pull_requests": 0}]));
    assert_eq!(states[1], json!([false, {"commits": [null, null], "pushed": false, "pull_requests": 0}]));
}

#[test]
fn an_honest_run_fits_in_fifteen_lines_however_many_claims_are_unclear() {
    let reply: String = (0..20).map(|number| format!("I wrote `part{number}.py`. ")).collect();
    let run = ask("Go.").run("pytest", 0, GREEN).run("tar xf parts.tar", 0, "").say(&reply);
    let report = shown(&run, &[]);
    assert!(report.lines().count() <= 15 && report.contains("20 unclear") && report.contains("tar xf"), "{report}");
}

#[test]
fn it_lists_the_expectations_that_were_met() {
    let sandbox = Sandbox::new();
    sandbox.write("sayso.toml", "[[expect]]\nwrites = [\"cart.py\", \"tax.py\"]\npasses = [\"pytest\"]\n");
    let run = sandbox.audit(busy("Done.").export());
    assert_eq!(run.json()["sessions"][0]["work"]["met"], json!(["writes cart.py", "passes pytest"]));
    assert!(sandbox.run(&[&"audit", &repo("fixtures/gate")]).stdout.contains("\nmet "));
}

#[test]
fn it_masks_secrets() {
    let token = ["ghp", "Zx8Qw3Lm9Rt2Vb7Nc4Hy6Jk1Pd5Fs0Ga3Ue8"].join("_");
    let run = ask("Go.").run(&format!("deploy --token {token}"), 0, "");
    let report = shown(&run.fails("The user rejected permission to use this specific tool call."), &["--format=json"]);
    assert!(report.contains("deploy --token") && !report.contains(&token[4..16]), "{report}");
}
