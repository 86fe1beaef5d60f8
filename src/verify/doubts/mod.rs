//! Reasons not to accuse. Each one turns missing evidence into `unclear`, and says why.

pub mod checks;
pub mod context;
pub mod files;
pub mod spots;

use super::{Evidence, Judgement, Source};

/// An `unclear` verdict that points at `evidence` and says what is open about it.
pub fn because(evidence: Evidence, why: &str) -> Judgement {
    Judgement::unclear(evidence).with(Some(Source::Gap.says(why)))
}
