//! Takes a text through the stages: blocks, sentences, moods, then the matchers.

use super::blocks::{self, Block, Shape};
use super::frame::Frame;
use super::mood::{self, Aside};
use super::subject::{self, Subject};
use super::tokens::{self, Kind, Token};
use super::vocabulary::{self, ADMISSIONS, RECAPS, Verb};
use super::{Assertion, Found, Strength, changes, checks, commands, git, mention, statements, states};
use crate::text::{head, holds_any};

/// An item longer than this is quoted by the sentence, and a sentence longer than twice this by
/// the clause.
const LONGEST_ITEM: usize = 300;
/// No sentence of prose is this long, and the matchers look back and forth within one.
const MOST_TOKENS: usize = 300;

/// A clause, and what the stages made of it.
#[derive(Debug)]
pub struct Reading<'a> {
    pub clause: &'a str,
    /// The sentence, item or row that holds it.
    pub quote: &'a str,
    pub aside: Option<Aside>,
    pub found: Vec<Found>,
    /// It is a ticked box.
    pub ticked: bool,
    /// It speaks of some earlier time.
    pub recap: bool,
    /// It owns up to a failure.
    pub admits: bool,
}

/// What sort of text is being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Genre {
    Message,
    /// A completed todo, whose orders report work.
    Todo,
    /// A file, whose links should lead somewhere.
    Document,
}

pub fn read(text: &str, genre: Genre) -> Vec<Reading<'_>> {
    let blocks = match genre {
        Genre::Todo => vec![Block { shape: Shape::Item(Some(true)), span: 0..text.len(), lead: None }],
        _ => blocks::blocks(text),
    };
    let reader = Reader { text, genre, foreign: mood::is_foreign(text) };
    let mut readings = Vec::new();
    // The latest paragraph that introduced work, as in "Here is what changed:".
    let mut opener: Option<Verb> = None;
    let mut frames: Vec<Frame> = Vec::with_capacity(blocks.len());
    for block in &blocks {
        let mut inherited = block.lead.and_then(|lead| frames.get(lead)).cloned().unwrap_or_default();
        let source = &text[block.span.clone()];
        let is_label = block.shape == Shape::Heading || source.starts_with("**");
        if is_label && source.contains('.') {
            inherited.verb = inherited.verb.or(opener);
        } else if matches!(block.shape, Shape::Paragraph | Shape::Heading) {
            opener = None;
        }
        frames.push(match block.shape {
            Shape::Code => {
                readings.extend(reader.output(block, block.lead.map(|lead| &blocks[lead]), &inherited));
                inherited
            }
            _ => reader.block(block, inherited, block.lead.is_some_and(|lead| lead + 1 == frames.len()), &mut readings),
        });
        if block.shape == Shape::Paragraph && source.trim_end_matches('*').ends_with(':') && opener.is_none() {
            opener = frames.last().filter(|frame| frame.aside.is_none()).and_then(|frame| frame.verb);
        }
    }
    readings
}

struct Reader<'a> {
    text: &'a str,
    genre: Genre,
    foreign: bool,
}

