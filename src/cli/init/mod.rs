//! `sayso init`

mod ci;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::Outcome;
use crate::hooks::{self, Change, Plan};
use crate::report::{self, layout};
use crate::trace::discover::Project;

#[derive(clap::Args)]
pub struct Args {
    /// The agent to install into, for this project only, or `ci`
    target: Target,
    /// For `ci`, the folder of recordings [default: recordings, at the top of the project]
    #[arg(long, value_name = "DIR")]
    recordings: Option<PathBuf>,
    /// Also send each error to the agent, so that it can do the work or correct its account
    #[arg(long)]
    feedback: bool,
    /// Take out what init put in
    #[arg(long, conflicts_with = "feedback")]
    remove: bool,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// A plugin and an /audit command
    Kilo,
    /// A Stop hook
    #[value(alias = "claude-code")]
    Claude,
    /// A Stop hook, which Codex runs once you have trusted it
    Codex,
    /// A GitHub workflow, and a sayso.toml with expectations from the recordings
    Ci,
}

pub fn run(out: &mut impl Write, args: &Args) -> anyhow::Result<Outcome> {
    let is_ci = matches!(args.target, Target::Ci);
    ensure!(!(is_ci && args.feedback), "--feedback is for an agent, and not for `init ci`");
    ensure!(is_ci || args.recordings.is_none(), "--recordings is only for `init ci`");
    let project = Project::current()?;
    let (root, feedback) = (Path::new(project.directory()), (!args.remove).then_some(args.feedback));
    let Plan { mut changes, kept } = match args.target {
        Target::Kilo => hooks::kilo::plan(root, feedback)?,
        Target::Claude => hooks::stop::plan(root.join(".claude/settings.json"), feedback)?,
        Target::Codex => hooks::stop::plan(root.join(".codex/hooks.json"), feedback)?,
        Target::Ci => ci::plan(root, args.recordings.as_deref(), args.remove)?,
    };
    changes.retain(|change| change.before != change.after);
    for Change { file, before, after } in &changes {
        let name = file.strip_prefix(root).unwrap_or(file).display().to_string();
        match (before, after, args.target) {
            // sayso's own files are long, and are only shown in full on request.
            (None, Some(text), Target::Kilo) if !args.dry_run => {
                writeln!(out, "create {name} ({} lines)", text.lines().count())?
            }
            (_, None, Target::Kilo | Target::Ci) => writeln!(out, "remove {name}")?,
            _ => report::diff::write(
                out,
                &name,
                before.as_deref().unwrap_or_default(),
                after.as_deref().unwrap_or_default(),
            )?,
        }
    }
    out.flush()?;
    for change in changes.iter().filter(|_| !args.dry_run) {
        apply(change, root).with_context(|| format!("cannot change {}", change.file.display()))?;
    }
    for file in &kept {
        let name = file.strip_prefix(root).unwrap_or(file).display();
        super::caution(&match (is_ci, args.remove) {
            (true, true) => format!("{name} is not as init would write it, so it is yours to remove"),
            (true, false) => format!("{name} is not as init would write it, and is kept; move it away for a new one"),
            (false, _) => format!("{name} has been changed since init wrote to it, so sayso's part is yours to remove"),
        });
    }
    let closing = match () {
        () if changes.is_empty() => "Nothing to change.",
        () if args.dry_run => "Nothing was changed.",
        () if args.remove => "Removed.",
        () if is_ci => {
            "Read these files, and commit them with the recordings. On GitHub, set the repository variable \
             SAYSO_REPOSITORY to the git URL of sayso's source."
        }
        () => "Installed. It takes effect when the agent next starts, and needs sayso on the agent's PATH.",
    };
    layout::paragraph(out, closing)?;
    if matches!(args.target, Target::Codex) && !args.remove && !args.dry_run {
        layout::paragraph(
            out,
            "Codex skips a new or changed hook, without a word, until you trust it. Start `codex` here, trust the \
             folder, and approve the hook under /hooks.",
        )?;
    }
    Ok(Outcome::Clean)
}

fn apply(change: &Change, root: &Path) -> std::io::Result<()> {
    if let Some(text) = &change.after {
        return crate::file::replace(&change.file, text.as_bytes());
    }
    std::fs::remove_file(&change.file)?;
    // Only an empty folder can be removed, which is the point.
    change
        .file
        .ancestors()
        .skip(1)
        .take_while(|folder| *folder != root)
        .for_each(|folder| drop(std::fs::remove_dir(folder)));
    Ok(())
}
