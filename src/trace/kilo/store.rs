//! The SQLite store. Only the `session`, `message` and `part` tables are ever read: the same file
//! holds credentials.

use std::path::Path;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row};
use serde_json::{Value, json};

use super::fields;
use super::messages::Messages;
use crate::path;
use crate::session::{Agent, Session};
use crate::trace::discover::{Listing, Place};
use crate::trace::wanted::Wanted;
use crate::trace::{Cause, json};

pub const HEADER: &[u8] = b"SQLite format 3\0";
const BUSY_TIMEOUT: Duration = Duration::from_secs(3);
const FLAGS: OpenFlags = OpenFlags::SQLITE_OPEN_READ_ONLY.union(OpenFlags::SQLITE_OPEN_NO_MUTEX);

pub struct Store {
    db: Connection,
    file: std::path::PathBuf,
    agent: Agent,
}

/// A message's place in its session. The default is before the first.
#[derive(Default)]
pub struct Cursor(Option<(i64, String)>);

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
        Ok(Self { db, file: file.to_owned(), agent: if in_opencode { Agent::OpenCode } else { Agent::Kilo } })
    }

    pub fn check_layout(&self) -> Result<(), Cause> {
        let tables =
            "SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name IN ('session', 'message', 'part')";
        match self.db.prepare_cached(tables)?.query_row([], |row| row.get::<_, i64>(0))? {
            3 => Ok(()),
            _ => Err(Cause::Layout("it lacks the session, message and part tables".to_owned())),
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
        let mut query = self.db.prepare_cached("SELECT count(*), coalesce(max(time_updated), 0) FROM session")?;
        Ok(query.query_row([], |row| Ok((row.get(0)?, row.get(1)?)))?)
    }

    /// The sessions that a person started, latest first.
    pub fn list(&self) -> Result<Vec<Listing>, Cause> {
        let mut query =
            self.db.prepare_cached("SELECT id, directory, title, time_updated FROM session WHERE parent_id IS NULL")?;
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
        let mut children =
            self.db.prepare_cached("SELECT id FROM session WHERE parent_id = ?1 AND id != ?2 ORDER BY time_created")?;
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
        let session = |id: &String| {
            let mut messages = self.start(&self.info(id)?.ok_or_else(|| Cause::NoSuchSession(id.clone()))?);
            for (cursor, message) in self.messages(id, &Cursor::default())? {
                messages.add(&message, self.parts(&cursor)?);
            }
            messages.finish()
        };
        self.descendants(id)?.iter().map(session).collect()
    }

    /// The session's row, as an export's `info`.
    pub fn info(&self, id: &str) -> Result<Option<Value>, Cause> {
        let info = |row: &Row| {
            let text = |column: usize| row.get::<_, Option<String>>(column);
            let value = |column: usize| text(column).map(|text| json::parse::<Value>(&text?).ok());
            Ok(json!({
                "id": id, "parentID": text(0)?, "directory": text(1)?, "title": text(2)?, "version": text(3)?,
                "revert": value(4)?, "permission": value(5)?,
            }))
        };
        let columns = "SELECT parent_id, directory, title, version, revert, permission FROM session WHERE id = ?1";
        Ok(self.db.prepare_cached(columns)?.query_row([id], info).optional()?)
    }

    pub fn start(&self, info: &Value) -> Messages {
        let mut messages = Messages::new("store", info);
        messages.session.agent = Some(self.agent);
        messages.session.source = self.file.display().to_string();
        messages
    }

    /// The messages of session `id` that come after `cursor`.
    pub fn messages(&self, id: &str, cursor: &Cursor) -> Result<Vec<(Cursor, Value)>, Cause> {
        let mut query = self.db.prepare_cached(
            "SELECT id, data, time_created FROM message WHERE session_id = ?1 AND (time_created, id) > (?2, ?3) \
             ORDER BY time_created, id",
        )?;
        let (time, last) = cursor.0.as_ref().map_or((i64::MIN, ""), |(time, last)| (*time, last));
        let message = |row: &Row| Ok((Cursor(Some((row.get(2)?, row.get(0)?))), object(row, fields::INFO)?));
        query.query_and_then((id, time, last), message)?.collect()
    }

    pub fn parts(&self, message: &Cursor) -> Result<Vec<Value>, Cause> {
        let mut query = self.db.prepare_cached("SELECT id, data FROM part WHERE message_id = ?1 ORDER BY id")?;
        query.query_and_then([message.0.as_ref().map(|(_, id)| id)], |row| object(row, fields::PART))?.collect()
    }

    /// Whether the message at `cursor` is still there.
    pub fn holds(&self, cursor: &Cursor) -> Result<bool, Cause> {
        let Some((_, id)) = &cursor.0 else { return Ok(true) };
        Ok(self.db.prepare_cached("SELECT 1 FROM message WHERE id = ?1")?.exists([id])?)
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

/// The object in a row's `data`, with the row's id put back.
fn object(row: &Row, wanted: Wanted) -> Result<Value, Cause> {
    let id: String = row.get(0)?;
    let (data, _) = encoding_rs::UTF_8.decode_without_bom_handling(row.get_ref(1)?.as_bytes().unwrap_or_default());
    let corrupt = |why: String| Cause::Corrupt(format!("row {id}: {why}"));
    let mut value = json::parse_with(&data, wanted).map_err(|error| corrupt(error.to_string()))?;
    value.as_object_mut().ok_or_else(|| corrupt("it is not an object".to_owned()))?.insert("id".to_owned(), id.into());
    Ok(value)
}
