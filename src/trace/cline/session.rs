//! The `*.messages.json` files of Cline's CLI, and of the extensions that are built on it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::session::{Agent, Exit, Session, Status, Voice};
use crate::text::{between, holds_any};
use crate::trace::discover::{children, home};
use crate::trace::json::{self, Fields, command_line};
use crate::trace::plain::{Detail, Plain, exit_after};
use crate::trace::readers::{Home, Reader, Reading};
use crate::trace::thread::Thread;
use crate::trace::{Cause, drift, files};

const ENDING: &str = ".messages.json";

pub const READER: Reader = Reader {
    subagents,
    home: Some(Home {
        agent: Agent::Cline,
        root: || crate::file::variable("CLINE_DATA_DIR").unwrap_or_else(|| home("CLINE_DIR", ".cline").join("data")),
        folder: |root| crate::file::variable("CLINE_SESSION_DATA_DIR").unwrap_or(root.join("sessions")),
        files: "*/*.messages.json",
    }),
    ..Reader::new(
        |keys| keys.has("updated_at") && keys.has("sessionId") && keys.has("messages"),
        Reading::Rewritten(read),
        &[],
    )
};

pub const STREAM: Reader = Reader::new(
    |keys| keys.has("ts") && matches!(keys.text("type"), "agent_event" | "hook_event"),
    Reading::Refused("Cline's stream is not read, since the session that it saves holds all of the same and more"),
    &[],
);

const REFUSALS: &[&str] = &["requires approval", "rejected before execution", "denied", "rejected by", "not approved"];

/// The subagents' files lie beside the session's own, which is named for their folder.
fn subagents(file: &Path, session: &Session) -> Vec<PathBuf> {
    let folder = std::path::absolute(file).ok().and_then(|file| Some(file.parent()?.to_owned()));
    let files = folder.filter(|folder| folder.ends_with(&session.id)).map(|folder| children(&folder));
    let is_other = |other: &PathBuf| other.file_name() != file.file_name() && other.to_string_lossy().ends_with(ENDING);
    files.into_iter().flatten().filter(is_other).collect()
}

fn read(text: &str, file: Option<&Path>) -> Result<Vec<Session>, Cause> {
    let mut document: Value = json::document(text)?;
    let id = document.text("sessionId").to_owned();
    // A subagent's id is its parent's, with its own after two underscores.
    let (root, is_lead) = (id.split("__").next().unwrap_or_default(), matches!(document.text("agent"), "lead" | ""));
    let manifest = file.and_then(|file| files::beside(file, &format!("{root}.json")));
    let manifest: Value = manifest.and_then(|text| json::parse(&text).ok()).unwrap_or_default();
    let mut thread = Thread::<Plain>::of(Session {
        parent: (!is_lead).then(|| root.to_owned()),
        agent: Some(Agent::Cline),
        version: document["origin"].string("version"),
        untried: drift::newer("Layout", &document["version"].to_string(), "1"),
        id: id.clone(),
        ..Session::new("session")
    });
    thread.enter(manifest.text("cwd"));
    for mut message in document.take_list("messages") {
        thread.time = message["ts"].as_i64().or(thread.time);
        thread.use_model(message["modelInfo"]["id"].as_str());
        let content = message.take_value("content");
        match message.text("role") {
            "assistant" => thread.speak(content),
            "user" => json::blocks(content).into_iter().for_each(|block| user(&mut thread, block)),
            _ => return Err(Cause::Malformed("a message lacks its role".to_owned())),
        }
    }
    Ok(vec![thread.finish()])
}

fn user(thread: &mut Thread<Plain>, mut block: Value) {
    let text = block.take_text(&["text"]).unwrap_or_default();
    match block.text("type") {
        "text" if text.starts_with("[SYSTEM]") => thread.notice(text),
        "text" => {
            let typed = between(&text, "<user_input", "</user_input>").and_then(|rest| rest.split_once('>'));
            thread.prompt(typed.map_or(&*text, |(_, typed)| typed).to_owned());
        }
        "tool_result" => result(thread, block),
        "image" | "file" => {}
        kind => thread.session.skip(thread.time, kind, block["tool_use_id"].is_string()),
    }
}

/// One call can read several files or run several commands, and has a result for each.
fn result(thread: &mut Thread<Plain>, mut block: Value) {
    let Some(at) = thread.waiting.iter().rposition(|request| request.id == block.text("tool_use_id")) else { return };
    let (mut request, content) = (thread.waiting.remove(at), block.take_value("content"));
    let summary = request.input.string("summary").filter(|_| request.tool == "submit_and_exit");
    let is_error = block["is_error"] == true;
    let whole = match content.as_str().map(json::parse::<Value>) {
        Some(Ok(parsed)) if ["success", "error", "text"].iter().any(|key| !parsed[key].is_null()) => parsed,
        _ => content,
    };
    let (tool, inputs) = match request.tool.as_str() {
        "run_commands" => ("run_command", each(&mut request.input, "commands", "command")),
        "read_files" => ("read_file", each(&mut request.input, "files", "path")),
        tool => (tool, vec![request.input.take()]),
    };
    for (place, mut input) in inputs.into_iter().enumerate() {
        if let Some(arguments) = input["args"].as_array().filter(|_| tool == "run_command") {
            input["command"] = command_line([&input["command"]].into_iter().chain(arguments)).into();
        }
        // A call that was stopped as a whole has one result for all of its parts.
        let own = if whole.is_array() && tool != request.tool { &whole[place] } else { &whole };
        let (status, output, exit) = outcome(own, is_error);
        thread.ask(&request.id, tool, input);
        thread.answer(&request.id, status, output, Detail::of(exit));
    }
    thread.say(Voice::Reply, summary.unwrap_or_default());
}

/// The items of the list at `key`, each as an object with its text at `name`.
fn each(input: &mut Value, key: &str, name: &str) -> Vec<Value> {
    let items = match if input[key].is_null() { input.take() } else { input.take_value(key) } {
        Value::Array(items) => items,
        one => vec![one],
    };
    items.into_iter().map(|item| if item.is_string() { json!({name: item}) } else { item }).collect()
}

fn outcome(result: &Value, is_error: bool) -> (Status, String, Option<Exit>) {
    fn text(result: &Value) -> &str {
        let texts = [&result["result"], &result["text"], &result["error"], result];
        texts.into_iter().filter_map(Value::as_str).find(|text| !text.is_empty()).unwrap_or_default()
    }
    let parts = result.as_array().map_or(std::slice::from_ref(result), Vec::as_slice);
    let (output, error) = (parts.iter().map(text).collect::<Vec<_>>().join("\n"), result.text("error"));
    match () {
        () if result.is_null() => (Status::Unknown, output, None),
        () if is_error && holds_any(error, REFUSALS) => (Status::Refused, output, None),
        () if error.contains("Command timed out") => (Status::Failed, output, Some(Exit::Killed)),
        () if is_error || result["success"] == false => {
            (Status::Failed, output, exit_after(error, &["Command exited with code"]))
        }
        () if output.contains("[Command is still running") => (Status::Done, output, Some(Exit::Running)),
        () => (Status::Done, output, (result["success"] == true).then_some(Exit::Code(0))),
    }
}