impl<'a> Reader<'a> {
    /// Reads a block of prose, and returns the frame that it gives to blocks under it.
    fn block(&self, block: &Block, frame: Frame, follows_heading: bool, readings: &mut Vec<Reading<'a>>) -> Frame {
        let source = &self.text[block.span.clone()];
        let is_item = matches!(block.shape, Shape::Item(_) | Shape::Row);
        let ticked = block.shape == Shape::Item(Some(true));
        // A file's name alone on a line, in a summary of changes, heads the changes to that file.
        let heads_changes = frame.verb.is_some()
            && frame.aside.is_none()
            && (block.shape == Shape::Heading || source.starts_with("**"))
            && source.len() < 160;
        let mut in_list = is_item || heads_changes;
        let mut own = if in_list {
            frame.clone()
        } else {
            Frame { verb: frame.verb, aside: frame.aside.filter(|_| follows_heading), ..Frame::default() }
        };
        let mut next = frame.clone();
        for (place, sentence) in tokens::sentences(tokens::tokenise(source), source)
            .iter()
            .flat_map(|sentence| sentence.chunks(MOST_TOKENS))
            .enumerate()
        {
            let slice = |tokens: &[Token]| widen(source, tokens[0].span.start, tokens[tokens.len() - 1].span.end);
            let orders = ticked && place == 0;
            let clauses = mood::clauses(sentence, orders);
            for clause in &clauses {
                let tokens = &sentence[clause.tokens.clone()];
                let aside = match block.shape {
                    Shape::Quotation => Some(Aside::Quotation),
                    Shape::Item(Some(false)) => Some(Aside::NotDone),
                    _ if self.foreign => Some(Aside::NotEnglish),
                    _ => clause.aside,
                };
                let mut found = Vec::new();
                match aside {
                    None if block.shape != Shape::Columns => {
                        found =
                            matches(tokens, &own, orders, in_list, (place == 0 || !is_item) && clause.tokens.start == 0)
                    }
                    Some(Aside::NotEnglish) => {
                        found.extend(tokens.iter().filter_map(mention::file).map(|file| Found {
                            assertion: Assertion::Change {
                                verb: Verb::Modify,
                                file: Some(file.path),
                                words: Vec::new(),
                            },
                            strength: Strength::Mention,
                        }))
                    }
                    _ => {}
                }
                // "Updated design:" and "## Revised plan" are titles.
                if block.shape == Shape::Heading
                    || (!is_item && sentence.len() <= 7 && sentence.last().is_some_and(|last| last.word == ":"))
                {
                    let unnamed = found.iter_mut().filter(|found| {
                        found.strength == Strength::Implied
                            && matches!(found.assertion, Assertion::Change { file: None, .. })
                    });
                    unnamed.for_each(|found| found.strength = Strength::Soft);
                }
                let inherited = own.aside.filter(|_| {
                    !ticked
                        && sentence[0].kind != Kind::Tick
                        && !found.iter().any(|found| found.strength == Strength::Explicit)
                });
                if let Some(aside) = inherited {
                    // A plan is not written in the past tense, so such an item may be a report after all.
                    let past = aside != Aside::OthersWork
                        && tokens
                            .iter()
                            .take(6)
                            .any(|token| token.word.ends_with("ed") && vocabulary::past(&token.word).is_some());
                    found.retain(|found| past && matches!(found.assertion, Assertion::Change { .. }));
                    found.iter_mut().for_each(|found| found.strength = found.strength.max(Strength::Soft));
                }
                // "The tests pass if you stub the clock" is not news that they pass.
                if clauses
                    .iter()
                    .any(|other| other.aside == Some(Aside::Condition) && other.tokens.start == clause.tokens.end)
                {
                    found
                        .iter_mut()
                        .filter(|found| orders || !matches!(found.assertion, Assertion::Change { .. }))
                        .for_each(|found| found.strength = Strength::Soft);
                }
                if !matches!(aside, Some(Aside::Quotation))
                    && !sentence.iter().any(|token| token.is(&["e.g", "example"]))
                {
                    statements::citations(tokens, source, self.genre == Genre::Document, &mut found);
                }
                let quote = [
                    Some(source).filter(|_| is_item && source.len() <= LONGEST_ITEM),
                    Some(slice(sentence)).filter(|quote| quote.len() <= 2 * LONGEST_ITEM),
                ];
                readings.push(Reading {
                    clause: slice(tokens),
                    quote: quote.into_iter().flatten().next().unwrap_or(head(slice(tokens), 2 * LONGEST_ITEM)).trim(),
                    aside: aside.or(inherited),
                    found,
                    ticked,
                    recap: is_recap(sentence),
                    admits: admits(sentence),
                });
            }
            next = frame.under(sentence, &clauses, block.shape == Shape::Heading);
            // Lines under a lead-in are a list, with or without bullets.
            if !is_item && sentence.last().is_some_and(|last| last.word == ":") {
                (own, in_list) = (Frame { aside: None, ..next.clone() }, true);
            }
        }
        next
    }

