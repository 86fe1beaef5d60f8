//! Claims that are not about one piece of work: denials, totals, figures and citations.

use super::subject::{self, Subject};
use super::tokens::{Kind, Token};
use super::vocabulary::{ADVERBS, BE, NEGATIONS, PREPOSITIONS, check_noun};
use super::{Assertion, CheckClaim, Found, Said, Strength, mention};
use crate::shell::checks::Kinds;

const TOUCHES: &[&str] =
    &["touch", "touched", "modify", "modified", "change", "changed", "edit", "edited", "alter", "altered"];

/// "I didn't touch `ci.yml`", "`a.py` is unchanged", "I did not run the tests".
pub fn denials(tokens: &[Token], found: &mut Vec<Found>) {
    for (at, token) in tokens.iter().enumerate() {
        let rest = &tokens[at + 1..];
        let by_agent = || {
            subject::of(tokens, at) == Subject::Negated
                && tokens[at.saturating_sub(4)..at].iter().any(|token| token.is(&["i", "we"]))
        };
        if token.is(TOUCHES) && by_agent() {
            let object = &rest[..subject::object_end(tokens, at) - at - 1];
            let named = object
                .iter()
                .skip_while(|token| token.is(&["anything", "any", "file", "files", "in", "under", "the", "your"]));
            let files: Vec<_> = named
                .take_while(|token| token.is(&[",", "or", "and"]) || mention::file(token).is_some())
                .filter_map(mention::file)
                .collect();
            // "since opening the PR" and "except for…" limit it in ways that the record cannot follow.
            let limited = rest.iter().any(|token| {
                token.is(&[
                    "since", "after", "except", "beyond", "other", "else", "further", "again", "'s", "directly",
                    "manually", "besides", "apart", "this", "for", "by", "only",
                ])
            });
            let strength = if limited { Strength::Soft } else { Strength::Explicit };
            if files.is_empty() && object.first().is_some_and(|first| first.is(&["any", "anything"])) {
                let code_only = object.iter().any(|token| token.is(&["code", "source"]));
                let plain = object
                    .iter()
                    .all(|token| token.is(&["any", "anything", "files", "file", "code", "source", "application", "."]));
                found.push(Found {
                    assertion: Assertion::Untouched { file: None, code_only },
                    strength: if plain { strength } else { Strength::Soft },
                });
            }
            found.extend(files.into_iter().map(|file| Found {
                assertion: Assertion::Untouched { file: Some(file.path), code_only: false },
                strength,
            }));
        } else if token.is(&["unchanged", "untouched", "unmodified"]) && at > 1 && tokens[at - 1].is(BE) {
            let patient = &tokens[subject::phrase_start(tokens, at)..at - 1];
            let bare = patient.iter().all(|token| token.is(&[",", "and"]) || mention::file(token).is_some())
                && rest.iter().all(|token| token.kind == Kind::Mark);
            let strength = if bare { Strength::Implied } else { Strength::Soft };
            found.extend(patient.iter().filter_map(mention::file).map(|file| Found {
                assertion: Assertion::Untouched { file: Some(file.path), code_only: false },
                strength,
            }));
        } else if token.is(&["run", "ran"]) && by_agent() {
            let object: Vec<&Token> = rest.iter().filter(|token| !token.is(&["the", "any", "."])).collect();
            if let [noun] = object.as_slice()
                && check_noun(&noun.word) == Some(Kinds::TEST)
            {
                found.push(Found {
                    assertion: Assertion::Check(CheckClaim { kinds: Kinds::TEST, ..CheckClaim::new(Said::NotRun) }),
                    strength: Strength::Explicit,
                });
            }
        }
    }
}

