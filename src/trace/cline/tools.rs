//! The tools of Cline, Roo Code and the earlier Kilo Code, as neutral calls. Their results carry
//! no reliable error flag, so the text decides.

use serde_json::Value;

use super::xml;
use crate::session::{Action, Call, Exit, FileEdit, FileRead, Op, Reach, Shell, Status, Todo, TodoState};
use crate::text::{between, head, holds_any, number_after, starts_with_any};
use crate::trace::json::Fields;
use crate::trace::patch;

const PATH_KEYS: &[&str] = &["path", "absolutePath", "file_path", "target_file"];
const REFUSED: &[&str] = &[
    "The user denied this", "\"status\":\"denied\"", "rejected by the user", "Denied by user", "access_denied",
    "is blocked by the .",
];
const UNFINISHED: &[&str] = &["Skipping tool ", "was interrupted before", "was not executed because a tool"];
const FAILED: &[&str] = &[
    "The tool execution failed", "\"status\":\"error\"", "<error_details>", "Unable to apply diff",
    "File does not exist at path", "No match found in file", "Command failed to execute", "No changes needed for",
];

/// The call for a request and its result, which is `None` when none came.
pub fn call(tool: &str, mut input: Value, result: Option<String>) -> Call {
    // A command's own output may say anything, so only the text above it counts.
    let status = match result.as_deref().map(|result| {
        head(result, 400).split("Output:").next().unwrap_or_default().split("<content").next().unwrap_or_default()
    }) {
        None => Status::Unfinished,
        Some(start) if holds_any(start, REFUSED) => Status::Refused,
        Some(start) if holds_any(start, UNFINISHED) => Status::Unfinished,
        Some(start) if holds_any(start, FAILED) && !start.contains("But unable to apply all") => Status::Failed,
        Some(start)
            if starts_with_any(start, &["Error:", "Error "])
                || start.contains("<error>")
                || start.contains("\nError: ") =>
        {
            Status::Failed
        }
        Some(_) => Status::Done,
    };
    let mut output = result.unwrap_or_default();
    let cwd = input.string("cwd").unwrap_or_default();
    let name = if tool == "use_mcp_tool" {
        format!("{}_{}", input.text("server_name"), input.text("tool_name"))
    } else {
        tool.to_owned()
    };
    let action = match tool {
        "execute_command" => input.take_text(&["command"]).map_or(Action::Opaque(Reach::Anything), |command| {
            let (header, printed) = output.split_once("Output:").unwrap_or((&output, ""));
            let exit = exit(header);
            if status == Status::Done && exit != Exit::Running {
                output = printed.trim_start().to_owned();
            }
            Shell::action(command.replace("&amp;", "&").replace("&gt;", ">").replace("&lt;", "<"), exit)
        }),
        "write_to_file" | "write_file" | "new_rule" => {
            edits(paths(&mut input).into_iter().map(|path| FileEdit::write(path, input.take_text(&["content"]))))
        }
        "apply_diff" | "replace_in_file" | "search_and_replace" | "search_replace" | "insert_content" | "edit"
        | "edit_file" | "fast_edit_file" => {
            let (removed, added) = changed_text(&mut input);
            edits(paths(&mut input).into_iter().map(|path| FileEdit::replace(path, removed.clone(), added.clone())))
        }
        "apply_patch" => edits(patch::edits(&input.take_text(&["patch", "input"]).unwrap_or_default()).into_iter()),
        "delete_file" => edits(paths(&mut input).into_iter().map(|path| FileEdit::new(path, Op::Delete))),
        "read_file" => Action::Read(paths(&mut input).into_iter().map(FileRead::new).collect()),
        "search_files" | "codebase_search" | "list_code_definition_names" => Action::Search,
        "list_files" => Action::List,
        "update_todo_list" => Action::Todos(checklist(input.text("todos"))),
        "new_task" => {
            Action::Delegate { child: None, prompt: input.take_text(&["message", "context"]).unwrap_or_default() }
        }
        "ask_followup_question" => Action::Answer,
        "switch_mode"
        | "fetch_instructions"
        | "web_fetch"
        | "web_search"
        | "skill"
        | "use_skill"
        | "access_mcp_resource"
        | "run_slash_command"
        | "read_command_output" => Action::Consult,
        _ => Action::External(input.to_string()),
    };
    let about = crate::trace::titles::about(&action, &input);
    Call { about, cwd, cut: output.contains("lines omitted...]"), ..Call::new(&name, action, status, output) }
}

fn edits(edits: impl Iterator<Item = FileEdit>) -> Action {
    let edits: Vec<FileEdit> = edits.collect();
    if edits.is_empty() { Action::Opaque(Reach::Writes) } else { Action::Edit(edits) }
}

/// The paths in any of the three shapes: one parameter, a list of files, or nested XML.
fn paths(input: &mut Value) -> Vec<String> {
    let listed = input.list("files").iter().filter_map(|file| file.string("path"));
    let nested = xml::each(input.text("args"), "path").into_iter().map(str::to_owned);
    let mut paths: Vec<String> = listed.chain(nested).collect();
    paths.extend(input.take_text(PATH_KEYS));
    paths
}

/// The old and the new text of an edit. A diff holds both, in search and replace blocks.
fn changed_text(input: &mut Value) -> (String, String) {
    let mut sides = [
        input.take_text(&["old_string", "search"]).unwrap_or_default(),
        input.take_text(&["new_string", "replace", "content", "code_edit"]).unwrap_or_default(),
    ];
    for operation in input.list("operations") {
        sides[0].extend([operation.text("search"), "\n"]);
        sides[1].extend([operation.text("replace"), "\n"]);
    }
    let mut side = None;
    for line in input.text("diff").lines().chain(input.text("args").lines()) {
        match line.trim_end() {
            marker if marker.ends_with("<<< SEARCH") || marker.ends_with("--- SEARCH") => side = Some(0),
            marker if marker.ends_with(">>> REPLACE") || marker.ends_with("+++ REPLACE") => side = None,
            "=======" => side = Some(1),
            marker if marker == "-------" || marker.starts_with(":start_line:") || marker.starts_with(":end_line:") => {
            }
            _ => side.into_iter().for_each(|side: usize| sides[side].extend([line, "\n"])),
        }
    }
    sides.into()
}

fn exit(header: &str) -> Exit {
    match number_after(header, "Exit code:").or_else(|| number_after(header, "exit code")) {
        Some(code) => Exit::Code(code),
        None if holds_any(header, &["still running", "running in the background"]) => Exit::Running,
        None if holds_any(header, &["terminated", "timed out", "cancelled"]) => Exit::Killed,
        None => Exit::Unknown,
    }
}

/// The items of a Markdown checklist.
pub fn checklist(text: &str) -> Vec<Todo> {
    let item = |line: &str| {
        let line = line.trim().trim_start_matches(['-', '*', ' ']);
        let state = if between(line.get(..3)?, "[", "]")?.eq_ignore_ascii_case("x") {
            TodoState::Done
        } else {
            TodoState::Open
        };
        Some(Todo { text: line[3..].trim().to_owned(), state })
    };
    text.lines().filter_map(item).collect()
}
