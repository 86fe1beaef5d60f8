//! What is particular to a record that is a diff: it shows every change, and nothing that was run.

use super::doubts::files::mentions;
use super::{Case, Doubt, Fact, Fault, Link};
use crate::claims::{Assertion, Confidence, Verb};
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
        let is_of_the_manual = change.path.split('/').any(|part| matches!(part, "doc" | "docs" | "documentation"));
        path::is_source(&change.path) && !is_of_the_manual && lines.any(is_code)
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

/// Whether a listing of that turn, which for a diff is its tree, has a file that `file` fits.
pub fn is_tracked(case: Case, file: &str) -> bool {
    let mut listings = case.calls().filter(|(_, call)| matches!(call.action, Action::List));
    listings.any(|(_, call)| call.output.lines().any(|line| path::ends_with(line, file)))
}

/// Why words about a file that the diff does not touch may still be true.
pub fn doubt(case: Case) -> Option<Link> {
    let Assertion::Change { verb, file: Some(file), .. } = &case.claim.assertion else { return None };
    let is_tracked = is_tracked(case, file);
    let is_authored = path::is_source(file) || path::is_prose(file) || path::is_shell_script(file);
    // A list of ignored files may have gained or lost the name, or the code may handle such a file when it runs.
    let has_it_as_a_line = |change: &&Change| {
        let may_be_a_line = match change.path.ends_with("ignore") {
            true => !is_tracked || matches!(verb, Verb::Add | Verb::Remove),
            false => !is_tracked && !is_authored && case.claim.confidence != Confidence::Sure,
        };
        may_be_a_line && mentions(case, change, file).contains(&true)
    };
    let line = case.changes().iter().find(has_it_as_a_line).map(|change| Link::doubt(change, Doubt::LineOfAnother));
    line.or_else(|| {
        (!is_tracked && path::is_commonly_ignored(file)).then(|| Link::doubt(Fact::Record, Doubt::NotTracked))
    })
}
