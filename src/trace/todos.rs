//! Todo lists, which every agent writes in much the same way.

use serde_json::Value;

use super::json::Fields;
use crate::session::{Todo, TodoState};

/// The items of a list whose entries have a `status`, and their text at `key`.
pub fn list(items: &[Value], key: &str) -> Vec<Todo> {
    items.iter().map(|item| Todo { text: item.text(key).to_owned(), state: state(item.text("status")) }).collect()
}

pub fn state(status: &str) -> TodoState {
    match status {
        "completed" | "done" => TodoState::Done,
        "cancelled" | "canceled" | "deleted" => TodoState::Cancelled,
        _ => TodoState::Open,
    }
}
