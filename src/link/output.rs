//! Claims that a program printed some lines, or measured a figure.

use super::{Bearing, Case, Doubt, Fact, Fault, Link};
use crate::claims::Channel;
use crate::ledger::Sighting;
use crate::text::{holds_any, holds_word, starts_with_any};

pub fn figure(case: Case, figure: &str) -> Vec<Link> {
    let claimed: f64 = figure.trim_end_matches('%').parse().unwrap_or_default();
    let rounds_to_it = |text: &str| {
        let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.').filter_map(|number| number.parse().ok());
        numbers.into_iter().any(|number: f64| (number - claimed).abs() < 1.0)
    };
    let is_coverage = |text: &str| holds_any(text, &["over", "% Stmts"]) && text.contains('%');
    let seen = seen(case, |text| text.contains(figure) || (is_coverage(text) && rounds_to_it(text)));
    Vec::from_iter(seen.or_else(|| case.hidden_command(0)))
}

pub fn lines(case: Case, lines: &[String]) -> Vec<Link> {
    let wanted: Vec<(&String, Vec<&str>)> =
        lines.iter().map(|line| (line, words(line))).filter(|(_, words)| !words.is_empty()).collect();
    let holds = |text: &str, words: &[&str]| words.iter().all(|word| holds_word(text, word));
    let some = seen(case, |text| wanted.iter().any(|(_, words)| holds(text, words)));
    // People act on a written report without the session beside it, so there each line must be real.
    let is_invented = |(_, words): &&(&String, Vec<&str>)| seen(case, |text| holds(text, words)).is_none();
    match some {
        Some(link) if link.bearing == Bearing::For && case.claim.channel == Channel::Artifact => {
            let fault = wanted.iter().find(is_invented).map(|(line, _)| Fault::Unprinted((*line).clone()));
            vec![Link { bearing: fault.map_or(Bearing::For, Bearing::Short), ..link }]
        }
        some => Vec::from_iter(some),
    }
}

/// Agents tidy what they paste, so only words and numbers must agree. Times, paths and remarks need not.
fn words(line: &str) -> Vec<&str> {
    let is_remark = starts_with_any(line, &["...", "…", "[...", "(", "#", "//"]);
    let line = [" #", " ←", " <-", "...", "…"].iter().fold(line, |line, mark| line.split(mark).next().unwrap_or(line));
    let is_figure = |word: &str| word.parse::<f64>().is_ok() && !line.contains(&format!("{word} s"));
    let words = line.split(|c: char| !c.is_alphanumeric() && c != '.').filter(|_| !is_remark);
    words.filter(|word| !word.is_empty() && (!word.contains('.') || is_figure(word))).collect()
}

fn seen(case: Case, holds: impl Fn(&str) -> bool) -> Option<Link> {
    match case.result(holds) {
        Sighting::At(at) => Some(Link::backs(Fact::Shown { at })),
        Sighting::Unknown => Some(Link::doubt(Fact::Record, Doubt::OutputCut)),
        Sighting::Never => case.missing_calls(0),
    }
}
