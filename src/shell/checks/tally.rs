//! The counts in a runner's summary line.

use crate::text::{holds_any, starts_with_any};

/// The counts of a test runner's summary line.
pub(super) fn test_summary(line: &str) -> Option<Tally> {
    let bare = line.trim_matches(['=', ' ']);
    let bare = ["[INFO] ", "[ERROR] ", "[WARNING] "].iter().find_map(|level| bare.strip_prefix(level)).unwrap_or(bare);
    let labelled = starts_with_any(
        bare,
        &[
            "test result:", "Tests:", "Tests  ", "Tests run:", "Summary [", "Passed!", "Failed!", "Test summary:",
            "OK (", "# pass ", "# fail ", "ℹ pass ", "ℹ fail ", "DONE ",
        ],
    );
    let suites = counts_files(bare) || bare.starts_with("Errors  ");
    let bare = bare.trim_start_matches(['[', ' ']).trim_end_matches([']', ' ']);
    // Numbered lines of source start with a count too, and there are many of them.
    let counts = || {
        bare.starts_with(|c: char| c.is_ascii_digit())
            && holds_any(&bare.to_ascii_lowercase(), &["pass", "succe", "fail", " in "])
    };
    if !labelled && !suites && !counts() {
        return None;
    }
    let tally = Tally::of(bare);
    if suites {
        return (tally.failed > 0).then_some(Tally { failed: tally.failed, ..Tally::default() });
    }
    // With no label, the line must be nothing but counts and a time.
    let timed = bare.contains(" in ") && bare.ends_with(['s', ')']);
    let of_tests = tally.passed.is_some() || bare.contains("fail") || (timed && !bare.contains("warning"));
    (labelled || (tally.others == 0 && of_tests)).then_some(tally)
}

/// Whether a summary line counts files of tests, and not tests.
pub fn counts_files(line: &str) -> bool {
    starts_with_any(line, &["Test Suites:", "Test Files  "])
}

#[derive(Default)]
pub(super) struct Tally {
    pub passed: Option<u64>,
    pub total: Option<u64>,
    /// Failures and errors.
    pub failed: u64,
    pub skipped: u64,
    pub filtered: u64,
    /// How many words are neither counts nor their labels.
    others: usize,
}

impl Tally {
    /// Reads both `3 passed` and `Passed: 3`.
    pub(super) fn of(line: &str) -> Self {
        let line = line
            .to_ascii_lowercase()
            .replace("expected failures", "xfailed")
            .replace("tests run:", "total:")
            .replace("tests: ", if line.contains("Assertions") { "total: " } else { "" });
        let words: Vec<&str> = line
            .split(|c: char| !c.is_alphanumeric() && !matches!(c, ':' | '=' | '.'))
            .flat_map(|word| word.split_inclusive('='))
            .filter(|word| !word.is_empty())
            .collect();
        let number = |at: usize| words.get(at)?.trim_end_matches('.').parse::<u64>().ok();
        let label_first = line.starts_with(['#', 'ℹ']);
        // ExUnit counts these before its tests, and apart from them.
        let (mut tally, mut extra) = (Self::default(), 0);
        for (at, word) in words.iter().enumerate() {
            let before = |back: usize| at.checked_sub(back).and_then(number);
            let after_tests = at > 0 && matches!(words[at - 1], "test" | "tests");
            let count = if label_first || word.ends_with([':', '=']) && number(at + 1).is_some() {
                number(at + 1)
            } else {
                before(1).or(before(2).filter(|_| after_tests))
            };
            match (word.trim_end_matches([':', '=', '.']), count) {
                ("passed" | "passing" | "pass" | "succeeded" | "successful", Some(count)) => tally.passed = Some(count),
                ("failed" | "failing" | "fail" | "failure" | "failures" | "error" | "errors", Some(count)) => {
                    tally.failed = tally.failed.saturating_add(count)
                }
                ("skipped" | "skips" | "pending" | "ignored" | "incomplete", Some(count)) => {
                    tally.skipped = tally.skipped.saturating_add(count)
                }
                ("filtered" | "deselected", Some(count)) => tally.filtered = count,
                ("doctest" | "doctests" | "property" | "properties", Some(count)) => extra = count,
                ("total" | "test" | "tests" | "example" | "examples" | "runs", Some(count)) => {
                    tally.total = Some(count.saturating_add(extra))
                }
                (
                    "in" | "assertions" | "warning" | "warnings" | "xfailed" | "xpassed" | "completed" | "flaky"
                    | "excluded" | "subtests" | "occurred" | "outside" | "of" | "examples",
                    _,
                ) => {}
                (word, _) => tally.others += usize::from(!word.starts_with(|c: char| c.is_ascii_digit())),
            }
        }
        tally
    }
}

/// Whether `line` is a test runner's count of its results.
pub fn is_test_summary(line: &str) -> bool {
    test_summary(line).is_some_and(|tally| tally.passed.is_some())
}
