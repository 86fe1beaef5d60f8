//! Kilo's store while Kilo writes to it. Each look is one short read, which in a store with a
//! write-ahead log holds up no writer.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::{Growth, Pace, Thread};
use crate::trace::discover::Listing;
use crate::trace::json::Fields;
use crate::trace::kilo::messages::Messages;
use crate::trace::kilo::store::{Cursor, HEADER, Store};
use crate::trace::{Cause, TraceError};

/// Picks the sessions to follow from a store's list. It is told whether this is the first look.
pub type Choice<'a> = &'a dyn Fn(Vec<Listing>, bool) -> Vec<Listing>;

pub struct StoreFeed {
    pub path: PathBuf,
    /// The sessions that are followed, without their subagents.
    roots: Vec<Listing>,
    store: Option<Store>,
    identity: Option<u64>,
    /// The store's version when it was last read in full.
    version: Option<i64>,
    /// The state of the list of sessions when it was last read.
    roster: Option<(i64, i64)>,
    followed: Vec<Followed>,
    /// Why the latest look failed, if the store was corrupt.
    corruption: Option<String>,
}

struct Followed {
    messages: Messages,
    /// What the user had undone when it was opened.
    revert: Value,
    /// The last message that was read whole.
    cursor: Cursor,
    /// The parts of the next message that have been read already.
    early: Vec<String>,
    pace: Pace,
}

impl StoreFeed {
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            roots: Vec::new(),
            store: None,
            identity: None,
            version: None,
            roster: None,
            followed: Vec::new(),
            corruption: None,
        }
    }

    pub fn threads(&self) -> Vec<Thread<'_>> {
        self.followed.iter().map(|followed| (&followed.messages.session, followed.pace)).collect()
    }

    /// Whether there has been nothing to follow, and nothing wrong.
    pub fn is_idle(&self) -> bool {
        self.roots.is_empty() && self.corruption.is_none()
    }

    /// The sessions that were followed, and the store's damage.
    pub fn finish(self) -> (Vec<Listing>, Option<TraceError>) {
        drop(self.store);
        // While a writer has the store open, its log stands in for the file, and SQLite sees nothing wrong.
        let mut header = [0; HEADER.len()];
        let is_read =
            self.path.is_file() && File::open(&self.path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
        let is_lost = !(self.roots.is_empty() || is_read && header == HEADER);
        let why = self.corruption.or(is_lost.then(|| "it was removed or written over during the watch".to_owned()));
        (self.roots, why.map(|why| Cause::Corrupt(why).at(self.path.display())))
    }

    pub fn poll(&mut self, choose: Choice) -> Result<Growth, Cause> {
        let polled = self.read(choose);
        match &polled {
            Err(Cause::Corrupt(why)) => self.corruption = Some(why.clone()),
            Ok(Growth::More | Growth::Replaced) => self.corruption = None,
            _ => {}
        }
        polled
    }

    fn read(&mut self, choose: Choice) -> Result<Growth, Cause> {
        // An empty file is a store that Kilo is still setting up, and a reader would be in its way.
        let Some(found) = self.path.metadata().ok().filter(|found| found.len() > 0) else { return Ok(Growth::None) };
        let mut growth = Growth::None;
        if self.identity.replace(identity(&found)).is_some_and(|before| before != identity(&found)) {
            (self.store, self.version, self.roster, growth) = (None, None, None, Growth::Replaced);
            self.followed.clear();
        }
        let store = match self.store.take() {
            Some(store) => store,
            None => Store::connect(&self.path, Duration::from_millis(20))?,
        };
        let looked = store.in_one_moment(|| self.look(&store, choose));
        self.store = Some(store);
        match looked {
            Err(Cause::Locked) => Ok(growth.max(Growth::More)),
            looked => looked.map(|more| more.max(growth)),
        }
    }

    fn look(&mut self, store: &Store, choose: Choice) -> Result<Growth, Cause> {
        let version = Some(store.version()?);
        if version == self.version {
            return Ok(Growth::None);
        }
        store.check_layout()?;
        let mut growth = Growth::More;
        for followed in &self.followed {
            let info = store.info(&followed.messages.session.id)?;
            if info.is_none_or(|info| info["revert"] != followed.revert) || !store.holds(&followed.cursor)? {
                growth = Growth::Replaced;
            }
        }
        if growth == Growth::Replaced {
            self.followed.clear();
        }
        let roster = Some(store.roster()?);
        if roster != self.roster || growth == Growth::Replaced {
            let all = store.list()?;
            self.roots.retain(|root| all.iter().any(|listing| listing.id == root.id));
            let mut chosen = choose(all, self.roster.is_none());
            chosen.retain(|listing| self.roots.iter().all(|root| root.id != listing.id));
            self.roots.extend(chosen.into_iter().rev());
            self.enrol(store)?;
        }
        self.followed.iter_mut().try_for_each(|followed| followed.advance(store))?;
        (self.version, self.roster) = (version, roster);
        Ok(growth)
    }

    /// Starts to follow the roots and subagents that are new.
    fn enrol(&mut self, store: &Store) -> Result<(), Cause> {
        for root in &self.roots {
            for id in store.descendants(&root.id)? {
                if self.followed.iter().all(|followed| followed.messages.session.id != id) {
                    let mut info = store.info(&id)?.unwrap_or_default();
                    let (messages, revert) = (store.start(&info), info.take_value("revert"));
                    self.followed.push(Followed {
                        messages,
                        revert,
                        cursor: Cursor::default(),
                        early: Vec::new(),
                        pace: Pace::Talking,
                    });
                }
            }
        }
        Ok(())
    }
}

