//! The SQLite store. Only the tables of sessions and their messages are ever read: the same file holds credentials.
//!
//! The first layout has `session`, `message` and `part`, and the second `session_v2` and `session_message`. An upgrade
//! copies each session to the second and keeps the first, and either program may then go on with it.

use std::cell::Cell;
use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rayon::prelude::*;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row};
use serde_json::{Value, json};

use super::messages::Messages;
use super::{fields, second};
use crate::path;
use crate::session::{Agent, Session};
use crate::trace::discover::{Listing, Place};
use crate::trace::wanted::Wanted;
use crate::trace::{Cause, json};

pub const HEADER: &[u8] = b"SQLite format 3\0";
/// How many messages have their parts read together.
const BATCH: usize = 256;
const BUSY_TIMEOUT: Duration = Duration::from_secs(3);
const FLAGS: OpenFlags = OpenFlags::SQLITE_OPEN_READ_ONLY.union(OpenFlags::SQLITE_OPEN_NO_MUTEX);

pub struct Store {
    db: Connection,
    file: std::path::PathBuf,
    agent: Agent,
    /// Whether it has the first layout and the second, as of the latest check.
    layouts: Cell<(bool, bool)>,
}

/// How far a session has been read. The default is before its first message.
#[derive(Default)]
pub struct Cursor {
    /// The time and id of the last message of the first layout.
    first: Option<(i64, String)>,
    /// The number and id of the last message of the second.
    second: Option<(i64, String)>,
}

pub struct Message {
    pub info: Value,
    /// Its place in the order of its own layout.
    place: (i64, String),
    time: i64,
    /// Its parts, if it is of the second layout.
    content: Option<Vec<Value>>,
}

impl Message {
    /// Its own parts, or else those that are `stored` for it.
    fn parts(&mut self, stored: &[Stored]) -> Result<Vec<Value>, Cause> {
        match &mut self.content {
            Some(parts) => Ok(std::mem::take(parts)),
            None => stored.iter().map(|part| part.object(fields::PART)).collect(),
        }
    }
}

impl Cursor {
    pub fn pass(&mut self, message: Message) {
        *(if message.content.is_some() { &mut self.second } else { &mut self.first }) = Some(message.place);
    }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Locked,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Corrupt(error.to_string()),
            Some(
                ErrorCode::CannotOpen | ErrorCode::PermissionDenied | ErrorCode::ReadOnly | ErrorCode::SystemIoFailure,
            ) => Self::Io(std::io::Error::other(error)),
            _ => match error {
                rusqlite::Error::SqlInputError { msg, .. } => Self::Layout(msg),
                other => Self::Layout(other.to_string()),
            },
        }
    }
}

impl Store {
    /// Opens the store so that every read sees one moment of it.
    pub fn open(file: &Path) -> Result<Self, Cause> {
        let store = Self::connect(file, BUSY_TIMEOUT)?;
        store.db.execute_batch("BEGIN")?;
        store.check_layout().map(|()| store)
    }

