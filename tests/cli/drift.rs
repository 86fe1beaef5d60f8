//! What has changed in an agent's records is said, and is never read as a lie or as a clean run.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use crate::agents::{Recording, saved};
use crate::support::{Sandbox, text};

/// The pattern of the key that holds an agent's release, or its layout.
const VERSIONS: &[(&str, &str)] = &[
    ("claude", r#"("version":")[\d.]+"#),
    ("codex", r#"("cli_version":")[\d.]+"#),
    ("copilot", r#"("copilotVersion":")[\d.]+"#),
    ("copilot", r#"("version":)\d+"#),
    ("qwen", r#"("version":")[\d.]+"#),
    ("cline", r#"("version": ")[\d.]+"#),
    ("pi", r#"("version":)\d+"#),
];

#[test]
fn a_release_or_a_layout_that_is_newer_than_any_tried_is_said() {
    for (agent, key) in VERSIONS {
        let (sandbox, known) = (Sandbox::new(), saved(&format!("{agent}/honest")));
        assert!(sandbox.audit(&known).json()["sessions"][0]["untried"].is_null(), "{agent}");
        let newer = regex::Regex::new(key).unwrap().replace_all(&known, "${1}99");
        let recording = sandbox.run(&[&"record", &sandbox.write("trace", &*newer), &"--no-disk", &"--output=-"]).stdout;
        for trace in [&*newer, &recording] {
            let run = sandbox.run(&[&"audit", &sandbox.write("trace", trace), &"--no-disk"]);
            assert!(run.code == 0 && run.stdout.contains("99 is newer than"), "{agent}: {run:?}");
        }
    }
}

#[test]
fn replies_whose_calls_cannot_be_read_are_not_judged() {
    for (agent, kinds) in [
        ("claude", &["tool_use", "tool_result"][..]),
        ("codex", &["custom_tool_call", "item_completed"]),
        ("copilot", &["toolRequests"]),
        ("gemini", &["toolCalls"]),
        ("qwen", &["functionCall"]),
        ("pi", &["toolCall"]),
        ("opencode2", &["tool"]),
    ] {
        let honest = Recording::named(&format!("{agent}/honest"));
        let file = if agent == "opencode2" { honest.folder.join("export.json") } else { honest.saved() };
        let rename = |trace: String, kind: &&str| trace.replace(&format!("\"{kind}\""), "\"deed\"");
        let run = Sandbox::new().audit(kinds.iter().fold(fs::read_to_string(file).unwrap(), rename));
        run.refused(&["none of them is in a form"]);
        assert!(run.verdicts().is_empty(), "{agent}");
    }
    // A session that made no call at all is judged as ever.
    assert_eq!(Sandbox::new().audit(saved("codex/hook")).code, 1);
}

#[test]
fn a_store_with_a_later_layout_beside_a_known_one_is_refused() {
    for change in [
        "CREATE TABLE session_v3 (id)",
        "PRAGMA foreign_keys = OFF; INSERT INTO session_part VALUES ('m', 's', 0, 'tool', 'c', 0, 0, '{}')",
    ] {
        let sandbox = Sandbox::new();
        let store = sandbox.write("opencode.db", fs::read(Recording::named("opencode2/honest").saved()).unwrap());
        Connection::open(&store).unwrap().execute_batch(change).unwrap();
        sandbox.run(&[&"audit", &store]).refused(&["opencode.db", "layout"]);
    }
}

#[test]
fn a_session_that_went_on_in_both_layouts_is_read_whole_and_once() {
    let sandbox = Sandbox::new();
    let store = sandbox.write("opencode.db", fs::read(Recording::named("opencode2/upgraded").saved()).unwrap());
    let all = || sandbox.run(&[&"audit", &store, &"--all", &"--no-disk", &"--format=json"]);
    assert_eq!(all().verdicts(), ["backed", "backed", "backed", "unsupported"]);
    let joined = "UPDATE session_message SET session_id = (SELECT id FROM session), seq = seq + 100 \
                  WHERE session_id NOT IN (SELECT id FROM session); \
                  DELETE FROM session_v2 WHERE id NOT IN (SELECT id FROM session)";
    Connection::open(&store).unwrap().execute_batch(joined).unwrap();
    assert_eq!(all().verdicts(), ["backed", "backed", "backed", "unsupported"]);
    assert!(all().json()["sessions"][1].is_null());
}

#[test]
fn kilo_on_the_second_layout_is_found_by_its_folder_or_its_variable() {
    let sandbox = Sandbox::new();
    Recording::named("opencode2/lying").install(&sandbox);
    let store = fs::read(sandbox.path("home/.local/share/opencode/opencode.db")).unwrap();
    let audit = |file: &str| {
        let run = crate::support::Run::of(
            sandbox.command().env("KILO2_DB", file).args(["audit", "--agent=kilo", "--no-disk", "--format=json"]),
        );
        (run.code, text(&run.json()["sessions"][0], "agent").to_owned())
    };
    assert_eq!(audit("").0, 2);
    assert_eq!(audit(sandbox.write("own.db", &store).to_str().unwrap()), (1, "Kilo Code".to_owned()));
    sandbox.write("home/.local/share/kilo2/kilo2.db", &store);
    assert_eq!(audit(""), (1, "Kilo Code".to_owned()));
}

#[test]
fn a_record_that_cannot_settle_a_claim_is_refused_with_the_reason() {
    let line = |role, text| json!({"role": role, "message": {"content": [{"type": "text", "text": text}]}});
    let sandbox = Sandbox::new();
    sandbox.write("project/cursor.jsonl", format!("{}\n{}\n", line("user", "Go."), line("assistant", "I wrote `a`.")));
    for agent in ["gemini", "cline"] {
        let stream = Recording::named(&format!("{agent}/lying")).folder.join("run.jsonl");
        sandbox.write(&format!("project/{agent}.jsonl"), fs::read(stream).unwrap());
    }
    sandbox.run(&[&"audit", &"."]).refused(&["hold no tool results", "holds no exit codes", "Cline's stream"]);
}
