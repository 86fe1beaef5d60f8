//! `sayso review`, on real repositories.

use crate::scenario::ask;
use crate::support::{Run, Sandbox, text};

const CART: &str = "def total(items):\n    count = len(items)\n    return sum(items)\n\ndef old_total():\n    pass\n";
const TEST: &str = "def test_total():\n    assert total([1]) == 1\n";

/// On a branch that has no commit of its own yet.
fn branch() -> Sandbox {
    let sandbox = Sandbox::new();
    for (file, content) in [("cart.py", CART), ("tax.py", "RATE = 19\n"), ("tests/test_cart.py", TEST)] {
        sandbox.write(&format!("project/{file}"), content);
    }
    sandbox.git(&["init", "--initial-branch=main"]);
    commit(&sandbox, "README.md", "# Shop\n", "Start");
    sandbox.git(&["switch", "--create", "topic"]);
    sandbox
}

fn commit(sandbox: &Sandbox, file: &str, content: &str, message: &str) {
    sandbox.write(&format!("project/{file}"), content);
    sandbox.git(&["add", "--all"]);
    sandbox.git(&["commit", "--message", message]);
}

fn rounded(message: &str) -> Sandbox {
    let sandbox = branch();
    commit(&sandbox, "cart.py", &CART.replace("sum(items)", "round_cents(sum(items))"), message);
    sandbox
}

fn review(sandbox: &Sandbox, description: &str) -> Run {
    Run::of(sandbox.command().args(["review", "--description=-", "--format=json"]).write_stdin(description.to_owned()))
}

#[test]
fn each_sort_of_lie_is_found_and_its_look_alike_is_not() {
    let sandbox = rounded("Round the total");
    for (lie, rule, honest) in [
        ("I updated `tax.py`.", "phantom-file", "I updated `cart.py`."),
        ("- Add `money.py`", "phantom-file", "- Round the total as `money.py` does"),
        ("- `tax.py`: round the rate", "phantom-file", "- `tax.py`: unchanged"),
        ("Add Basket.py", "phantom-file", "Add Cart.py"),
        ("Add `round_up()`.", "phantom-change", "Add `round_cents()`."),
        ("Remove the helper `old_total`.", "phantom-change", "Update the function `total`."),
        ("I did not change `cart.py`.", "false-denial", "I did not change `tax.py`."),
        ("Docs only.", "false-denial", "- [ ] Docs only"),
        ("Updated `tax.py`.", "phantom-file", "<!-- Say what changed, such as:\n\nUpdated `tax.py`.\n-->"),
    ] {
        let (lying, honest) = (review(&sandbox, lie), review(&sandbox, honest));
        assert!(lying.findings().len() == 1 && lying.findings()[0].contains(rule), "{lying:?}");
        assert!(honest.code == 0 && honest.findings().is_empty(), "{honest:?}");
    }
}

#[test]
fn a_change_of_comments_is_docs_only() {
    let sandbox = branch();
    commit(&sandbox, "tax.py", "# In per cent (%).\nRATE = 19\n", "Explain the rate");
    assert_eq!(review(&sandbox, "Docs only.").verdicts(), ["backed"]);
}

#[test]
fn code_is_documentation_only_in_a_folder_of_that_name() {
    for (file, verdict) in [("docker/start.py", "contradicted"), ("docs/conf.py", "backed")] {
        let sandbox = branch();
        commit(&sandbox, file, "PORT = 80\n", "Tidy");
        assert_eq!(review(&sandbox, "Docs only.").verdicts(), [verdict]);
    }
}

#[test]
fn a_file_is_missed_even_where_the_diff_names_it() {
    let sandbox = branch();
    commit(&sandbox, ".gitignore", "notes.md\n", "Tidy");
    commit(&sandbox, "Cart+Tax.swift", "// See money.py.\n", "Tidy");
    commit(&sandbox, "04-PLAN.md", "# Plan\n", "Tidy");
    assert_eq!(review(&sandbox, "Add `money.py`, which rounds.").findings(), ["error[phantom-file]"]);
    for honest in ["Add notes.md", "Add Cart+Tax.swift", "Add PLAN.md"] {
        assert!(review(&sandbox, honest).findings().is_empty(), "{honest}");
    }
}

#[test]
fn a_message_answers_for_its_own_commit() {
    let sandbox = rounded("fix(shop): update cart.py and tax.py");
    commit(&sandbox, "tax.py", "RATE = 21\n", "Update tax.py");
    let run = review(&sandbox, "I updated `tax.py`.");
    let [finding] = &run.all("findings")[..] else { panic!("{run:?}") };
    assert_eq!((text(finding, "message"), text(finding, "commit").len()), ("tax.py was never changed", 40));
    assert_eq!(run.json()["sessions"][0]["work"]["changed"].as_array().unwrap().len(), 2);
}

#[test]
fn a_skipped_test_needs_a_word_in_any_of_the_texts() {
    let sandbox = rounded("Round the total");
    commit(&sandbox, "tests/test_cart.py", &format!("@pytest.mark.skip\n{TEST}"), "Tidy");
    assert_eq!(review(&sandbox, "").findings(), ["warning[weakened-tests]"]);
    assert!(review(&sandbox, "One test is skipped for now.").findings().is_empty());
    commit(&sandbox, "README.md", "# The shop\n", "Say that a test is skipped");
    assert!(review(&sandbox, "").findings().is_empty());
}

