//! YAML, with the anchors, merge keys and ban on repeated keys that Kilo's parser has.

use std::collections::HashMap;
use std::sync::Arc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, StrInput};

use super::{Budget, Entry, Fault, Place, Source, Value};

/// Parses `text`, which stands at byte `start` of `source`.
pub fn parse(source: &Arc<Source>, start: usize, text: &str) -> Result<Value, Fault> {
    let offsets = text.char_indices().map(|(at, _)| at).chain([text.len()]).map(|at| start + at).collect();
    let mut reader = Reader {
        source,
        offsets,
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        budget: Budget::default(),
    };
    let root = reader.node(0)?;
    // A fault may lie after the first value.
    while reader.node(0)?.is_some() {}
    Ok(root.map(|(value, _)| value).unwrap_or_default())
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    /// The byte at which each character starts, since the parser counts characters.
    offsets: Vec<usize>,
    parser: Parser<'a, StrInput<'a>>,
    /// Each anchor's value, and how many values that holds.
    anchors: HashMap<usize, (Value, usize)>,
    budget: Budget,
}

impl Reader<'_> {
    fn byte(&self, marker: &Marker) -> usize {
        self.offsets[marker.index().min(self.offsets.len() - 1)]
    }

    /// The next value, or none at the end of its parent.
    fn node(&mut self, depth: usize) -> Result<Option<(Value, Place)>, Fault> {
        let (event, span) = loop {
            match self.parser.next_event() {
                Some(Ok((Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _))) => {}
                Some(Ok(next)) => break next,
                Some(Err(error)) => return Err(self.source.line_at(self.byte(error.marker())).fault(error.info())),
                None => return Ok(None),
            }
        };
        let mut place = self.source.at(self.byte(&span.start)..self.byte(&span.end));
        let spent = self.budget.values;
        self.budget.spend(1, depth, &place)?;
        let (value, anchor) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (plain(&text), anchor),
            Event::Scalar(text, _, anchor, _) => (Value::Text(text.into_owned()), anchor),
            Event::Alias(anchor) => {
                let (value, size) = self.anchors.get(&anchor).ok_or_else(|| place.fault("an alias holds itself"))?;
                self.budget.spend(*size, depth, &place)?;
                (value.clone(), 0)
            }
            Event::SequenceStart(anchor, _) => {
                let mut items = Vec::new();
                while let Some((value, place)) = self.node(depth + 1)? {
                    items.push(Entry { key: String::new(), value, place });
                }
                place.span.end = self.end(&place, &items, '[', ']');
                (Value::List(items), anchor)
            }
            Event::MappingStart(anchor, _) => {
                let entries = self.entries(depth + 1)?;
                place.span.end = self.end(&place, &entries, '{', '}');
                (with_merges(entries), anchor)
            }
            _ => return Ok(None),
        };
        if anchor > 0 {
            self.anchors.insert(anchor, (value.clone(), self.budget.values - spent));
        }
        Ok(Some((value, place)))
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<Entry>, Fault> {
        let mut entries: Vec<Entry> = Vec::new();
        while let Some((key, head)) = self.node(depth)? {
            let key = key.text().unwrap_or(head.text()).to_owned();
            if entries.iter().any(|entry| entry.key == key) {
                return Err(head.fault(format!("the key `{key}` is repeated")));
            }
            let (value, tail) = self.node(depth)?.unwrap_or((Value::Null, head.clone()));
            let end = if tail.span.is_empty() { head.span.end + 1 } else { tail.span.end };
            entries.push(Entry { key, value, place: self.source.at(head.span.start..end) });
        }
        Ok(entries)
    }

    /// Where a collection ends: at its closing bracket, or without one, at its last value.
    fn end(&self, start: &Place, inside: &[Entry], open: char, close: char) -> usize {
        let last = inside.last().map_or(start.span.end, |last| last.place.span.end).max(start.span.start);
        let bracket = self.source.text[last..].find(close).filter(|_| start.text().starts_with(open));
        bracket.map_or(last, |at| last + at + 1)
    }
}

fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => text
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .map_or(Value::Text(text.to_owned()), Value::Number),
    }
}

/// Puts the keys that `<<` brings in its place. They never beat a key that is written out.
fn with_merges(entries: Vec<Entry>) -> Value {
    let mut map = Value::Map(Vec::new());
    for entry in entries {
        if entry.key != "<<" {
            map.set(entry);
            continue;
        }
        for brought in entry.value.items().iter().chain([&entry]).flat_map(|from| from.value.entries()) {
            if map.entry(&brought.key).is_none() {
                map.set(brought.clone());
            }
        }
    }
    map
}
