//! Parsing only some fields of a JSON value. Passing over a field costs far less than building it.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// What to keep of an object, or of each object in a list. Any other value is kept as it is.
#[derive(Clone, Copy)]
pub enum Wanted {
    All,
    Nothing,
    Only(&'static [(&'static str, Wanted)]),
    /// These fields as they say, and all of the others.
    Mostly(&'static [(&'static str, Wanted)]),
}

impl Wanted {
    fn field(self, key: &str) -> Self {
        let (fields, others) = match self {
            Self::Only(fields) => (fields, Self::Nothing),
            Self::Mostly(fields) => (fields, Self::All),
            whole => return whole,
        };
        fields.iter().find(|(name, _)| *name == key).map_or(others, |(_, wanted)| *wanted)
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for Wanted {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        if matches!(self, Self::All) { Value::deserialize(deserializer) } else { deserializer.deserialize_any(self) }
    }
}

impl<'de> Visitor<'de> for Wanted {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while let Some(Key(key)) = fields.next_key()? {
            match self.field(&key) {
                Self::Nothing => _ = fields.next_value::<IgnoredAny>()?,
                wanted => _ = kept.insert(key.into_owned(), fields.next_value_seed(wanted)?),
            }
        }
        Ok(kept.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }
}

#[cfg(test)]
mod tests {
    use super::Wanted::{self, *};
    use crate::trace::json::parse_with;
    use proptest::prelude::*;
    use serde_json::{Value, json};

    #[test]
    fn unwanted_fields_go_at_every_depth() {
        const WANTED: Wanted = Only(&[("a", Mostly(&[("b", Nothing)])), ("c", Only(&[]))]);
        let text = r#"{"\u0061": [{"b": 1, "d": {"b": 2}}], "c": true, "e": 3}"#;
        assert_eq!(parse_with(text, WANTED).unwrap(), json!({"a": [{"d": {"b": 2}}], "c": true}));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_that_loses_no_field_is_unchanged(
            items in prop::collection::vec(any::<(Option<bool>, i64, u64, u8, String)>(), 0..4),
        ) {
            let value: Value =
                items.into_iter().map(|(a, b, c, d, e)| json!([a, b, c, f64::from(d) / 2.0, e])).collect();
            prop_assert_eq!(parse_with(&value.to_string(), Mostly(&[])).unwrap(), value);
        }
    }
}
