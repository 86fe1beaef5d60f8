//! Qwen Code's chats, and its `stream-json` output.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::discover::{children, home};
use super::json::{self, Fields};
use super::log::Log;
use super::plain::Plain;
use super::readers::{Home, Reader, Reading};
use super::thread::Thread;
use super::{files, gemini};
use crate::session::{Agent, Gap, Session, Status, Voice};

pub const READER: Reader = Reader {
    subagents,
    home: Some(Home {
        agent: Agent::Qwen,
        root: || home("QWEN_HOME", ".qwen"),
        folder: |root| crate::file::variable("QWEN_RUNTIME_DIR").unwrap_or(root).join("projects"),
        files: "*/chats/*.jsonl",
    }),
    // Its records are much like Claude Code's, but a message has parts in place of content.
    ..Reader::new(
        |keys| {
            keys.has("qwen_code_version")
                || keys.has("parentUuid")
                    && (keys.has("provenance") || keys.has("systemPayload") || keys.holds("message", "parts"))
        },
        Reading::Lines(|_| Box::new(Log::new(Agent::Qwen, "chat", take))),
        &[],
    )
};

fn subagents(file: &Path, session: &Session) -> Vec<PathBuf> {
    let project = std::path::absolute(file).ok().and_then(|file| Some(file.parent()?.with_file_name("subagents")));
    let folder = project.and_then(|folder| files::inside(&folder, &session.id));
    files::logs(folder.iter().flat_map(|folder| children(folder)))
}

fn take(log: &mut Log, mut record: Value) {
    let (mut message, session) = (record.take_value("message"), &mut log.main.session);
    let is_first = session.id.is_empty();
    if is_first {
        session.id = record.take_text(&["sessionId", "session_id"]).unwrap_or_default();
        session.version = record.take_text(&["version", "qwen_code_version"]);
    }
    let subagent = record["agentId"].as_str().or(record["parent_tool_use_id"].as_str());
    let thread = log.thread(subagent, record.text("timestamp"));
    thread.enter(record.text("cwd"));
    if is_first && record["parentUuid"].is_string() && subagent.is_none() {
        thread.gap(Gap::Start);
    }
    thread.use_model(record["model"].as_str());
    match (record.text("type"), record.text("subtype")) {
        ("system", "init") => {
            thread.session.format = "stream-json";
            thread.prompt(String::new());
        }
        ("result", _) if record["is_error"] == true => thread.stop(record.text("subtype")),
        ("system" | "stream_event" | "result", _) => {}
        ("user" | "assistant", _) if message["parts"].is_null() => printed(thread, record.text("type"), message),
        ("user", "") => thread.prompt(json::joined(message.take_value("parts"))),
        ("user", _) => thread.notice(json::joined(message.take_value("parts"))),
        ("assistant" | "tool_result", _) => {
            thread.is_resting = record.text("type") == "assistant";
            message.take_list("parts").into_iter().for_each(|each| part(thread, each, &record));
        }
        (kind, _) => thread.session.skip(thread.time, kind, !record["toolCallResult"].is_null()),
    }
}

fn part(thread: &mut Thread<Plain>, mut part: Value, record: &Value) {
    let (mut call, mut response) = (part.take_value("functionCall"), part.take_value("functionResponse"));
    if call.is_object() {
        // `tool_call` passes on a call to a tool that was loaded on demand.
        let (id, mut input) = (call.text("id").to_owned(), call.take_value("args"));
        let inner = input.string("name").filter(|_| call.text("name") == "tool_call");
        let input = if inner.is_some() { input.take_value("arguments") } else { input };
        thread.ask(&id, inner.as_deref().unwrap_or(call.text("name")), input);
    } else if let Some(id) = response.take_text(&["id"]) {
        let result = &record["toolCallResult"];
        let status = match (result.text("status"), result.text("errorType")) {
            (_, "execution_denied" | "tool_not_registered") => Status::Refused,
            ("cancelled", _) => Status::Unfinished,
            ("error", _) => Status::Failed,
            _ => Status::Done,
        };
        gemini::respond(thread, &id, status, response, None);
    } else if let Some(text) = part.take_text(&["text"]) {
        match () {
            () if record.text("type") != "assistant" => thread.notice(text),
            () => thread.say(if part["thought"] == true { Voice::Reasoning } else { Voice::Reply }, text),
        }
    } else if part["inlineData"].is_null() && part["thoughtSignature"].is_null() {
        thread.session.skipped += 1;
    }
}

/// Takes a message of the stream, which is in blocks.
fn printed(thread: &mut Thread<Plain>, role: &str, mut message: Value) {
    if role == "assistant" {
        return thread.speak(message.take_value("content"));
    }
    for mut block in json::blocks(message.take_value("content")) {
        let Some(id) = block.take_text(&["tool_use_id"]) else {
            thread.notice(block.text("text").to_owned());
            continue;
        };
        let tool = thread.waiting.iter().find(|request| request.id == id).map(|request| &request.tool);
        let response = json!({"name": tool, "response": {"output": json::joined(block.take_value("content"))}});
        let status = if block["is_error"] == true { Status::Failed } else { Status::Done };
        gemini::respond(thread, &id, status, response, None);
    }
}
