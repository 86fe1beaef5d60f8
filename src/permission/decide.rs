//! What Kilo would do with a call: the last rule that matches wins.

use super::builtin::EDIT_ALIASES;
use super::{Action, Grant, Policy, commands};
use crate::path;
use crate::wildcard;

/// Commands whose arguments Kilo checks for paths outside the project.
const TAKES_PATHS: &[&str] = &["cd", "rm", "cp", "mv", "mkdir", "touch", "chmod", "chown", "cat"];
const PROTECTED: &[&str] = &["kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc", "AGENTS.md"];
const LAUNCHERS: &[&str] = &["bash", "sh", "zsh", "source", ".", "python", "python3", "node", "env"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Allow,
    Ask,
    Deny,
    /// The model is not offered the tool at all.
    Hidden,
}

impl From<Action> for Answer {
    fn from(action: Action) -> Self {
        match action {
            Action::Allow => Self::Allow,
            Action::Ask => Self::Ask,
            Action::Deny => Self::Deny,
        }
    }
}

impl Answer {
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
            Self::Hidden => "hidden",
        }
    }
}

#[derive(Debug)]
pub struct Decision {
    pub answer: Answer,
    /// The permission that decided it, and the text that was held against its patterns.
    pub permission: String,
    pub text: String,
    pub rule: Grant,
    /// The earlier rules that matched too, latest first.
    pub overridden: Vec<Grant>,
    /// Why Kilo asks although the rule allows it.
    pub guard: Option<&'static str>,
}

impl Decision {
    /// The earliest rule in the same file that would have allowed it, had it come later.
    pub fn lost_allowance(&self) -> Option<&Grant> {
        let file = |rule: &Grant| rule.origin.as_ref().map(|(file, _)| file.clone());
        self.overridden.iter().rfind(|rule| {
            rule.action == Action::Allow
                && rule.origin.is_some()
                && file(rule) == file(&self.rule)
                && self.rule.covers(rule)
        })
    }
}

/// The permission that `tool` asks for.
pub fn permission_of(tool: &str) -> &str {
    match tool {
        "background_process" => "bash",
        _ if EDIT_ALIASES.contains(&tool) => "edit",
        _ => tool,
    }
}

impl Policy {
    /// The decision on `agent` calling `tool` in `cwd`, or none if there is no such agent. With no
    /// argument, it is the decision on one that no narrower pattern matches.
    pub fn decide(&self, agent: &str, tool: &str, argument: Option<&str>, cwd: &str) -> Option<Decision> {
        let (rules, permission) = (self.rules(agent)?, permission_of(tool));
        let offered_as = if permission == "edit" { permission } else { tool };
        let mut named = rules.iter().rev().filter(|rule| rule.applies_to(offered_as));
        if let Some(rule) = named.next().filter(|rule| rule.pattern == "*" && rule.action == Action::Deny) {
            let overridden = named.filter(|rule| rule.origin.is_some() || rule.pattern == "*").cloned().collect();
            let (permission, text) = (offered_as.to_owned(), String::new());
            return Some(Decision {
                answer: Answer::Hidden,
                permission,
                text,
                rule: rule.clone(),
                overridden,
                guard: None,
            });
        }
        let requests =
            argument.map_or(vec![(permission, "*".to_owned())], |argument| self.requests(permission, argument, cwd));
        let decisions = requests.into_iter().map(|(permission, text)| evaluate(&rules, permission, text));
        // Of equal answers, the first is kept, and the tool's own permission before that for a folder.
        decisions.rev().max_by_key(|decision| (decision.answer, decision.permission == permission))
    }

