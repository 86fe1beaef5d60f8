//! Checks on a project's agents and configuration: a file for each kind, and the one list of rules.

mod broken;
mod dead_pattern;
pub mod fix;
mod ignored_key;
mod instructions;
mod layout;
mod open_tools;
mod overrides;
mod shadowed;
mod templates;

use super::config::{File, Kind};
use super::syntax::{Entry, Value};
use super::{Config, Place};
use crate::rule::{Rule, Severity};

pub static ALL: &[&Rule] = &[
    &shadowed::RULE,
    &dead_pattern::RULE,
    &broken::AGENT,
    &broken::CONFIG,
    &ignored_key::RULE,
    &open_tools::RULE,
    &instructions::MISSING,
    &templates::RULE,
    &instructions::BLOCKED,
    &layout::MODES,
    &layout::MISPLACED,
    &overrides::IGNORE,
    &overrides::CONFIG,
    &layout::COMMAND,
    &layout::PLACEHOLDER,
];

pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    /// The place at fault and then any related ones, each with a label that may be empty.
    pub marks: Vec<(Place, String)>,
    pub help: String,
}

impl Rule {
    fn at(&'static self, place: Place, message: String, help: impl Into<String>) -> Diagnostic {
        Diagnostic {
            rule: self,
            severity: self.severity,
            message,
            marks: vec![(place, String::new())],
            help: help.into(),
        }
    }
}

impl Diagnostic {
    pub fn place(&self) -> &Place {
        &self.marks[0].0
    }

    fn also(mut self, place: Place, label: impl Into<String>) -> Self {
        self.marks.push((place, label.into()));
        self
    }
}

/// What is wrong with the project's own files, in the order of their names and lines, and notes last.
pub fn check(config: &Config) -> Vec<Diagnostic> {
    let policy = config.policy();
    let mut found = Vec::new();
    for file in &config.files {
        found.extend(broken::check(file).into_iter().chain(broken::under_agents(file)));
        found.extend(ignored_key::check(file, &policy));
        for block in blocks(file.kind, &file.settings) {
            found.extend(shadowed::check(&block.value));
            found.extend(dead_pattern::check(&block.value));
        }
    }
    found.extend(shadowed::by_merging(config));
    found.extend(open_tools::check(config, &policy));
    found.extend(instructions::check(config, &policy));
    found.extend(templates::check(config));
    found.extend(overrides::check(config, &policy));
    found.extend(layout::check(config));

    found.retain(|diagnostic| diagnostic.place().source.in_project);
    let key = |diagnostic: &Diagnostic| {
        (diagnostic.place().source.name.clone(), diagnostic.place().span.start, diagnostic.message.clone())
    };
    found.sort_by_cached_key(key);
    found.dedup_by_key(|diagnostic| key(diagnostic));
    found.sort_by_key(|diagnostic| diagnostic.severity == Severity::Note);
    found
}

/// The settings of each agent that a file defines.
fn agents_in(kind: Kind, settings: &Value) -> Vec<&Value> {
    match kind {
        Kind::Agent => vec![settings],
        Kind::Config => {
            ["agent", "mode"].iter().flat_map(|key| settings.get(key).entries()).map(|agent| &agent.value).collect()
        }
        Kind::Modes | Kind::Ignore => Vec::new(),
    }
}

/// The permission blocks of a file.
fn blocks(kind: Kind, settings: &Value) -> Vec<&Entry> {
    let holders = agents_in(kind, settings).into_iter().chain((kind == Kind::Config).then_some(settings));
    holders.filter_map(|holder| holder.entry("permission")).collect()
}

/// The project's files that Kilo takes.
fn loaded(config: &Config) -> impl Iterator<Item = &File> {
    config.files.iter().filter(|file| file.source.in_project && file.fault.is_none())
}

#[cfg(any(test, fuzzing))]
pub fn exercise(text: &str) {
    crate::claims::orders::instructions(text).iter().for_each(|order| _ = order.script());
    [Kind::Agent, Kind::Config].into_iter().for_each(|kind| drop(fix::fixed(kind, text)));
}
