//! From the paths that a user names to linked sessions.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::discover::{Listing, Place, Project};
use super::kilo::store::Store;
use super::lines::{self, LineReader};
use super::sniff::{Format, sniff};
use super::{Cause, Gap, Session, TraceError, What, claude, cline, codex, family, kilo};

/// How much of a file is looked at to tell its format.
const HEAD: usize = 256 * 1024;

/// Everything that was read, and everything that could not be.
#[derive(Default)]
pub struct Loaded {
    pub sessions: Vec<Session>,
    pub errors: Vec<TraceError>,
    /// Files in folders that are not traces.
    pub skipped_files: usize,
}

/// Collects sessions from any number of sources.
#[derive(Default)]
pub struct Loader {
    /// The one session that the user asked for.
    wanted: Option<String>,
    loaded: Loaded,
}

impl Loader {
    pub fn new(wanted: Option<String>) -> Self {
        Self { wanted, loaded: Loaded::default() }
    }

    /// Reads a file, a folder, a store or `-`.
    pub fn path(&mut self, path: &Path) {
        let result = if path == Path::new("-") {
            self.stream(std::io::stdin().lock(), "standard input")
        } else if path.is_dir() {
            self.folder(path)
        } else {
            self.file(path).map(|()| self.companions(path))
        };
        self.note(result, if path == Path::new("-") { Path::new("standard input") } else { path });
    }

    /// Reads a session that discovery found.
    pub fn listing(&mut self, listing: &Listing) {
        let first = self.loaded.sessions.len();
        match &listing.place {
            Place::Store(file) => {
                let family = Store::open(file).and_then(|store| store.family(&listing.id));
                let result = family.and_then(|family| self.keep(family, &file.display().to_string()));
                self.note(result, file);
            }
            Place::Files(files) => files.iter().for_each(|file| self.path(file)),
        }
        self.loaded.sessions[first..].iter_mut().for_each(|session| session.agent = Some(listing.agent));
    }

    /// Reads a trace that is not a file of its own.
    pub fn text(&mut self, text: &str, origin: &str) {
        let result = self.stream(text.as_bytes(), origin);
        self.note(result, Path::new(origin));
    }

    pub fn fail(&mut self, error: TraceError) {
        self.loaded.errors.push(error);
    }

    pub fn finish(mut self) -> Loaded {
        let mut loaded = std::mem::take(&mut self.loaded);
        let sources: Vec<String> = loaded.sessions.iter().map(|session| session.source.clone()).take(1).collect();
        loaded.sessions = family::link(loaded.sessions, self.wanted.as_deref());
        if let (Some(id), Some(source), true) = (self.wanted, sources.first(), loaded.sessions.is_empty()) {
            loaded.errors.push(Cause::NoSuchSession(id).at(source));
        }
        loaded
    }

    fn note(&mut self, result: Result<(), Cause>, origin: &Path) {
        if let Err(cause) = result {
            self.fail(cause.at(origin.display()));
        }
    }

    /// Reads the subagent files that Claude Code keeps beside a transcript.
    fn companions(&mut self, path: &Path) {
        for file in claude::subagent_files(path) {
            let result = self.file(&file);
            self.note(
                result.or_else(|cause| if matches!(cause, Cause::NoWork | Cause::Empty) { Ok(()) } else { Err(cause) }),
                &file,
            );
        }
    }

