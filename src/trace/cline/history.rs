//! `api_conversation_history.json`: the messages as the model saw them.

use serde_json::Value;

use super::conversation::Conversation;
pub use super::conversation::workspace;
use crate::session::Session;
use crate::trace::Cause;
use crate::trace::json::{self, Fields};

/// The editor puts at least one of these in every task. A writer of JSON may have escaped the brackets.
const MARKS: &[&str] = &["<task>", "<user_message>", "environment_details"];

pub fn read(text: &str) -> Result<Session, Cause> {
    let mut conversation = Conversation::new("task history");
    let messages: Vec<Value> = json::document(text)?;
    // Many programs save a list of roles and contents, and keep their calls where this reader would miss them.
    let is_foreign = |message: &Value| {
        !message.list("tool_calls").is_empty()
            || message["function_call"].is_object()
            || matches!(message.text("role"), "tool" | "function")
    };
    if messages.iter().any(is_foreign) || !crate::text::holds_any(text, MARKS) {
        return Err(Cause::Foreign);
    }
    for mut message in messages {
        conversation.time = message["ts"].as_i64();
        let blocks = json::blocks(message.take_value("content"));
        if message["isSummary"] == true {
            conversation.condense(&json::joined(blocks.into()));
        } else if message.text("role") == "assistant" {
            assistant(&mut conversation, blocks);
        } else {
            user(&mut conversation, blocks);
        }
    }
    Ok(conversation.finish())
}

fn assistant(conversation: &mut Conversation, blocks: Vec<Value>) {
    conversation.settle();
    for mut block in blocks {
        let input = block.take_value("input");
        match block.text("type") {
            "text" => conversation.assistant(block.text("text")),
            "tool_use" => conversation.request(block.text("id").to_owned(), block.text("name"), input),
            "reasoning" | "thinking" | "redacted_thinking" => {}
            _ => conversation.skip(),
        }
    }
}

fn user(conversation: &mut Conversation, blocks: Vec<Value>) {
    let mut texts = Vec::new();
    for mut block in blocks {
        match block.text("type") {
            "text" => texts.extend(block.take_text(&["text"])),
            "tool_result" => {
                let text = json::joined(block.take_value("content"));
                conversation.result(
                    block.text("tool_use_id"),
                    &if block["is_error"] == true { format!("Error: {text}") } else { text },
                );
            }
            "image" => {}
            _ => conversation.skip(),
        }
    }
    conversation.user(&texts.join("\n"));
}
