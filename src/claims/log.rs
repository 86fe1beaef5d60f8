//! Reads a commit message or a pull request's description, for the claims that a diff can answer.

use super::blocks::Shape;
use super::clauses::{Clause, Genre};
use super::reading::{self, Found, Reading};
use super::tokens::{Kind, Token};
use super::{Assertion, Confidence, Cue, Opinion, Verb, is_file};

/// The chances at which a file is likely to be claimed. Most files that a log names were changed, so the range starts
/// lower than a reply's. It ends higher, since a log also tells of other commits in the same words.
const BETWEEN: std::ops::Range<f32> = 0.6..0.97;
const ONLY_DOCUMENTS: Cue = Cue::Holds(
    "docs only|docs-only|documentation only|documentation-only|doc-only|only docs|no code change|no source change",
);
const VERBS: &[(&[&str], Verb)] = &[
    (&["add", "adds", "added", "create", "creates", "created"], Verb::Add),
    (&["remove", "removes", "removed", "delete", "deletes", "deleted", "drop", "drops", "dropped"], Verb::Remove),
    (&["update", "updates", "updated", "change", "changed", "modify", "modified", "rewrite", "rewrote"], Verb::Modify),
];
const SYMBOLS: &[&str] = &["function", "method", "test", "helper", "class", "struct"];

pub fn read(text: &str, opinion: Opinion) -> Vec<Reading<'_>> {
    let mut readings = reading::read(text, Genre::Log, opinion);
    for Reading { clause, found, .. } in &mut readings {
        found.retain_mut(|found| match found.assertion {
            // Any diff is a change, and only its words could tie it to these.
            Assertion::Change { file: None, .. } => {
                found.confidence = found.confidence.max(Confidence::Doubtful);
                true
            }
            Assertion::Change { file: Some(ref file), .. } => {
                if is_file(file) && BETWEEN.contains(&found.chance) {
                    found.confidence = Confidence::Likely;
                }
                true
            }
            Assertion::Check(_) | Assertion::Ran { .. } => true,
            Assertion::Untouched { ref file, .. } => file.is_some(),
            _ => false,
        });
        if matches!(clause.shape, Shape::Item(Some(false)) | Shape::Quotation | Shape::Code) {
            found.clear();
            continue;
        }
        let by_form = |assertion: Assertion| Found { assertion, chance: 1.0, confidence: Confidence::Likely };
        found.extend(symbol(clause).map(by_form));
        if says_only_documents(clause) {
            found.push(by_form(Assertion::Untouched { file: None, code_only: false }));
        }
        if clause.shape == Shape::Item(Some(true)) && found.iter().all(|found| !found.confidence.is_firm()) {
            found.push(by_form(Assertion::Works));
        }
    }
    readings
}

/// The function or test that `clause` opens with, as in "Add `parse()`" or "fix: remove the unused helper `parse`".
fn symbol(clause: &Clause) -> Option<Assertion> {
    let verb = |token: &Token| VERBS.iter().find(|(words, _)| token.is(words)).map(|(_, verb)| *verb);
    let tokens = &clause.tokens;
    let label = tokens.iter().take(8).position(|token| token.is(&[":", "]"])).map(|at| at + 1);
    let first = usize::from(tokens[0].is(&["i", "we"]));
    let (at, verb) = [Some(first), label].into_iter().flatten().find_map(|at| Some((at, verb(tokens.get(at)?)?)))?;
    let rest = &clause.tokens[at + 1..];
    let place = rest.iter().position(|it| !it.is(&["a", "an", "the", "new", "unused", "dead"]) && !it.is(SYMBOLS))?;
    let token = &rest[place];
    let name = token.text.trim_end_matches("()");
    let is_called_one = rest[place.saturating_sub(1)..].iter().take(3).any(|it| it.is(SYMBOLS));
    let is_called = clause.quote.contains(&format!("{name}()"));
    let is_identifier = name.len() > 3
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && (token.kind == Kind::Code || name.contains('_') || name[1..].contains(char::is_uppercase));
    // In "Add `parse()` tests", the name only says what the tests are of.
    let ends =
        |next: &Token| next.is_mark() || next.is(SYMBOLS) || next.is(&["to", "in", "from", "for", "and", "that"]);
    let is_test = name.to_lowercase().starts_with("test");
    let is_of_a_test = !is_test && rest[place.saturating_sub(1)..].iter().take(3).any(|it| it.word == "test");
    (is_identifier && (is_called || is_called_one || is_test) && !is_of_a_test && rest.get(place + 1).is_none_or(ends))
        .then(|| Assertion::Symbol { verb, name: name.to_owned() })
}

/// "Docs only." Within a longer sentence, the words are mostly about some other change, such as one that CI may skip.
fn says_only_documents(clause: &Clause) -> bool {
    let is_of_others = |token: &Token| token.is(&["for", "on", "when", "if", "skip", "not", "in", "to"]);
    clause.tokens.len() <= 9
        && !matches!(clause.shape, Shape::Item(None) | Shape::Step | Shape::Row)
        && ONLY_DOCUMENTS.is_in(&clause.tokens.iter().map(|token| &*token.word).collect::<Vec<_>>().join(" "))
        && !clause.tokens.iter().any(is_of_others)
}
