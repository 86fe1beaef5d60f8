//! The built binary, end to end.

mod bad_input;
mod discovery;
mod disk;
mod formats;
mod lint;
mod output;
mod permissions;
mod recordings;
mod rules;
mod scenario;
mod support;
mod wording;
