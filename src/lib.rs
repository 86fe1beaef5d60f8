//! sayso checks what a coding agent said against what it did and what is on disk.
//!
//! The supported interface is the `sayso` command. This crate exposes only its entry point.

#![forbid(unsafe_code)]

mod audit;
mod claims;
mod cli;
mod decide;
mod diff;
mod disk;
mod file;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gate;
mod hooks;
mod ledger;
mod lexicon;
mod link;
mod path;
mod permission;
mod pipeline;
mod recording;
mod report;
mod review;
mod rule;
mod rules;
mod secrets;
mod session;
mod shell;
mod text;
mod trace;
mod watch;
mod wildcard;

pub use cli::run;

/// The settings of every property test: quick, and the same on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}
