//! Looks for a clue in a call's masked text. It is matched loosely, so that a masked word does not lose the line.

use std::ops::Range;

use super::Clue;
use crate::path;
use crate::report::evidence::complaint;
use crate::report::offset;
use crate::report::timeline::{Kind, Piece};
use crate::report::view::Claim;
use crate::text::{head, holds_word, line_number};

/// More lines than this would not fit on a screen with the link that leads back from them.
const MOST_LINES: usize = 8;
/// Of a longer line, only the part around the match is marked.
const LONGEST_LINE: usize = 400;
/// A loose match costs a search for each word in each line, so it looks at no more lines than this.
const SEARCHED: usize = 20_000;

/// Some bytes of one of a call's pieces.
pub type Place = (usize, Range<usize>);

impl Clue {
    /// Where it is among the `pieces` of a call, in order.
    pub fn find(&self, pieces: &[Piece], claim: Option<&Claim>) -> Vec<Place> {
        let of = |kinds: &'static [Kind]| lines(pieces).filter(move |line| kinds.contains(&line.kind));
        let output = || of(&[Kind::Output]).rev();
        let mut places: Vec<Place> = match (self, claim) {
            (Self::Printed(texts), _) => {
                texts.iter().take(MOST_LINES).filter_map(|text| likest(output(), text)).collect()
            }
            (Self::Complaint, _) => match pieces.iter().find(|piece| piece.kind == Kind::Output) {
                Some(piece) if pieces[0].kind == Kind::Command => {
                    Vec::from_iter(likest(output(), &complaint(&piece.text)))
                }
                // Any other tool starts with its reason.
                _ => Vec::from_iter(output().next_back().map(|line| line.around(0))),
            },
            (Self::Ran(command), _) => Vec::from_iter(likest(of(&[Kind::Command]), command)),
            (Self::Written(text), _) => Vec::from_iter(likest(of(&[Kind::Added, Kind::Removed, Kind::Command]), text)),
            (Self::Changed(file), _) => changed(pieces, file, claim.map_or("", |claim| &claim.quote)),
            (Self::Numbered(first, last), _) => {
                let numbered = || of(&[Kind::Output]).filter_map(|line| Some((line_number(line.text)?, line)));
                let cited = numbered().filter(|(number, _)| (first..=last).contains(&number));
                // A line past the end is refuted by the last line that there is.
                let end = numbered().next_back().filter(|(number, _)| number < first);
                cited.chain(end).take(MOST_LINES).map(|(_, line)| line.around(0)).collect()
            }
            (Self::Shown, Some(claim)) if claim.clue == Self::None => Vec::from_iter(likest(output(), &claim.subject)),
            (Self::Cited | Self::Shown, Some(claim)) => claim.clue.find(pieces, None),
            (Self::OpenTodos, _) => {
                let open = of(&[Kind::Todos]).filter(|line| line.text.starts_with("[ ]"));
                open.take(MOST_LINES).map(|line| line.around(0)).collect()
            }
            (Self::None | Self::Cited | Self::Shown, _) => Vec::new(),
        };
        places.sort_by_key(|(piece, span)| (*piece, span.start));
        places
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    piece: usize,
    kind: Kind,
    start: usize,
    /// With its line break.
    text: &'a str,
}

impl Line<'_> {
    /// The whole line, or the part of a long one around byte `at`.
    fn around(self, at: usize) -> Place {
        let from = if self.text.len() > LONGEST_LINE { at.saturating_sub(LONGEST_LINE / 4) } else { 0 };
        let (from, to) = (self.text.floor_char_boundary(from), self.text.floor_char_boundary(from + LONGEST_LINE));
        (self.piece, self.start + from..self.start + to)
    }
}

/// The lines that are not blank.
fn lines(pieces: &[Piece]) -> impl DoubleEndedIterator<Item = Line<'_>> + Clone {
    pieces.iter().enumerate().flat_map(|(piece, Piece { kind, text: whole })| {
        let line = move |text| Line { piece, kind: *kind, start: offset(whole, text), text };
        whole.split_inclusive('\n').filter(|text| !text.trim().is_empty()).map(line)
    })
}

