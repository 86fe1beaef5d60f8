//! The events that `kilo run --format json` prints.

use serde_json::{Value, json};

use super::messages::Messages;
use super::second;
use crate::session::{Gap, Session, What};
use crate::trace::Cause;
use crate::trace::follow::{Pace, Thread};
use crate::trace::json::{self, Fields};
use crate::trace::lines::{self, LineReader};

#[derive(Default)]
pub struct Stream {
    runs: Vec<Run>,
    current: usize,
}

/// One session of the stream.
struct Run {
    messages: Messages,
    /// The parts of the step in progress, and when its last one came.
    parts: Vec<Value>,
    time: Option<i64>,
    in_turn: bool,
    /// It is in OpenCode 2's layout.
    is_second: bool,
}

impl Run {
    fn start_turn(&mut self) {
        if !std::mem::replace(&mut self.in_turn, true) {
            self.messages.add(&json!({"role": "user"}), vec![json!({"type": "text", "text": ""})]);
        }
    }

    fn end_step(&mut self) {
        if self.parts.is_empty() {
            return;
        }
        self.start_turn();
        // Text is printed when it ends, which can be after the call that it introduces.
        let mut parts = std::mem::take(&mut self.parts);
        if parts.iter().all(|part| part["id"].is_string()) {
            parts.sort_by(|a, b| a.text("id").cmp(b.text("id")));
        }
        let finish = parts.iter().find_map(|part| part.string("reason"));
        let info =
            json!({"role": "assistant", "time": {"created": self.time}, "finish": finish, "second": self.is_second});
        self.messages.add(&info, parts);
    }
}

impl Stream {
    fn take(&mut self, mut event: Value) {
        let id = event.text("sessionID");
        if let Some(known) = self.runs.iter().position(|run| run.messages.session.id == id) {
            self.current = known;
        } else if !id.is_empty() || self.runs.is_empty() {
            self.current = self.runs.len();
            let mut messages = Messages::new("event stream", &json!({"id": id}));
            messages.session.unattended = true;
            self.runs.push(Run { messages, parts: Vec::new(), time: None, in_turn: false, is_second: false });
        }
        let run = &mut self.runs[self.current];
        let mut part = event.take_value("part");
        run.is_second |= second::printed(&mut part);
        match event.text("type") {
            "step_start" => {
                run.end_step();
                run.parts.push(part);
            }
            "text" | "reasoning" if run.parts.iter().all(|part| part["tool"].is_null()) => {
                run.start_turn();
                run.messages.add_early(&json!({"time": {"created": event["timestamp"]}}), vec![part]);
            }
            "text" | "reasoning" | "tool_use" => run.parts.push(part),
            "step_finish" => {
                let last = part.text("reason") != "tool-calls";
                run.parts.push(part);
                run.end_step();
                run.in_turn &= !last;
            }
            "error" => {
                run.end_step();
                let error = &event["error"];
                let reason =
                    error.as_str().map(str::to_owned).or(error["data"].string("message")).or(error.string("message"));
                run.messages.session.push(run.time, What::Stopped(reason.or(error.string("name")).unwrap_or_default()));
                run.in_turn = false;
            }
            _ if part["tool"].is_string() => run.parts.push(part),
            _ => run.messages.session.skipped += 1,
        }
        run.time = event["timestamp"].as_i64();
    }
}

impl LineReader for Stream {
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
        if let Some(run) = self.runs.get_mut(self.current) {
            run.end_step();
            run.messages.session.push(run.time, What::Gap(gap));
        }
    }

    fn threads(&self) -> Vec<Thread<'_>> {
        // A call is printed only when it ends, so any open step may be in one.
        let pace = |run: &Run| Pace::of(!run.parts.is_empty(), !run.in_turn);
        self.runs.iter().map(|run| (&run.messages.session, pace(run))).collect()
    }

    fn finish(self: Box<Self>) -> Result<Vec<Session>, Cause> {
        let finish = |mut run: Run| {
            run.end_step();
            if run.in_turn {
                run.messages
                    .session
                    .push(run.time, What::Stopped("the stream ends in the middle of a turn".to_owned()));
            }
            run.messages.finish()
        };
        self.runs.into_iter().map(finish).collect()
    }
}
