//! One network of the reader. `train/network.py` is the same.
//!
//! It uses only the four arithmetic operations, in a fixed order, so that every system gives the same result.

use std::array::from_fn;

use super::weights::{GATES, GIST, HIDDEN, Network, PEAK, STATE, STEPS, add_product};
use super::{Chances, Scores};
use crate::claims::clauses::Clause;

/// For each feature of a clause, the rows of its word and of its setting.
pub type Rows = Vec<[usize; 2]>;

/// The highest states and keys over a clause, and the LSTM's state at each object.
struct Encoded {
    peak: [f32; PEAK],
    objects: Vec<[f32; 2 * STATE]>,
}

impl Network {
    /// Reads the clauses of one text, each beside its neighbours.
    pub fn read(&self, clauses: &[Clause], rows: &[Rows]) -> Vec<Scores> {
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
            let above = clause.lead.and_then(|lead| clauses[lead].lead);
            let near = [clause.lead, above, place.checked_sub(1), Some(place + 1), (place > 0).then_some(0)];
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
    pub fn reread(&self, clause: &Clause, rows: &Rows, context: [f32; HIDDEN]) -> Scores {
        self.weigh(&encode(self, clause, rows), context)
    }

    fn weigh(&self, encoded: &Encoded, context: [f32; HIDDEN]) -> Scores {
        let own = self.clause.apply(&encoded.peak);
        let clause: [f32; HIDDEN] = from_fn(|at| relu(own[at] + context[at]));
        let roles = encoded.objects.iter().map(|state| {
            let mut object = self.object.apply(state);
            add_product(&mut object, &clause, &self.object.rows[2 * STATE..]);
            Chances(self.roles.apply(&object.map(relu)).map(sigmoid))
        });
        Scores { tags: Chances(self.tags.apply(&clause).map(sigmoid)), roles: roles.collect(), context }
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
        for step in 0..rows.len() {
            let at = if way == 0 { step } else { rows.len() - 1 - step };
            let mut gates = network.input(rows[at], way);
            // The first state adds nothing.
            if step > 0 {
                recur(&mut gates, &state, &network.recurrent[way]);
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

/// Adds what `state` gives to each gate. It counts in 16 bits, of which a processor multiplies twice as many at once.
#[inline(always)]
fn recur(gates: &mut [f32; GATES], state: &[f32; STATE], rows: &[[i16; GATES]]) {
    // Each product is rounded down, which loses half a step.
    let mut sums = [STATE as i16 / 2; GATES];
    for (input, row) in state.map(|it| (it * 32767.0) as i16).iter().zip(rows) {
        for (sum, weight) in sums.iter_mut().zip(row) {
            *sum = sum.saturating_add(((i32::from(*input) * i32::from(*weight)) >> 16) as i16);
        }
    }
    gates.iter_mut().zip(sums).for_each(|(gate, sum)| *gate += f32::from(sum) * (2.0 / STEPS));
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
