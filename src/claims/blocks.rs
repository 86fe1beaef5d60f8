//! The blocks of a Markdown text, each with the block that introduces it.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Paragraph,
    Heading,
    /// A list item, with the state of its checkbox if it has one.
    Item(Option<bool>),
    /// An item of a numbered list.
    Step,
    /// A ticked item of the agent's todo list.
    Todo,
    /// The head of a table.
    Columns,
    Row,
    Code,
    Quotation,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub shape: Shape,
    pub span: Range<usize>,
    /// The parent item, lead-in or heading, by its place among the blocks.
    pub lead: Option<usize>,
}

#[derive(Default)]
struct Outline {
    blocks: Vec<Block>,
    /// The open headings, with their levels.
    headings: Vec<(usize, usize)>,
    /// What introduces each open list or table.
    leads: Vec<Option<usize>>,
    /// The block that text is being added to.
    open: Option<usize>,
    /// The shape of the next block.
    next: Option<Shape>,
    quotations: usize,
}

pub fn blocks(text: &str) -> Vec<Block> {
    let mut outline = Outline::default();
    for (event, span) in Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) if outline.leads.is_empty() => {
                outline.headings.retain(|(open, _)| *open < level as usize);
                outline.begin(Shape::Heading, span.end..span.start);
                outline.headings.push((level as usize, outline.blocks.len() - 1));
            }
            Event::Start(Tag::List(_) | Tag::Table(_)) => {
                outline.leads.push(outline.introduction(text));
                outline.open = None;
            }
            Event::End(TagEnd::List(_) | TagEnd::Table) => {
                outline.leads.pop();
                (outline.open, outline.next) = (None, None);
            }
            Event::Start(Tag::Item) => {
                let is_numbered = text[span].trim_start().starts_with(|c: char| c.is_ascii_digit());
                (outline.open, outline.next) = (None, Some(if is_numbered { Shape::Step } else { Shape::Item(None) }));
            }
            Event::TaskListMarker(ticked) => outline.next = Some(Shape::Item(Some(ticked))),
            Event::Start(Tag::TableHead) => outline.begin(Shape::Columns, span),
            Event::End(TagEnd::TableHead) => outline.leads.last_mut().into_iter().for_each(|lead| *lead = outline.open),
            Event::Start(Tag::TableRow) => outline.begin(Shape::Row, span),
            Event::Start(Tag::CodeBlock(_)) => {
                let lead = outline.introduction(text);
                outline.begin(Shape::Code, span);
                outline.blocks.last_mut().into_iter().for_each(|block| block.lead = lead);
            }
            Event::Start(Tag::BlockQuote(_)) => outline.quotations += 1,
            Event::End(TagEnd::BlockQuote(_)) => outline.quotations -= 1,
            Event::End(
                TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Item | TagEnd::HtmlBlock,
            ) => outline.open = None,
            Event::Rule => outline.headings.clear(),
            Event::Text(_)
            | Event::Code(_)
            | Event::Html(_)
            | Event::InlineHtml(_)
            | Event::Start(Tag::Strong | Tag::Emphasis | Tag::Link { .. }) => outline.extend(span),
            _ => {}
        }
    }
    outline.blocks.iter_mut().for_each(|block| block.span.start = block.span.start.min(block.span.end));
    // A lone path or command after "I saved it to:" is a list of one.
    for at in 1..outline.blocks.len() {
        let [lead, block] = [at - 1, at].map(|at| {
            Some(&outline.blocks[at])
                .filter(|block| block.shape == Shape::Paragraph)
                .map_or("", |block| text[block.span.clone()].trim_matches(['*', ' ']))
        });
        if lead.ends_with(':') && block.starts_with('`') && block.ends_with('`') && block.matches('`').count() == 2 {
            (outline.blocks[at].shape, outline.blocks[at].lead) = (Shape::Item(None), Some(at - 1));
        }
    }
    outline.blocks
}

impl Outline {
    fn begin(&mut self, shape: Shape, span: Range<usize>) {
        let lead = self.leads.last().copied().unwrap_or(self.headings.last().map(|(_, block)| *block));
        self.open = Some(self.blocks.len());
        self.blocks.push(Block { shape: if self.quotations > 0 { Shape::Quotation } else { shape }, span, lead });
    }

    fn extend(&mut self, span: Range<usize>) {
        match self.open {
            Some(open) => {
                let known = &mut self.blocks[open].span;
                *known = known.start.min(span.start)..known.end.max(span.end);
            }
            None => {
                let shape = self.next.take().unwrap_or(Shape::Paragraph);
                self.begin(shape, span);
            }
        }
    }

    /// What introduces a list, table or code block that starts here.
    fn introduction(&self, text: &str) -> Option<usize> {
        let introduces = |block: &Block| {
            let source = text.get(block.span.clone()).unwrap_or_default().trim();
            let labels = source.trim_end_matches(['*', '_']).ends_with([':', '：'])
                || (source.len() < 120 && !source.ends_with(['.', '!']));
            !self.leads.is_empty() && matches!(block.shape, Shape::Item(_) | Shape::Step)
                || (block.shape == Shape::Paragraph && labels)
        };
        let last = self.blocks.last().filter(|block| introduces(block)).map(|_| self.blocks.len() - 1);
        last.or(self.leads.last().copied().flatten()).or(self.headings.last().map(|(_, block)| *block))
    }
}
