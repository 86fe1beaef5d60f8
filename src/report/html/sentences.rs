//! Where in a step each of its claims was made.

use std::ops::Range;

use crate::report::timeline::{Kind, Piece};
use crate::report::view::Claim;

/// Some words, and the claims that they make.
pub struct Sentence {
    /// Its piece and its bytes there. None where the step spells it otherwise, as a command may a commit message.
    pub place: Option<(usize, Range<usize>)>,
    /// By their places in the session. The first gives the sentence its address.
    pub claims: Vec<usize>,
}

/// The sentences of `pieces` that make the claims at `made`, in order and none overlapping another.
pub fn of(pieces: &[Piece], claims: &[Claim], made: &[usize]) -> Vec<Sentence> {
    let (mut found, mut from) = (Vec::new(), (0, 0));
    for &claim in made {
        // Claims come in the order of the text, so the same words further up are not the ones that are meant.
        let quote = &claims[claim].quote;
        let place = find(pieces, quote, from).or_else(|| find(pieces, quote, (0, 0)));
        from = place.unwrap_or(from);
        found.push((place.map(|(piece, start)| (piece, start..start + quote.len())), claim));
    }
    found.sort_by_key(|(place, _)| place.as_ref().map(|(piece, span)| (*piece, span.start)));
    let mut sentences: Vec<Sentence> = Vec::new();
    for (place, claim) in found {
        let is_same = |last: &&mut Sentence| match (&last.place, &place) {
            (Some((before, known)), Some((piece, span))) => before == piece && span.start < known.end,
            (None, None) => claims[last.claims[0]].quote == claims[claim].quote,
            _ => false,
        };
        match sentences.last_mut().filter(is_same) {
            Some(last) => last.claims.push(claim),
            None => sentences.push(Sentence { place, claims: vec![claim] }),
        }
    }
    sentences
}

/// The piece and the byte at which `quote` next starts, if possible not in the middle of a sentence.
fn find(pieces: &[Piece], quote: &str, (first, from): (usize, usize)) -> Option<(usize, usize)> {
    let is_said = |kind| matches!(kind, Kind::Prose | Kind::Text | Kind::Command | Kind::Todos | Kind::Added);
    let said = pieces.iter().enumerate().skip(first).filter(|(_, piece)| is_said(piece.kind) && !quote.is_empty());
    let mut starts = said.flat_map(|(place, piece)| {
        let from = if place == first { from } else { 0 };
        piece.text[from..].match_indices(quote).map(move |(at, _)| (place, from + at))
    });
    let opens = |(piece, at): &(usize, usize)| {
        !pieces[*piece].text[..*at].trim_end_matches(' ').ends_with(char::is_alphanumeric)
    };
    starts.clone().find(opens).or_else(|| starts.next())
}
