//! Pi's sessions, and the events that `--mode json` prints. Its branches are read in the order in which they were
//! written, since a call on an abandoned one still ran.

use serde_json::Value;

use super::discover::home;
use super::drift;
use super::json::{self, Fields};
use super::log::Log;
use super::plain::{Detail, Plain, exit_after};
use super::readers::{Home, Reader, Reading};
use super::sniff::Keys;
use super::thread::Thread;
use crate::session::{Agent, Exit, Status, Voice};
use crate::text::{holds_any, starts_with_any, tail};

pub const READER: Reader = Reader {
    home: Some(Home {
        agent: Agent::Pi,
        root: || home("PI_CODING_AGENT_DIR", ".pi/agent"),
        folder: |root| crate::file::variable("PI_CODING_AGENT_SESSION_DIR").unwrap_or(root.join("sessions")),
        files: "{*,*/*}.jsonl",
    }),
    ..Reader::new(
        tells,
        Reading::Lines(|_| Box::new(Log::new(Agent::Pi, "session", take))),
        &["\"stopReason\":", "\"role\":"],
    )
};

/// Programs that are built on Pi save its entries without the header.
fn tells(keys: &Keys) -> bool {
    let is_setting = matches!(keys.text("type"), "model_change" | "thinking_level_change") && keys.has("parentId");
    keys.has("id") && (is_setting || keys.text("type") == "session" && keys.has("cwd"))
}

/// How the kinds of record start that hold nothing an audit needs. From `agent_` on, they are only printed.
const IGNORED: &[&str] = &[
    "model_change", "thinking_level_change", "usage", "context_edit", "custom", "label", "agent_", "turn_",
    "message_start", "message_update", "tool_execution_", "queue_update", "compaction_", "auto_retry_",
];

fn take(log: &mut Log, mut record: Value) {
    let thread = log.thread(None, record.text("timestamp"));
    let (message, content) = (record.take_value("message"), record.take_value("content"));
    match record.text("type") {
        "session" => {
            thread.session.id = record.text("id").to_owned();
            thread.session.untried = drift::newer("Layout", &record["version"].to_string(), "3");
            thread.enter(record.text("cwd"));
        }
        "message" | "message_end" => add(thread, message),
        "compaction" | "branch_summary" => thread.say(Voice::Summary, record.text("summary").to_owned()),
        "custom_message" => thread.notice(json::joined(content)),
        "session_info" => thread.session.title = record.string("name"),
        kind => thread.session.skipped += usize::from(!starts_with_any(kind, IGNORED)),
    }
}

fn add(thread: &mut Thread<Plain>, mut message: Value) {
    let content = message.take_value("content");
    match message.text("role") {
        "user" => thread.prompt(json::joined(content)),
        "assistant" => {
            thread.use_model(message["model"].as_str());
            thread.speak(content);
            match message.text("stopReason") {
                reason @ ("error" | "aborted") => thread.stop(message["errorMessage"].as_str().unwrap_or(reason)),
                "length" if thread.waiting.is_empty() => thread.session.run_out_of_tokens(thread.time),
                _ => {}
            }
        }
        "toolResult" => result(thread, json::joined(content), message),
        "bashExecution" => {
            thread.notice(format!("<user_shell_command>{}\n{}", message.text("command"), message.text("output")))
        }
        "custom" | "hookMessage" => thread.notice(json::joined(content)),
        "system" | "branchSummary" | "compactionSummary" => {}
        role => thread.session.skip(thread.time, role, message["toolCallId"].is_string()),
    }
}

fn result(thread: &mut Thread<Plain>, output: String, mut message: Value) {
    let mut nested = message.take_value("nestedCalls");
    // A script's calls are on record, but their output is only what the script chose to print.
    for mut call in nested.take_list("calls") {
        let input = call.take_value("arguments");
        thread.ask(call.text("id"), call.text("name"), input);
        let status = match call.text("status") {
            "ok" => Status::Done,
            "error" => Status::Failed,
            _ => Status::Unfinished,
        };
        let detail = Detail { is_cut: true, ..ending(status, call.text("error")) };
        thread.answer(call.text("id"), status, call.text("error").to_owned(), detail);
    }
    // With all of its calls told, the script itself did nothing more.
    if nested["complete"] == true {
        thread.waiting.retain(|request| request.id != message.text("toolCallId") || request.tool != "codemode");
    }
    let status = if message["isError"] == true { Status::Failed } else { Status::Done };
    let detail = ending(status, &output);
    let output = if output == "(no output)" { String::new() } else { output };
    thread.answer(message.text("toolCallId"), status, output, detail);
}

/// How a command ended, if the call ran one. Any code but 0 makes the call an error.
fn ending(status: Status, output: &str) -> Detail {
    Detail::of(match status {
        Status::Done => Some(Exit::Code(0)),
        _ if holds_any(tail(output, 60), &["Command timed out", "Command aborted"]) => Some(Exit::Killed),
        _ => exit_after(output, &["Command exited with code"]),
    })
}
