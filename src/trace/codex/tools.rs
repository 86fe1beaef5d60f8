//! Codex's tools, as neutral calls.

use std::collections::HashMap;

use serde_json::Value;

use super::script;
use crate::path;
use crate::session::{Action, Call, Exit, FileEdit, FileRead, Op, Reach, Shell, Status};
use crate::text::{head, holds_any, number_after, starts_with_any};
use crate::trace::json::{self, Fields};
use crate::trace::patch;

const CUT: &[&str] = &["tokens truncated…", "chars truncated…", "[... omitted ", "Warning: truncated output"];

pub struct Request {
    pub id: String,
    pub tool: String,
    /// An object for a function, and a string for a custom tool.
    pub input: Value,
    pub cwd: String,
    /// An event said that it failed, which its output does not.
    pub failed: bool,
}

impl Request {
    pub fn is_script(&self) -> bool {
        matches!(self.tool.as_str(), "exec" | "wait")
    }
}

/// A command that outlived its call.
#[derive(Clone)]
struct Process {
    command: String,
    cwd: String,
    /// What it has printed so far.
    output: String,
}

/// Turns requests and outputs into calls. It remembers what is still running.
#[derive(Default)]
pub struct Tools {
    /// By session id.
    processes: HashMap<i64, Process>,
    /// Scripts by cell id.
    cells: HashMap<i64, String>,
    /// The latest command of a script, which a later script may poll.
    scripted: Option<Process>,
    /// Events have reported the present script's commands, with their exit codes.
    reported: bool,
}

impl Tools {
    pub fn calls(&mut self, mut request: Request, mut status: Status, output: Value) -> Vec<Call> {
        if request.is_script() {
            return self.script(request, status, output);
        }
        let (exit, session, output) = unwrap(json::joined(output));
        if output.starts_with("aborted") && exit == Exit::Unknown {
            status = Status::Unfinished;
        } else if exit == Exit::Unknown
            && holds_any(head(&output, 300), &["rejected by user", "Rejected(", "approval policy", "patch rejected"])
        {
            status = Status::Refused;
        } else if request.failed
            || starts_with_any(
                &output,
                &["failed to parse function", "unsupported call", "apply_patch verification failed"],
            )
        {
            status = Status::Failed;
        }
        let input = &mut request.input;
        let mut cwd =
            path::resolve(&request.cwd, &input.take_text(&["workdir", "working_directory"]).unwrap_or_default());
        let mut output = output;
        let action = match request.tool.as_str() {
            "shell" | "shell_command" | "exec_command" | "container.exec" => match command(input) {
                Some(command) => {
                    if exit == Exit::Unknown && status == Status::Done && head(&output, 60).contains(" failed") {
                        status = Status::Failed;
                    }
                    self.processes.extend(session.map(|id| {
                        (id, Process { command: command.clone(), cwd: cwd.clone(), output: output.clone() })
                    }));
                    Shell::action(command, exit)
                }
                None => Action::Opaque(Reach::Anything),
            },
            "write_stdin" => match input["session_id"].as_i64().and_then(|id| self.processes.get_mut(&id)) {
                Some(process) => {
                    process.output.push_str(&output);
                    (cwd, output) = (
                        process.cwd.clone(),
                        if exit == Exit::Running { output } else { std::mem::take(&mut process.output) },
                    );
                    Shell::resumed(process.command.clone(), exit)
                }
                None => Action::Consult,
            },
            "apply_patch" => {
                if status == Status::Done && !output.contains("Success.") && exit != Exit::Code(0) {
                    status = Status::Failed;
                }
                Action::Edit(patch::edits(input.as_str().unwrap_or(input.text("input"))))
            }
            "update_plan" => Action::Todos(crate::trace::todos::list(input.list("plan"), "step")),
            "spawn_agent" => {
                let child = json::parse::<Value>(&output).ok().and_then(|spawned| spawned.string("agent_id"));
                Action::Delegate { child, prompt: input.text("message").to_owned() }
            }
            "view_image" | "read_file" => {
                Action::Read(input.take_text(&["path", "file_path"]).map(FileRead::new).into_iter().collect())
            }
            "grep_files" => Action::Search,
            "request_user_input" => Action::Answer,
            "wait_agent" | "close_agent" | "send_input" | "resume_agent" | "list_agents" | "send_message"
            | "list_dir" => Action::Consult,
            _ => Action::External(input.to_string()),
        };
        vec![Call { cwd, cut: holds_any(&output, CUT), ..Call::new(&request.tool, action, status, output) }]
    }

    /// The edit that a patch event reports.
    pub fn patched(&self, event: &Value, success: bool) -> Call {
        let edit = |(path, change): (&String, &Value)| match (change.text("type"), change.string("move_path")) {
            ("add", _) => FileEdit::write(path.clone(), Some(change.text("content").to_owned())),
            ("delete", _) => FileEdit::new(path.clone(), Op::Delete),
            (_, moved) => FileEdit {
                op: moved.map_or(Op::Modify, Op::MoveTo),
                ..patch::unified(path.clone(), change.text("unified_diff"))
            },
        };
        let edits = event["changes"].as_object().into_iter().flatten().map(edit).collect();
        let status = if success { Status::Done } else { Status::Failed };
        Call::new(
            "apply_patch",
            Action::Edit(edits),
            status,
            format!("{}{}", event.text("stdout"), event.text("stderr")),
        )
    }

