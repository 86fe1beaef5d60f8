//! Every format that sayso knows, and what there is to say about one.

use std::path::{Path, PathBuf};

use super::lines::LineReader;
use super::sniff::Keys;
use super::{Cause, atif, claude, cline, codex, copilot, gemini, kilo, pi, qwen};
use crate::session::{Agent, Session};

/// The first reader that tells a record for its own gets it.
pub const READERS: &[&Reader] = &[
    &RECORDING,
    &atif::READER,
    &kilo::EXPORT,
    &kilo::STREAM,
    &codex::ROLLOUT,
    &codex::EXEC,
    &copilot::READER,
    &gemini::DOCUMENT,
    &gemini::READER,
    &gemini::STREAM,
    &qwen::READER,
    &pi::READER,
    &cline::session::READER,
    &cline::session::STREAM,
    &cline::HISTORY_READER,
    &cline::UI_READER,
    &CURSOR,
    &claude::READER,
];

pub struct Reader {
    /// Whether a record with these keys is in this format.
    pub tells: fn(&Keys) -> bool,
    pub reading: Reading,
    /// Words that come together only in this format, by which a damaged file of it is known.
    pub marks: &'static [&'static str],
    /// The files of the subagents of a session, given its own file.
    pub subagents: fn(&Path, &Session) -> Vec<PathBuf>,
    pub home: Option<Home>,
}

/// A way to read. A reader is told which file it reads, if any, since some formats keep things beside it.
#[derive(Clone, Copy)]
pub enum Reading {
    /// The record is written a line at a time.
    Lines(fn(Option<&Path>) -> Box<dyn LineReader>),
    /// The record is one document, which is written anew as the session goes on.
    Rewritten(ReadWhole),
    /// The record is one list, and the keys that tell it are those of its first item.
    List(fn(&str) -> Result<Session, Cause>),
    /// The record has no syntax to show a cut, so the second function says whether it ends as it should.
    Markdown(fn(&str) -> Session, fn(&str, &Session) -> bool),
    /// An export, which can be too large to hold.
    Export,
    /// sayso's own.
    Recording,
    /// The record cannot settle a claim, for this reason.
    Refused(&'static str),
}

pub type ReadWhole = fn(&str, Option<&Path>) -> Result<Vec<Session>, Cause>;

/// Where an agent keeps its sessions.
pub struct Home {
    pub agent: Agent,
    /// The agent's own folder, which holds its credentials too.
    pub root: fn() -> PathBuf,
    /// The folder of sessions, given the root.
    pub folder: fn(PathBuf) -> PathBuf,
    /// The pattern of the sessions' own files in that folder.
    pub files: &'static str,
}

impl Reader {
    pub const fn new(tells: fn(&Keys) -> bool, reading: Reading, marks: &'static [&'static str]) -> Self {
        Self { tells, reading, marks, subagents: |_, _| Vec::new(), home: None }
    }
}

pub fn homes() -> impl Iterator<Item = &'static Home> {
    READERS.iter().filter_map(|reader| reader.home.as_ref())
}

impl Home {
    pub fn folder(&self) -> PathBuf {
        (self.folder)((self.root)())
    }
}

const RECORDING: Reader =
    Reader::new(|keys| keys.text("format") == super::OWN_FORMAT, Reading::Recording, &["\"actor\":", "\"events\":"]);

const CURSOR: Reader = Reader::new(
    |keys| keys.has("role") && keys.is_object("message") && !keys.has("type"),
    Reading::Refused("Cursor's transcripts hold no tool results, so they cannot show whether a call worked"),
    &[],
);
