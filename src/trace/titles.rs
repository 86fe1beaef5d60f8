//! What to call a session or a call. None of it bears on a verdict.

use serde_json::Value;

use super::json::Fields;
use crate::session::Action;

/// What a call was after, where its `action` does not say: a pattern, an address, or a subagent's errand.
pub fn about(action: &Action, input: &Value) -> String {
    let first = |keys: &[&str]| keys.iter().find_map(|key| input.string(key));
    let pattern = || first(&["pattern", "regex", "query"]);
    let about = match action {
        Action::Search | Action::List => {
            let parts = [pattern(), first(&["path", "filePath", "dir_path"])];
            parts.into_iter().flatten().reduce(|pattern, folder| format!("{pattern} in {folder}"))
        }
        // A search of one file counts as a read.
        Action::Read(_) => pattern(),
        Action::Consult => first(&["url", "query", "skill", "name"]),
        Action::Delegate { .. } => first(&["description", "task_name"]),
        _ => None,
    };
    about.unwrap_or_default()
}

/// Whether `title` is what Kilo and OpenCode call a session until a model has named it.
pub fn is_placeholder(title: &str) -> bool {
    title.starts_with("New session - ") || title.starts_with("Child session - ")
}
