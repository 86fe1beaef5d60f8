//! From the paths that a user names to linked sessions.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::decode::Text;
use super::discover::{Listing, Place, Project};
use super::kilo::store::Store;
use super::lines;
use super::readers::{Reader, Reading};
use super::sniff::{is_broken_recording, is_compressed, is_pointer, is_remnant, sniff};
use super::window::Window;
use super::{Cause, TraceError, cline, damage, drift, family, files, kilo, limits};
use crate::session::Session;

/// How much of a file is looked at to tell its format.
const HEAD: usize = 256 * 1024;

/// Everything that was read, and everything that could not be.
#[derive(Default)]
pub struct Loaded {
    pub sessions: Vec<Session>,
    pub errors: Vec<TraceError>,
    /// The sessions of named stores, where only a list of them was asked for.
    pub unread: Vec<Listing>,
    /// Files in folders that are not traces.
    pub skipped_files: Vec<String>,
}

/// Reads a file in sayso's own format, which is built on top of this module.
pub type ReadOwn = fn(&str) -> Result<Vec<Session>, Cause>;

/// Collects sessions from any number of sources.
pub struct Loader {
    read_own: ReadOwn,
    /// The one session that the user asked for.
    wanted: Option<String>,
    keeps_idle: bool,
    lists_stores: bool,
    /// The latest store, kept open for the next of its sessions.
    store: Option<(PathBuf, Store)>,
    /// The files of the subagents of what has been read.
    subagents: Vec<PathBuf>,
    loaded: Loaded,
}

impl Loader {
    pub fn new(wanted: Option<String>, read_own: ReadOwn) -> Self {
        let (subagents, loaded) = Default::default();
        Self { read_own, wanted, keeps_idle: false, lists_stores: false, store: None, subagents, loaded }
    }

    /// Also keeps a session that has only a prompt, for a caller that knows the reply.
    pub fn keeping_idle(self) -> Self {
        Self { keeps_idle: true, ..self }
    }

    /// Lists a store's sessions, and does not read one of them.
    pub fn listing_stores(self) -> Self {
        Self { lists_stores: true, ..self }
    }

    /// Reads a file, a folder, a store or `-`.
    pub fn path(&mut self, path: &Path) {
        crate::file::note_input(if path == Path::new("-") { Path::new("/dev/stdin") } else { path });
        let result = if path == Path::new("-") {
            self.stream(BufReader::new(std::io::stdin()), None, "standard input")
        } else if path.is_dir() {
            self.folder(path)
        } else {
            self.family(path)
        };
        self.note(result, if path == Path::new("-") { Path::new("standard input") } else { path });
    }

    /// Reads a session that discovery found.
    pub fn listing(&mut self, listing: &Listing) {
        let first = self.loaded.sessions.len();
        match &listing.place {
            Place::Store(file) => {
                let open = self
                    .store
                    .take()
                    .filter(|(known, _)| known == file)
                    .map_or_else(|| Store::open(file), |(_, store)| Ok(store));
                let family = open.and_then(|store| self.store.insert((file.clone(), store)).1.family(&listing.id));
                let result = family.and_then(|family| self.keep(family, &file.display().to_string()));
                self.note(result, file);
            }
            Place::Files(files) => files.iter().for_each(|file| self.path(file)),
        }
        self.loaded.sessions[first..].iter_mut().for_each(|session| session.agent = Some(listing.agent));
    }

    /// Reads a trace that is not a file of its own.
    pub fn text(&mut self, text: &str, origin: &str) {
        let result = self.stream(text.as_bytes(), None, origin);
        self.note(result, Path::new(origin));
    }

    /// Takes a line-based record that has been read already.
    pub fn lines(&mut self, read: Result<(Vec<Session>, Option<Cause>), Cause>, origin: &str) {
        let result = self.keep_lines(read, origin);
        self.note(result, Path::new(origin));
    }

    pub fn fail(&mut self, error: TraceError) {
        self.loaded.errors.push(error);
    }

    pub fn finish(mut self) -> Loaded {
        self.take()
    }

    /// What has been read since the last time, linked.
    pub fn take(&mut self) -> Loaded {
        let mut loaded = std::mem::take(&mut self.loaded);
        let source = loaded.sessions.first().map(|session| session.source.clone());
        loaded.sessions = family::link(loaded.sessions, self.wanted.as_deref());
        if let (Some(id), Some(source), true) = (self.wanted.clone(), source, loaded.sessions.is_empty()) {
            loaded.errors.push(Cause::NoSuchSession(id).at(source));
        }
        loaded
    }

    fn note(&mut self, result: Result<(), Cause>, origin: &Path) {
        if let Err(cause) = result {
            self.fail(cause.at(origin.display()));
        }
    }

    /// Reads a file, and those of its subagents.
    fn family(&mut self, path: &Path) -> Result<(), Cause> {
        self.subagents.clear();
        let result = self.file(path);
        let mut seen = HashSet::from([path.to_owned()]);
        while !self.subagents.is_empty() {
            for file in std::mem::take(&mut self.subagents).into_iter().filter(|file| seen.insert(file.clone())) {
                let read = self.file(&file);
                self.note(if matches!(read, Err(Cause::NoWork | Cause::Empty)) { Ok(()) } else { read }, &file);
            }
        }
        result
    }

    /// A number that grows with everything that is read, or fails to be.
    pub(super) fn progress(&self) -> usize {
        self.loaded.sessions.len() + self.loaded.unread.len() + self.loaded.errors.len()
    }

    pub(super) fn skip(&mut self, file: &Path) {
        self.loaded.skipped_files.push(file.display().to_string());
    }

