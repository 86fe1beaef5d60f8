//! `sayso lint`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::audit::{FailOn, Format};
use super::{Outcome, caution};
use crate::permission::lint::{self, fix};
use crate::permission::{Config, Place, Places, Reach};
use crate::report::{self, LintReport};

#[derive(clap::Args)]
pub struct Args {
    /// The folder in which Kilo runs
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    /// Put shadowed rules in order, and report what is left
    #[arg(long)]
    fix: bool,
    /// Show what --fix would change, and change nothing
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,
    /// The least severe finding that makes the exit code 1
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    fail_on: FailOn,
}

pub fn run(out: &mut impl Write, args: &Args) -> anyhow::Result<Outcome> {
    let load = || {
        let places = Places::new(&args.directory, Reach::Machine, None);
        places.map(Config::load).with_context(|| format!("cannot lint {}", args.directory.display()))
    };
    let mut config = load()?;
    if args.diff {
        let fixes = fix::fixes(&config);
        fixes.iter().try_for_each(|fix| report::lint::diff(out, fix))?;
        return Ok(if fixes.is_empty() { Outcome::Clean } else { Outcome::Findings });
    }
    if args.fix {
        for fix in fix::fixes(&config) {
            apply(&fix).with_context(|| format!("cannot fix {}", fix.name))?;
            super::inform(&format!("Reordered the rules in {}.", fix.name));
        }
        config = load()?;
    }
    caution_about(&config, |place| !place.source.in_project);
    let files = config.files.iter().filter(|file| file.source.in_project).count();
    let report = LintReport { diagnostics: lint::check(&config), files };
    match args.format {
        Format::Text => report::lint::write(out, &report)?,
        Format::Json => report::json::write_lint(out, &report)?,
    }
    Ok(args.fail_on.outcome(report.diagnostics.iter().map(|diagnostic| diagnostic.severity)))
}

/// Names the files that Kilo will not take as they stand, where no finding will.
pub fn caution_about(config: &Config, unreported: impl Fn(&Place) -> bool) {
    for (place, why, _) in config.faults().filter(|(place, ..)| unreported(place)) {
        caution(&format!("{place}: Kilo ignores this file's settings: {why}"));
    }
    config
        .garbled()
        .for_each(|file| caution(&format!("{file}: Kilo ignores this file's settings until it is saved as UTF-8")));
}

fn apply(fix: &fix::Fix) -> anyhow::Result<()> {
    let bytes = std::fs::read(&fix.path)?;
    let mark = bytes.strip_suffix(fix.before.as_bytes());
    ensure!(mark.is_some(), "it is not UTF-8, which is all that Kilo reads");
    Ok(crate::disk::replace(&fix.path, &[mark.unwrap_or_default(), fix.after.as_bytes()].concat())?)
}
