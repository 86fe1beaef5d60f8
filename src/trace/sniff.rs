//! Telling formats apart by their content.

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use super::lines::LineReader;
use super::{claude, codex, kilo};

/// The `format` field that tells a file of sayso's own from an agent's.
pub const OWN_FORMAT: &str = "sayso-recording";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Recording,
    KiloExport,
    KiloStream,
    KiloMarkdown,
    Claude,
    CodexRollout,
    CodexExec,
    ClineHistory,
    ClineUi,
    ClineMarkdown,
}

impl Format {
    /// Its reader, if it is written a line at a time.
    pub fn line_reader(self) -> Option<Box<dyn LineReader>> {
        Some(match self {
            Self::KiloStream => Box::<kilo::stream::Stream>::default(),
            Self::Claude => Box::<claude::Transcript>::default(),
            Self::CodexRollout => Box::<codex::Rollout>::default(),
            Self::CodexExec => Box::<codex::Exec>::default(),
            _ => return None,
        })
    }
}

/// How many lines may come before the first one that tells the format.
pub const LINES: usize = 200;

/// The format of the text that starts with `head`, and where its content begins.
pub fn sniff(head: &str) -> Option<(Format, usize)> {
    let mut offset = 0;
    for line in head.split_inclusive('\n').take(LINES) {
        if line.starts_with("**Session ID:**") {
            return Some((Format::KiloMarkdown, 0));
        }
        if line.trim_end() == "**User:**" {
            return Some((Format::ClineMarkdown, offset));
        }
        // An indented line belongs to a value above it, unless it is the first.
        let nested = line.starts_with([' ', '\t']) && head[..offset].contains(['{', '[']);
        let starts =
            line.match_indices(['{', '[']).take(3).map(|(at, _)| at).filter(|&at| !nested && !line[..at].contains('"'));
        if let Some(found) = starts.filter_map(|at| Some((json_format(&head[offset + at..])?, offset + at))).next() {
            return Some(found);
        }
        offset += line.len();
    }
    None
}

/// Whether `head` is a recording that has lost the lines that say so.
pub fn is_broken_recording(head: &str) -> bool {
    crate::text::head(head, 200).contains("\"sessions\"")
        && crate::text::holds_any(head, &["\"sayso-recording\"", "\"actor\":", "\"$lines\""])
}

/// Whether `text`, which lies before or after a record, is a piece of another and no mere banner.
pub fn is_remnant(text: &str) -> bool {
    crate::text::holds_any(text, &["\":", "\0", "**Assistant:**"])
}

pub fn is_compressed(bytes: &[u8]) -> bool {
    matches!(bytes, [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [b'P', b'K', 3, 4, ..])
}

/// Whether `head` is what Git LFS leaves in place of a file that it has not fetched.
pub fn is_pointer(head: &str) -> bool {
    head.starts_with("version https://git-lfs")
}

fn json_format(text: &str) -> Option<Format> {
    if let Some(first) = text.strip_prefix('[') {
        let keys = Keys::of(first);
        return match () {
            () if keys.has("ts") && (keys.has("say") || keys.has("ask")) => Some(Format::ClineUi),
            () if keys.has("role") && keys.has("content") => Some(Format::ClineHistory),
            () => None,
        };
    }
    let keys = Keys::of(text);
    let kind = keys.kind.as_str();
    match () {
        () if keys.is_recording => Some(Format::Recording),
        () if keys.has("info") && (keys.has("messages") || (keys.cut && text.contains("\"ses_"))) => {
            Some(Format::KiloExport)
        }
        () if keys.has("messages") && keys.cut && text.contains("\"ses_") => Some(Format::KiloExport),
        () if keys.has("sessionID") && (keys.has("part") || keys.has("error")) => Some(Format::KiloStream),
        () if keys.has("payload")
            && matches!(kind, "session_meta" | "turn_context" | "response_item" | "event_msg") =>
        {
            Some(Format::CodexRollout)
        }
        () if keys.has("instructions") && keys.has("id") && keys.has("timestamp") => Some(Format::CodexRollout),
        () if matches!(kind, "thread.started" | "turn.started" | "item.started" | "item.completed") => {
            Some(Format::CodexExec)
        }
        () if keys.has("parentUuid") || keys.has("leafUuid") || kind == "file-history-snapshot" => Some(Format::Claude),
        () if (keys.has("sessionId") || keys.has("session_id"))
            && matches!(kind, "user" | "assistant" | "system" | "queue-operation") =>
        {
            Some(Format::Claude)
        }
        () if keys.has("message") && matches!(kind, "user" | "assistant") => Some(Format::Claude),
        () => None,
    }
}

/// The keys of a JSON object, as far as the text goes.
#[derive(Default)]
struct Keys {
    names: Vec<String>,
    /// The value of `type`.
    kind: String,
    is_recording: bool,
    cut: bool,
}

impl Keys {
    fn of(text: &str) -> Self {
        let mut keys = Self::default();
        keys.cut = serde_json::Deserializer::from_str(text).deserialize_map(&mut keys).is_err();
        keys
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }
}

impl<'de> Visitor<'de> for &mut Keys {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            let (is_kind, is_format) = (name == "type", name == "format");
            self.names.push(name);
            if is_kind {
                self.kind = map.next_value()?;
            } else if is_format {
                self.is_recording = map.next_value::<serde_json::Value>()? == OWN_FORMAT;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
