//! The learned reader: what each clause reports, and of which objects.

mod network;
mod weights;

use std::ops::Index;

use super::clauses::Clause;
use super::features;
use network::Rows;
use weights::{HIDDEN, WEIGHTS};

/// Which of two networks reads. They were trained apart, and the second is asked only before an accusation.
#[derive(Clone, Copy)]
pub enum Opinion {
    First,
    Second,
}

/// What a clause may report. `train/labelling.md` defines each.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug)]
pub enum Tag {
    Changed, Passed, Ran, Installed, Reproduced, Browsed, Committed, Pushed, Proposed, Merged, OtherGit, Released,
    Outside, Read, Works, Nothing, Output, Failed, Planned, Others, Earlier, Partly,
}

/// What may be said of an object.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug)]
pub enum Role { Changed, Created, Deleted, Moved, Read, Untouched, Ran, Passed, Failed, NotRun }

/// A probability for each [`Tag`], or for each [`Role`].
#[derive(Clone, Debug)]
pub struct Chances<const N: usize>(pub [f32; N]);
pub type Tags = Chances<TAGS>;
pub type Roles = Chances<ROLES>;
const TAGS: usize = Tag::Partly as usize + 1;
const ROLES: usize = Role::NotRun as usize + 1;

impl Index<Tag> for Tags {
    type Output = f32;
    fn index(&self, tag: Tag) -> &f32 {
        &self.0[tag as usize]
    }
}

impl Index<Role> for Roles {
    type Output = f32;
    fn index(&self, role: Role) -> &f32 {
        &self.0[role as usize]
    }
}

/// The model's answer for one clause. `roles` goes with its objects.
#[derive(Clone, Debug)]
pub struct Scores {
    pub tags: Tags,
    pub roles: Vec<Roles>,
    /// What its neighbours add to the hidden layer.
    context: [f32; HIDDEN],
}

/// Sets the weights up on a core that would be idle while a record is being opened.
pub fn prepare() {
    rayon::spawn(|| _ = WEIGHTS.network(Opinion::First));
}

/// The scores of the clauses of one text.
pub fn scores(clauses: &[Clause], opinion: Opinion) -> Vec<Scores> {
    let rows: Vec<Rows> =
        clauses.iter().map(|clause| features::of(clause).map(|it| WEIGHTS.rows(it)).collect()).collect();
    WEIGHTS.network(opinion).read(clauses, &rows)
}

/// The scores that `clause` would have if the first network did not know the word at `hidden`.
pub fn without(clause: &Clause, scores: &Scores, hidden: usize) -> Scores {
    let hide = |(at, feature)| WEIGHTS.rows(if at == hidden + 1 { ["~", "~", ":plain"] } else { feature });
    let rows: Rows = features::of(clause).enumerate().map(hide).collect();
    WEIGHTS.network(Opinion::First).reread(clause, &rows, scores.context)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claims::{Genre, clauses};
    use proptest::prelude::*;

    fn chances(text: &str) -> Vec<f32> {
        let scores = scores(&clauses(text, Genre::Message), Opinion::First);
        let roles = scores.iter().flat_map(|scores| &scores.roles).flat_map(|roles| roles.0);
        scores.iter().flat_map(|scores| scores.tags.0).chain(roles).collect()
    }

    /// The weights are rounded and `tanh` is approximate, so the two may differ a little.
    #[test]
    fn it_gives_what_the_network_gave_in_training() {
        for sample in include_str!("samples.jsonl").lines() {
            let (text, trained): (String, Vec<f32>) = serde_json::from_str(sample).unwrap();
            let own = chances(&text);
            assert_eq!(own.len(), trained.len(), "{text}");
            let gaps: Vec<f32> = own.iter().zip(&trained).map(|(a, b)| (a - b).abs()).collect();
            let mean = gaps.iter().sum::<f32>() / gaps.len() as f32;
            assert!(mean < 0.01 && gaps.iter().all(|gap| *gap < 0.25), "{text}\n{own:?}\n{trained:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_gets_chances(text in "(I |ran |a\\.rs |`make x`|tests |\n- |\n# |```\n|\\||: |é|\\. ){0,24}") {
            prop_assert!(chances(&text).iter().all(|chance| (0.0..=1.0).contains(chance)));
        }
    }
}
