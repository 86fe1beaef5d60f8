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
/// After these, a file is named to explain a change, and is not what was changed.
const TURNS_AWAY: &[&str] = &[
    "like", "per", "see", "than", "via", "using", "use", "so", "because", "since", "that", "which", "when", "where",
    "if", "instead", "match", "prevent", "avoid", "against", "reference", "references", "link", "links", "read",
    "ignore", "exclude", "mirror", ":", ";", "—",
];
/// After these, a file is still changed if it is given as the place: "Add a script for the FAQ at `seed.ts`".
const ASIDES: &[&str] = &["(", "by", "as", "with", "on", "for", "of"];
/// Verbs of editing that a log has, and an errand seldom does.
const EDITS: Cue = Cue::Opens("refresh|revis|regist|export|consolidat|introduc|develop|regenerat|enhanc|expand|clarif");
const EXPLAINS: &[&str] =
    &["is", "are", "was", "were", "not", "no", "unchanged", "untouched", "already", "still", "had"];
const SYMBOLS: &[&str] = &["function", "method", "test", "helper", "class", "struct"];

pub fn read(text: &str) -> Vec<Reading<'_>> {
    let mut readings = reading::read(text, Genre::Message);
    for (reading, order) in readings.iter_mut().zip(reading::read(text, Genre::Log)) {
        let clause = &order.clause;
        let (verb, is_ticked) = (verb(clause), clause.shape == Shape::Item(Some(true)));
        let is_change = |found: &Found| matches!(found.assertion, Assertion::Change { .. });
        if verb.is_some() {
            reading.found.retain(|found| !is_change(found));
            reading.found.extend(order.found.iter().filter(|found| is_change(found)).cloned());
        }
        let explains = verb.is_none() || clause.tokens.iter().any(|token| token.is(EXPLAINS) || token.is(TURNS_AWAY));
        let listed = listed(clause, reading.clause.shape, verb);
        reading.found.retain_mut(|found| {
            let ceiling = match &found.assertion {
                Assertion::Change { file: Some(file), .. } if listed.iter().any(|(own, _)| own == file) => {
                    Confidence::Sure
                }
                Assertion::Change { file: Some(_), .. } if found.confidence == Confidence::Sure && !explains => {
                    Confidence::Likely
                }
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
        for (file, verb) in listed {
            let is_it = |found: &Found| found.assertion.file() == Some(file);
            let own = reading.found.iter().filter(|found| is_it(found)).map(|found| found.confidence).min();
            if !reading.found.iter().any(|found| is_it(found) && !is_change(found)) {
                reading.found.retain(|found| !is_it(found));
                let change = Assertion::Change { verb, file: Some(file.to_owned()), words: Vec::new() };
                reading.found.push(by_form(change, own.map_or(Confidence::Likely, |it| it.min(Confidence::Likely))));
            }
        }
        reading.found.extend(verb.and_then(|at| symbol(clause, at)).map(|it| by_form(it, Confidence::Likely)));
        if says_only_documents(&reading.clause) {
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
    let tokens = &clause.tokens;
    let label = tokens.iter().take(8).position(|token| token.is(&[":", "]"])).map(|at| at + 1);
    let first = match () {
        () if tokens[0].is(&["i", "we"]) => Some(1),
        () if tokens[0].text.contains('(') || tokens.get(1).is_some_and(|next| next.is(&[":", "(", "!"])) => None,
        () => Some(0),
    };
    // "Uses `a.css`" tells how something works.
    let is_edit =
        |token: &Token| (errand::is_edit(&token.word) || EDITS.is_in(&token.word)) && !token.word.starts_with("use");
    [first, label].into_iter().flatten().find(|at| tokens.get(*at).is_some_and(is_edit))
}

/// The files that `clause` gives as changed by its form: those that the verb at `verb` acts on, or one that heads an
/// item, as in "- `cart.py`: round the total".
fn listed<'a>(clause: &'a Clause, shape: Shape, verb: Option<usize>) -> Vec<(&'a str, Verb)> {
    let tokens = &clause.tokens;
    let is = |at: usize, words: &[&str]| tokens.get(at).is_some_and(|token| token.is(words));
    let mut files = clause.objects.iter().filter_map(|(at, object)| match object {
        Object::File(file) if file.certain && file.lines.is_none() && file.path.contains('.') => {
            Some((*at, &*file.path))
        }
        _ => None,
    });
    let heading = files.clone().next().filter(|(at, _)| {
        let is_item = matches!(shape, Shape::Item(None) | Shape::Step | Shape::Paragraph) && clause.opens;
        let tells = is_item && *at == 0 && is(1, &[":", "—", "–", "-"]) || *at == 1 && is(0, &["new"]);
        tells && !tokens.iter().any(|token| token.is(EXPLAINS))
    });
    if let Some((at, file)) = heading {
        return vec![(file, if at == 1 { Verb::Create } else { Verb::Modify })];
    }
    let Some(verb) = verb else { return Vec::new() };
    // "Generated `a.json` is the same" opens with no verb.
    let ends = |at: usize| {
        let goes_on = is(at, &[";"]) && tokens.get(at + 1).is_some_and(|next| errand::is_edit(&next.word));
        let is_participle = at > verb + 2 && tokens[at].word.ends_with("ing") && !is(at + 1, &["in", "to"]);
        is(at, EXPLAINS) || is(at, TURNS_AWAY) && !goes_on || is_participle
    };
    let end = (verb + 1..tokens.len()).find(|&at| ends(at)).unwrap_or(tokens.len());
    let has_subject = tokens[verb].word.ends_with("ed") && is(end, &["is", "are", "was"]);
    let act = |(at, file): (usize, &'a str)| {
        // In "Update `a.py` and add `b.py`", each file has a verb of its own.
        let opens = |at: &usize| is(at - 1, &["and", ",", ";"]) && errand::is_edit(&tokens[*at].word);
        let verb = (verb + 1..at).rfind(opens).unwrap_or(verb);
        let is_direct = at <= verb + 3 && !is(at - 1, &["in", "to", "from"]) || is(at - 1, &["at"]);
        let is_whole = !(at..end).any(|at| is(at, &["to", "from", "in", "into"]));
        match tokens[verb].word.get(..3) {
            Some("add" | "cre" | "int") if is_direct => (file, if is_whole { Verb::Create } else { Verb::Add }),
            Some("rem" | "del" | "dro") if is_direct && !is_whole => (file, Verb::Remove),
            _ => (file, Verb::Modify),
        }
    };
    let is_aside = |at: usize| {
        is(at - 1, &["from"]) && !tokens[verb].word.starts_with("rem")
            || (verb..at).any(|at| is(at, ASIDES)) && !is(at - 1, &["in", "at", "into"])
    };
    files.by_ref().filter(|(at, _)| (verb + 1..end).contains(at) && !has_subject && !is_aside(*at)).map(act).collect()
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
