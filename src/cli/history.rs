//! Auditing many sessions at once, for `audit --all` and `stats`.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::sources::{Sources, Span};
use crate::gate::{Choice, Gates};
use crate::pipeline::{Pipeline, Workspace};
use crate::report::{Depth, Report};
use crate::trace::discover::{Listing, Project};
use crate::trace::{Cause, Loader};

#[derive(clap::Args)]
pub struct History {
    #[command(flatten)]
    pub span: Span,
    /// Check each session's files too, although they may have moved on since
    #[arg(long, conflicts_with_all = ["no_disk", "folder"])]
    disk: bool,
}

impl History {
    pub fn report(
        &self,
        sources: Sources,
        workspace: Workspace,
        config: &Choice,
        depth: Depth,
    ) -> anyhow::Result<Report> {
        // One project's configuration says nothing about another's sessions.
        let gates = if self.span.everywhere && !config.is_named() { Gates::none() } else { Gates::new(config)? };
        let pipeline =
            Pipeline { workspace: Workspace { no_disk: !self.disk, ..workspace }, gates, task: sources.task(), depth };
        let (loaded, listings) = sources.history(&self.span)?;
        let mut report = pipeline.audit(loaded)?;

        // The bar is drawn on standard error, and only if that is a terminal.
        let bar = ProgressBar::new(listings.len() as u64)
            .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} sessions")?);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        let audit = |loader: &mut Loader, listing: &Listing| {
            loader.listing(listing);
            let mut loaded = loader.take();
            // Someone opened a session and left before the agent answered.
            let is_idle = loaded.errors.extract_if(.., |error| matches!(error.cause, Cause::NoWork)).count() > 0;
            loaded.errors.iter_mut().for_each(|error| error.origin += &format!(" (session {})", listing.id));
            bar.inc(1);
            pipeline.audit(loaded).map(|part| Report { idle: usize::from(is_idle && part.sessions.is_empty()), ..part })
        };
        let parts: Vec<_> = listings.par_iter().map_init(|| Loader::new(None, crate::recording::read), audit).collect();
        bar.finish_and_clear();
        for part in parts {
            let part = part?;
            report.sessions.extend(part.sessions);
            report.errors.extend(part.errors);
            report.idle += part.idle;
        }
        if report.sessions.is_empty() && report.errors.is_empty() {
            report.errors.push(Cause::NoSession.at(Project::current()?.directory()));
        }
        Ok(pipeline.conclude(Report { is_history: true, ..report }))
    }
}
