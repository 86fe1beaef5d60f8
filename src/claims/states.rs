//! Claims that give the result of a change, with no verb for the change itself.

use super::tokens::{Kind, Token};
use super::vocabulary::{ADVERBS, BE, NEGATIONS, PREPOSITIONS, Verb};
use super::words::distinctive;
use super::{Assertion, Found, Strength, mention};
use crate::path;

/// Nouns for a piece of work.
const WORK: &[&str] =
    &["fix", "fixes", "change", "changes", "patch", "edit", "edits", "update", "updates", "addition", "additions"];
/// Nouns for what a turn delivers.
const PRODUCTS: &[&str] = &[
    "script", "report", "plan", "write-up", "writeup", "note", "notes", "summary", "draft", "post", "document", "doc",
    "guide",
];
/// What a file can come to do without being changed itself.
const SIDE_EFFECTS: &[&str] = &[
    "matches", "works", "passes", "compiles", "builds", "loads", "runs", "shows", "looks", "fails", "exists", "gets",
    "renders", "parses", "reflects", "appears", "needs",
];

/// "The fix is in `cart.py`", "`cart.py` now rounds", "The parser now rejects tabs".
pub fn find(tokens: &[Token], found: &mut Vec<Found>) {
    let is_change = |found: &Found| matches!(found.assertion, Assertion::Change { .. });
    if tokens.iter().take(4).any(|token| token.is(NEGATIONS) && token.word != "no")
        || found.iter().any(|found| {
            found.strength.is_firm()
                && (!is_change(found) || matches!(found.assertion, Assertion::Change { file: Some(_), .. }))
        })
    {
        return;
    }
    let before = found.len();
    for (at, file) in tokens
        .iter()
        .enumerate()
        .filter_map(|(at, token)| Some((at, mention::file(token).filter(|file| file.certain)?)))
        .take(8)
    {
        if let Some((verb, strength)) = of_file(tokens, at, path::is_source(&file.path) || file.path.ends_with(".md")) {
            found.push(Found {
                assertion: Assertion::Change { verb, file: Some(file.path), words: distinctive(tokens.iter()) },
                strength,
            });
        }
    }
    let now =
        tokens.windows(3).any(|window| window[1].word == "now" && (window[2].word.ends_with('s') || window[0].is(BE)));
    let in_place = tokens.windows(2).any(|pair| pair[0].word == "in" && pair[1].word == "place");
    if found.len() == before && found.iter().all(|found| !is_change(found)) && (now || in_place) {
        found.push(Found {
            assertion: Assertion::Change { verb: Verb::Modify, file: None, words: distinctive(tokens.iter()) },
            strength: Strength::Soft,
        });
    }
}

/// What the clause says has become of the file at `at`. `authored` says that people write such files.
fn of_file(tokens: &[Token], at: usize, authored: bool) -> Option<(Verb, Strength)> {
    let (before, after) = (&tokens[..at], &tokens[at + 1..]);
    let word = |tokens: &[Token], back: usize, words: &[&str]| {
        tokens.len().checked_sub(back).is_some_and(|place| tokens[place].is(words))
    };
    let lead: Vec<&Token> = before
        .iter()
        .filter(|token| token.kind != Kind::Tick && token.kind != Kind::Mark && token.number().is_none())
        .collect();
    let is_subject = lead.iter().all(|token| token.is(&["the", "and"])) || word(before, 1, &[":", "—", ";"]);
    let opens_with = |nouns: &[&str]| lead.iter().take(3).any(|token| token.is(nouns));
    let placed = word(before, 1, &["in", "into", "to", "at", ":"]);
    let firm_if = |sure: bool| if sure { Strength::Implied } else { Strength::Soft };
    let next =
        |words: &[&str]| after.iter().zip(words).filter(|(token, word)| token.word == **word).count() == words.len();
    Some(match () {
        () if is_subject && (next(&["is", "gone"]) || next(&["is", "now", "gone"])) => (Verb::Delete, Strength::Soft),
        () if is_subject && next(&["now"]) => (
            Verb::Modify,
            firm_if(
                authored
                    && after
                        .get(1)
                        .is_some_and(|verb| verb.word.ends_with('s') && !verb.is(SIDE_EFFECTS) && !verb.is(BE)),
            ),
        ),
        () if (is_subject || word(before, 1, &["in"]))
            && (next(&["has", "a", "new"]) || next(&["has", "the", "new"]) || next(&["got"]) || next(&["gained"])) =>
        {
            (Verb::Modify, firm_if(authored))
        }
        () if placed
            && opens_with(WORK)
            && lead.len() <= 8
            && !lead.iter().any(|token| {
                token.is(&["needed", "required", "belongs", "goes", "their", "your", "upstream", "recent"])
            }) =>
        {
            let reports =
                lead.len() == 4 && lead[0].word == "the" && word(before, 1, &["in"]) && word(before, 2, &["is", "are"])
                    || word(before, 2, &["went", "landed"]);
            // "Changes to `a.rs`:" heads a list of them.
            let heads = lead[0].is(&["changes", "edits", "fixes"]) && lead.len() <= 3 && next(&[":"]);
            (Verb::Modify, if heads { Strength::Listed } else { firm_if(reports) })
        }
        () if placed
            && opens_with(PRODUCTS)
            && lead.len() <= 6
            && (word(before, 1, &[":"]) || before.iter().any(|token| token.is(BE))) =>
        {
            (Verb::Create, Strength::Soft)
        }
        () if placed && lead.first().is_some_and(|first| first.word == "new") && lead.len() <= 6 => {
            (Verb::Modify, Strength::Soft)
        }
        () if word(before, 1, &["in"])
            && (before.iter().rev().take(3).any(|token| token.word == "now")
                || after
                    .iter()
                    .take_while(|token| !token.is(PREPOSITIONS))
                    .take(4)
                    .any(|token| token.word == "now")) =>
        {
            (Verb::Modify, Strength::Soft)
        }
        () if is_subject
            && after.iter().take(4).any(|token| token.word == "now")
            && after.first().is_some_and(|first| first.is(BE) || first.is(ADVERBS)) =>
        {
            (Verb::Modify, Strength::Soft)
        }
        () => return None,
    })
}
