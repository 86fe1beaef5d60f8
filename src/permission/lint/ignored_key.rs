use super::{Diagnostic, agents_in, blocks};
use crate::permission::builtin::{EDIT_ALIASES, PERMISSIONS};
use crate::permission::config::{File, Kind};
use crate::permission::syntax::Entry;
use crate::permission::{Policy, respelt};
use crate::rule::{Rule, Severity};
use crate::text::nearest;

pub static RULE: Rule = Rule {
    id: "ignored-key",
    severity: Severity::Warning,
    summary: "A key does nothing",
    raised: "`write:` in a permission block, a misspelt tool or setting, a tool outside the block, `groups:` and other \
             keys of earlier formats, and `prompt:` in an agent's file, where the body is the prompt. Under `agents`, \
             Kilo reads no `permission`.",
    spared: "An unknown name that is like no known one, since it may be a plugin's tool or an option for the model's \
             provider.",
    advice: "Use the key that the finding names.",
};

const SETTINGS: &[&str] = &[
    "name", "model", "variant", "prompt", "description", "temperature", "top_p", "mode", "displayName", "source",
    "hidden", "color", "steps", "maxSteps", "options", "permission", "disable", "tools", "requirements",
];

pub fn check(file: &File, policy: &Policy) -> Vec<Diagnostic> {
    let agents = agents_in(file.kind, &file.settings).into_iter().flat_map(|agent| agent.entries());
    let top = file.settings.entries().iter().filter(|_| file.kind == Kind::Config);
    let tools = blocks(file.kind, &file.settings).into_iter().flat_map(|block| block.value.entries());
    let advised = agents
        .map(|entry| (entry, of_agent(&entry.key, file.kind)))
        .chain(top.map(|entry| (entry, instead(nearest(&entry.key, ["permission"])))))
        .chain(under_agents(file))
        .chain(tools.map(|entry| (entry, of_tool(&entry.key, policy))));
    let report = |(entry, help): (&Entry, Option<String>)| {
        Some(RULE.at(entry.head(), format!("`{}` does nothing here", entry.key), help?))
    };
    // In a configuration, `permissions` does more than nothing, and has a finding of its own.
    let is_fatal = |entry: &Entry| file.kind == Kind::Config && entry.key == "permissions";
    advised.filter(|(entry, _)| !is_fatal(entry)).filter_map(report).collect()
}

/// What is under `agents`, where Kilo takes only a few settings and no rules.
fn under_agents(file: &File) -> Vec<(&Entry, Option<String>)> {
    let mut found = Vec::new();
    for agent in file.settings.get("agents").entries().iter().filter(|_| file.kind == Kind::Config) {
        if file.settings.get("agent").entry(&agent.key).is_some_and(|taken| taken.place.span != agent.place.span) {
            found.push((agent, Some("the agent of that name under `agent` wins".to_owned())));
            continue;
        }
        let advice = |key: &str| match respelt::AGENT.iter().find(|(new, old)| *new == key || *old == key) {
            Some((new, _)) => instead(Some(*new).filter(|new| *new != key)),
            None => Some("move the agent from `agents` to `agent`, where Kilo reads more".to_owned()),
        };
        found.extend(agent.value.entries().iter().map(|entry| (entry, advice(&entry.key))));
    }
    found
}

fn instead(key: Option<&str>) -> Option<String> {
    key.map(|key| format!("Kilo reads `{key}`"))
}

fn of_agent(key: &str, kind: Kind) -> Option<String> {
    match key {
        "prompt" | "roleDefinition" | "customInstructions" if kind == Kind::Agent => {
            Some("the body of the file is the prompt".to_owned())
        }
        _ if SETTINGS.contains(&key) => None,
        "groups" | "allowed-tools" | "allowedTools" | "disallowedTools" => instead(Some("permission")),
        _ if PERMISSIONS.contains(&key) || EDIT_ALIASES.contains(&key) => {
            Some("indent it under `permission`".to_owned())
        }
        _ => instead(nearest(key, SETTINGS.iter().copied())),
    }
}

fn of_tool(key: &str, policy: &Policy) -> Option<String> {
    match key {
        _ if PERMISSIONS.contains(&key) || key.contains(['*', '?']) => None,
        _ if EDIT_ALIASES.contains(&key) => Some("write, edit and apply_patch all ask for `edit`".to_owned()),
        _ if policy.servers.iter().any(|server| server == key) => {
            Some(format!("for that server's tools, write \"{key}_*\""))
        }
        _ if policy.servers.iter().any(|server| key.starts_with(&format!("{server}_"))) => None,
        "mcp" => Some("an MCP tool asks for <server>_<tool>, so write \"<server>_*\"".to_owned()),
        "shell" | "command" | "execute_command" | "terminal" => instead(Some("bash")),
        "write_to_file" | "apply_diff" => instead(Some("edit")),
        "read_file" => instead(Some("read")),
        "fetch" | "browser" => instead(Some("webfetch")),
        "new_task" => instead(Some("task")),
        _ => instead(nearest(key, PERMISSIONS.iter().copied())),
    }
}
