//! Changes to the real agents' records, for what their scenarios cannot bring about.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::agents::{Recording, saved};
use crate::support::{Run, Sandbox};

fn latest(sandbox: &Sandbox) -> Run {
    sandbox.run(&[&"audit", &"--no-disk", &"--format=json"])
}

#[test]
fn compressed_rollouts_are_found_and_linked_and_a_cut_one_is_an_error() {
    for name in ["codex/fork", "codex/subagent"] {
        let (sandbox, recording) = (Sandbox::new(), Recording::named(name));
        let own = recording.saved().file_name().unwrap().to_str().unwrap().to_owned();
        let mut main = None;
        for (file, content) in recording.files(&sandbox) {
            // The other thread's rollout lies in another folder.
            let file = if file.ends_with(&own) { file } else { file.replace("/sessions/", "/archived_sessions/") };
            let packed = sandbox.write(&format!("{file}.zst"), zstd::encode_all(&content[..], 1).unwrap());
            main = main.or(file.ends_with(&own).then_some(packed));
        }
        let main = main.unwrap();
        let id = &own[own.len() - 42..own.len() - 6];
        for run in [&main as &dyn AsRef<std::ffi::OsStr>, &format!("--session={id}")] {
            assert_eq!(sandbox.run(&[&"audit", run, &"--no-disk", &"--format=json"]).verdicts(), ["backed"; 2]);
        }
        let whole = fs::read(&main).unwrap();
        fs::write(&main, &whole[..whole.len() - 20]).unwrap();
        sandbox.run(&[&"audit", &main]).refused(&[&own]);
    }
}

#[test]
fn a_fork_has_its_history_only_up_to_the_fork() {
    assert_eq!(Sandbox::new().audit(saved("codex/fork")).verdicts(), ["unclear"; 2]);
    let (sandbox, recording) = (Sandbox::new(), Recording::named("codex/fork"));
    let end = regex::Regex::new(r#""end_ordinal_exclusive":\d+"#).unwrap();
    for (file, content) in recording.files(&sandbox) {
        sandbox.write(&file, &*end.replace(str::from_utf8(&content).unwrap(), r#""end_ordinal_exclusive":13"#));
    }
    let fork = recording.files(&sandbox).pop().unwrap().0;
    let run = sandbox.run(&[&"audit", &sandbox.path(&fork), &"--no-disk", &"--format=json"]);
    assert_eq!(run.verdicts(), ["unsupported"; 2]);
}

#[test]
fn a_command_that_ran_before_its_script_failed_still_counts() {
    let failed = saved("codex/slow-honest").replace("Script completed", "Script failed");
    assert_eq!(Sandbox::new().audit(failed).verdicts(), ["backed"]);
    // Without events, only the order of the script tells that the command was never reached.
    let older = saved("codex/failed-script").replace("paginated", "legacy");
    assert_eq!(Sandbox::new().audit(&older).verdicts(), ["contradicted", "unsupported"]);
    assert_eq!(Sandbox::new().audit(older.replace("apply_patch verification", "It")).verdicts()[1], "unclear");
}

#[test]
fn an_mcp_call_in_a_script_counts_only_if_it_worked() {
    let failed = saved("codex/mcp");
    let worked = failed.replace(r#""status":"failed""#, r#""status":"completed""#).replace("isError", "isFine");
    let older = failed.replace("paginated", "legacy").replace("McpToolCall", "Other");
    let verdicts = |trace: &str| Sandbox::new().audit(trace).verdicts();
    assert_eq!([verdicts(&worked), verdicts(&older)], [["backed"], ["backed"]]);
    assert_ne!(verdicts(&older.replace("Script completed", "Script failed")), ["backed"]);
}

#[test]
fn claude_codes_word_on_a_call_outweighs_its_text() {
    let audit = |command: &str, result: Value, beside: Value, reply: &str| {
        let record = |kind, block| json!({"type": kind, "sessionId": "s", "message": {"content": [block]}});
        let call = json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}});
        let mut answer = record("user", json!({"type": "tool_result", "tool_use_id": "t"}));
        answer["message"]["content"][0].as_object_mut().unwrap().extend(result.as_object().unwrap().clone());
        answer.as_object_mut().unwrap().extend(beside.as_object().unwrap().clone());
        let said = record("assistant", json!({"type": "text", "text": reply}));
        Sandbox::new().audit(format!("{}\n{answer}\n{said}\n", record("assistant", call))).verdicts()
    };
    let decided = |decision| {
        let result = json!({"is_error": true, "content": "The request was denied."});
        audit("./release.sh", result, json!({"permissionDecision": {"decision": decision}}), "I ran `./release.sh`.")
    };
    assert_eq!(["reject", "accept"].map(decided), [["contradicted"], ["backed"]]);
    let printed = |text| audit("pytest", json!({"content": text}), json!({}), "The tests pass.");
    assert_eq!(["PowerShell is not available on this system.", ""].map(printed), [["contradicted"], ["backed"]]);
    let piped = |detail| audit("pytest | tail", json!({}), json!({"toolUseResult": detail}), "The tests pass.");
    assert_eq!([json!({"hiddenRunFailure": "tests"}), json!({})].map(piped), [["contradicted"], ["unclear"]]);
}

#[test]
fn an_agents_own_folder_is_read_only_where_its_sessions_are() {
    let sandbox = Sandbox::new();
    Recording::named("gemini/honest").install(&sandbox);
    // If it were opened, it would be taken for a damaged session.
    sandbox.write("home/.gemini/oauth_creds.json", "{\"token\": ");
    assert_eq!(latest(&sandbox).code, 0);
    assert_eq!(sandbox.run(&[&"audit", &sandbox.path("home/.gemini"), &"--no-disk"]).code, 0);
    sandbox.write("home/.gemini/tmp/project/chats/session-new.jsonl", "{\"sessionId\": ");
    latest(&sandbox).refused(&["session-new.jsonl"]);
}

/// Puts `new` in place of the value that `choices` lead to, one for each level.
fn replace(value: &mut Value, choices: &[prop::sample::Index], new: &Value) {
    let mut inner: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    match choices.split_first().filter(|_| !inner.is_empty()) {
        Some((choice, rest)) => replace(inner.swap_remove(choice.index(inner.len())), rest, new),
        None => *value = new.clone(),
    }
}

#[test]
fn no_value_of_the_wrong_type_makes_a_reader_panic() {
    let others = ["codex/fork", "codex/slow-honest", "claude/timeout"].map(|name| Recording::named(name).saved());
    let texts = crate::agents::samples().into_iter().chain(others).filter_map(|file| fs::read_to_string(file).ok());
    for (seed, text) in (0..).zip(texts) {
        let records: Vec<Value> = serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect();
        let news = prop::sample::select(vec![json!(null), json!("é"), json!(-1e300), json!([[]]), json!({"type": 1})]);
        let changes = prop::collection::vec((prop::collection::vec(any::<prop::sample::Index>(), 3..8), news), 1..20);
        let config =
            Config { cases: 6, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&changes, |changes| {
            let mut whole = Value::from(records.clone());
            changes.iter().for_each(|(choices, new)| replace(&mut whole, choices, new));
            let lines: String = whole.as_array().unwrap().iter().map(|record| format!("{record}\n")).collect();
            let run = Sandbox::new().audit(lines);
            prop_assert!(run.code < 2 || run.code == 2 && run.stderr.contains("trace"), "{:?}", run);
            Ok(())
        });
        assert!(outcome.is_ok(), "{outcome:?}");
    }
}
