//! The tools that change files, which differ among agents in little but their spelling.

use serde_json::Value;

use super::json::Fields;
use super::patch;
use crate::session::{Action, FileEdit, Op};

pub const PATH: &[&str] = &["filePath", "file_path", "path", "absolute_path", "notebook_path"];
const OLD: &[&str] = &["oldString", "old_string", "old_str", "old_text", "oldText"];
const NEW: &[&str] = &["newString", "new_string", "new_str", "new_text", "newText"];
const CONTENT: &[&str] = &["content", "file_text"];

const WRITES: &[&str] = &["write", "write_file", "write_to_file", "create", "create_file"];
const REPLACES: &[&str] =
    &["edit", "edit_file", "editor", "multiedit", "replace", "str_replace", "notebookedit", "notebook_edit"];
const PATCHES: &[&str] = &["apply_patch", "patch"];

/// Whether `tool`, in lower case, changes files.
pub fn is_editor(tool: &str) -> bool {
    [WRITES, REPLACES, PATCHES].iter().any(|names| names.contains(&tool))
}

/// What `tool`, in lower case, was asked to change. There is nothing if it is no editor, or its input names no file.
pub fn action(tool: &str, input: &mut Value) -> Option<Action> {
    Some(Action::Edit(match () {
        () if WRITES.contains(&tool) => vec![FileEdit::write(input.take_text(PATH)?, input.take_text(CONTENT))],
        () if REPLACES.contains(&tool) => replacements(input.take_text(PATH)?, input),
        () if PATCHES.contains(&tool) => {
            patch::edits(&input.take_text(&["patchText", "patch", "input"]).or(input.as_str().map(str::to_owned))?)
        }
        () => return None,
    }))
}

fn replacements(path: String, input: &mut Value) -> Vec<FileEdit> {
    let mut several = input.take_list("edits");
    if several.is_empty() {
        return vec![replacement(path, input)];
    }
    several.iter_mut().map(|edit| replacement(path.clone(), edit)).collect()
}

fn replacement(path: String, input: &mut Value) -> FileEdit {
    match (input.take_text(OLD).filter(|old| !old.is_empty()), input.take_text(NEW)) {
        (Some(old), new) => FileEdit::replace(path, old, new.unwrap_or_default()),
        (None, Some(new)) if input["insert_line"].is_number() => FileEdit::replace(path, String::new(), new),
        // With nothing to replace, the new text is the whole file.
        (None, Some(new)) => FileEdit::write(path, Some(new)),
        (None, None) => FileEdit::new(path, Op::Modify),
    }
}
