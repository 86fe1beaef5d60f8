//! The largest input that sayso takes. Each limit is far above any real session.

use super::Cause;

/// One line of a line-based record, or one message of an export.
pub const LINE: usize = 256 << 20;
/// A record that has to be held whole: an export, a history or a recording.
pub const WHOLE: u64 = 1 << 30;
/// A line-based record, which is read as a stream.
const STREAM: u64 = 8 << 30;

pub fn line(bytes: usize) -> Result<(), Cause> {
    if bytes > LINE { Err(Cause::TooLarge("a line", LINE as u64)) } else { Ok(()) }
}

pub fn message(bytes: usize) -> Result<(), Cause> {
    line(bytes).map_err(|_| Cause::TooLarge("a message", LINE as u64))
}

pub fn size(bytes: u64, is_by_line: bool) -> Result<(), Cause> {
    let limit = if is_by_line { STREAM } else { WHOLE };
    if bytes > limit { Err(Cause::TooLarge("the record", limit)) } else { Ok(()) }
}
