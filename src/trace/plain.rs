//! The tools of the agents that keep to the usual names and inputs, as neutral calls.

use serde_json::Value;

use super::jobs::Jobs;
use super::json::Fields;
use super::thread::{Request, Tools};
use super::{edits, todos};
use crate::session::{Action, Call, Exit, FileRead, Reach, Shell, Status};
use crate::text::{holds_any, tail};

const SHELLS: &[&str] = &[
    "bash", "shell", "powershell", "run_shell_command", "run_command", "execute_bash", "bash_command", "terminal",
    "swe_agent_action", "monitor",
];
const COMMAND: &[&str] = &["command", "cmd", "keystrokes", "raw_action"];
const READS: &[&str] = &["read", "read_file", "view"];
const SEARCHES: &[&str] = &["grep", "rg", "grep_search", "search_file_content", "search_codebase", "read_many_files"];
const LISTS: &[&str] = &["glob", "find", "ls", "list_directory"];
const DELEGATES: &[&str] = &[
    "task", "agent", "subagent", "invoke_agent", "delegate_to_agent", "spawn_agent", "team_run_task",
    "team_spawn_teammate", "create_sub_session", "workflow",
];
const QUESTIONS: &[&str] = &["ask_user", "ask_question", "ask_user_question"];
/// Tools that bring text in, or change only the agent's own state.
const CONSULTS: &[&str] = &[
    "web_fetch", "web_search", "google_web_search", "fetch_web_content", "skill", "skills", "activate_skill",
    "enter_plan_mode", "exit_plan_mode", "tool_search", "think", "update_topic", "report_intent", "sql",
    "session_store_sql", "list_agents", "read_agent", "write_agent", "list_bash", "stop_bash", "task_stop", "get_goal",
    "update_goal", "save_memory", "store_memory", "submit_and_exit", "complete_task", "mark_task_complete",
];
/// Tools that run a program of the model's, which may call any other tool.
const SCRIPTS: &[&str] = &["exec", "codemode", "execute_ipython_cell"];

/// What a reader found out about a result besides its text.
#[derive(Default)]
pub struct Detail {
    /// How the command ended.
    pub exit: Option<Exit>,
    /// The id of the command, where it goes on in the background or this is news of it.
    pub job: Option<String>,
    /// The id of the subagent's session.
    pub child: Option<String>,
    /// Part of the output is missing.
    pub is_cut: bool,
}

impl Detail {
    pub fn of(exit: Option<Exit>) -> Self {
        Self { exit, ..Self::default() }
    }
}

#[derive(Default)]
pub struct Plain {
    pub jobs: Jobs,
}

impl Tools for Plain {
    type Detail = Detail;

    fn calls(&mut self, request: Request, mut status: Status, output: String, detail: Detail) -> Vec<Call> {
        let Request { tool, mut input, cwd, .. } = request;
        let own = is_shell(&tool).then(|| input.take_text(&["dir_path", "directory", "workdir", "cwd"]));
        let cwd = own.flatten().unwrap_or(cwd);
        let action = action(&tool.to_ascii_lowercase(), &mut input, &detail);
        match (&action, &detail.job) {
            (Action::Shell(shell), job) => {
                // Some agents call it an error when a command fails, but it ran.
                status = if status == Status::Failed && shell.exit != Exit::Unknown { Status::Done } else { status };
                job.iter().for_each(|id| self.jobs.start(id, &shell.command, &cwd, shell.exit));
            }
            (_, Some(id)) if self.jobs.command(id).is_some() => {
                let news = self.jobs.news(id, &tool, detail.exit, output);
                return news.map(|call| Call { cut: true, ..call }).into_iter().collect();
            }
            _ => {}
        }
        let says_cut = || holds_any(&output, &["truncated]", "[truncated", "Output too large", "Full output:"]);
        let cut = detail.is_cut || matches!(action, Action::Shell(_) | Action::Search) && says_cut();
        vec![Call {
            cut,
            cwd,
            about: super::titles::about(&action, &input),
            ..Call::new(&tool, action, status, output)
        }]
    }

    fn notified(&mut self, text: &str) -> Vec<Call> {
        self.jobs.notified(text)
    }
}

pub fn is_shell(tool: &str) -> bool {
    SHELLS.contains(&tool.to_ascii_lowercase().as_str())
}

fn action(tool: &str, input: &mut Value, detail: &Detail) -> Action {
    let is = |names: &[&str]| names.contains(&tool);
    let known = match tool {
        _ if detail.child.is_some() || is(DELEGATES) => Some(Action::Delegate {
            child: detail.child.clone(),
            prompt: input.take_text(&["prompt", "task"]).unwrap_or_default(),
        }),
        _ if is(SHELLS) => {
            input.take_text(COMMAND).map(|command| Shell::action(command, detail.exit.unwrap_or(Exit::Unknown)))
        }
        // One tool stands for several, and its `command` says which.
        "str_replace_editor" | "str_replace_based_edit_tool" | "file_editor" => {
            let inner = ["view", "create"].into_iter().find(|name| input["command"] == *name);
            Some(action(inner.unwrap_or("edit"), input, detail))
        }
        _ if edits::is_editor(tool) => edits::action(tool, input).or(Some(Action::Opaque(Reach::Writes))),
        _ if is(READS) => Some(match input.take_text(edits::PATH) {
            Some(path) => Action::Read(vec![FileRead::new(path)]),
            None => Action::Opaque(Reach::Reads),
        }),
        _ if is(SEARCHES) => Some(Action::search(input["path"].as_str().unwrap_or(input.text("paths")))),
        _ if is(LISTS) => Some(Action::List),
        _ if is(QUESTIONS) => Some(Action::Answer),
        _ if is(CONSULTS) => Some(Action::Consult),
        _ if is(SCRIPTS) => None,
        "write_todos" => Some(Action::Todos(todos::list(input.list("todos"), "description"))),
        "todo_write" | "todowrite" => Some(Action::Todos(todos::list(input.list("todos"), "content"))),
        _ => Some(Action::External(input.to_string())),
    };
    known.unwrap_or(Action::Opaque(Reach::Anything))
}

/// The exit code that the last of `marks` gives near the end of `output`, where agents put their own remarks.
pub fn exit_after(output: &str, marks: &[&str]) -> Option<Exit> {
    let end = tail(output, 400);
    let (at, mark) = marks.iter().filter_map(|mark| Some((end.rfind(mark)?, mark))).max()?;
    crate::text::number_after(&end[at..], mark).map(Exit::Code)
}
