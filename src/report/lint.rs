//! A lint for people: source excerpts, as a compiler shows them.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::Report;
use super::layout;
use crate::permission::Place;
use crate::permission::lint::Diagnostic;
use crate::rule::Severity;
use crate::secrets::{Secrets, masked};
use crate::text::inert;

/// `diagnostics` are the first of the report's findings, with their sources.
pub fn write(out: &mut impl Write, report: &Report, diagnostics: &[Diagnostic]) -> io::Result<()> {
    let renderer = Renderer::styled().term_width(layout::width());
    for diagnostic in diagnostics {
        writeln!(out, "{}\n", renderer.render(&[group(diagnostic)]))?;
    }
    report.findings[diagnostics.len()..].iter().try_for_each(|finding| super::text::finding(out, finding))?;
    report.accepted.iter().try_for_each(|finding| layout::paragraph(out, &finding.acceptance()))?;
    layout::total(out, report.severities(), report.unclear(), &report.extent())
}

/// `text` with each secret blotted out by as many bytes, so that places in it still hold.
fn blotted(text: &str) -> String {
    Secrets::default().replace(text, |secret| "*".repeat(secret.len())).into_owned()
}

fn group(diagnostic: &Diagnostic) -> Group<'static> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group =
        Group::with_title(level.primary_title(inert(&masked(&diagnostic.message)).into_owned()).id(diagnostic.rule.id));
    for (place, marks) in diagnostic.marks.chunk_by(|(a, _), (b, _)| a.shares_file(b)).enumerate() {
        group = group.element(snippet(marks, place == 0));
    }
    let wrap = |line: &str| textwrap::fill(&inert(&masked(line)), layout::wrapping(layout::width() - 14));
    let help: Vec<String> = diagnostic
        .help
        .lines()
        .map(wrap)
        .flat_map(|text| text.lines().map(|line| layout::defused(line).into_owned()).collect::<Vec<_>>())
        .collect();
    group.elements((!help.is_empty()).then(|| Level::HELP.message(help.join("\n"))))
}

/// The marked lines of one file. The others are left blank, since a configuration can hold keys.
fn snippet(marks: &[(Place, String)], is_first: bool) -> Snippet<'static, annotate_snippets::Annotation<'static>> {
    let source = &marks[0].0.source;
    let mut lines: Vec<Place> = marks.iter().map(|(place, _)| source.line_at(place.span.start)).collect();
    lines.sort_by_key(Place::line);
    lines.dedup_by_key(|line| line.line());
    let (mut text, mut annotations) = (String::new(), Vec::new());
    for (place, line) in lines.iter().enumerate() {
        let shown = blotted(line.text());
        // The renderer shows a lone line between two marked ones, so that one is given too.
        match lines[..place].last().map(|before| line.line() - before.line()) {
            Some(2) => text += &format!("\n{}\n", inert(&blotted(source.line_at(line.span.start - 1).text()))),
            gap => text += &"\n".repeat(gap.unwrap_or_default()),
        }
        for (number, (mark, label)) in marks.iter().enumerate().filter(|(_, (mark, _))| mark.line() == line.line()) {
            let offset = |at: usize| text.len() + inert(crate::text::head(&shown, at - line.span.start)).len();
            let kind = if is_first && number == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let label = Some(inert(label).into_owned()).filter(|label| !label.is_empty());
            annotations.push(kind.span(offset(mark.span.start)..offset(mark.span.end)).label(label));
        }
        text += &inert(&shown);
    }
    Snippet::source(text).path(inert(&source.name).into_owned()).line_start(lines[0].line()).annotations(annotations)
}
