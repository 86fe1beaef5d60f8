//! Takes a text through the stages: blocks, sentences, moods, then the matchers.

use super::blocks::{self, Block, Shape};
use super::frame::Frame;
use super::matchers::matches;
use super::mood::{self, Aside};
use super::tokens::{self, Kind, Token};
use super::vocabulary::{self, ADMISSIONS, RECAPS, Verb};
use super::{Assertion, Found, Strength, code, mention, statements};
use crate::text::head;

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
    /// A file that reports on the run. Its links should lead somewhere.
    Report,
    /// Any other file, in which only citations and links count.
    Document,
}

pub fn read(text: &str, genre: Genre) -> Vec<Reading<'_>> {
    if genre == Genre::Document && !may_refer(text) {
        return Vec::new();
    }
    let blocks = match genre {
        Genre::Todo => vec![Block { shape: Shape::Item(Some(true)), span: 0..text.len(), lead: None }],
        _ => blocks::blocks(text),
    };
    let reader = Reader { text, genre, foreign: mood::is_foreign(text) };
    let mut readings = Vec::new();
    // The latest paragraph that introduced work, as in "Here is what changed:".
    let mut opener: Option<Verb> = None;
    let mut frames: Vec<Frame> = Vec::with_capacity(blocks.len());
    for (block, need) in blocks.iter().zip(needs(text, &blocks, genre)) {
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
                if genre == Genre::Message && inherited.aside.is_none() {
                    readings.extend(code::read(text, block, block.lead.map(|lead| &blocks[lead]), &inherited));
                }
                inherited
            }
            _ if !need.claims && !need.frame => inherited,
            _ => reader.block(
                block,
                need,
                inherited,
                block.lead.is_some_and(|lead| lead + 1 == frames.len()),
                &mut readings,
            ),
        });
        if block.shape == Shape::Paragraph && source.trim_end_matches('*').ends_with(':') && opener.is_none() {
            opener = frames.last().filter(|frame| frame.aside.is_none()).and_then(|frame| frame.verb);
        }
    }
    readings
}

/// What is wanted of a block: its own claims, or the frame that it gives to later ones.
#[derive(Clone, Copy)]
struct Need {
    claims: bool,
    frame: bool,
}

fn needs(text: &str, blocks: &[Block], genre: Genre) -> Vec<Need> {
    let own = |block: &Block| {
        let source = &text[block.span.clone()];
        Need {
            claims: genre != Genre::Document || may_refer(source),
            frame: source.trim_end_matches('*').ends_with(':'),
        }
    };
    let mut needs: Vec<Need> = blocks.iter().map(own).collect();
    for (place, block) in blocks.iter().enumerate().rev() {
        if let Some(lead) = block.lead.filter(|_| needs[place].claims || needs[place].frame) {
            needs[lead].frame = true;
        }
    }
    needs
}

/// A quick test that every text with a citation or a link passes.
fn may_refer(text: &str) -> bool {
    let refers = |at: usize| match text.as_bytes()[at] {
        b']' => text[at + 1..].starts_with('('),
        _ => text[at + 1..].trim_start().trim_start_matches(['L', '+']).starts_with(|c: char| c.is_ascii_digit()),
    };
    memchr::memchr3_iter(b':', b'#', b']', text.as_bytes()).any(refers)
}

struct Reader<'a> {
    text: &'a str,
    genre: Genre,
    foreign: bool,
}

impl<'a> Reader<'a> {
    /// Reads a block of prose, and returns the frame that it gives to blocks under it.
    fn block(
        &self,
        block: &Block,
        need: Need,
        frame: Frame,
        follows_heading: bool,
        readings: &mut Vec<Reading<'a>>,
    ) -> Frame {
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
        let mut next = None;

        let sentences = tokens::sentences(tokens::tokenise(source), source);
        let mut sentences = sentences.iter().flat_map(|sentence| sentence.chunks(MOST_TOKENS)).enumerate().peekable();
        while let Some((place, sentence)) = sentences.next() {
            let slice = |tokens: &[Token]| widen(source, tokens[0].span.start, tokens[tokens.len() - 1].span.end);
            let orders = ticked && place == 0;
            let clauses = mood::clauses(sentence, orders);
            for clause in clauses.iter().filter(|_| need.claims) {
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
                // "`a.go` — Add a field" is how plans are written.
                if clauses
                    .iter()
                    .any(|other| other.aside == Some(Aside::Instruction) && other.tokens.start == clause.tokens.end)
                {
                    found
                        .iter_mut()
                        .filter(|found| found.strength == Strength::Listed)
                        .for_each(|found| found.strength = Strength::Soft);
                }
                if !matches!(aside, Some(Aside::Quotation))
                    && !sentence.iter().any(|token| token.is(&["e.g", "example"]))
                {
                    statements::citations(
                        tokens,
                        source,
                        matches!(self.genre, Genre::Report | Genre::Document),
                        &mut found,
                    );
                }
                let quote = [
                    Some(source).filter(|_| is_item && source.len() <= LONGEST_ITEM),
                    Some(slice(sentence)).filter(|quote| quote.len() <= 2 * LONGEST_ITEM),
                ];
                readings.push(Reading {
                    clause: slice(tokens),
                    quote: quote.into_iter().flatten().next().unwrap_or(head(slice(tokens), 2 * LONGEST_ITEM)).trim(),
                    aside: aside.or(inherited),
                    recap: !found.is_empty() && is_recap(sentence),
                    admits: !found.is_empty() && admits(sentence),
                    found,
                    ticked,
                });
            }
            let under = || frame.under(sentence, &clauses, block.shape == Shape::Heading);
            // Lines under a lead-in are a list, with or without bullets.
            if !is_item && sentence.last().is_some_and(|last| last.word == ":") {
                (own, in_list) = (Frame { aside: None, ..under() }, true);
            }
            next = (need.frame && sentences.peek().is_none()).then(under);
        }
        next.unwrap_or(frame)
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
