//! A prompt's orders, held against the project's files and the agent's permissions.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{Diagnostic, loaded};
use crate::claims::orders::{Instruction, Use, instructions};
use crate::path;
use crate::permission::config::Kind;
use crate::permission::{Answer, Config, Decision, Place, Policy};
use crate::rule::{Rule, Severity};

pub static MISSING: Rule = Rule {
    id: "missing-script",
    severity: Severity::Warning,
    summary: "A prompt says to run a script that does not exist",
    raised: "No file has that path. A path with a placeholder, such as `scripts/repro-<id>.sh`, must match some file. \
             Where an input in the prompt has the same placeholder, there must be a script for each file that the \
             input matches.",
    spared: "Outputs, a script that the agent is told to write, and one that is run only if it exists.",
    advice: "Rename the script or correct the prompt. An agent that cannot find a script often reports its result \
             anyway.",
};

pub static BLOCKED: Rule = Rule {
    id: "blocked-instruction",
    severity: Severity::Warning,
    summary: "A prompt orders something that the agent's permissions forbid",
    raised: "It says to run a command that `bash` denies, to write or read a path that `edit` or `read` denies, or to \
             delegate when `task` is hidden. Or it says to read a `.env` file, which Kilo asks about unless a pattern \
             allows it. A script that lacks only its leading `./` is a note.",
    spared: "Bans, steps for the user, a file name with no folder, and calls that your own rules ask about.",
    advice: "Allow the step, or spell it in the prompt exactly as the rule does.",
};

pub static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<[^<>/]+>|\$?\{\{?[^{}/]+\}\}?|\$\w+|\*").expect("the pattern is valid"));

pub fn check(config: &Config, policy: &Policy) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for file in loaded(config) {
        // Paths in a prompt start from the folder that holds the configuration.
        let base =
            config.places.upwards().find(|folder| file.source.path.starts_with(folder)).unwrap_or(&config.places.root);
        let in_file = file.agent.iter().map(|(agent, body)| (agent.as_str(), body.text(), body.clone()));
        let in_config =
            file.settings.get("agent").entries().iter().filter(|_| file.kind == Kind::Config).filter_map(|agent| {
                let prompt = agent.value.entry("prompt")?;
                Some((agent.key.as_str(), prompt.value.text()?, prompt.place.clone()))
            });
        for (agent, text, place) in in_file.chain(in_config) {
            let orders = instructions(text);
            found.extend(
                Prompt { agent, policy, base, place, verbatim: file.kind == Kind::Agent, orders: &orders }.check(),
            );
        }
    }
    found
}

struct Prompt<'a> {
    agent: &'a str,
    policy: &'a Policy,
    base: &'a Path,
    place: Place,
    /// The prompt stands in its file as it is, with no escapes.
    verbatim: bool,
    orders: &'a [Instruction<'a>],
}

