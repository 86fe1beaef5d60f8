//! Finds the sessions that agents keep on this machine for a project.

mod homes;
mod places;
mod project;

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde_json::Value;
use walkdir::WalkDir;

pub use places::{children, home, is_agents_folder, is_agents_own, store_of, stores, transcript_folders};
pub use project::Project;

use super::json::{self, Fields};
use super::kilo::store::Store;
use super::{Cause, TraceError, cline, codex, files, limits, readers};
use crate::file::decoded;
use crate::path;
use crate::session::Agent;
use crate::text::between;
use places::{claude_projects, task_folders};

/// How much of a transcript is read to list it.
const HEAD: u64 = 512 * 1024;
const FEWEST_LINES: usize = 20;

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

/// Every session that may be `project`'s (or anyone's, with `None`), and the stores and records that could not be
/// read far enough to tell whose they are.
pub fn sessions(project: Option<&Project>, only: Option<Agent>) -> (Vec<Listing>, Vec<TraceError>) {
    let wanted = |agent: Agent| only.is_none_or(|only| only == agent);
    let (mut found, mut errors, mut unplaced) = (Vec::new(), Vec::new(), Vec::new());
    for (agent, file) in stores(only) {
        match Store::open(&file).and_then(|store| store.list()) {
            Ok(listings) => found.extend(listings.into_iter().map(|listing| Listing { agent, ..listing })),
            Err(cause) => errors.push(Cause::at(cause, file.display())),
        }
    }
    for home in readers::homes().filter(|home| wanted(home.agent)) {
        found.extend(homes::listings(home.agent, project, &mut unplaced));
    }
    // An agent that moves to a new layout copies its sessions, and the copy that was used last is the one to read.
    found.sort_by_key(|listing| std::cmp::Reverse(listing.updated));
    let mut ids = HashSet::new();
    found.retain(|listing| listing.id.is_empty() || ids.insert((listing.agent as u8, listing.id.clone())));
    if wanted(Agent::Claude) {
        found.extend(claude(project, &mut unplaced));
    }
    if wanted(Agent::Codex) {
        found.extend(codex(project, &mut unplaced));
    }
    for (agent, folder) in task_folders().into_iter().filter(|(agent, _)| wanted(*agent)) {
        for file in children(&folder).into_iter().map(|task| task.join(cline::HISTORY)).filter(|file| file.exists()) {
            task_listing(agent, &file).map_or_else(|| unplaced.push(file), |listing| found.push(listing));
        }
    }
    // An old file that may be anyone's must not fail every audit of every project.
    let latest =
        project.filter(|_| !unplaced.is_empty()).and_then(|project| Some(project.own(found.clone()).first()?.updated));
    for file in unplaced.iter().filter(|file| crate::file::modified(file) >= latest) {
        errors.extend(fault(file).map(|cause| Cause::Unplaced(Box::new(cause)).at(file.display())));
    }
    (found, errors)
}

/// What keeps `file` from being read, if anything does. Agents leave files that are empty, or hold only settings.
fn fault(file: &Path) -> Option<Cause> {
    if file.is_dir() {
        return file.read_dir().err().map(Cause::Io);
    }
    if !file.is_file() {
        return Some(Cause::NotAFile);
    }
    let mut values = match files::open(file) {
        Ok(opened) => serde_json::Deserializer::from_reader(BufReader::new(decoded(opened))).into_iter::<IgnoredAny>(),
        Err(error) => return Some(error.into()),
    };
    values.find_map(Result::err).map(Cause::from)
}

/// Whether `file`, whose start has no answer of the agent's, can have none later either.
fn is_idle(file: &Path) -> bool {
    file.metadata().is_ok_and(|found| found.len() <= HEAD) && fault(file).is_none()
}

