//! Damage in the formats that have no syntax to give it away.

use super::Cause;
use crate::session::{Gap, Session, What};
use crate::text::line_at;

/// What a crash leaves of a block that was never written. A tool's output can hold a few zeros of its own.
const ZEROS: &str = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

/// The damage that recorded `sessions` have. A recording of a damaged record is no more whole than the record was.
pub fn recorded(sessions: &[Session]) -> Option<Cause> {
    sessions.iter().flat_map(|session| &session.events).find_map(|event| match event.what {
        What::Gap(Gap::Damage { line }) => Some(damaged(line, "it was damaged in the original")),
        _ => None,
    })
}

/// What is wrong with Markdown `text`, which was read as `session` and gets a gap for it.
pub fn of(text: &str, is_whole: bool, session: &mut Session) -> Option<Cause> {
    let zeros = text.find(ZEROS);
    let (at, why) = match zeros {
        Some(at) => (at, "it is overwritten with zeros"),
        None if is_whole => return None,
        None => (text.trim_end().len(), "the export is cut short there"),
    };
    let line = line_at(text, at);
    session.push(None, What::Gap(Gap::Damage { line }));
    // The events have no line numbers, so zeros may lie before any of them.
    session.events.rotate_right(usize::from(zeros.is_some()));
    Some(damaged(line, why))
}

fn damaged(line: usize, why: &str) -> Cause {
    Cause::Damaged { line, why: why.to_owned(), more: 0 }
}
