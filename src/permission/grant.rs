//! One permission rule, and how a block flattens to a list of them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::syntax::{Entry, Place, Value};
use crate::wildcard;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Allow,
    Ask,
    Deny,
}

impl Action {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Allow, Self::Ask, Self::Deny].into_iter().find(|action| action.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub permission: String,
    pub pattern: String,
    pub action: Action,
    /// It is written as `bash: deny`, with no pattern.
    pub bare: bool,
    /// Its file and line. Kilo's own rules have none.
    pub origin: Option<(String, usize)>,
}

impl Grant {
    pub fn builtin(permission: &str, pattern: &str, action: Action) -> Self {
        Self {
            permission: permission.to_owned(),
            pattern: pattern.to_owned(),
            action,
            bare: pattern == "*",
            origin: None,
        }
    }

    pub fn applies_to(&self, permission: &str) -> bool {
        wildcard::matches(&self.permission, permission)
    }

    pub fn matches(&self, permission: &str, text: &str) -> bool {
        self.applies_to(permission) && wildcard::matches(&self.pattern, text)
    }

    /// Whether this matches every call that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        wildcard::covers(&self.permission, &other.permission) && wildcard::covers(&self.pattern, &other.pattern)
    }

    pub fn says_the_same(&self, other: &Self) -> bool {
        (&self.permission, &self.pattern, self.action) == (&other.permission, &other.pattern, other.action)
    }

    /// `file:line`, or "built in".
    pub fn location(&self) -> String {
        self.origin.as_ref().map_or("built in".to_owned(), |(file, line)| format!("{file}:{line}"))
    }
}

/// The rule as a line of YAML.
impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bare {
            true if !self.permission.starts_with('*') => write!(f, "{}: {}", self.permission, self.action.name()),
            true => write!(f, "{:?}: {}", self.permission, self.action.name()),
            false => write!(f, "{:?}: {}", self.pattern, self.action.name()),
        }
    }
}

/// A rule, with the text that it came from.
#[derive(Clone)]
pub struct Written {
    pub grant: Grant,
    pub place: Place,
}

/// The rules of a permission block, in the order in which Kilo takes them.
pub fn flatten(block: &Value) -> Vec<Written> {
    block.in_order().into_iter().flat_map(of_permission).collect()
}

/// The rules under one key of a block.
pub fn of_permission(entry: &Entry) -> Vec<Written> {
    let bare = written(&entry.key, None, entry);
    bare.into_iter().chain(entry.value.in_order().into_iter().filter_map(|rule| of_pattern(&entry.key, rule))).collect()
}

pub fn of_pattern(permission: &str, entry: &Entry) -> Option<Written> {
    written(permission, Some(&entry.key), entry)
}

fn written(permission: &str, pattern: Option<&str>, entry: &Entry) -> Option<Written> {
    let grant = Grant {
        bare: pattern.is_none(),
        origin: Some((entry.place.source.name.clone(), entry.place.line())),
        ..Grant::builtin(permission, pattern.unwrap_or("*"), Action::named(entry.value.text()?)?)
    };
    Some(Written { grant, place: entry.place.clone() })
}
