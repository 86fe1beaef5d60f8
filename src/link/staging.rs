//! Whether a file that a commit message speaks of went into that commit.

use super::{Case, Fault, Link};
use crate::ledger::GitEvent;
use crate::ledger::files::Change;
use crate::path;
use crate::shell::Effect;
use crate::shell::git::GitOp;

/// A link, if `change` came after the commit before, and the files for this one were named without it.
pub fn left_out(case: Case, change: &Change) -> Option<Link> {
    let step = |event: &GitEvent| &case.ledger.runs[event.run].step;
    let mut events = case.ledger.git(case.now).iter().rev().filter(|event| event.effect != Effect::Failed);
    let commit = events.find(|event| event.op == GitOp::Commit).filter(|commit| commit.at == case.claim.at)?;
    let since: Vec<&GitEvent> = events.take_while(|event| event.at >= change.at).collect();
    let takes_more = step(commit).has_letter('a') || step(commit).has(&["--all", "--amend", "--"]);
    let may_add_it = |event: &&GitEvent| {
        let (step, files) = (step(event), &step(event).operands()[1..]);
        let covers = |file: &&str| {
            file.contains(['*', '$'])
                || path::below(&path::resolve(&step.cwd, file), &change.path).is_some()
                // The record may not say which folder the command ran in.
                || change.path.contains(&format!("/{}/", path::normalise(file).trim_matches('/')))
                || path::name(file) == path::name(&change.path)
        };
        event.op != GitOp::Stage || files.is_empty() || files.iter().any(covers)
    };
    let lists_it = |line: &str| line.starts_with(' ') && line.ends_with(path::name(&change.path));
    // Notes and plans are often kept out of git, and a message still points to them.
    let is_left = path::is_source(&change.path)
        && !takes_more
        && !case.ledger.output(commit.at).lines().any(lists_it)
        && !since.is_empty()
        && !since.iter().any(may_add_it)
        && change.is_by_editor();
    is_left.then(|| Link::against(*since.first().unwrap_or(&commit), Fault::NotCommitted))
}
