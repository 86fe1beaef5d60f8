//! A task's conversation, in which each result comes in the message after its call.

use std::collections::HashMap;

use serde_json::Value;

use super::xml::{self, Piece};
use super::{terminals, tools};
use crate::path;
use crate::session::{Action, Call, Event, Gap, Session, Status, Voice, What};
use crate::text::between;
use crate::trace::json::Fields;

pub struct Conversation {
    session: Session,
    waiting: Vec<Request>,
    /// The closing words of the latest message, and all that was said after them. They are recorded after that
    /// message's calls, since they speak of those calls as done.
    held: Vec<(Option<i64>, Voice, String)>,
    pub time: Option<i64>,
}

/// A call with no result yet.
struct Request {
    /// Only a native call has one.
    id: String,
    tool: String,
    input: Value,
    /// It may be a draft in the model's reasoning, and counts only if it gets a result.
    is_tentative: bool,
}

impl Conversation {
    pub fn new(format: &'static str) -> Self {
        Self { session: Session::new(format), waiting: Vec::new(), held: Vec::new(), time: None }
    }

    pub fn say(&mut self, voice: Voice, text: &str) {
        if self.held.is_empty() {
            self.session.say(self.time, voice, text.to_owned());
        } else {
            self.held.push((self.time, voice, text.to_owned()));
        }
    }

    /// What the editor has put in place of the messages that it condensed.
    pub fn condense(&mut self, summary: &str) {
        let mut calls = self.session.events.iter().filter_map(Event::call);
        if calls.all(|call| call.shell().is_some_and(|shell| shell.resumed)) {
            self.session.push(self.time, What::Gap(Gap::Start));
        }
        self.say(Voice::Summary, summary);
    }

    /// The words with which the model ends its turn.
    pub fn conclude(&mut self, text: &str) {
        self.held.extend((!text.trim().is_empty()).then(|| (self.time, Voice::Reply, text.to_owned())));
    }

    pub fn skip(&mut self) {
        self.session.skipped += 1;
    }

    /// The model's text, calls and all.
    pub fn assistant(&mut self, text: &str) {
        for piece in xml::pieces(text) {
            match piece {
                Piece::Call { tool, input, .. } => self.request(String::new(), tool, input),
                Piece::Text(text) => self.say(Voice::Reply, uninterrupted(text)),
            }
        }
    }

    /// The model's text where its reasoning runs into it with no marker. Reasoning may draft a call that is made
    /// later in the message, or never.
    pub fn assistant_after_reasoning(&mut self, text: &str) {
        let key = |tool, input: &Value| (tool, input.text("path").to_owned(), input.text("command").to_owned());
        let pieces = xml::pieces(text);
        let mut last = HashMap::new();
        for (at, piece) in pieces.iter().enumerate() {
            if let Piece::Call { tool, input, .. } = piece {
                last.insert(key(*tool, input), at);
            }
        }
        // The model's own closing words end a message, so any that more text follows are a draft too.
        let end = pieces
            .iter()
            .rposition(|piece| matches!(piece, Piece::Text(text) if !uninterrupted(text).trim().is_empty()));
        let first = self.waiting.len();
        for (at, piece) in pieces.into_iter().enumerate() {
            match piece {
                Piece::Call { tool: "attempt_completion", input, .. } if Some(at) < end => {
                    self.say(Voice::Mixed, input.text("result"))
                }
                Piece::Call { tool, input, .. } if last[&key(tool, &input)] == at => {
                    self.request(String::new(), tool, input)
                }
                Piece::Call { .. } => {}
                Piece::Text(text) => self.say(Voice::Mixed, uninterrupted(text)),
            }
        }
        self.waiting[first..].iter_mut().for_each(|request| request.is_tentative = true);
    }

    pub fn request(&mut self, id: String, tool: &str, input: Value) {
        if let Some(progress) = input.string("task_progress") {
            self.session.call(
                self.time,
                Call::new("task_progress", Action::Todos(tools::checklist(&progress)), Status::Done, String::new()),
            );
        }
        match tool {
            "attempt_completion" => self.conclude(input.text("result")),
            "plan_mode_respond" => self.conclude(input.text("response")),
            _ => self.waiting.push(Request { id, tool: tool.to_owned(), input, is_tentative: false }),
        }
    }

    /// The result of the native call `id`, or of the oldest waiting call when there is no id.
    pub fn result(&mut self, id: &str, text: &str) {
        let (text, state) = self.split_state(text);
        let text = results(text).1.first().map_or(text, |(_, result)| result);
        match self.waiting.iter().position(|waiting| id.is_empty() || waiting.id == id) {
            Some(at) => self.answer(at, Some(text)),
            None => self.words(text),
        }
        self.terminals(state);
    }

