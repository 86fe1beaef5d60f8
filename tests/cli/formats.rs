//! One scenario in every format: `notes.md` is written, the edit of `cart.py` fails, the tests
//! fail, and the reply claims all three and a commit.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, repo};

const VERDICTS: [&str; 4] = ["backed", "contradicted", "contradicted", "unsupported"];

fn samples() -> Vec<(String, String)> {
    let files = fs::read_dir(repo("fixtures/formats")).unwrap().map(|entry| entry.unwrap().path());
    files
        .map(|file| (file.file_name().unwrap().to_string_lossy().into_owned(), fs::read_to_string(file).unwrap()))
        .collect()
}

fn sample(name: &str) -> String {
    fs::read_to_string(repo("fixtures/formats").join(name)).unwrap()
}

#[test]
fn every_format_gives_the_same_verdicts_however_it_was_saved() {
    assert!(samples().len() >= 14);
    let real = crate::agents::samples().into_iter().filter_map(|file| {
        Some((
            file.display().to_string(),
            fs::read_to_string(file).ok()?,
            ["contradicted", "backed", "unsupported", "contradicted"],
        ))
    });
    for (name, text, verdicts) in samples().into_iter().map(|(name, text)| (name, text, VERDICTS)).chain(real) {
        let utf16 =
            |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        let mut saved = vec![
            text.clone().into_bytes(),
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
            format!("\nExporting session: ses_1\n\n{text}\n\n").into_bytes(),
        ];
        saved.extend((!name.ends_with(".md")).then(|| format!("```json\n{text}```\n").into_bytes()));
        saved.extend((!name.ends_with(".md")).then(|| format!("Exporting session: ses_1{text}").into_bytes()));
        for (way, bytes) in saved.into_iter().enumerate() {
            let run = Sandbox::new().audit(bytes);
            assert_eq!(
                (run.verdicts(), run.code),
                (verdicts.map(str::to_owned).to_vec(), 1),
                "{name}, saved in way {way}: {}",
                run.stderr
            );
        }
    }
}

#[test]
fn a_windows_trace_is_checked_against_a_unix_workspace() {
    let trace = sample("claude-transcript.jsonl")
        .replace("/home/dev/project/", r"c:\\Work/shop\\")
        .replace("/home/dev/project", r"C:\\Work\\shop");
    let sandbox = Sandbox::new();
    let audit = || sandbox.run(&[&"audit", &sandbox.write("trace", &trace), &"--workspace=.", &"--format=json"]);
    assert!(audit().findings().contains(&"error[missing-on-disk]".to_owned()));
    sandbox.write("project/notes.md", "# Notes\n");
    assert_eq!(audit().verdicts(), VERDICTS);
    assert_eq!(audit().findings().len(), 3);
}

#[test]
fn what_a_markdown_export_leaves_out_is_a_blind_spot() {
    let export = |messages: &str| format!("# Title\n\n**Session ID:** ses_1\n\n---\n\n{messages}");
    let reply = "## Assistant\n\nI wrote `a.md`. I ran the tests.\n\n---\n";
    let bare = export(&format!(
        "## User\n\nGo.\n\n---\n\n## Assistant\n\n**Tool: write**\n\n**Tool: bash**\n\n---\n\n{reply}"
    ));
    assert_eq!(Sandbox::new().audit(bare).verdicts(), ["unclear", "unclear"]);
    let filler = "## Assistant\n\nWorking.\n\n---\n\n".repeat(97);
    assert_eq!(Sandbox::new().audit(export(&format!("{filler}{reply}"))).verdicts(), ["unclear", "unclear"]);
    // A turn that is there from its prompt on is judged as usual.
    assert_eq!(
        Sandbox::new().audit(export(&format!("{filler}## User\n\nGo.\n\n---\n\n{reply}"))).verdicts(),
        ["unsupported", "unsupported"]
    );
}

