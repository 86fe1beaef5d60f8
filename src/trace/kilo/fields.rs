//! The fields of messages and parts that are read. The export and the store pass over the rest, so a
//! field that is not listed here is never seen.

use crate::trace::wanted::Wanted::{self, All, Mostly, Nothing, Only};

/// A message of the second layout has neither of these, and is kept whole.
pub const MESSAGE: Wanted = Mostly(&[("info", INFO), ("parts", PART)]);

pub const INFO: Wanted = Only(&[
    ("id", All),
    ("role", All),
    ("time", All),
    ("agent", All),
    ("mode", All),
    ("modelID", All),
    ("finish", All),
    ("error", All),
    ("summary", Only(&[("diffs", Only(&[("file", All), ("status", All)]))])),
]);

/// A part keeps its unknown fields, which are counted as skipped.
pub const PART: Wanted = Mostly(OF_PART);

const OF_PART: &[(&str, Wanted)] = &[
    ("id", All),
    ("type", All),
    ("text", All),
    ("time", All),
    ("synthetic", All),
    ("ignored", All),
    ("tool", All),
    ("state", STATE),
    ("snapshot", All),
    ("files", All),
    ("sessionID", Nothing),
    ("messageID", Nothing),
    ("callID", Nothing),
    ("metadata", Nothing),
    ("reason", Nothing),
    ("tokens", Nothing),
    ("cost", Nothing),
    ("metrics", Nothing),
    ("model", Nothing),
    ("hash", Nothing),
];

const STATE: Wanted = Only(&[
    ("status", All),
    ("input", All),
    ("output", All),
    ("error", All),
    ("title", All),
    ("time", All),
    ("metadata", METADATA),
]);

const METADATA: Wanted = Only(&[
    ("exit", All),
    ("exitCode", All),
    ("truncated", All),
    ("approval", All),
    ("sessionId", All),
    ("processID", All),
    ("status", All),
    ("display", Only(&[("totalLines", All)])),
]);

pub fn is_known_in_part(key: &str) -> bool {
    OF_PART.iter().any(|(name, _)| *name == key)
}
