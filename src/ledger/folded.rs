//! Text in lower case that is searched for many words, most of which it lacks.

use memchr::memmem::Finder;

#[derive(Clone, Debug)]
pub struct Folded {
    text: String,
    /// A bit for each run of four bytes, which rules out most words without a search.
    runs: Vec<u64>,
}

impl Folded {
    pub fn of(text: &str) -> Self {
        let text = crate::text::lowered(text);
        let mut runs = vec![0; (text.len() / 48).next_power_of_two()];
        bits(text.as_bytes(), runs.len()).for_each(|(at, bit)| runs[at] |= bit);
        Self { text, runs }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn holds(&self, word: &Finder) -> bool {
        bits(word.needle(), self.runs.len()).all(|(at, bit)| self.runs[at] & bit != 0)
            && word.find(self.text.as_bytes()).is_some()
    }
}

/// The place of each run's bit among `slots` numbers. `slots` is a power of two.
fn bits(text: &[u8], slots: usize) -> impl Iterator<Item = (usize, u64)> {
    text.windows(4).map(move |run| {
        let hash = u32::from_le_bytes([run[0], run[1], run[2], run[3]]).wrapping_mul(0x9e37_79b1);
        ((hash >> 14) as usize & (slots - 1), 1 << (hash >> 26))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_holds_what_a_plain_search_finds(text in "[abÉ]{0,300}", word in "[abé]{1,6}") {
            prop_assert_eq!(Folded::of(&text).holds(&Finder::new(&word)), text.to_lowercase().contains(&word));
        }
    }
}
