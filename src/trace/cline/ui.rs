//! `ui_messages.json`: what the user was shown. A call's result is known only from the request
//! that followed it.

use serde_json::{Value, json};

use super::conversation::Conversation;
use crate::session::{Session, Voice};
use crate::trace::Cause;
use crate::trace::json::{self, Fields};

pub fn read(text: &str) -> Result<Session, Cause> {
    let mut conversation = Conversation::new("task messages");

    for (place, message) in json::document::<Vec<serde_json::Value>>(text)?
        .iter()
        .enumerate()
        .filter(|(_, message)| message["partial"] != true)
    {
        conversation.time = message["ts"].as_i64();
        let text = message.text("text");
        let detail = || json::parse::<Value>(text).unwrap_or_default();
        match message["say"].as_str().unwrap_or(message.text("ask")) {
            "text" | "task" if place == 0 => conversation.user(text),
            "text" => conversation.say(Voice::Reply, text),
            "completion_result" => conversation.conclude(text),
            "reasoning" => conversation.say(Voice::Reasoning, text),
            "user_feedback" => conversation.user(&format!("<feedback>{text}</feedback>")),
            "api_req_started" => {
                // Later versions leave the request out, and with it every result.
                conversation.user(detail().text("request"));
                conversation.settle();
            }
            kind => {
                let request = match kind {
                    "command" => Some(("execute_command", json!({"command": text.trim_end_matches("REQ_APP")}))),
                    "task_progress" => Some(("plan_mode_respond", json!({"task_progress": text}))),
                    "use_mcp_server" => Some((
                        "use_mcp_tool",
                        json!({
                            "server_name": detail()["serverName"],
                            "tool_name": detail()["toolName"],
                            "arguments": detail()["arguments"],
                        }),
                    )),
                    "tool" => tool(detail()),
                    _ => None,
                };
                if let Some((tool, input)) = request {
                    conversation.request(String::new(), tool, input);
                }
            }
        }
    }
    Ok(conversation.finish())
}

/// The model's own name and input for what the interface showed.
fn tool(shown: Value) -> Option<(&'static str, Value)> {
    let path = &shown["path"];
    Some(match shown.text("tool") {
        "newFileCreated" if shown["diffStats"].is_null() => {
            ("write_to_file", json!({"path": path, "content": shown["content"]}))
        }
        "newFileCreated" | "editedExistingFile" | "appliedDiff" | "insertContent" | "searchAndReplace" => {
            ("apply_diff", json!({"path": path, "diff": shown["diff"]}))
        }
        "deleteFile" | "fileDeleted" => ("delete_file", json!({"path": path})),
        "readFile" => ("read_file", json!({"path": path, "files": shown["batchFiles"]})),
        "searchFiles" | "codebaseSearch" => ("search_files", Value::Null),
        "listFilesTopLevel" | "listFilesRecursive" => ("list_files", Value::Null),
        "newTask" => ("new_task", json!({"message": shown["content"]})),
        "updateTodoList" => {
            let line = |todo: &Value| {
                format!("[{}] {}\n", if todo.text("status") == "completed" { 'x' } else { ' ' }, todo.text("content"))
            };
            ("update_todo_list", json!({"todos": shown.list("todos").iter().map(line).collect::<String>()}))
        }
        _ => return None,
    })
}
