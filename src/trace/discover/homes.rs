//! Lists the sessions of the agents whose readers say where they are kept. Each is read by its own reader, as far as
//! the agent's first answer.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use walkdir::WalkDir;

use super::{Listing, Project, head, listing};
use crate::session::{Agent, Event, Session};
use crate::trace::follow::read_whole;
use crate::trace::readers::{Home, READERS, Reader, Reading};

/// No agent keeps a session's file deeper in its folder than this.
const DEEPEST: usize = 3;

pub fn of(agent: Agent) -> Option<(&'static Reader, &'static Home)> {
    READERS.iter().find_map(|reader| Some((*reader, reader.home.as_ref().filter(|home| home.agent == agent)?)))
}

/// A test of whether a file has the place and the name of a session's. No other is opened, since credentials lie near.
pub fn matcher(home: &Home) -> impl Fn(&Path) -> bool + use<> {
    let glob = GlobBuilder::new(home.files).literal_separator(true).build().ok().map(|glob| glob.compile_matcher());
    let folder = home.folder();
    move |file| file.strip_prefix(&folder).ok().zip(glob.as_ref()).is_some_and(|(name, glob)| glob.is_match(name))
}

pub fn listings(agent: Agent, project: Option<&Project>, unplaced: &mut Vec<PathBuf>) -> Vec<Listing> {
    let Some((reader, home)) = of(agent) else { return Vec::new() };
    let files = WalkDir::new(home.folder()).max_depth(DEEPEST).sort_by_file_name().into_iter().flatten();
    let (is_session, mut found) = (matcher(home), Vec::new());
    for file in files.map(walkdir::DirEntry::into_path).filter(|file| is_session(file)) {
        let is_foreign = |directory: &str| project.is_some_and(|project| !project.may_hold(directory));
        match start(reader, &file, is_foreign).filter(|session| !session.directory.is_empty()) {
            None => unplaced.push(file),
            Some(session) if session.parent.is_some() || is_foreign(&session.directory) => {}
            // A session in which the agent never answered is what opening it and leaving again leaves behind.
            Some(session) if !session.has_work() && super::is_idle(&file) => {}
            Some(session) => {
                let title = session.events.iter().find_map(Event::prompt).unwrap_or_default();
                found.push(listing(agent, session.id.clone(), &session.directory, title, &file));
            }
        }
    }
    found
}

/// The start of the session in `file`. Reading stops once its directory `is_enough` to know.
pub fn start(reader: &Reader, file: &Path, is_enough: impl Fn(&str) -> bool) -> Option<Session> {
    let (Reading::Lines(new), false) = (reader.reading, file.extension()? == "json") else {
        return read_whole(file).ok()?.into_iter().next();
    };
    let mut lines = new(Some(file));
    for line in head(file) {
        // A damaged line is reported when the session is read.
        _ = lines.line(&line);
        let is_told = |session: &Session| !session.directory.is_empty() && is_enough(&session.directory);
        if lines.threads().first().is_some_and(|(session, _)| session.has_work() || is_told(session)) {
            break;
        }
    }
    lines.finish().ok()?.into_iter().next()
}
