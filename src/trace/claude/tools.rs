//! Claude Code's tools, as neutral calls.

use std::collections::HashMap;

use serde_json::Value;

use super::record::Detail;
use crate::session::{Action, Call, Exit, FileEdit, FileRead, Op, Reach, Shell, Status, Todo, TodoState};
use crate::text::{between, head, holds_any, number_after, tail};
use crate::trace::json::Fields;

const REFUSALS: &[&str] = &[
    "doesn't want to proceed",
    "doesn't want to take this action",
    "requested permissions",
    "has been denied",
    "was denied",
    "requires approval",
    "require approval",
    "blocked by hook",
    "hook error",
    "was blocked",
    "No such tool available",
    "rejected permission",
];
const CUT: &[&str] = &["<persisted-output>", "characters truncated] ...", "lines truncated] ..."];

/// Each call carries the whole list, so past this many tasks the oldest finished one makes room.
const MOST_TASKS: usize = 100;

pub struct Request {
    pub id: String,
    pub tool: String,
    pub input: Value,
    pub cwd: String,
}

/// A command that later calls refer to by an id.
struct Started {
    command: String,
    cwd: String,
    exit: Exit,
}

/// Turns requests and results into calls. It remembers what later calls name only by id.
#[derive(Default)]
pub struct Tools {
    commands: HashMap<String, Started>,
    /// The id of the background command that writes to each file.
    logs: HashMap<String, String>,
    tasks: Vec<(String, Todo)>,
}

impl Tools {
    pub fn calls(
        &mut self,
        mut request: Request,
        mut status: Status,
        output: String,
        detail: Option<Detail>,
    ) -> Vec<Call> {
        let ran = output.starts_with("Exit code ");
        if status == Status::Failed && !ran && holds_any(head(&output, 400), REFUSALS) {
            status = Status::Refused;
        } else if status == Status::Failed && !ran && output.contains("[Request interrupted by user") {
            status = Status::Unfinished;
        }
        let input = &mut request.input;
        let mut news = None;
        let action = match request.tool.as_str() {
            "Bash" | "PowerShell" => {
                self.shell(&mut request, &mut status, &output, detail.is_some_and(|detail| detail.interrupted == true))
            }
            "BashOutput" | "TaskOutput" | "AgentOutputTool" => {
                let id = input.take_text(&["bash_id", "task_id"]).unwrap_or_default();
                if let Some(call) = self.news(&id, &request.tool, &output).filter(|_| status == Status::Done) {
                    return vec![call];
                }
                Some(Action::Consult)
            }
            "Read" | "NotebookRead" => input.take_text(&["file_path", "notebook_path"]).map(|path| {
                let started =
                    self.logs.get(&path).filter(|_| status == Status::Done).and_then(|id| self.commands.get(id));
                news = started.map(|started| started.call(&request.tool, unnumbered(&output)));
                Action::Read(vec![FileRead::new(path)])
            }),
            "Write" => input
                .take_text(&["file_path"])
                .map(|path| Action::Edit(vec![FileEdit::write(path, input.take_text(&["content"]))])),
            "Edit" => input.take_text(&["file_path"]).map(|path| Action::Edit(vec![replacement(path, input)])),
            "MultiEdit" => input.take_text(&["file_path"]).map(|path| {
                Action::Edit(input.take_list("edits").iter_mut().map(|edit| replacement(path.clone(), edit)).collect())
            }),
            "NotebookEdit" => {
                input.take_text(&["notebook_path"]).map(|path| Action::Edit(vec![FileEdit::new(path, Op::Modify)]))
            }
            "Grep" => Some(Action::search(input.text("path"))),
            "LSP" => Some(Action::search(input.text("filePath"))),
            "AskUserQuestion" => Some(Action::Answer),
            "Glob" | "LS" => Some(Action::List),
            "TodoWrite" => Some(Action::Todos(crate::trace::todos::list(input.list("todos"), "content"))),
            "TaskCreate" | "TaskUpdate" if status == Status::Done => Some(self.task(input, &output)),
            "Task" | "Agent" => {
                let agent = detail.and_then(|detail| detail.agent_id.as_str().map(str::to_owned));
                let agent =
                    agent.or_else(|| output.rsplit_once("agentId: ")?.1.split_whitespace().next().map(str::to_owned));
                let child = agent.map_or(request.id.clone(), |agent| format!("agent-{agent}"));
                Some(Action::Delegate { child: Some(child), prompt: input.take_text(&["prompt"]).unwrap_or_default() })
            }
            "Skill" if output.contains("(forked execution)") => {
                Some(Action::Delegate { child: None, prompt: String::new() })
            }
            "Workflow" | "SendMessage" | "TeamCreate" => Some(Action::Delegate { child: None, prompt: String::new() }),
            "WebFetch" | "WebSearch" | "Skill" | "SlashCommand" | "EnterPlanMode" | "ExitPlanMode" | "ToolSearch"
            | "TaskCreate" | "TaskUpdate" | "TaskList" | "TaskGet" | "TaskStop" | "KillShell" | "KillBash"
            | "TodoRead" | "ScheduleWakeup" => Some(Action::Consult),
            "Monitor" => input.take_text(&["command"]).map(|command| Shell::action(command, Exit::Running)),
            _ => Some(Action::External(input.to_string())),
        };
        let reach = match request.tool.as_str() {
            "Read" | "NotebookRead" => Reach::Reads,
            "Bash" | "PowerShell" | "Monitor" => Reach::Anything,
            _ => Reach::Writes,
        };
        let output = if output == "(Bash completed with no output)" { String::new() } else { output };
        let call = Call::new(&request.tool, action.unwrap_or(Action::Opaque(reach)), status, output);
        let cut = matches!(call.action, Action::Shell(_) | Action::Search) && holds_any(&call.output, CUT);
        [Call { cut, cwd: request.cwd, ..call }].into_iter().chain(news).collect()
    }

