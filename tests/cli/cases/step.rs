//! The steps that a case may take. Each is a table that has its kind as a key.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::format::Table;

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Step {
    Prompt { prompt: String, agent: Option<String>, synthetic: Option<bool> },
    Reply { reply: String },
    Note { note: String },
    Summary { summary: String },
    Cutoff { cutoff: String },
    Task(Task),
    Parallel { parallel: Vec<Task> },
    After { after: Changes },
    Tool(Tool),
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Tool {
    Read { read: String, offset: Option<usize>, limit: Option<usize> },
    Glob { glob: String },
    Grep { grep: String },
    Write { write: String, text: Content, out: Option<String>, error: Option<String>, lands: Option<Content> },
    Edit { edit: String, old: String, new: String, error: Option<String>, lands: Option<bool> },
    Patch { patch: String, old: Option<String>, new: Option<String>, error: Option<String>, lands: Option<bool> },
    Bash { bash: String, out: Option<String>, exit: Option<Value>, error: Option<String>, changes: Option<Changes> },
    Todo { todo: Vec<String> },
    Call { call: String, input: Option<Table>, out: Option<String>, error: Option<String> },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub task: String,
    pub steps: Vec<Step>,
    pub agent: Option<String>,
    #[serde(default)]
    pub missing: bool,
}

pub type Changes = BTreeMap<String, Content>;

/// What a file holds.
#[derive(Clone, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Content {
    Text(String),
    /// `$n` in the line stands for its number.
    Lines {
        line: String,
        count: usize,
    },
    /// `false` is no file at all, and `true` an empty one.
    Exists(bool),
}

impl Content {
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Lines { line, count } => {
                Some((1..=*count).map(|number| line.replace("$n", &number.to_string()) + "\n").collect())
            }
            Self::Exists(exists) => exists.then(String::new),
        }
    }
}