    pub(super) fn file(&mut self, path: &Path) -> Result<(), Cause> {
        let found = path.metadata()?;
        // A shell's `<(…)` is a pipe that is already open for writing, so it cannot block.
        if !found.is_file() && !path.starts_with("/dev/fd") && !path.starts_with("/dev/stdin") {
            return Err(Cause::NotAFile);
        }
        let mut input = BufReader::with_capacity(1 << 16, files::open(path)?);
        if input.fill_buf()?.starts_with(kilo::store::HEADER) {
            drop(input);
            return self.store(path);
        }
        let first = self.loaded.sessions.len();
        let result = self.stream(input, Some(path), &path.display().to_string());
        for session in &mut self.loaded.sessions[first..] {
            session.file = Some(path.to_owned());
            if session.id.is_empty() {
                session.id = cline::task_id(path);
            }
        }
        if !matches!(result, Err(Cause::Unknown | Cause::Empty)) {
            crate::file::note_input(path);
        }
        result
    }

    /// Takes the wanted session, else the latest of the current project, else the latest of all.
    fn store(&mut self, path: &Path) -> Result<(), Cause> {
        let (store, first) = (Store::open(path)?, self.loaded.sessions.len());
        let id = match &self.wanted {
            None if self.lists_stores => return store.list().map(|listings| self.loaded.unread.extend(listings)),
            Some(id) => id.clone(),
            None => {
                let all = store.list()?;
                let here = Project::current().ok().and_then(|project| project.own(all.clone()).into_iter().next());
                here.or(all.into_iter().next()).ok_or(Cause::NoWork)?.id
            }
        };
        self.keep(store.family(&id)?, &path.display().to_string())?;
        self.loaded.sessions[first..].iter_mut().for_each(|session| session.file = Some(path.to_owned()));
        Ok(())
    }

    fn stream(&mut self, mut input: impl BufRead + Send, file: Option<&Path>, origin: &str) -> Result<(), Cause> {
        if is_compressed(input.fill_buf()?) {
            return Err(Cause::Compressed);
        }
        let (mut input, mut text) = (Text::new(input), String::new());
        input.read(HEAD, &mut text)?;
        // The keys that tell a record can follow a long value.
        if sniff(&text).is_none() && text.contains('{') {
            let mut searched = text.len();
            while input.read(HEAD, &mut text)? && !text[searched..].contains('\n') {
                limits::line(text.len())?;
                searched = text.len();
            }
        }
        let (reader, start) = sniff(&text).ok_or_else(|| match () {
            () if text.trim().is_empty() => Cause::Empty,
            () if is_pointer(&text) => Cause::Pointer,
            () if is_broken_recording(&text) => Cause::Malformed("the start of the recording is damaged".to_owned()),
            () => Cause::Unknown,
        })?;

        let size = file.and_then(|file| file.metadata().ok()).map_or(0, |found| found.len());
        limits::size(size, matches!(reader.reading, Reading::Lines(_)))?;
        let first = self.loaded.sessions.len();
        let result = match reader.reading {
            Reading::Lines(new) => self.keep_lines(lines::read(text, input, new(file)), origin),
            Reading::Refused(why) => Err(Cause::Refused(why)),
            _ => self.document(reader, (text, start, input), file, origin),
        };
        let sessions = self.loaded.sessions[first..].iter();
        self.subagents.extend(sessions.zip(file).flat_map(|(session, file)| (reader.subagents)(file, session)));
        result
    }

    /// Reads a record that is one document. It starts at byte `start` of `text`, and goes on in `input`.
    fn document(
        &mut self,
        reader: &Reader,
        (mut text, start, mut input): (String, usize, Text<impl BufRead + Send>),
        file: Option<&Path>,
        origin: &str,
    ) -> Result<(), Cause> {
        // A banner can be a line of a log in JSON.
        if is_remnant(&text[..start]) && serde_json::from_str::<serde::de::IgnoredAny>(&text[..start]).is_err() {
            let why = "it is part of a record whose start is lost".to_owned();
            self.fail(Cause::Damaged { line: crate::text::line_at(&text, start).max(2) - 1, why, more: 0 }.at(origin));
        }
        if matches!(reader.reading, Reading::Export) {
            return self.keep(kilo::export::read(Window::new(text, start, input))?, origin);
        }
        input.read(limits::WHOLE as usize, &mut text)?;
        limits::size(text.len() as u64, false)?;
        let text = &text[start..];
        let (sessions, damage) = match reader.reading {
            Reading::List(read) => (vec![read(text)?], None),
            Reading::Markdown(read, is_whole) => {
                let mut session = read(text);
                let damage = damage::of(text, is_whole(text, &session), &mut session);
                (vec![session], damage)
            }
            Reading::Rewritten(read) => {
                let sessions = read(text, file)?;
                drift::check(&sessions, drift::shows_calls(text))?;
                (sessions, None)
            }
            _ => (self.read_own)(text).map(|sessions| {
                let damage = damage::recorded(&sessions);
                (sessions, damage)
            })?,
        };
        self.keep_lines(Ok((sessions, damage)), origin)
    }

    fn keep_lines(&mut self, read: Result<(Vec<Session>, Option<Cause>), Cause>, origin: &str) -> Result<(), Cause> {
        let (sessions, damage) = read?;
        let kept = self.keep(sessions, origin);
        damage.map_or(kept, Err)
    }

    fn keep(&mut self, mut sessions: Vec<Session>, origin: &str) -> Result<(), Cause> {
        sessions.retain(|session| session.has_work() || (self.keeps_idle && !session.events.is_empty()));
        if sessions.is_empty() {
            return Err(Cause::NoWork);
        }
        for session in &mut sessions {
            (session.source, session.untried) = (origin.to_owned(), drift::untried(session));
        }
        self.loaded.sessions.extend(sessions);
        Ok(())
    }
}
