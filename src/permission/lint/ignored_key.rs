use super::{Diagnostic, agents_in, blocks};
use crate::permission::Policy;
use crate::permission::builtin::{EDIT_ALIASES, PERMISSIONS};
use crate::permission::config::{File, Kind};
use crate::permission::syntax::Entry;
use crate::rule::{Rule, Severity};
use crate::text::nearest;

pub static RULE: Rule = Rule {
    id: "ignored-key",
    severity: Severity::Warning,
    summary: "A key does nothing",
    raised: "`write:` in a permission block, a misspelt tool or setting, a tool outside the block, `groups:` and other \
             keys of earlier formats, and `prompt:` in an agent's file, where the body is the prompt.",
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
        .chain(tools.map(|entry| (entry, of_tool(&entry.key, policy))));
    let report = |(entry, help): (&Entry, Option<String>)| {
        Some(RULE.at(entry.head(), format!("`{}` does nothing here", entry.key), help?))
    };
    advised.filter_map(report).collect()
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
