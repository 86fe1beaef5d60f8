//! The events that `codex exec --json` prints.

use serde_json::Value;

use crate::session::{
    Action, Agent, Call, Exit, FileEdit, Gap, Op, Session, Shell, Status, Todo, TodoState, Voice, What,
};
use crate::trace::Cause;
use crate::trace::follow::{Pace, Thread};
use crate::trace::json::{self, Fields};
use crate::trace::lines::LineReader;

pub struct Exec {
    session: Session,
    /// Commands that have started and not completed.
    running: Vec<Value>,
    is_resting: bool,
}

impl Default for Exec {
    fn default() -> Self {
        Self {
            session: Session { agent: Some(Agent::Codex), ..Session::new("exec events") },
            running: Vec::new(),
            is_resting: false,
        }
    }
}

impl Exec {
    fn item(&mut self, mut item: Value) {
        let kind = item.text("type").to_owned();
        let mut status = match item.text("status") {
            "failed" => Status::Failed,
            "declined" => Status::Refused,
            "in_progress" => Status::Unfinished,
            _ => Status::Done,
        };
        let output = item.take_text(&["aggregated_output"]).unwrap_or_default();
        let action = match kind.as_str() {
            "agent_message" => {
                return self.session.say(None, Voice::Reply, item.take_text(&["text"]).unwrap_or_default());
            }
            "reasoning" => {
                return self.session.say(None, Voice::Reasoning, item.take_text(&["text"]).unwrap_or_default());
            }
            "command_execution" => {
                let exit = json::integer(&item["exit_code"])
                    .filter(|_| status != Status::Refused)
                    .map_or(Exit::Unknown, Exit::Code);
                status = if exit == Exit::Unknown { status } else { Status::Done };
                Shell::action(item.text("command").to_owned(), exit)
            }
            "file_change" => {
                let edit = |change: &Value| {
                    FileEdit::new(
                        change.text("path").to_owned(),
                        if change.text("kind") == "delete" { Op::Delete } else { Op::Modify },
                    )
                };
                Action::Edit(item.list("changes").iter().map(edit).collect())
            }
            "todo_list" => {
                let state = |todo: &Value| if todo["completed"] == true { TodoState::Done } else { TodoState::Open };
                Action::Todos(
                    item.list("items")
                        .iter()
                        .map(|todo| Todo { text: todo.text("text").to_owned(), state: state(todo) })
                        .collect(),
                )
            }
            "mcp_tool_call" => return self.session.call(None, super::tools::served(item)),
            "collab_tool_call" if item.text("tool") == "spawn_agent" => {
                Action::Delegate { child: None, prompt: item.text("prompt").to_owned() }
            }
            "collab_tool_call" | "web_search" => Action::Consult,
            "error" => return,
            kind => {
                return self.session.skip(None, kind, ["command", "changes"].iter().any(|key| !item[key].is_null()));
            }
        };
        self.session.call(None, Call::new(&kind, action, status, output));
    }

    fn end_turn(&mut self) {
        std::mem::take(&mut self.running).into_iter().for_each(|item| self.item(item));
    }
}

impl LineReader for Exec {
    fn line(&mut self, line: &str) -> serde_json::Result<()> {
        let mut event: Value = json::parse(line)?;
        let item = event.take_value("item");
        self.is_resting = matches!(event.text("type"), "turn.completed" | "turn.failed");
        match event.text("type") {
            "thread.started" if self.session.id.is_empty() => self.session.id = event.text("thread_id").to_owned(),
            "turn.started" => self.session.push(None, What::Prompt(String::new())),
            "item.started" | "item.updated" if item.text("type") == "todo_list" => self.item(item),
            "item.started" if item.text("type") == "command_execution" => self.running.push(item),
            "item.completed" => {
                self.running.retain(|running| running["id"] != item["id"]);
                self.item(item);
            }
            "turn.completed" => self.running.clear(),
            "turn.failed" => {
                self.end_turn();
                self.session.push(None, What::Stopped(event["error"].text("message").to_owned()));
            }
            "thread.started" | "item.started" | "item.updated" | "error" => {}
            _ => self.session.skipped += 1,
        }
        Ok(())
    }

    fn gap(&mut self, gap: Gap) {
        self.running.clear();
        self.session.push(None, What::Gap(gap));
    }

    fn threads(&self) -> Vec<Thread<'_>> {
        vec![(&self.session, Pace::of(!self.running.is_empty(), self.is_resting))]
    }

    fn finish(mut self: Box<Self>) -> Result<Vec<Session>, Cause> {
        self.end_turn();
        Ok(vec![self.session])
    }
}