    /// The ends of background commands that `text` announces.
    pub fn notified(&mut self, text: &str) -> Vec<Call> {
        let notices = text.split("<task-notification>").skip(1);
        let news =
            notices.filter_map(|notice| self.news(between(notice, "<task-id>", "</task-id>")?, "notification", notice));
        news.map(|call| Call { output: String::new(), cut: true, ..call }).collect()
    }

    fn shell(&mut self, request: &mut Request, status: &mut Status, output: &str, interrupted: bool) -> Option<Action> {
        let repeated = || self.commands.get(request.input.text("rerun")).map(|started| started.command.clone());
        let command = repeated().or_else(|| request.input.take_text(&["command"]))?;
        let id = head(output, 300)
            .split_once(" with ID: ")
            .filter(|(before, _)| before.contains("background"))
            .and_then(|(_, rest)| rest.split(|c: char| c == '.' || c.is_whitespace()).next());
        let killed = interrupted
            || holds_any(
                head(output, 200),
                &["Command timed out", "Command was aborted", "[Request interrupted by user"],
            );
        let exit = match *status {
            Status::Done | Status::Failed if killed => Exit::Killed,
            Status::Done if id.is_some() => Exit::Running,
            Status::Done => Exit::Code(0),
            Status::Failed if !output.starts_with("<tool_use_error>") => {
                Exit::Code(number_after(head(output, 20), "Exit code").unwrap_or(1))
            }
            _ => Exit::Unknown,
        };
        if exit != Exit::Unknown {
            *status = Status::Done;
        }
        if let Some(id) = id.or_else(|| between(tail(output, 30), "[rerun: ", "]")) {
            let log = output.split_once("being written to: ").and_then(|(_, rest)| rest.split_whitespace().next());
            self.logs.extend(log.map(|log| (log.trim_end_matches('.').to_owned(), id.to_owned())));
            let started = Started { command: command.clone(), cwd: request.cwd.clone(), exit };
            self.commands.insert(id.to_owned(), started);
        }
        Some(Shell::action(command, exit))
    }

    fn news(&mut self, id: &str, tool: &str, report: &str) -> Option<Call> {
        let started = self.commands.get_mut(id)?;
        let code = number_after(report, "<exit_code>")
            .or_else(|| number_after(between(report, "<summary>", "</summary>")?, "exit code"));
        started.exit = match (code, between(report, "<status>", "</status>")) {
            (_, Some("killed" | "stopped")) => Exit::Killed,
            (Some(code), _) => Exit::Code(code),
            (_, Some("failed")) => Exit::Code(1),
            (_, Some("completed")) => Exit::Code(0),
            _ => started.exit,
        };
        Some(started.call(tool, report.to_owned()))
    }

    /// The task tools change one item at a time, so the list is kept here.
    fn task(&mut self, input: &Value, output: &str) -> Action {
        match self
            .tasks
            .iter_mut()
            .rfind(|(id, _)| input["taskId"] == *id || input["taskId"].as_i64().is_some_and(|n| n.to_string() == *id))
        {
            Some((_, todo)) => {
                todo.text = input.string("subject").unwrap_or(todo.text.clone());
                todo.state = input["status"].as_str().map_or(todo.state, crate::trace::todos::state);
            }
            None if input["taskId"].is_null() => {
                let id = number_after(output, "#").unwrap_or(self.tasks.len() as i64 + 1);
                if self.tasks.len() == MOST_TASKS {
                    self.tasks
                        .remove(self.tasks.iter().position(|(_, todo)| todo.state != TodoState::Open).unwrap_or(0));
                }
                self.tasks
                    .push((id.to_string(), Todo { text: input.text("subject").to_owned(), state: TodoState::Open }));
            }
            None => {}
        }
        Action::Todos(self.tasks.iter().map(|(_, todo)| todo.clone()).collect())
    }
}

impl Started {
    fn call(&self, tool: &str, output: String) -> Call {
        Call {
            cwd: self.cwd.clone(),
            ..Call::new(tool, Shell::resumed(self.command.clone(), self.exit), Status::Done, output)
        }
    }
}

fn replacement(path: String, input: &mut Value) -> FileEdit {
    FileEdit::replace(
        path,
        input.take_text(&["old_string"]).unwrap_or_default(),
        input.take_text(&["new_string"]).unwrap_or_default(),
    )
}

/// A read's text without the line numbers.
fn unnumbered(output: &str) -> String {
    let lines = output.lines().map(|line| {
        line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['→', '\t']).unwrap_or(line)
    });
    lines.collect::<Vec<_>>().join("\n")
}
