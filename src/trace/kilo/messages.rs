//! Messages and their parts, which the store, the export and the stream all hold.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::fields::is_known_in_part;
use super::tools::{Part, Tools};
use crate::path;
use crate::session::{Call, Event, Session, Snapshot, Status, Voice, What};
use crate::trace::json::Fields;
use crate::trace::{Cause, drift};

const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

const IGNORED_PARTS: &[&str] = &["file", "agent", "subtask", "retry", "snapshot", "compaction"];

/// Builds a session from its messages, in order.
pub struct Messages {
    pub session: Session,
    /// The top of the project, from which the second layout names the files of a snapshot.
    root: String,
    tools: Tools,
    /// The first message that the user undid.
    undo_from: Option<String>,
    undone: bool,
    /// The files that the current turn deleted, relative to the project.
    deleted: HashSet<String>,
    /// The tree at the end of the previous step of this turn.
    tree: Option<String>,
    persona: String,
    sanitised: bool,
}

/// What one message says about the files before and after it.
#[derive(Default)]
struct Step {
    before: Option<String>,
    after: Option<String>,
    files: Vec<String>,
}

impl Messages {
    /// Starts from the session's `info` object.
    pub fn new(format: &'static str, info: &Value) -> Self {
        let directory = info["directory"].as_str().unwrap_or(info["location"].text("directory"));
        let session = Session {
            id: info.text("id").to_owned(),
            parent: info.string("parentID"),
            title: info.string("title"),
            directory: path::normalise(directory),
            version: info.string("version"),
            // `kilo run` denies the model its questions, since it has nobody to put them to.
            unattended: info
                .list("permission")
                .iter()
                .any(|rule| rule.text("permission") == "question" && rule.text("action") == "deny"),
            ..Session::new(format)
        };
        let sanitised = directory.starts_with("[redacted:");
        let below = path::normalise(info.text("subpath"));
        let root = session.directory.strip_suffix(&format!("/{below}")).unwrap_or(&session.directory).to_owned();
        Self {
            session,
            root,
            tools: Tools::default(),
            undo_from: info["revert"].string("messageID"),
            undone: false,
            deleted: HashSet::new(),
            tree: None,
            persona: String::new(),
            sanitised,
        }
    }

    pub fn add(&mut self, info: &Value, parts: Vec<Value>) {
        self.undone |= self.undo_from.as_deref() == Some(info.text("id"));
        if info.text("role") == "user" {
            self.user(info, parts);
        } else {
            let first = self.session.events.len();
            let (step, time) = self.assistant(info, parts);
            self.attach(step, first);
            if info["second"] == true {
                // Its permissions are not the rules that sayso has a model of.
                calls(&mut self.session.events[first..]).for_each(|call| call.ruling = None);
            }
            if let Some(name) = info["error"].string("name") {
                self.session.push(time, What::Stopped(info["error"]["data"].string("message").unwrap_or(name)));
            } else if info.text("finish") == "length" {
                self.session.run_out_of_tokens(time);
            }
        }
    }

    /// Adds the text that opens a message, ahead of its other parts.
    pub fn add_early(&mut self, info: &Value, texts: Vec<Value>) {
        self.assistant(info, texts);
    }

    pub fn finish(self) -> Result<Session, Cause> {
        drift::check(std::slice::from_ref(&self.session), false)?;
        if self.sanitised { Err(Cause::Sanitised) } else { Ok(self.session) }
    }

    fn user(&mut self, info: &Value, parts: Vec<Value>) {
        let time = info["time"]["created"].as_i64();
        let (mut typed, mut added) = (Vec::new(), Vec::new());
        for mut part in parts {
            let side = if part["synthetic"] == true { &mut added } else { &mut typed };
            side.extend(self.text_of(&mut part));
        }
        if !typed.is_empty() {
            self.session.push(time, What::Prompt(typed.join("\n")));
        }
        for text in added {
            self.session.push(time, What::Notice(text));
        }
        let deleted = info["summary"].list("diffs").iter().filter(|diff| diff.text("status") == "deleted");
        self.deleted = deleted.map(|diff| path::normalise(diff.text("file"))).collect();
        self.tree = None;
    }

    fn text_of(&mut self, part: &mut Value) -> Option<String> {
        let text = part.take_text(&["text"])?;
        self.sanitised |= text.starts_with("[redacted:") && text.ends_with(']') && !text.contains(char::is_whitespace);
        Some(text)
    }

