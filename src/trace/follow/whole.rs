//! A record that is one document, which its agent writes anew after each step.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Growth, Pace, Thread};
use crate::session::{Event, Session, Status, Voice, What};
use crate::trace::readers::{Reader, Reading};
use crate::trace::sniff::sniff;
use crate::trace::{Cause, files, limits};

pub struct WholeFeed {
    pub path: PathBuf,
    reader: &'static Reader,
    threads: Vec<(Session, Pace)>,
    /// The file's size and time when it was last read.
    stamp: Option<(u64, Option<SystemTime>)>,
}

impl WholeFeed {
    /// A feed for `path`, if it is a record of this sort.
    pub fn new(path: &Path) -> Option<Self> {
        let (reader, _) = sniff(&text(path, 1 << 18).ok()?)?;
        let feed = Self { path: path.to_owned(), reader, threads: Vec::new(), stamp: None };
        matches!(reader.reading, Reading::Rewritten(_)).then_some(feed)
    }

    pub fn subagents(&self) -> Vec<PathBuf> {
        super::subagents(self.reader, &self.path, &self.threads())
    }

    pub fn threads(&self) -> Vec<Thread<'_>> {
        self.threads.iter().map(|(session, pace)| (session, *pace)).collect()
    }

    /// Reads the file again if it has changed. One that cannot be read is being written, and lasting damage is
    /// reported when the watch ends.
    pub fn poll(&mut self) -> Growth {
        let stamp = self.path.metadata().ok().map(|found| (found.len(), found.modified().ok()));
        if std::mem::replace(&mut self.stamp, stamp) == stamp {
            return Growth::None;
        }
        let Ok(sessions) = read_whole(&self.path) else { return Growth::None };
        let before = std::mem::replace(&mut self.threads, sessions.into_iter().map(so_far).collect());
        let goes_on = |(old, _): &(Session, Pace)| {
            self.threads.iter().any(|(new, _)| new.id == old.id && new.events.len() >= old.events.len())
        };
        if before.iter().all(goes_on) { Growth::More } else { Growth::Replaced }
    }
}

/// `session` without its last calls, if their results are still to come.
fn so_far(mut session: Session) -> (Session, Pace) {
    let is_waiting = |event: &mut Event| event.call().is_some_and(|call| call.status == Status::Unfinished);
    let is_calling = std::iter::from_fn(|| session.events.pop_if(is_waiting)).count() > 0;
    let last = session.events.last().map(|event| &event.what);
    let pace = Pace::of(is_calling, matches!(last, Some(What::Reply { voice: Voice::Reply, .. })));
    (session, pace)
}

/// The sessions in `file`, if it is a record of this sort.
pub fn read_whole(file: &Path) -> Result<Vec<Session>, Cause> {
    let text = text(file, limits::WHOLE)?;
    match sniff(&text).map(|(reader, start)| (reader.reading, start)) {
        Some((Reading::Rewritten(read), start)) => read(&text[start..], Some(file)),
        _ => Err(Cause::Unknown),
    }
}

fn text(file: &Path, bytes: u64) -> Result<String, Cause> {
    if !file.is_file() {
        return Err(Cause::NotAFile);
    }
    Ok(std::io::read_to_string(crate::file::decoded(files::open(file)?.take(bytes)))?)
}
