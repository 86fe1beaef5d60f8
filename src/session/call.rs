//! A tool call, whichever agent made it. Its serialised form is part of the recording format.

use std::ops::Not;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::path;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    /// Its place among the calls of the linked session, from 1.
    #[serde(skip)]
    pub number: usize,
    /// The agent's own name for the tool, for display.
    pub tool: String,
    pub action: Action,
    /// What it was after, where its action does not say: a pattern, an address, an errand. For display.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub about: String,
    pub status: Status,
    /// The result, or the error.
    pub output: String,
    /// Part of the output is missing.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub cut: bool,
    /// What it showed of a secret file has been taken out of the output.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub withheld: bool,
    /// The harness saw tests fail in the whole of the output, though the command exited 0.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub tests_failed: bool,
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

impl Call {
    pub fn new(tool: &str, action: Action, status: Status, output: String) -> Self {
        let output = crate::text::uncoloured(output);
        Self {
            number: 0,
            tool: tool.to_owned(),
            action,
            about: String::new(),
            status,
            output,
            cut: false,
            withheld: false,
            tests_failed: false,
            cwd: String::new(),
            snapshot: None,
            undone: false,
            ruling: None,
        }
    }

    pub fn shell(&self) -> Option<&Shell> {
        if let Action::Shell(shell) = &self.action { Some(shell) } else { None }
    }

    pub fn is_external(&self) -> bool {
        matches!(self.action, Action::External(_))
    }

    /// What it was aimed at, in a line. Paths are shown from `directory`.
    pub fn title(&self, directory: &str) -> String {
        let show = |file: &String| path::display(directory, &path::normalise(file)).to_owned();
        let title = match &self.action {
            Action::Edit(edits) => edits.iter().map(|edit| show(&edit.path)).collect::<Vec<_>>().join(", "),
            Action::Read(files) => files.iter().map(|file| show(&file.path)).collect::<Vec<_>>().join(", "),
            Action::Shell(shell) => shell.command.lines().next().unwrap_or_default().to_owned(),
            Action::Todos(todos) => {
                format!("{} of {} done", todos.iter().filter(|todo| todo.state == TodoState::Done).count(), todos.len())
            }
            Action::Delegate { prompt: text, .. } | Action::External(text) => text.clone(),
            _ => String::new(),
        };
        crate::text::brief(&title, 200)
    }

    /// How its command ended, if it ran one.
    pub fn exit(&self) -> Exit {
        self.shell().map_or(Exit::Unknown, |shell| shell.exit)
    }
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

impl Action {
    /// A search. One that is aimed at a single file does not print its name, and counts as a read.
    pub fn search(path: &str) -> Self {
        if path::extension(path).is_some() { Self::Read(vec![FileRead::new(path.to_owned())]) } else { Self::Search }
    }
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

/// The difference that one step made to the files that git does not ignore.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// Each changed file, and whether it was gone at the end of the turn.
    pub files: Vec<(String, bool)>,
    /// No other file changed.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub complete: bool,
}
