//! What is common to the records of agents with [`Plain`] tools, so that a reader is one function over a record.

use std::collections::HashSet;

use serde_json::Value;

use super::json::{self, Fields};
use super::lines::{self, LineReader};
use super::plain::Plain;
use super::thread::Thread;
use super::{Cause, follow};
use crate::session::{Agent, Gap, Session, Voice};

pub struct Log {
    pub main: Thread<Plain>,
    subagents: Vec<Thread<Plain>>,
    /// The ids of what has been taken, in a format that writes things more than once.
    pub seen: HashSet<String>,
    take: fn(&mut Self, Value),
}

impl Log {
    /// `take` is given each record in turn.
    pub fn new(agent: Agent, format: &'static str, take: fn(&mut Self, Value)) -> Self {
        let main = Thread::of(Session { agent: Some(agent), ..Session::new(format) });
        Self { main, subagents: Vec::new(), seen: HashSet::new(), take }
    }

    /// The thread of subagent `id`, or with none, the main one. Its clock is set to `time`.
    pub fn thread(&mut self, id: Option<&str>, time: &str) -> &mut Thread<Plain> {
        let thread = match id {
            None => &mut self.main,
            Some(id) => {
                let known = self.subagents.iter().rposition(|thread| thread.session.id == id);
                let at = known.unwrap_or_else(|| {
                    let Session { id: parent, agent, format, .. } = &self.main.session;
                    let (id, parent) = (id.to_owned(), Some(parent.clone()));
                    self.subagents.push(Thread::of(Session { id, parent, agent: *agent, ..Session::new(format) }));
                    self.subagents.len() - 1
                });
                &mut self.subagents[at]
            }
        };
        thread.time = json::millis(time).or(thread.time);
        thread
    }
}

impl Thread<Plain> {
    /// Takes the blocks of the model's message. The turn rests unless a call is among them.
    pub fn speak(&mut self, content: Value) {
        self.is_resting = true;
        for mut block in json::blocks(content) {
            let input = ["input", "arguments"].map(|key| block.take_value(key)).into_iter().find(Value::is_object);
            let text = block.take_text(&["text", "thinking"]).unwrap_or_default();
            match block.text("type") {
                "text" => self.say(Voice::Reply, text),
                "thinking" | "reasoning" => self.say(Voice::Reasoning, text),
                "tool_use" | "toolCall" => self.ask(block.text("id"), block.text("name"), input.unwrap_or_default()),
                "image" | "redacted_thinking" => {}
                kind => self.session.skip(self.time, kind, input.is_some()),
            }
        }
    }
}

impl LineReader for Log {
    fn line(&mut self, line: &str) -> serde_json::Result<()> {
        json::parse(line).map(|record| (self.take)(self, record))
    }

    fn parser(&self) -> lines::Parser {
        lines::parser::<Value>
    }

    fn parsed(&mut self, record: lines::Parsed) {
        (self.take)(self, *lines::record(record))
    }

    fn gap(&mut self, gap: Gap) {
        // A file that is a subagent's own has no main thread.
        let only_subagent = self.subagents.last_mut().filter(|_| self.main.session.events.is_empty());
        only_subagent.unwrap_or(&mut self.main).gap(gap);
    }

    fn threads(&self) -> Vec<follow::Thread<'_>> {
        [&self.main].into_iter().chain(&self.subagents).map(Thread::progress).collect()
    }

    fn finish(self: Box<Self>) -> Result<Vec<Session>, Cause> {
        Ok([self.main].into_iter().chain(self.subagents).map(Thread::finish).collect())
    }
}
