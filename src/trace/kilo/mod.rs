//! Kilo Code and OpenCode, which share one engine and its formats.

pub mod export;
pub mod markdown;
pub mod messages;
pub mod store;
pub mod stream;
mod tools;
