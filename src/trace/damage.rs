//! Damage in the formats that have no syntax to give it away.

use super::Cause;
use super::sniff::Format;
use crate::session::{Gap, Session, What};
use crate::text::line_at;

/// What a crash leaves of a block that was never written. A tool's output can hold a few zeros of its own.
const ZEROS: &str = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

/// What is wrong with `text`, which was read as `sessions`. A gap is added to them where one is missing.
pub fn of(format: Format, text: &str, sessions: &mut [Session]) -> Option<Cause> {
    let is_whole = match format {
        Format::KiloMarkdown => ends_with_a_rule(text),
        Format::ClineMarkdown => ends_its_message(text),
        // A recording of a damaged record is no more whole than the record was.
        _ => {
            return sessions.iter().flat_map(|session| &session.events).find_map(|event| match event.what {
                What::Gap(Gap::Damage { line }) => Some(damaged(line, "it was damaged in the original")),
                _ => None,
            });
        }
    };
    let zeros = text.find(ZEROS);
    let (at, why) = match zeros {
        Some(at) => (at, "it is overwritten with zeros"),
        None if is_whole => return None,
        None => (text.trim_end().len(), "the export is cut short there"),
    };
    let line = line_at(text, at);
    for session in sessions {
        session.push(None, What::Gap(Gap::Damage { line }));
        // The events have no line numbers, so zeros may lie before any of them.
        session.events.rotate_right(usize::from(zeros.is_some()));
    }
    Some(damaged(line, why))
}

fn damaged(line: usize, why: &str) -> Cause {
    Cause::Damaged { line, why: why.to_owned(), more: 0 }
}

/// Kilo ends every message with a rule. A fence after the last is Prettier's.
fn ends_with_a_rule(text: &str) -> bool {
    text.lines().map(str::trim).rfind(|line| !line.trim_matches('`').is_empty()) == Some("---")
}

/// A task's export has rules only between messages, so only a last line or a last tag that is open shows a cut.
fn ends_its_message(text: &str) -> bool {
    let (user, assistant) = (text.rfind("**User:**"), text.rfind("**Assistant:**"));
    let message = text[user.max(assistant).unwrap_or(0)..].trim_end();
    let is_open = |tag: &&str| {
        message.rfind(&format!("\n<{tag}>")).is_some_and(|at| !message[at..].contains(&format!("</{tag}>")))
    };
    let is_unfinished = !message.contains('\n')
        || message.ends_with("\n---")
        || message.ends_with("[Tool Use: attempt_completion]")
        || ["attempt_completion", "environment_details"].iter().any(is_open);
    let is_ended = text[text.trim_end().len()..].contains('\n') || message.ends_with("</attempt_completion>");
    is_ended && (!is_unfinished || message.contains("[Response interrupted"))
}
