//! Rollout files. Most things are recorded twice, as a model item and as an event, and the model
//! item is the one that is read.

use serde_json::Value;

use super::tools::{Request, Tools};
use crate::path;
use crate::session::{Agent, Gap, Session, Status, Voice, What};
use crate::text::starts_with_any;
use crate::trace::Cause;
use crate::trace::follow::{Pace, Thread};
use crate::trace::json::{self, Fields};
use crate::trace::lines::LineReader;

/// How a `user` message starts when no person wrote it.
const INJECTED: &[&str] = &[
    "<environment_context>", "# AGENTS.md", "<user_instructions>", "<turn_aborted>", "<subagent_notification>",
    "<skill>", "<user_shell_command>",
];
const IGNORED: &[&str] = &[
    "world_state", "ghost_snapshot", "web_search_call", "tool_search_call", "tool_search_output", "compaction",
    "agent_message",
];

pub struct Rollout {
    session: Session,
    tools: Tools,
    waiting: Vec<Request>,
    cwd: String,
    time: Option<i64>,
    /// When a forked subagent was made. It starts with a copy of its parent's history.
    forked_at: Option<i64>,
    started: bool,
    is_resting: bool,
}

impl Default for Rollout {
    fn default() -> Self {
        let session = Session { agent: Some(Agent::Codex), ..Session::new("rollout") };
        Self {
            session,
            tools: Tools::default(),
            waiting: Vec::new(),
            cwd: String::new(),
            time: None,
            forked_at: None,
            started: false,
            is_resting: false,
        }
    }
}

impl Rollout {
    fn meta(&mut self, meta: &Value) {
        if self.session.id.is_empty() {
            self.session.id = meta.text("id").to_owned();
            self.session.parent = meta["source"]["subagent"]["thread_spawn"].string("parent_thread_id");
            self.forked_at = self.time.filter(|_| self.session.parent.is_some() && meta["forked_from_id"].is_string());
        }
        self.context(meta);
    }

    fn context(&mut self, context: &Value) {
        if let Some(cwd) = context.string("cwd") {
            self.cwd = path::normalise(&cwd);
        }
        if self.session.directory.is_empty() {
            self.session.directory.clone_from(&self.cwd);
        }
        self.session.use_model(self.time, context["model"].as_str());
    }

    fn item(&mut self, mut item: Value) {
        let kind = item.text("type").to_owned();
        match kind.as_str() {
            "message" => self.message(item),
            "reasoning" => self.session.say(self.time, Voice::Reasoning, json::joined(item.take_value("summary"))),
            "function_call" | "custom_tool_call" | "local_shell_call" => {
                let input = match item.take_text(&["arguments"]) {
                    Some(arguments) => json::parse(&arguments).unwrap_or_default(),
                    None if kind == "local_shell_call" => item.take_value("action"),
                    None => item.take_value("input"),
                };
                let name = item.string("name").unwrap_or("shell".to_owned());
                let tool = if item.text("namespace").starts_with("mcp") {
                    format!("{}__{name}", item.text("namespace"))
                } else {
                    name
                };
                self.waiting.push(Request {
                    id: item.text("call_id").to_owned(),
                    tool,
                    input,
                    cwd: self.cwd.clone(),
                    failed: false,
                });
            }
            "function_call_output" | "custom_tool_call_output" => {
                let output = item.take_value("output");
                match self.waiting.iter().rposition(|request| request.id == item.text("call_id")) {
                    Some(at) => {
                        let request = self.waiting.remove(at);
                        self.answer(request, Status::Done, output);
                    }
                    None => self.session.push(self.time, What::Notice(json::joined(output))),
                }
            }
            kind if IGNORED.contains(&kind) => {}
            kind => self.session.skip(self.time, kind, item["name"].is_string() && item["call_id"].is_string()),
        }
    }

    fn message(&mut self, mut item: Value) {
        let text = json::joined(item.take_value("content"));
        match item.text("role") {
            "assistant" => self.session.say(self.time, Voice::Reply, text),
            "user" if !starts_with_any(text.trim_start(), INJECTED) => {
                // A fork's own work starts at the task that it was given, after the copied history.
                if copied_together(self.forked_at, self.time) {
                    self.session.events.retain(|event| matches!(event.what, What::Model(_)));
                    self.session.push(self.time, What::Gap(Gap::Parent));
                }
                self.session.push(self.time, What::Prompt(text));
            }
            _ => self.session.push(self.time, What::Notice(text)),
        }
    }

