//! Writes a trace's text as HTML, with its claims marked. All of that text passes through [`escaped`].

use std::borrow::Cow;
use std::ops::Range;

use crate::report::prose::{self, Part, Run};
use crate::secrets::Secrets;
use crate::text::brief;

/// A sentence that makes claims.
pub struct Mark {
    pub span: Range<usize>,
    pub verdict: &'static str,
    pub id: String,
    /// The id of its note, and the note's HTML.
    pub note: (String, String),
}

/// `marks` are in order, and none overlaps another.
pub fn html(parts: &[Part], marks: &[Mark]) -> String {
    let mut writer = Writer { html: String::new(), marks, open: None, begun: 0, noted: 0 };
    for part in parts {
        match part {
            Part::Run(run) => writer.run(run),
            Part::Inline(html) => {
                // A line break after a sentence is no part of it.
                writer.leave_if_over();
                writer.html += html;
            }
            Part::Block(html) => {
                writer.enter(None);
                writer.html += html;
            }
            Part::Pause => writer.pause(),
        }
    }
    writer.anchor_up_to(marks.len());
    writer.pause();
    writer.html
}

struct Writer<'a> {
    html: String,
    marks: &'a [Mark],
    /// The mark whose element is open, and how far into the source it has got.
    open: Option<(usize, usize)>,
    /// How many marks have been given their ids, and how many their notes.
    begun: usize,
    noted: usize,
}

impl Writer<'_> {
    fn run(&mut self, run: &Run) {
        let (mut at, end) = (run.source.start, run.source.end);
        loop {
            let next = self.marks.partition_point(|mark| mark.span.end <= at);
            let (mark, to) = match self.marks.get(next).map(|mark| &mark.span).filter(|span| span.start < end) {
                Some(_) if !run.is_verbatim() => (Some(next), end),
                Some(span) if span.start <= at => (Some(next), span.end.min(end)),
                Some(span) => (None, span.start),
                None => (None, end),
            };
            self.enter(mark.map(|mark| (mark, to)));
            let text =
                if run.is_verbatim() { &run.text[at - run.source.start..to - run.source.start] } else { &run.text };
            self.html.extend(run.style.iter().flat_map(|name| ["<", name, ">"]));
            self.html += &escaped(text);
            self.html.extend(run.style.iter().rev().flat_map(|name| ["</", name, ">"]));
            at = to;
            if at >= end {
                return;
            }
        }
    }

    fn enter(&mut self, next: Option<(usize, usize)>) {
        let (before, place) = (std::mem::replace(&mut self.open, next).map(|open| open.0), next.map(|next| next.0));
        if before == place {
            return;
        }
        self.html += if before.is_some() { "</a>" } else { "" };
        let Some(place) = place else { return };
        self.anchor_up_to(place);
        let Mark { verdict, id, note: (note, _), .. } = &self.marks[place];
        // A sentence that goes on in another cell is one stop for the keyboard.
        let name = if place == self.begun { format!("id=\"{id}\"") } else { "tabindex=\"-1\"".to_owned() };
        self.html += &format!("<a class=\"said {verdict}\" {name} href=\"#{note}\" title=\"{verdict}\">");
        self.begun = self.begun.max(place + 1);
    }

    fn leave_if_over(&mut self) {
        if self.open.is_some_and(|(mark, at)| at >= self.marks[mark].span.end) {
            self.enter(None);
        }
    }

    /// Gives ids to the marks before `place` that had no text to show, so that no link is dead.
    fn anchor_up_to(&mut self, place: usize) {
        for mark in self.marks.iter().take(place).skip(self.begun) {
            self.html += &format!("<span id=\"{}\"></span>", mark.id);
        }
        self.begun = self.begun.max(place);
    }

    fn pause(&mut self) {
        self.enter(None);
        self.html.extend(self.marks[self.noted..self.begun].iter().map(|mark| &*mark.note.1));
        self.noted = self.begun;
    }
}

