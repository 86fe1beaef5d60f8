//! The files of `sayso init ci`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, bail, ensure};

use crate::gate::{self, propose};
use crate::hooks::{Change, Plan};
use crate::ledger::Ledger;
use crate::path;
use crate::pipeline::Workspace;
use crate::trace::Loader;

const WORKFLOW: &str = include_str!("workflow.yml");

/// Only a file that is not there is written. Expectations that followed the latest recordings would expect nothing.
pub fn plan(root: &Path, recordings: Option<&Path>, remove: bool) -> anyhow::Result<Plan> {
    let root = root.canonicalize()?;
    let folder = recordings.map_or_else(|| Ok(root.join("recordings")), std::path::absolute)?;
    let folder = folder.canonicalize().unwrap_or(folder);
    let name = folder.strip_prefix(&root).ok().map(path::of).filter(|name| !name.is_empty() && !folder.is_file());
    let name = name.context("the recordings must be in a folder of their own, inside the project")?;
    // The name stands in a command, in YAML, where GitHub also looks for expressions.
    ensure!(
        name.chars().all(|c| c.is_alphanumeric() || " ._-/".contains(c)),
        "{name} cannot stand in a workflow; name the folder with letters, digits, spaces, `.`, `_` and `-`"
    );
    let settings = match proposal(&root, &folder, &name) {
        Err(_) if remove => None,
        proposed => Some(proposed?),
    };
    // One that is nearer to the recordings would be used in place of a new one.
    let places = folder.ancestors().take_while(|above| above.starts_with(&root)).map(|above| above.join(gate::FILE));
    let config = places.into_iter().find(|file| file.symlink_metadata().is_ok()).unwrap_or(root.join(gate::FILE));
    let workflow = (root.join(".github/workflows/sayso.yml"), Some(WORKFLOW.replace("RECORDINGS", &name)));

    let mut plan = Plan::default();
    for (file, text) in [workflow, (config, settings)] {
        let Ok(found) = file.symlink_metadata() else {
            plan.changes.push(Change { file, before: None, after: text.filter(|_| !remove) });
            continue;
        };
        let before = found.is_file().then(|| std::fs::read_to_string(&file).ok()).flatten();
        // Git may have changed the line endings, which is no edit.
        if !before.as_ref().zip(text).is_some_and(|(before, text)| before.lines().eq(text.lines())) {
            plan.kept.push(file);
        } else if remove {
            plan.changes.push(Change { file, before, after: None });
        }
    }
    Ok(plan)
}

/// The `sayso.toml` for the recordings in `folder`, which is called `name`.
fn proposal(root: &Path, folder: &Path, name: &str) -> anyhow::Result<String> {
    let mut loader = Loader::new(None, crate::recording::read);
    loader.path(folder);
    let loaded = loader.finish();
    let mut recordings: BTreeMap<String, Vec<propose::Recorded>> = BTreeMap::new();
    for session in loaded.sessions.into_iter().filter(|session| session.recorded.is_some()) {
        let file = path::relative(&path::of(root), &path::of(Path::new(&session.source)));
        let disk = Workspace::default().open(&session)?;
        recordings.entry(file).or_default().push((Ledger::of(session, Vec::new()), disk));
    }
    ensure!(
        !recordings.is_empty(),
        "there is no recording in {name} that can be read; run the agent and then `sayso record --output \
         {name}/NAME.json`, or name another folder with --recordings"
    );
    if let Some(error) = loaded.errors.first() {
        bail!("the gate could not read every recording: {error}");
    }
    Ok(propose::settings(&recordings))
}
