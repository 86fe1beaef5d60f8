//! One file undoing what another sets.

use super::{Diagnostic, loaded};
use crate::permission::config::{File, Kind};
use crate::permission::grant::{Written, flatten};
use crate::permission::syntax::{Entry, Value};
use crate::permission::{Action, Config, Policy};
use crate::rule::{Rule, Severity};
use crate::text::listed;

pub static IGNORE: Rule = Rule {
    id: "overridden-ignore",
    severity: Severity::Warning,
    summary: "An agent's own rule undoes an entry of `.kilocodeignore`",
    raised: "The entries become denials that come before every agent's block, so a plain `read: allow` or `edit: \
             allow` there beats them all.",
    spared: "A rule that covers none of the entries, and one that is followed by a denial of its own.",
    advice: "Remove the rule, since reading and editing are allowed by default, or repeat the entries after it. `bash` \
             is never covered.",
};

pub static CONFIG: Rule = Rule {
    id: "overridden-config",
    severity: Severity::Warning,
    summary: "A file in `.kilo/` overrides what the root configuration sets",
    raised: "Both files set one key to different values. The one in `.kilo/` or `.kilocode/` is read later, and wins.",
    spared: "Keys that only one of them sets, and equal values.",
    advice: "Keep the setting in one of the two files.",
};

pub fn check(config: &Config, policy: &Policy) -> Vec<Diagnostic> {
    let mut found = ignores(config, policy);
    let files: Vec<&File> = loaded(config).filter(|file| file.kind == Kind::Config).collect();
    for (place, root) in files.iter().enumerate() {
        let is_inside =
            |file: &&&File| file.source.path.parent().and_then(|folder| folder.parent()) == root.source.path.parent();
        let in_folder =
            |file: &&&File| config.places.project_folders().any(|folder| file.source.path.starts_with(folder));
        for later in files[place + 1..].iter().filter(is_inside).filter(in_folder) {
            differences(&root.settings, &later.settings, "", &mut found);
        }
    }
    found
}

fn ignores(config: &Config, policy: &Policy) -> Vec<Diagnostic> {
    let mut entries = config.shared();
    entries.retain(|entry| entry.grant.action == Action::Deny && entry.place.source.name.ends_with(".kilocodeignore"));
    let mut found = Vec::new();
    for agent in config.agents() {
        let rules = policy.rules(&agent.key).unwrap_or_default();
        for own in flatten(agent.value.get("permission")).into_iter().filter(|own| own.grant.action == Action::Allow) {
            let is_undone = |entry: &&Written| rules.iter().rfind(|rule| rule.covers(&entry.grant)) == Some(&own.grant);
            let undone: Vec<&Written> = entries.iter().filter(is_undone).collect();
            let mut names: Vec<String> = undone.iter().map(|entry| entry.place.text().trim().to_owned()).collect();
            names.sort_unstable();
            names.dedup();
            found.extend(undone.first().map(|first| {
                let message =
                    format!("{} may {} {} despite .kilocodeignore", agent.key, first.grant.permission, listed(&names));
                let help = "an agent's own rules come later: remove this one, or deny those paths after it";
                IGNORE.at(own.place.clone(), message, help).also(first.place.clone(), "overridden")
            }));
        }
    }
    found
}

fn differences(earlier: &Value, later: &Value, path: &str, found: &mut Vec<Diagnostic>) {
    let squeezed = |entry: &Entry| entry.place.text().split_whitespace().collect::<String>();
    for (lost, winner) in earlier.entries().iter().filter_map(|entry| Some((entry, later.entry(&entry.key)?))) {
        let path = format!("{path}{}", lost.key);
        match (&lost.value, &winner.value) {
            // What these hold is under `agent` and `command` too.
            _ if matches!(path.as_str(), "agents" | "commands") => {}
            (Value::Map(_), Value::Map(_)) => differences(&lost.value, &winner.value, &format!("{path}."), found),
            // Kilo joins these lists, and has no use for the schema.
            _ if matches!(path.as_str(), "instructions" | "plugin" | "$schema")
                || squeezed(lost) == squeezed(winner) => {}
            _ => {
                let message = format!("`{path}` is overridden by {}", winner.place.source.name);
                found.push(CONFIG.at(lost.head(), message, "keep it in one file").also(winner.head(), "this wins"));
            }
        }
    }
}
