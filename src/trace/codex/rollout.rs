//! Rollout files. Most things are recorded twice, as a model item and as an event, and the model
//! item is the one that is read.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::relatives;
use super::scripts::is_script;
use super::tools::{Tools, served};
use crate::path;
use crate::session::{Action, Agent, Event, Gap, Session, Status, Voice, What};
use crate::text::{between, starts_with_any};
use crate::trace::json::{self, Fields};
use crate::trace::lines::{self, LineReader};
use crate::trace::thread::{Request, Thread};
use crate::trace::{Cause, files, follow, limits};

/// How a `user` message starts when no person wrote it.
const INJECTED: &[&str] = &[
    "<environment_context>", "# AGENTS.md", "<user_instructions>", "<turn_aborted>", "<subagent_notification>",
    "<skill>", "<user_shell_command>",
];
const IGNORED: &[&str] = &[
    "world_state",
    "ghost_snapshot",
    "web_search_call",
    "compaction",
    "token_usage_record",
    "inter_agent_communication_metadata",
    "additional_tools",
    "dynamic_tools_updated",
    "security_risk_score",
    "configuration_update",
    "compaction_trigger",
    "context_compaction",
];
/// Forks of forks that go deeper than this are not followed.
const MOST_FORKS: usize = 64;

pub struct Rollout {
    thread: Thread<Tools>,
    file: Option<PathBuf>,
    cwd: String,
    /// When a forked subagent was made. It starts with a copy of its parent's history.
    forked_at: Option<i64>,
    /// The earlier rollouts that have been read for this one's history.
    bases: Vec<PathBuf>,
    started: bool,
}

impl Rollout {
    pub fn new(file: Option<&Path>) -> Self {
        let mut thread = Thread::<Tools>::of(Session { agent: Some(Agent::Codex), ..Session::new("rollout") });
        thread.tools.scripts.tells_patches = true;
        Self {
            thread,
            file: file.map(Path::to_owned),
            cwd: String::new(),
            forked_at: None,
            bases: Vec::new(),
            started: false,
        }
    }

    fn meta(&mut self, meta: &Value) {
        let (session, time) = (&mut self.thread.session, self.thread.time);
        if session.id.is_empty() {
            session.id = meta.text("id").to_owned();
            session.version = meta.string("cli_version");
            session.parent = meta["source"]["subagent"]["thread_spawn"].string("parent_thread_id");
            self.forked_at = time.filter(|_| session.parent.is_some() && meta["forked_from_id"].is_string());
        }
        // A subagent's history is its parent's, to which it is linked.
        let has_base = meta["history_base"].is_object() && self.thread.session.events.is_empty();
        self.context(meta);
        if has_base && (self.thread.session.parent.is_some() || self.inherit(&meta["history_base"]).is_none()) {
            self.thread.gap(Gap::Parent);
        }
        self.thread.tools.scripts.tells_commands = meta.text("history_mode") == "paginated";
    }

    /// Reads the part of another rollout that a fork goes on from. It gives nothing unless all of that is there.
    fn inherit(&mut self, base: &Value) -> Option<()> {
        let file = relatives::rollout(self.file.as_ref()?, base.text("thread_id"))?;
        if self.bases.len() == MOST_FORKS || self.bases.contains(&file) {
            return None;
        }
        self.bases.push(file.clone());
        crate::file::note_input(&file);
        let text = crate::file::decoded(files::open(&file).ok()?.take(limits::WHOLE));
        let (mut lines, end) = (BufReader::new(text).lines(), json::integer(&base["end_ordinal_exclusive"])?);
        let mut next = 0;
        while next < end {
            let record: Value = json::parse(&lines.next()?.ok()?).ok()?;
            next = json::integer(&record["ordinal"])?.checked_add(1)?;
            self.take(record);
        }
        // The subagents of that history are another session's, and are not linked to this one.
        for call in self.thread.session.events.iter_mut().filter_map(Event::call_mut) {
            if let Action::Delegate { child, .. } = &mut call.action {
                *child = None;
            }
        }
        Some(())
    }

    fn context(&mut self, context: &Value) {
        if let Some(cwd) = context.string("cwd") {
            self.cwd = path::normalise(&cwd);
        }
        self.thread.enter(&self.cwd);
        self.thread.use_model(context["model"].as_str());
    }

    fn item(&mut self, mut item: Value) {
        let kind = item.text("type").to_owned();
        match kind.as_str() {
            "message" | "agent_message" => self.message(item),
            "reasoning" => self.thread.say(Voice::Reasoning, json::joined(item.take_value("summary"))),
            "function_call" | "custom_tool_call" | "local_shell_call" | "tool_search_call" => {
                let input = match item.take_text(&["arguments"]) {
                    Some(arguments) => json::parse(&arguments).unwrap_or_default(),
                    None if kind == "local_shell_call" => item.take_value("action"),
                    None => item.take_value("input"),
                };
                let name = item["name"].as_str().unwrap_or(kind.trim_start_matches("local_").trim_end_matches("_call"));
                let tool = match item.text("namespace") {
                    namespace if namespace.starts_with("mcp") => format!("{namespace}__{name}"),
                    _ => name.to_owned(),
                };
                let (id, cwd) = (item.text("call_id").to_owned(), self.cwd.clone());
                if tool == "exec" {
                    self.thread.tools.scripts.ran.clear();
                }
                self.thread.waiting.push(Request { id, tool, input, cwd });
            }
            "function_call_output" | "custom_tool_call_output" | "tool_search_output" => {
                let output = json::joined(item.take_value("output"));
                self.thread.answer(item.text("call_id"), Status::Done, output, ());
            }
            kind if IGNORED.contains(&kind) => {}
            kind => self.thread.session.skip(
                self.thread.time,
                kind,
                item["name"].is_string() && item["call_id"].is_string(),
            ),
        }
    }

