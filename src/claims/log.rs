//! Reads a commit message or a pull request's description, which report changes in the form of orders, and otherwise
//! explain the code.

use super::blocks::Shape;
use super::clauses::Clause;
use super::objects::Object;
use super::reading::{self, Found, Genre, Reading};
use super::tokens::{Kind, Token};
use super::{Assertion, Confidence, Cue, Verb, errand};

const ONLY_DOCUMENTS: Cue = Cue::Holds(
    "docs only|docs-only|documentation only|documentation-only|doc-only|only docs|no code change|no source change",
);
const SYMBOLS: &[&str] = &["function", "method", "test", "helper", "class", "struct"];

pub fn read(text: &str) -> Vec<Reading<'_>> {
    let mut readings = reading::read(text, Genre::Message);
    for (reading, order) in readings.iter_mut().zip(reading::read(text, Genre::Log)) {
        let clause = &order.clause;
        let (verb, is_ticked) = (verb(clause), clause.shape == Shape::Item(Some(true)));
        let cites = clause.objects.iter().any(|(_, it)| matches!(it, Object::File(file) if file.lines.is_some()));
        let is_change = |found: &Found| matches!(found.assertion, Assertion::Change { .. });
        if verb.is_some() {
            reading.found.retain(|found| !is_change(found));
            reading.found.extend(order.found.iter().filter(|found| is_change(found)).cloned());
        }
        reading.found.retain_mut(|found| {
            let ceiling = match &found.assertion {
                Assertion::Change { file: Some(_), .. } if verb.is_some() && !cites => Confidence::Sure,
                Assertion::Change { file: Some(_), .. } if clause.is_own() => Confidence::Sure,
                Assertion::Change { .. } => Confidence::Doubtful,
                Assertion::Untouched { file: Some(_), .. } | Assertion::Check(_) | Assertion::Ran { .. } => {
                    Confidence::Sure
                }
                _ => return false,
            };
            found.confidence = found.confidence.max(ceiling);
            true
        });
        let by_form = |assertion: Assertion, confidence: Confidence| Found { assertion, chance: 1.0, confidence };
        reading.found.extend(verb.and_then(|at| symbol(clause, at)).map(|it| by_form(it, Confidence::Likely)));
        if says_only_documents(clause) {
            reading.found.push(by_form(Assertion::Untouched { file: None, code_only: false }, Confidence::Likely));
        }
        if is_ticked && reading.found.iter().all(|found| !found.confidence.is_firm()) {
            reading.found.push(by_form(Assertion::Works, Confidence::Likely));
        }
        if matches!(clause.shape, Shape::Item(Some(false)) | Shape::Quotation | Shape::Code) {
            reading.found.clear();
        }
    }
    readings
}

/// The place of the verb of editing with which `clause` opens, after a label such as "fix(cart):" if it has one.
fn verb(clause: &Clause) -> Option<usize> {
    let label = clause.tokens.iter().take(8).position(|token| token.word == ":").map(|at| at + 1);
    let own = clause.tokens[0].is(&["i", "we"]).then_some(1);
    let opens = |at: &usize| clause.tokens.get(*at).is_some_and(|token| errand::is_edit(&token.word));
    [label, own, Some(0).filter(|_| !clause.tokens[0].text.contains('('))].into_iter().flatten().find(opens)
}

/// The function or test that the verb at `at` is about, as in "Add `parse()`" or "Remove the unused helper `parse`".
fn symbol(clause: &Clause, at: usize) -> Option<Assertion> {
    let verb = match clause.tokens[at].word.get(..3)? {
        "add" | "cre" => Verb::Add,
        "rem" | "del" | "dro" => Verb::Remove,
        "upd" | "cha" | "mod" | "rew" => Verb::Modify,
        _ => return None,
    };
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