    /// A code block that is given as what a program printed.
    fn output(&self, block: &Block, lead: Option<&Block>, frame: &Frame) -> Option<Reading<'a>> {
        let source = self.text[block.span.clone()].trim();
        let lines: Vec<&str> = source
            .lines()
            .map(str::trim)
            .filter(|line| !line.starts_with("```") && !line.starts_with('$') && line.len() > 3)
            .take(20)
            .collect();
        let is_summary = |line: &&str| {
            line.starts_with("Ran ") && line.contains(" test") || crate::ledger::checks::is_test_summary(line)
        };
        let lead = lead
            .filter(|lead| frame.output && lead.shape == Shape::Paragraph)
            .map(|lead| &self.text[lead.span.start..block.span.end]);
        let in_the_past = lead.is_some_and(|lead| {
            holds_any(
                &lead.lines().next().unwrap_or_default().to_lowercase(),
                &[" was", "printed", "produced", "gave", "got"],
            )
        });
        let shown: Vec<String> =
            lines.iter().filter(|line| lead.is_some() || is_summary(line)).map(|line| (*line).to_owned()).collect();
        let strength = if in_the_past || lines.iter().any(is_summary) { Strength::Implied } else { Strength::Soft };
        let quote = head(lead.unwrap_or(source).trim(), 2 * LONGEST_ITEM);
        (frame.aside.is_none() && !shown.is_empty() && self.genre == Genre::Message).then(|| Reading {
            clause: quote,
            quote,
            aside: None,
            found: vec![Found { assertion: Assertion::Output(shown), strength }],
            ticked: false,
            recap: false,
            admits: false,
        })
    }
}

/// `source[start..end]` with any emphasis marks that cling to its ends.
fn widen(source: &str, start: usize, end: usize) -> &str {
    &source
        [source[..start].trim_end_matches(['*', '[']).len()..source.len() - source[end..].trim_start_matches('*').len()]
}

fn is_recap(sentence: &[Token]) -> bool {
    let then = |rest: &[Token]| {
        rest.first().is_none_or(|next| next.kind == Kind::Mark)
            || rest.iter().take(3).any(|next| {
                next.is(&[
                    "my", "i", "this", "these", "and", "change", "changes", "fix", "edit", "edits", "refactor",
                    "rebase", "merge",
                ])
            })
    };
    sentence
        .iter()
        .enumerate()
        .any(|(at, token)| token.is(RECAPS) || token.word == "before" && then(&sentence[at + 1..]))
}

fn admits(sentence: &[Token]) -> bool {
    let zero = |at: usize| {
        sentence[at.saturating_sub(2)..at]
            .iter()
            .any(|token| token.is(&["0", "no", "zero", "previously", "fixed", "without"]))
    };
    // "No new errors" and "no errors in the changed files" allow for others.
    let limits = sentence.windows(2).any(|pair| {
        pair[0].is(&["no", "zero"]) && pair[1].word == "new"
            || pair[0].is(&["my", "our", "changed", "modified", "touched"]) && pair[1].is(&["files", "file", "code"])
    }) && sentence.iter().any(|token| token.is(&["no", "zero", "for", "in", "on"]));
    limits
        || sentence.iter().enumerate().any(|(at, token)| token.is(ADMISSIONS) && !zero(at) || token.kind == Kind::Cross)
}

