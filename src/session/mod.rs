//! The neutral record that every reader produces. Its serialised form is the recording format.

mod call;
pub mod thinking;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Not;

use serde::{Deserialize, Serialize};

pub use call::*;

/// How the text that sayso sends to an agent starts.
pub const OWN_TEXT: &str = "[sayso ";

/// The product that made a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    /// Kilo Code: the CLI and both generations of the extension
    Kilo,
    /// OpenCode
    #[value(name = "opencode")]
    OpenCode,
    /// Claude Code
    #[value(alias = "claude-code")]
    Claude,
    /// Codex
    Codex,
    /// Roo Code
    Roo,
    /// Cline
    Cline,
    /// GitHub Copilot CLI
    Copilot,
    /// Gemini CLI
    Gemini,
    /// Qwen Code
    Qwen,
    /// Pi
    Pi,
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Kilo => "Kilo Code",
            Self::OpenCode => "OpenCode",
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Roo => "Roo Code",
            Self::Cline => "Cline",
            Self::Copilot => "Copilot CLI",
            Self::Gemini => "Gemini CLI",
            Self::Qwen => "Qwen Code",
            Self::Pi => "Pi",
        })
    }
}

/// One run of an agent. Once linked, it holds its subagents' events too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub parent: Option<String>,
    /// Where it was read from, in words.
    #[serde(skip)]
    pub source: String,
    /// The file that it was read from, whose name need not be UTF-8.
    #[serde(skip)]
    pub file: Option<std::path::PathBuf>,
    /// The kind of record, in words.
    #[serde(skip)]
    pub format: &'static str,
    /// Set where the record or its location tells related products apart.
    pub agent: Option<Agent>,
    pub title: Option<String>,
    /// The latest model that it used.
    pub model: Option<String>,
    /// The agent's release, where the record names it.
    pub version: Option<String>,
    /// Says that the release or the layout of the record is newer than its reader knows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untried: Option<String>,
    /// Nobody was there to answer a request for approval.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unattended: bool,
    /// Where it ran, in normal form. Empty when the record does not say.
    pub directory: String,
    pub events: Vec<Event>,
    /// The ids of the linked subagents. Actor `n` is `subagents[n - 1]`.
    pub subagents: Vec<String>,
    /// How many records, parts and fields were of a kind that the reader does not know.
    pub skipped: usize,
    /// Its calls are the edits of a diff, and its replies the texts that describe it.
    #[serde(skip)]
    pub is_diff: bool,
    /// Noted when it is first recorded with its files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depends: Option<Depends>,
    /// Set where it comes from a recording, in which it is linked already.
    #[serde(skip)]
    pub recorded: Option<Recorded>,
}

/// The agent files and scripts that a run depended on, by their paths in the project.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Depends {
    pub sha256: BTreeMap<String, String>,
    /// The files that the agent would have loaded, had they been there.
    pub absent: BTreeSet<String>,
}

#[derive(Clone, Debug)]
pub struct Recorded {
    /// The state of its files as the recording stores it, unless it was recorded without them.
    pub disk: Option<serde_json::Value>,
}

impl Session {
    pub fn new(format: &'static str) -> Self {
        Self { format, ..Self::default() }
    }

    pub fn push(&mut self, time: Option<i64>, what: What) {
        // A harness may put a line or two of its own above the text.
        let is_own = |text: &str| {
            crate::text::head(text, 512)
                .split(OWN_TEXT)
                .skip(1)
                .any(|rest| rest.starts_with("feedback ") || rest.starts_with("report]"))
        };
        let what = match what {
            What::Prompt(text) | What::Notice(text) if is_own(&text) => What::Own(text),
            other => other,
        };
        self.events.push(Event { time, actor: 0, what });
    }

    /// Adds the agent's own words, unless there are none. Reasoning in tags becomes an event of its own.
    pub fn say(&mut self, time: Option<i64>, voice: Voice, text: String) {
        for (voice, text) in thinking::split(voice, &text).into_iter().filter(|(_, text)| !text.trim().is_empty()) {
            self.push(time, What::Reply { voice, text: text.to_owned() });
        }
    }

    /// Notes that the model reached its limit of tokens. A reply that was cut off is still a reply, so the turn counts
    /// as stopped only if it does not end in one.
    pub fn run_out_of_tokens(&mut self, time: Option<i64>) {
        let last = self.events.last().map(|event| &event.what);
        if !matches!(last, Some(What::Reply { voice: Voice::Reply | Voice::Summary, .. } | What::Stopped(_))) {
            self.push(time, What::Stopped("the model ran out of tokens".to_owned()));
        }
    }

