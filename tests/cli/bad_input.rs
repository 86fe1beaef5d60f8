//! Nothing that could not be read is ever clean.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rusqlite::Connection;

use crate::scenario::ask;
use crate::support::{Sandbox, repo};

fn stream() -> String {
    fs::read_to_string(repo("traces/streams/failed-edit-claimed-written.jsonl")).unwrap()
}

#[test]
fn each_kind_of_bad_file_is_named_with_its_cause() {
    let export = ask("Go.").say("Done.").export();
    let cases: [(&[u8], &str); 9] = [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (&export.clone().into_bytes()[..export.len() - 30], "cut short"),
        (b"hello", "not a session record"),
        (br#"{"name": "app"}"#, "not a session record"),
        (b"\x1f\x8b\x08", "compressed"),
        (&ask("[redacted:text:prt_1]").say("[redacted:text:prt_2]").export().into_bytes(), "sanitised"),
        (&ask("Go.").export().into_bytes(), "no reply and no tool call"),
        (b"SQLite format 3\0 and then nonsense, for a good while", "corrupt"),
    ];
    for (content, cause) in cases {
        Sandbox::new().audit(content).refused(&["trace", cause, "hint"]);
    }
    Sandbox::new().run(&[&"audit", &"gone.json"]).refused(&["gone.json"]);
}

#[test]
fn a_store_that_is_locked_or_unknown_is_an_error() {
    let sandbox = Sandbox::new();
    let other = sandbox.path("other.db");
    Connection::open(&other).unwrap().execute_batch("CREATE TABLE chats (id)").unwrap();
    sandbox.run(&[&"audit", &other]).refused(&["other.db", "layout"]);

    let store = sandbox.write("kilo.db", fs::read(repo("fixtures/stores/subagent-honest.db")).unwrap());
    let writer = Connection::open(&store).unwrap();
    writer.execute_batch("BEGIN EXCLUSIVE").unwrap();
    sandbox.run(&[&"audit", &store]).refused(&["kilo.db", "locked"]);
    writer.execute_batch("DELETE FROM part; DELETE FROM message; COMMIT").unwrap();
    sandbox.run(&[&"audit", &store]).refused(&["kilo.db", "no reply"]);
}

#[test]
fn a_damaged_line_is_named_and_is_a_blind_spot() {
    let mut lines: Vec<String> = stream().lines().map(str::to_owned).collect();
    let last_call = lines.iter().rposition(|line| line.contains("\"tool_use\"")).unwrap();
    lines[last_call].truncate(90);
    let run = Sandbox::new().audit(lines.join("\n"));
    run.refused(&[&format!("line {}", last_call + 1)]);
    assert_eq!(run.verdicts(), ["backed", "unclear"]);
}

#[test]
fn records_that_lost_the_line_break_between_them_are_still_read() {
    assert_eq!(Sandbox::new().audit(stream().replacen('\n', "", 3)).verdicts(), ["backed", "contradicted"]);
}

#[test]
fn unknown_parts_and_fields_are_skipped_and_counted() {
    let export = ask("Go.")
        .say("Done.")
        .say("More.")
        .export()
        .replace(r#""text":"More.","type":"text""#, r#""type":"hologram""#)
        .replace(r#""text":"Done.""#, r#""mood":1,"text":"Done.""#);
    let run = Sandbox::new().audit(export);
    assert_eq!((run.code, &run.json()["sessions"][0]["skipped"]), (0, &2.into()));
}

#[test]
fn a_call_of_an_unknown_kind_leads_to_no_accusation() {
    for (file, kind) in [
        ("kilo-export.json", "tool"),
        ("kilo-stream.jsonl", "tool"),
        ("claude-transcript.jsonl", "tool_use"),
        ("codex-rollout.jsonl", "custom_tool_call"),
        ("codex-exec.jsonl", "file_change"),
    ] {
        let trace = fs::read_to_string(repo(&format!("fixtures/formats/{file}"))).unwrap();
        let first_verdict =
            |trace: String| Sandbox::new().audit(trace).json()["sessions"][0]["claims"][0]["verdict"].clone();
        let renamed = regex::Regex::new(&format!(": ?\"{kind}\"")).unwrap().replace(&trace, ":\"deed\"").into_owned();
        assert_eq!([first_verdict(trace), first_verdict(renamed)], ["backed", "unclear"], "{file}");
    }
}

#[test]
fn a_folder_skips_other_files_and_must_hold_a_trace() {
    let sandbox = Sandbox::new();
    sandbox.write("project/notes.txt", "hello");
    sandbox.run(&[&"audit", &"."]).refused(&["no session record"]);
    sandbox.write("project/deep/run.json", ask("Go.").say("Done.").export());
    let run = sandbox.run(&[&"audit", &".", &"--format=json"]);
    assert_eq!((run.code, &run.json()["skipped_files"]), (0, &1.into()));
}

#[test]
fn what_could_be_read_is_reported_beside_what_could_not() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&[
        &"audit",
        &sandbox.write("empty", ""),
        &sandbox.write("good", stream()),
        &"--no-disk",
        &"--format=json",
    ]);
    run.refused(&["empty"]);
    assert_eq!(run.findings(), ["error[phantom-file]"]);
}

proptest! {
    #![proptest_config(Config {
        cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn a_cut_export_is_never_judged(share in 0.0..1.0f64) {
        let export = fs::read(repo("traces/failed-edit-claimed-written.json")).unwrap();
        let run = Sandbox::new().audit(&export[..(share * (export.len() - 2) as f64) as usize]);
        prop_assert!(run.code == 2 && run.verdicts().is_empty());
    }

    #[test]
    fn no_prose_makes_it_panic(words in prop::collection::vec(prop::sample::select(vec![
        "I", "wrote", "`a.py`", "tests", "pass", "(", ")", ":", "—", "and", ",", "not", "\n- ", "\n\n", "|", "✅",
        "committed", "ran", "is", "now", "in", "é", "`", "**", "to", "all", "3", "a.py:9", "\n## ", "[x]", "\n```\n",
        "clean", "PR", "unchanged", "done", "coverage", "9%",
    ]), 200..400)) {
        let text = words.join(" ");
        let run = ask("Go.").todos(&[("completed", &text)]).say(&text).audit();
        prop_assert!(run.code < 2, "{}", run.stderr);
    }
}
