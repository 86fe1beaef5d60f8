//! A trace's Markdown as a page shows it: runs of text that know their source, between tags that are sayso's own.
//!
//! Nothing from the trace becomes a tag or an attribute. Raw HTML is text, and so is the address of a link or an image.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::secrets::{MASK, Secrets};

pub enum Part<'a> {
    Run(Run<'a>),
    /// HTML that may stand within a sentence.
    Inline(&'static str),
    /// HTML that no sentence reaches across.
    Block(Cow<'static, str>),
    /// A place for notes on the sentences above.
    Pause,
}

/// Text of one style. Styles are not nested, so that one element can enclose a sentence wherever it starts and ends.
pub struct Run<'a> {
    pub text: Cow<'a, str>,
    pub source: Range<usize>,
    /// The names of the elements around it.
    pub style: Vec<&'static str>,
}

impl Run<'_> {
    /// Whether it stands in the source byte for byte, as an entity does not.
    pub fn is_verbatim(&self) -> bool {
        matches!(self.text, Cow::Borrowed(text) if text.len() == self.source.len())
    }
}

struct Reader<'a> {
    source: &'a str,
    parts: Vec<Part<'a>>,
    style: Vec<&'static str>,
    /// The address of each open link, unless its text is that address.
    links: Vec<Option<String>>,
    /// Where the latest run ended.
    done: usize,
}

pub fn parts(source: &str) -> Vec<Part<'_>> {
    let mut reader = Reader { source, parts: Vec::new(), style: Vec::new(), links: Vec::new(), done: 0 };
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    for (event, span) in Parser::new_ext(source, options).into_offset_iter() {
        match event {
            Event::Start(tag) => reader.start(tag, span),
            Event::End(tag) => reader.end(tag, span),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => reader.text(&text, span, None),
            Event::Code(text) => reader.text(&text, span, Some("code")),
            // Agents write for a chat, which keeps each line break.
            Event::SoftBreak | Event::HardBreak => reader.parts.push(Part::Inline("<br>\n")),
            Event::TaskListMarker(is_ticked) => {
                reader.parts.push(Part::Inline(if is_ticked { "☑ " } else { "☐ " }))
            }
            Event::Rule => reader.block("<hr>"),
            _ => {}
        }
    }
    reader.parts
}

