//! Files that are in the wrong place, or have the wrong name.

use std::path::PathBuf;

use super::{Diagnostic, loaded};
use crate::permission::Config;
use crate::permission::config::{Kind, markdown_files, read};
use crate::permission::syntax::frontmatter;
use crate::rule::{Rule, Severity};

pub static MODES: Rule = Rule {
    id: "legacy-modes",
    severity: Severity::Warning,
    summary: "The project has a `.kilocodemodes` file",
    raised: "Kilo still converts it, and loses things on the way. A `fileRegex` is taken as a wildcard and followed by \
             `\"*\": deny`, which leaves the agent unable to edit at all.",
    spared: "Agents in `.kilo/agents/`.",
    advice: "Give each mode a file in `.kilo/agents/`, with a `permission` block.",
};

pub static MISPLACED: Rule = Rule {
    id: "misplaced-agent",
    severity: Severity::Warning,
    summary: "An agent is in a folder that Kilo does not read",
    raised: "It is under `.opencode/`, in a top-level `agents/` folder, or directly in `.kilo/`.",
    spared: "An agent of the same name that Kilo does load, other Markdown, and Claude Code's agents.",
    advice: "Move it to `.kilo/agents/`.",
};

pub static COMMAND: Rule = Rule {
    id: "reserved-command",
    severity: Severity::Warning,
    summary: "A command is named `goal`",
    raised: "Kilo reserves `/goal`, and raises an error when it meets a command of that name.",
    spared: "Any other name.",
    advice: "Rename the command.",
};

pub static PLACEHOLDER: Rule = Rule {
    id: "inert-placeholder",
    severity: Severity::Warning,
    summary: "A project's skill has a shell placeholder, which never runs",
    raised: "Kilo runs placeholders only in the user's own skills. In a project's, the model gets no output, and may \
             invent some.",
    spared: "Placeholders in commands and in code blocks, and inline code that ends in `!`.",
    advice: "Tell the agent to run the command, and allow it under `bash`.",
};

const UNREAD: &[&str] = &[".opencode/agent", ".opencode/agents", ".opencode/mode", ".opencode/modes"];
/// Folders that hold other Markdown too, where only an agent's settings mark a file as one.
const MIXED: &[&str] = &["agent", "agents", ".agents", ".kilo", ".kilocode", "kilo/agents", ".kilo/subagents"];

pub fn check(config: &Config) -> Vec<Diagnostic> {
    [modes(config), misplaced(config), commands(config), placeholders(config)].into_iter().flatten().collect()
}

fn modes(config: &Config) -> Vec<Diagnostic> {
    let report = |file: &crate::permission::config::File| {
        let message = ".kilocodemodes is converted, and the conversion loses restrictions".to_owned();
        let found = MODES.at(file.source.line_at(0), message, "give each mode a file in .kilo/agents/");
        let limits = file.source.text.match_indices("fileRegex").map(|(at, key)| file.source.at(at..at + key.len()));
        limits.fold(found, |found, place| found.also(place, "this leaves the agent unable to edit"))
    };
    loaded(config).filter(|file| file.kind == Kind::Modes).map(report).collect()
}

fn misplaced(config: &Config) -> Vec<Diagnostic> {
    let folders = UNREAD.iter().map(|folder| (folder, 8)).chain(MIXED.iter().map(|folder| (folder, 1)));
    let files = folders.flat_map(|(folder, depth)| {
        markdown_files(&config.places.directory.join(folder), depth).into_iter().map(move |file| (depth == 1, file))
    });
    let report = |(mixed, (name, file)): (bool, (String, PathBuf))| {
        let source = read(&config.places, &file).0;
        let settings = frontmatter::parse(&source).0.unwrap_or_default();
        let is_agent = !mixed
            || settings.entry("permission").is_some()
            || matches!(settings.get("mode").text(), Some("primary" | "subagent" | "all"));
        (is_agent && !config.agents().any(|agent| agent.key == name)).then(|| {
            let message = format!("Kilo does not read {}", source.name);
            MISPLACED.at(source.line_at(0), message, format!("move it to .kilo/agents/{name}.md"))
        })
    };
    files.filter_map(report).collect()
}

fn commands(config: &Config) -> Vec<Diagnostic> {
    let files = config
        .places
        .project_folders()
        .flat_map(|folder| ["command", "commands"].map(|name| folder.join(name).join("goal.md")));
    let in_files = files.filter(|file| file.is_file()).map(|file| read(&config.places, &file).0.line_at(0));
    let in_config = loaded(config).filter_map(|file| Some(file.settings.get("command").entry("goal")?.head()));
    in_files
        .chain(in_config)
        .map(|place| COMMAND.at(place, "/goal is reserved".to_owned(), "rename the command"))
        .collect()
}

fn placeholders(config: &Config) -> Vec<Diagnostic> {
    let own = config.places.project_folders().flat_map(|folder| ["skill", "skills"].map(|name| folder.join(name)));
    let others = [".agents/skills", ".claude/skills"].map(|folder| config.places.directory.join(folder));
    let skills =
        own.chain(others).flat_map(|folder| markdown_files(&folder, 8)).filter(|(_, file)| file.ends_with("SKILL.md"));
    let mut found = Vec::new();
    for source in skills.map(|(_, file)| read(&config.places, &file).0) {
        for (event, span) in pulldown_cmark::Parser::new(&source.text).into_offset_iter() {
            let starts_word = |before: &str| !before.ends_with(char::is_alphanumeric);
            if matches!(event, pulldown_cmark::Event::Code(_))
                && source.text[..span.start].strip_suffix('!').is_some_and(starts_word)
            {
                let message = "Kilo never runs a placeholder in a project's skill".to_owned();
                found.push(PLACEHOLDER.at(
                    source.at(span.start - 1..span.end),
                    message,
                    "tell the agent to run the command",
                ));
            }
        }
    }
    found
}
