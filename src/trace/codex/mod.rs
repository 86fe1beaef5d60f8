//! Codex's rollouts, and the events that `codex exec --json` prints.

mod exec;
mod relatives;
mod rollout;
mod script;
mod scripts;
mod tools;

pub use relatives::home;
pub use script::string as string_literal;
pub use tools::Tools;

use super::readers::{Reader, Reading};

pub const ROLLOUT: Reader = Reader {
    subagents: relatives::subagents,
    ..Reader::new(
        |keys| match keys.text("type") {
            "session_meta" | "turn_context" | "response_item" | "event_msg" => keys.has("payload"),
            _ => keys.has("instructions") && keys.has("id") && keys.has("timestamp"),
        },
        Reading::Lines(|file| Box::new(rollout::Rollout::new(file))),
        &["\"response_item\""],
    )
};

pub const EXEC: Reader = Reader::new(
    |keys| matches!(keys.text("type"), "thread.started" | "turn.started" | "item.started" | "item.completed"),
    Reading::Lines(|_| Box::<exec::Exec>::default()),
    &["\"item.completed\""],
);
