//! A file that git ignores is meant to stay on its machine, so a recording gets only the agent's own lines of it.

use std::collections::HashSet;

use super::trim::LEFT_OUT;
use crate::disk::Disk;
use crate::ledger::Ledger;
use crate::lexicon::Lexicon;

/// `text`, the content of `file` on the disk, with nothing in it but what the agent's changes put in or took out.
pub fn agents_part(ledger: &Ledger, disk: &Disk, file: &str, text: &str) -> String {
    let changes = ledger.changes.all().iter().filter(|change| disk.relative(&change.path) == Some(file));
    let texts = changes.flat_map(|change| <[&str; 2]>::from(ledger.text(change)));
    let own: HashSet<&str> = texts.flat_map(str::lines).map(str::trim).collect();
    let mut pieces = Lexicon::default();
    own.iter().for_each(|line| pieces.add(line));
    let kept = |line: &str| match line.trim() {
        bare if bare.is_empty() || own.contains(bare) => line.to_owned(),
        // A write that was cut short ends inside a line.
        bare if !line.ends_with('\n') && pieces.has_start(bare) => line.to_owned(),
        // An edit may be of a part of a line.
        _ => pieces.find(line).map(|span| &line[span]).chain([LEFT_OUT, "\n"]).collect(),
    };
    text.split_inclusive('\n').map(kept).collect()
}
