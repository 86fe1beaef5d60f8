//! Finds sessions and reads them into one neutral `Session`. Agents' tool names and JSON keys
//! appear nowhere else.

mod claude;
mod cline;
mod codex;
mod damage;
mod decode;
pub mod discover;
mod error;
mod family;
mod folder;
pub mod follow;
mod input;
mod json;
mod kilo;
mod limits;
mod lines;
mod names;
pub mod patch;
pub mod printed;
mod sniff;
mod stray;
mod todos;
mod wanted;
mod window;

pub use claude::subagent_files as companions;
pub use error::{Cause, TraceError};
pub use family::{adopted, merge, stand_ins};
pub use input::{Loaded, Loader};
pub use kilo::store::HEADER as STORE_HEADER;
pub use names::is_user_command;
pub use sniff::{OWN_FORMAT, is_remnant};
pub use stray::{Holding, holding};