    fn event(&mut self, mut event: Value) {
        let item = event.take_value("item");
        let is_direct = |id: &str| self.waiting.iter().any(|request| request.id == id);
        let call = match (event.text("type"), item.text("type")) {
            ("turn_aborted", _) => {
                self.settle(Status::Unfinished);
                return self
                    .session
                    .push(self.time, What::Stopped(event.string("reason").unwrap_or("aborted".to_owned())));
            }
            ("mcp_tool_call_end", _) | ("item_completed", "McpToolCall") => {
                let result = &event["result"];
                let failed =
                    !result["Err"].is_null() || result["Ok"]["isError"] == true || item.text("status") == "failed";
                let own = |request: &&mut Request| request.id == event.text("call_id") || request.id == item.text("id");
                return self.waiting.iter_mut().filter(own).for_each(|request| request.failed = failed);
            }
            ("patch_apply_end", _) if !is_direct(event.text("call_id")) => {
                Some(self.tools.patched(&event, event["success"] != false))
            }
            ("item_completed", "FileChange") if !is_direct(item.text("id")) => {
                Some(self.tools.patched(&item, !matches!(item.text("status"), "failed" | "declined")))
            }
            ("item_completed", "CommandExecution") if self.waiting.iter().any(Request::is_script) => {
                self.tools.executed(item)
            }
            _ => None,
        };
        if let Some(mut call) = call {
            call.cwd = path::resolve(&self.cwd, &call.cwd);
            self.session.call(self.time, call);
        }
    }

    fn answer(&mut self, request: Request, status: Status, output: Value) {
        for call in self.tools.calls(request, status, output) {
            self.session.call(self.time, call);
        }
    }

    fn settle(&mut self, status: Status) {
        for request in std::mem::take(&mut self.waiting) {
            self.answer(request, status, Value::Null);
        }
    }
}

/// Copied records are all written in the instant that the fork is made.
fn copied_together(first: Option<i64>, now: Option<i64>) -> bool {
    first.zip(now).is_some_and(|(first, now)| now - first < 5_000)
}

impl Rollout {
    fn take(&mut self, mut record: Value) {
        self.time = json::millis(record.text("timestamp")).or(self.time);
        let mut payload = record.take_value("payload");
        let kind = record.text("type");
        if !std::mem::replace(&mut self.started, true) && !matches!(kind, "session_meta" | "") {
            self.gap(Gap::Start);
        }
        self.is_resting = matches!(payload.text("type"), "task_complete" | "turn_aborted")
            || (self.is_resting && kind == "event_msg");
        match kind {
            "session_meta" => self.meta(&payload),
            "turn_context" => self.context(&payload),
            "response_item" => self.item(payload),
            "event_msg" => self.event(payload),
            "compacted" => {
                self.session.say(self.time, Voice::Summary, payload.take_text(&["message"]).unwrap_or_default())
            }
            // The oldest rollouts have no envelope.
            "" => self.meta(&record),
            _ if payload.is_null() => self.item(record),
            _ => self.session.skipped += usize::from(!IGNORED.contains(&kind)),
        }
    }
}

impl LineReader for Rollout {
    fn line(&mut self, line: &str) -> serde_json::Result<()> {
        json::parse(line).map(|record| self.take(record))
    }

    fn lines(&mut self, lines: &[&str]) -> usize {
        crate::trace::lines::take_parsed(lines, |record| self.take(record))
    }

    fn gap(&mut self, gap: Gap) {
        self.settle(Status::Unknown);
        self.session.push(self.time, What::Gap(gap));
    }

    fn threads(&self) -> Vec<Thread<'_>> {
        // A fork's copied history is dropped once its own work starts, so none of it is given out.
        let thread = (&self.session, Pace::of(!self.waiting.is_empty(), self.is_resting));
        (!copied_together(self.forked_at, self.time) || self.is_resting).then_some(thread).into_iter().collect()
    }

    fn finish(mut self: Box<Self>) -> Result<Vec<Session>, Cause> {
        self.settle(Status::Unfinished);
        Ok(vec![self.session])
    }
}
