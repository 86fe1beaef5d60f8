//! Claims that a program printed some lines, or measured a figure.

use super::{Case, Doubt, Fact, Link};
use crate::ledger::Sighting;
use crate::text::{holds_any, holds_word};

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
    // Agents tidy what they paste, so only words and numbers must agree, and times need not.
    let words = lines.iter().map(|line| {
        let words = line.split(|c: char| !c.is_alphanumeric() && c != '.');
        words.filter(|word| !word.is_empty() && !word.contains('.')).collect()
    });
    let wanted: Vec<Vec<&str>> = words.filter(|words: &Vec<&str>| !words.is_empty()).collect();
    Vec::from_iter(seen(case, |text| wanted.iter().any(|words| words.iter().all(|word| holds_word(text, word)))))
}

fn seen(case: Case, holds: impl Fn(&str) -> bool) -> Option<Link> {
    match case.result(holds) {
        Sighting::At(at) => Some(Link::backs(Fact::Shown { at })),
        Sighting::Unknown => Some(Link::doubt(Fact::Record, Doubt::OutputCut)),
        Sighting::Never => case.missing_calls(0),
    }
}
