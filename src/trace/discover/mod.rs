//! Finds the sessions that agents keep on this machine for a project.

mod places;
mod project;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

pub use places::{store_of, stores, transcript_folders};
pub use project::Project;

use super::json::{self, Fields};
use super::kilo::store::Store;
use super::{Cause, TraceError, cline};
use crate::file::decoded;
use crate::path;
use crate::session::Agent;
use crate::text::between;
use places::{children, claude_projects, codex_home, task_folders};

/// How much of a transcript is read to list it.
const HEAD: u64 = 512 * 1024;

/// A session that has been found and not yet read.
#[derive(Clone, Debug)]
pub struct Listing {
    pub id: String,
    pub agent: Agent,
    pub directory: String,
    pub title: String,
    /// Unix milliseconds.
    pub updated: i64,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Place {
    Store(PathBuf),
    /// The session's own file, then those of its subagents.
    Files(Vec<PathBuf>),
}

/// Every session that may be `project`'s (or anyone's, with `None`), and the stores that could not
/// be opened.
pub fn sessions(project: Option<&Project>, only: Option<Agent>) -> (Vec<Listing>, Vec<TraceError>) {
    let wanted = |agent: Agent| only.is_none_or(|only| only == agent);
    let (mut found, mut errors) = (Vec::new(), Vec::new());
    for (agent, file) in stores(only) {
        match Store::open(&file).and_then(|store| store.list()) {
            Ok(listings) => found.extend(listings.into_iter().map(|listing| Listing { agent, ..listing })),
            Err(cause) => errors.push(Cause::at(cause, file.display())),
        }
    }
    if wanted(Agent::Claude) {
        found.extend(claude(project));
    }
    if wanted(Agent::Codex) {
        found.extend(codex(project));
    }
    for (agent, folder) in task_folders().into_iter().filter(|(agent, _)| wanted(*agent)) {
        found.extend(children(&folder).into_iter().filter_map(|task| task_listing(agent, &task)));
    }
    (found, errors)
}

/// Where the session in a transcript ran, once the transcript says so.
pub fn directory_of(agent: Agent, file: &Path) -> Option<String> {
    let directory =
        |record: Value| if agent == Agent::Codex { record["payload"].string("cwd") } else { record.string("cwd") };
    records(file).find_map(directory).map(|directory| path::normalise(&directory))
}

fn head(file: &Path) -> impl Iterator<Item = String> + use<> {
    let opened = file.is_file().then(|| File::open(file).ok()).flatten();
    opened.into_iter().flat_map(|file| BufReader::new(decoded(file.take(HEAD))).lines().map_while(Result::ok))
}

fn records(file: &Path) -> impl Iterator<Item = Value> + use<> {
    head(file).filter_map(|line| json::parse(&line).ok())
}

fn listing(agent: Agent, id: String, directory: &str, title: &str, file: &Path) -> Listing {
    let updated = crate::file::modified(file).unwrap_or_default();
    Listing {
        id,
        agent,
        directory: path::normalise(directory),
        title: crate::text::head(title, 4096).to_owned(),
        updated,
        place: Place::Files(vec![file.to_owned()]),
    }
}

fn claude(project: Option<&Project>) -> Vec<Listing> {
    // A folder's name is its directory with every other character turned into a dash, cut at 200.
    let slug: Option<String> = project.map(|project| {
        project
            .directory()
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
            .take(200)
            .collect()
    });
    let related = |folder: &PathBuf| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        slug.as_ref().is_none_or(|slug| name.starts_with(slug) || slug.starts_with(&name))
    };
    let folders = children(&claude_projects());
    let files = folders.into_iter().filter(related).flat_map(|folder| children(&folder));
    let mut family = Families::default();
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "jsonl")) {
        let mut messages = records(&file).filter(|record| record["cwd"].is_string() && record["message"].is_object());
        let Some(first) = messages.next() else { continue };
        let (id, directory) = (first.text("sessionId").to_owned(), first.text("cwd").to_owned());
        if first["isSidechain"] == true {
            family.children.push((id, String::new(), file));
            continue;
        }
        let texts = [first]
            .into_iter()
            .chain(messages)
            .map(|record| (record.text("type") == "assistant", json::joined(record["message"]["content"].clone())));
        let mut title = None;
        // A file in which the agent never answered is what `/clear` and the like leave behind.
        let answered = texts.into_iter().any(|(answer, text)| {
            title = title.take().or(Some(text).filter(|text| !answer && !text.is_empty() && !text.starts_with('<')));
            answer
        });
        if answered || file.metadata().is_ok_and(|metadata| metadata.len() > HEAD) {
            family.roots.push(listing(Agent::Claude, id, &directory, &title.unwrap_or_default(), &file));
        }
    }
    family.join()
}

fn codex(project: Option<&Project>) -> Vec<Listing> {
    let home = codex_home();
    let files = ["sessions", "archived_sessions"]
        .into_iter()
        .flat_map(|folder| WalkDir::new(home.join(folder)).sort_by_file_name())
        .flatten();
    let mut family = Families::default();
    for file in files
        .map(walkdir::DirEntry::into_path)
        .filter(|file| file.extension().is_some_and(|extension| extension == "jsonl"))
    {
        let mut records = records(&file).map(|mut record| record.take_value("payload"));
        let Some(meta) = records.next() else { continue };
        let id = meta.text("id").to_owned();
        if let Some(parent) = meta["source"]["subagent"]["thread_spawn"].string("parent_thread_id") {
            family.children.push((parent, id, file));
        } else if project.is_none_or(|project| project.may_hold(&path::normalise(meta.text("cwd")))) {
            let title = records.find(|payload| payload.text("type") == "user_message").unwrap_or_default();
            family.roots.push(listing(Agent::Codex, id, meta.text("cwd"), title.text("message"), &file));
        }
    }
    family.join()
}

/// Sessions whose subagents have files of their own.
#[derive(Default)]
struct Families {
    roots: Vec<Listing>,
    /// Each subagent's parent, id and file.
    children: Vec<(String, String, PathBuf)>,
}

impl Families {
    fn join(mut self) -> Vec<Listing> {
        for root in &mut self.roots {
            let mut ids = vec![root.id.clone()];
            while let (Some(parent), Place::Files(files)) = (ids.pop(), &mut root.place) {
                for (_, id, file) in self.children.extract_if(.., |child| child.0 == parent) {
                    files.push(file);
                    ids.push(id);
                }
            }
        }
        self.roots
    }
}

fn task_listing(agent: Agent, task: &Path) -> Option<Listing> {
    let file = task.join(cline::HISTORY);
    let start = head(&file).collect::<String>().replace("\\\\", "\\").replace("\\n", " ");
    let title = between(&start, "<task>", "</task>").or_else(|| between(&start, "<user_message>", "</user_message>"));
    Some(listing(agent, cline::task_id(&file), &cline::history::workspace(&start)?, title.unwrap_or_default(), &file))
}