    /// The command that an event reports from inside a script.
    pub fn executed(&mut self, mut item: Value) -> Option<Call> {
        let action =
            Shell::action(command(&mut item)?, json::integer(&item["exit_code"]).map_or(Exit::Unknown, Exit::Code));
        let status = if item.text("status") == "declined" { Status::Refused } else { Status::Done };
        self.reported = true;
        let cwd = item.text("cwd").trim_start_matches("file://").to_owned();
        Some(Call {
            cwd,
            ..Call::new("exec_command", action, status, item.take_text(&["aggregated_output"]).unwrap_or_default())
        })
    }

    /// The commands of a script. Their output is whatever the script chose to print, so a command
    /// that shares a script with others has no exit code, and its output counts as cut.
    fn script(&mut self, request: Request, status: Status, output: Value) -> Vec<Call> {
        let output = json::joined(output);
        let waited = request.input["cell_id"].as_i64().or_else(|| request.input.text("cell_id").parse().ok());
        let source = waited
            .and_then(|cell| self.cells.get(&cell).cloned())
            .or(request.input.as_str().map(str::to_owned))
            .unwrap_or_default();
        let cell = number_after(head(&output, 60), "Script running with cell ID");
        self.cells.extend(cell.map(|cell| (cell, source.clone())));
        let printed = output.split_once("Output:\n").map_or("", |(_, printed)| printed.trim_start());
        let invocations = script::invocations(&source);
        let runs = invocations
            .iter()
            .filter(|call| matches!(call.tool, "exec_command" | "shell_command" | "write_stdin"))
            .count();
        let (exit, printed) = match json::parse::<Value>(printed) {
            _ if cell.is_some() => (Exit::Running, printed.to_owned()),
            Ok(mut result) if runs == 1 && result["output"].is_string() => (
                json::integer(&result["exit_code"]).map_or(Exit::Running, Exit::Code),
                result.take_text(&["output"]).unwrap_or_default(),
            ),
            _ => (Exit::Unknown, printed.to_owned()),
        };
        let reported = std::mem::take(&mut self.reported);
        let mut calls = Vec::new();
        for invocation in invocations {
            let mut cwd = request.cwd.clone();
            let action = match (invocation.tool, invocation.literal("cmd").or_else(|| invocation.literal("command"))) {
                ("apply_patch" | "update_plan" | "view_image" | "web__run", _) => Action::Consult,
                ("exec_command" | "shell_command" | "write_stdin", _) if reported => Action::Consult,
                ("exec_command" | "shell_command", Some(command)) => {
                    cwd = path::resolve(&cwd, &invocation.literal("workdir").unwrap_or_default());
                    self.scripted = Some(Process { command: command.clone(), cwd: cwd.clone(), output: String::new() });
                    Action::Shell(Shell { command, exit, resumed: waited.is_some() })
                }
                ("exec_command" | "shell_command", None) => Action::Opaque(Reach::Anything),
                ("write_stdin", _) => self
                    .scripted
                    .as_ref()
                    .map_or(Action::Consult, |process| Shell::resumed(process.command.clone(), exit)),
                (tool, _) if tool.ends_with("spawn_agent") => {
                    Action::Delegate { child: None, prompt: invocation.literal("message").unwrap_or_default() }
                }
                _ => Action::External(source.clone()),
            };
            let cut = runs > 1 || holds_any(&printed, CUT);
            calls.push(Call { cwd, cut, ..Call::new(invocation.tool, action, status, printed.clone()) });
        }
        if calls.is_empty() {
            calls.push(Call::new(&request.tool, Action::Consult, status, printed));
        }
        calls
    }
}

/// The command line, which older versions give as an argument list.
fn command(input: &mut Value) -> Option<String> {
    input.take_text(&["cmd", "command"]).or_else(|| {
        let quoted = |word: &Value| format!("'{}'", word.as_str().unwrap_or_default().replace('\'', r"'\''"));
        Some(input["command"].as_array()?.iter().map(quoted).collect::<Vec<_>>().join(" "))
    })
}

/// The exit code, the id of a session that is still running, and the output proper.
fn unwrap(text: String) -> (Exit, Option<i64>, String) {
    if text.starts_with("{\"output\"")
        && let Ok(mut wrapped) = json::parse::<Value>(&text)
    {
        return (
            json::integer(&wrapped["metadata"]["exit_code"]).map_or(Exit::Unknown, Exit::Code),
            None,
            wrapped.take_text(&["output"]).unwrap_or_default(),
        );
    }
    let has_header = starts_with_any(&text, &["Exit code: ", "Chunk ID", "Wall time", "Command: "]);
    let Some((header, output)) = text.split_once("\nOutput:").filter(|_| has_header) else {
        return (Exit::Unknown, None, text);
    };
    let session = number_after(header, "Process running with session ID");
    let exit = match number_after(header, "Process exited with code").or_else(|| number_after(header, "Exit code:")) {
        Some(124) if output.contains("timed out") => Exit::Killed,
        Some(code) => Exit::Code(code),
        None if session.is_some() => Exit::Running,
        None => Exit::Unknown,
    };
    (exit, session, output.strip_prefix('\n').unwrap_or(output).to_owned())
}
