//! JSON Lines, read as a stream and as far as damage allows.

use std::io::BufRead;

use super::{Cause, Event, Gap, Session, What};

/// A reader of one line-based format.
pub trait LineReader {
    fn line(&mut self, line: &str) -> serde_json::Result<()>;
    /// Marks the present position as a place where something is missing.
    fn gap(&mut self, gap: Gap);
    fn finish(self: Box<Self>) -> Result<Vec<Session>, Cause>;
}

/// The sessions in `input`, and the damage if any line could not be read.
pub fn read(mut input: impl BufRead, mut reader: Box<dyn LineReader>) -> Result<(Vec<Session>, Option<Cause>), Cause> {
    let (mut buffer, mut number, mut started) = (String::new(), 0, false);
    let (mut damage, mut damaged_start) = (None, None);
    while input.read_line(&mut buffer)? > 0 {
        number += 1;
        if let Some(record) = record_in(&buffer) {
            match reader
                .line(record)
                .or_else(|error| glued(record).ok_or(error)?.into_iter().try_for_each(|record| reader.line(record)))
            {
                Ok(()) => started = true,
                Err(error) => {
                    let gap = Gap::Damage { line: number };
                    if started {
                        reader.gap(gap)
                    } else {
                        damaged_start = Some(gap)
                    }
                    match &mut damage {
                        Some(Cause::Damaged { more, .. }) => *more += 1,
                        _ => {
                            let why = if error.is_eof() { "it is cut short" } else { "it is not a valid record" };
                            damage = Some(Cause::Damaged { line: number, why: why.to_owned(), more: 0 });
                        }
                    }
                }
            }
        } else if started && !buffer.trim().is_empty() && !is_chatter(&buffer) {
            reader.gap(Gap::Damage { line: number });
            damage.get_or_insert(Cause::Damaged { line: number, why: "it is not JSON".to_owned(), more: 0 });
        }
        buffer.clear();
    }
    let mut sessions = reader.finish()?;
    if let Some(gap) = damaged_start {
        for session in &mut sessions {
            session.events.insert(0, Event { time: None, actor: 0, what: What::Gap(gap.clone()) });
        }
    }
    Ok((sessions, damage))
}

/// The part of `line` that should be a record, past any status text glued to its front.
fn record_in(line: &str) -> Option<&str> {
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    match line.find('{') {
        Some(start) if start == 0 || (line[start..].starts_with("{\"") && !line[..start].contains('"')) => {
            Some(&line[start..])
        }
        // The end of a record whose start is lost.
        _ => line.ends_with('}').then_some(line),
    }
}

/// The records of a line that holds several, because a writer lost a line break.
fn glued(line: &str) -> Option<Vec<&str>> {
    let records = serde_json::Deserializer::from_str(line).into_iter::<&serde_json::value::RawValue>();
    let records: Vec<&str> = records.map(|record| Some(record.ok()?.get())).collect::<Option<_>>()?;
    (records.len() > 1).then_some(records)
}

/// Whether `line` is a program's own remark, caught in the file by `2>&1`, and no piece of a record.
fn is_chatter(line: &str) -> bool {
    let line = line.trim();
    crate::text::starts_with_any(
        line,
        &[
            "Exporting session", "Reading prompt from stdin", "Reading additional input", "! ", "\u{1b}[", "INFO ",
            "WARN ", "```",
        ],
    ) && !line.contains("\":")
}
