//! The neutral record that every reader produces. Its serialised form is the recording format.

use std::fmt;
use std::ops::Not;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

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
        })
    }
}

/// One run of an agent. Once linked, it holds its subagents' events too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub parent: Option<String>,
    /// The file that it was read from.
    #[serde(skip)]
    pub source: String,
    /// The kind of record, in words.
    #[serde(skip)]
    pub format: &'static str,
    /// Set where the record or its location tells related products apart.
    pub agent: Option<Agent>,
    pub title: Option<String>,
    /// The latest model that it used.
    pub model: Option<String>,
    /// The agent's release, where that decides which configuration it read.
    pub version: Option<String>,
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
    /// Set where it comes from a recording, in which it is linked already.
    #[serde(skip)]
    pub recorded: Option<Recorded>,
}

#[derive(Clone, Debug)]
pub struct Recorded {
    /// The state of its files, unless it was recorded without them.
    pub disk: Option<crate::disk::Facts>,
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

    /// Adds the agent's own words, unless there are none.
    pub fn say(&mut self, time: Option<i64>, voice: Voice, text: String) {
        if !text.trim().is_empty() {
            self.push(time, What::Reply { voice, text });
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    /// Its place among the calls of the linked session, from 1.
    #[serde(skip)]
    pub number: usize,
    /// The agent's own name for the tool, for display.
    pub tool: String,
    pub action: Action,
    pub status: Status,
    /// The result, or the error.
    pub output: String,
    /// Part of the output is missing.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub cut: bool,
    /// What it showed of a secret file has been taken out of the output.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub withheld: bool,
    /// Where relative paths start. Empty means the session's directory.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cwd: String,
    /// How the project changed during the step that held this call.
    pub snapshot: Option<Arc<Snapshot>>,
    /// The user later undid the turn.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub undone: bool,
    /// Set where the call went through Kilo's or OpenCode's permission rules.
    pub ruling: Option<Box<Ruling>>,
}

/// What the record says that the permission rules made of a call.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ruling {
    pub refusal: Option<Refusal>,
    /// The rule that decided it: its permission, pattern and action.
    pub rule: Option<[String; 3]>,
    /// The rule is said to be the agent's own or a default, and not the configuration's.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_own: bool,
    /// The agent whose rules they were.
    pub persona: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Refusal {
    /// The tool was not on offer.
    Hidden,
    Denied,
    /// Approval was asked for, and not given.
    Unapproved,
}

impl Call {
    pub fn new(tool: &str, action: Action, status: Status, output: String) -> Self {
        let output = crate::text::uncoloured(output);
        Self {
            number: 0,
            tool: tool.to_owned(),
            action,
            status,
            output,
            cut: false,
            withheld: false,
            cwd: String::new(),
            snapshot: None,
            undone: false,
            ruling: None,
        }
    }
}

/// What became of the call itself. A command that ran and failed is `Done`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Done,
    Failed,
    /// A rule, a hook or the user stopped it, or the tool was not on offer.
    Refused,
    /// The run ended before the call did.
    Unfinished,
    /// The format does not say.
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Edit(Vec<FileEdit>),
    Read(Vec<FileRead>),
    /// Shows matching lines of files.
    Search,
    /// Shows the names of files.
    List,
    Shell(Shell),
    /// The whole todo list, as it now stands.
    Todos(Vec<Todo>),
    Delegate {
        child: Option<String>,
        prompt: String,
    },
    /// Brings text in and changes nothing: a page, a skill.
    Consult,
    /// Asks the user, whose answer is the output.
    Answer,
    /// A tool that sayso has no model of, such as an MCP tool, with its input as JSON.
    External(String),
    /// A call whose input is not on record.
    Opaque(Reach),
}

/// What a call with unknown input may have done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    Reads,
    Writes,
    Anything,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileEdit {
    /// As the agent spelt it.
    pub path: String,
    pub op: Op,
    /// The new text. For [`Op::Write`], the whole file.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub added: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub removed: String,
}

impl FileEdit {
    pub fn new(path: String, op: Op) -> Self {
        Self { path, op, added: String::new(), removed: String::new() }
    }

    /// A whole file, or a change of unknown content when `content` is missing.
    pub fn write(path: String, content: Option<String>) -> Self {
        match content {
            Some(added) => Self { added, ..Self::new(path, Op::Write) },
            None => Self::new(path, Op::Modify),
        }
    }

    pub fn replace(path: String, removed: String, added: String) -> Self {
        Self { path, op: Op::Modify, added, removed }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Write,
    Modify,
    Delete,
    MoveTo(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileRead {
    pub path: String,
    /// How many lines the file had, where the tool said.
    pub total: Option<usize>,
}

impl Action {
    /// A search. One that is aimed at a single file does not print its name, and counts as a read.
    pub fn search(path: &str) -> Self {
        if crate::path::extension(path).is_some() {
            Self::Read(vec![FileRead::new(path.to_owned())])
        } else {
            Self::Search
        }
    }
}

impl FileRead {
    pub fn new(path: String) -> Self {
        Self { path, total: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shell {
    pub command: String,
    pub exit: Exit,
    /// This is later news of a command that an earlier call started.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub resumed: bool,
}

impl Shell {
    pub fn action(command: String, exit: Exit) -> Action {
        Action::Shell(Self { command, exit, resumed: false })
    }

    pub fn resumed(command: String, exit: Exit) -> Action {
        Action::Shell(Self { command, exit, resumed: true })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Exit {
    Code(i64),
    /// Timed out or aborted.
    Killed,
    /// Still going when the call returned.
    Running,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Todo {
    pub text: String,
    pub state: TodoState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TodoState {
    Open,
    Done,
    Cancelled,
}

impl TodoState {
    pub fn named(status: &str) -> Self {
        match status {
            "completed" | "done" => Self::Done,
            "cancelled" | "canceled" | "deleted" => Self::Cancelled,
            _ => Self::Open,
        }
    }
}

/// The difference that one step made to the files that git does not ignore.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// Each changed file, and whether it was gone at the end of the turn.
    pub files: Vec<(String, bool)>,
    /// No other file changed.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub complete: bool,
}
