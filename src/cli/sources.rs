//! Which sessions a command is about.

use std::path::PathBuf;

use chrono::{DateTime, Local, NaiveDate, NaiveTime};

use crate::gate::Task;
use crate::session::Agent;
use crate::trace::discover::{self, Listing, Project};
use crate::trace::{Cause, Loaded, Loader};

#[derive(clap::Args)]
pub struct Sources {
    /// A file of any supported format, a folder of them, a store, or `-` [default: the project's latest session]
    #[arg(value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// Take this session instead of the latest
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Look only at this agent's sessions
    #[arg(long, conflicts_with = "traces")]
    agent: Option<Agent>,
}

/// How much of the history is wanted.
#[derive(clap::Args)]
pub struct Span {
    /// Only sessions that were active since a date, such as 2026-03-01, or for a time, such as 12h, 7d or 4w
    #[arg(long, value_name = "WHEN", value_parser = moment, conflicts_with = "session")]
    pub since: Option<i64>,
    /// The sessions of every project
    #[arg(long, conflicts_with = "session")]
    pub everywhere: bool,
}

/// Unix milliseconds for a date, a time or an age.
fn moment(text: &str) -> Result<i64, &'static str> {
    let age = |(unit, hours): (char, i64)| {
        Some(
            Local::now().timestamp_millis()
                - i64::from(text.strip_suffix(unit)?.parse::<u32>().ok()?) * hours * 3_600_000,
        )
    };
    let day = text
        .parse::<NaiveDate>()
        .ok()
        .and_then(|day| day.and_time(NaiveTime::MIN).and_local_timezone(Local).earliest());
    let time = DateTime::parse_from_rfc3339(text).ok().map(|time| time.timestamp_millis());
    let found =
        [('h', 1), ('d', 24), ('w', 168)].into_iter().find_map(age).or(day.map(|day| day.timestamp_millis())).or(time);
    found.ok_or("give a date such as 2026-03-01, or a time such as 12h, 7d or 4w")
}

impl Sources {
    pub fn task(&self) -> Task {
        if self.traces.is_empty() { Task::Latest } else { Task::Traces }
    }

    pub fn traces(&self) -> &[PathBuf] {
        &self.traces
    }

    pub fn load(self) -> std::io::Result<Loaded> {
        let mut loader = Loader::new(self.session.clone(), crate::recording::read);
        self.traces.iter().for_each(|trace| loader.path(trace));
        if self.traces.is_empty() {
            let project = Project::current()?;
            let (listings, mut errors) =
                discover::sessions(Some(&project).filter(|_| self.session.is_none()), self.agent);
            let (found, missing) = match self.session.clone() {
                Some(id) => (listings.into_iter().find(|listing| listing.id == id), Cause::NoSuchSession(id)),
                None => (project.own(listings).into_iter().next(), Cause::NoSession),
            };
            if self.session.is_some() && found.is_some() {
                errors.retain(|error| !matches!(error.cause, Cause::Unplaced(_)));
            }
            // What cannot be read may hold a later session than the one that is audited.
            errors.into_iter().for_each(|error| loader.fail(error));
            match found {
                Some(listing) => loader.listing(&listing),
                None => loader.fail(missing.at(project.directory())),
            }
        }
        Ok(loader.finish())
    }

    /// Every session in `span`: those that had to be read to be found, and the rest, oldest first.
    pub fn history(self, span: &Span) -> std::io::Result<(Loaded, Vec<Listing>)> {
        if self.session.is_some() {
            return Ok((self.load()?, Vec::new()));
        }
        let (project, mut loader) = (Project::current()?, Loader::new(None, crate::recording::read).listing_stores());
        self.traces.iter().for_each(|trace| loader.path(trace));
        let mut loaded = loader.finish();
        let mut listings = std::mem::take(&mut loaded.unread);
        if self.traces.is_empty() {
            (listings, loaded.errors) = discover::sessions(Some(&project).filter(|_| !span.everywhere), self.agent);
        }
        let own = project.own(listings.clone());
        // A store that is named, and has nothing of this project, is taken whole.
        if !span.everywhere && (self.traces.is_empty() || !own.is_empty()) {
            listings = own;
        }
        let is_recent = |time: i64| span.since.is_none_or(|since| time >= since);
        listings.retain(|listing| is_recent(listing.updated));
        listings.sort_by(|a, b| (a.updated, &a.id).cmp(&(b.updated, &b.id)));
        loaded
            .sessions
            .retain(|session| session.events.iter().rev().find_map(|event| event.time).is_none_or(is_recent));
        Ok((loaded, listings))
    }
}
