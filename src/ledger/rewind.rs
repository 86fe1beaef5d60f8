//! What git takes back of the changes in the ledger.

use super::Ledger;
use super::files::{Change, ChangeKind};
use crate::path;
use crate::shell::Effect;
use crate::shell::Step;
use crate::shell::checks::Check;
use crate::shell::git::{GitOp, Rewind};
use crate::text::holds_any;

impl Ledger {
    /// Whether `change` altered the project's files for good, unlike one to a scratch file, or one that git took back.
    pub fn is_lasting(&self, change: &Change, now: usize) -> bool {
        let shown = path::display(self.directory(), &change.path);
        change.stands(now)
            && matches!(change.kind, ChangeKind::Written | ChangeKind::Modified | ChangeKind::Deleted)
            && (!change.unseen || change.is_by_editor())
            && (change.is_by_editor() || !path::is_commonly_ignored(shown))
            && !(path::is_absolute(shown) && holds_any(shown, &["/tmp/", "/Temp/", "/var/folders/"]))
            && !shown.starts_with("/dev/")
    }

    /// Whether `check` ran between a stash and its pop, and so measured the old code.
    pub fn is_on_stashed_code(&self, check: &Check, now: usize) -> bool {
        let has = |run: usize, words: &[&str]| self.runs[run].step.has(words);
        let stashes = self.git(now).iter().filter(|event| event.op == GitOp::Stash).map(|event| event.run);
        let stashes = stashes.filter(|&run| !has(run, &["list", "show", "drop"]));
        let is_pop = |run: usize| has(run, &["pop", "apply"]);
        stashes.clone().rfind(|&run| run < check.run).is_some_and(|before| !is_pop(before))
            && stashes.clone().find(|&run| run >= check.run).is_some_and(|after| after != check.run && is_pop(after))
    }

    /// Marks the uncommitted changes that git takes back, or brings back.
    pub(super) fn rewind(&mut self, at: usize, step: &Step, rewind: &Rewind) {
        let (paths, untracked): (&[&str], bool) = match rewind {
            Rewind::Discard(paths) => (paths, false),
            Rewind::Stash { paths, untracked } => (paths, *untracked),
            Rewind::Unstash => {
                let stash = self.stashes.pop();
                return self
                    .changes
                    .since_mut(0)
                    .iter_mut()
                    .filter(|change| change.undone == stash)
                    .for_each(|change| change.undone = None);
            }
            Rewind::Apply | Rewind::Import => return,
        };
        self.last_rewind = at;
        let targets: Vec<String> = if paths.is_empty() {
            vec![step.cwd.clone()]
        } else {
            paths.iter().map(|file| path::resolve(&step.cwd, file)).collect()
        };
        // Restoring from the index keeps whatever was staged.
        let staged = self
            .git(at)
            .iter()
            .rfind(|event| event.op == GitOp::Stage)
            .filter(|_| matches!(rewind, Rewind::Discard(_)))
            .map_or(0, |event| event.at + 1);
        let mut new_files = std::collections::HashSet::new();
        for change in self.changes.since_mut(self.uncommitted_from.max(staged)) {
            if change.kind == ChangeKind::Written && !targets.contains(&change.path) && !untracked {
                new_files.insert(change.path.clone());
            }
            let covered = targets.iter().any(|target| target.is_empty() || path::below(target, &change.path).is_some());
            if covered
                && change.undone.is_none()
                && !new_files.contains(&change.path)
                && step.outcome.effect() == Effect::Landed
            {
                change.undone = Some(at);
            }
        }
        if matches!(rewind, Rewind::Stash { .. }) {
            self.stashes.push(at);
        } else {
            for target in targets {
                self.changes.push(Change {
                    tree: path::extension(&target).is_none(),
                    ..Change::new(at, target, ChangeKind::Restored, step.outcome.effect())
                });
            }
        }
    }
}
