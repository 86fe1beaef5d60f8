//! The lines in which two texts differ.
//!
//! `similar::TextDiff` would have every one of its algorithms compiled several times over, for a megabyte of code.

use std::time::{Duration, Instant};

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{Change, DiffOp};

pub struct Diff<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    pub ops: Vec<DiffOp>,
}

impl<'a> Diff<'a> {
    /// After a fifth of a second it settles for a longer diff.
    pub fn of(old: &'a str, new: &'a str) -> Self {
        let (old, new) = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>()).into();
        let deadline = Some(Instant::now() + Duration::from_millis(200));
        let mut hook = Compact::new(Replace::new(Capture::new()), &old, &new);
        let Ok(()) = myers::diff_deadline(&mut hook, &old, 0..old.len(), &new, 0..new.len(), deadline);
        Self { ops: hook.into_inner().into_inner().into_ops(), old, new }
    }

    /// Each line of `ops`, with its line break.
    pub fn lines(&self, ops: &[DiffOp]) -> impl Iterator<Item = Change<&'a str>> {
        ops.iter().flat_map(|op| op.iter_changes(&self.old, &self.new))
    }
}
