//! Codex's rollouts, and the events that `codex exec --json` prints.

mod exec;
mod rollout;
mod script;
mod tools;

pub use exec::Exec;
pub use rollout::Rollout;
