//! One agent's messages, with each call joined to its result.

use std::collections::HashSet;

use serde_json::Value;

use super::record::{Detail, Record};
use super::tools::{Request, Tools};
use crate::path;
use crate::session::{Gap, Session, Status, Voice, What};
use crate::text::starts_with_any;
use crate::trace::follow::Pace;
use crate::trace::json::{self, Fields};

/// How a `user` record starts when no person wrote it.
const INJECTED: &[&str] = &[
    "<system-reminder>", "<local-command", "<task-notification>", "<bash-stdout>", "<bash-stderr>",
    "Stop hook feedback", "<ide_",
];

#[derive(Default)]
pub struct Thread {
    pub session: Session,
    /// The records of an inline sidechain, by uuid.
    pub records: HashSet<String>,
    /// Calls that have no result yet.
    waiting: Vec<Request>,
    tools: Tools,
    time: Option<i64>,
    begun: bool,
    /// The record says that the turn is over.
    pub is_resting: bool,
}

impl Thread {
    pub fn named(id: String, parent: &str) -> Self {
        Self {
            session: Session { id, parent: Some(parent.to_owned()), ..Session::default() },
            begun: true,
            ..Self::default()
        }
    }

    pub fn pace(&self) -> Pace {
        Pace::of(!self.waiting.is_empty(), self.is_resting)
    }

    /// Notes the thread's first record. One that has a parent continues something that is not here.
    pub fn begin(&mut self, has_parent: bool) {
        if !std::mem::replace(&mut self.begun, true) && has_parent {
            self.gap(Gap::Start);
        }
    }

    /// A stream does not echo the prompt that starts each run.
    pub fn start_run(&mut self, directory: Option<&str>) {
        self.enter(directory);
        self.prompt(String::new());
    }

    pub fn gap(&mut self, gap: Gap) {
        // The missing line may be a result, so the calls before it did not simply go unanswered.
        self.settle(Status::Unknown);
        self.session.push(self.time, What::Gap(gap));
    }

    pub fn add(&mut self, mut record: Record) {
        self.time = record.timestamp.as_ref().and_then(Value::as_str).and_then(json::millis).or(self.time);
        self.begin(record.parent_uuid.is_some());
        self.enter(record.cwd.as_deref());
        if record.kind == "attachment" {
            let text = record.attachment.take_value("prompt");
            let text = if text.is_null() { record.attachment.to_string() } else { json::joined(text) };
            return self.notice(text);
        }
        let Some(message) = record.message.take() else { return };
        self.session.use_model(self.time, message.model.as_deref().filter(|model| !model.starts_with('<')));
        self.is_resting =
            message.stop_reason.as_deref() == Some("end_turn") && message.content[0]["type"] != "thinking";
        let blocks = match message.content {
            Value::Array(blocks) => blocks,
            text => vec![Value::Object(
                [("type".to_owned(), "text".into()), ("text".to_owned(), text)].into_iter().collect(),
            )],
        };
        for mut block in blocks {
            match block.text("type") {
                "text" => self.text(&record, block.take_text(&["text"]).unwrap_or_default()),
                "thinking" => {
                    self.session.say(self.time, Voice::Reasoning, block.take_text(&["thinking"]).unwrap_or_default())
                }
                "tool_use" => self.waiting.push(Request {
                    id: block.take_text(&["id"]).unwrap_or_default(),
                    tool: block.take_text(&["name"]).unwrap_or_default(),
                    input: block.take_value("input"),
                    cwd: record.cwd.clone().unwrap_or_default(),
                }),
                "tool_result" => self.result(block, record.tool_use_result.take()),
                "image" | "document" | "redacted_thinking" | "server_tool_use" | "web_search_tool_result" => {}
                kind => self.session.skip(self.time, kind, !block["input"].is_null()),
            }
        }
        // A call that got out whole is still run, and the turn goes on.
        let ran_out = matches!(message.stop_reason.as_deref(), Some("max_tokens" | "model_context_window_exceeded"));
        if ran_out && self.waiting.is_empty() {
            self.session.run_out_of_tokens(self.time);
        }
    }

    pub fn finish(mut self) -> Session {
        self.settle(Status::Unfinished);
        self.session
    }

    fn enter(&mut self, directory: Option<&str>) {
        if let Some(directory) = directory.filter(|_| self.session.directory.is_empty()) {
            self.session.directory = path::normalise(directory);
        }
    }

    fn text(&mut self, record: &Record, text: String) {
        if record.is_api_error_message || text.starts_with("[Request interrupted by user") {
            self.settle(Status::Unfinished);
            self.is_resting = true;
            self.session.push(self.time, What::Stopped(text.trim_matches(['[', ']']).to_owned()));
        } else if record.kind == "assistant" {
            self.session.say(self.time, Voice::Reply, text);
        } else if record.is_compact_summary
            || text.starts_with("This session is being continued from a previous conversation")
        {
            if !self.session.has_work() {
                self.gap(Gap::Start);
            }
            self.session.say(self.time, Voice::Summary, text);
        } else if record.is_meta || starts_with_any(text.trim_start(), INJECTED) {
            self.notice(text);
        } else {
            self.prompt(text);
        }
    }

    fn prompt(&mut self, text: String) {
        self.session.push(self.time, What::Prompt(text));
    }

    fn notice(&mut self, text: String) {
        for call in self.tools.notified(&text) {
            self.session.call(self.time, call);
        }
        self.session.push(self.time, What::Notice(text));
    }

    fn result(&mut self, mut block: Value, detail: Option<Detail>) {
        let output = json::joined(block.take_value("content"));
        let Some(at) = self.waiting.iter().rposition(|request| request.id == block.text("tool_use_id")) else {
            return self.session.push(self.time, What::Notice(output));
        };
        let status = if block["is_error"] == true { Status::Failed } else { Status::Done };
        for call in self.tools.calls(self.waiting.remove(at), status, output, detail) {
            self.session.call(self.time, call);
        }
    }

    /// Records the calls that will get no result.
    fn settle(&mut self, status: Status) {
        for request in std::mem::take(&mut self.waiting) {
            for call in self.tools.calls(request, status, String::new(), None) {
                self.session.call(self.time, call);
            }
        }
    }
}
