//! The scripts that a run found in place and ran.

use std::collections::HashSet;

use super::files::ChangeKind;
use super::{Ledger, Run};
use crate::path;
use crate::shell::{Effect, Role};

impl Ledger {
    /// Each run of a script, with the script's path. One that the session wrote or edited is its work, and is left out.
    pub fn scripts(&self) -> Vec<(&Run, String)> {
        let edits = self.changes.all().iter().filter(|change| {
            matches!(change.kind, ChangeKind::Written | ChangeKind::Modified) && change.effect == Effect::Landed
        });
        let own: HashSet<&str> = edits.map(|change| change.path.as_str()).collect();
        let script = |run: &Run| {
            let typed = match run.step.role() {
                Role::Script(script) => script,
                _ if matches!(run.step.words.first()?.as_str(), "source" | ".") => run.step.arguments().first()?,
                _ => return None,
            };
            Some(path::resolve(&run.step.cwd, typed)).filter(|file| !typed.is_empty() && !own.contains(file.as_str()))
        };
        let started = self.runs.iter().filter(|run| !run.step.outcome.never_ran());
        started.filter_map(|run| Some((run, script(run)?))).collect()
    }
}