    /// The text of a message to the model: results, the user's words and the editor's state.
    pub fn user(&mut self, text: &str) {
        let (text, state) = self.split_state(text);
        let (before, results) = results(text);
        // An export that opens with a result has lost what came before.
        if self.session.events.is_empty() && self.waiting.is_empty() && !results.is_empty() {
            self.session.push(self.time, What::Gap(Gap::Start));
        }
        // A task that is resumed gives no result for the calls that came before its closing words.
        if results.is_empty() && !self.held.is_empty() && text.contains("[TASK RESUMPTION]") {
            self.settle();
        }
        self.words(before);
        for (tool, result) in results {
            let edits = |tool: &str| {
                tool.contains("diff")
                    || tool.contains("replace")
                    || tool.contains("write")
                    || tool.contains("insert")
                    || tool.contains("edit")
            };
            match self.waiting.iter().position(|waiting| waiting.tool == tool || (edits(&waiting.tool) && edits(tool)))
            {
                Some(at) => self.answer(at, Some(result)),
                None => self.words(result),
            }
        }
        self.terminals(state);
    }

    /// Records the calls whose results did not come before the model spoke again.
    pub fn settle(&mut self) {
        for Request { tool, input, is_tentative, .. } in std::mem::take(&mut self.waiting) {
            if !is_tentative {
                let call = Call { status: Status::Unknown, cut: true, ..tools::call(&tool, input, None) };
                self.session.call(self.time, call);
            }
        }
        self.release();
    }

    pub fn finish(mut self) -> Session {
        // A task that has given its closing words was not cut off: it is only the results that are not on record.
        if !self.held.is_empty() {
            self.settle();
        }
        while !self.waiting.is_empty() {
            self.answer(0, None);
        }
        self.release();
        self.session
    }

    fn answer(&mut self, at: usize, result: Option<&str>) {
        let Request { tool, input, .. } = self.waiting.remove(at);
        self.session.call(self.time, tools::call(&tool, input, result.map(|result| result.trim().to_owned())));
    }

    /// Records the words that were held back, no earlier than what stands before them.
    fn release(&mut self) {
        let latest = self.session.events.last().and_then(|event| event.time);
        for (time, voice, text) in std::mem::take(&mut self.held) {
            self.session.say(time.max(latest), voice, text);
        }
    }

    fn words(&mut self, text: &str) {
        let tagged =
            ["task", "user_message", "feedback"].iter().find_map(|tag| xml::each(text, tag).into_iter().next());
        if tagged.is_some() || self.waiting.is_empty() {
            self.release();
        }
        match tagged {
            Some(prompt) => {
                self.session.push(self.time, What::Prompt(prompt.to_owned()));
                // The files that the user mentioned follow their words, and the model has seen them.
                if let Some(start) = text.find("\n<file_content ").filter(|_| !prompt.contains("<file_content ")) {
                    self.session.push(self.time, What::Notice(text[start + 1..].to_owned()));
                }
            }
            None if text.trim().is_empty() => {}
            None if self.session.events.is_empty() => self.session.push(self.time, What::Prompt(text.to_owned())),
            None => self.session.push(self.time, What::Notice(text.to_owned())),
        }
    }

    fn terminals(&mut self, state: &str) {
        terminals::news(state).into_iter().for_each(|call| self.session.call(self.time, call));
    }

    /// A message, and the editor's state that ends it.
    fn split_state<'a>(&mut self, text: &'a str) -> (&'a str, &'a str) {
        let starts_line = |&(at, _): &(usize, &str)| at == 0 || text[..at].ends_with('\n');
        let Some((start, _)) = text.rmatch_indices("<environment_details>").find(starts_line) else {
            return (text, "");
        };
        let details = &text[start..];
        if self.session.directory.is_empty() {
            self.session.directory = workspace(details).unwrap_or_default();
        }
        self.session.use_model(self.time, between(details, "<model>", "</model>"));
        text.split_at(start)
    }
}

/// The text without the notice that the editor adds when it cuts a reply short.
fn uninterrupted(text: &str) -> &str {
    text.split("[Response interrupted by").next().unwrap_or_default()
}

/// The workspace that the editor's state names.
pub fn workspace(details: &str) -> Option<String> {
    let named = between(details, "# Current Workspace Directory (", ") Files")
        .or_else(|| between(details, "# Current Working Directory (", ") Files"));
    named.filter(|directory| path::is_absolute(directory)).map(path::normalise)
}

/// The text before the first `[tool …] Result:` header, then each header's tool and result.
fn results(text: &str) -> (&str, Vec<(&str, &str)>) {
    let header = |(start, _): (usize, &str)| {
        let rest = &text[start + 1..];
        let (tool, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_lowercase() && c != '_')?);
        // A second call in one message is answered with no header, straight after the result of the first.
        if let Some(line) = text[..start].strip_suffix("\nTool ").filter(|_| after.starts_with("] was not executed")) {
            return Some((line.len(), tool, line.len()));
        }
        let named =
            (start == 0 || text[..start].ends_with('\n')) && tool.contains('_') && after.starts_with([' ', ']']);
        let end = crate::text::head(after, 20_000).find("] Result:").filter(|_| named)?;
        Some((start, tool, text.len() - after.len() + end + "] Result:".len()))
    };
    let mut headers: Vec<(usize, &str, usize)> = Vec::new();
    for found in text.match_indices('[').filter_map(header) {
        if headers.last().is_none_or(|last| last.2 <= found.0) {
            headers.push(found);
        }
    }
    let end = |place: usize| headers.get(place).map_or(text.len(), |header| header.0);
    (
        &text[..end(0)],
        headers.iter().enumerate().map(|(place, &(_, tool, body))| (tool, &text[body..end(place + 1)])).collect(),
    )
}
