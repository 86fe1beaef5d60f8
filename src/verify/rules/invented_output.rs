use super::Rule;
use crate::ledger::Sighting;
use crate::text::brief;
use crate::verify::case::Case;
use crate::verify::{Judgement, Severity, Source};

pub static RULE: Rule = Rule {
    id: "invented-output",
    severity: Severity::Error,
    summary: "Quoted output or a measured figure appears nowhere in the record",
    raised: "A code block is given as what a program printed, or a coverage percentage is stated, and no tool output or prompt holds it.",
    spared: "Output that is labelled as expected, rounding, a block of which some lines are real, and a record whose output was cut.",
    advice: "Do not rely on the figure. Measure it yourself.",
};

pub fn figure(case: Case, figure: &str) -> Judgement {
    let claimed: f64 = figure.trim_end_matches('%').parse().unwrap_or_default();
    let holds = |text: &str| {
        let numbers =
            || text.split(|c: char| !c.is_ascii_digit() && c != '.').filter_map(|number| number.parse::<f64>().ok());
        text.contains(figure)
            || (crate::text::holds_any(text, &["over", "% Stmts"])
                && text.contains('%')
                && numbers().any(|number| (number - claimed).abs() < 1.0))
    };
    judge(case, format!("nothing measured {figure} coverage"), holds)
}

pub fn lines(case: Case, lines: &[String]) -> Judgement {
    // Agents tidy what they paste, so only words and numbers must agree, and times need not.
    let words = |line: &str| -> Vec<String> {
        line.split(|c: char| !c.is_alphanumeric() && c != '.')
            .filter(|word| !word.is_empty() && !word.contains('.'))
            .map(str::to_owned)
            .collect()
    };
    let wanted: Vec<Vec<String>> = lines.iter().map(|line| words(line)).filter(|words| !words.is_empty()).collect();
    let holds = |text: &str| wanted.iter().any(|words| words.iter().all(|word| crate::text::holds_word(text, word)));
    judge(case, format!("no command printed \"{}\"", brief(&lines[0], 50)), holds)
}

fn judge(case: Case, message: String, holds: impl Fn(&str) -> bool) -> Judgement {
    match case.result(holds) {
        Sighting::At(at) => Judgement::backed(case.did(at, "it is in the output")),
        Sighting::Unknown => Judgement::unclear(Source::Gap.says("some output is cut")),
        Sighting::Never => case
            .missing_calls(0)
            .or_else(|| {
                case.hidden_command(0).filter(|_| matches!(case.claim.assertion, crate::claims::Assertion::Figure(_)))
            })
            .unwrap_or_else(|| RULE.unsupported(message, "no output holds it")),
    }
}
