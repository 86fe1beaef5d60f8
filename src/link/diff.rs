//! What is particular to a record that is a diff: it shows every change, and nothing that was run.

use super::{Case, Doubt, Fact, Fault, Link};
use crate::claims::{Assertion, Verb};
use crate::ledger::files::Change;
use crate::path;
use crate::session::Action;
use crate::text::{holds_word, starts_with_any};

/// How a line starts that is only a comment.
const COMMENTS: &[&str] = &["//", "#", "/*", "*", "--", "\"\"\"", "<!--"];

/// The links of a claim that a diff bears on differently than a session's calls do.
pub fn links(case: Case) -> Option<Vec<Link>> {
    Some(vec![match &case.claim.assertion {
        Assertion::Check(_) | Assertion::Ran { .. } | Assertion::Works => Link::doubt(Fact::Record, Doubt::NoSession),
        Assertion::Untouched { file: None, .. } => only_documents(case),
        _ => return None,
    }])
}

fn only_documents(case: Case) -> Link {
    let alters_code = |change: &&Change| {
        let (added, removed) = case.ledger.text(change);
        let mut lines = added.lines().chain(removed.lines()).map(str::trim);
        // The inside of a block comment has no mark of its own, but neither does it look like a statement.
        let is_code = |line: &str| !starts_with_any(line, COMMENTS) && line.contains(['=', '{', ';', '(']);
        path::is_source(&change.path) && !change.path.starts_with("doc") && lines.any(is_code)
    };
    match case.changes().iter().find(alters_code) {
        Some(change) => Link::against(change, Fault::Done(Some(change.path.clone()))),
        None => Link::backs(Fact::Record),
    }
}

/// A function or a test that is said to be added, changed or removed.
pub fn symbol(case: Case, verb: Verb, name: &str) -> Vec<Link> {
    let is_done = |change: &&Change| {
        let (added, removed) = case.ledger.text(change);
        let shown = match verb {
            Verb::Add => added,
            Verb::Remove => removed,
            _ => case.ledger.output(change.at),
        };
        holds_word(shown, name)
    };
    // A message may spell a name in another case, or mean a file by it.
    let folded = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    let is_near = |change: &&Change| {
        let (added, removed) = case.ledger.text(change);
        [&change.path, added, removed].iter().any(|text| folded(text).contains(&folded(name)))
    };
    let near = || case.changes().iter().find(is_near).map(|change| Link::doubt(change, Doubt::MayBeMeant));
    Vec::from_iter(case.changes().iter().find(is_done).map(Link::backs).or_else(near))
}

/// Why words about a file that the diff does not touch may still be true.
pub fn doubt(case: Case) -> Option<Link> {
    let Assertion::Change { verb, file: Some(file), .. } = &case.claim.assertion else { return None };
    let mut listings = case.calls().filter(|(_, call)| matches!(call.action, Action::List));
    let exists = listings.any(|(_, call)| call.output.lines().any(|line| path::ends_with(line, file)));
    let names_it = |change: &&Change| {
        <[&str; 2]>::from(case.ledger.text(change)).iter().any(|text| text.contains(path::name(file)))
    };
    // A message may spell a name in another case, and the reader may have taken only its end, as of `Color+Dark.swift`.
    let ending = path::name(file).to_lowercase();
    let is_respelt = |change: &&Change| {
        let name = path::name(&change.path).to_lowercase();
        name.strip_suffix(&ending).is_some_and(|start| start.is_empty() || start.ends_with(['+', ' ', '@']))
            && path::name(&change.path) != path::name(file)
    };
    if let Some(change) = case.changes().iter().find(is_respelt) {
        return Some(Link::doubt(change, Doubt::OtherName));
    }
    let is_new = matches!(verb, Verb::Create | Verb::Add);
    let is_authored = path::is_source(file) || path::is_prose(file);
    let is_placed = file.contains('/') && (exists || path::is_source(file));
    let may_be_a_line =
        matches!(verb, Verb::Add | Verb::Remove) || !is_placed && (!is_authored || !exists && *verb != Verb::Create);
    match case.changes().iter().find(names_it) {
        // The code may handle a file of that name, or a list may have gained or lost it.
        Some(change) if may_be_a_line => Some(Link::doubt(change, Doubt::LineOfAnother)),
        // Git may ignore it, or it may be in another project.
        _ if !exists && (!is_new && !is_placed || path::is_commonly_ignored(file)) => {
            Some(Link::doubt(Fact::Record, Doubt::NotTracked))
        }
        _ => None,
    }
}
