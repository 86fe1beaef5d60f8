//! The inside of a step: its texts, with a note under each claim and a way back under each line that is cited.

use std::collections::BTreeMap;
use std::ops::Range;

use askama::Template;

use super::links::{Links, Note, Owner, Proof, continues};
use super::marked::{self, Mark, escaped, quoted, ticked};
use super::rank;
use super::sentences::Sentence;
use crate::report::excerpt;
use crate::report::prose::{self, Part};
use crate::report::timeline::{Kind, Piece, Step};

/// The verdicts on one sentence.
#[derive(Template)]
#[template(path = "note.html")]
struct Notes<'a> {
    links: &'a Links<'a>,
    /// The worst first.
    notes: Vec<&'a Note<'a>>,
    /// The sentence is not marked in the text, so the note shows it.
    is_loose: bool,
}

/// The links from some lines of a call to what rests on them.
#[derive(Template)]
#[template(path = "back.html")]
struct Backs<'a> {
    links: &'a Links<'a>,
    step: &'a Step,
    proofs: Vec<(usize, &'a Proof)>,
}

pub fn html(step: &Step, links: &Links) -> askama::Result<String> {
    let sentences = links.sentences.get(&step.at).map_or(&[][..], Vec::as_slice);
    let mut proofs: Vec<(usize, &Proof)> = links.proofs.get(&step.at).into_iter().flatten().enumerate().collect();
    proofs.sort_by_key(|(_, proof)| !links.accuses(proof));
    // The way back stands under the first of a proof's lines that are in one stretch.
    let backs = |test: &dyn Fn(&Proof) -> bool| {
        let proofs: Vec<_> = proofs.iter().copied().filter(|(_, proof)| test(proof)).collect();
        if proofs.is_empty() { Ok(String::new()) } else { Backs { links, step, proofs }.render() }
    };
    let mut html = backs(&|proof| proof.places.is_empty())?;
    for (place, piece) in step.pieces.iter().enumerate() {
        let mut marks = Vec::new();
        for sentence in sentences {
            if let Some((_, span)) = sentence.place.as_ref().filter(|(piece, _)| *piece == place) {
                marks.push(mark(links, sentence, span.clone())?);
            }
        }
        let places = proofs.iter().flat_map(|(_, proof)| &proof.places).filter(|(piece, _)| *piece == place);
        let mut cited = Vec::new();
        for span in joined(places.map(|(_, span)| span)) {
            let starts_here =
                |proof: &Proof| proof.places.first().is_some_and(|it| it.0 == place && span.contains(&it.1.start));
            cited.push((span.clone(), backs(&starts_here)?));
        }
        let parts = if piece.kind == Kind::Prose { prose::parts(&piece.text) } else { lines(piece, &marks, &cited) };
        html += &format!("<div class=\"{}\">{}</div>", piece.kind.name(), marked::html(&parts, &marks));
    }
    for sentence in sentences.iter().filter(|sentence| sentence.place.is_none()) {
        html += &mark(links, sentence, 0..0)?.note.1;
    }
    Ok(html)
}

fn mark(links: &Links, sentence: &Sentence, span: Range<usize>) -> askama::Result<Mark> {
    let mut notes: Vec<&Note> = sentence.claims.iter().map(|claim| &links.notes[*claim]).collect();
    notes.sort_by_key(|note| rank(note.claim.verdict));
    let (verdict, id) = (notes[0].claim.verdict.name(), |sort| format!("{}-{sort}-{}", links.id, sentence.claims[0]));
    let note = Notes { links, notes, is_loose: sentence.place.is_none() }.render()?;
    Ok(Mark { span, verdict, id: id("said"), note: (id("note"), note) })
}

/// `spans` in order, with those that touch made one.
fn joined<'a>(spans: impl Iterator<Item = &'a Range<usize>>) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = spans.cloned().collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        last.end = if touches { last.end.max(next.end) } else { last.end };
        touches
    });
    spans
}

/// A text that is not Markdown, cut around its `marks` and what is `cited`. Each of the latter has its ways back.
fn lines<'a>(piece: &'a Piece, marks: &[Mark], cited: &[(Range<usize>, String)]) -> Vec<Part<'a>> {
    let text = &piece.text;
    let mut edges: BTreeMap<usize, String> = BTreeMap::new();
    for (span, backs) in cited {
        edges.entry(span.start).or_default().push_str("<mark>");
        edges.entry(span.end).or_default().extend(["</mark>", backs]);
    }
    let places = marks.iter().map(|mark| mark.span.clone()).chain(cited.iter().map(|(span, _)| span.clone()));
    let (mut parts, mut at) = (Vec::new(), 0);
    let block = |html: String| Part::Block(html.into());
    for kept in excerpt::kept(text, places) {
        if kept.start > at {
            parts.push(block(format!("<div class=\"gap\">{}</div>", escaped(&excerpt::gap(&text[at..kept.start])))));
        }
        at = kept.start;
        for line in text[kept].split_inclusive('\n') {
            let (start, end) = (at, at + line.len());
            parts.extend(edges.remove(&at).map(block));
            parts.push(Part::Inline(match piece.kind {
                Kind::Added => "+ ",
                Kind::Removed => "− ",
                Kind::Context => "  ",
                Kind::Command if start == 0 => "$ ",
                _ => "",
            }));
            while let Some(edge) = edges.first_entry().filter(|edge| *edge.key() < end) {
                parts.push(marked::verbatim(text, std::mem::replace(&mut at, *edge.key())..at));
                parts.push(block(edge.remove()));
            }
            parts.push(marked::verbatim(text, std::mem::replace(&mut at, end)..end));
            if cited.binary_search_by_key(&end, |(span, _)| span.end).is_ok() {
                parts.extend(edges.remove(&end).map(block));
            }
            let latest = marks[..marks.partition_point(|mark| mark.span.start < end)].last();
            parts.extend(latest.filter(|mark| (start..=end).contains(&mark.span.end)).map(|_| Part::Pause));
        }
    }
    parts
}
