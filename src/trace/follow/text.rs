//! A line-based record that arrives in pieces, from a pipe or a growing file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::{Growth, Thread};
use crate::session::Session;
use crate::trace::decode::Decoder;
use crate::trace::lines::Lines;
use crate::trace::readers::{Reader, Reading};
use crate::trace::sniff::{self, sniff};
use crate::trace::{Cause, limits};

#[derive(Default)]
pub struct TextFeed {
    file: Option<PathBuf>,
    reader: Option<&'static Reader>,
    decoder: Decoder,
    /// Text that has not been given to the reader: all of it until the format is known, then half a line.
    pending: String,
    lines: Option<Lines>,
    /// The latest record was whole before its line break came.
    awaits_break: bool,
}

impl TextFeed {
    fn of(file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..Self::default() }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Cause> {
        let known = self.pending.len();
        self.decoder.push(bytes, &mut self.pending);
        limits::line(self.pending.len())?;
        let whole = self.pending[known..].rfind('\n').map_or(0, |at| known + at + 1);
        let rest = &self.pending[whole..];
        let is_record =
            rest.starts_with('{') && rest.ends_with('}') && serde_json::from_str::<serde::de::IgnoredAny>(rest).is_ok();
        self.take(if is_record { self.pending.len() } else { whole })
    }

    /// Gives the reader the first `end` bytes, if they tell a format.
    fn take(&mut self, end: usize) -> Result<(), Cause> {
        let text = &self.pending[..end];
        if self.lines.is_none() {
            self.reader = sniff(text).map(|(reader, _)| reader);
            self.lines = match self.reader.map(|reader| reader.reading) {
                Some(Reading::Lines(new)) => Some(Lines::new(new(self.file.as_deref()))),
                Some(Reading::Refused(why)) => return Err(Cause::Refused(why)),
                Some(_) => return Err(Cause::NotByLine),
                None if text.lines().count() > sniff::LINES => return Err(Cause::Unknown),
                None => None,
            };
        }
        let Some(lines) = &mut self.lines else { return Ok(()) };
        for line in text.split_inclusive('\n') {
            if !(std::mem::replace(&mut self.awaits_break, !line.ends_with('\n')) && line.trim().is_empty()) {
                lines.push(line);
            }
        }
        self.pending.drain(..end);
        Ok(())
    }

    pub fn threads(&self) -> Vec<Thread<'_>> {
        self.lines.as_ref().map(Lines::threads).unwrap_or_default()
    }

    pub fn damage(&self) -> Option<&Cause> {
        self.lines.as_ref()?.damage()
    }

    pub fn finish(mut self) -> Result<(Vec<Session>, Option<Cause>), Cause> {
        self.take(self.pending.len())?;
        self.lines.ok_or(if self.pending.trim().is_empty() { Cause::Empty } else { Cause::Unknown })?.finish()
    }
}

/// How many bytes are compared to see that a file is still the one that was read.
const WITNESS: usize = 256;

pub struct FileFeed {
    pub path: PathBuf,
    pub text: TextFeed,
    /// What was read of the files that had this name before. What they showed still stands.
    pub earlier: Vec<TextFeed>,
    /// The file is kept open, so that its last lines can be read after it has been moved away.
    file: Option<File>,
    offset: u64,
    /// The first and the last bytes that were read.
    witnesses: [Vec<u8>; 2],
    /// The file's size and time when it was last looked at.
    stamp: Option<(u64, Option<std::time::SystemTime>)>,
}

impl FileFeed {
    pub fn new(path: &Path) -> Self {
        let (text, (earlier, witnesses)) = (TextFeed::of(path), Default::default());
        Self { path: path.to_owned(), text, earlier, file: None, offset: 0, witnesses, stamp: None }
    }

    pub fn subagents(&self) -> Vec<PathBuf> {
        self.text.reader.map(|reader| super::subagents(reader, &self.path, &self.text.threads())).unwrap_or_default()
    }

    /// Reads what is new. A file that has not come yet has nothing new.
    pub fn poll(&mut self) -> Result<Growth, Cause> {
        let Ok(found) = self.path.metadata() else { return self.drain() };
        let stamp = Some((found.len(), found.modified().ok()));
        if stamp == self.stamp {
            return Ok(Growth::None);
        }
        let file = if found.is_file() { File::open(&self.path)? } else { return Err(Cause::NotAFile) };
        let is_same = self.is_same(&file);
        if !is_same {
            self.drain()?;
            self.earlier.push(std::mem::replace(&mut self.text, TextFeed::of(&self.path)));
            (self.offset, self.witnesses) = Default::default();
        }
        (self.stamp, self.file) = (stamp, Some(file));
        self.drain()?;
        Ok(if is_same { Growth::More } else { Growth::Replaced })
    }

    /// Whether `file` still has what was read.
    fn is_same(&self, mut file: &File) -> bool {
        let mut holds = |at: u64, witness: &[u8]| {
            let mut bytes = vec![0; witness.len()];
            file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(&mut bytes)).is_ok() && bytes == witness
        };
        let [first, last] = &self.witnesses;
        holds(0, first) && holds(self.offset - last.len() as u64, last)
    }

    /// Reads the open file to its end, unless it has been written over.
    fn drain(&mut self) -> Result<Growth, Cause> {
        let Some(mut file) = self.file.as_ref().filter(|file| self.is_same(file)) else { return Ok(Growth::None) };
        let (before, mut bytes) = (file.seek(SeekFrom::Start(self.offset))?, Vec::new());
        while file.take(1 << 20).read_to_end(&mut bytes)? > 0 {
            self.offset += bytes.len() as u64;
            let [first, last] = &mut self.witnesses;
            first.extend(bytes.iter().take(WITNESS - first.len()));
            last.extend(&bytes[bytes.len().saturating_sub(WITNESS)..]);
            last.drain(..last.len().saturating_sub(WITNESS));
            self.text.push(&bytes)?;
            bytes.clear();
        }
        Ok(if self.offset > before { Growth::More } else { Growth::None })
    }
}
