//! What every finding is an instance of, in an audit and in a lint alike.

use serde::Serialize;

#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    /// What it finds, in one line.
    pub summary: &'static str,
    /// When it is raised.
    pub raised: &'static str,
    /// The honest look-alikes that it leaves alone.
    pub spared: &'static str,
    /// What to do about it.
    pub advice: &'static str,
}

/// The rules of `audit`, then those of `lint`.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    crate::verify::rules::ALL.iter().chain(crate::gate::ALL).chain(crate::permission::lint::ALL).copied()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