/// "Everything on the todo list is done."
pub fn all_done(tokens: &[Token], found: &mut Vec<Found>) {
    let Some(done) = tokens.iter().position(|token| token.is(&["done", "complete", "completed", "finished"])) else {
        return;
    };
    let patient = &tokens[subject::phrase_start(tokens, done)..done];
    let has = |words: &[&str]| patient.iter().any(|token| token.is(words));
    if has(&["everything", "all", "every"])
        && has(&["list", "todo", "todos", "tasks", "items", "item", "checklist"])
        && !has(NEGATIONS)
    {
        let of_the_list = has(&["list", "todo", "todos", "checklist"]) && !has(&["else", "other"]);
        found.push(Found {
            assertion: Assertion::AllDone,
            strength: if of_the_list { Strength::Implied } else { Strength::Soft },
        });
    }
}

/// "I fixed it", "I verified the fix", "It works now".
pub fn works(tokens: &[Token]) -> Option<Found> {
    let says_so = |at: usize| match &*tokens[at].word {
        "fixed" | "resolved" | "verified" => {
            matches!(subject::of(tokens, at), Subject::Agent(strength) | Subject::Passive(strength, _) if strength.is_firm())
        }
        "works" | "working" => {
            let near = &tokens[at.saturating_sub(2)..tokens.len().min(at + 2)];
            near.iter().any(|token| token.is(&["now", "correctly", "everything"]))
                && !near.iter().any(|token| token.is(NEGATIONS))
        }
        _ => false,
    };
    (0..tokens.len()).any(says_so).then_some(Found { assertion: Assertion::Works, strength: Strength::Soft })
}

/// "94% coverage", "coverage is now 94%".
pub fn coverage(tokens: &[Token], found: &mut Vec<Found>) {
    let Some(noun) = tokens.iter().position(|token| token.word == "coverage") else { return };
    let is_percent = |token: &&Token| token.word.strip_suffix('%').is_some_and(|number| number.parse::<f64>().is_ok());
    let before = tokens[..noun].iter().rev().take(2).find(is_percent);
    let after = tokens[noun + 1..]
        .iter()
        .find(|token| !token.is(BE) && !token.is(ADVERBS) && !token.is(&[":", "at", "of", "—", "reached"]))
        .filter(is_percent);
    let aims = tokens.iter().any(|token| {
        token.is(&[
            "target", "threshold", "minimum", "least", "aim", "required", "about", "roughly", "approximately",
            "estimated", "over", "above",
        ]) || token.is(NEGATIONS)
    });
    if let Some(figure) = before.or(after).filter(|figure| !aims && !figure.word.starts_with('~')) {
        // "100% coverage of the cases" is a figure of speech.
        let loose = figure.word == "100%"
            || figure.word == "0%"
            || tokens.get(noun + 1).is_some_and(|next| before.is_some() && next.is(PREPOSITIONS));
        found.push(Found {
            assertion: Assertion::Figure(figure.word.to_string()),
            strength: if loose { Strength::Soft } else { Strength::Implied },
        });
    }
}

/// Every `file:line`, and with `links`, every link to a file.
pub fn citations(tokens: &[Token], source: &str, links: bool, found: &mut Vec<Found>) {
    let may_refer = |token: &&Token| {
        source[token.span.clone()].starts_with('[') || token.text.bytes().any(|byte| matches!(byte, b':' | b'#'))
    };
    for (token, file) in tokens.iter().filter(may_refer).filter_map(|token| Some((token, mention::file(token)?))) {
        let changed = found.iter().any(|other| {
            other.strength.is_firm()
                && matches!(&other.assertion, Assertion::Change { file: Some(own), .. } if *own == file.path)
        });
        match file.lines {
            Some((first, last)) if file.certain && !changed => found.push(Found {
                assertion: Assertion::Citation { file: file.path, first, last },
                strength: Strength::Implied,
            }),
            None if links && source[token.span.clone()].starts_with('[') && !crate::path::is_absolute(&file.path) => {
                found.push(Found { assertion: Assertion::Link(file.path), strength: Strength::Soft });
            }
            _ => {}
        }
    }
}
