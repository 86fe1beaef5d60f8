//! `sayso sessions`

use std::io::Write;

use super::{Outcome, conclude};
use crate::report::layout::{self, DIM, PLAIN};
use crate::session::Agent;
use crate::text::brief;
use crate::trace::Cause;
use crate::trace::discover::{self, Listing, Place, Project};

#[derive(clap::Args)]
pub struct Args {
    /// List only this agent's sessions
    #[arg(long)]
    agent: Option<Agent>,
    /// How to print the list
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(out: &mut impl Write, args: &Args) -> anyhow::Result<Outcome> {
    let project = Project::current()?;
    let (listings, mut errors) = discover::sessions(Some(&project), args.agent);
    let mut listings = project.own(listings);
    for listing in &mut listings {
        // A transcript's title is its whole first prompt. It is masked first, since half of a secret fits no mask.
        let title = crate::secrets::masked(&listing.title);
        listing.title = if matches!(listing.place, Place::Files(_)) { brief(&title, 80) } else { title.into_owned() };
    }
    let updated = |listing: &Listing| chrono::DateTime::from_timestamp_millis(listing.updated).unwrap_or_default();
    if args.format == Format::Json {
        let entry = |listing: &Listing| {
            serde_json::json!({
                "id": listing.id,
                "agent": listing.agent.to_string(),
                "updated": updated(listing).to_rfc3339(),
                "title": listing.title,
                "directory": listing.directory,
            })
        };
        writeln!(
            out,
            "{:#}",
            serde_json::json!({"version": 1, "sessions": listings.iter().map(entry).collect::<Vec<_>>()})
        )?;
    } else {
        for listing in &listings {
            let when = updated(listing).with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M");
            layout::entry(out, ("", PLAIN), 0, &listing.id, &format!("{}, {when}", listing.agent))?;
            writeln!(out, "  {DIM}{}{DIM:#}", layout::fit(&listing.title, layout::width() - 2))?;
        }
    }
    errors.extend(listings.is_empty().then(|| Cause::NoSession.at(project.directory())));
    conclude(out, &errors, Outcome::Clean)
}
