//! Tolerant access to JSON whose shape is someone else's to change.

use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_json::Value;

use super::Cause;
use super::sniff::is_remnant;

/// Parses `text`. JavaScript writes half of a surrogate pair where it cuts a string inside an
/// emoji, and that half becomes U+FFFD.
pub fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    parse_with(text, std::marker::PhantomData)
}

/// The same, for the part of `text` that `seed` asks for.
pub fn parse_with<T>(text: &str, seed: impl for<'de> DeserializeSeed<'de, Value = T> + Copy) -> serde_json::Result<T> {
    let whole = |text: &str| {
        let mut source = serde_json::Deserializer::from_str(text);
        seed.deserialize(&mut source).and_then(|value| source.end().map(|()| value))
    };
    whole(text).or_else(|error| whole(&mend_surrogates(text).ok_or(error)?))
}

/// The value that `text` starts with. Text after it, such as the end of a Markdown fence, is ignored unless it is
/// more JSON.
pub fn document<T: DeserializeOwned>(text: &str) -> Result<T, Cause> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&serde_json::value::RawValue>();
    let whole = values.next().transpose()?;
    if is_remnant(&text[values.byte_offset()..]) {
        return Err(Cause::Malformed("another record follows the first, and needs a file of its own".to_owned()));
    }
    Ok(parse(whole.map_or(text, |value| value.get()))?)
}

fn mend_surrogates(text: &str) -> Option<String> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended: Option<String> = None;
    let mut at = 0;
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        at += match (unit(at), unit(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                mended.get_or_insert_with(|| text.to_owned()).replace_range(at..at + 6, "\\ufffd");
                6
            }
            _ => 2,
        };
    }
    mended
}

/// A whole number, however it was written: tools that rewrite JSON turn `1` into `1.0` or `"1"`.
pub fn integer(value: &Value) -> Option<i64> {
    value.as_f64().map(|number| number as i64).or_else(|| value.as_str()?.parse().ok())
}

/// Unix milliseconds for an RFC 3339 time.
pub fn millis(time: &str) -> Option<i64> {
    chrono::DateTime::parse_from_rfc3339(time).ok().map(|time| time.timestamp_millis())
}

/// Lookups that treat a missing field and a field of the wrong type alike.
pub trait Fields {
    /// The string at `key`, or an empty one.
    fn text(&self, key: &str) -> &str;
    /// A copy of the string at `key`, unless it is empty.
    fn string(&self, key: &str) -> Option<String>;
    /// Moves out the string at the first of `keys` that has one.
    fn take_text(&mut self, keys: &[&str]) -> Option<String>;
    /// Moves out the value at `key`.
    fn take_value(&mut self, key: &str) -> Value;
    /// Moves out the list at `key`.
    fn take_list(&mut self, key: &str) -> Vec<Value>;
    /// The list at `key`, or an empty one.
    fn list(&self, key: &str) -> &[Value];
}

impl Fields for Value {
    fn text(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    fn string(&self, key: &str) -> Option<String> {
        Some(self.text(key)).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    fn take_text(&mut self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| match self.get_mut(key) {
            Some(Value::String(text)) => Some(std::mem::take(text)),
            _ => None,
        })
    }

    fn take_value(&mut self, key: &str) -> Value {
        self.get_mut(key).map(Value::take).unwrap_or_default()
    }

    fn take_list(&mut self, key: &str) -> Vec<Value> {
        match self.take_value(key) {
            Value::Array(items) => items,
            _ => Vec::new(),
        }
    }

    fn list(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }
}

/// The text of a value that is either a string or a list of blocks with `text` fields.
pub fn joined(content: Value) -> String {
    match content {
        Value::String(text) => text,
        Value::Array(blocks) => {
            blocks.into_iter().filter_map(|mut block| block.take_text(&["text"])).collect::<Vec<_>>().join("\n")
        }
        _ => String::new(),
    }
}

/// The command line for a program and its arguments.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a Value>) -> String {
    let quoted = |word: &Value| format!("'{}'", word.as_str().unwrap_or_default().replace('\'', r"'\''"));
    words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// The blocks of a message whose content is either a list of them or a string.
pub fn blocks(content: Value) -> Vec<Value> {
    match content {
        Value::Array(blocks) => blocks,
        text => vec![Value::from_iter([("type", "text".into()), ("text", text)])],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn only_a_lone_surrogate_is_replaced() {
        assert_eq!(parse::<String>(r#""\ud83d\ude00 \ud83d \\ud83d""#).unwrap(), "😀 \u{fffd} \\ud83d");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_run_of_code_units_parses(
            units in prop::collection::vec(prop_oneof![0x20u16..0x7f, 0xd800u16..0xe000], 0..8),
        ) {
            let text: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            prop_assert_eq!(parse::<String>(&format!("\"{text}\"")).unwrap(), String::from_utf16_lossy(&units));
        }
    }
}
