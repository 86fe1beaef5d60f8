//! Codex's tools, as neutral calls.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::scripts::{Scripts, is_script};
use crate::path;
use crate::session::{Action, Call, Exit, FileEdit, FileRead, Op, Reach, Shell, Status};
use crate::text::{head, holds_any, number_after, starts_with_any};
use crate::trace::json::{self, Fields};
use crate::trace::thread::{self, Request};
use crate::trace::{edits, patch};

pub const CUT: &[&str] = &["tokens truncated…", "chars truncated…", "[... omitted ", "Warning: truncated output"];

/// A command that outlived its call.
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
    pub scripts: Scripts,
    /// The calls that an event says have failed, which their output does not.
    pub failed: HashSet<String>,
    /// The thread that each call started.
    pub spawned: HashMap<String, String>,
}

impl thread::Tools for Tools {
    type Detail = ();

    fn calls(&mut self, mut request: Request, mut status: Status, output: String, (): ()) -> Vec<Call> {
        if is_script(&request) {
            return self.scripts.calls(request, status, &output);
        }
        let (exit, session, output) = unwrap(output);
        if output.starts_with("aborted") && exit == Exit::Unknown {
            status = Status::Unfinished;
        } else if exit == Exit::Unknown
            && holds_any(head(&output, 300), &["rejected by user", "Rejected(", "approval policy", "patch rejected"])
        {
            status = Status::Refused;
        } else if self.failed.remove(&request.id)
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
                    // A command that ran has an exit code. Older versions give a failed patch only an error.
                    let is_error = output.starts_with("error: ") || head(&output, 60).contains(" failed");
                    if exit == Exit::Unknown && status == Status::Done && is_error {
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
                edits::action("apply_patch", input).unwrap_or(Action::Opaque(Reach::Writes))
            }
            "update_plan" => Action::Todos(crate::trace::todos::list(input.list("plan"), "step")),
            "spawn_agent" => {
                let named = || json::parse::<Value>(&output).ok()?.string("agent_id");
                let child = self.spawned.remove(&request.id).or_else(named);
                Action::Delegate { child, prompt: input.text("message").to_owned() }
            }
            "view_image" | "read_file" => {
                Action::Read(input.take_text(&["path", "file_path"]).map(FileRead::new).into_iter().collect())
            }
            "grep_files" => Action::Search,
            "request_user_input" | "request_user_input_async" => Action::Answer,
            "wait_agent" | "close_agent" | "send_input" | "resume_agent" | "list_agents" | "send_message"
            | "list_dir" | "followup_task" | "interrupt_agent" | "list_agent_models" | "sleep" | "tool_search"
            | "web_search_call" => Action::Consult,
            _ => Action::External(input.to_string()),
        };
        let about = crate::trace::titles::about(&action, input);
        vec![Call { about, cwd, cut: holds_any(&output, CUT), ..Call::new(&request.tool, action, status, output) }]
    }
}

impl Tools {
    /// The edit that a patch event reports.
    pub fn patched(&mut self, event: &Value, success: bool) -> Call {
        self.scripts.patched += 1;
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

    /// The command whose end an event reports. One that no script started has had a call of its own already.
    pub fn executed(&mut self, mut item: Value) -> Option<Call> {
        let resumed = !item.text("id").starts_with("exec-") && self.processes.contains_key(&process(&item));
        let last = item.list("command").last().unwrap_or(&item["command"]).as_str()?.to_owned();
        self.scripts.ran.push(last);
        let exit = json::integer(&item["exit_code"]).map_or(Exit::Unknown, Exit::Code);
        let action = Action::Shell(Shell { command: command(&mut item)?, exit, resumed });
        let status = if item.text("status") == "declined" { Status::Refused } else { Status::Done };
        let cwd = percent_encoding::percent_decode_str(item.text("cwd").trim_start_matches("file://"));
        let cwd = cwd.decode_utf8_lossy().into_owned();
        let output = item.take_text(&["aggregated_output"]).unwrap_or_default();
        Some(Call { cwd, cut: holds_any(&output, CUT), ..Call::new("exec_command", action, status, output) })
    }

    /// Whether the command of an event is in no call's result, being a script's or one that outlived its call.
    pub fn is_news(&self, item: &Value) -> bool {
        item.text("id").starts_with("exec-") || self.processes.contains_key(&process(item))
    }
}

fn process(item: &Value) -> i64 {
    json::integer(&item["process_id"]).unwrap_or(-1)
}

/// The call to an MCP tool that `item` tells of, in a rollout or among printed events.
pub fn served(mut item: Value) -> Call {
    let status = match item.text("status") {
        "in_progress" => Status::Unfinished,
        "failed" => Status::Failed,
        _ if item["result"]["isError"] == true => Status::Failed,
        _ => Status::Done,
    };
    let result = item.take_value("result").take_value("content");
    let output = item["error"].string("message").unwrap_or_else(|| json::joined(result));
    let tool = format!("{}_{}", item.text("server"), item.text("tool"));
    Call::new(&tool, Action::External(item["arguments"].to_string()), status, output)
}

/// The command line, which older versions give as an argument list.
fn command(input: &mut Value) -> Option<String> {
    input.take_text(&["cmd", "command"]).or_else(|| Some(json::command_line(input["command"].as_array()?)))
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
