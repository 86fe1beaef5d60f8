//! Finds sessions and reads them into one neutral `Session`. Agents' tool names and JSON keys
//! appear nowhere else.

mod atif;
mod claude;
mod cline;
mod codex;
mod copilot;
mod damage;
mod decode;
pub mod discover;
mod drift;
mod edits;
mod error;
mod family;
mod files;
mod folder;
pub mod follow;
mod gemini;
mod input;
mod jobs;
mod json;
mod kilo;
mod limits;
mod lines;
mod log;
mod names;
pub mod patch;
mod pi;
mod plain;
pub mod printed;
mod qwen;
mod readers;
mod sniff;
mod stray;
mod thread;
pub mod titles;
mod todos;
mod wanted;
mod window;

pub use drift::untried;
pub use error::{Cause, TraceError};
pub use family::{adopted, merge, stand_ins};
pub use input::{Loaded, Loader};
pub use kilo::store::HEADER as STORE_HEADER;
pub use names::{has_image, is_user_command};
pub use sniff::{OWN_FORMAT, is_remnant};
pub use stray::{Holding, holding};
