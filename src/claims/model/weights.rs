//! The numbers that `train/build.py` writes: a line of `words.txt` for each feature, and `weights.bin`.
//!
//! That file has a half for each network. A half starts with a table that has a row for each feature: what it adds to
//! the LSTM's gates, in both directions, and its keys. Each block of a row has four bits for a number, the low ones for
//! its first half. Then come little-endian `bfloat16`s, in the order in which [`Network::of`] takes them.

use std::array::from_fn;
use std::sync::{LazyLock, OnceLock};

use foldhash::{HashMap, HashMapExt};

use super::{Opinion, ROLES, TAGS};
use crate::claims::features::Feature;

pub const STATE: usize = 48;
pub const KEYS: usize = 64;
/// What is kept of a whole clause.
pub const PEAK: usize = 2 * STATE + KEYS;
pub const GIST: usize = 48;
pub const HIDDEN: usize = 128;
/// How many steps make one, in the recurrent weights.
pub const STEPS: f32 = 4096.0;
pub const GATES: usize = 4 * STATE;
/// How many numbers of a row share a scale.
const BLOCK: usize = 64;
const BLOCKS: usize = (2 * GATES + KEYS) / BLOCK;
const NEIGHBOURS: usize = 8;

pub struct Weights {
    words: HashMap<&'static str, usize>,
    /// Each is set up when it is first asked, which in most audits the second never is.
    networks: [OnceLock<Network>; 2],
}

pub struct Network {
    table: &'static [[u8; BLOCK / 2]],
    /// What one step of each block is worth.
    scales: &'static [[u8; 2]],
    pub recurrent: [Vec<[i16; GATES]>; 2],
    pub gist: Layer<GIST>,
    pub clause: Layer<HIDDEN>,
    pub object: Layer<HIDDEN>,
    pub tags: Layer<TAGS>,
    pub roles: Layer<ROLES>,
}

/// A row for each input.
pub struct Layer<const N: usize> {
    pub rows: Vec<[f32; N]>,
    bias: [f32; N],
}

pub static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let listed = include_str!("words.txt");
    let mut words = HashMap::with_capacity(crate::text::line_at(listed, listed.len()));
    words.extend(listed.split_ascii_whitespace().zip(0..));
    Weights { words, networks: Default::default() }
});

#[inline(always)]
fn float([low, high]: [u8; 2]) -> f32 {
    f32::from_le_bytes([0, 0, low, high])
}

fn rows<const N: usize>(floats: &mut impl Iterator<Item = f32>, count: usize) -> Vec<[f32; N]> {
    (0..count).map(|_| from_fn(|_| floats.next().expect("the weights fit the network"))).collect()
}

impl Weights {
    pub fn network(&self, opinion: Opinion) -> &Network {
        self.networks[opinion as usize].get_or_init(|| {
            let both = include_bytes!("weights.bin");
            let half = &both[opinion as usize * both.len() / 2..][..both.len() / 2];
            let (table, floats) = half.split_at(self.words.len() * BLOCKS * BLOCK / 2);
            Network::of(table.as_chunks().0, floats.as_chunks().0)
        })
    }

    /// The rows of a feature's word and of its setting.
    pub fn rows(&self, [word, unknown, setting]: Feature) -> [usize; 2] {
        [self.words.get(word).unwrap_or_else(|| &self.words[unknown]), &self.words[setting]].map(|row| *row)
    }
}

impl Network {
    fn of(table: &'static [[u8; BLOCK / 2]], floats: &'static [[u8; 2]]) -> Self {
        let (scales, floats) = floats.split_at(table.len());
        let floats = &mut floats.iter().map(|bytes| float(*bytes));
        Self {
            table,
            scales,
            recurrent: from_fn(|_| {
                rows(floats, STATE).iter().map(|row| row.map(|it| (it * STEPS).round() as i16)).collect()
            }),
            gist: Layer::read(floats, PEAK),
            clause: Layer::read(floats, PEAK + NEIGHBOURS * GIST),
            object: Layer::read(floats, 2 * STATE + HIDDEN),
            tags: Layer::read(floats, HIDDEN),
            roles: Layer::read(floats, HIDDEN),
        }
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
            for (sums, block) in sums.as_chunks_mut::<BLOCK>().0.iter_mut().zip(row * BLOCKS + start / BLOCK..) {
                let (steps, scale) = (&self.table[block], float(self.scales[block]));
                for (at, both) in steps.iter().enumerate() {
                    sums[at] += (f32::from(both & 15) - 7.5) * scale;
                    sums[BLOCK / 2 + at] += (f32::from(both >> 4) - 7.5) * scale;
                }
            }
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
    for (inputs, rows) in inputs.chunks(32).zip(rows.chunks(32)) {
        // Half of the inputs are zero, in no pattern, so a branch for each would cost as much as its row.
        let mut left = inputs.iter().enumerate().fold(0, |left, (at, input)| left | u32::from(*input != 0.0) << at);
        while left != 0 {
            let at = left.trailing_zeros() as usize;
            own.iter_mut().zip(&rows[at]).for_each(|(sum, weight)| *sum += inputs[at] * weight);
            left &= left - 1;
        }
    }
    *sums = own;
}