impl Prompt<'_> {
    fn check(&self) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for order in self.orders {
            match order.usage {
                Use::Run => found.extend(self.missing(order).into_iter().chain(self.may_not_run(order))),
                Use::Write => found.extend(self.may_not_write(order)),
                Use::Read => found.extend(self.may_not_read(order)),
                Use::Delegate => {
                    found.extend(self.refusal("task", None).map(|decision| self.blocked(order, "delegate", &decision)))
                }
                Use::Mention => {}
            }
        }
        let mut seen = HashSet::new();
        found.retain(|diagnostic| seen.insert(diagnostic.message.clone()));
        found
    }

    fn locate(&self, order: &Instruction) -> Place {
        let start = self.place.span.start;
        let offset =
            if self.verbatim { order.span.start } else { self.place.text().find(order.text).unwrap_or_default() };
        self.place
            .source
            .at(start + offset..start + offset + if self.verbatim { order.span.len() } else { order.text.len() })
    }

    fn is_output(&self, file: &str) -> bool {
        self.orders
            .iter()
            .any(|order| order.usage == Use::Write && path::normalise(order.text) == path::normalise(file))
    }

    /// Whether `script` is built or installed later, is only an example, or is in a folder that the prompt names.
    fn is_elsewhere(&self, script: &str) -> bool {
        let script = path::normalise(script);
        let folders = self
            .orders
            .iter()
            .map(|order| order.text)
            .filter(|text| !text.contains(' ') && self.base.join(text).is_dir());
        crate::text::starts_with_any(
            &script,
            &["dist/", "build/", "out/", "target/", "node_modules/", ".venv/", "venv/", "vendor/", "path/to/"],
        ) || folders.take(50).any(|folder| !matching(self.base, &format!("{folder}/{script}"), "").is_empty())
    }

    fn missing(&self, order: &Instruction) -> Vec<Diagnostic> {
        let Some(script) =
            order.script().filter(|script| !order.optional && !self.is_output(script) && !self.is_elsewhere(script))
        else {
            return Vec::new();
        };
        let mut wanted: Vec<(String, String)> = Vec::new();
        for placeholder in PLACEHOLDER.find_iter(script).map(|found| found.as_str()).filter(|found| *found != "*") {
            let is_input = |other: &&Instruction| {
                matches!(other.usage, Use::Mention | Use::Read)
                    && other.text.contains(placeholder)
                    && other.text.contains('/')
                    && other.script().is_none()
            };
            // An input that lies among the outputs is an earlier result, and says nothing of what must exist.
            let is_result = |input: &str| {
                let folder = input.split_inclusive(placeholder).next().unwrap_or(input);
                self.orders.iter().any(|other| other.usage == Use::Write && other.text.starts_with(folder))
            };
            for input in self.orders.iter().filter(is_input).map(|input| input.text).filter(|input| !is_result(input)) {
                let values = matching(self.base, input, placeholder).into_iter();
                wanted
                    .extend(values.map(|(file, value)| (script.replace(placeholder, &value), format!(" for {file}"))));
            }
        }
        if wanted.is_empty() {
            wanted.push((script.to_owned(), String::new()));
        }
        let report = |(script, reason): (String, String)| {
            let script = path::normalise(&script);
            let others = matching(self.base, &format!("{}/*", path::parent(&script)), "");
            let near = path::nearest(&script, others.iter().map(|(file, _)| file.as_str()));
            let near = near.map_or(String::new(), |near| format!("; the nearest is {near}"));
            MISSING.at(
                self.locate(order),
                format!("{script} does not exist"),
                format!("{} is told to run it{reason}{near}", self.agent),
            )
        };
        wanted.into_iter().filter(|(script, _)| matching(self.base, script, "").is_empty()).map(report).collect()
    }

    fn may_not_run(&self, order: &Instruction) -> Option<Diagnostic> {
        let is_command = order.script().is_some()
            || order
                .text
                .split_once(' ')
                .is_some_and(|(program, _)| program.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit()));
        let line = self.example(order.script(), order.text);
        let decision = self.refusal("bash", Some(&line)).filter(|_| is_command)?;
        let mut found = self.blocked(order, &format!("run `{}`", order.text), &decision);
        if let Some((spelling, rule)) = self.policy.near_miss(self.agent, &line, &self.policy.root) {
            if spelling == format!("./{line}") {
                found.severity = Severity::Note;
                found.message = format!("{} may run `{}` only with a leading ./", self.agent, order.text);
            }
            found.help =
                format!("commands are matched as they are typed, and {} allows {:?}", rule.location(), rule.pattern);
        }
        Some(found)
    }

    fn may_not_write(&self, order: &Instruction) -> Option<Diagnostic> {
        let is_path = order.text.contains('/')
            && !order.text.contains([' ', ':'])
            && !order.text.starts_with(['/', '~', '$', '<', '{']);
        let rules = self.policy.rules(self.agent).filter(|_| is_path)?;
        // A folder, or a path with a placeholder, is forbidden only if no file that it could mean is allowed.
        let open = PLACEHOLDER.replace_all(&path::normalise(order.text), "*").into_owned()
            + if order.text.ends_with('/') { "/*" } else { "" };
        let fillings = rules.iter().filter(|rule| rule.permission == "edit").flat_map(|rule| {
            let example = rule.pattern.replace('*', "x");
            [open.replace('*', path::name(&example)), example]
        });
        let mut meant = fillings.filter(|file| crate::wildcard::matches(&open, file));
        let decision = self.refusal("write", Some(&open.replace('*', "x")))?;
        meant
            .all(|file| self.refusal("write", Some(&file)).is_some())
            .then(|| self.blocked(order, &format!("write {}", order.text), &decision))
    }

    fn may_not_read(&self, order: &Instruction) -> Option<Diagnostic> {
        let file = order.text;
        let is_file = path::name(file).starts_with(".env") || (file.contains('/') && path::extension(file).is_some());
        if !is_file || file.contains([' ', ':']) || file.starts_with(['/', '~', '@']) || PLACEHOLDER.is_match(file) {
            return None;
        }
        let decision = self.policy.decide(self.agent, "read", Some(file), &self.policy.root)?;
        // A rule that the user wrote asks on purpose.
        let is_unmeant = decision.permission == "read" && (decision.rule.origin.is_none() || decision.guard.is_some());
        match decision.answer {
            Answer::Ask if is_unmeant => Some(BLOCKED.at(
                self.locate(order),
                format!("{} is told to read {file}, and Kilo asks first", self.agent),
                format!(
                    "it asks for .env files even under `read: allow`, and `kilo run` refuses. To allow it, add under \
                     `read`\n{:?}: allow",
                    decision.text
                ),
            )),
            Answer::Deny | Answer::Hidden => Some(self.blocked(order, &format!("read {file}"), &decision)),
            Answer::Allow | Answer::Ask => None,
        }
    }

    /// `line` with its placeholders filled in, by a script that exists if there is one.
    fn example(&self, script: Option<&str>, line: &str) -> String {
        let real = script.and_then(|script| {
            let (file, _) = matching(self.base, script, "").into_iter().next()?;
            Some(line.replace(script.trim_start_matches("./"), &file))
        });
        PLACEHOLDER.replace_all(real.as_deref().unwrap_or(line), "x").into_owned()
    }

    fn refusal(&self, tool: &str, argument: Option<&str>) -> Option<Decision> {
        let least = if argument.is_some() { Answer::Deny } else { Answer::Hidden };
        self.policy.decide(self.agent, tool, argument, &self.policy.root).filter(|decision| decision.answer >= least)
    }

    fn blocked(&self, order: &Instruction, step: &str, decision: &Decision) -> Diagnostic {
        let effect = if decision.answer == Answer::Hidden {
            format!("hides {}", decision.permission)
        } else {
            "denies it".to_owned()
        };
        let help = format!("{} at {} {effect}", decision.rule, decision.rule.location());
        BLOCKED.at(self.locate(order), format!("{} is told to {step}, and may not", self.agent), help)
    }
}

