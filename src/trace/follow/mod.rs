//! Reads records while they are still being written, and only what is new in them.

mod store;
mod text;
mod whole;

pub use store::StoreFeed;
pub use text::{FileFeed, TextFeed};
pub use whole::WholeFeed;
pub(super) use whole::read_whole;

use std::path::{Path, PathBuf};

use super::readers::Reader;
use crate::session::Session;

/// What an agent is doing, as far as its record has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    /// Its turn is over.
    Resting,
    #[default]
    Talking,
    /// A call may be changing files that the record does not show yet.
    Calling,
}

impl Pace {
    pub fn of(is_calling: bool, is_resting: bool) -> Self {
        if is_calling {
            Self::Calling
        } else if is_resting {
            Self::Resting
        } else {
            Self::Talking
        }
    }
}

/// One agent's events so far. Later ones are only ever added after them.
pub type Thread<'a> = (&'a Session, Pace);

/// What a look at a record found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Growth {
    None,
    More,
    /// What was read before no longer holds, and the threads have been read afresh.
    Replaced,
}

/// The files of the subagents of `threads`, which `reader` has read from `file`.
fn subagents(reader: &Reader, file: &Path, threads: &[Thread]) -> Vec<PathBuf> {
    threads.first().map(|(session, _)| (reader.subagents)(file, session)).unwrap_or_default()
}
