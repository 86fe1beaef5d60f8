//! Which sessions a command is about.

use std::path::PathBuf;

use crate::gate::Task;
use crate::trace::discover::{self, Project};
use crate::trace::{Agent, Cause, Loaded, Loader};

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

impl Sources {
    pub fn task(&self) -> Task {
        if self.traces.is_empty() { Task::Latest } else { Task::Traces }
    }

    pub fn load(self) -> std::io::Result<Loaded> {
        let mut loader = Loader::new(self.session.clone());
        self.traces.iter().for_each(|trace| loader.path(trace));
        if self.traces.is_empty() {
            let project = Project::current()?;
            let (listings, errors) = discover::sessions(Some(&project).filter(|_| self.session.is_none()), self.agent);
            // A store that cannot be opened may hold a later session than the one that is audited.
            errors.into_iter().for_each(|error| loader.fail(error));
            let (found, missing) = match self.session {
                Some(id) => (listings.into_iter().find(|listing| listing.id == id), Cause::NoSuchSession(id)),
                None => (project.own(listings).into_iter().next(), Cause::NoSession),
            };
            match found {
                Some(listing) => loader.listing(&listing),
                None => loader.fail(missing.at(project.directory())),
            }
        }
        Ok(loader.finish())
    }
}
