//! `sayso.toml`. The comments here are the descriptions in its JSON Schema.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::rule::{Rule, Severity};
use crate::text::nearest;

/// What a project asks of its agents' runs.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "sayso.toml")]
pub struct Settings {
    /// Files that claims and findings are dropped for.
    pub ignore: Vec<Glob>,
    /// A severity for each rule, by its id.
    pub rules: BTreeMap<RuleId, Level>,
    /// The project's own check commands.
    pub checks: Checks,
    /// What a run must have done, and must not have done.
    #[schemars(with = "Vec<Expectation>")]
    pub expect: Vec<Spanned<Expectation>>,
    /// Findings that are known, and do not fail the gate.
    #[schemars(with = "Vec<Acceptance>")]
    pub accept: Vec<Spanned<Acceptance>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Note => Some(Severity::Note),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

/// Commands, by the kind of check that each runs. `*` matches anything.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Checks {
    pub test: Vec<String>,
    pub build: Vec<String>,
    pub lint: Vec<String>,
    pub types: Vec<String>,
    pub format: Vec<String>,
}

/// It applies to every session, unless `agent` or `recording` narrows it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Expectation {
    /// The configured agent whose calls count.
    pub agent: Option<String>,
    /// The traces that it applies to, from the folder of this file.
    pub recording: Option<Glob>,
    /// Do not fail when the agent appears in no session.
    pub optional: bool,
    /// Files that the run must have written.
    pub writes: Vec<Glob>,
    /// Files that must exist, whoever made them.
    pub exists: Vec<Glob>,
    /// Commands that must have run. `*` matches anything.
    pub runs: Vec<String>,
    /// Commands whose last run must have passed.
    pub passes: Vec<String>,
    /// Steps that must come one before the other.
    pub order: Vec<Order>,
    /// Tools that must not be used, by the agent's own names for them.
    pub never_uses: Vec<String>,
    /// The only files that may be changed. An empty list allows none.
    pub writes_only: Option<Vec<Glob>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub first: Act,
    pub then: Act,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
pub enum Act {
    Runs(String),
    Passes(String),
    Writes(Glob),
    Uses(String),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    pub rule: RuleId,
    /// Text that the finding's message or its quote holds.
    pub contains: Filled,
    /// Why it is accepted.
    pub reason: Filled,
    /// The traces that it applies to, from the folder of this file.
    pub recording: Option<Glob>,
    /// Fail when the finding is not raised, as for a recording that shows a failure on purpose.
    #[serde(default)]
    pub required: bool,
}

/// A pattern for paths. `*` stays within a folder, and `**` crosses folders.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Glob(#[schemars(with = "String")] pub GlobMatcher);

impl TryFrom<String> for Glob {
    type Error = globset::Error;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        let pattern = crate::path::normalise(&pattern) + if pattern.ends_with('/') { "/**" } else { "" };
        Ok(Self(GlobBuilder::new(&pattern).literal_separator(true).build()?.compile_matcher()))
    }
}

impl std::fmt::Display for Glob {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0.glob().glob())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(extend("minLength" = 1))]
pub struct Filled(pub String);

impl TryFrom<String> for Filled {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() { Err("this must not be empty") } else { Ok(Self(text)) }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(extend("enum" = crate::gate::rules().map(|rule| rule.id).collect::<Vec<_>>()))]
pub struct RuleId(pub String);

impl RuleId {
    pub fn is(&self, rule: &Rule) -> bool {
        self.0 == rule.id
    }
}

impl TryFrom<String> for RuleId {
    type Error = String;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        match nearest(&id, crate::gate::rules().map(|rule| rule.id)) {
            _ if crate::gate::rules().any(|rule| rule.id == id) => Ok(Self(id)),
            Some(near) => Err(format!("there is no rule `{id}`; did you mean `{near}`?")),
            None => Err(format!("there is no rule `{id}`; `sayso explain` lists them")),
        }
    }
}
