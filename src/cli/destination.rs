//! The one way in which a report or a recording reaches a file.

use std::path::Path;

use anyhow::{Context, bail};

use crate::file;
use crate::path;
use crate::trace::{self, Holding};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Report,
    Recording,
}

const SETTINGS: &[&str] = &[
    "kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc", "config.json", "settings.json",
    "settings.local.json", ".mcp.json", ".kilocodemodes", ".kilocodeignore", ".roomodes", "agents.md", "claude.md",
];
/// The folders in which agents keep their settings, and the folders of definitions in those.
const HOMES: &[&str] = &["kilo", "kilocode", "opencode", "claude", "codex", "roo"];
const DEFINITIONS: &[&str] =
    &["agent", "agents", "mode", "modes", "command", "commands", "plugin", "plugins", "rules", "skills"];

/// Writes `file`, unless that would destroy something.
pub fn save(file: &Path, product: Product, content: &[u8]) -> anyhow::Result<()> {
    check(file, product)?;
    file::replace(file, content).with_context(|| format!("cannot write {}", file.display()))
}

/// Refuses an input of this run, and any session, store, configuration or file of credentials.
pub fn check(file: &Path, product: Product) -> anyhow::Result<()> {
    if !file.is_file() {
        return Ok(());
    }
    let names = [std::path::absolute(file)?, file.canonicalize()?].map(|name| path::of(&name).to_lowercase());
    let what = match () {
        () if file::is_input(file) => "an input",
        () if names.iter().any(|name| path::is_secret(name)) => "named like a file of credentials",
        () if names.iter().any(|name| is_configuration(name)) => "a configuration",
        // The shell has made it for this output, whatever it is called.
        () if file::is_stream(file) => return Ok(()),
        () => match trace::holding(file).with_context(|| format!("cannot tell what {} holds", file.display()))? {
            Holding::Other => return Ok(()),
            Holding::Recording if product == Product::Recording => return Ok(()),
            Holding::Recording => "a recording",
            Holding::Session => "a session's record",
            Holding::Store => "a store",
        },
    };
    bail!("{} is {what}, so sayso will not write over it", file.display())
}

fn is_configuration(file: &str) -> bool {
    let parts: Vec<&str> = file.split('/').collect();
    let defines = |pair: &[&str]| HOMES.contains(&pair[0].trim_start_matches('.')) && DEFINITIONS.contains(&pair[1]);
    // `--config` takes a file of any name, and no report is TOML.
    path::extension(file) == Some("toml") || SETTINGS.contains(&path::name(file)) || parts.windows(2).any(defines)
}