impl Reader<'_> {
    fn block(&mut self, html: impl Into<Cow<'static, str>>) {
        self.parts.push(Part::Block(html.into()));
    }

    fn text(&mut self, text: &str, span: Range<usize>, style: Option<&'static str>) {
        let (text, source) = match self.source[span.clone()].find(text).map(|at| span.start + at) {
            Some(start) => (Cow::Borrowed(&self.source[start..start + text.len()]), start..start + text.len()),
            None => (Cow::Owned(text.to_owned()), span),
        };
        self.done = source.end;
        // Emphasis can be nested without end, and shows no more for it.
        let style = self.style.iter().copied().take(3).chain(style).collect();
        self.parts.push(Part::Run(Run { text, source, style }));
    }

    /// The underscores that `tag` is written with. They are kept, since `__init__.py` is a name and not bold type.
    fn underscores(&self, tag: TagEnd, span: &Range<usize>) -> Option<&'static str> {
        let marks = match tag {
            TagEnd::Strong => "__",
            TagEnd::Emphasis => "_",
            _ => return None,
        };
        self.source[span.clone()].starts_with(marks).then_some(marks)
    }

    fn start(&mut self, tag: Tag, span: Range<usize>) {
        if let Some(marks) = self.underscores(tag.to_end(), &span) {
            return self.text(marks, span, None);
        }
        match tag {
            Tag::Paragraph => self.block("<p>"),
            // A reply's headings are no part of the page's outline.
            Tag::Heading { .. } => self.block("<p class=\"heading\">"),
            Tag::BlockQuote(_) => self.block("<blockquote>"),
            Tag::CodeBlock(_) | Tag::HtmlBlock => self.block("<pre>\n"),
            Tag::List(first) => {
                self.parts.push(Part::Pause);
                self.block(first.map_or("<ul>".to_owned(), |first| format!("<ol start=\"{first}\">")));
            }
            Tag::Item => self.block("<li>"),
            Tag::Table(_) => self.block("<div class=\"table\"><table>"),
            Tag::TableHead => self.block("<tr class=\"heading\">"),
            Tag::TableRow => self.block("<tr>"),
            Tag::TableCell => self.block("<td>"),
            Tag::Emphasis => self.style.push("em"),
            Tag::Strong => self.style.push("strong"),
            Tag::Strikethrough => self.style.push("del"),
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                let is_shown = matches!(link_type, LinkType::Autolink | LinkType::Email)
                    || self.source[span].starts_with(&format!("[{dest_url}]"));
                self.links.push((!is_shown).then(|| dest_url.to_string()));
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, span: Range<usize>) {
        if let Some(marks) = self.underscores(tag, &span) {
            return self.text(marks, self.source.floor_char_boundary(span.end - marks.len())..span.end, None);
        }
        let block = |html: &'static str| Part::Block(html.into());
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) => self.parts.extend([block("</p>\n"), Part::Pause]),
            TagEnd::BlockQuote(_) => self.block("</blockquote>"),
            TagEnd::CodeBlock | TagEnd::HtmlBlock => self.parts.extend([block("</pre>\n"), Part::Pause]),
            TagEnd::List(is_numbered) => self.block(if is_numbered { "</ol>" } else { "</ul>" }),
            TagEnd::Item => self.parts.extend([Part::Pause, block("</li>\n")]),
            TagEnd::Table => self.parts.extend([block("</table></div>\n"), Part::Pause]),
            TagEnd::TableHead | TagEnd::TableRow => self.block("</tr>\n"),
            TagEnd::TableCell => self.block("</td>"),
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => drop(self.style.pop()),
            TagEnd::Link | TagEnd::Image => {
                if let Some(address) = self.links.pop().flatten() {
                    self.text(&format!(" ({address})"), self.done.clamp(span.start, span.end)..span.end, Some("small"));
                }
            }
            _ => {}
        }
    }
}

/// `source` without the secrets that only show once it is rendered, as when `\_` or `**` stands in one.
pub fn masked<'a>(source: &'a str, secrets: &Secrets) -> Cow<'a, str> {
    let (parts, mut shown, mut runs) = (parts(source), String::new(), Vec::new());
    for part in &parts {
        match part {
            Part::Run(run) => {
                runs.push((shown.len()..shown.len() + run.text.len(), run));
                shown += &run.text;
            }
            _ => shown.push('\n'),
        }
    }
    let mut found = Vec::new();
    secrets.replace(&shown, |secret| {
        let start = super::offset(&shown, secret);
        found.extend((!MASK.contains(secret)).then_some(start..start + secret.len()));
        String::new()
    });
    if found.is_empty() {
        return Cow::Borrowed(source);
    }
    let (mut masked, mut done) = (String::new(), 0);
    for secret in found {
        let first = runs.partition_point(|(span, _)| span.end <= secret.start);
        for (place, (span, run)) in runs[first..].iter().take_while(|(span, _)| span.start < secret.end).enumerate() {
            let in_source = |at: usize| run.source.start + at.clamp(span.start, span.end) - span.start;
            let hidden =
                if run.is_verbatim() { in_source(secret.start)..in_source(secret.end) } else { run.source.clone() };
            masked.extend([&source[done..hidden.start.max(done)], if place == 0 { MASK } else { "" }]);
            done = done.max(hidden.end);
        }
    }
    Cow::Owned(masked + &source[done..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn rendering_joins_no_secret(
            joint in prop::sample::select(vec!["7\\_t", "7&#95;t", "**7_t**", "7`_`t", "7&lowbar;t"]),
            around in prop::sample::select(vec!["Use {}.", "- é {}", "| a |\n| - |\n| {} |", "> **a** {}", "# {}"]),
        ) {
            let mut session = crate::session::Session::default();
            session.push(None, crate::session::What::Notice("DEPLOY_TOKEN=plum7_tiger42\n".to_owned()));
            let source = around.replace("{}", &format!("plum{joint}iger42"));
            let masked = masked(&source, &Secrets::of(&session));
            prop_assert!(masked.contains(MASK) && !masked.contains("plum") && !masked.contains("iger"), "{masked}");
        }
    }
}
