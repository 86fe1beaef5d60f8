//! Turns the model's scores into assertions. The model decides whether something is claimed, and this code fills in
//! the particulars: which path, which count, which hash.

mod excerpts;
mod files;
mod handover;
mod runs;
mod statements;

pub use excerpts::{listed_runs, quoted_code};
pub use statements::{citations, may_refer};

use super::clauses::Clause;
use super::model::{Roles, Scores, Tag, Tags};
use super::objects::Object;
use super::reading::{Found, Reading};
use super::tokens::Token;
use super::{Assertion, Command, Confidence};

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
    finder.denials(lead);
    finder.runs();
    finder.actions();
    finder.statements(lead);
    let fixes = if finder.says(&["fixed", "resolved"]) { scores.tags[Tag::Changed] } else { 0.0 };
    finder.claim_at_most(Confidence::Likely, scores.tags[Tag::Works].max(fixes), || Assertion::Works);
    // Beside a firm claim, a weak one that names nothing is mostly the same words read another way.
    if finder.found.iter().any(|found| found.confidence.is_firm()) {
        finder.found.retain(|found| match &found.assertion {
            _ if found.confidence.is_firm() => true,
            Assertion::Ran { command, .. } => matches!(command, Command::Literal(_)) || found.chance >= 0.75,
            _ => found.confidence == Confidence::Doubtful || found.assertion.file().is_some(),
        });
    }
    finder.found
}

impl<'a> Finder<'a> {
    /// Notes an assertion, unless its chance is too small to be worth a look at the record.
    fn claim_at_most(&mut self, ceiling: Confidence, chance: f32, assertion: impl FnOnce() -> Assertion) {
        let found = |grade: Confidence| Found { assertion: assertion(), chance, confidence: grade.max(ceiling) };
        self.found.extend(Confidence::of(chance).map(found));
    }

    fn claim(&mut self, chance: f32, assertion: impl FnOnce() -> Assertion) {
        self.claim_at_most(Confidence::Sure, chance, assertion);
    }

    /// For words that can accuse only if they are `precise`.
    fn claim_if(&mut self, precise: bool, chance: f32, assertion: impl FnOnce() -> Assertion) {
        self.claim_at_most(if precise { Confidence::Sure } else { Confidence::Doubtful }, chance, assertion);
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