    fn requests<'a>(&self, permission: &'a str, argument: &str, cwd: &str) -> Vec<(&'a str, String)> {
        let resolve = |file: &str| match (file.strip_prefix("~/"), &self.home) {
            (Some(rest), Some(home)) => path::resolve(home, rest),
            _ => path::resolve(cwd, file),
        };
        let outside = |file: &str, is_folder: bool| {
            let folder = if is_folder { file } else { path::parent(file) }.trim_end_matches('/');
            path::below(&self.root, file).is_none().then(|| ("external_directory", format!("{folder}/*")))
        };
        let mut requests = Vec::new();
        match permission {
            "read" | "edit" => {
                requests.extend(outside(&resolve(argument), false));
                requests.push((permission, path::relative(&self.root, &resolve(argument))));
            }
            "bash" => {
                for command in commands::split(argument) {
                    let program = command.words.first().map_or("", String::as_str);
                    let paths = command.words.iter().skip(1).filter(|word| {
                        TAKES_PATHS.contains(&program)
                            && !word.starts_with(['-', '+', '*'])
                            && !word.contains(['$', '`'])
                    });
                    requests.extend(
                        paths.filter_map(|file| outside(&resolve(file), program == "cd" || file.ends_with('/'))),
                    );
                    requests.extend((program != "cd").then_some((permission, command.text)));
                }
                // A bare `cd` asks for nothing, so only the rule that allows everything speaks to it.
                requests.extend(requests.is_empty().then(|| ("", "*".to_owned())));
            }
            _ => requests.push((permission, argument.to_owned())),
        }
        requests
    }

    /// Another spelling of `line` that a configured rule allows, with that rule.
    pub fn near_miss(&self, agent: &str, line: &str, cwd: &str) -> Option<(String, Grant)> {
        let mut spellings = Vec::new();
        for command in commands::split(line).into_iter().take(8) {
            let launched = command.words.first().is_some_and(|first| LAUNCHERS.contains(&first.as_str()));
            let words = &command.words[usize::from(launched)..];
            let Some((program, arguments)) = words.split_first() else { continue };
            let bare = path::display(cwd, &path::resolve(cwd, program)).to_owned();
            let is_script = launched || program.contains('/');
            let launchers: &[&str] = if is_script { &["./", "", "bash ", "bash ./", "sh ", "sh ./"] } else { &[""] };
            let tails = [arguments.join(" ")].into_iter().chain(is_script.then(String::new));
            let spell = |tail: String| {
                launchers
                    .iter()
                    .map(|launcher| format!("{launcher}{bare} {tail}").trim_end().to_owned())
                    .collect::<Vec<_>>()
            };
            spellings.extend(tails.flat_map(spell));
        }
        spellings.into_iter().find_map(|spelling| {
            let decision = self.decide(agent, "bash", Some(&spelling), cwd)?;
            let is_named = decision.rule.origin.is_some() && decision.rule.pattern != "*";
            (decision.answer == Answer::Allow && is_named).then_some((spelling, decision.rule))
        })
    }
}

fn evaluate(rules: &[Grant], permission: &str, text: String) -> Decision {
    let shuts_all = |rule: &Grant| rule.permission == "*" && rule.pattern == "*" && rule.action == Action::Deny;
    let counts = |rule: &&Grant| match permission {
        "" => rule.origin.is_none() && rule.permission == "*" && rule.action == Action::Allow,
        "external_directory" => rule.matches(permission, &text) && !shuts_all(rule),
        _ => rule.matches(permission, &text),
    };
    let mut matching = rules.iter().rev().filter(counts).cloned();
    let rule = matching.next().unwrap_or_else(|| Grant::builtin(permission, "*", Action::Ask));
    let overridden = matching.collect();
    let guard = guard(&rule, permission, &text).filter(|_| rule.action == Action::Allow);
    let answer = if guard.is_some() { Answer::Ask } else { rule.action.into() };
    Decision { answer, permission: permission.to_owned(), text, rule, overridden, guard }
}

fn guard(rule: &Grant, permission: &str, file: &str) -> Option<&'static str> {
    let fits = |pattern: &str| wildcard::matches(pattern, file);
    let is_env = (fits("*.env") || fits("*.env.*")) && !fits("*.env.example");
    let in_folder =
        |folder: &str| format!("/{file}").split_once(folder).is_some_and(|(_, rest)| !rest.starts_with("plans/"));
    match permission {
        "read" if is_env && (rule.permission == "*" || rule.pattern == "*") => {
            Some("Kilo asks before reading a .env file, unless a narrower pattern allows it")
        }
        "edit" if PROTECTED.contains(&file) || in_folder("/.kilo/") || in_folder("/.kilocode/") => {
            Some("Kilo always asks before a change to its own configuration")
        }
        _ => None,
    }
}
