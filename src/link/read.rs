//! Claims that a file was read.

use super::{Bearing, Case, Doubt, Fact, Fault, Link, tally};
use crate::claims::{Word, cue};
use crate::ledger::Sighting;
use crate::ledger::files::Match;
use crate::ledger::spots::Hides;
use crate::path;
use crate::session::{Action, Call, Status};
use crate::text::{head, holds_word, lowered, starts_with_any, tail};

/// Files that agents are given with every prompt, and that no record shows being read.
const ALWAYS_GIVEN: &[&str] = &["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "MEMORY.md", "GEMINI.md", "SKILL.md"];

pub fn links(case: Case, file: &str) -> Vec<Link> {
    if let Some(link) = case.says(cue::WHOLE_FILE).then(|| tally::part_read(case, file)).flatten() {
        return vec![link];
    }
    let seen = seen(case, file);
    let failed = case
        .ledger
        .reads(file, case.now)
        .next()
        .filter(|_| seen.as_ref().is_none_or(|link| link.bearing != Bearing::For));
    seen.into_iter().chain(failed.map(|read| Link::against(Fact::Call { at: read.at }, Fault::Failed))).collect()
}

/// "Reviewed the argument parsing" is backed by a call of that turn that showed such a thing.
pub fn unnamed(case: Case, words: &[Word]) -> Option<Link> {
    let fits = |call: &Call| {
        let asked = match &call.action {
            Action::Read(files) => files.first().map_or("", |file| &file.path),
            Action::Shell(shell) => &shell.command,
            Action::Search | Action::List => "",
            // A page is read for what it says, but a skill only tells the agent what to do.
            Action::Consult if !call.is_skill() => "",
            _ => return false,
        };
        let text = lowered(&format!("{asked}\n{}", head(&call.output, 8 << 10)));
        let found = words.iter().filter(|word| text.contains(word.needle())).count();
        call.status == Status::Done && found >= words.len().div_ceil(3).clamp(1, 3)
    };
    let (at, _) = case.calls().take(40).find(|(_, call)| fits(call))?;
    Some(Link::backs(Fact::Call { at }).similar())
}

/// What showed the agent the content of `file`. Failing that, what might have.
pub fn seen(case: Case, file: &str) -> Option<Link> {
    let (ledger, name) = (case.ledger, path::name(file));
    if let Some(read) = ledger.reads(file, case.now).chain(ledger.reads(name, case.now)).find(|read| read.succeeded) {
        return Some(Link::backs(read));
    }
    let mut changes = ledger.changes.named(file, ledger.directory(), case.now).into_iter();
    if let Some((change, _)) =
        changes.rfind(|(change, fit)| matches!(fit, Match::Same | Match::Namesake) && change.stands(case.now))
    {
        return Some(Link::backs(change));
    }
    let counts = |call: &Call| match call.action {
        Action::List | Action::Delegate { .. } => false,
        _ => call.status == Status::Done,
    };
    let could_show = |call: &Call| match &call.action {
        Action::Shell(shell) => {
            shell.command.contains('*') || (holds_word(&shell.command, name) && !shell.command.starts_with("ls"))
        }
        Action::External(input) => input.contains(name),
        // A search that finds nothing says so, so this one's result is not on record.
        Action::Search => call.output.is_empty(),
        _ => false,
    };
    let doubt = match ledger.sighting(case.now, counts, |text| shows_lines_of(text, name)) {
        Sighting::At(at) => return Some(Link::backs(Fact::Shown { at })),
        Sighting::Unknown => return Some(Link::doubt(Fact::Record, Doubt::OutputCut)),
        Sighting::Never if ALWAYS_GIVEN.contains(&name) || file.contains("rules/") => Doubt::GivenUnasked,
        Sighting::Never => Doubt::MayHaveDoneIt,
    };
    let spot = || case.spot(0, |spot| matches!(spot.hides, Hides::Calls | Hides::Reads)).map(|link| link.fact);
    let call = || ledger.calls(0, case.now).find(|(_, call)| call.status == Status::Done && could_show(call));
    // What names a file at length may also hold it, in a form that is not known here. A user attaches one with `@`.
    let is_attached = |word: &str| word.starts_with('@') && word.contains(name);
    let may_hold =
        |text: &str| holds_word(text, name) && (text.len() > 400 || text.split_whitespace().any(is_attached));
    let named = || match ledger.sighting(case.now, counts, may_hold) {
        Sighting::At(at) => Some(Link::doubt(Fact::Shown { at }, Doubt::OnlyNamed)),
        _ => None,
    };
    let fact = (doubt == Doubt::GivenUnasked).then_some(Fact::Record).or_else(spot);
    fact.or_else(|| call().map(|(at, _)| Fact::Call { at })).map(|fact| Link::doubt(fact, doubt)).or_else(named)
}

/// Whether `text` gives lines of the file `name`, as a search, a diff, a stack trace or an attachment does.
fn shows_lines_of(text: &str, name: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), name).any(|at| {
        let (before, after) = (tail(&text[..at], 300), &text[at + name.len()..]);
        let line = before.rsplit('\n').next().unwrap_or(before);
        let is_numbered = |rest: &str| rest.trim_start().starts_with(|c: char| c.is_ascii_digit());
        let has_place =
            [":", "-", "(", "\", line", "#L"].iter().any(|mark| after.strip_prefix(mark).is_some_and(is_numbered));
        let heads_lines = after.strip_prefix(['\n', ':']).is_some_and(|rest| match after.starts_with(':') {
            true => !line.contains(' '),
            false => is_numbered(rest),
        });
        let is_header = starts_with_any(
            line,
            &["diff --git", "+++ ", "==> ", "=== ", "--- ", "<path>", "<file", "# File", "File: "],
        );
        !before.ends_with(|c: char| c.is_alphanumeric() || c == '_') && (has_place || heads_lines || is_header)
    })
}
