//! OpenCode 2's layout, to which Kilo is moving. A message there has a type and holds its own content. Each is put
//! into the shape of the first layout, so that one reader serves both.

use serde_json::{Value, json};

use crate::trace::json::{self, Fields};

/// The kinds of message that hold nothing an audit needs.
const IGNORED: &[&str] = &["agent-switched", "model-switched", "location-switched"];

/// The `info` and the parts of `message`.
pub fn message(mut message: Value) -> (Value, Vec<Value>) {
    let (text, metadata) = (message.take_value("text"), message.take_value("metadata"));
    let mut info = json!({"id": message["id"], "role": "assistant", "time": message["time"], "second": true});
    let notice = |text: Value| vec![json!({"type": "text", "text": text, "synthetic": true})];
    let kind = message.text("type").to_owned();
    if !matches!(kind.as_str(), "assistant" | "compaction") || message["status"] == "completed" {
        info["time"] = json!({"created": message["time"]["created"], "completed": true});
    }
    if message["error"].is_object() || message["outcome"] == "interrupted" {
        let name = message["error"].string("type").unwrap_or("interrupted".to_owned());
        info["error"] = json!({"name": name, "data": message["error"]});
    }
    let (role, parts) = match kind.as_str() {
        "user" => ("user", vec![json!({"type": "text", "text": text})]),
        // A command in the background has ended.
        "synthetic" if metadata["shellID"].is_string() => {
            let state = json!({"status": "completed", "output": text, "metadata": metadata});
            ("assistant", vec![json!({"type": "tool", "tool": "notification", "state": state})])
        }
        // A subagent's report is never evidence.
        "synthetic" if metadata["childID"].is_string() => ("assistant", Vec::new()),
        "synthetic" | "system" | "skill" => ("user", notice(text)),
        "shell" => {
            let (command, output) = (message.text("command"), message["output"].text("output"));
            ("user", notice(format!("<user_shell_command>{command}\n{output}").into()))
        }
        "assistant" => {
            (info["agent"], info["modelID"]) = (message["agent"].clone(), message["model"]["id"].clone());
            info["finish"] = message.take_value("finish");
            let snapshot = message.take_value("snapshot");
            let mut parts = vec![json!({"type": "step-start", "snapshot": snapshot["start"]})];
            parts.extend(message.take_list("content").into_iter().map(part));
            parts.push(json!({"type": "step-finish", "snapshot": snapshot["end"]}));
            parts.push(json!({"type": "patch", "files": snapshot["files"]}));
            ("assistant", parts)
        }
        "compaction" => {
            info["summary"] = true.into();
            ("assistant", vec![json!({"type": "text", "text": message["summary"]})])
        }
        "idle" => {
            info["finish"] = "stop".into();
            ("assistant", Vec::new())
        }
        kind if IGNORED.contains(&kind) => ("user", Vec::new()),
        kind => ("assistant", vec![json!({"type": kind, "state": message["state"]})]),
    };
    info["role"] = role.into();
    (info, parts)
}

fn part(mut item: Value) -> Value {
    let mut state = item.take_value("state");
    if !state.is_object() {
        return json!({"type": item["type"], "text": item.take_value("text")});
    }
    let mut content = state.take_list("content");
    // A command's output comes first, and then the harness's remarks on it.
    if item["name"] == "shell" {
        content.truncate(1);
    }
    state["output"] = state["error"].string("message").unwrap_or_else(|| json::joined(content.into())).into();
    state["time"] = json!({"end": item["time"]["completed"]});
    if state["error"]["type"] == "permission.rejected" {
        state["status"] = "refused".into();
    } else if state["error"]["type"] == "aborted" || state["status"] == "streaming" {
        state["status"] = "pending".into();
    }
    json!({"type": item["type"], "tool": item["name"], "state": state})
}

/// Puts a tool part of the stream into the first layout's shape, and says whether it was in the second's.
pub fn printed(part: &mut Value) -> bool {
    let Some(id) = part.as_object_mut().and_then(|fields| fields.remove("partID")) else { return false };
    part["id"] = id;
    if let Some(state) = part.get_mut("state").filter(|state| state.is_object()) {
        state["metadata"] = state.take_value("metadata").take_value("metadata");
        if crate::text::starts_with_any(state.text("error"), &["Permission denied: ", "The user declined"]) {
            state["status"] = "refused".into();
        }
    }
    true
}
