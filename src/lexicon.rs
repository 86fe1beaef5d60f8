//! A growing set of texts to look for, in little more memory than the texts take. An automaton takes many times
//! that, and has to be built again for each text that is added.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};

/// How many bytes at the start of a word rule most places out. A shorter word is never found.
const START: usize = 4;
const BITS: u32 = 20;

#[derive(Default)]
pub struct Lexicon {
    words: BTreeSet<Box<[u8]>>,
    /// A bit for the hash of each word's start.
    starts: Vec<u64>,
}

impl Lexicon {
    pub fn add(&mut self, word: &str) {
        if let Some((place, bit)) = slot(word.as_bytes()) {
            self.starts.resize(1 << (BITS - 6), 0);
            self.starts[place] |= bit;
            self.words.insert(word.as_bytes().into());
        }
    }

    /// Whether some word starts with `part`.
    pub fn has_start(&self, part: &str) -> bool {
        let from = (Bound::Included(part.as_bytes()), Bound::Unbounded);
        self.words.range::<[u8], _>(from).next().is_some_and(|word| word.starts_with(part.as_bytes()))
    }

    /// Every place in `text` that holds a word: from the left, and at one place from the longest.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        let bytes = if self.words.is_empty() { &[] } else { text.as_bytes() };
        let may_start = |at: &usize| slot(&bytes[*at..]).is_some_and(|(place, bit)| self.starts[place] & bit != 0);
        (0..bytes.len()).filter(may_start).flat_map(move |at| {
            let shorter = move |length: &usize| self.longest(&bytes[at..at + length - 1]);
            std::iter::successors(self.longest(&bytes[at..]), shorter).map(move |length| at..at + length)
        })
    }

    /// The length of the longest word that `text` starts with.
    fn longest(&self, mut text: &[u8]) -> Option<usize> {
        // Such a word sorts before `text`, and whatever sorts between them starts with it too.
        while text.len() >= START {
            let before = self.words.range::<[u8], _>((Bound::Unbounded, Bound::Included(text))).next_back()?;
            let shared = before.iter().zip(text).take_while(|(a, b)| a == b).count();
            if shared == before.len() {
                return Some(shared);
            }
            text = &text[..shared];
        }
        None
    }
}

fn slot(text: &[u8]) -> Option<(usize, u64)> {
    let hash = u32::from_le_bytes(*text.first_chunk::<START>()?).wrapping_mul(0x9e37_79b1) >> (32 - BITS);
    Some((hash as usize >> 6, 1 << (hash & 63)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_finds_what_a_plain_search_does(
            words in prop::collection::btree_set("[aé]{4,7}", 0..8),
            text in "[aé]{0,24}",
        ) {
            let mut lexicon = Lexicon::default();
            words.iter().for_each(|word| lexicon.add(word));
            let mut expected = Vec::new();
            for (at, _) in text.char_indices() {
                let found = words.iter().rev().filter(|word| text[at..].starts_with(*word));
                expected.extend(found.map(|word| at..at + word.len()));
            }
            prop_assert_eq!(lexicon.find(&text).collect::<Vec<_>>(), expected);
        }
    }
}
