//! JSON that reads well in a diff: a line of text to a line, short fields first, and no nulls.

use serde::{Serialize, Serializer};
use serde_json::Value;

/// The one key of the object that stands for a text of several lines.
const LINES: &str = "$lines";

/// Passes every text in `value`, keys included, through `change`.
pub fn rewrite(value: &mut Value, change: &mut impl FnMut(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, change)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| rewrite(field, change));
            *fields = std::mem::take(fields).into_iter().map(|(key, field)| (change(&key), field)).collect();
        }
        _ => {}
    }
}

pub fn to_text(value: &Value) -> serde_json::Result<String> {
    let mut text = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(b" ");
    Laid(value).serialize(&mut serde_json::Serializer::with_formatter(&mut text, formatter))?;
    Ok(String::from_utf8_lossy(&text).into_owned() + "\n")
}

struct Laid<'a>(&'a Value);

impl Serialize for Laid<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::String(text) if text.contains('\n') => {
                serializer.collect_map([(LINES, text.split('\n').collect::<Vec<_>>())])
            }
            Value::Array(items) => serializer.collect_seq(items.iter().map(Laid)),
            Value::Object(fields) => {
                let mut fields: Vec<_> = fields.iter().filter(|(_, field)| !field.is_null()).collect();
                fields.sort_by_key(|(_, field)| {
                    field.is_array() || field.is_object() || field.as_str().is_some_and(|text| text.contains('\n'))
                });
                serializer.collect_map(fields.into_iter().map(|(key, field)| (key, Laid(field))))
            }
            other => other.serialize(serializer),
        }
    }
}

pub fn join_lines(value: &mut Value) {
    if let Some(Value::Array(lines)) = value.get(LINES).filter(|lines| lines[0].is_string()) {
        *value = lines.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n").into();
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(join_lines),
        Value::Object(fields) => fields.values_mut().for_each(join_lines),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_comes_back_as_it_was(texts in prop::collection::vec("[aé\r\n\"\\\\]{0,8}", 0..4)) {
            let value = serde_json::json!({"a": texts, "b": {"c": texts.concat()}});
            let mut read: Value = serde_json::from_str(&to_text(&value).unwrap()).unwrap();
            join_lines(&mut read);
            prop_assert_eq!(read, value);
        }
    }
}
