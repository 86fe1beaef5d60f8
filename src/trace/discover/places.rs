//! Where each agent keeps its sessions.

use std::env;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::file::variable;
use crate::session::Agent;
use crate::trace::kilo::store::Store;

const EDITORS: &[&str] = &["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];

const EXTENSIONS: &[(Agent, &str)] = &[
    (Agent::Kilo, "kilocode.kilo-code"),
    (Agent::Roo, "rooveterinaryinc.roo-cline"),
    (Agent::Cline, "saoudrizwan.claude-dev"),
];

fn in_home(relative: &str) -> PathBuf {
    env::home_dir().unwrap_or_default().join(relative)
}

pub(super) fn children(folder: &Path) -> Vec<PathBuf> {
    WalkDir::new(folder)
        .min_depth(1)
        .max_depth(1)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .collect()
}

pub fn stores(only: Option<Agent>) -> Vec<(Agent, PathBuf)> {
    let agents = [(Agent::Kilo, "kilo"), (Agent::OpenCode, "opencode")]
        .into_iter()
        .filter(|(agent, _)| only.is_none_or(|only| only == *agent));
    agents.flat_map(|(agent, name)| stores_of(name).into_iter().map(move |file| (agent, file))).collect()
}

/// Whether an agent keeps its store or its transcripts in `folder`, and so its credentials too.
pub fn is_agents_folder(folder: &Path) -> bool {
    let is_home = |home: &Path| home.canonicalize().is_ok_and(|home| home == folder);
    children(folder).iter().any(|file| is_store(file, "kilo"))
        || [".claude", ".codex"].iter().any(|name| folder.ends_with(name))
        || is_home(&codex_home())
        || claude_projects().parent().is_some_and(is_home)
}

fn is_store(file: &Path, agent: &str) -> bool {
    let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.ends_with(".db") && (name.starts_with(agent) || name.starts_with("opencode"))
}

/// The store of Kilo's that has session `id`.
pub fn store_of(id: &str) -> Option<PathBuf> {
    let has = |file: &PathBuf| Store::open(file).and_then(|store| store.info(id)).is_ok_and(|info| info.is_some());
    stores_of("kilo").into_iter().find(has)
}

/// The folders in which agents keep transcripts that grow a line at a time.
pub fn transcript_folders(only: Option<Agent>) -> Vec<(Agent, PathBuf)> {
    let folders = [(Agent::Claude, claude_projects()), (Agent::Codex, codex_home().join("sessions"))];
    folders.into_iter().filter(|(agent, _)| only.is_none_or(|only| only == *agent)).collect()
}

pub(super) fn claude_projects() -> PathBuf {
    variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| in_home(".claude")).join("projects")
}

pub(super) fn codex_home() -> PathBuf {
    variable("CODEX_HOME").unwrap_or_else(|| in_home(".codex"))
}

/// Kilo and OpenCode use the XDG layout on every system, with a store for each release channel.
fn stores_of(name: &str) -> Vec<PathBuf> {
    let data = variable("XDG_DATA_HOME").unwrap_or_else(|| in_home(".local/share")).join(name);
    match variable(&format!("{}_DB", name.to_uppercase())) {
        Some(memory) if memory == Path::new(":memory:") => Vec::new(),
        Some(file) => vec![data.join(file)],
        None => children(&data).into_iter().filter(|file| is_store(file, name)).collect(),
    }
}

pub(super) fn task_folders() -> Vec<(Agent, PathBuf)> {
    let config = dirs::config_dir().unwrap_or_default();
    let editors = EDITORS.iter().map(|editor| config.join(editor)).chain([in_home(".vscode-server/data")]);
    let tasks = |editor: PathBuf| {
        EXTENSIONS.iter().map(move |(agent, id)| (*agent, editor.join("User/globalStorage").join(id).join("tasks")))
    };
    editors.flat_map(tasks).chain([(Agent::Kilo, in_home(".kilocode/cli/global/tasks"))]).collect()
}
