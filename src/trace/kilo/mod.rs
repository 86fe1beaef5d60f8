//! Kilo Code and OpenCode, which share one engine and its formats.

pub mod export;
mod fields;
mod markdown;
pub mod messages;
mod second;
pub mod store;
mod stream;
mod tools;

use super::readers::{Reader, Reading};

pub const EXPORT: Reader = Reader::new(
    |keys| match keys.cut {
        Some(text) if text.contains("\"ses_") => keys.has("info") || keys.has("messages"),
        _ => keys.has("info") && keys.has("messages"),
    },
    Reading::Export,
    &["\"role\":", "\"parts\":"],
);

pub const STREAM: Reader = Reader::new(
    |keys| keys.has("sessionID") && (keys.has("part") || keys.has("error")),
    Reading::Lines(|_| Box::<stream::Stream>::default()),
    &["\"sessionID\":", "\"part\":"],
);

pub const MARKDOWN: Reader = Reader::new(|_| false, Reading::Markdown(markdown::read, markdown::is_whole), &[]);
