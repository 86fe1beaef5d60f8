//! Where each agent keeps its sessions.

use std::env;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::file::variable;
use crate::session::Agent;
use crate::trace::codex;
use crate::trace::kilo::store::Store;
use crate::trace::readers::{Home, homes};

const EDITORS: &[&str] = &["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];

/// The programs that keep a store. `kilo2` is Kilo on OpenCode 2, which has a folder of its own.
const STORES: &[(Agent, &str)] = &[(Agent::Kilo, "kilo"), (Agent::Kilo, "kilo2"), (Agent::OpenCode, "opencode")];

const EXTENSIONS: &[(Agent, &str)] = &[
    (Agent::Kilo, "kilocode.kilo-code"),
    (Agent::Roo, "rooveterinaryinc.roo-cline"),
    (Agent::Cline, "saoudrizwan.claude-dev"),
];

fn in_home(relative: &str) -> PathBuf {
    env::home_dir().unwrap_or_default().join(relative)
}

/// The folder that the environment variable `name` gives, or else `relative` in the home directory.
pub fn home(name: &str, relative: &str) -> PathBuf {
    variable(name).unwrap_or_else(|| in_home(relative))
}

pub fn children(folder: &Path) -> Vec<PathBuf> {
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
    let programs = STORES.iter().filter(|(agent, _)| only.is_none_or(|only| only == *agent));
    programs.flat_map(|&(agent, name)| stores_of(name).into_iter().map(move |file| (agent, file))).collect()
}

/// Whether `file` is among an agent's own settings and credentials, being no log and outside the folders of
/// its sessions.
pub fn is_agents_own(file: &Path) -> bool {
    let holds = |folder: PathBuf| folder.canonicalize().is_ok_and(|folder| file.starts_with(folder));
    let is_own = |home: &Home| holds((home.root)()) && !holds(home.folder());
    file.extension().is_none_or(|end| end != "jsonl")
        && homes().any(is_own)
        && !task_folders().into_iter().any(|(_, folder)| holds(folder))
}

/// Whether an agent keeps its store or its transcripts in `folder`, and so its credentials too.
pub fn is_agents_folder(folder: &Path) -> bool {
    let is_home = |home: &Path| home.canonicalize().is_ok_and(|home| home == folder);
    children(folder).iter().any(|file| is_store(file, "kilo"))
        || [".claude", ".codex"].iter().any(|name| folder.ends_with(name))
        || is_home(&codex::home())
        || claude_projects().parent().is_some_and(is_home)
}

fn is_store(file: &Path, agent: &str) -> bool {
    let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.ends_with(".db") && (name.starts_with(agent) || name.starts_with("opencode"))
}

/// The store of Kilo's that has session `id`.
pub fn store_of(id: &str) -> Option<PathBuf> {
    let has = |file: &PathBuf| Store::open(file).and_then(|store| store.info(id)).is_ok_and(|info| info.is_some());
    stores(Some(Agent::Kilo)).into_iter().map(|(_, file)| file).find(has)
}

/// The folders in which agents keep transcripts that grow as they work.
pub fn transcript_folders(only: Option<Agent>) -> Vec<(Agent, PathBuf)> {
    let folders = [(Agent::Claude, claude_projects()), (Agent::Codex, codex::home().join("sessions"))];
    let homes = homes().map(|home| (home.agent, home.folder()));
    folders.into_iter().chain(homes).filter(|(agent, _)| only.is_none_or(|only| only == *agent)).collect()
}

pub(super) fn claude_projects() -> PathBuf {
    home("CLAUDE_CONFIG_DIR", ".claude").join("projects")
}

/// Kilo and OpenCode use the XDG layout on every system, with a store for each release channel.
fn stores_of(name: &str) -> Vec<PathBuf> {
    let data = home("XDG_DATA_HOME", ".local/share").join(name);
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
    let of_clis = [(Agent::Kilo, ".kilocode/cli/global/tasks"), (Agent::Cline, ".cline/data/tasks")];
    editors.flat_map(tasks).chain(of_clis.map(|(agent, folder)| (agent, in_home(folder)))).collect()
}