    /// Opens the store read-only, with its write-ahead log.
    pub fn connect(file: &Path, patience: Duration) -> Result<Self, Cause> {
        if file.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Cause::NotAFile);
        }
        crate::file::note_input(file);
        let mut db = Connection::open_with_flags(file, FLAGS)?;
        db.busy_timeout(Duration::ZERO)?;
        let first_read = db.query_row("PRAGMA schema_version", [], |_| Ok(())).err();
        if let Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) = first_read.and_then(|why| why.sqlite_error_code()) {
            db = without_side_files(file)?;
        }
        db.busy_timeout(patience)?;
        db.execute_batch("PRAGMA trusted_schema = OFF")?;
        let in_opencode =
            file.parent().is_some_and(|folder| folder.ends_with("opencode")) || file.ends_with("opencode.db");
        let agent = if in_opencode { Agent::OpenCode } else { Agent::Kilo };
        Ok(Self { db, file: file.to_owned(), agent, layouts: Cell::default() })
    }

    pub fn check_layout(&self) -> Result<(), Cause> {
        let mut query = self.db.prepare_cached("SELECT name FROM sqlite_schema WHERE type = 'table'")?;
        let tables: Vec<String> = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let has = |names: &[&str]| names.iter().all(|name| tables.iter().any(|table| table == name));
        let unknown = |why: String| Err(Cause::Layout(why));
        // The sessions of a later layout would be missed, and an older one audited in their place.
        let version = |table: &String| table.strip_prefix("session_v")?.parse::<u32>().ok();
        if let Some(later) = tables.iter().filter_map(version).find(|version| *version > 2) {
            return unknown(format!("it has a table session_v{later}"));
        }
        if has(&["session_part"]) && self.db.prepare_cached("SELECT 1 FROM session_part")?.exists([])? {
            return unknown("it keeps parts of messages in the table session_part".to_owned());
        }
        self.layouts.set((has(&["session", "message", "part"]), has(&["session_v2"])));
        match self.layouts.get() {
            (false, false) => unknown("it lacks the session, message and part tables, and session_v2".to_owned()),
            _ => Ok(()),
        }
    }

    /// SQL for the sessions of both layouts. One that is in both has two rows.
    fn sessions(&self) -> String {
        let columns = "id, parent_id, directory, title, version, revert, permission, time_created, time_updated";
        let first = format!("SELECT {columns}, NULL AS path FROM session");
        let second = format!("SELECT {columns}, path FROM session_v2");
        match self.layouts.get() {
            (true, true) => format!("({first} UNION ALL {second})"),
            (true, false) => format!("({first})"),
            _ => format!("({second})"),
        }
    }

    pub fn in_one_moment<T>(&self, read: impl FnOnce() -> Result<T, Cause>) -> Result<T, Cause> {
        let _rolled_back_when_dropped = self.db.unchecked_transaction()?;
        read()
    }

    /// A number that changes with every write by another program.
    pub fn version(&self) -> Result<i64, Cause> {
        Ok(self.db.query_row("PRAGMA data_version", [], |row| row.get(0))?)
    }

    /// Numbers that change when a session is added, removed or continued.
    pub fn roster(&self) -> Result<(i64, i64), Cause> {
        let sql = format!("SELECT count(*), coalesce(max(time_updated), 0) FROM {}", self.sessions());
        let mut query = self.db.prepare_cached(&sql)?;
        Ok(query.query_row([], |row| Ok((row.get(0)?, row.get(1)?)))?)
    }

    /// The sessions that a person started, latest first.
    pub fn list(&self) -> Result<Vec<Listing>, Cause> {
        let mut query = self.db.prepare_cached(&format!(
            "SELECT id, directory, title, max(time_updated) FROM {} WHERE parent_id IS NULL GROUP BY id",
            self.sessions()
        ))?;
        let listing = |row: &Row| {
            Ok(Listing {
                id: row.get(0)?,
                agent: self.agent,
                directory: path::normalise(&row.get::<_, String>(1)?),
                title: row.get::<_, Option<String>>(2)?.unwrap_or_default(),
                updated: row.get(3)?,
                place: Place::Store(self.file.clone()),
            })
        };
        let mut listings: Vec<Listing> = query.query_map([], listing)?.collect::<Result<_, _>>()?;
        listings.sort_unstable_by(|a, b| (b.updated, &a.id).cmp(&(a.updated, &b.id)));
        Ok(listings)
    }

    /// `id`, then the ids of all of its descendants.
    pub fn descendants(&self, id: &str) -> Result<Vec<String>, Cause> {
        let mut children = self.db.prepare_cached(&format!(
            "SELECT id FROM {} WHERE parent_id = ?1 AND id != ?2 GROUP BY id ORDER BY min(time_created)",
            self.sessions()
        ))?;
        let (mut ids, mut next) = (vec![id.to_owned()], 0);
        // A session has one parent, so only a loop back to the first could repeat one.
        while let Some(parent) = ids.get(next) {
            let found: Vec<String> = children.query_map([parent, id], |row| row.get(0))?.collect::<Result<_, _>>()?;
            ids.extend(found);
            next += 1;
            if ids.len() > 100_000 {
                return Err(Cause::Corrupt(format!("session {id} has no end of subagents")));
            }
        }
        Ok(ids)
    }

    /// Session `id`, then all of its descendants.
    pub fn family(&self, id: &str) -> Result<Vec<Session>, Cause> {
        self.descendants(id)?.iter().map(|id| self.session(id)).collect()
    }

    /// The store is read on this thread alone, while the others parse the batch before.
    fn session(&self, id: &str) -> Result<Session, Cause> {
        let mut messages = self.start(&self.info(id)?.ok_or_else(|| Cause::NoSuchSession(id.to_owned()))?);
        let mut unread = self.messages(id, &Cursor::default())?.into_iter();
        let mut read = || -> Result<Vec<(Vec<Stored>, Message)>, Cause> {
            unread.by_ref().take(BATCH).map(|message| Ok((self.stored_parts(&message)?, message))).collect()
        };
        let mut add = |batch: Vec<(Vec<Stored>, Message)>| {
            let parsed = batch.into_par_iter().with_min_len(BATCH / 4);
            let parsed: Vec<_> = parsed.map(|(stored, mut message)| (message.parts(&stored), message)).collect();
            parsed.into_iter().try_for_each(|(parts, message)| parts.map(|parts| messages.add(&message.info, parts)))
        };
        let mut batch = read()?;
        while batch.len() == BATCH {
            let mut added = Ok(());
            let next = rayon::in_place_scope(|scope| {
                scope.spawn(|_| added = add(batch));
                read()
            });
            batch = added.and(next)?;
        }
        add(batch)?;
        messages.finish()
    }

    /// The session's row, as an export's `info`.
    pub fn info(&self, id: &str) -> Result<Option<Value>, Cause> {
        let info = |row: &Row| {
            let text = |column: usize| row.get::<_, Option<String>>(column);
            let value = |column: usize| text(column).map(|text| json::parse::<Value>(&text?).ok());
            Ok(json!({
                "id": id, "parentID": text(0)?, "directory": text(1)?, "title": text(2)?, "version": text(3)?,
                "revert": value(4)?, "permission": value(5)?, "subpath": text(6)?,
            }))
        };
        let sql = format!(
            "SELECT parent_id, directory, title, version, revert, permission, path FROM {} WHERE id = ?1 \
             ORDER BY time_updated DESC, path IS NOT NULL",
            self.sessions()
        );
        Ok(self.db.prepare_cached(&sql)?.query_row([id], info).optional()?)
    }

    pub fn start(&self, info: &Value) -> Messages {
        let mut messages = Messages::new("store", info);
        messages.session.agent = Some(self.agent);
        messages.session.source = self.file.display().to_string();
        messages
    }

    /// The messages of session `id` that come after `cursor`.
    pub fn messages(&self, id: &str, cursor: &Cursor) -> Result<Vec<Message>, Cause> {
        let (has_first, has_second) = self.layouts.get();
        let first = if has_first { self.first_messages(id, cursor)? } else { Vec::new() };
        let mut second = if has_second { self.second_messages(id, cursor)? } else { Vec::new() };
        if has_first && has_second {
            // An upgrade keeps a message's id, and the original says more than the copy.
            let mut query = self.db.prepare_cached("SELECT id FROM message WHERE session_id = ?1")?;
            let originals: HashSet<String> = query.query_map([id], |row| row.get(0))?.collect::<Result<_, _>>()?;
            second.retain(|message| !originals.contains(&message.place.1));
        }
        let (mut merged, mut second) = (Vec::new(), second.into_iter().peekable());
        for message in first {
            merged.extend(std::iter::from_fn(|| second.next_if(|next| next.time < message.time)));
            merged.push(message);
        }
        merged.extend(second);
        Ok(merged)
    }

    fn first_messages(&self, id: &str, cursor: &Cursor) -> Result<Vec<Message>, Cause> {
        let mut query = self.db.prepare_cached(
            "SELECT id, data, time_created FROM message WHERE session_id = ?1 AND (time_created, id) > (?2, ?3) \
             ORDER BY time_created, id",
        )?;
        let (time, last) = cursor.first.as_ref().map_or((i64::MIN, ""), |(time, last)| (*time, last));
        let message = |row: &Row| {
            let time = row.get(2)?;
            Ok(Message {
                info: Stored::of(row)?.object(fields::INFO)?,
                place: (time, row.get(0)?),
                time,
                content: None,
            })
        };
        query.query_and_then((id, time, last), message)?.collect()
    }

    fn second_messages(&self, id: &str, cursor: &Cursor) -> Result<Vec<Message>, Cause> {
        let mut query = self.db.prepare_cached(
            "SELECT id, data, time_created, seq, type FROM session_message WHERE session_id = ?1 AND seq > ?2 \
             ORDER BY seq",
        )?;
        let message = |row: &Row| {
            let mut whole = Stored::of(row)?.object(Wanted::All)?;
            whole["type"] = row.get::<_, String>(4)?.into();
            let (info, parts) = second::message(whole);
            Ok(Message { info, place: (row.get(3)?, row.get(0)?), time: row.get(2)?, content: Some(parts) })
        };
        query.query_and_then((id, cursor.second.as_ref().map_or(i64::MIN, |(last, _)| *last)), message)?.collect()
    }

    pub fn parts(&self, message: &mut Message) -> Result<Vec<Value>, Cause> {
        message.parts(&self.stored_parts(message)?)
    }

    fn stored_parts(&self, message: &Message) -> Result<Vec<Stored>, Cause> {
        if message.content.is_some() {
            return Ok(Vec::new());
        }
        let mut query = self.db.prepare_cached("SELECT id, data FROM part WHERE message_id = ?1 ORDER BY id")?;
        query.query_and_then([&message.place.1], Stored::of)?.collect()
    }

    /// Whether the messages at `cursor` are still there.
    pub fn holds(&self, cursor: &Cursor) -> Result<bool, Cause> {
        let holds = |table: &str, place: &Option<(i64, String)>| match place {
            Some((_, id)) => self.db.prepare_cached(&format!("SELECT 1 FROM {table} WHERE id = ?1"))?.exists([id]),
            None => Ok(true),
        };
        Ok(holds("message", &cursor.first)? && holds("session_message", &cursor.second)?)
    }
}

