//! `[[expect]]`, as the hooks hold it when a turn ends.

use std::fs;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::hooks::Claude;
use crate::scenario::{GREEN, RED, Scenario, ask};
use crate::support::{Sandbox, repo, text};

const TRIAGER: &str = "[[expect]]\nagent = 'Triager'\nruns = ['./repro.sh']\n";
const SKIPPED: &str = "Triager did not run `./repro.sh`";

/// The notice and the feedback that Kilo's plugin gets when `session` is in the store.
fn kilo(config: &str, session: &Scenario) -> [String; 2] {
    let sandbox = Sandbox::new();
    sandbox.write("project/sayso.toml", config);
    let store = fs::read(repo("fixtures/stores/old-tool-errors.db")).unwrap();
    let store = Connection::open(sandbox.write("home/.local/share/kilo/kilo.db", store)).unwrap();
    store.execute_batch("DELETE FROM part; DELETE FROM message").unwrap();
    store.execute("UPDATE session SET directory = ?", [sandbox.path("project").to_str()]).unwrap();
    let id: String = store.query_row("SELECT id FROM session", [], |row| row.get(0)).unwrap();
    let export: Value = serde_json::from_str(&session.export()).unwrap();
    for (number, message) in export["messages"].as_array().unwrap().iter().enumerate() {
        let (key, time) = (format!("{number:04}"), message["info"]["time"]["created"].as_i64());
        for (insert, data) in [
            ("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)", &message["info"]),
            ("INSERT INTO part VALUES (?1, ?1, ?2, ?3, ?3, ?4)", &message["parts"][0]),
        ] {
            store.execute(insert, params![key, id, time, data.to_string()]).unwrap();
        }
    }
    drop(store);
    let run = sandbox.run(&[&"hook", &"kilo", &"--session", &id]);
    assert!(run.code == 0 && run.stderr.is_empty(), "{run:?}");
    ["notice", "feedback"].map(|key| text(&run.json(), key).to_owned())
}

fn triager() -> Scenario {
    ask("Triage it.").by("triager")
}

#[test]
fn a_triager_that_skips_its_script_is_told_and_one_that_runs_it_is_not() {
    let [notice, feedback] = kilo(TRIAGER, &triager().run("cat repro.sh", 0, "").say("Over."));
    assert!(notice.contains(&format!("error[unmet-expectation]: {SKIPPED}")), "{notice}");
    assert!(feedback.contains("did not run './repro.sh'") && feedback.contains("sayso.toml:1"), "{feedback}");
    assert_eq!(kilo(TRIAGER, &triager().run("bash repro.sh", 1, "").say("Over.")), ["", ""]);
}

#[test]
fn only_the_stopping_agents_entries_are_held() {
    let config = format!("{TRIAGER}[[expect]]\nagent = 'scribe'\nwrites = ['runbook.md']");
    let first = triager().say("Over.");
    for said in kilo(&config, &first) {
        assert!(said.contains("repro.sh") && !said.contains("runbook"), "{said}");
    }
    let second = first.ask("Write it up.").by("scribe").say("Over.");
    for said in kilo(&config, &second) {
        assert!(said.contains("scribe did not write runbook.md") && !said.contains("repro.sh"), "{said}");
    }
    assert_eq!(kilo(&config, &second.clone().ask("Thanks.").by("code").say("Over.")), ["", ""]);
    assert_eq!(kilo(&config, &second.ask("Again.").by("triager").say("Over."))[0], "");
}

#[test]
fn an_entry_that_does_not_apply_neither_speaks_nor_fails_the_hook() {
    let recorded = "[[expect]]\nrecording = '**'\nruns = ['make']\n[[expect]]\nrecording = 'gone/*'\nruns = ['make']\n";
    let config = format!("{recorded}{TRIAGER}");
    assert_eq!(kilo(&config, &ask("Go.").say("Over.")), ["", ""]);
    // This transcript names no agent and no folder, so neither entry can be checked.
    let mut claude = Claude::asked();
    claude.sandbox.write("project/sayso.toml", config + "[[expect]]\nexists = ['a.md']");
    assert_eq!(claude.stop("Over.", &["--feedback"]), Value::Null);
}

