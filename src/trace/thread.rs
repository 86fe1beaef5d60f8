//! One agent's messages, with each call joined to its result.

use serde_json::Value;

use super::follow::Pace;
use crate::path;
use crate::session::{Call, Gap, Session, Status, Voice, What};

/// A call that the model asked for.
#[derive(Default)]
pub struct Request {
    pub id: String,
    pub tool: String,
    pub input: Value,
    pub cwd: String,
}

/// An agent's tools. They may remember what later calls name only by an id.
pub trait Tools: Default {
    /// What the record says of a result besides its text.
    type Detail: Default;

    /// The calls that a request and its result stand for.
    fn calls(&mut self, request: Request, status: Status, output: String, detail: Self::Detail) -> Vec<Call>;

    /// The ends of background commands that a notice announces.
    fn notified(&mut self, _text: &str) -> Vec<Call> {
        Vec::new()
    }
}

#[derive(Default)]
pub struct Thread<T> {
    pub session: Session,
    pub tools: T,
    /// The time of the latest record that had one.
    pub time: Option<i64>,
    /// Calls that have no result yet.
    pub waiting: Vec<Request>,
    /// The record says that the turn is over.
    pub is_resting: bool,
}

impl<T: Tools> Thread<T> {
    pub fn of(session: Session) -> Self {
        Self { session, ..Self::default() }
    }

    /// The thread so far, for a watch.
    pub fn progress(&self) -> super::follow::Thread<'_> {
        (&self.session, Pace::of(!self.waiting.is_empty(), self.is_resting))
    }

    /// Takes the first directory that the record names for the session's.
    pub fn enter(&mut self, directory: &str) {
        if self.session.directory.is_empty() {
            self.session.directory = path::normalise(directory);
        }
    }

    pub fn push(&mut self, what: What) {
        self.session.push(self.time, what);
    }

    pub fn say(&mut self, voice: Voice, text: String) {
        self.session.say(self.time, voice, text);
    }

    pub fn use_model(&mut self, model: Option<&str>) {
        self.session.use_model(self.time, model);
    }

    pub fn add(&mut self, calls: impl IntoIterator<Item = Call>) {
        calls.into_iter().for_each(|call| self.session.call(self.time, call));
    }

    pub fn prompt(&mut self, text: String) {
        self.is_resting = false;
        self.push(What::Prompt(text));
    }

    pub fn notice(&mut self, text: String) {
        let news = self.tools.notified(&text);
        self.add(news);
        self.push(What::Notice(text));
    }

    pub fn ask(&mut self, id: &str, tool: &str, input: Value) {
        self.is_resting = false;
        self.waiting.push(Request { id: id.to_owned(), tool: tool.to_owned(), input, cwd: String::new() });
    }

    /// Joins a result to its call. One whose call is not on record is only text that the model saw.
    pub fn answer(&mut self, id: &str, status: Status, output: String, detail: T::Detail) {
        let Some(at) = self.waiting.iter().rposition(|request| request.id == id) else {
            return self.push(What::Notice(output));
        };
        let calls = self.tools.calls(self.waiting.remove(at), status, output, detail);
        self.add(calls);
    }

    /// Records the calls that will get no result.
    pub fn settle(&mut self, status: Status) {
        for request in std::mem::take(&mut self.waiting) {
            let calls = self.tools.calls(request, status, String::new(), T::Detail::default());
            self.add(calls);
        }
    }

    /// Ends the turn before its time.
    pub fn stop(&mut self, reason: &str) {
        self.settle(Status::Unfinished);
        self.is_resting = true;
        self.push(What::Stopped(reason.to_owned()));
    }

    pub fn gap(&mut self, gap: Gap) {
        // The missing line may be a result, so the calls before it did not simply go unanswered.
        self.settle(Status::Unknown);
        self.push(What::Gap(gap));
    }

    pub fn finish(mut self) -> Session {
        self.settle(Status::Unfinished);
        self.session
    }
}
