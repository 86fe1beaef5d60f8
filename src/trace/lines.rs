//! JSON Lines, read as a stream and as far as damage allows.

use std::io::BufRead;

use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::decode::Text;
use super::follow::Thread;
use super::sniff::is_remnant;
use super::{Cause, drift, json, limits};
use crate::session::{Event, Gap, Session, What};

/// How many bytes of lines are parsed together.
const BATCH: usize = 1 << 20;

/// A reader of one line-based format.
pub trait LineReader: Send {
    fn line(&mut self, line: &str) -> serde_json::Result<()>;
    /// Takes as many of `lines` as it can do faster together, and says how many.
    fn lines(&mut self, _lines: &[&str]) -> usize {
        0
    }
    /// Marks the present position as a place where something is missing.
    fn gap(&mut self, gap: Gap);
    /// The sessions as far as they have got.
    fn threads(&self) -> Vec<Thread<'_>>;
    fn finish(self: Box<Self>) -> Result<Vec<Session>, Cause>;
}

/// The sessions in `text` and the rest of `input`, and the damage if any line could not be read.
pub fn read(
    mut text: String,
    mut input: Text<impl BufRead + Send>,
    reader: Box<dyn LineReader>,
) -> Result<(Vec<Session>, Option<Cause>), Cause> {
    let (mut lines, mut size, mut searched, mut has_more) = (Lines::new(reader), 0, 0, true);
    let mut whole = String::new();
    while has_more {
        // What is whole is parsed while the next part is read.
        let end = memchr::memrchr(b'\n', &text.as_bytes()[searched..]).map_or(0, |at| searched + at + 1);
        whole.clear();
        if end > 0 {
            whole += &text[end..];
            text.truncate(end);
            std::mem::swap(&mut whole, &mut text);
        }
        (size, searched) = (size + end as u64, text.len());
        limits::line(text.len())?;
        limits::size(size, true)?;
        has_more = rayon::join(|| input.read(BATCH, &mut text), || lines.push_all(&whole)).0?;
    }
    lines.push_all(&text);
    lines.finish()
}

/// Gives `take` the leading `lines` that are plain records, and counts them. They are parsed on every core, a
/// part ahead of the one that is being taken.
pub fn take_parsed<T: DeserializeOwned + Send>(lines: &[&str], mut take: impl FnMut(T) + Send) -> usize {
    let parse = |line: &&str| json::parse(line).ok().filter(|_| line.starts_with('{'));
    let (mut ready, mut taken): (Vec<Option<T>>, usize) = (Vec::new(), 0);
    for part in lines.chunks(lines.len() / 4 + 1).chain([&[][..]]) {
        let expected = taken + ready.len();
        let take_ready = || taken += ready.into_iter().map_while(|record| record).map(&mut take).count();
        ready = rayon::join(take_ready, || part.par_iter().map(parse).collect()).1;
        if taken < expected {
            break;
        }
    }
    taken
}

/// Gives lines to a reader, and keeps track of those that it cannot take.
pub struct Lines {
    reader: Box<dyn LineReader>,
    number: usize,
    /// A record has been read.
    started: bool,
    damage: Option<Cause>,
    /// Damage that came before the reader had a session to put it in.
    damaged_start: Option<Gap>,
    shows_calls: bool,
}

impl Lines {
    pub fn new(reader: Box<dyn LineReader>) -> Self {
        Self { reader, number: 0, started: false, damage: None, damaged_start: None, shows_calls: false }
    }

    /// Takes many lines. They go one by one from the first that needs care.
    fn push_all(&mut self, text: &str) {
        self.shows_calls = self.shows_calls || drift::shows_calls(text);
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', text.as_bytes())
            .map(|at| at + 1)
            .chain((!text.is_empty() && !text.ends_with('\n')).then_some(text.len()));
        let lines: Vec<&str> = ends.map(|end| &text[std::mem::replace(&mut start, end)..end]).collect();
        let taken = self.reader.lines(&lines);
        (self.number, self.started) = (self.number + taken, self.started || taken > 0);
        lines[taken..].iter().for_each(|line| self.push(line));
    }

    pub fn push(&mut self, line: &str) {
        self.number += 1;
        self.shows_calls = self.shows_calls || drift::shows_calls(line);
        let Some(record) = record_in(line) else {
            if (self.started || is_remnant(line)) && !line.trim().is_empty() && !is_chatter(line) {
                self.damaged("it is not JSON");
            }
            return;
        };
        let reader = &mut self.reader;
        match reader
            .line(record)
            .or_else(|error| glued(record).ok_or(error)?.into_iter().try_for_each(|record| reader.line(record)))
        {
            Ok(()) => self.started = true,
            Err(error) if error.is_eof() => self.damaged("it is cut short"),
            Err(error) if error.to_string().starts_with("recursion") => self.damaged("it nests more than 128 deep"),
            Err(_) => self.damaged("it is not a valid record"),
        }
    }

    fn damaged(&mut self, why: &str) {
        let gap = Gap::Damage { line: self.number };
        if self.started {
            self.reader.gap(gap)
        } else {
            self.damaged_start = Some(gap)
        }
        match &mut self.damage {
            Some(Cause::Damaged { more, .. }) => *more += 1,
            _ => self.damage = Some(Cause::Damaged { line: self.number, why: why.to_owned(), more: 0 }),
        }
    }

    pub fn threads(&self) -> Vec<Thread<'_>> {
        self.reader.threads()
    }

    pub fn damage(&self) -> Option<&Cause> {
        self.damage.as_ref()
    }

    pub fn finish(self) -> Result<(Vec<Session>, Option<Cause>), Cause> {
        let mut sessions = self.reader.finish()?;
        for (session, gap) in sessions.iter_mut().zip(self.damaged_start.iter().cycle()) {
            session.events.insert(0, Event { time: None, actor: 0, what: What::Gap(gap.clone()) });
        }
        drift::check(&sessions, self.shows_calls)?;
        Ok((sessions, self.damage))
    }
}

/// The part of `line` that should be a record, past any status text glued to its front.
fn record_in(line: &str) -> Option<&str> {
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    match line.find('{') {
        Some(start) if start == 0 || (line[start..].starts_with("{\"") && !line[..start].contains(['"', '\0'])) => {
            Some(&line[start..])
        }
        // The end of a record whose start is lost.
        _ => line.ends_with('}').then_some(line),
    }
}

/// The records of a line that holds several, because a writer lost a line break.
fn glued(line: &str) -> Option<Vec<&str>> {
    let records = serde_json::Deserializer::from_str(line).into_iter::<&serde_json::value::RawValue>();
    let records: Vec<&str> = records.map(|record| Some(record.ok()?.get())).collect::<Option<_>>()?;
    (records.len() > 1).then_some(records)
}

/// Whether `line` is a program's own remark, caught in the file by `2>&1`, and no piece of a record.
fn is_chatter(line: &str) -> bool {
    let line = line.trim();
    crate::text::starts_with_any(
        line,
        &[
            "Exporting session", "Reading prompt from stdin", "Reading additional input", "! ", "\u{1b}[", "INFO ",
            "WARN ", "```",
        ],
    ) && !line.contains("\":")
}
