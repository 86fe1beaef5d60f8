//! The built binary, end to end.

mod bad_input;
mod discovery;
mod disk;
mod formats;
mod output;
mod recordings;
mod rules;
mod scenario;
mod support;
mod wording;