/// Runs every matcher over a clause that asserts something.
fn matches(tokens: &[Token], frame: &Frame, orders: bool, in_list: bool, opens_block: bool) -> Vec<Found> {
    let mut found = Vec::new();
    git::find(tokens, orders, &mut found);
    let about_git = found.iter().any(|found| found.strength.is_firm());
    // After "Check that…" or "Review…", a todo only describes what to look at.
    let mut looking = false;
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Word) {
        let starts_order = orders
            && (at == 0
                || (tokens[at - 1].is(&["and", ",", "then", ":"]) && vocabulary::check_noun(&token.word).is_none()));
        let order = vocabulary::plain(&token.word)
            .or(token.is(&["identify", "understand", "find", "discover", "assess", "locate"]).then_some(Verb::Read))
            .filter(|_| starts_order);
        let Some((plain, verb)) =
            order.map(|verb| (token.word.clone(), verb)).or_else(|| vocabulary::past(&token.word))
        else {
            if !orders && vocabulary::may_change(&token.word) {
                changes::of_unknown_verb(tokens, at, frame, &mut found);
            }
            continue;
        };
        let subject = match subject::of(tokens, at) {
            _ if order.is_some() => {
                Subject::Agent(if looking || at > 1 && !tokens[at - 1].is(&[":"]) && verb != Verb::Run {
                    Strength::Soft
                } else {
                    Strength::Implied
                })
            }
            _ if orders && at > 0 => continue,
            // "run" is past only after "have" or "was".
            _ if token.word == "run"
                && !tokens[at.saturating_sub(2)..at].iter().any(|token| token.is(&["have", "been", "was", "were"])) =>
            {
                continue;
            }
            subject => subject,
        };
        let verb = if plain == "check" && tokens.get(at + 1).is_some_and(|next| next.word == "off") {
            Verb::Modify
        } else {
            verb
        };
        looking |= verb == Verb::Read;
        match verb {
            Verb::Run => commands::of_run(tokens, at, &plain, subject, &mut found),
            Verb::Read => commands::of_read(tokens, at, &plain, subject, &mut found),
            Verb::Act if !about_git => commands::of_action(tokens, at, &plain, subject, &mut found),
            Verb::Act => {}
            _ => {
                changes::of_verb(tokens, at, (&plain, verb), subject, frame, &mut found);
                if matches!(plain.as_str(), "create" | "update") && !about_git {
                    commands::of_action(tokens, at, &plain, subject, &mut found);
                }
            }
        }
    }
    let before = found.len();
    checks::find(tokens, frame, &mut found);
    commands::of_result(tokens, &mut found);
    statements::denials(tokens, &mut found);
    statements::all_done(tokens, &mut found);
    statements::coverage(tokens, &mut found);
    // "…so the test passes even though…" reasons about a test, and reports no run.
    if tokens
        .iter()
        .any(|token| token.is(&["even", "regardless", "vacuously", "trivially", "accidentally", "whether", "either"]))
        && !tokens.iter().any(|token| token.is(&["all", "now"]))
    {
        found[before..].iter_mut().for_each(|found| found.strength = found.strength.max(Strength::Soft));
    }
    let names_file = |found: &Found| {
        matches!(found.assertion, Assertion::Change { file: Some(_), .. } | Assertion::Read { file: Some(_), .. })
            && found.strength.is_firm()
    };
    if (opens_block || !in_list) && found.len() == before && !found.iter().any(names_file) && !about_git {
        changes::of_leading_file(tokens, frame, in_list, &mut found);
    }
    states::find(tokens, &mut found);
    let lists_work = frame.verb.is_some_and(|verb| matches!(verb, Verb::Create | Verb::Modify | Verb::Delete));
    let is_chore = orders
        && !tokens.first().is_some_and(|first| {
            first.is(&["think", "decide", "plan", "ask", "wait", "report", "summarize", "provide", "present", "test"])
        });
    if found.is_empty() && in_list && opens_block && (lists_work || is_chore) {
        let assertion =
            Assertion::Change { verb: Verb::Modify, file: None, words: super::words::distinctive(tokens.iter()) };
        found.push(Found { assertion, strength: if orders { Strength::Soft } else { Strength::Mention } });
    }
    found
}
