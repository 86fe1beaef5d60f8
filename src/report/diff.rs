//! A change to a file, as a unified diff.

use std::io::{self, Write};

use super::layout::{BOLD, CYAN, GREEN, PLAIN, RED};
use crate::secrets::masked;
use crate::text::inert;

pub fn write(out: &mut impl Write, name: &str, before: &str, after: &str) -> io::Result<()> {
    let diff = similar::TextDiff::from_lines(before, after);
    let text = diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string();
    for line in text.split_terminator('\n') {
        let style = match line.as_bytes() {
            [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => BOLD,
            [b'-', ..] => RED,
            [b'+', ..] => GREEN,
            [b'@', ..] => CYAN,
            _ => PLAIN,
        };
        // Tabs and line ends are kept, so that the diff applies.
        let (line, end) = line.strip_suffix('\r').map_or((line, ""), |line| (line, "\r"));
        writeln!(out, "{style}{}{style:#}{end}", masked(line).split('\t').map(inert).collect::<Vec<_>>().join("\t"))?;
    }
    Ok(())
}
