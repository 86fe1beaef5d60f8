//! What could hide the work behind a claim, or give its words another meaning.

pub mod checks;
pub mod context;
pub mod files;
pub mod spots;
mod todos;
mod user;
