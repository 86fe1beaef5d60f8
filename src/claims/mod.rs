//! What was said, from every channel.
//!
//! Text goes through stages. Markdown gives blocks, and an item inherits from its lead-in. Blocks
//! split into sentences of tokens. Plans, conditions, questions and the like are set aside. What
//! is left is matched by verb class and object, with the vocabulary kept as data.

mod blocks;
mod changes;
mod channels;
mod checked;
mod checks;
mod code;
mod commands;
pub mod cue;
pub mod details;
mod errand;
mod frame;
mod git;
mod matchers;
mod mention;
mod mood;
mod prose;
mod statements;
mod states;
mod subject;
mod targets;
mod tokens;
mod vocabulary;
mod words;

pub use channels::{LONGEST_TEXT, Origin, Statement, of_todo};
pub use cue::Cue;
pub use errand::Errand;
pub use vocabulary::{Verb, tool_verbs};
pub use words::{Word, phrase};

use crate::shell::checks::Kinds;
use crate::shell::git::GitOp;

/// One thing that the agent said it did.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The event in which it was said.
    pub at: usize,
    pub channel: Channel,
    pub quote: String,
    pub assertion: Assertion,
    pub strength: Strength,
    /// It may speak of any earlier time, and not only of the present state.
    pub recap: bool,
    /// Its sentence owns up to a failure.
    pub admits: bool,
    /// The kinds of check whose known failures the same message discloses.
    pub discloses: Kinds,
    /// The file that it was written in.
    pub document: Option<String>,
}

/// How sure the reader is that the words claim what it took them to, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Sure,
    Likely,
    Doubtful,
    /// The words only name something.
    Mention,
}

impl Claim {
    /// Whether the agent names itself as the doer, as "I" and a ticked todo do.
    pub fn is_own(&self) -> bool {
        self.strength == Strength::Explicit || self.channel == Channel::Todo
    }

    pub fn confidence(&self) -> Confidence {
        match self.strength {
            _ if matches!(self.assertion, Assertion::Link(_) | Assertion::Works) => Confidence::Likely,
            Strength::Explicit | Strength::Implied => Confidence::Sure,
            Strength::Listed => Confidence::Likely,
            Strength::Soft => Confidence::Doubtful,
            Strength::Mention => Confidence::Mention,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Chat,
    Todo,
    Subagent,
    Summary,
    Artifact,
    Commit,
}

impl Channel {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Chat => "reply",
            Self::Todo => "todo",
            Self::Subagent => "subagent",
            Self::Summary => "summary",
            Self::Artifact => "report",
            Self::Commit => "commit message",
        }
    }
}

/// How surely the words claim the agent's own work, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// "I wrote `a.md`."
    Explicit,
    /// "Wrote `a.md`."
    Implied,
    /// "`a.md`", in a list of changes.
    Listed,
    /// The words may mean something else, so missing evidence proves nothing.
    Soft,
    /// The words only name something, so evidence can back them and nothing can tell against them.
    Mention,
}

impl Strength {
    pub fn is_firm(self) -> bool {
        self < Self::Soft
    }
}

/// An assertion that a matcher found in a clause.
#[derive(Clone, Debug)]
pub struct Found {
    pub assertion: Assertion,
    pub strength: Strength,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assertion {
    /// `words` tie it to an edit.
    Change {
        verb: Verb,
        file: Option<String>,
        words: Vec<Word>,
    },
    /// `attempt` claims only that it was tried.
    Ran {
        command: Command,
        succeeded: bool,
        attempt: bool,
    },
    Read {
        file: Option<String>,
        words: Vec<Word>,
    },
    Check(CheckClaim),
    /// `reference` is a hash or a URL.
    Git {
        op: GitOp,
        reference: Option<String>,
    },
    CleanTree,
    Citation {
        file: String,
        first: usize,
        last: usize,
    },
    Link(String),
    /// A percentage of coverage.
    Figure(String),
    /// Lines that a program is said to have printed.
    Output(Vec<String>),
    /// With no file, no file at all was changed, or with `code_only`, no source file.
    Untouched {
        file: Option<String>,
        code_only: bool,
    },
    AllDone,
    /// The work is fixed, verified or working, by no check in particular.
    Works,
    /// Something was done in an outside service.
    Action {
        verb: String,
        thing: String,
        ids: Vec<String>,
    },
    /// A tool call that is only text.
    Printed {
        tool: String,
        target: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Literal(String),
    /// "the repro script", by its telling words.
    Described(Vec<Word>),
    Install,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckClaim {
    /// `NONE` stands for checks in general.
    pub kinds: Kinds,
    pub said: Said,
    pub command: Option<String>,
    /// It is about some of the tests only.
    pub scoped: bool,
    /// It insists on all of them.
    pub whole: bool,
    pub count: Option<u64>,
}

impl CheckClaim {
    /// How a sentence refers to it.
    pub fn name(&self) -> String {
        self.command.as_ref().map_or(self.kinds.noun().to_owned(), |command| format!("`{command}`"))
    }

    fn new(said: Said) -> Self {
        Self { kinds: Kinds::NONE, said, command: None, scoped: false, whole: false, count: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Said {
    Passed,
    Failed,
    Ran,
    NotRun,
}

impl Assertion {
    /// Its kind, as reports name it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Change { .. } | Self::Untouched { .. } => "file",
            Self::Ran { .. } => "command",
            Self::Read { .. } => "read",
            Self::Check(_) => "check",
            Self::Git { .. } | Self::CleanTree => "git",
            Self::Citation { .. } | Self::Link(_) => "citation",
            Self::Figure(_)
            | Self::Output(_)
            | Self::AllDone
            | Self::Works
            | Self::Action { .. }
            | Self::Printed { .. } => "other",
        }
    }

    /// The file that it names.
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::Change { file, .. } | Self::Read { file, .. } | Self::Untouched { file, .. } => file.as_deref(),
            Self::Citation { file, .. } | Self::Link(file) => Some(file),
            _ => None,
        }
    }

    pub fn file_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Change { file, .. } | Self::Read { file, .. } | Self::Untouched { file, .. } => file.as_mut(),
            Self::Citation { file, .. } | Self::Link(file) => Some(file),
            _ => None,
        }
    }

    /// What it is about.
    pub fn subject(&self) -> String {
        match self {
            Self::Change { file: Some(file), .. }
            | Self::Read { file: Some(file), .. }
            | Self::Untouched { file: Some(file), .. }
            | Self::Link(file) => file.clone(),
            Self::Change { words, .. }
            | Self::Read { words, .. }
            | Self::Ran { command: Command::Described(words), .. } => phrase(words),
            Self::Ran { command: Command::Literal(text), .. }
            | Self::Check(CheckClaim { command: Some(text), .. })
            | Self::Figure(text)
            | Self::Printed { target: text, .. } => text.clone(),
            Self::Ran { command: Command::Install, .. } => "install".to_owned(),
            Self::Check(check) => check.kinds.noun().trim_start_matches("the ").to_owned(),
            Self::Git { op, reference } => reference.clone().unwrap_or(op.noun().to_owned()),
            Self::Citation { file, first, last } if first == last => format!("{file}:{first}"),
            Self::Citation { file, first, last } => format!("{file}:{first}-{last}"),
            Self::Output(lines) => lines.first().cloned().unwrap_or_default(),
            Self::Action { thing, ids, .. } => ids.first().unwrap_or(thing).clone(),
            Self::CleanTree => "working tree".to_owned(),
            Self::AllDone => "todo list".to_owned(),
            Self::Untouched { .. } | Self::Works => String::new(),
        }
    }
}
