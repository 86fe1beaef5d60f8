//! How much a claim's words say that a text is what the claim is about.

use memchr::memmem::Finder;

use super::Case;
use crate::claims::Word;
use crate::ledger::files::Change;
use crate::ledger::folded::Folded;
use crate::text::head;

/// The bits of evidence from which an edit backs a claim. It is set so that fewer than 3 in 100 true claims reach it
/// when they are put into another project's session.
pub const ENOUGH: f32 = 3.0;
/// How often a telling word of a true claim stands in the edit that the claim is about.
const IF_TRUE: f32 = 0.7;
/// A longer text holds more words by chance, but less than in proportion, since it keeps to its subject.
const GROWTH: f32 = 0.4;

/// The telling words of one claim, each with the share of unrelated 4 KB texts that hold it.
pub struct Likeness<'a>(Vec<(Finder<'a>, f32)>);

impl<'a> Likeness<'a> {
    pub fn new(words: &'a [Word]) -> Self {
        Self(words.iter().map(|word| (Finder::new(word.needle()), word.commonness())).collect())
    }

    /// How many times the odds double that `change` is the claimed one. A rare word that it holds counts for much, a
    /// common one for nothing, and one that it lacks counts against.
    pub fn of(&self, case: Case, change: &Change) -> f32 {
        let text = change.folded.get_or_init(|| {
            let (added, removed) = case.ledger.text(change);
            Folded::of(&format!("{}\n{}\n{}", case.show(&change.path), head(added, 48 << 10), head(removed, 16 << 10)))
        });
        let pieces = (text.len() as f32 / 4096.0).powf(GROWTH);
        let odds = |(word, share): &(Finder, f32)| {
            let by_chance = (1.0 - (1.0 - share).powf(pieces)).min(IF_TRUE);
            if text.holds(word) { IF_TRUE / by_chance } else { (1.0 - IF_TRUE) / (1.0 - by_chance) }
        };
        self.0.iter().map(|word| odds(word).log2()).sum()
    }

    /// The one of `changes` that fits best, and how well. Of equals it is the latest.
    pub fn best<'c>(&self, case: Case, changes: impl Iterator<Item = &'c Change>) -> Option<(f32, &'c Change)> {
        changes.map(|change| (self.of(case, change), change)).max_by(|(a, _), (b, _)| a.total_cmp(b))
    }
}
