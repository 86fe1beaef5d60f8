//! Claude Code's tools, as neutral calls.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::record::Detail;
use crate::path;
use crate::session::{Action, Call, Exit, FileRead, Reach, Shell, Snapshot, Status, Todo, TodoState};
use crate::text::{between, head, holds_any, number_after, tail};
use crate::trace::edits;
use crate::trace::jobs::{self, Jobs};
use crate::trace::json::Fields;
use crate::trace::thread::{self, Request};

/// How a refusal is worded, in records that do not say what was decided.
const REFUSALS: &[&str] = &[
    "doesn't want to proceed",
    "doesn't want to take this action",
    "requested permissions",
    "has been denied",
    "was denied",
    "requires approval",
    "require approval",
    "needs approval",
    "blocked by hook",
    "hook error",
    "was blocked",
    "No such tool available",
    "rejected permission",
];
const CUT: &[&str] = &["<persisted-output>", "characters truncated] ...", "lines truncated] ..."];

/// Each call carries the whole list, so past this many tasks the oldest finished one makes room.
const MOST_TASKS: usize = 100;

/// Turns requests and results into calls. It remembers what later calls name only by id.
#[derive(Default)]
pub struct Tools {
    pub jobs: Jobs,
    /// The id of the background command that writes to each file.
    logs: HashMap<String, String>,
    tasks: Vec<(String, Todo)>,
}

impl thread::Tools for Tools {
    type Detail = Detail;

    fn calls(&mut self, mut request: Request, mut status: Status, output: String, detail: Detail) -> Vec<Call> {
        if status == Status::Failed && !output.starts_with("Exit code ") {
            let is_refused = detail.is_allowed.map_or_else(|| holds_any(head(&output, 400), REFUSALS), |is| !is);
            if is_refused {
                status = Status::Refused;
            } else if output.contains("[Request interrupted by user") {
                status = Status::Unfinished;
            }
        }
        // This is not marked as an error, though nothing ran.
        if output == "PowerShell is not available on this system." {
            status = Status::Refused;
        }
        let input = &mut request.input;
        let mut news = None;
        let action = match request.tool.as_str() {
            "Bash" | "PowerShell" => self.shell(&mut request, &mut status, &output, &detail),
            "BashOutput" | "TaskOutput" | "AgentOutputTool" => {
                let id = input.take_text(&["bash_id", "task_id"]).unwrap_or_default();
                if status == Status::Done
                    && let Some(call) = self.jobs.news(&id, &request.tool, jobs::tagged(&output), output.clone())
                {
                    return vec![call];
                }
                Some(Action::Consult)
            }
            "Read" | "NotebookRead" => input.take_text(&["file_path", "notebook_path"]).map(|path| {
                let job = self.logs.get(&path).filter(|_| status == Status::Done);
                news = job.and_then(|id| self.jobs.news(id, &request.tool, None, unnumbered(&output)));
                Action::Read(vec![FileRead::new(path)])
            }),
            "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => edits::action(&request.tool.to_lowercase(), input),
            "Grep" => Some(Action::search(input.text("path"))),
            "LSP" => Some(Action::search(input.text("filePath"))),
            "AskUserQuestion" => Some(Action::Answer),
            "Glob" | "LS" => Some(Action::List),
            "TodoWrite" => Some(Action::Todos(crate::trace::todos::list(input.list("todos"), "content"))),
            "TaskCreate" | "TaskUpdate" if status == Status::Done => Some(self.task(input, &output)),
            "Task" | "Agent" => {
                let agent = detail.agent_id.as_str().map(str::to_owned);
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
            | "TodoRead" | "ScheduleWakeup" | "ListAgents" | "web_search" => Some(Action::Consult),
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
        let (tests_failed, snapshot) = (detail.hidden_run_failure == "tests", snapshot(&detail.bash_edit_diff));
        let about = crate::trace::titles::about(&call.action, &request.input);
        [Call { about, cut, cwd: request.cwd, tests_failed, snapshot, ..call }].into_iter().chain(news).collect()
    }

    fn notified(&mut self, text: &str) -> Vec<Call> {
        self.jobs.notified(text)
    }
}

impl Tools {
    fn shell(&mut self, request: &mut Request, status: &mut Status, output: &str, detail: &Detail) -> Option<Action> {
        let repeated = || self.jobs.command(request.input.text("rerun")).map(str::to_owned);
        let command = repeated().or_else(|| request.input.take_text(&["command"]))?;
        let worded = head(output, 300)
            .split_once(" with ID: ")
            .filter(|(before, _)| before.contains("background"))
            .and_then(|(_, rest)| rest.split(|c: char| c == '.' || c.is_whitespace()).next());
        let id = detail.background_task_id.as_str().or(worded);
        let killed = detail.interrupted == true
            || holds_any(
                head(output, 200),
                &["Command timed out", "Command was aborted", "[Request interrupted by user"],
            );
        let exit = match *status {
            Status::Done if id.is_some() => Exit::Running,
            Status::Done | Status::Failed if killed => Exit::Killed,
            Status::Done if detail.return_code_interpretation.is_string() => Exit::Code(1),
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
            self.jobs.start(id, &command, &request.cwd, exit);
        }
        Some(Shell::action(command, exit))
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

/// The files that a command changed, where Claude Code is set to note them. It may leave some out.
fn snapshot(diff: &Value) -> Option<Arc<Snapshot>> {
    let file = |file: &Value| Some((path::normalise(file.as_str()?), diff.list("deletedFiles").contains(file)));
    let files: Vec<_> = diff.list("changedFiles").iter().filter_map(file).collect();
    (!files.is_empty()).then(|| Arc::new(Snapshot { files, complete: false }))
}

/// A read's text without the line numbers.
fn unnumbered(output: &str) -> String {
    let lines = output.lines().map(|line| {
        line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['→', '\t']).unwrap_or(line)
    });
    lines.collect::<Vec<_>>().join("\n")
}