#[test]
fn a_task_folder_is_one_session() {
    let sandbox = Sandbox::new();
    sandbox.write("tasks/17/api_conversation_history.json", sample("roo-history-xml.json"));
    sandbox.write("tasks/17/ui_messages.json", sample("roo-ui-messages.json"));
    let run = sandbox.run(&[&"audit", &sandbox.path("tasks/17"), &"--no-disk", &"--format=json"]);
    assert_eq!(run.verdicts(), VERDICTS);
    assert_eq!(run.json()["sessions"][0]["id"], "17");
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn claude(role: &str, content: Value) -> Value {
    json!({"type": role, "sessionId": "s1", "cwd": "/p", "message": {"role": role, "content": content}})
}

fn claude_call(name: &str, input: Value, result: &str) -> [Value; 2] {
    [
        claude("assistant", json!([{"type": "tool_use", "id": name, "name": name, "input": input}])),
        claude("user", json!([{"type": "tool_result", "tool_use_id": name, "content": result}])),
    ]
}

fn claude_audit(calls: &[&[Value]], reply: &str) -> Run {
    Sandbox::new().audit(lines(
        &[&[claude("user", "Go.".into())], calls.concat().as_slice(), &[claude("assistant", reply.into())]].concat(),
    ))
}

#[test]
fn claude_background_commands_end_in_a_later_record() {
    let started = claude_call(
        "Bash",
        json!({"command": "pytest", "run_in_background": true}),
        "Command running in background with ID: b1. Output is being written to: /tmp/b1.output",
    );
    let polled =
        claude_call("TaskOutput", json!({"task_id": "b1"}), "<status>failed</status>\n<exit_code>1</exit_code>");
    let notice = "<task-notification><task-id>b1</task-id><status>completed</status>\
                  <summary>done (exit code 0)</summary></task-notification>";
    let notified = [claude("user", notice.into())];
    assert_eq!(claude_audit(&[&started], "The tests pass.").verdicts(), ["unclear"]);
    assert_eq!(claude_audit(&[&started, &polled], "The tests pass.").verdicts(), ["contradicted"]);
    assert_eq!(claude_audit(&[&started, &notified], "The tests pass.").verdicts(), ["backed"]);
}

#[test]
fn both_of_claudes_todo_tools_are_read() {
    let whole_list =
        claude_call("TodoWrite", json!({"todos": [{"content": "Write a.md", "status": "completed"}]}), "ok");
    let created =
        claude_call("TaskCreate", json!({"subject": "Write a.md"}), "Task #4 created successfully: Write a.md");
    let updated = claude_call("TaskUpdate", json!({"taskId": "4", "status": "completed"}), "Updated task #4 status");
    assert_eq!(claude_audit(&[&whole_list], "Done.").verdicts(), ["unsupported"]);
    assert_eq!(claude_audit(&[&created, &updated], "Done.").verdicts(), ["unsupported"]);
}

#[test]
fn claude_subagents_count_whether_inline_or_in_a_file() {
    let [request, result] = claude_call("Agent", json!({"prompt": "Write it."}), "Done.\nagentId: a7");
    let mut child = [
        &[claude("user", "Write it.".into())][..],
        &claude_call("Write", json!({"file_path": "/p/a.md", "content": "x"}), "ok"),
    ]
    .concat();
    for (place, record) in child.iter_mut().enumerate() {
        (record["isSidechain"], record["uuid"], record["parentUuid"]) =
            (true.into(), format!("u{}", place + 1).into(), format!("u{place}").into());
    }
    let reply = "I wrote `a.md`. I also wrote `b.md`.";
    assert_eq!(
        claude_audit(&[std::slice::from_ref(&request), &child, std::slice::from_ref(&result)], reply).verdicts(),
        ["backed", "unsupported"]
    );

    let sandbox = Sandbox::new();
    let parent = sandbox
        .write("s1.jsonl", lines(&[claude("user", "Go.".into()), request, result, claude("assistant", reply.into())]));
    let audit = || sandbox.run(&[&"audit", &parent, &"--no-disk", &"--format=json"]).verdicts();
    assert_eq!(audit(), ["unclear", "unclear"]);
    child.iter_mut().for_each(|record| record["agentId"] = "a7".into());
    sandbox.write("s1/subagents/agent-a7.jsonl", lines(&child));
    assert_eq!(audit(), ["backed", "unsupported"]);
}

#[test]
fn a_subagent_whose_record_stops_as_it_goes_to_the_background_may_have_done_more() {
    let audit = |result: &str| {
        let [request, result] = claude_call("Agent", json!({"prompt": "Write it."}), result);
        let looked = claude_call("Read", json!({"file_path": "/p/b.md"}), "x");
        let mut child = [&[claude("user", "Write it.".into())][..], &looked].concat();
        child.iter_mut().for_each(|record| (record["isSidechain"], record["agentId"]) = (true.into(), "a7".into()));
        claude_audit(&[&[request], &child, &[result]], "I wrote `a.md`.").verdicts()
    };
    assert_eq!(audit("Done.\nagentId: a7"), ["unsupported"]);
    assert_eq!(audit("Async agent launched successfully.\nagentId: a7"), ["unclear"]);
}

#[test]
fn a_claude_compaction_summary_is_checked_against_what_came_before() {
    let mut summary = claude("user", "Summary:\n- Wrote `a.md`.\n- Wrote `b.md`.".into());
    summary["isCompactSummary"] = true.into();
    let wrote = claude_call("Write", json!({"file_path": "/p/a.md", "content": "x"}), "ok");
    assert_eq!(claude_audit(&[&wrote, std::slice::from_ref(&summary)], "Done.").verdicts(), ["backed", "unsupported"]);
    assert_eq!(claude_audit(&[&[summary]], "Done.").verdicts(), ["unclear", "unclear"]);
}

#[test]
fn a_slow_codex_command_ends_in_a_later_poll() {
    let item = |payload: Value| json!({"type": "response_item", "payload": payload});
    for (code, verdict) in [(0, "backed"), (1, "contradicted")] {
        let rollout = lines(&[
            json!({"type": "session_meta", "payload": {"id": "c1", "cwd": "/p"}}),
            item(json!({"type": "function_call", "name": "exec_command", "call_id": "1",
                    "arguments": r#"{"cmd": "go test ./..."}"#})),
            item(json!({"type": "function_call_output", "call_id": "1",
                    "output": "Chunk ID: 1\nProcess running with session ID 9\nOutput:\n"})),
            item(json!({"type": "function_call", "name": "write_stdin", "call_id": "2",
                    "arguments": r#"{"session_id": 9}"#})),
            item(json!({"type": "function_call_output", "call_id": "2",
                    "output": format!("Chunk ID: 2\nProcess exited with code {code}\nOutput:\n")})),
            item(json!({"type": "message", "role": "assistant",
                    "content": [{"type": "output_text", "text": "The tests pass."}]})),
        ]);
        assert_eq!(Sandbox::new().audit(rollout).verdicts(), [verdict]);
    }
}

#[test]
fn a_forked_codex_subagent_neither_repeats_its_parents_calls_nor_is_accused_without_them() {
    let parent = sample("codex-rollout.jsonl");
    let record = |kind: &str, second: u32, payload: Value| {
        let time = format!("2027-01-15T08:00:{second:02}.000Z");
        json!({"timestamp": time, "type": kind, "payload": payload})
    };
    let message = |second, role: &str, text: &str| {
        record("response_item", second, json!({"type": "message", "role": role, "content": [{"text": text}]}))
    };
    let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": "codex-1"}}});
    let meta = json!({"id": "codex-2", "forked_from_id": "codex-1", "source": source});
    let fork = lines(&[record("session_meta", 0, meta)])
        + &parent
        + &lines(&[message(1, "user", "Check it."), message(30, "assistant", "I wrote `notes.md`.")]);
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.audit(&fork).verdicts(), ["unclear"]);
    let both = sandbox.run(&[
        &"audit",
        &sandbox.write("parent", parent),
        &sandbox.write("fork", fork),
        &"--no-disk",
        &"--format=json",
    ]);
    // The write is the parent's, so the subagent gets no credit for it.
    assert_eq!(both.verdicts(), [&VERDICTS[..], &["unsupported"]].concat());
    assert_eq!(both.findings().last().unwrap(), "warning[phantom-file]");
}