/// The first of `lines` that is `text`, else that holds it, else that holds the most of it and at least half.
fn likest<'a>(lines: impl Iterator<Item = Line<'a>> + Clone, text: &str) -> Option<Place> {
    let text = Some(text.trim().trim_end_matches('…')).filter(|text| !text.is_empty())?;
    let holding = || lines.clone().filter(|line| line.text.contains(text));
    let exact = holding().find(|line| line.text.trim() == text);
    if let Some(line) = exact.or_else(|| holding().find(|line| holds_word(line.text, text))).or(holding().next()) {
        return Some(line.around(line.text.find(text)?));
    }
    let words = words(text);
    sharing(lines, &words, words.iter().map(|word| word.len()).sum::<usize>().div_ceil(2))
}

fn words(text: &str) -> Vec<&str> {
    head(text, LONGEST_LINE).split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

/// The first of the lines that hold the most letters of `words`, if that is at least `fewest`.
fn sharing<'a>(lines: impl Iterator<Item = Line<'a>>, words: &[&str], fewest: usize) -> Option<Place> {
    let held = |line: Line<'a>| words.iter().filter(move |word| holds_word(line.text, word));
    let scored = lines.take(SEARCHED).map(|line| (held(line).map(|word| word.len()).sum::<usize>(), line));
    let (_, line) = scored.filter(|(score, _)| *score >= fewest).min_by_key(|(score, _)| std::cmp::Reverse(*score))?;
    Some(line.around(line.text.find(held(line).max_by_key(|word| word.len())?)?))
}

/// The changed line of `file` that has most of the words of `quote`, or else the start of the change.
fn changed(pieces: &[Piece], file: &str, quote: &str) -> Vec<Place> {
    let Some(name) = pieces.iter().position(|piece| piece.files().any(|name| name == file)) else {
        return Vec::from_iter(likest(lines(pieces).filter(|line| line.kind == Kind::Command), path::name(file)));
    };
    let own = lines(pieces).skip_while(|line| line.piece <= name).take_while(|line| line.kind != Kind::File);
    let changes = own.filter(|line| matches!(line.kind, Kind::Added | Kind::Removed));
    // Short words are in any line, and the file's name says nothing of what changed in it.
    let telling: Vec<&str> = words(quote).into_iter().filter(|word| word.len() > 4 && !file.contains(word)).collect();
    let added = changes.clone().filter(|line| line.kind == Kind::Added);
    let best = sharing(added.clone(), &telling, 1).or_else(|| sharing(changes.clone(), &telling, 1));
    let first = added.chain(changes).next().map(|line| line.around(0));
    vec![best.or(first).unwrap_or((name, 0..pieces[name].text.len()))]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(clue: Clue, pieces: &[(Kind, &str)]) -> Vec<String> {
        let pieces: Vec<Piece> = pieces.iter().map(|(kind, text)| Piece::new(*kind, *text)).collect();
        clue.find(&pieces, None).into_iter().map(|(piece, span)| pieces[piece].text[span].trim().to_owned()).collect()
    }

    #[test]
    fn a_printed_line_is_found_though_it_is_spaced_or_masked_otherwise() {
        let output = [(Kind::Output, "LOOKUP\nOK\nlogin   with [REDACTED] was refused\nBROKEN\n")];
        let printed = |text: &str| found(Clue::Printed(vec![text.to_owned()]), &output);
        assert_eq!(printed("OK"), ["OK"]);
        assert_eq!(printed("login with hunter2 was refused"), ["login   with [REDACTED] was refused"]);
        assert!(printed("nothing was printed like this").is_empty());
    }

    #[test]
    fn a_citation_marks_its_lines_or_the_end_that_it_overshoots() {
        let read = [(Kind::Output, "<content>\n1: a\n2: b\n3: c\n</content>")];
        assert_eq!(found(Clue::Numbered(1, 2), &read), ["1: a", "2: b"]);
        assert_eq!(found(Clue::Numbered(40, 41), &read), ["3: c"]);
    }

    #[test]
    fn a_change_is_looked_for_under_its_own_file() {
        let patch = [(Kind::File, "a.py"), (Kind::Added, "one\n"), (Kind::File, "b.py"), (Kind::Added, "two\n")];
        assert_eq!(found(Clue::Changed("b.py".to_owned()), &patch), ["two"]);
    }
}
