//! Kilo Code and OpenCode, which share one engine and its formats.

pub mod export;
mod fields;
pub mod markdown;
pub mod messages;
pub mod store;
pub mod stream;
mod tools;
