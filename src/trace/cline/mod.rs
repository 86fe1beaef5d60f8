//! Cline and its descendants: Roo Code and the earlier Kilo Code extension.

mod conversation;
pub mod history;
pub mod markdown;
pub mod session;
mod terminals;
mod tools;
pub mod ui;
pub mod xml;

use std::path::Path;

use super::readers::{Reader, Reading};

pub const HISTORY_READER: Reader = Reader::new(
    |keys| keys.has("role") && keys.has("content"),
    Reading::List(history::read),
    &["\"role\":", "\"content\":"],
);

pub const UI_READER: Reader = Reader::new(
    |keys| keys.has("ts") && (keys.has("say") || keys.has("ask")),
    Reading::List(ui::read),
    &["\"ts\":", "\"say\":"],
);

pub const MARKDOWN: Reader = Reader::new(|_| false, Reading::Markdown(markdown::read, markdown::is_whole), &[]);

/// A task's record of what the model was sent.
pub const HISTORY: &str = "api_conversation_history.json";
/// A task's record of what the user was shown.
const UI: &str = "ui_messages.json";

/// Whether `file` is the lesser of a task's two records, and the fuller one lies beside it.
pub fn is_superseded(file: &Path) -> bool {
    let prefix = file.file_name().and_then(|name| name.to_str()?.strip_suffix(UI));
    prefix.is_some_and(|prefix| file.with_file_name(format!("{prefix}{HISTORY}")).is_file())
}

/// A name for a session whose record holds no id: its task folder's, or else its file's.
pub fn task_id(file: &Path) -> String {
    let named =
        if file.ends_with(HISTORY) || file.ends_with(UI) { file.parent().and_then(Path::file_name) } else { None };
    named.or(file.file_stem()).unwrap_or_default().to_string_lossy().into_owned()
}