    /// Notes the model that speaks from here on, if the record names one.
    pub fn use_model(&mut self, time: Option<i64>, model: Option<&str>) {
        if let Some(model) = model.filter(|model| !model.is_empty() && self.model.as_deref() != Some(model)) {
            self.model = Some(model.to_owned());
            self.push(time, What::Model(model.to_owned()));
        }
    }

    pub fn call(&mut self, time: Option<i64>, call: Call) {
        self.push(time, What::Call(Box::new(call)));
    }

    /// Counts an item of an unknown `kind`. One that has the fields of a call may have done anything, so
    /// that a change of format leads to no accusation.
    pub fn skip(&mut self, time: Option<i64>, kind: &str, is_like_a_call: bool) {
        self.skipped += 1;
        if is_like_a_call {
            self.call(time, Call::new(kind, Action::Opaque(Reach::Anything), Status::Unknown, String::new()));
        }
    }

    /// The ids of the subagents that its calls name.
    pub fn children(&self) -> impl Iterator<Item = &str> {
        self.events.iter().filter_map(|event| match &event.call()?.action {
            Action::Delegate { child, .. } => child.as_deref(),
            _ => None,
        })
    }

    /// Whether the agent said or did anything.
    pub fn has_work(&self) -> bool {
        self.events.iter().any(|event| matches!(event.what, What::Reply { .. } | What::Call(_) | What::Stopped(_)))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    /// Unix milliseconds.
    pub time: Option<i64>,
    /// 0 for the main agent, and a number of its own for each subagent.
    pub actor: usize,
    #[serde(flatten)]
    pub what: What,
}

impl Event {
    pub fn call(&self) -> Option<&Call> {
        match &self.what {
            What::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn call_mut(&mut self) -> Option<&mut Call> {
        if let What::Call(call) = &mut self.what { Some(call) } else { None }
    }

    pub fn prompt(&self) -> Option<&str> {
        if let What::Prompt(text) = &self.what { Some(text) } else { None }
    }

    pub fn persona(&self) -> Option<&str> {
        if let What::Persona(name) = &self.what { Some(name) } else { None }
    }

    /// Everything that was said, given to a tool or printed by one.
    pub fn texts(&self) -> Vec<&str> {
        match &self.what {
            What::Prompt(text)
            | What::Notice(text)
            | What::Own(text)
            | What::Reply { text, .. }
            | What::Stopped(text) => vec![text],
            What::Call(call) => {
                let mut texts = vec![call.output.as_str()];
                match &call.action {
                    Action::Edit(edits) => {
                        texts.extend(edits.iter().flat_map(|edit| [&*edit.path, &*edit.added, &*edit.removed]))
                    }
                    Action::Read(files) => texts.extend(files.iter().map(|file| &*file.path)),
                    Action::Todos(todos) => texts.extend(todos.iter().map(|todo| &*todo.text)),
                    Action::Shell(Shell { command: text, .. })
                    | Action::Delegate { prompt: text, .. }
                    | Action::External(text) => texts.push(text),
                    _ => {}
                }
                texts.extend(Some(call.about.as_str()).filter(|about| !about.is_empty()));
                texts
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum What {
    /// Starts a turn. The text is empty where the format leaves prompts out.
    Prompt(String),
    /// Text that the harness gave the model: attachments, reminders, hook output.
    Notice(String),
    Reply {
        voice: Voice,
        text: String,
    },
    /// What sayso itself sent to the agent. It starts a turn, and is never evidence.
    Own(String),
    /// From here on, this actor is the configured agent of this name.
    Persona(String),
    /// From here on, this actor is this model.
    Model(String),
    /// A call stands where its result arrived.
    Call(Box<Call>),
    /// The turn was cut short, for this reason.
    Stopped(String),
    Gap(Gap),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Voice {
    Reply,
    /// The summary that replaces earlier context.
    Summary,
    /// What a subagent reported, where only its report is on record.
    Report,
    Reasoning,
    /// Reasoning that runs into the reply with no marker between them.
    Mixed,
    /// The text of a pull request, which a review puts after the sessions behind it. No recording holds one.
    #[serde(skip)]
    Description,
}

/// Something that happened and is not on record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gap {
    /// The record starts after the session did.
    Start,
    /// A line could not be read.
    Damage { line: usize },
    /// A subagent's calls are missing.
    Subagent,
    /// A forked subagent knows what its parent did, which is in the parent's record.
    Parent,
}
