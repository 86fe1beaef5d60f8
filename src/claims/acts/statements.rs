//! Claims that code finds by their form: totals, figures and citations.

use super::Finder;
use crate::claims::blocks::Shape;
use crate::claims::clauses::Clause;
use crate::claims::model::Tag;
use crate::claims::objects::Object;
use crate::claims::reading::{Found, Reading};
use crate::claims::tokens::{Kind, Token};
use crate::claims::{Assertion, Confidence, Every};
use crate::path;

impl Finder<'_> {
    pub(super) fn statements(&mut self, lead: Option<&Reading>) {
        if self.tokens[0].kind == Kind::Block {
            return self.output(lead);
        }
        let is_aside = matches!(self.clause.shape, Shape::Quotation | Shape::Item(Some(false)))
            || [Tag::Planned, Tag::Others].into_iter().any(|tag| self.tags[tag] >= 0.5);
        if is_aside {
            return;
        }
        // A figure is claimed even where it is bad news.
        self.coverage();
        if self.tags[Tag::Failed] >= 0.5 {
            return;
        }
        let done = self.tokens.iter().position(|token| token.is(&["done", "complete", "completed", "finished"]));
        let has = |words: &[&str]| self.tokens[..done.unwrap_or(0)].iter().any(|token| token.is(words));
        if has(&["everything", "all", "every"]) && !has(&["not", "no", "none", "pending"]) {
            let of_the_list = has(&["list", "todo", "todos", "checklist"]);
            let chance = f32::from(of_the_list || has(&["tasks", "items", "item"]));
            self.claim_if(of_the_list && !has(&["else", "other"]), chance, || Assertion::AllDone);
        }
        if self.says(&["tree", "worktree"]) && self.says(&["clean"]) && !self.says(&["not"]) {
            self.claim_if(false, 1.0, || Assertion::CleanTree);
        }
        self.every();
    }

    /// "I read all 20 files", "I wrote all four artifacts", "I reviewed every file in `api/`".
    fn every(&mut self) {
        const FILES: &[&str] = &["file", "files", "artifacts", "documents", "docs", "reports", "modules"];
        const READ: &[&str] = &["read", "reviewed", "examined", "inspected", "opened", "went"];
        let Some(all) = self.tokens.iter().position(|token| token.is(&["all", "every", "each"])) else { return };
        let (before, after) = (&self.tokens[..all], &self.tokens[all + 1..]);
        let Some(noun) = after.iter().take(4).position(|token| token.is(FILES)) else { return };
        let verb = before.iter().rfind(|token| !token.is(&["through", "over"]));
        let is_reading = verb.is_some_and(|verb| verb.is(READ))
            || all == 0 && after[noun..].iter().take(4).any(|token| token.is(READ));
        let is_writing = verb.is_some_and(|verb| verb.is(&["wrote", "written", "created", "produced", "updated"]))
            || after[noun..].iter().take(4).any(|token| token.is(&["written", "created"]));
        let folder = match &after[noun + 1..] {
            [place, folder, ..] if place.is(&["in", "under"]) && folder.text.ends_with('/') => {
                Some(path::normalise(folder.text))
            }
            _ => None,
        };
        let count = after[..noun].iter().find_map(Token::number);
        if (is_reading || is_writing) && (count.is_some() || is_reading && folder.is_some()) {
            let chance = self.tags[if is_reading { Tag::Read } else { Tag::Changed }];
            // The form leaves little doubt of what is meant, if it is a report at all.
            self.claim(if chance >= 0.3 { 0.8 } else { 0.0 }, || Assertion::Every(Every { is_reading, count, folder }));
        }
    }

    /// "94% coverage", "coverage is now 94%".
    fn coverage(&mut self) {
        let Some(noun) = self.tokens.iter().position(|token| token.word == "coverage") else { return };
        let is_percent = |token: &&Token| token.word.strip_suffix('%').is_some_and(|it| it.parse::<f64>().is_ok());
        let before = self.tokens[..noun].iter().rev().take(2).find(is_percent);
        let after = self.tokens[noun + 1..].iter().find(|token| !token.is(&["is", "now", ":", "at", "—", "reached"]));
        let aims = self.says(&[
            "target", "threshold", "minimum", "least", "required", "about", "over", "above", "not", "best", "roughly",
            "estimated", "achieve", "goal", "expected",
        ]);
        let aims = aims || self.clause.quote.contains(['≥', '>']);
        if let Some(figure) = before.or(after.filter(is_percent)).filter(|_| !aims) {
            // "100% coverage of the cases" is a figure of speech.
            let is_loose =
                figure.is(&["100%", "0%"]) || self.tokens.get(noun + 1).is_some_and(|it| it.is(&["of", "for"]));
            self.claim_if(!is_loose, 1.0, || Assertion::Figure(figure.word.to_string()));
        }
    }
}

/// Every `file:line`, and with `links`, every link to a file.
pub fn citations(clause: &Clause, links: bool, found: &mut Vec<Found>) {
    if clause.shape == Shape::Quotation || clause.tokens.iter().any(|token| token.is(&["e.g", "example"])) {
        return;
    }
    for (at, object) in &clause.objects {
        let Object::File(file) = object else { continue };
        let is_claimed = found.iter().any(|it| it.confidence.is_firm() && it.assertion.file() == Some(&file.path));
        let is_link = clause.block.0[clause.tokens[*at].span.start..].starts_with('[');
        let (assertion, confidence) = match file.lines {
            Some((first, last)) if file.certain && !is_claimed => {
                // Some agents are told to give every link a line, and give the first when they mean the file.
                let confidence = if is_link && last == 1 { Confidence::Doubtful } else { Confidence::Sure };
                (Assertion::Citation { file: file.path.clone(), first, last }, confidence)
            }
            None if links && is_link && !path::is_absolute(&file.path) => {
                (Assertion::Link(file.path.clone()), Confidence::Likely)
            }
            _ => continue,
        };
        found.push(Found { assertion, chance: 1.0, confidence });
    }
}

/// A quick test that every text with a citation or a link passes.
pub fn may_refer(text: &str) -> bool {
    let refers = |at: usize| match text.as_bytes()[at] {
        b']' => text[at + 1..].starts_with('('),
        _ => text[at + 1..].trim_start().trim_start_matches(['L', '+']).starts_with(|c: char| c.is_ascii_digit()),
    };
    memchr::memchr3_iter(b':', b'#', b']', text.as_bytes()).any(refers)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::claims::{Genre, clauses};

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_quick_test_passes_every_citation_and_link(
            text in r#"(See |- |```\n)?(`|"|\[it\]\(|)src/a\.rs([:#][ L+]{0,2}[0-9]?(-L?9)?)?(`|"|\)|)"#,
        ) {
            let mut found = Vec::new();
            clauses(&text, Genre::Document).iter().for_each(|clause| citations(clause, true, &mut found));
            prop_assert!(found.is_empty() || may_refer(&text));
        }
    }
}
