//! Where a token starts and ends, when punctuation cuts it into pieces.

use std::ops::Range;

use super::random::{is_generated, is_jumble};

/// What tokens have between their pieces, besides `-` and `_`.
const JOINTS: [char; 8] = ['.', ':', '+', '/', '=', '|', '~', '%'];
/// A plain piece of at most this length can lie between two random ones by chance.
const SHORT: usize = 7;

/// Whether each byte can be part of a token.
const BELONGS: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(byte, b'-' | b'_' | b'.' | b':' | b'+' | b'/' | b'=' | b'|' | b'~' | b'%');
        byte += 1;
    }
    table
};

/// Each stretch of at least `fewest` bytes that a token could be made of.
pub fn stretches(text: &str, fewest: usize) -> impl Iterator<Item = Range<usize>> {
    long_runs(text, fewest, |byte| BELONGS[usize::from(byte)])
}

/// Each run of at least `fewest` bytes that all belong. Most bytes are never looked at, since one that does not
/// belong rules out every run that would cross it.
pub fn long_runs(text: &str, fewest: usize, belongs: impl Fn(u8) -> bool + Copy) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    let is_break = move |byte: &u8| !belongs(*byte);
    std::iter::from_fn(move || {
        while let Some(last) = bytes.get(start..start + fewest)?.iter().rposition(is_break) {
            start += last + 1;
        }
        let rest = &bytes[start + fewest..];
        let end = start + fewest + rest.iter().position(is_break).unwrap_or(rest.len());
        Some(std::mem::replace(&mut start, end)..end)
    })
}

/// `word` with the random pieces on both sides of it, as far as they lie `within`.
pub fn joined(text: &str, word: Range<usize>, within: Range<usize>) -> Range<usize> {
    let (before, after) = (&text[within.start..word.start], &text[word.end..within.end.max(word.end)]);
    let start = word.start - reach(before.rsplit(JOINTS));
    let end = word.end + reach(after.split(JOINTS));
    // Padding, and whatever follows a sign that no sentence or path would have there.
    let rest = &text[end..within.end.max(end)];
    let tail = if rest.starts_with(['=', '+']) { rest.find(['.', ':', '|', '/']).unwrap_or(rest.len()) } else { 0 };
    start..end + tail
}

/// How many bytes it takes to reach the last random one of `pieces`, each with its joint. The first comes before
/// any joint.
fn reach<'a>(mut pieces: impl Iterator<Item = &'a str>) -> usize {
    let (mut reached, mut seen) = (0, pieces.next().map_or(0, str::len));
    for piece in pieces {
        seen += piece.len() + 1;
        if is_generated(piece) || (piece.len() >= 5 && is_jumble(piece)) {
            reached = seen;
        } else if seen - reached > SHORT + 1 {
            break;
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn skipping_finds_what_splitting_does(text in "[a1. é]{0,40}", fewest in 1usize..6) {
            let found: Vec<&str> = stretches(&text, fewest).map(|span| &text[span]).collect();
            let split: Vec<&str> = text.split([' ', 'é']).filter(|part| part.len() >= fewest).collect();
            prop_assert_eq!(found, split);
        }
    }
}
