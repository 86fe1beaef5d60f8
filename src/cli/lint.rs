//! `sayso lint`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::output::Output;
use super::{Outcome, caution};
use crate::gate::{Choice, Gates, Task};
use crate::permission::lint::{self, fix};
use crate::permission::{Config, Place, Places, Reach};
use crate::report::view::{self, Finding};
use crate::report::{self, Format, Report};

#[derive(clap::Args)]
pub struct Args {
    /// The folder in which Kilo runs
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    /// Put shadowed rules in order, and report what is left
    #[arg(long)]
    fix: bool,
    /// Show what --fix would change, and change nothing
    #[arg(long, conflicts_with_all = ["format", "file"])]
    diff: bool,
    #[command(flatten)]
    config: Choice,
    #[command(flatten)]
    output: Output,
}

pub fn run(out: &mut impl Write, args: &Args) -> anyhow::Result<Outcome> {
    let load = || {
        let places = Places::new(&args.directory, Reach::Machine, None);
        places.map(Config::load).with_context(|| format!("cannot lint {}", args.directory.display()))
    };
    let mut config = load()?;
    let gate = Gates::new(&args.config)?.at(&args.directory)?;
    let fixes =
        |config: &Config| fix::fixes(config).into_iter().filter(|fix| !gate.ignores(&fix.name)).collect::<Vec<_>>();
    if args.diff {
        let fixes = fixes(&config);
        fixes.iter().try_for_each(|fix| report::diff::write(out, &fix.name, &fix.before, &fix.after))?;
        return Ok(if fixes.is_empty() { Outcome::Clean } else { Outcome::Findings });
    }
    if args.fix {
        args.output.check()?;
        for fix in fixes(&config) {
            apply(&fix).with_context(|| format!("cannot fix {}", fix.name))?;
            super::inform(&format!("Reordered the rules in {}.", fix.name));
        }
        config = load()?;
    }
    caution_about(&config, |place| !place.source.in_project);
    let files = config.files.iter().filter(|file| file.source.in_project).count();
    let mut report = Report { linted: Some(files), ..Report::default() };
    let mut diagnostics = Vec::new();
    for mut diagnostic in
        lint::check(&config).into_iter().filter(|diagnostic| !gate.ignores(&diagnostic.place().source.name))
    {
        let mut kept = vec![Finding::of_lint(&diagnostic)];
        report.accepted.extend(view::settle(&gate, &mut kept, None));
        if let Some(finding) = kept.pop() {
            diagnostic.severity = finding.severity;
            diagnostics.push(diagnostic);
            report.findings.push(finding);
        }
    }
    gate.enter(None);
    report.findings.extend(gate.leftovers(Task::Lint).into_iter().map(Finding::of_leftover));
    args.output.deliver(out, report, |mut out, report| match args.output.format() {
        Format::Text => report::lint::write(&mut out, report, &diagnostics),
        format => report.write(&mut out, format, false),
    })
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
    Ok(crate::file::replace(&fix.path, &[mark.unwrap_or_default(), fix.after.as_bytes()].concat())?)
}
