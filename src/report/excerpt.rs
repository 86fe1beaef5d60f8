//! Which parts of a long text are shown: its two ends, and what surrounds each place that matters.

use std::ops::Range;

use crate::text::count;

/// How many bytes are kept at each end, and on each side of a place.
const END: usize = 3 << 10;
const AROUND: usize = 600;
/// A cut moves this far to fall between lines.
const SLACK: usize = 300;
/// Leaving out less would save nothing.
const SHORTEST_GAP: usize = 1 << 10;

/// The parts of `text` to show, in order. Each of `places` lies whole in one of them.
pub fn kept(text: &str, places: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let around = places.map(|place| place.start.saturating_sub(AROUND)..place.end + AROUND);
    let mut wanted: Vec<_> = around.chain([0..END, text.len().saturating_sub(END)..text.len()]).collect();
    wanted.sort_by_key(|span| span.start);
    let mut kept: Vec<Range<usize>> = Vec::new();
    for span in wanted {
        let (start, end) = (text.floor_char_boundary(span.start), text.ceil_char_boundary(span.end.min(text.len())));
        let back = text[..start].bytes().rev().take(SLACK).position(|byte| byte == b'\n').unwrap_or(0);
        let on = text[end..].bytes().take(SLACK).position(|byte| byte == b'\n').map_or(0, |at| at + 1);
        match kept.last_mut().filter(|last| start - back < last.end + SHORTEST_GAP) {
            Some(last) => last.end = last.end.max(end + on),
            None => kept.push(start - back..end + on),
        }
    }
    kept
}

/// What stands in place of `text`.
pub fn gap(text: &str) -> String {
    match text.lines().count() {
        0 | 1 => format!("{} left out", count(text.len(), "byte")),
        lines => format!("{lines} lines left out"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_cut_falls_in_a_place_and_little_else_is_kept(
            lines in prop::collection::vec(0usize..900, 0..60),
            places in prop::collection::vec((0usize..60_000, 0usize..500), 0..4),
        ) {
            let text: String = lines.iter().map(|length| "é".repeat(*length) + "\n").collect();
            let place = |(at, length): &(usize, usize)| {
                text.floor_char_boundary(*at)..text.floor_char_boundary(at + length)
            };
            let kept = kept(&text, places.iter().map(place));
            for place in places.iter().map(place) {
                prop_assert!(kept.iter().any(|span| span.start <= place.start && place.end <= span.end));
            }
            prop_assert!(kept.windows(2).all(|pair| pair[0].end < pair[1].start));
            prop_assert_eq!((kept[0].start, kept[kept.len() - 1].end), (0, text.len()));
            prop_assert!(kept.iter().map(|span| text[span.clone()].len()).sum::<usize>() < 24_000);
        }
    }
}