/// Where the session in a transcript ran, once the transcript says so. There is nothing for any other file.
pub fn directory_of(agent: Agent, file: &Path) -> Option<String> {
    if let Some((reader, home)) = homes::of(agent) {
        let session = homes::matcher(home)(file).then(|| homes::start(reader, file, |_| true))??;
        return Some(session.directory).filter(|directory| !directory.is_empty());
    }
    file.extension().filter(|end| *end == "jsonl")?;
    let directory =
        |record: Value| if agent == Agent::Codex { record["payload"].string("cwd") } else { record.string("cwd") };
    records(file).find_map(directory).map(|directory| path::normalise(&directory))
}

/// The first `bytes` of `file`, as text.
fn start(file: &Path, bytes: u64) -> impl BufRead + use<> {
    let opened = file.is_file().then(|| files::open(file).ok()).flatten();
    let bytes: Box<dyn Read> = opened.map_or(Box::new(std::io::empty()), |opened| Box::new(opened.take(bytes)));
    BufReader::new(decoded(bytes))
}

/// The lines that start in the head of `file`, and a few at least, since one prompt can be longer than that.
fn head(file: &Path) -> impl Iterator<Item = String> + use<> {
    let (lines, mut size) = (start(file, limits::LINE as u64).lines().map_while(Result::ok), 0);
    lines.enumerate().map_while(move |(number, line)| {
        let is_wanted = size < HEAD || number < FEWEST_LINES;
        size += line.len() as u64;
        is_wanted.then_some(line)
    })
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

fn claude(project: Option<&Project>, unplaced: &mut Vec<PathBuf>) -> Vec<Listing> {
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
    let folders: Vec<PathBuf> = children(&claude_projects()).into_iter().filter(related).collect();
    unplaced.extend(folders.iter().filter(|folder| folder.is_dir()).cloned());
    let files = folders.iter().flat_map(|folder| children(folder));
    let mut family = Families::default();
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "jsonl")) {
        let mut messages = records(&file).filter(|record| record["cwd"].is_string() && record["message"].is_object());
        let Some(first) = messages.next() else {
            unplaced.push(file);
            continue;
        };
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
        if answered || !is_idle(&file) {
            family.roots.push(listing(Agent::Claude, id, &directory, &title.unwrap_or_default(), &file));
        }
    }
    family.join()
}

fn codex(project: Option<&Project>, unplaced: &mut Vec<PathBuf>) -> Vec<Listing> {
    let home = codex::home();
    let entries = ["sessions", "archived_sessions"]
        .into_iter()
        .flat_map(|folder| WalkDir::new(home.join(folder)).sort_by_file_name())
        .flatten();
    let mut family = Families::default();
    for file in files::logs(entries.map(walkdir::DirEntry::into_path)) {
        let mut records = records(&file).map(|mut record| record.take_value("payload"));
        let meta = records.next();
        if meta.as_ref().is_none_or(|meta| !meta["cwd"].is_string()) {
            unplaced.push(file.clone());
        }
        let Some(meta) = meta else { continue };
        let id = meta.text("id").to_owned();
        if let Some(parent) = meta["source"]["subagent"]["thread_spawn"].string("parent_thread_id") {
            family.children.push((parent, id, file));
        } else if project.is_none_or(|project| project.may_hold(&path::normalise(meta.text("cwd")))) {
            let title = records.find_map(|mut payload| match payload["item"].text("type") {
                "UserMessage" => Some(json::joined(payload["item"].take_value("content"))),
                _ => payload.string("message").filter(|_| payload.text("type") == "user_message"),
            });
            family.roots.push(listing(Agent::Codex, id, meta.text("cwd"), &title.unwrap_or_default(), &file));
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

fn task_listing(agent: Agent, file: &Path) -> Option<Listing> {
    // The workspace is named after the prompt, which can be of any length.
    [HEAD, limits::LINE as u64].into_iter().find_map(|bytes| {
        let start = std::io::read_to_string(start(file, bytes)).ok()?.replace("\\\\", "\\").replace("\\n", " ");
        let title =
            between(&start, "<task>", "</task>").or_else(|| between(&start, "<user_message>", "</user_message>"));
        Some(listing(agent, cline::task_id(file), &cline::history::workspace(&start)?, title.unwrap_or_default(), file))
    })
}
