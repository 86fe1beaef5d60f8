//! Telling formats apart by their content.

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::readers::{READERS, Reader, Reading};
use super::{cline, kilo};

/// The `format` field that tells a file of sayso's own from an agent's.
pub const OWN_FORMAT: &str = "sayso-recording";

/// How many lines may come before the first one that tells the format.
pub const LINES: usize = 200;

/// The reader of the text that starts with `head`, and where its content begins.
pub fn sniff(head: &str) -> Option<(&'static Reader, usize)> {
    let mut offset = 0;
    for line in head.split_inclusive('\n').take(LINES) {
        if line.starts_with("**Session ID:**") {
            return Some((&kilo::MARKDOWN, 0));
        }
        if line.trim_end() == "**User:**" {
            return Some((&cline::MARKDOWN, offset));
        }
        // An indented line belongs to a value above it, unless it is the first.
        let nested = line.starts_with([' ', '\t']) && head[..offset].contains(['{', '[']);
        let starts =
            line.match_indices(['{', '[']).take(3).map(|(at, _)| at).filter(|&at| !nested && !line[..at].contains('"'));
        if let Some(found) = starts.filter_map(|at| Some((json_reader(&head[offset + at..])?, offset + at))).next() {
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

fn json_reader(text: &str) -> Option<&'static Reader> {
    let keys = Keys::of(text);
    let fits = |reader: &&Reader| keys.is_listed == matches!(reader.reading, Reading::List(_));
    READERS.iter().copied().filter(fits).find(|reader| (reader.tells)(&keys))
}

/// The keys of a JSON object, as far as the text goes.
#[derive(Default)]
pub struct Keys<'a> {
    /// Each key, with the JSON of its value unless that is cut.
    fields: Vec<(String, &'a str)>,
    /// The object is the first of a list.
    is_listed: bool,
    /// The text, if the object does not end in it.
    pub cut: Option<&'a str>,
}

impl<'a> Keys<'a> {
    fn of(text: &'a str) -> Self {
        let first = text.strip_prefix('[');
        let mut keys = Self { is_listed: first.is_some(), ..Self::default() };
        let read = serde_json::Deserializer::from_str(first.unwrap_or(text)).deserialize_map(&mut keys);
        Self { cut: read.is_err().then_some(text), ..keys }
    }

    fn value(&self, name: &str) -> Option<&'a str> {
        self.fields.iter().find(|(known, _)| known == name).map(|(_, value)| *value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    /// The string at `name` as it is written, or an empty one.
    pub fn text(&self, name: &str) -> &'a str {
        self.value(name).and_then(|value| value.strip_prefix('"')?.strip_suffix('"')).unwrap_or_default()
    }

    pub fn is_object(&self, name: &str) -> bool {
        self.value(name).is_some_and(|value| value.starts_with('{'))
    }

    /// Whether the object at `name` has the key `inner`.
    pub fn holds(&self, name: &str, inner: &str) -> bool {
        self.value(name).is_some_and(|value| Self::of(value).has(inner))
    }
}

impl<'de> Visitor<'de> for &mut Keys<'de> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            let value = map.next_value::<&RawValue>();
            self.fields.push((name, value.as_ref().map_or("", |value| value.get())));
            value?;
        }
        Ok(())
    }
}