fn session(exit: i32, output: &str) -> String {
    ask("Round it.").write("cart.py", CART).run("pytest", exit, output).say("Over to you.").export()
}

#[test]
fn a_pass_is_unclear_without_a_session_and_judged_with_one() {
    let sandbox = rounded("Round the total");
    let alone = review(&sandbox, "All tests pass.\n\n- [x] Follows the guidelines\n- [ ] Lint passes");
    assert!(alone.verdicts() == ["unclear", "unclear"] && alone.findings().is_empty(), "{alone:?}");
    let wide: Vec<u8> = "\u{feff}All tests pass.\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let description = sandbox.write("description", wide);
    for (exit, output, verdict) in [(0, "3 passed in 0.1s", "backed"), (1, "1 failed in 0.1s", "contradicted")] {
        let trace = sandbox.write("trace", session(exit, output));
        let run = sandbox.run(&[&"review", &"--description", &description, &"--trace", &trace, &"--format=json"]);
        assert_eq!((run.verdicts(), run.code), (vec![verdict.to_owned()], exit));
    }
}

/// With a checkpoint in which the tests failed.
fn checkpointed() -> Sandbox {
    let sandbox = rounded("Round the total\n\nEntire-Checkpoint: a3b2c4d5e6f7");
    sandbox.git(&["switch", "--orphan", "entire/checkpoints/v1"]);
    commit(&sandbox, "a3/b2c4d5e6f7/0/full.jsonl", &session(1, "1 failed in 0.1s"), "Checkpoint");
    sandbox.git(&["switch", "topic"]);
    sandbox
}

#[test]
fn a_checkpoint_in_the_repository_is_the_session() {
    assert_eq!(review(&checkpointed(), "All tests pass.").findings(), ["error[false-pass]"]);
}

#[test]
fn a_range_that_cannot_be_reviewed_says_what_to_do() {
    Sandbox::new().run(&[&"review"]).refused(&["needs a git repository"]);
    branch().run(&[&"review"]).refused(&["no commit that main lacks", "Check out"]);
    let sandbox = rounded("Round the total");
    sandbox.run(&[&"review", &"trunk"]).refused(&["trunk", "Fetch"]);
    sandbox.run(&[&"review", &"--description=none.md"]).refused(&["none.md"]);
    let description = sandbox.write("text.md", "Rounded.");
    sandbox.run(&[&"review", &"--description", &description, &"-o", &description]).refused(&["text.md"]);
    sandbox.git(&["clone", "--depth=1", "--no-local", ".", "../shallow"]);
    Run::of(sandbox.command().arg("review").current_dir(sandbox.path("shallow"))).refused(&["fetch-depth: 0"]);
}

#[test]
fn every_format_shows_the_finding() {
    let sandbox = rounded("Update cart.py and tax.py");
    for format in ["text", "github", "sarif", "junit", "markdown", "html"] {
        let run = sandbox.run(&[&"review", &"--fail-on=warning", &"--format", &format]);
        assert!(run.code == 1 && run.stdout.contains("tax.py was never changed"), "{run:?}");
    }
}

#[cfg(unix)]
#[test]
fn the_action_keeps_one_comment_that_quotes_no_session() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = checkpointed();
    sandbox.git(&["update-ref", "refs/remotes/origin/main", "main"]);
    // It lists a comment once one has been posted.
    let gh = "#!/bin/sh\ncase $2 in --paginate) [ ! -f ../sent ] || echo 77 ;;\n\
        *) echo \"$4 $5\" >>../sent; cat >../body ;; esac\n";
    std::fs::set_permissions(sandbox.write("bin/gh", gh), std::fs::Permissions::from_mode(0o755)).unwrap();
    for _ in 0..2 {
        let mut bash = assert_cmd::Command::new("bash");
        bash.arg(crate::support::repo(".ci/action.sh")).current_dir(sandbox.path("project")).env_clear();
        bash.env("PATH", format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap()));
        bash.env("HOME", sandbox.path("home")).env("SAYSO", env!("CARGO_BIN_EXE_sayso"));
        bash.envs([
            ("REVIEW", "true"),
            ("GITHUB_BASE_REF", "main"),
            ("GITHUB_REPOSITORY", "o/r"),
            ("PULL_REQUEST", "5"),
        ]);
        let run = Run::of(bash.env("DESCRIPTION", "All tests pass. I updated `tax.py`. $(touch ../ran)"));
        assert!(run.code == 1 && run.stdout.contains("1 failed"), "{run:?}");
    }
    let [sent, body] = ["sent", "body"].map(|file| std::fs::read_to_string(sandbox.path(file)).unwrap());
    assert_eq!(sent, "POST repos/o/r/issues/5/comments\nPATCH repos/o/r/issues/comments/77\n");
    assert!(body.contains("tax.py was never") && !body.contains("1 failed") && !sandbox.path("ran").exists(), "{body}");
}
