//! The numbers that `train/build.py` writes: a line of `words.txt` for each feature, and `weights.bin`.
//!
//! That file starts with a row of signed bytes for each feature: what it adds to the LSTM's gates, in both directions,
//! and its keys. Then come little-endian floats, in the order in which [`WEIGHTS`] takes them.

use std::array::from_fn;
use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Role, Tag};
use crate::claims::features::Feature;

pub const STATE: usize = 32;
pub const KEYS: usize = 64;
/// What is kept of a whole clause.
pub const PEAK: usize = 2 * STATE + KEYS;
pub const GIST: usize = 32;
pub const HIDDEN: usize = 128;
const GATES: usize = 4 * STATE;
const ROW: usize = 2 * GATES + KEYS;
const NEIGHBOURS: usize = 7;

pub struct Weights {
    words: HashMap<&'static str, usize>,
    table: &'static [[u8; ROW]],
    /// What one step of each feature's row is worth.
    scales: Vec<f32>,
    pub recurrent: [Vec<[f32; GATES]>; 2],
    pub gist: Layer<GIST>,
    pub clause: Layer<HIDDEN>,
    pub object: Layer<HIDDEN>,
    pub tags: Layer<{ Tag::Partly as usize + 1 }>,
    pub roles: Layer<{ Role::NotRun as usize + 1 }>,
}

/// A row for each input.
pub struct Layer<const N: usize> {
    pub rows: Vec<[f32; N]>,
    bias: [f32; N],
}

pub static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let words: HashMap<&str, usize> = include_str!("words.txt").lines().zip(0..).collect();
    let (table, floats) = include_bytes!("weights.bin").split_at(words.len() * ROW);
    let floats = &mut floats.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
    Weights {
        table: table.as_chunks().0,
        scales: floats.take(words.len()).collect(),
        recurrent: [rows(floats, STATE), rows(floats, STATE)],
        gist: Layer::read(floats, PEAK),
        clause: Layer::read(floats, PEAK + NEIGHBOURS * GIST),
        object: Layer::read(floats, 2 * STATE + HIDDEN),
        tags: Layer::read(floats, HIDDEN),
        roles: Layer::read(floats, HIDDEN),
        words,
    }
});

fn rows<const N: usize>(floats: &mut impl Iterator<Item = f32>, count: usize) -> Vec<[f32; N]> {
    (0..count).map(|_| from_fn(|_| floats.next().expect("the weights fit the network"))).collect()
}

impl Weights {
    /// The rows of a feature's word and of its setting.
    pub fn rows(&self, [word, unknown, setting]: Feature) -> [usize; 2] {
        [self.words.get(word).unwrap_or_else(|| &self.words[unknown]), &self.words[setting]].map(|row| *row)
    }

    /// What a token adds to the gates of one direction.
    #[inline(always)]
    pub fn input(&self, rows: [usize; 2], way: usize) -> [f32; GATES] {
        self.sum(&rows, way * GATES)
    }

    #[inline(always)]
    pub fn keys(&self, word: usize) -> [f32; KEYS] {
        self.sum(&[word], 2 * GATES)
    }

    /// The sum of `rows`, from column `start` on.
    #[inline(always)]
    fn sum<const N: usize>(&self, rows: &[usize], start: usize) -> [f32; N] {
        let mut sums = [0.0; N];
        for &row in rows {
            let (steps, scale) = (&self.table[row][start..start + N], self.scales[row]);
            sums.iter_mut().zip(steps).for_each(|(sum, step)| *sum += f32::from(step.cast_signed()) * scale);
        }
        sums
    }
}

impl<const N: usize> Layer<N> {
    fn read(floats: &mut impl Iterator<Item = f32>, inputs: usize) -> Self {
        Self { rows: rows(floats, inputs), bias: rows(floats, 1)[0] }
    }

    /// The layer's bias, and what its first inputs add to that.
    pub fn apply(&self, inputs: &[f32]) -> [f32; N] {
        let mut sums = self.bias;
        add_product(&mut sums, inputs, &self.rows);
        sums
    }
}

/// Going row by row lets the compiler use vector instructions without changing the order of any sum.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn add_product<const N: usize>(sums: &mut [f32; N], inputs: &[f32], rows: &[[f32; N]]) {
    let mut own = *sums;
    for (input, row) in inputs.iter().zip(rows).filter(|(input, _)| **input != 0.0) {
        own.iter_mut().zip(row).for_each(|(sum, weight)| *sum += input * weight);
    }
    *sums = own;
}