/// Opens a store in a folder where SQLite cannot make the log and the index that its readers share. A writer would
/// have made them, so there is none, and no lock is needed.
fn without_side_files(file: &Path) -> Result<Connection, Cause> {
    let file = file.canonicalize()?;
    let mut log = file.clone().into_os_string();
    log.push("-wal");
    let has_log = Path::new(&log).exists();
    // An immutable store is read without its log. In exclusive mode, the log's index is kept in memory.
    let option = if has_log { if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" } } else { "immutable=1" };
    let name = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let db = Connection::open_with_flags(format!("file:{name}?{option}"), FLAGS | OpenFlags::SQLITE_OPEN_URI)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    db.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(db)
}

/// A row's `id` and `data`.
struct Stored {
    id: String,
    data: Vec<u8>,
}

impl Stored {
    fn of(row: &Row) -> Result<Self, Cause> {
        Ok(Self { id: row.get(0)?, data: row.get_ref(1)?.as_bytes().unwrap_or_default().to_vec() })
    }

    /// The object in its data, with its id put back.
    fn object(&self, wanted: Wanted) -> Result<Value, Cause> {
        let (data, _) = encoding_rs::UTF_8.decode_without_bom_handling(&self.data);
        let corrupt = |why: String| Cause::Corrupt(format!("row {}: {why}", self.id));
        let mut value = json::parse_with(&data, wanted).map_err(|error| corrupt(error.to_string()))?;
        let fields = value.as_object_mut().ok_or_else(|| corrupt("it is not an object".to_owned()))?;
        fields.insert("id".to_owned(), self.id.as_str().into());
        Ok(value)
    }
}
