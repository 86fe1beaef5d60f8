//! One network of the reader. `train/network.py` is the same.
//!
//! It uses only the four arithmetic operations, in a fixed order, so that every system gives the same result.

use std::array::from_fn;

use super::weights::{GIST, HIDDEN, Network, PEAK, STATE, add_product};
use super::{ROLES, TAGS};
use crate::claims::clauses::Clause;

/// For each feature of a clause, the rows of its word and of its setting.
pub type Rows = Vec<[usize; 2]>;

/// A network's answer for one clause.
pub struct Logits {
    pub tags: [f32; TAGS],
    pub roles: Vec<[f32; ROLES]>,
    /// What the clause's neighbours add to the hidden layer.
    pub context: [f32; HIDDEN],
}

/// The highest states and keys over a clause, and the LSTM's state at each object.
struct Encoded {
    peak: [f32; PEAK],
    objects: Vec<[f32; 2 * STATE]>,
}

impl Network {
    /// Reads the clauses of one text, each beside its neighbours.
    pub fn read(&self, clauses: &[Clause], rows: &[Rows]) -> Vec<Logits> {
        let encoded: Vec<Encoded> = clauses.iter().zip(rows).map(|(clause, rows)| encode(self, clause, rows)).collect();
        let gists: Vec<[f32; GIST]> = encoded.iter().map(|each| self.gist.apply(&each.peak).map(relu)).collect();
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
            for (gist, rows) in around.zip(self.clause.rows[PEAK..].chunks(GIST)) {
                add_product(&mut context, &gist, rows);
            }
            self.weigh(&encoded[place], context)
        };
        clauses.iter().enumerate().map(scored).collect()
    }

    /// Reads one clause in a `context` that is already known.
    pub fn reread(&self, clause: &Clause, rows: &Rows, context: [f32; HIDDEN]) -> Logits {
        self.weigh(&encode(self, clause, rows), context)
    }

    fn weigh(&self, encoded: &Encoded, context: [f32; HIDDEN]) -> Logits {
        let own = self.clause.apply(&encoded.peak);
        let clause: [f32; HIDDEN] = from_fn(|at| relu(own[at] + context[at]));
        let roles = encoded.objects.iter().map(|state| {
            let mut object = self.object.apply(state);
            add_product(&mut object, &clause, &self.object.rows[2 * STATE..]);
            self.roles.apply(&object.map(relu))
        });
        Logits { tags: self.tags.apply(&clause), roles: roles.collect(), context }
    }
}

/// Wider vectors do the same sums in the same order.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn encode(network: &Network, clause: &Clause, rows: &[[usize; 2]]) -> Encoded {
    let mut encoded = Encoded { peak: [-1.0; PEAK], objects: vec![[0.0; 2 * STATE]; clause.objects.len()] };
    for [word, _] in rows {
        encoded.peak[2 * STATE..].iter_mut().zip(network.keys(*word)).for_each(|(peak, key)| *peak = peak.max(key));
    }
    for way in 0..2 {
        let (mut state, mut cell, half) = ([0.0f32; STATE], [0.0; STATE], way * STATE..(way + 1) * STATE);
        let recurrent = &network.recurrent[way];
        for step in 0..rows.len() {
            let at = if way == 0 { step } else { rows.len() - 1 - step };
            let mut gates = network.input(rows[at], way);
            // Half of the gates at a time fit in the processor's registers. The first state adds nothing to them.
            for (part, sums) in gates.as_chunks_mut::<{ 2 * STATE }>().0.iter_mut().enumerate().filter(|_| step > 0) {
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
pub fn sigmoid(x: f32) -> f32 {
    0.5 + 0.5 * tanh(0.5 * x)
}