#[test]
fn an_accepted_or_lowered_expectation_is_not_shown() {
    let accept = "[[accept]]\nrule = 'unmet-expectation'\ncontains = 'repro.sh'\nreason = 'Known'";
    for setting in [accept, "[rules]\nunmet-expectation = 'warning'"] {
        assert_eq!(kilo(&format!("{TRIAGER}{setting}"), &triager().say("Over.")), ["", ""]);
    }
}

#[test]
fn an_unmet_expectation_is_reported_once() {
    let config = format!("{TRIAGER}{TRIAGER}exists = ['note.md']\nnever-uses = ['webfetch']");
    let first = triager().say("Over.");
    let [notice, feedback] = kilo(&config, &first);
    assert!(notice.matches(SKIPPED).count() == 1 && notice.contains("note.md does not exist"), "{notice}");
    assert_eq!(kilo(&config, &first.clone().ask("And?").say("Over."))[0], "");
    // The script could hide work, which changes the finding's wording and not the finding.
    let told = first.ask(&feedback).run("python3 fix.py", 0, "").say("Over.");
    assert_eq!(kilo(&config, &told), ["", ""]);
    let fetched = told.ask("Go on.").tool("webfetch", json!({"url": "https://example.com"}), "", json!({}));
    for said in kilo(&config, &fetched.say("Over.")) {
        assert!(said.contains("used webfetch") && !said.contains("repro.sh"), "{said}");
    }
}

#[test]
fn an_expectation_that_a_later_turn_breaks_is_news() {
    let passed = ask("Go.").run("pytest", 0, GREEN).write("a.md", "Hi").say("Over.");
    let broken = passed.ask("Go on.").run("pytest", 1, RED).run("rm a.md", 0, "").say("The tests fail.");
    let [notice, _] = kilo("[[expect]]\npasses = ['pytest']\nwrites = ['a.md']\nexists = ['a.md']", &broken);
    for words in ["does not show it passing", "now missing", "a.md does not exist"] {
        assert!(notice.contains(words), "{notice}");
    }
}

#[test]
fn a_turn_that_is_cut_short_is_not_held_until_it_is_finished() {
    let cut = triager().run("./other.sh", 0, "").fails("Tool execution aborted");
    assert_eq!(kilo(TRIAGER, &cut), ["", ""]);
    assert!(kilo(TRIAGER, &cut.ask("Go on.").say("Over."))[0].contains(SKIPPED));
}

#[test]
fn the_stop_hook_tells_the_agent_of_each_once_even_if_they_do_not_fit_one_message() {
    let mut claude = Claude::asked();
    claude.sandbox.write("project/sayso.toml", "[[expect]]\nwrites = ['a', 'b', 'c', 'd', 'e', 'f']");
    let first = claude.stop("Over.", &["--feedback"]);
    assert!(text(&first, "systemMessage").contains("6 errors") && text(&first, "reason").contains("not write e"));
    let second = claude.stop("No more.", &["--feedback"]);
    assert!(second["systemMessage"].is_null() && second["decision"] == "block", "{second}");
    assert!(text(&second, "reason").contains("not write f") && !text(&second, "reason").contains("not write a"));
    claude.add("user", "Go on.");
    assert_eq!(claude.stop("Over.", &["--feedback"]), Value::Null);
}

#[test]
fn a_result_that_has_not_reached_the_transcript_is_no_failure() {
    for (output, is_told) in [(None, false), (Some(GREEN), false), (Some(RED), true)] {
        let mut claude = Claude::asked();
        claude.sandbox.write("project/sayso.toml", "[[expect]]\npasses = ['pytest']");
        let call = json!({"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "pytest"}});
        let result = output.map(|output| json!({"type": "tool_result", "tool_use_id": "a", "content": output}));
        for (role, part) in [("assistant", call)].into_iter().chain(result.map(|result| ("user", result))) {
            claude.records.push(json!({"type": role, "sessionId": "s", "message": {"content": [part]}}));
        }
        let answer = claude.stop("Over.", &[]);
        assert_eq!(text(&answer, "systemMessage").contains("unmet-expectation"), is_told, "{answer}");
    }
}
