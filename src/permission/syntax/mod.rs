//! YAML and JSON as one tree, in which every key remembers where it was written.

pub mod frontmatter;
pub mod jsonc;
pub mod yaml;

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

pub struct Source {
    pub path: PathBuf,
    /// The path as reports show it.
    pub name: String,
    pub text: String,
    pub in_project: bool,
    /// Where each line starts.
    lines: Vec<usize>,
}

impl Source {
    pub fn new(path: PathBuf, name: String, text: String, in_project: bool) -> Arc<Self> {
        let lines = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Arc::new(Self { path, name, text, in_project, lines })
    }

    pub fn at(self: &Arc<Self>, span: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(span.start);
        Place { source: Arc::clone(self), span: start..self.text.ceil_char_boundary(span.end).max(start) }
    }

    /// The whole line that holds byte `at`, without its line break.
    pub fn line_at(self: &Arc<Self>, at: usize) -> Place {
        let start = self.lines[self.at(at..at).line() - 1];
        self.at(start..start + self.text[start..].lines().next().map_or(0, str::len))
    }
}

#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Range<usize>,
}

impl Place {
    pub fn line(&self) -> usize {
        self.source.lines.partition_point(|&start| start <= self.span.start)
    }

    pub fn column(&self) -> usize {
        self.source.text[self.source.lines[self.line() - 1]..self.span.start].chars().count() + 1
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.span.clone()]
    }

    pub fn shares_file(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
    }

    pub fn fault(&self, why: impl Into<String>) -> Fault {
        Fault { place: self.clone(), why: why.into() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

/// Something in a file that Kilo does not accept.
pub struct Fault {
    pub place: Place,
    pub why: String,
}

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Entry>),
    Map(Vec<Entry>),
}

/// A key and its value, or an item of a list.
#[derive(Clone)]
pub struct Entry {
    pub key: String,
    pub value: Value,
    /// From the start of the key to the end of the value.
    pub place: Place,
}

impl Value {
    pub fn entries(&self) -> &[Entry] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    pub fn items(&self) -> &[Entry] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().rfind(|entry| entry.key == key)
    }

    /// The value at `key`, or null.
    pub fn get(&self, key: &str) -> &Self {
        self.entry(key).map_or(&Self::Null, |entry| &entry.value)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The entries as JavaScript goes through them: keys that are whole numbers come first, and a
    /// repeated key has its first position and its last value.
    pub fn in_order(&self) -> Vec<&Entry> {
        let mut entries: Vec<&Entry> = Vec::new();
        for entry in self.entries() {
            match entries.iter_mut().find(|known| known.key == entry.key) {
                Some(known) => *known = entry,
                None => entries.push(entry),
            }
        }
        let index = |key: &str| key.parse::<u32>().ok().filter(|number| number.to_string() == key);
        entries.sort_by_key(|entry| index(&entry.key).map_or(u64::MAX, u64::from));
        entries
    }

    /// Sets a key. One that is there already keeps its position.
    pub fn set(&mut self, entry: Entry) {
        match self {
            Self::Map(entries) => match entries.iter_mut().find(|known| known.key == entry.key) {
                Some(known) => *known = entry,
                None => entries.push(entry),
            },
            _ => *self = Self::Map(vec![entry]),
        }
    }

    /// Lays `later` over this, key by key and at every depth.
    pub fn merge(&mut self, later: &Self) {
        for entry in later.in_order() {
            let mut value = match (self.get(&entry.key), &entry.value) {
                (earlier @ Self::Map(_), Self::Map(_)) => earlier.clone(),
                (_, Self::Map(_)) => Self::Map(Vec::new()),
                (_, other) => other.clone(),
            };
            value.merge(&entry.value);
            self.set(Entry { key: entry.key.clone(), value, place: entry.place.clone() });
        }
    }

    /// A map of one key.
    pub fn of(key: &str, value: Self, place: &Place) -> Self {
        Self::Map(vec![Entry::new(key, value, place)])
    }
}

impl Entry {
    pub fn new(key: &str, value: Value, place: &Place) -> Self {
        Self { key: key.to_owned(), value, place: place.clone() }
    }

    /// The first line of it, which is enough to point at.
    pub fn head(&self) -> Place {
        let start = self.place.span.start;
        self.place.source.at(start..start + self.place.text().lines().next().map_or(0, str::len))
    }
}

/// Comparing rules takes time in the square of their number, and aliases multiply them.
const MOST_VALUES: usize = 10_000;
const DEEPEST: usize = 64;

/// What is left of the limits on one file.
#[derive(Default)]
struct Budget {
    values: usize,
}

impl Budget {
    fn spend(&mut self, values: usize, depth: usize, place: &Place) -> Result<(), Fault> {
        self.values += values;
        if self.values > MOST_VALUES || depth > DEEPEST {
            return Err(place.fault(format!("sayso reads at most {MOST_VALUES} values, nested {DEEPEST} deep")));
        }
        Ok(())
    }
}
