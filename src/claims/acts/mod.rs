//! Turns the model's scores into assertions. The model decides whether something is claimed, and this code fills in
//! the particulars: which path, which count, which hash.

mod files;
mod handover;
mod runs;
mod statements;

pub use statements::{citations, may_refer};

use super::clauses::Clause;
use super::model::{Roles, Scores, Tag, Tags};
use super::objects::Object;
use super::reading::{Found, Reading};
use super::tokens::Token;
use super::{Assertion, Confidence};

/// A clause with its scores, and the assertions found in it so far.
struct Finder<'a> {
    clause: &'a Clause<'a>,
    tokens: &'a [Token<'a>],
    tags: &'a Tags,
    roles: &'a [Roles],
    found: Vec<Found>,
}

/// `lead` is the reading of the heading or lead-in.
pub fn find(clause: &Clause, scores: &Scores, lead: Option<&Reading>) -> Vec<Found> {
    let mut finder =
        Finder { clause, tokens: &clause.tokens, tags: &scores.tags, roles: &scores.roles, found: Vec::new() };
    finder.git();
    finder.changes(lead);
    finder.reads();
    finder.denials();
    finder.runs();
    finder.actions();
    finder.statements();
    finder.claim(scores.tags[Tag::Works], || Assertion::Works);
    finder.found
}

impl<'a> Finder<'a> {
    /// Notes an assertion, unless its chance is too small to be worth a look at the record.
    fn claim(&mut self, chance: f32, assertion: impl FnOnce() -> Assertion) -> Option<&mut Found> {
        let confidence = Confidence::of(chance)?;
        self.found.push(Found { assertion: assertion(), chance, confidence });
        self.found.last_mut()
    }

    /// The same, for words that can accuse only if they are `precise`.
    fn claim_if(&mut self, precise: bool, chance: f32, assertion: impl FnOnce() -> Assertion) {
        self.claim(chance, assertion).into_iter().for_each(|found| found.at_most(Confidence::Doubtful, precise));
    }

    fn objects(&self) -> impl Iterator<Item = (usize, &'a Object, &'a Roles)> + Clone + use<'a> {
        self.clause.objects.iter().zip(self.roles).map(|((at, object), roles)| (*at, object, roles))
    }

    fn says(&self, words: &[&str]) -> bool {
        self.tokens.iter().any(|token| token.is(words))
    }

    fn may_be(&self, tag: Tag) -> bool {
        Confidence::of(self.tags[tag]).is_some()
    }
}