    fn folder(&mut self, folder: &Path) -> Result<(), Cause> {
        let before = (self.loaded.sessions.len(), self.loaded.errors.len());
        let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| {
            entry.depth() == 0 || !matches!(entry.file_name().to_str(), Some(".git" | "node_modules"))
        }) {
            let entry = entry.map_err(std::io::Error::from)?;
            let path = entry.path();
            if entry.file_type().is_dir() || cline::is_superseded(path) {
                continue;
            }
            if !path.is_file() || crate::path::is_secret(&path.to_string_lossy()) {
                self.loaded.skipped_files += 1;
                continue;
            }
            // An empty file with a trace's extension is more likely a failed export than a stray.
            let meant = path.extension().is_some_and(|extension| extension == "json" || extension == "jsonl");
            match self.file(path) {
                Err(Cause::Unknown | Cause::Compressed) => self.loaded.skipped_files += 1,
                Err(Cause::Empty) if !meant => self.loaded.skipped_files += 1,
                result => self.note(result, path),
            }
        }
        if before == (self.loaded.sessions.len(), self.loaded.errors.len()) { Err(Cause::NoTraces) } else { Ok(()) }
    }

    fn file(&mut self, path: &Path) -> Result<(), Cause> {
        let kind = path.metadata()?.file_type();
        // A shell's `<(…)` is a pipe that is already open for writing, so it cannot block.
        if !kind.is_file() && !path.starts_with("/dev/fd") && !path.starts_with("/dev/stdin") {
            return Err(Cause::NotAFile);
        }
        let mut input = BufReader::new(File::open(path)?);
        if input.fill_buf()?.starts_with(b"SQLite format 3\0") {
            drop(input);
            return self.store(path);
        }
        let first = self.loaded.sessions.len();
        let result = self.stream(input, &path.display().to_string());
        for session in self.loaded.sessions[first..].iter_mut().filter(|session| session.id.is_empty()) {
            session.id = cline::task_id(path);
        }
        result
    }

    /// Takes the wanted session, else the latest of the current project, else the latest of all.
    fn store(&mut self, path: &Path) -> Result<(), Cause> {
        let store = Store::open(path)?;
        let id = match &self.wanted {
            Some(id) => id.clone(),
            None => {
                let all = store.list()?;
                let here = Project::current().ok().and_then(|project| project.own(all.clone()).into_iter().next());
                here.or(all.into_iter().next()).ok_or(Cause::NoWork)?.id
            }
        };
        self.keep(store.family(&id)?, &path.display().to_string())
    }

    fn stream(&mut self, mut input: impl BufRead, origin: &str) -> Result<(), Cause> {
        if matches!(input.fill_buf()?, [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [b'P', b'K', 3, 4, ..]) {
            return Err(Cause::Compressed);
        }
        let mut input = BufReader::with_capacity(HEAD, decoded(input));
        let mut text = String::new();
        while text.len() < HEAD && input.read_line(&mut text)? > 0 {}
        let (format, start) = sniff(&text).ok_or(if text.trim().is_empty() { Cause::Empty } else { Cause::Unknown })?;

        let by_line: Option<Box<dyn LineReader>> = match format {
            Format::KiloStream => Some(Box::<kilo::stream::Stream>::default()),
            Format::Claude => Some(Box::<claude::Transcript>::default()),
            Format::CodexRollout => Some(Box::<codex::Rollout>::default()),
            Format::CodexExec => Some(Box::<codex::Exec>::default()),
            _ => None,
        };
        if let Some(reader) = by_line {
            let (sessions, damage) = lines::read(text.as_bytes().chain(input), reader)?;
            let kept = self.keep(sessions, origin);
            return damage.map_or(kept, Err);
        }
        input.read_to_string(&mut text)?;
        let text = &text[start..];
        let sessions = match format {
            Format::KiloMarkdown => vec![kilo::markdown::read(text)],
            Format::ClineHistory => vec![cline::history::read(text)?],
            Format::ClineUi => vec![cline::ui::read(text)?],
            Format::ClineMarkdown => vec![cline::markdown::read(text)],
            Format::Recording => crate::recording::read(text)?,
            _ => kilo::export::read(text)?,
        };
        // A recording of a damaged record is no more whole than the record was.
        let damage = sessions.iter().flat_map(|session| &session.events).find_map(|event| match event.what {
            What::Gap(Gap::Damage { line }) => {
                Some(Cause::Damaged { line, why: "it was damaged in the original".to_owned(), more: 0 })
            }
            _ => None,
        });
        self.keep(sessions, origin).and(damage.map_or(Ok(()), Err))
    }

    fn keep(&mut self, mut sessions: Vec<Session>, origin: &str) -> Result<(), Cause> {
        sessions.retain(Session::has_work);
        if sessions.is_empty() {
            return Err(Cause::NoWork);
        }
        sessions.iter_mut().for_each(|session| origin.clone_into(&mut session.source));
        self.loaded.sessions.extend(sessions);
        Ok(())
    }
}

/// `bytes` as UTF-8, whichever byte-order mark they start with.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes)
}
