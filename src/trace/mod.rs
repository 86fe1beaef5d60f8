//! Finds sessions and reads them into one neutral [`Session`]. Agents' tool names and JSON keys
//! appear nowhere else.

mod claude;
mod cline;
mod codex;
pub mod discover;
mod error;
mod family;
mod input;
mod json;
mod kilo;
mod lines;
pub mod patch;
pub mod printed;
mod session;
mod sniff;

pub use error::{Cause, TraceError};
pub use input::{Loaded, Loader, decoded};
pub use session::*;