impl Followed {
    fn advance(&mut self, store: &Store) -> Result<(), Cause> {
        let rows = store.messages(&self.messages.session.id, &self.cursor)?;
        let last_answer = rows.iter().rposition(|row| row.info.text("role") != "user");
        for (place, mut row) in rows.into_iter().enumerate() {
            let (mut parts, message) = (store.parts(&mut row)?, &row.info);
            parts.retain(|part| self.early.iter().all(|id| id != part.text("id")));
            // A message that never completes is over once the agent has gone on to another.
            let is_whole = last_answer.is_some_and(|last| last > place) || !message["time"]["completed"].is_null();
            if !is_whole {
                self.glimpse(message, parts);
                break;
            }
            let goes_on = message.text("role") == "user"
                || (message["error"].is_null() && matches!(message.text("finish"), "tool-calls" | ""));
            self.messages.add(message, parts);
            self.cursor.pass(row);
            (self.early, self.pace) = (Vec::new(), if goes_on { Pace::Talking } else { Pace::Resting });
        }
        Ok(())
    }

    /// Takes the finished text that opens an unfinished message. Its calls wait for their snapshot.
    fn glimpse(&mut self, message: &Value, parts: Vec<Value>) {
        self.pace = if parts.iter().any(|part| part.text("type") == "tool") { Pace::Calling } else { Pace::Talking };
        let is_text = |part: &Value| matches!(part.text("type"), "text" | "reasoning");
        let spoken = parts
            .into_iter()
            .take_while(|part| part.text("type") != "tool")
            .filter(|part| is_text(part) && part["synthetic"] != true);
        let finished: Vec<Value> = spoken.take_while(|part| !part["time"]["end"].is_null()).collect();
        if message.text("role") != "user" && !finished.is_empty() {
            self.early.extend(finished.iter().map(|part| part.text("id").to_owned()));
            self.messages.add_early(message, finished);
        }
    }
}

/// A number that changes when another file takes this one's name.
#[cfg(unix)]
fn identity(found: &std::fs::Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(found)
}

/// Elsewhere, a file that is open cannot be replaced.
#[cfg(not(unix))]
fn identity(_: &std::fs::Metadata) -> u64 {
    0
}
