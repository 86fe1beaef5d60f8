//! The SQLite store. Only the `session`, `message` and `part` tables are ever read: the same file
//! holds credentials.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row};
use serde_json::{Value, json};

use super::messages::Messages;
use crate::path;
use crate::trace::discover::{Listing, Place};
use crate::trace::{Agent, Cause, Session, json};

const BUSY_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Store {
    db: Connection,
    file: std::path::PathBuf,
    agent: Agent,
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
    /// Opens the store read-only. It is not opened as immutable, which would miss the write-ahead
    /// log, and every read sees one moment of it.
    pub fn open(file: &Path) -> Result<Self, Cause> {
        let db = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        db.execute_batch("PRAGMA trusted_schema = OFF; BEGIN")?;
        let tables =
            "SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name IN ('session', 'message', 'part')";
        if db.query_row(tables, [], |row| row.get::<_, i64>(0))? != 3 {
            return Err(Cause::Layout("it lacks the session, message and part tables".to_owned()));
        }
        let in_opencode =
            file.parent().is_some_and(|folder| folder.ends_with("opencode")) || file.ends_with("opencode.db");
        Ok(Self { db, file: file.to_owned(), agent: if in_opencode { Agent::OpenCode } else { Agent::Kilo } })
    }

    /// The sessions that a person started, latest first.
    pub fn list(&self) -> Result<Vec<Listing>, Cause> {
        let mut query = self.db.prepare("SELECT id, directory, title, time_updated FROM session WHERE parent_id IS NULL ORDER BY time_updated DESC, id")?;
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
        Ok(query.query_map([], listing)?.collect::<Result<_, _>>()?)
    }

    /// Session `id`, then all of its descendants.
    pub fn family(&self, id: &str) -> Result<Vec<Session>, Cause> {
        let mut children = self.db.prepare("SELECT id FROM session WHERE parent_id = ?1 ORDER BY time_created")?;
        let mut family = vec![self.session(id)?];
        let mut seen = HashSet::from([id.to_owned()]);
        let mut next = 0;
        while let Some(parent) = family.get(next) {
            let ids: Vec<String> = children.query_map([&parent.id], |row| row.get(0))?.collect::<Result<_, _>>()?;
            for id in ids {
                if seen.insert(id.clone()) {
                    family.push(self.session(&id)?);
                }
            }
            next += 1;
        }
        Ok(family)
    }

    fn session(&self, id: &str) -> Result<Session, Cause> {
        let info = |row: &Row| {
            let text = |column: usize| row.get::<_, Option<String>>(column);
            let value = |column: usize| text(column).map(|text| json::parse::<Value>(&text?).ok());
            Ok(json!({
                "id": id, "parentID": text(0)?, "directory": text(1)?, "title": text(2)?, "version": text(3)?,
                "revert": value(4)?, "permission": value(5)?,
            }))
        };
        let info = self
            .db
            .query_row(
                "SELECT parent_id, directory, title, version, revert, permission FROM session WHERE id = ?1",
                [id],
                info,
            )
            .optional()?;
        let mut messages = Messages::new("store", &info.ok_or_else(|| Cause::NoSuchSession(id.to_owned()))?);
        messages.session.agent = Some(self.agent);
        messages.session.source = self.file.display().to_string();

        let mut parts = self.db.prepare_cached("SELECT id, data FROM part WHERE message_id = ?1 ORDER BY id")?;
        let mut query =
            self.db.prepare_cached("SELECT id, data FROM message WHERE session_id = ?1 ORDER BY time_created, id")?;
        let mut rows = query.query([id])?;
        while let Some(row) = rows.next()? {
            let message = object(row)?;
            let parts = parts.query_and_then([row.get::<_, String>(0)?], object)?.collect::<Result<_, _>>()?;
            messages.add(&message, parts);
        }
        messages.finish()
    }
}

/// The object in a row's `data`, with the row's id put back.
fn object(row: &Row) -> Result<Value, Cause> {
    let id: String = row.get(0)?;
    let data = row.get_ref(1)?.as_bytes().map(String::from_utf8_lossy).unwrap_or_default();
    let mut fields: serde_json::Map<String, Value> =
        json::parse(&data).map_err(|error| Cause::Corrupt(format!("row {id}: {error}")))?;
    fields.insert("id".to_owned(), id.into());
    Ok(fields.into())
}
