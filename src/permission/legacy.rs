//! The earlier extension's files, as Kilo converts them.

use std::sync::Arc;

use super::syntax::{Entry, Place, Source, Value};

/// Modes that Kilo's own agents replace.
const REPLACED: &[&str] = &["code", "build", "architect", "ask", "debug", "orchestrator"];

fn action(name: &str) -> Value {
    Value::Text(name.to_owned())
}

/// The settings that the `.kilocodeignore` files stand for.
pub fn ignored(files: &[Arc<Source>]) -> Value {
    let mut lines: Vec<Place> = Vec::new();
    for source in files {
        let starts = [0].into_iter().chain(source.text.match_indices('\n').map(|(at, _)| at + 1));
        lines.extend(starts.map(|at| source.line_at(at)));
    }
    lines.retain(|line| !line.text().trim().is_empty() && !line.text().trim().starts_with('#'));
    lines.sort_by_key(|line| line.text().trim().starts_with('!'));
    let Some(first) = lines.first() else { return Value::Null };
    let mut rules = Value::of("*", action("allow"), &first.source.at(0..0));
    for line in &lines {
        let text = line.text().trim();
        let (pattern, what) = text.strip_prefix('!').map_or((text, "deny"), |pattern| (pattern, "allow"));
        let pattern = if pattern.ends_with('/') { format!("{pattern}*") } else { pattern.to_owned() };
        let pattern = pattern.strip_prefix('/').unwrap_or(&pattern).replace("**/", "*");
        let pattern = pattern.strip_suffix("/**").map_or(pattern.clone(), |folder| format!("{folder}/*"));
        rules.set(Entry::new(&pattern, action(what), line));
    }
    let block = ["read", "edit"].map(|permission| Entry::new(permission, rules.clone(), first));
    Value::of("permission", Value::Map(block.into()), first)
}

/// The agents that a `.kilocodemodes` file stands for.
pub fn modes(file: &Value) -> Vec<Entry> {
    let agent = |mode: &Entry| {
        let slug = mode.value.entry("slug")?;
        let name = slug.value.text().filter(|name| !REPLACED.contains(name))?;
        Some(Entry::new(name, Value::of("permission", block(mode.value.entry("groups")?), &slug.place), &slug.place))
    };
    file.get("customModes").items().iter().filter_map(agent).collect()
}

fn block(groups: &Entry) -> Value {
    let mut block = Value::Null;
    for group in groups.value.items() {
        let Some(name) = group.value.items().first().unwrap_or(group).value.text() else { continue };
        let limit = group.value.items().get(1).and_then(|options| options.value.entry("fileRegex"));
        let value = match limit.and_then(|limit| Some((limit.value.text()?, &limit.place))) {
            Some((pattern, place)) => {
                Value::Map(vec![Entry::new(pattern, action("allow"), place), Entry::new("*", action("deny"), place)])
            }
            None => action("allow"),
        };
        block.set(Entry::new(if matches!(name, "browser" | "command") { "bash" } else { name }, value, &group.head()));
    }
    for permission in ["read", "edit", "bash", "mcp"] {
        if block.entry(permission).is_none() {
            block.set(Entry::new(permission, action("deny"), &groups.head()));
        }
    }
    block
}
