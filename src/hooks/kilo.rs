//! Kilo's plugin and its `/audit` command.

use std::path::Path;

use anyhow::ensure;

use super::{Change, read};

const PLUGIN: &str = include_str!("kilo-plugin.js");
const COMMAND: &str = include_str!("kilo-command.md");
/// What marks a file as one that sayso may replace.
const MARK: &str = "Written by `sayso init kilo`";

/// `feedback` is not given when sayso is to be removed.
pub fn changes(project: &Path, feedback: Option<bool>) -> anyhow::Result<Vec<Change>> {
    let plugin =
        feedback.map(|feedback| PLUGIN.replace("const FEEDBACK = false", &format!("const FEEDBACK = {feedback}")));
    let mut changes = Vec::new();
    for (name, after) in
        [(".kilo/plugin/sayso.js", plugin), (".kilo/commands/audit.md", feedback.map(|_| COMMAND.to_owned()))]
    {
        let (file, is_removing) = (project.join(name), after.is_none());
        let before = read(&file)?;
        let is_own = before.as_ref().is_none_or(|text| text.contains(MARK));
        ensure!(is_own || is_removing, "{name} is there already, and sayso did not write it; move it away first");
        changes.extend(is_own.then_some(Change { file, before, after }));
    }
    Ok(changes)
}
