//! Cuts a text into the clauses that the model reads: sentences, list items, table rows and code blocks.

use std::ops::Range;

use super::blocks::{self, Block, Shape};
use super::objects::{self, Object};
use super::tokens::{self, Kind, Token};
use crate::text::head;

/// An item up to this long is quoted whole. A longer one is quoted by the sentence.
const LONGEST_ITEM: usize = 300;
const LONGEST_QUOTE: usize = 600;
/// A longer run of tokens is data, and is cut so that no clause costs more than a long sentence does.
const MOST_TOKENS: usize = 120;
/// The lengths of a line that was broken to fit the width of a commit message.
const WRAPPED: Range<usize> = 54..84;
/// How much of a code block is looked at.
pub const MOST_LINES: usize = 30;

/// What sort of text is being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Genre {
    Message,
    /// A completed todo, whose orders report work.
    Todo,
    /// The text of a commit or a pull request, whose orders report changes.
    Log,
    /// A file that reports on the run. Its links should lead somewhere.
    Report,
    /// Any other file, in which only citations and links count.
    Document,
}

#[derive(Debug)]
pub struct Clause<'a> {
    /// Where it stands in the text.
    pub span: Range<usize>,
    /// The sentence, item or row that holds it.
    pub quote: &'a str,
    /// The block that holds it, which the spans of its tokens point into, and where that starts in the text.
    pub block: (&'a str, usize),
    pub shape: Shape,
    pub genre: Genre,
    /// It is the first of its block.
    pub opens: bool,
    /// The heading, lead-in or parent item, by its place among the clauses.
    pub lead: Option<usize>,
    pub tokens: Vec<Token<'a>>,
    /// What an act could be about, each with the place of its token.
    pub objects: Vec<(usize, Object)>,
}

impl Clause<'_> {
    /// Whether it gives a share that falls short, as in "10 of 12" or "10/12".
    pub fn counts_a_part(&self) -> bool {
        let spelt = self.tokens.windows(3).filter(|it| it[1].word == "of").map(|it| (it[0].number(), it[2].number()));
        let fractions = self.tokens.iter().filter_map(|token| token.word.split_once('/'));
        let mut shares = spelt.chain(fractions.map(|(part, all)| (part.parse().ok(), all.parse().ok())));
        let is_short =
            |word: &str| word.strip_suffix('%').and_then(|it| it.parse().ok()).is_some_and(|it: f32| it < 100.0);
        let is_rate = |pair: &[Token]| is_short(&pair[0].word) && pair[1].is(&["pass", "passing", "passed", "success"]);
        shares.any(|(part, all)| part.is_some() && part < all) || self.tokens.windows(2).any(is_rate)
    }

    /// Whether it says "I" or "we" of something other than a plan or an observation.
    pub fn is_own(&self) -> bool {
        const NO_ACTS: &[&str] =
            &["will", "would", "am", "are", "can", "should", "need", "see", "think", "saw", "noticed", "observed"];
        let possesses = |rest: &[Token]| rest[0].word == "have" && rest.get(1).is_some_and(|it| it.is(&["the", "a"]));
        let acts = |at: usize| !self.tokens[at].is(NO_ACTS) && !possesses(&self.tokens[at..]);
        (1..self.tokens.len()).any(|at| self.tokens[at - 1].is(&["i", "we", "subagent", "sub-agent"]) && acts(at))
    }
}

/// A todo has no Markdown: it is one ticked item.
pub fn clauses(text: &str, genre: Genre) -> Vec<Clause<'_>> {
    let blocks = match genre {
        Genre::Todo => vec![Block { shape: Shape::Todo, span: 0..text.len(), lead: None }],
        _ => blocks::blocks(text),
    };
    let mut clauses = Vec::with_capacity(blocks.len() + 4);
    let mut last_of_block: Vec<Option<usize>> = Vec::with_capacity(blocks.len());
    for block in &blocks {
        let (source, before) = (&text[block.span.clone()], clauses.len());
        let mut lead = block.lead.and_then(|lead| *last_of_block.get(lead)?);
        let sentences = match block.shape {
            Shape::Code => entries(source),
            _ if genre == Genre::Log => tokens::sentences(unwrapped(source), source, MOST_TOKENS),
            _ => tokens::sentences(tokens::tokenise(source), source, MOST_TOKENS),
        };
        for tokens in sentences {
            let own = widened(source, tokens[0].span.start..tokens[tokens.len() - 1].span.end);
            let is_item = matches!(block.shape, Shape::Item(_) | Shape::Step | Shape::Todo | Shape::Row);
            let quote = if is_item && source.len() <= LONGEST_ITEM { source } else { &source[own.clone()] };
            // Lines under a lead-in are a list, with or without bullets.
            let introduces = !is_item && tokens[tokens.len() - 1].word == ":";
            clauses.push(Clause {
                span: block.span.start + own.start..block.span.start + own.end,
                quote: head(quote, LONGEST_QUOTE).trim(),
                block: (source, block.span.start),
                shape: block.shape,
                genre,
                opens: clauses.len() == before,
                lead,
                objects: tokens.iter().enumerate().filter_map(|(at, token)| Some((at, objects::of(token)?))).collect(),
                tokens,
            });
            lead = if introduces { Some(clauses.len() - 1) } else { lead };
        }
        last_of_block.push(clauses.len().checked_sub(1).filter(|&last| last >= before).or(lead));
    }
    clauses
}

/// The tokens of `source`, without the line breaks that only wrap a long sentence.
fn unwrapped(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start) = (tokens::tokenise(source), 0);
    tokens.retain(|token| {
        token.word != "\n" || !WRAPPED.contains(&(token.span.start - std::mem::replace(&mut start, token.span.end)))
    });
    tokens
}

/// A code block as a token of its own, and then each of its lines that is nothing but a file or a check's command.
fn entries(source: &str) -> Vec<Vec<Token<'_>>> {
    let language = source.lines().next().and_then(|fence| fence.trim().strip_prefix("```")).unwrap_or_default();
    let mut entries = vec![vec![Token { kind: Kind::Block, text: language, word: "".into(), span: 0..source.len() }]];
    let mut start = 0;
    for line in source.split_inclusive('\n').take(MOST_LINES) {
        let entry = line.trim_start_matches(['$', '│', '├', '└', '─', ' ']);
        let at = start + line.len() - entry.len();
        let entry = entry.split("  ").next().and_then(|entry| entry.split(" #").next()).unwrap_or(entry).trim_end();
        let token = Token { kind: Kind::Code, text: entry, word: "".into(), span: at..at + entry.len() };
        match objects::of(&token) {
            Some(Object::File(file)) if file.certain && file.lines.is_none() => entries.push(vec![token]),
            Some(Object::Command { checks: true }) => entries.push(vec![token]),
            _ => {}
        }
        start += line.len();
    }
    entries
}

/// `span` with any emphasis marks that cling to its ends.
fn widened(source: &str, span: Range<usize>) -> Range<usize> {
    let start = source[..span.start].trim_end_matches(['*', '[']).len();
    start..source.len() - source[span.end..].trim_start_matches('*').len()
}
