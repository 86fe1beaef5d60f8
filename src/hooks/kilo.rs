//! Kilo's plugin and its `/audit` command.

use std::path::Path;

use anyhow::ensure;

use super::{Change, Plan, read};

const PLUGIN: &str = include_str!("kilo-plugin.js");
const COMMAND: &str = include_str!("kilo-command.md");
/// What marks a file as one that sayso may replace.
const MARK: &str = "Written by `sayso init kilo`";

/// `feedback` is not given when sayso is to be removed.
pub fn plan(project: &Path, feedback: Option<bool>) -> anyhow::Result<Plan> {
    let mut plan = Plan::default();
    for (name, template) in [(".kilo/plugin/sayso.js", PLUGIN), (".kilo/commands/audit.md", COMMAND)] {
        let content = |feedback| template.replace("const FEEDBACK = false", &format!("const FEEDBACK = {feedback}"));
        let (file, after) = (project.join(name), feedback.map(content));
        let before = read(&file)?;
        let is_own = before.as_ref().is_none_or(|text| text.contains(MARK));
        ensure!(is_own || after.is_none(), "{name} is there already, and sayso did not write it; move it away first");
        // Git may have changed the line endings, and releases word the marked line differently. Neither is an edit.
        let body = |text: &str| text.lines().filter(|line| !line.contains(MARK)).collect::<Vec<_>>().join("\n");
        let is_as_written = before
            .as_ref()
            .is_none_or(|text| is_own && [false, true].iter().any(|&on| body(text) == body(&content(on))));
        ensure!(is_as_written || after.is_none(), "{name} has been changed since init wrote it; move it away first");
        if after.is_some() || (is_as_written && !file.is_symlink()) {
            plan.changes.push(Change { file, before, after });
        } else if is_own {
            plan.kept.push(file);
        }
    }
    Ok(plan)
}
