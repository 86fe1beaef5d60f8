//! Fitting text to a terminal. Everything that passes through here is made inert.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use comfy_table::{Table, presets};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::rule::Severity;
use crate::text::{count, inert};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// The width to fill: the terminal's within reason, and 80 in a pipe.
pub fn width() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(80, |(width, _)| usize::from(width.0).clamp(40, 120))
}

/// `line` as one that GitHub's runner will not take for a command, as it does any that starts with `::`.
pub fn defused(line: &str) -> Cow<'_, str> {
    if line.trim_start().starts_with("::") {
        Cow::Owned(line.replacen("::", ":\u{200b}:", 1))
    } else {
        Cow::Borrowed(line)
    }
}

/// `text` cut to `columns`.
pub fn fit(text: &str, columns: usize) -> String {
    let text = inert(text);
    let text = defused(&text);
    if text.width() <= columns {
        return text.into_owned();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// Breaks lines only at spaces, so that paths stay whole.
pub fn wrapping(columns: usize) -> textwrap::Options<'static> {
    textwrap::Options::new(columns)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit)
}

/// Writes `label`, then `text` wrapped to hang at `indent`, then `aside` at the right margin.
pub fn entry(
    out: &mut impl Write,
    (label, style): (&str, Style),
    indent: usize,
    text: &str,
    aside: &str,
) -> io::Result<()> {
    let (text, hang) = (inert(text), " ".repeat(indent));
    let first = " ".repeat(label.width().max(indent));
    let lines = textwrap::wrap(&text, wrapping(width()).initial_indent(&first).subsequent_indent(&hang));
    for (place, line) in lines.iter().enumerate() {
        let line = if place > 0 || label.is_empty() { defused(line) } else { line.clone() };
        match place {
            0 => write!(out, "{style}{label}{style:#}{}", line.get(label.width()..).unwrap_or_default())?,
            _ => write!(out, "\n{line}")?,
        }
    }
    let (aside, used) = (fit(aside, width() - indent), lines.last().map_or(0, |line| line.width()));
    match width().checked_sub(used + aside.width()) {
        _ if aside.is_empty() => writeln!(out),
        Some(room @ 2..) => writeln!(out, "{:room$}{DIM}{aside}{DIM:#}", ""),
        _ => writeln!(out, "\n{:room$}{DIM}{aside}{DIM:#}", "", room = width() - aside.width()),
    }
}

pub fn paragraph(out: &mut impl Write, text: &str) -> io::Result<()> {
    entry(out, ("", PLAIN), 0, text, "")
}

/// Writes rows of one line each. The last column takes the room that is left, and each row's
/// style colours its first cell.
pub fn table<const N: usize>(out: &mut impl Write, head: [&str; N], rows: &[(Style, [String; N])]) -> io::Result<()> {
    let widest = |column: usize| {
        rows.iter().map(|(_, row)| inert(&row[column]).width()).chain([head[column].width()]).max().unwrap_or(0)
    };
    let room = width().saturating_sub((0..N - 1).map(|column| widest(column) + 2).sum()).max(8);
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(head);
    for (_, row) in rows {
        table.add_row(
            row.iter().enumerate().map(|(column, cell)| fit(cell, if column + 1 == N { room } else { usize::MAX })),
        );
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    let mut lines = table.lines();
    writeln!(out, "{DIM}{}{DIM:#}", lines.next().unwrap_or_default().trim_end())?;
    for (line, (style, row)) in lines.zip(rows) {
        let (first, rest) = line.trim_end().split_at_checked(inert(&row[0]).len()).unwrap_or(("", &line));
        writeln!(out, "{style}{first}{style:#}{rest}")?;
    }
    Ok(())
}

/// "2 errors, 1 note." With none, it reads as a pass only if no claim is `unclear`.
pub fn tally(findings: impl Iterator<Item = Severity>, unclear: usize) -> String {
    let findings: Vec<Severity> = findings.collect();
    let counted = |severity: Severity| {
        let number = findings.iter().filter(|found| **found == severity).count();
        (number > 0).then(|| count(number, severity.name()))
    };
    let counts: Vec<String> =
        [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(counted).collect();
    match (counts.is_empty(), unclear) {
        (true, 0) => "No findings.".to_owned(),
        (true, _) => "Unsettled.".to_owned(),
        (false, _) => format!("{}.", counts.join(", ")),
    }
}

/// The last line of a report: the findings in the colour of the worst, and then `rest`.
pub fn total(
    out: &mut impl Write,
    findings: impl Iterator<Item = Severity> + Clone,
    unclear: usize,
    rest: &str,
) -> io::Result<()> {
    let style = match findings.clone().max() {
        Some(Severity::Error) => RED,
        Some(Severity::Warning) => YELLOW,
        _ if unclear > 0 => YELLOW,
        _ => GREEN,
    };
    entry(out, (&format!("{} ", tally(findings, unclear)), style), 0, rest, "")
}