    /// Gives what the parts say about files, and the time of the last.
    fn assistant(&mut self, info: &Value, parts: Vec<Value>) -> (Step, Option<i64>) {
        let mut time = info["time"]["created"].as_i64();
        let mut step = Step::default();
        self.session.use_model(time, info["modelID"].as_str());
        if let Some(persona) = info.string("agent").or(info.string("mode")).filter(|persona| *persona != self.persona) {
            self.persona.clone_from(&persona);
            self.session.push(time, What::Persona(persona));
        }
        for mut part in parts {
            let kind = part.text("type").to_owned();
            time = part["time"]["end"].as_i64().or(part["state"]["time"]["end"].as_i64()).or(time);
            match kind.as_str() {
                "text" if part["synthetic"] == true || part["ignored"] == true => {}
                "text" | "reasoning" => {
                    let voice = match kind.as_str() {
                        "reasoning" => Voice::Reasoning,
                        _ if info["summary"] == true => Voice::Summary,
                        _ => Voice::Reply,
                    };
                    let text = self.text_of(&mut part).unwrap_or_default();
                    self.session.say(time, voice, text);
                }
                "tool" => self.tool(time, &mut part),
                "step-start" => step.before = step.before.or(part.string("snapshot")),
                "step-finish" => step.after = part.string("snapshot"),
                "patch" => {
                    let files = part.list("files").iter().filter_map(Value::as_str);
                    step.files.extend(files.map(|file| path::resolve(&self.root, file)));
                }
                kind if IGNORED_PARTS.contains(&kind) => continue,
                kind => {
                    self.session.skip(time, kind, part["tool"].is_string() || part["state"].is_object());
                    continue;
                }
            }
            self.session.skipped +=
                part.as_object().map_or(0, |fields| fields.keys().filter(|key| !is_known_in_part(key)).count());
        }
        (step, time)
    }

    fn tool(&mut self, time: Option<i64>, part: &mut Value) {
        let mut state = part.take_value("state");
        let status = match state.text("status") {
            "completed" => Status::Done,
            "error" => Status::Failed,
            "refused" => Status::Refused,
            "pending" | "running" => Status::Unfinished,
            _ => Status::Unknown,
        };
        if self.session.directory.is_empty() {
            self.session.directory = directory_from(&state).unwrap_or_default();
        }
        let output = state.take_text(&["output", "error"]).unwrap_or_default();
        let part = Part {
            tool: part.text("tool").to_owned(),
            input: state.take_value("input"),
            status,
            output,
            metadata: state.take_value("metadata"),
        };
        for mut call in self.tools.calls(part) {
            call.undone = self.undone;
            self.session.call(time, call);
        }
    }

    /// Gives the step's snapshot to the calls from event `first` on.
    fn attach(&mut self, step: Step, first: usize) {
        let previous = std::mem::replace(&mut self.tree, step.after.clone());
        let (Some(before), Some(after)) = (step.before, step.after) else { return };
        // A fast tool can finish before its step's first snapshot is taken.
        let on_time = previous.is_none_or(|tree| tree == before);
        // A project that an outer repository ignores has the empty tree, whatever is done to it.
        let complete = on_time && after != EMPTY_TREE && (before == after || !step.files.is_empty());
        let gone = |file: &str| self.deleted.iter().any(|deleted| path::ends_with(file, deleted));
        let files = step.files.into_iter().map(|file| (gone(&file), file)).map(|(gone, file)| (file, gone)).collect();
        let snapshot = Arc::new(Snapshot { files, complete });
        calls(&mut self.session.events[first..]).for_each(|call| call.snapshot = Some(Arc::clone(&snapshot)));
    }
}

fn calls(events: &mut [Event]) -> impl Iterator<Item = &mut Call> {
    events.iter_mut().filter_map(Event::call_mut)
}

/// A stream names no directory, but a file tool's title is its path relative to the project.
fn directory_from(state: &Value) -> Option<String> {
    let (file, title) = (path::normalise(state["input"].text("filePath")), path::normalise(state.text("title")));
    let directory = file.strip_suffix(&title)?.strip_suffix('/')?;
    (path::is_absolute(directory) && !title.is_empty()).then(|| directory.to_owned())
}
