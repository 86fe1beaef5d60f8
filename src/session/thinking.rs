//! Sets a model's reasoning apart from its reply, where a server left both in one text with `<think>` tags.

use super::Voice;

const TAGS: &[&str] = &["<think>", "</think>", "<thinking>", "</thinking>"];

/// The stretches of `text` between its tags. Those that are no reasoning keep `voice`.
pub fn split(voice: Voice, text: &str) -> Vec<(Voice, &str)> {
    if !crate::text::holds_any(text, TAGS) {
        return vec![(voice, text)];
    }
    // Reasoning is careless, and a fence that it leaves open must not hide its end.
    let tags = match tags(text, true) {
        found if found.last().is_some_and(|tag| tag.opens) => tags(text, false),
        found => found,
    };
    let (mut pieces, mut start) = (Vec::new(), 0);
    let mut current = voice;
    for tag in tags {
        // Some chat templates write the opening tag themselves, so that only the closing one is on record. One that
        // comes again at the very end has no reply after it to set apart.
        let is_leftover = start > 0 && text[tag.end..].trim_start().is_empty();
        pieces.push((if tag.opens || is_leftover { current } else { Voice::Reasoning }, &text[start..tag.start]));
        (current, start) = (if tag.opens { Voice::Reasoning } else { voice }, tag.end);
    }
    pieces.push((current, &text[start..]));
    pieces
}

struct Tag {
    start: usize,
    end: usize,
    opens: bool,
}

/// The tags that are neither in code nor the subject of a sentence.
fn tags(text: &str, reasoning_has_fences: bool) -> Vec<Tag> {
    let mut found: Vec<Tag> = Vec::new();
    let (mut fence, mut offset): (Option<&str>, usize) = (None, 0);
    for line in text.split_inclusive('\n') {
        let is_reasoning = |found: &[Tag]| found.last().is_some_and(|tag| tag.opens);
        match (fence, fence_of(line)) {
            (Some(open), Some(close)) if close.starts_with(open) && line.trim() == close => fence = None,
            (Some(_), _) => {}
            (None, Some(open)) if reasoning_has_fences || !is_reasoning(&found) => fence = Some(open),
            (None, _) => {
                for (at, tag) in outside_backticks(line) {
                    let (start, end, opens) = (offset + at, offset + at + tag.len(), !tag.starts_with("</"));
                    if is_reasoning(&found) || !is_mentioned(&line[..at], &line[at + tag.len()..]) {
                        found.push(Tag { start, end, opens });
                    }
                    // A fence may start right after the tag, as the first thing in the reply.
                    fence = fence_of(&line[at + tag.len()..]).filter(|_| !opens);
                }
            }
        }
        offset += line.len();
    }
    found
}

/// The backticks or tildes with which the line starts a code block.
fn fence_of(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !rest.contains('`')).then_some(fence)
}

/// Each tag in the line and its place, but for those in a code span.
fn outside_backticks(line: &str) -> Vec<(usize, &'static str)> {
    let (mut found, mut at) = (Vec::new(), 0);
    // The length of the backticks that opened a span, and how many tags came before it. A span that never closes is
    // no span, so tags are dropped only once it does.
    let mut span = None;
    while let Some(next) = line[at..].find(['`', '<']) {
        at += next;
        let ticks = line[at..].bytes().take_while(|byte| *byte == b'`').count();
        match span {
            _ if ticks == 0 => {
                found.extend(TAGS.iter().find(|tag| line[at..].starts_with(**tag)).map(|tag| (at, *tag)))
            }
            None => span = Some((ticks, found.len())),
            Some((length, before)) if length == ticks => {
                found.truncate(before);
                span = None;
            }
            Some(_) => {}
        }
        at += ticks.max(1);
    }
    found
}

/// Whether a sentence runs through the tag, as in "it strips the <think> tag".
fn is_mentioned(before: &str, after: &str) -> bool {
    let follows_a_word = before.ends_with([' ', '"', '\'', '(', '/'])
        && before.trim_end().ends_with(|last: char| !matches!(last, '.' | '!' | '?' | '>'));
    let goes_on = after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_lowercase))
        || after.starts_with(['"', '\'', ')', ',', '.', '/']);
    follows_a_word && goes_on
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PIECES: &[&str] =
        &["<think>", "</think>", "<thinking>", "</thinking>", "`", "```\n", "~~~\n", "\n", " ", "é", "a."];

    fn reply(text: &str) -> String {
        split(Voice::Reply, text).into_iter().filter(|piece| piece.0 == Voice::Reply).map(|piece| piece.1).collect()
    }

    fn untagged(text: &str) -> String {
        TAGS.iter().fold(text.to_owned(), |text, tag| text.replace(tag, ""))
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_tags_are_lost(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..14)) {
            let text = pieces.concat();
            let rebuilt: String = split(Voice::Reply, &text).into_iter().map(|piece| piece.1).collect();
            prop_assert_eq!(untagged(&rebuilt), untagged(&text));
        }

        #[test]
        fn no_reasoning_hides_the_reply(pieces in prop::collection::vec(prop::sample::select(&PIECES[4..]), 0..14)) {
            prop_assert_eq!(reply(&format!("<think>{}</think>\nDone.", pieces.concat())), "\nDone.");
        }

        #[test]
        fn a_tag_in_code_is_text(
            tag in prop::sample::select(TAGS),
            code in prop::sample::select(vec!["`#`", "``a ` #``", "\n```xml\n#\n```\n", "\n~~~\n```\n#\n~~~\n"]),
        ) {
            let text = format!("Before. {} After.", code.replace('#', tag));
            prop_assert_eq!(reply(&text), text);
        }
    }
}
