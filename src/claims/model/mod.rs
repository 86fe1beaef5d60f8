//! The learned reader: what each clause reports, and of which objects. `train/network.py` is the same network.
//!
//! It uses only the four arithmetic operations, in a fixed order, so that every system gives the same result.

mod weights;

use std::array::from_fn;
use std::ops::Index;

use super::clauses::Clause;
use super::features::{self, Feature};
use weights::{GIST, HIDDEN, PEAK, STATE, WEIGHTS, add_product};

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
pub type Tags = Chances<{ Tag::Partly as usize + 1 }>;
pub type Roles = Chances<{ Role::NotRun as usize + 1 }>;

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

/// The highest states and keys over a clause, and the LSTM's state at each object.
struct Encoded {
    peak: [f32; PEAK],
    objects: Vec<[f32; 2 * STATE]>,
}

/// The scores of the clauses of one text.
pub fn scores(clauses: &[Clause]) -> Vec<Scores> {
    let encoded: Vec<Encoded> = clauses.iter().map(|clause| encode(clause, features::of(clause))).collect();
    let gists: Vec<[f32; GIST]> = encoded.iter().map(|each| WEIGHTS.gist.apply(&each.peak).map(relu)).collect();
    // The clauses under each lead-in, then those under none, then all.
    let (top, mut families) = (clauses.len(), vec![([0.0; GIST], 0.0f32); clauses.len() + 2]);
    for (clause, gist) in clauses.iter().zip(&gists) {
        for family in [clause.lead.unwrap_or(top), top + 1] {
            let (sum, count) = &mut families[family];
            (*sum, *count) = (from_fn(|at| sum[at] + gist[at]), *count + 1.0);
        }
    }
    let mean = |family: usize| families[family].0.map(|sum| sum / families[family].1.max(1.0));
    let gist = |place: Option<usize>| place.and_then(|place| gists.get(place)).copied().unwrap_or([0.0; GIST]);
    let scored = |(place, clause): (usize, &Clause)| {
        let near =
            [clause.lead, clause.lead.and_then(|lead| clauses[lead].lead), place.checked_sub(1), Some(place + 1)];
        let far = [clause.lead.unwrap_or(top), place, top + 1];
        let mut context = [0.0; HIDDEN];
        let around = near.map(gist).into_iter().chain(far.map(mean));
        for (gist, rows) in around.zip(WEIGHTS.clause.rows[PEAK..].chunks(GIST)) {
            add_product(&mut context, &gist, rows);
        }
        weigh(&encoded[place], context)
    };
    clauses.iter().enumerate().map(scored).collect()
}

/// The scores that `clause` would have if the model did not know the word at `hidden`.
pub fn without(clause: &Clause, scores: &Scores, hidden: usize) -> Scores {
    let hide = |(at, feature)| if at == hidden + 1 { ["~", "~", ":plain"] } else { feature };
    weigh(&encode(clause, features::of(clause).enumerate().map(hide)), scores.context)
}

fn weigh(encoded: &Encoded, context: [f32; HIDDEN]) -> Scores {
    let own = WEIGHTS.clause.apply(&encoded.peak);
    let clause: [f32; HIDDEN] = from_fn(|at| relu(own[at] + context[at]));
    let roles = encoded.objects.iter().map(|state| {
        let mut object = WEIGHTS.object.apply(state);
        add_product(&mut object, &clause, &WEIGHTS.object.rows[2 * STATE..]);
        Chances(WEIGHTS.roles.apply(&object.map(relu)).map(sigmoid))
    });
    Scores { tags: Chances(WEIGHTS.tags.apply(&clause).map(sigmoid)), roles: roles.collect(), context }
}

fn encode<'a>(clause: &Clause, features: impl Iterator<Item = Feature<'a>>) -> Encoded {
    encode_rows(clause, &features.map(|feature| WEIGHTS.rows(feature)).collect::<Vec<_>>())
}

/// Wider vectors do the same sums in the same order.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn encode_rows(clause: &Clause, rows: &[[usize; 2]]) -> Encoded {
    let mut encoded = Encoded { peak: [-1.0; PEAK], objects: vec![[0.0; 2 * STATE]; clause.objects.len()] };
    for [word, _] in rows {
        encoded.peak[2 * STATE..].iter_mut().zip(WEIGHTS.keys(*word)).for_each(|(peak, key)| *peak = peak.max(key));
    }
    for way in 0..2 {
        let (mut state, mut cell, half) = ([0.0f32; STATE], [0.0; STATE], way * STATE..(way + 1) * STATE);
        let recurrent = &WEIGHTS.recurrent[way];
        for step in 0..rows.len() {
            let at = if way == 0 { step } else { rows.len() - 1 - step };
            let mut gates = WEIGHTS.input(rows[at], way);
            // Half of the gates at a time fit in the processor's registers.
            for (part, sums) in gates.as_chunks_mut::<{ 2 * STATE }>().0.iter_mut().enumerate() {
                let mut own = *sums;
                for (input, row) in state.iter().zip(recurrent) {
                    own.iter_mut().zip(&row[part * 2 * STATE..][..2 * STATE]).for_each(|(sum, it)| *sum += input * it);
                }
                *sums = own;
            }
            for unit in 0..STATE {
                let (input, forget) = (gates[unit], gates[STATE + unit]);
                let (new, output) = (gates[2 * STATE + unit], gates[3 * STATE + unit]);
                cell[unit] = sigmoid(forget) * cell[unit] + sigmoid(input) * tanh(new);
                state[unit] = sigmoid(output) * tanh(cell[unit]);
            }
            encoded.peak[half.clone()].iter_mut().zip(state).for_each(|(peak, state)| *peak = peak.max(state));
            // The first feature is not a token's.
            if let Some(object) = clause.objects.iter().position(|(token, _)| token + 1 == at) {
                encoded.objects[object][half.clone()].copy_from_slice(&state);
            }
        }
    }
    encoded
}

fn relu(x: f32) -> f32 {
    x.max(0.0)
}

/// A Padé approximant, within 0.002 of the true function. The system's own would differ from one to the next.
#[inline(always)]
fn tanh(x: f32) -> f32 {
    let square = x * x;
    (x * (945.0 + square * (105.0 + square)) / (945.0 + square * (420.0 + square * 15.0))).clamp(-1.0, 1.0)
}

#[inline(always)]
fn sigmoid(x: f32) -> f32 {
    0.5 + 0.5 * tanh(0.5 * x)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claims::{Genre, clauses};
    use proptest::prelude::*;

    fn chances(text: &str) -> Vec<f32> {
        let scores = scores(&clauses(text, Genre::Message));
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
            assert!(own.iter().zip(&trained).all(|(a, b)| (a - b).abs() < 0.05), "{text}\n{own:?}\n{trained:?}");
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