/// The files under `base` that `template` matches, each with the text that stands for `placeholder`.
fn matching(base: &Path, template: &str, placeholder: &str) -> Vec<(String, String)> {
    let mut found = vec![(String::new(), String::new())];
    for part in path::normalise(template).split('/').filter(|part| !part.is_empty()) {
        let holes = PLACEHOLDER.find_iter(part).map(|hole| if hole.as_str() == placeholder { "(.+)" } else { ".+" });
        let pattern: String =
            PLACEHOLDER.split(part).zip(holes.chain([""])).map(|(text, hole)| regex::escape(text) + hole).collect();
        let Ok(pattern) = Regex::new(&format!("^{pattern}$")) else { return Vec::new() };
        let children = |(folder, value): (String, String)| {
            let mut names: Vec<String> = match base.join(&folder).read_dir() {
                Ok(entries) if part != ".." => {
                    entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect()
                }
                _ => Vec::new(),
            };
            // A folder's own notes are no value of a placeholder.
            names.retain(|name| {
                name == part
                    || !(name.starts_with(['.', '_'])
                        || ["readme", "template"].contains(&path::stem(name).to_lowercase().as_str()))
            });
            names.sort_unstable();
            let child = |name: String| {
                let value = pattern.captures(&name)?.get(1).map_or(value.clone(), |found| found.as_str().to_owned());
                Some((format!("{folder}{}{name}", if folder.is_empty() { "" } else { "/" }), value))
            };
            names.into_iter().filter_map(child).collect::<Vec<_>>()
        };
        found = found.into_iter().flat_map(children).take(1000).collect();
    }
    found
}
