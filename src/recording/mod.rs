//! Recordings: sessions and the state of their files, as one file that audits anywhere.
//!
//! The format is the serialised form of [`Session`] and [`Facts`], and recordings are kept for good.
//! A new field needs a default. Any other change needs a new version, and a migration in [`read`].

mod depends;
mod homes;
mod ignored;
mod layout;
mod trim;

pub use depends::depends;
pub use trim::LEFT_OUT;

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::disk::{Disk, Facts};
use crate::ledger::Ledger;
use crate::secrets::{self, Secrets};
use crate::session::{Recorded, Session};
use crate::trace::Cause;
use homes::Homes;

const VERSION: u64 = 1;

/// One session as a recording holds it.
pub struct Entry {
    value: Value,
    /// How many distinct secrets were masked in it.
    pub secrets: usize,
}

/// How much is kept of the files that the agent read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    Trimmed,
    Whole,
}

/// `disk` has been asked whatever an audit asks.
pub fn entry(ledger: &Ledger, disk: Option<&Disk>, reads: Reads) -> serde_json::Result<Entry> {
    let facts = disk.map(|disk| {
        // A later sayso may find claims about files that this one found none about.
        for change in ledger.changes.all().iter().filter(|change| !change.path.contains(['*', '?'])) {
            disk.entry(&change.path);
        }
        disk.to_facts(|file, text| ignored::agents_part(ledger, disk, file, text))
    });
    let mut events = secrets::withheld(ledger);
    if reads == Reads::Trimmed {
        trim::trim(ledger, &mut events);
    }
    let mut entry = serde_json::to_value(Session { events, ..ledger.session.clone() })?;
    entry["disk"] = serde_json::to_value(facts)?;

    let (secrets, homes) = (Secrets::of(&ledger.session), Homes::of(&ledger.session));
    // Each secret gets a number, so that a change from one to another is still a change.
    let mut numbers: HashMap<String, usize> = HashMap::new();
    let mut number = |secret: &str| {
        let next = numbers.len() + 1;
        format!("[REDACTED-{}]", numbers.entry(secret.to_owned()).or_insert(next))
    };
    layout::rewrite(&mut entry, &mut |text| homes.shorten(&secrets.replace(text, &mut number)));
    Ok(Entry { value: entry, secrets: numbers.len() })
}

pub fn write(entries: &[Entry]) -> serde_json::Result<String> {
    let entries: Vec<&Value> = entries.iter().map(|entry| &entry.value).collect();
    layout::to_text(&json!({"format": crate::trace::OWN_FORMAT, "version": VERSION, "sessions": entries}))
}

/// Reads the recording that `text` starts with, and any that were joined to it.
pub fn read(text: &str) -> Result<Vec<Session>, Cause> {
    let (mut sessions, mut rest) = (Vec::new(), text);
    loop {
        let (between, next) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
        if crate::trace::is_remnant(between) {
            return Err(Cause::Malformed("what follows the recording is damaged".to_owned()));
        }
        let mut files = serde_json::Deserializer::from_str(next).into_iter();
        let Some(file) = files.next() else { return Ok(sessions) };
        sessions.extend(one(file?)?);
        rest = &next[files.byte_offset()..];
    }
}

fn one(mut file: Value) -> Result<Vec<Session>, Cause> {
    #[derive(Deserialize)]
    struct Stored {
        #[serde(flatten)]
        session: Session,
        disk: Option<Value>,
    }

    if file["format"] != crate::trace::OWN_FORMAT {
        return Err(Cause::Malformed("what follows the recording is not a recording".to_owned()));
    }
    match file["version"].as_u64() {
        Some(VERSION) => layout::join_lines(&mut file),
        Some(newer) if newer > VERSION => return Err(Cause::Newer(newer)),
        _ => return Err(Cause::Malformed("the recording has no version that sayso ever wrote".to_owned())),
    }
    let stored: Vec<Stored> = serde_json::from_value(file["sessions"].take())?;
    stored.iter().flat_map(|entry| &entry.disk).try_for_each(|disk| Facts::deserialize(disk).map(drop))?;
    let session =
        |Stored { session, disk }| Session { format: "recording", recorded: Some(Recorded { disk }), ..session };
    Ok(stored.into_iter().map(session).collect())
}