    fn message(&mut self, mut item: Value) {
        let text = json::joined(item.take_value("content"));
        let is_prompt = match item.text("role") {
            "assistant" => {
                // A list of the memories that it drew on may follow, which the user is not shown.
                let shown = text.split("<oai-mem-citation>").next().unwrap_or_default();
                return self.thread.say(Voice::Reply, shown.to_owned());
            }
            "user" => !starts_with_any(text.trim_start(), INJECTED),
            // A message between agents is a task, or else a report, which is never evidence.
            "" if !text.starts_with("Message Type: NEW_TASK") => return,
            role => role.is_empty(),
        };
        if !is_prompt {
            // The oldest rollouts name their directory only here.
            self.thread.enter(between(&text, "Current working directory: ", "\n").unwrap_or_default());
            return self.thread.notice(text);
        }
        // A fork's own work starts at the task that it was given, after the copied history.
        if copied_together(self.forked_at, self.thread.time) {
            self.thread.session.events.retain(|event| matches!(event.what, What::Model(_)));
            self.thread.push(What::Gap(Gap::Parent));
        }
        self.thread.prompt(text);
    }

    fn event(&mut self, mut event: Value) {
        let (item, Thread { tools, waiting, .. }) = (event.take_value("item"), &mut self.thread);
        let id = event["call_id"].as_str().unwrap_or(item.text("id")).to_owned();
        let is_direct = waiting.iter().any(|request| request.id == id);
        let call = match (event.text("type"), item.text("type")) {
            ("turn_aborted", _) => return self.thread.stop(event["reason"].as_str().unwrap_or("aborted")),
            ("mcp_tool_call_end", _) | ("item_completed", "McpToolCall") if is_direct => {
                let result = &event["result"];
                let failed =
                    !result["Err"].is_null() || result["Ok"]["isError"] == true || item.text("status") == "failed";
                return tools.failed.extend(failed.then_some(id));
            }
            ("item_completed", "SubAgentActivity") if is_direct => {
                return tools.spawned.extend(item.string("agent_thread_id").map(|thread| (id, thread)));
            }
            _ if is_direct => None,
            ("item_completed", "McpToolCall") => Some(served(item)),
            ("patch_apply_end", _) => Some(tools.patched(&event, event["success"] != false)),
            ("item_completed", "FileChange") => {
                Some(tools.patched(&item, !matches!(item.text("status"), "failed" | "declined")))
            }
            ("item_completed", "CommandExecution") if waiting.iter().any(is_script) || tools.is_news(&item) => {
                tools.executed(item)
            }
            _ => None,
        };
        if let Some(mut call) = call {
            call.cwd = path::resolve(&self.cwd, &call.cwd);
            self.thread.add([call]);
        }
    }

    fn take(&mut self, mut record: Value) {
        self.thread.time = json::millis(record.text("timestamp")).or(self.thread.time);
        let mut payload = record.take_value("payload");
        let kind = record.text("type");
        if !std::mem::replace(&mut self.started, true) && !matches!(kind, "session_meta" | "") {
            self.gap(Gap::Start);
        }
        self.thread.is_resting = matches!(payload.text("type"), "task_complete" | "turn_aborted")
            || (self.thread.is_resting && kind == "event_msg");
        match kind {
            "session_meta" => self.meta(&payload),
            "turn_context" => self.context(&payload),
            "response_item" => self.item(payload),
            "event_msg" => self.event(payload),
            "compacted" => self.thread.say(Voice::Summary, payload.take_text(&["message"]).unwrap_or_default()),
            // The oldest rollouts have no envelope.
            "" => self.meta(&record),
            _ if payload.is_null() => self.item(record),
            _ => self.thread.session.skipped += usize::from(!IGNORED.contains(&kind)),
        }
    }
}

/// Copied records are all written in the instant that the fork is made.
fn copied_together(first: Option<i64>, now: Option<i64>) -> bool {
    first.zip(now).is_some_and(|(first, now)| now - first < 5_000)
}

impl LineReader for Rollout {
    fn line(&mut self, line: &str) -> serde_json::Result<()> {
        json::parse(line).map(|record| self.take(record))
    }

    fn parser(&self) -> lines::Parser {
        lines::parser::<Value>
    }

    fn parsed(&mut self, record: lines::Parsed) {
        self.take(*lines::record(record))
    }

    fn gap(&mut self, gap: Gap) {
        self.thread.gap(gap);
    }

    fn threads(&self) -> Vec<follow::Thread<'_>> {
        // A fork's copied history is dropped once its own work starts, so none of it is given out.
        let is_own = !copied_together(self.forked_at, self.thread.time) || self.thread.is_resting;
        Vec::from_iter(is_own.then(|| self.thread.progress()))
    }

    fn finish(self: Box<Self>) -> Result<Vec<Session>, Cause> {
        Ok(vec![self.thread.finish()])
    }
}
