//! A large JSON document, taken a value at a time. serde_json is several times faster on a string than
//! on a reader, so this keeps a string of the part that comes next.

use std::io::BufRead;

use serde::de::DeserializeOwned;

use super::decode::Text;
use super::{Cause, limits};

pub struct Window<R> {
    input: Text<R>,
    text: String,
    /// How much of `text` has been taken.
    at: usize,
    /// The lines and the bytes that came before `text`.
    passed: (usize, u64),
}

impl<R: BufRead> Window<R> {
    /// `text` has been read from `input` already, and the document starts at byte `at` of it.
    pub fn new(text: String, at: usize, input: Text<R>) -> Self {
        Self { input, text, at, passed: (0, 0) }
    }

    /// Drops what was taken, reads as much again as is left, and says whether there was any.
    fn refill(&mut self) -> Result<bool, Cause> {
        self.passed = (self.line(self.at) - 1, self.passed.1 + self.at as u64);
        self.text.drain(..std::mem::take(&mut self.at));
        limits::message(self.text.len())?;
        limits::size(self.passed.1, false)?;
        let wanted = self.text.len().min(limits::LINE - self.text.len()).max(1 << 20);
        Ok(self.input.read(wanted, &mut self.text)?)
    }

    fn line(&self, at: usize) -> usize {
        self.passed.0 + crate::text::line_at(&self.text, at)
    }

    /// Moves to the next character that passes `test`, if there is one.
    fn seek(&mut self, test: impl Fn(char) -> bool) -> Result<bool, Cause> {
        loop {
            let found = self.text[self.at..].find(&test);
            self.at = found.map_or(self.text.len(), |found| self.at + found);
            if found.is_some() || !self.refill()? {
                return Ok(found.is_some());
            }
        }
    }

    pub fn skip_to(&mut self, wanted: char) -> Result<bool, Cause> {
        self.seek(|c| c == wanted)
    }

    /// Takes `mark` if it comes next.
    pub fn eat(&mut self, mark: char) -> Result<bool, Cause> {
        if !self.seek(|c| !c.is_whitespace())? {
            return Err(Cause::Cut(self.line(self.at)));
        }
        let is_there = self.text[self.at..].starts_with(mark);
        self.at += usize::from(is_there);
        Ok(is_there)
    }

    pub fn expect(&mut self, mark: char) -> Result<(), Cause> {
        if self.eat(mark)? {
            Ok(())
        } else {
            Err(Cause::Malformed(format!("expected `{mark}` at line {}", self.line(self.at))))
        }
    }

    /// Has `take` take each item between `open` and `close`.
    pub fn each(
        &mut self,
        open: char,
        close: char,
        mut take: impl FnMut(&mut Self) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        self.expect(open)?;
        let mut is_first = true;
        while !self.eat(close)? {
            if !std::mem::take(&mut is_first) {
                self.expect(',')?;
            }
            take(self)?;
        }
        Ok(())
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, Cause> {
        loop {
            let mut values = serde_json::Deserializer::from_str(&self.text[self.at..]).into_iter::<T>();
            let (next, end) = (values.next(), self.at + values.byte_offset());
            match next {
                // A number that reaches the edge may go on past it.
                Some(Ok(value)) if end < self.text.len() => {
                    self.at = end;
                    return Ok(value);
                }
                Some(Err(error))
                    if !error.is_eof() && self.line(self.at) + error.line() <= self.line(self.text.len()) =>
                {
                    return Err(self.malformed(&error));
                }
                _ if self.refill()? => {}
                Some(Err(error)) if !error.is_eof() => return Err(self.malformed(&error)),
                _ => return Err(Cause::Cut(self.line(self.text.len()))),
            }
        }
    }

    fn malformed(&self, error: &serde_json::Error) -> Cause {
        let why = error.to_string();
        let why = why.split(" at line ").next().unwrap_or_default();
        Cause::Malformed(format!("{why} at line {}", self.line(self.at) + error.line() - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn items_are_the_same_wherever_the_window_ends(
            items in prop::collection::vec((any::<i32>(), "[a\"\\\\\n]{0,4}"), 0..5),
            cut in any::<prop::sample::Index>(),
        ) {
            let items: Vec<serde_json::Value> =
                items.into_iter().flat_map(|(number, text)| [number.into(), text.into()]).collect();
            let text = serde_json::to_string_pretty(&items).unwrap();
            let (head, rest) = text.split_at(cut.index(text.len()));
            let mut read = Vec::new();
            let mut window = Window::new(head.to_owned(), 0, Text::new(rest.as_bytes()));
            window.each('[', ']', |window| window.value().map(|item| read.push(item))).unwrap();
            prop_assert_eq!(items, read as Vec<serde_json::Value>);
        }
    }
}
