//! The records that a watch follows, and how it comes upon new ones.

use std::collections::{BTreeSet, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::alarm::Alarm;
use crate::session::Agent;
use crate::trace::discover::{self, Listing, Place, Project};
use crate::trace::follow::{FileFeed, Growth, StoreFeed, TextFeed, Thread, WholeFeed};
use crate::trace::{self, Cause, Loaded, Loader, TraceError};

pub struct Sources {
    project: Project,
    /// The trace that the user named. Without one, the project's sessions are found.
    named: Option<PathBuf>,
    agent: Option<Agent>,
    pipe: Option<TextFeed>,
    files: Vec<FileFeed>,
    documents: Vec<WholeFeed>,
    stores: Vec<StoreFeed>,
    /// The session that was the project's latest when the watch began.
    latest: Option<String>,
    /// When it began, in Unix milliseconds.
    start: i64,
    /// Transcripts of other projects.
    foreign: HashSet<PathBuf>,
    /// Each trouble that has come up, and how many of them have been told.
    notices: (Vec<String>, usize),
}

impl Sources {
    pub fn new(named: Option<PathBuf>, agent: Option<Agent>) -> std::io::Result<Self> {
        let is_pipe = |file: &PathBuf| {
            file == Path::new("-") || file.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
        };
        let mut sources = Self {
            project: Project::current()?,
            pipe: named.as_ref().filter(|file| is_pipe(file)).map(|_| TextFeed::default()),
            named,
            agent,
            files: Vec::new(),
            documents: Vec::new(),
            stores: Vec::new(),
            latest: None,
            start: chrono::Utc::now().timestamp_millis(),
            foreign: HashSet::new(),
            notices: Default::default(),
        };
        if sources.named.is_none() {
            let (listings, errors) = discover::sessions(Some(&sources.project), agent);
            // A store's trouble is told when it is polled.
            let unplaced = errors.iter().filter(|error| matches!(error.cause, Cause::Unplaced(_)));
            sources.notices.0.extend(unplaced.map(TraceError::to_string));
            let latest = sources.project.own(listings).into_iter().next();
            latest.iter().for_each(|listing| sources.follow(listing));
            sources.latest = latest.map(|listing| listing.id);
        }
        Ok(sources)
    }

    pub fn pipe(&self) -> Option<PathBuf> {
        self.named.clone().filter(|_| self.pipe.is_some())
    }

    fn origin(&self) -> String {
        match &self.named {
            Some(file) if file == Path::new("-") => "standard input".to_owned(),
            Some(file) => file.display().to_string(),
            None => self.project.directory().to_owned(),
        }
    }

    fn follow(&mut self, listing: &Listing) {
        let Place::Files(files) = &listing.place else { return };
        // An editor's task and a compressed rollout cannot be followed.
        let grows =
            |file: &&PathBuf| file.extension().is_some_and(|end| end == "jsonl") || WholeFeed::new(file).is_some();
        files.iter().filter(grows).for_each(|file| self.follow_file(file));
    }

    fn is_followed(&self, file: &Path) -> bool {
        self.files.iter().any(|feed| feed.path == file) || self.documents.iter().any(|feed| feed.path == file)
    }

    fn follow_file(&mut self, file: &Path) {
        if !self.is_followed(file) {
            WholeFeed::new(file).map_or_else(|| self.files.push(FileFeed::new(file)), |feed| self.documents.push(feed));
        }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<Growth, TraceError> {
        let origin = self.origin();
        self.pipe.iter_mut().try_for_each(|pipe| pipe.push(bytes)).map_err(|cause| cause.at(origin))?;
        Ok(Growth::More)
    }

    /// Reads what is new. `touched` are the files that have changed since the last look.
    pub fn poll(&mut self, touched: &[PathBuf], alarm: &mut Alarm) -> Result<Growth, TraceError> {
        match self.named.clone() {
            Some(_) if self.pipe.is_some() => {}
            Some(file) => self.open(&file, alarm).map_err(|cause| cause.at(file.display()))?,
            None => self.discover(touched, alarm),
        }
        let (mut growth, mut troubles, mut next) = (Growth::None, Vec::new(), 0);
        // A parent is read before its subagents, so that their calls are never behind its claims.
        while let Some(feed) = self.files.get_mut(next) {
            let (found, file) = (feed.poll(), feed.path.clone());
            troubles.extend(feed.text.damage().map(|cause| {
                format!("{}: {}", file.display(), cause.to_string().split(", nor").next().unwrap_or_default())
            }));
            match found {
                Ok(Growth::None) => {}
                Ok(more) => {
                    growth = growth.max(more);
                    feed.subagents().iter().for_each(|subagent| self.follow_file(subagent));
                }
                Err(cause) if self.named.as_ref() == Some(&file) => return Err(cause.at(file.display())),
                Err(cause) => troubles.push(cause.at(file.display()).to_string()),
            }
            next += 1;
        }
        next = 0;
        while let Some(feed) = self.documents.get_mut(next) {
            let more = feed.poll();
            let subagents = if more == Growth::None { Vec::new() } else { feed.subagents() };
            // One that is being written just now is found again when its parent next grows.
            let unfollowed: Vec<_> = subagents.iter().filter(|file| !self.is_followed(file)).collect();
            self.documents.extend(unfollowed.into_iter().filter_map(|file| WholeFeed::new(file)));
            (growth, next) = (growth.max(more), next + 1);
        }
        let Self { project, named, latest, start, .. } = self;
        let choose = |all: Vec<Listing>, is_first: bool| {
            let own = project.own(all.clone());
            // A store that is named, and has nothing of this project, is followed whole.
            let listings = if named.is_some() && own.is_empty() { all } else { own };
            let is_wanted = |(place, listing): &(usize, Listing)| {
                listing.updated >= *start
                    || latest.as_ref() == Some(&listing.id)
                    || (*place == 0 && (named.is_some() || !is_first || latest.is_none()))
            };
            listings.into_iter().enumerate().filter(is_wanted).map(|(_, listing)| listing).collect()
        };
        for feed in &mut self.stores {
            match feed.poll(&choose) {
                Ok(more) => growth = growth.max(more),
                // A new store has no tables for a moment.
                Err(Cause::Layout(_) | Cause::Locked)
                    if crate::file::modified(&feed.path).is_some_and(|time| time + 5000 > *start) => {}
                Err(cause) => troubles.push(cause.at(feed.path.display()).to_string()),
            }
        }
        if growth != Growth::None {
            troubles.extend(self.untried());
        }
        troubles.retain(|trouble| !self.notices.0.contains(trouble));
        self.notices.0.extend(troubles);
        Ok(growth)
    }

    /// A word on each release that is newer than its reader knows.
    fn untried(&self) -> BTreeSet<String> {
        self.threads().iter().filter_map(|(_, (session, _))| trace::untried(session)).collect()
    }

    /// Starts on a named file once it has enough in it to tell a store from a text.
    fn open(&mut self, file: &Path, alarm: &mut Alarm) -> Result<(), Cause> {
        std::path::absolute(file)?.parent().map(|folder| alarm.watch(folder, false));
        if self.is_followed(file) || !self.stores.is_empty() || !file.exists() {
            return Ok(());
        }
        let mut head = Vec::new();
        if file.is_file() {
            std::fs::File::open(file)?.take(16).read_to_end(&mut head)?
        } else {
            return Err(Cause::NotAFile);
        };
        if head == trace::STORE_HEADER {
            self.stores.push(StoreFeed::new(file));
        } else if !trace::STORE_HEADER.starts_with(&head) {
            self.follow_file(file);
        }
        Ok(())
    }

    fn discover(&mut self, touched: &[PathBuf], alarm: &mut Alarm) {
        for (_, file) in discover::stores(self.agent) {
            file.parent().map(|folder| alarm.watch(folder, false));
            if self.stores.iter().all(|feed| feed.path != file) {
                self.stores.push(StoreFeed::new(&file));
            }
        }
        for (agent, folder) in discover::transcript_folders(self.agent) {
            let is_new = alarm.watch(&folder, true);
            // A file can be written in a new folder before the watch on that folder starts.
            let fresh =
                is_new.then_some(&folder).into_iter().chain(touched.iter().filter(|file| file.starts_with(&folder)));
            let files = fresh
                .flat_map(|place| walkdir::WalkDir::new(place).sort_by_file_name())
                .flatten()
                .map(walkdir::DirEntry::into_path);
            for file in files.collect::<Vec<_>>() {
                let is_known = self.foreign.contains(&file) || self.is_followed(&file);
                if is_known || crate::file::modified(&file).is_none_or(|time| time + 20 < self.start) {
                    continue;
                }
                match discover::directory_of(agent, &file).map(|directory| self.project.may_hold(&directory)) {
                    Some(true) => self.follow_file(&file),
                    Some(false) => _ = self.foreign.insert(file),
                    None => {}
                }
            }
        }
    }

    /// The troubles that have not been told yet.
    pub fn take_notices(&mut self) -> Vec<String> {
        let (all, told) = &mut self.notices;
        all[std::mem::replace(told, all.len())..].to_vec()
    }

    /// Each thread, with the name of its record.
    pub fn threads(&self) -> Vec<(String, Thread<'_>)> {
        let pipe = self.pipe.iter().map(|pipe| (self.origin(), pipe.threads()));
        let files = self.files.iter().map(|feed| (feed.path.display().to_string(), feed.text.threads()));
        let documents = self.documents.iter().map(|feed| (feed.path.display().to_string(), feed.threads()));
        let stores = self.stores.iter().map(|feed| (feed.path.display().to_string(), feed.threads()));
        pipe.chain(files)
            .chain(documents)
            .chain(stores)
            .flat_map(|(origin, threads)| threads.into_iter().map(move |thread| (origin.clone(), thread)))
            .collect()
    }

    /// Everything that was followed, read as an audit reads it.
    pub fn finish(self) -> Loaded {
        let (mut loader, origin) = (Loader::new(None, crate::recording::read), self.origin());
        let has_files = !self.files.is_empty() || !self.documents.is_empty();
        let is_empty = self.pipe.is_none() && !has_files && self.stores.iter().all(StoreFeed::is_idle);
        match &self.named {
            Some(file) if is_empty => loader.path(file),
            None if is_empty => loader.fail(Cause::NoSession.at(&origin)),
            _ => {}
        }
        self.pipe.into_iter().for_each(|pipe| loader.lines(pipe.finish(), &origin));
        for feed in self.files {
            let (name, is_there) = (feed.path.display().to_string(), feed.path.exists());
            let read = feed.earlier.into_iter().chain((!is_there).then_some(feed.text));
            read.for_each(|text| loader.lines(text.finish(), &name));
            if is_there {
                loader.path(&feed.path);
            }
        }
        self.documents.iter().for_each(|feed| loader.path(&feed.path));
        // The feeds are closed first, so that no page comes from what their connections remember.
        let stores: Vec<_> = self.stores.into_iter().map(StoreFeed::finish).collect();
        for (roots, damage) in stores {
            match damage {
                Some(error) => loader.fail(error),
                None => roots.iter().for_each(|listing| loader.listing(listing)),
            }
        }
        let mut loaded = loader.finish();
        // A session that has only just begun takes nothing away from those before it.
        if !loaded.sessions.is_empty() {
            loaded.errors.retain(|error| !matches!(error.cause, Cause::NoWork | Cause::Empty));
        }
        loaded
    }
}