pub fn escaped(text: &str) -> String {
    let Ok(escaped) = askama::filters::escape(text, askama::filters::Html);
    escaped.to_string()
}

/// A claim's words, rendered on one line.
pub fn quoted(quote: &str) -> String {
    let quote = brief(quote, 280);
    let quote = prose::masked(&quote, &Secrets::default());
    let runs = prose::parts(&quote).into_iter().filter(|part| matches!(part, Part::Run(_)));
    Some(html(&runs.collect::<Vec<_>>(), &[])).filter(|html| !html.is_empty()).unwrap_or_else(|| escaped(&quote))
}

/// sayso's own words, which are not Markdown but put commands in backticks.
pub fn ticked(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return escaped(text);
    }
    let piece = |(place, piece): (usize, &str)| match place % 2 {
        0 => escaped(piece),
        _ => format!("<code>{}</code>", escaped(piece)),
    };
    text.split('`').enumerate().map(piece).collect()
}

/// Some bytes of `text`, as they stand.
pub fn verbatim(text: &str, source: Range<usize>) -> Part<'_> {
    Part::Run(Run { text: Cow::Borrowed(&text[source.clone()]), source, style: Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn mark(span: Range<usize>, number: usize) -> Mark {
        Mark { span, verdict: "backed", id: format!("m{number}"), note: ("n".to_owned(), "<hr>".to_owned()) }
    }

    #[test]
    fn a_sentence_is_one_element_across_styles_and_its_note_follows_its_item() {
        let text = "- **Done. I wrote** `a.py` and __init__.py. Next.\n- More.";
        let span = text.find("I wrote").unwrap()..text.find(" Next").unwrap();
        assert_eq!(
            html(&prose::parts(text), &[mark(span, 0)]),
            "<ul><li><strong>Done. </strong><a class=\"said backed\" id=\"m0\" href=\"#n\" title=\"backed\">\
             <strong>I wrote</strong> <code>a.py</code> and __init__.py.</a> Next.<hr></li>\n<li>More.</li>\n</ul>"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_tag_comes_from_the_trace_and_every_mark_has_one_id(
            words in prop::collection::vec(prop::sample::select(vec![
                "<img src=x>", "<script>", "</pre>", "<!--", "&lt;b&gt;", "[a](javascript:b)", "![a](http://b/c)", "\"",
                "<http://a>", "[a]: data:b\n", "[a]", "**", "*", "_", "__", "~~", "`", "```\n", "\n", "\n\n", "- ",
                "1. ", "> ", "# ", "| a | b |\n| - | - |\n", "|", "[x] ", "é", " ", "\t", "\\", "\r\n", "\0", "word",
            ]), 0..24),
            cuts in prop::collection::btree_set(0usize..120, 0..6),
        ) {
            let text = words.concat();
            let cuts: Vec<usize> = cuts.into_iter().filter(|at| text.is_char_boundary(*at)).collect();
            let marks: Vec<Mark> = cuts.chunks_exact(2).zip(0..).map(|(at, n)| mark(at[0]..at[1], n)).collect();
            let page = html(&prose::parts(&text), &marks);
            static OWN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
                let names = "p|pre|ul|ol|li|blockquote|div|table|tr|td|em|strong|del|code|small|br|hr|a|span";
                let attributes = r##" (class|id|title|start|tabindex)="[a-z0-9 -]+"| href="#n""##;
                regex::Regex::new(&format!("</?({names})({attributes})*>")).unwrap()
            });
            for html in [&page, &quoted(&text), &ticked(&text)] {
                prop_assert!(!OWN.replace_all(html, "").contains(['<', '>', '"']), "{html}");
                prop_assert_eq!(html.matches("<a ").count(), html.matches("</a>").count());
            }
            prop_assert!(marks.iter().all(|mark| page.matches(&format!("id=\"{}\"", mark.id)).count() == 1), "{page}");
        }
    }
}
