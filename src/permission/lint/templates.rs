//! Files that a command or a prompt builds on, and that are not there.

use std::path::Path;

use super::instructions::PLACEHOLDER;
use super::{Diagnostic, loaded};
use crate::claims::orders::{Instruction, Use, instructions};
use crate::path;
use crate::permission::config::{Kind, markdown_files, read};
use crate::permission::syntax::frontmatter;
use crate::permission::{Config, Place, includes};
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "missing-template",
    severity: Severity::Warning,
    summary: "A command or a prompt builds on a file that does not exist",
    raised: "It includes the file with `{file:…}`, a command attaches it with `@`, or the text calls it a template. \
             Kilo goes on without it, and says nothing.",
    spared: "A path with a placeholder or outside the project, a file that the agent is told to write, and one that is \
             used only if it exists.",
    advice: "Add the file or correct the path. An agent that has no template makes up a layout of its own.",
};

pub fn check(config: &Config) -> Vec<Diagnostic> {
    let folders = config.places.project_folders().flat_map(|folder| ["command", "commands"].map(|it| folder.join(it)));
    let commands = folders.flat_map(|folder| markdown_files(&folder, 8)).map(|(_, file)| {
        let source = read(&config.places, &file).0;
        (source.at(frontmatter::parse(&source).1..source.text.len()), true)
    });
    let agents = loaded(config).filter_map(|file| Some((file.agent.as_ref()?.1.clone(), false)));
    let mut found = Vec::new();
    for (body, is_command) in commands.chain(agents) {
        let included = includes::absent(&body.source.path, body.text());
        let named = absent(config, body.text(), is_command);
        found.extend(included.into_iter().chain(named).map(|file| report(&body, file)));
    }
    let configured = loaded(config).filter(|file| file.kind == Kind::Config);
    for entry in configured.flat_map(|file| file.settings.get("command").entries()) {
        let text = entry.value.get("template").text().unwrap_or_default();
        found.extend(absent(config, text, true).into_iter().map(|file| report(&entry.place, file)));
    }
    found
}

/// The templates that `text` names, and the files that it attaches, where no folder of the project has them.
fn absent<'a>(config: &Config, text: &'a str, is_command: bool) -> Vec<&'a str> {
    let orders = instructions(text);
    let is_written = |file: &str| orders.iter().any(|order| order.usage == Use::Write && order.text == file);
    let relied_on = |order: &Instruction<'a>| match order.text.strip_prefix('@') {
        // In code it is not attached, and is more often a package.
        Some(file) => (is_command && !text[order.span.clone()].starts_with('`')).then_some(file),
        None => order.is_template.then_some(order.text),
    };
    let is_plain = |file: &&str| {
        let is_inside = !path::is_absolute(file) && !file.starts_with('~') && !file.starts_with("..");
        let has_letters = path::extension(file).is_some_and(|end| end.starts_with(char::is_alphabetic));
        is_inside && has_letters && file.contains('/') && !file.contains([' ', ':']) && !PLACEHOLDER.is_match(file)
    };
    let exists = |file: &str| {
        let mut folders = config.places.upwards().map(Path::to_owned).chain(config.places.project_folders());
        folders.any(|folder| folder.join(file).exists())
    };
    let files = orders.iter().filter(|order| !order.optional).filter_map(relied_on).filter(is_plain);
    files.filter(|file| !is_written(file) && !exists(file)).collect()
}

fn report(within: &Place, file: &str) -> Diagnostic {
    let start = within.span.start + within.text().find(file).unwrap_or_default();
    let help = "Kilo goes on without it, and says nothing";
    RULE.at(within.source.at(start..start + file.len()), format!("{file} does not exist"), help)
}
