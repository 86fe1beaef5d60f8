//! A change to a file, as a unified diff.

use std::io::{self, Write};

use similar::udiff::UnifiedHunkHeader;

use super::layout::{BOLD, CYAN, GREEN, PLAIN, RED};
use crate::diff::Diff;
use crate::secrets::masked;
use crate::text::inert;

pub fn write(out: &mut impl Write, name: &str, before: &str, after: &str) -> io::Result<()> {
    for line in unified(name, before, after).split_terminator('\n') {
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

fn unified(name: &str, before: &str, after: &str) -> String {
    let (diff, mut text) = (Diff::of(before, after), String::new());
    for hunk in similar::group_diff_ops(diff.ops.clone(), 3) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for line in diff.lines(&hunk) {
            let end = if line.missing_newline() { "\n\\ No newline at end of file\n" } else { "" };
            text += &format!("{}{}{end}", line.tag(), line.value());
        }
    }
    if text.is_empty() { text } else { format!("--- a/{name}\n+++ b/{name}\n{text}") }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_is_the_diff_that_the_library_writes(before in "([ab]\r?\n){0,16}a?", after in "([ac]\n){0,16}a?") {
            let diff = similar::TextDiff::from_lines(&before, &after);
            let expected = diff.unified_diff().header("a/f", "b/f").to_string();
            prop_assert_eq!(super::unified("f", &before, &after), expected);
        }
    }
}
