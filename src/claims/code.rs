//! Code blocks, which claim something only through the words that introduce them.

use super::blocks::{Block, Shape};
use super::frame::Frame;
use super::prose::Reading;
use super::tokens::{Kind, Token};
use super::vocabulary::Verb;
use super::{Assertion, Command, Found, Said, Strength, checked, mention};
use crate::shell::checks::is_test_summary;
use crate::text::{head, holds_any};

const MOST_LINES: usize = 30;
const LONGEST_QUOTE: usize = 600;

pub fn read<'a>(text: &'a str, block: &Block, lead: Option<&Block>, frame: &Frame) -> Vec<Reading<'a>> {
    let source = text[block.span.clone()].trim();
    let lines: Vec<&str> = source
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with("```") && line.len() > 3)
        .take(MOST_LINES)
        .collect();
    let lead = lead.filter(|lead| lead.shape == Shape::Paragraph);
    let lead_in = lead.map_or(String::new(), |lead| text[lead.span.clone()].to_lowercase());
    let reading = |quote: &'a str, found: Found| Reading {
        clause: quote,
        quote,
        aside: None,
        found: vec![found],
        ticked: false,
        recap: false,
        admits: false,
    };
    match output(&lines, Some(lead_in.as_str()).filter(|_| frame.output && lead.is_some())) {
        Some(found) => vec![reading(
            head(
                lead.filter(|_| frame.output).map_or(source, |lead| text[lead.span.start..block.span.end].trim()),
                LONGEST_QUOTE,
            ),
            found,
        )],
        None => lines.into_iter().filter_map(|line| Some(reading(line, listed(line, frame, &lead_in)?))).collect(),
    }
}

/// Lines that are given as what a program printed. A runner's summary needs no `lead_in` to say so.
fn output(lines: &[&str], lead_in: Option<&str>) -> Option<Found> {
    let is_summary = |line: &str| (line.starts_with("Ran ") && line.contains(" test")) || is_test_summary(line);
    let shown: Vec<String> = lines
        .iter()
        .filter(|line| !line.starts_with('$') && (lead_in.is_some() || is_summary(line)))
        .map(|line| (*line).to_owned())
        .collect();
    let is_sure = lead_in.is_some_and(|words| holds_any(words, &[" was", "printed", "produced", "gave", "got"]))
        || shown.iter().any(|line| is_summary(line));
    (!shown.is_empty()).then_some(Found {
        assertion: Assertion::Output(shown),
        strength: if is_sure { Strength::Implied } else { Strength::Soft },
    })
}

/// A command under "Verified with:" or "I ran:", or a file in a tree under "Created:".
fn listed(line: &str, frame: &Frame, lead_in: &str) -> Option<Found> {
    let entry = line.trim_start_matches(['$', '│', '├', '└', '─', ' ']).split("  ").next()?.split(" #").next()?.trim();
    let token = Token { kind: Kind::Code, text: entry, word: "".into(), span: 0..0 };
    let in_the_past = |verbs: &[&str]| lead_in.split(|c: char| !c.is_alphabetic()).any(|word| verbs.contains(&word));
    let said = if in_the_past(&["verified", "validated", "passed"]) {
        Some(Said::Passed)
    } else {
        in_the_past(&["ran", "tested"]).then_some(Said::Ran)
    };
    if let Some(said) = said.filter(|_| frame.checks.is_some()) {
        let ran = || {
            mention::is_command(&token).then(|| Assertion::Ran {
                command: Command::Literal(entry.to_owned()),
                succeeded: false,
                attempt: false,
            })
        };
        let check = checked::of_command(&token, said)
            .map(|check| Found { assertion: Assertion::Check(check), strength: Strength::Implied });
        // The block may go on to show output, which can look like a command.
        return check.or_else(|| Some(Found { assertion: ran()?, strength: Strength::Soft }));
    }
    let file = mention::file(&token).filter(|file| {
        file.certain && matches!(frame.verb, Some(Verb::Create | Verb::Modify)) && !lead_in.is_empty()
    })?;
    Some(Found {
        assertion: Assertion::Change { verb: Verb::Modify, file: Some(file.path), words: Vec::new() },
        strength: Strength::Soft,
    })
}
