//! What test runners, compilers and linters print.

use super::Kinds;
use super::tally::{Tally, test_summary};
use crate::text::{head, holds_any, starts_with_any, tail};

/// Results are near the start or the end, so the middle of a very long output is not read.
const ENDS: usize = 48 * 1024;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sense {
    Pass,
    /// No test ran, or a job has no result yet.
    Empty,
    Fail,
}

/// A line that says how a check went.
#[derive(Clone, Debug)]
pub struct Signal {
    /// `NONE` for a task runner's remark, which fits any check.
    pub kind: Kinds,
    pub sense: Sense,
    /// It is the tool's own verdict, and no line that a passing run might log.
    pub summary: bool,
    pub passed: Option<u64>,
    /// Some tests were left out.
    pub filtered: bool,
    pub line: String,
}

impl Signal {
    /// Code that does not compile fails every check but formatting.
    pub fn bears_on(&self, kinds: Kinds) -> bool {
        let compiles = Kinds::BUILD.with(Kinds::TYPES);
        match self.kind {
            Kinds::NONE => true,
            Kinds::BUILD if self.sense == Sense::Fail => kinds.has(compiles.with(Kinds::TEST).with(Kinds::LINT)),
            Kinds::BUILD => kinds.has(compiles.with(Kinds::LINT)),
            Kinds::TYPES if self.sense == Sense::Fail => kinds.has(compiles),
            kind => kinds.has(kind),
        }
    }
}

/// Lines that mean one thing, by how they start.
const STARTS: &[(Kinds, Sense, bool, &[&str])] = &[
    (
        Kinds::TEST,
        Sense::Fail,
        true,
        &[
            "FAILED (", "FAIL\t", "--- FAIL:", "FAILURES!", "ERRORS!", "error: test failed", "error: test run failed",
            "Failed!", "Test Run Failed", "!!!!!!",
        ],
    ),
    (
        Kinds::TEST,
        Sense::Fail,
        true,
        &[
            "Jest: \"global\" coverage threshold",
            "Jest: Coverage for",
            "Vitest caught ",
            "ERROR: Coverage for",
            "FAIL Required test coverage",
        ],
    ),
    (Kinds::TEST, Sense::Fail, false, &["FAIL ", "FAILED ", "not ok ", "panic: ", "(fail) "]),
    (
        Kinds::TEST,
        Sense::Empty,
        true,
        &[
            "No tests found", "No test files found", "Error: No test files", "NO TESTS RAN", "No tests executed",
            "No examples found", "error: no tests to run", "No test is available", "No test matches",
            "[INFO] No tests to run", "[INFO] Tests are skipped", "error: 0 test files",
        ],
    ),
    (Kinds::TEST, Sense::Pass, true, &["Test Run Successful"]),
    (Kinds::TEST, Sense::Pass, false, &["--- PASS:", "PASS "]),
    (
        Kinds::BUILD,
        Sense::Fail,
        true,
        &[
            "error: could not compile", "BUILD FAILED", "[INFO] BUILD FAILURE", "[ERROR] COMPILATION ERROR",
            "Build FAILED", "Failed to compile", "error during build", "FAILURE: Build failed", "** BUILD FAILED",
            "Errors parsing ", "> Build error occurred", "[ERROR] Failed to execute goal",
        ],
    ),
    (
        Kinds::BUILD,
        Sense::Fail,
        false,
        &[
            "error[E", "error: expected", "error: cannot find", "error: unresolved", "SyntaxError:",
            "ModuleNotFoundError:", "ImportError:", "PHP Parse error", "PHP Fatal error", "Type error:",
            "Error: Cannot find module", "Exception during run:",
        ],
    ),
    (
        Kinds::BUILD,
        Sense::Pass,
        true,
        &[
            "BUILD SUCCESSFUL", "[INFO] BUILD SUCCESS", "Build succeeded", "✓ built in", "✓ Compiled successfully",
            "Compiled successfully", "** BUILD SUCCEEDED", "Build complete", "No syntax errors detected", "Finished `",
            "Finished dev", "Finished release",
        ],
    ),
    (
        Kinds::LINT,
        Sense::Pass,
        true,
        &[
            "All checks passed!",
            "0 issues.",
            "✔ No ESLint warnings",
            "[OK] No errors",
            "Your code has been rated at 10.00",
        ],
    ),
    (Kinds::LINT, Sense::Fail, true, &["ESLint found too many warnings"]),
    (Kinds::TYPES, Sense::Pass, true, &["Success: no issues found"]),
    (Kinds::FORMAT, Sense::Pass, true, &["All matched files use Prettier"]),
    (Kinds::FORMAT, Sense::Fail, true, &["Diff in ", "Would reformat", "would reformat", "[warn] Code style issues"]),
    (
        Kinds::NONE,
        Sense::Fail,
        false,
        &[
            "make: *** ",
            "make[1]: *** ",
            "npm ERR! ",
            "npm error ",
            "ELIFECYCLE",
            "ERR_PNPM_RECURSIVE",
            "error Command failed with exit code",
            "error: script \"",
            "error: Recipe `",
            "rake aborted!",
            "mise ERROR",
        ],
    ),
];

pub fn signals(output: &str) -> Vec<Signal> {
    let ends = if output.len() > 2 * ENDS { [head(output, ENDS), tail(output, ENDS)] } else { [output, ""] };
    let mut signals: Vec<Signal> = Vec::new();
    // unittest gives its count and its verdict on separate lines.
    let mut ran = None;
    // Go says `ok` even of a package that has just warned that it ran nothing.
    let mut idle = false;
    for line in ends
        .into_iter()
        .flat_map(str::lines)
        .map(|line| unprefixed(line.trim()))
        .filter(|line| !line.is_empty() && line.len() < 600)
    {
        let signal = |kind: Kinds, sense: Sense, summary: bool| Signal {
            kind,
            sense,
            summary,
            passed: None,
            filtered: false,
            line: line.to_owned(),
        };
        if line.starts_with("Ran ") && line.contains(" test") && line.contains(" in ") {
            ran = Tally::of(line).total;
        } else if let Some(total) = ran.filter(|_| line == "OK" || line.starts_with("OK (")) {
            let passed = total.saturating_sub(Tally::of(line).skipped);
            signals.push(Signal {
                passed: Some(passed),
                ..signal(Kinds::TEST, if passed == 0 { Sense::Empty } else { Sense::Pass }, true)
            });
            if let Some(last) = signals.last_mut().filter(|_| total == 0) {
                last.line = "Ran 0 tests".to_owned();
            }
        } else if line == "testing: warning: no tests to run" {
            idle = true;
        } else if line.starts_with("ok ") && std::mem::take(&mut idle) {
            signals.push(signal(Kinds::TEST, Sense::Empty, true));
        } else if let Some(tally) = test_summary(line) {
            let passed = tally.passed.or(tally.total.map(|total| total.saturating_sub(tally.failed + tally.skipped)));
            let sense = match passed {
                _ if tally.failed > 0 => Sense::Fail,
                Some(0) | None => Sense::Empty,
                Some(_) => Sense::Pass,
            };
            // Some runners give each count a line of its own, and "0 fail" alone says nothing.
            if passed.is_some() || tally.failed > 0 || tally.skipped > 0 || tally.filtered > 0 {
                signals.push(Signal { passed, filtered: tally.filtered > 0, ..signal(Kinds::TEST, sense, true) });
            }
        } else if let Some((kind, sense, summary)) = shaped(line).or_else(|| fixed(line)) {
            signals.push(signal(kind, sense, summary));
        }
    }
    signals
}

/// `line` without the name that a task runner puts before each task's output.
fn unprefixed(line: &str) -> &str {
    let tagged = line
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("] "))
        .filter(|(tag, _)| tag.starts_with(char::is_lowercase) && !tag.contains(' ') && *tag != "warn");
    let scoped = split_at_colon(line).filter(|(scope, _)| {
        [":test", " test", ":build", " build", ":lint", " lint"].iter().any(|task| scope.ends_with(task))
            && scope.contains(['/', ':'])
    });
    tagged.or(scoped).map_or(line, |(_, rest)| rest.trim_start())
}

/// `split_once(": ")`, without the cost of setting up a search on every line.
fn split_at_colon(line: &str) -> Option<(&str, &str)> {
    let at = memchr::memchr_iter(b':', line.as_bytes()).find(|&at| line[at + 1..].starts_with(' '))?;
    Some((&line[..at], &line[at + 2..]))
}

fn fixed(line: &str) -> Option<(Kinds, Sense, bool)> {
    STARTS
        .iter()
        // A row of marks alone is only a ruler.
        .find(|(.., starts)| starts_with_any(line, starts) && line.contains(char::is_alphabetic))
        .map(|&(kind, sense, summary, _)| (kind, sense, summary))
}

/// Lines that need more than their start to be told.
fn shaped(line: &str) -> Option<(Kinds, Sense, bool)> {
    let by_errors = |tally: Tally| if tally.failed > 0 { Sense::Fail } else { Sense::Pass };
    let counts = line.starts_with(|c: char| c.is_ascii_digit());
    Some(match line {
        "FAIL" => (Kinds::TEST, Sense::Fail, true),

        _ if line.starts_with("FAIL") && holds_any(line, &["[build failed]", "[setup failed]"]) => {
            (Kinds::TEST, Sense::Fail, true)
        }
        _ if line.starts_with("ok ") && (line.contains('\t') || line.starts_with("ok  ")) => {
            (Kinds::TEST, if line.contains("[no tests to run]") { Sense::Empty } else { Sense::Pass }, true)
        }
        _ if line.starts_with("{\"Time\":") && !line.contains("\"Test\":") && line.contains("\"Action\":\"pass\"") => {
            (Kinds::TEST, Sense::Pass, true)
        }
        _ if line.starts_with("{\"Time\":") && line.contains("\"Action\":\"fail\"") => (Kinds::TEST, Sense::Fail, true),
        _ if line.ends_with("[no test files]")
            || line.trim_matches(['=', ' ']).starts_with("no tests ran")
            || line.ends_with(":test NO-SOURCE") =>
        {
            (Kinds::TEST, Sense::Empty, true)
        }
        _ if line.starts_with("> Task ") && line.ends_with(":test") => (Kinds::TEST, Sense::Pass, false),
        _ if line.starts_with("Found ") && line.contains(" error") && !line.contains(" 0 remaining") => {
            (if line.contains(" in ") { Kinds::TYPES } else { Kinds::LINT }, by_errors(Tally::of(line)), true)
        }
        _ if line.starts_with('✖') && line.contains(" problem") => (Kinds::LINT, by_errors(Tally::of(line)), true),
        _ if counts && line.contains(" warning") && line.contains(" information") => {
            (Kinds::TYPES, by_errors(Tally::of(line)), true)
        }
        _ if counts && (line.ends_with(" issues:") || line.ends_with(" issue:")) => (Kinds::LINT, Sense::Fail, true),
        _ if counts && line.contains("inspected, no offenses") => (Kinds::LINT, Sense::Pass, true),
        _ if line.starts_with("Checked ") && line.contains("No fixes applied") => (Kinds::LINT, Sense::Pass, false),
        _ if counts
            && holds_any(line, &["already formatted", "would be left unchanged"])
            && !line.contains("reformatted") =>
        {
            (Kinds::FORMAT, Sense::Pass, true)
        }

        _ if line.ends_with("ERROR task failed") => (Kinds::NONE, Sense::Fail, false),
        // golangci-lint ends each finding with the name of its linter.
        _ if is_go_error(line)
            && line.rsplit_once(" (").is_some_and(|(_, name)| {
                name.strip_suffix(')').is_some_and(|name| {
                    name != "typecheck" && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
                })
            }) =>
        {
            (Kinds::LINT, Sense::Fail, false)
        }
        _ if line.contains(" error") && holds_any(line, &["): error TS", " - error TS", ": error CS", ": error: "])
            || is_go_error(line) =>
        {
            (Kinds::BUILD, Sense::Fail, false)
        }
        _ => return ci(line).map(|sense| (Kinds::CI, sense, true)),
    })
}

/// `./main.go:14:2: undefined: run`. A test's own log lines have no column.
fn is_go_error(line: &str) -> bool {
    line.contains(".go:")
        && line.split_once(".go:").is_some_and(|(file, rest)| {
            let mut fields = rest.splitn(3, ':');
            !file.trim_start_matches("vet: ").contains(' ')
                && fields.by_ref().take(2).all(|field| field.parse::<u32>().is_ok())
                && fields.next().is_some_and(|text| text.starts_with(' '))
        })
}

/// A row of `gh pr checks`.
fn ci(line: &str) -> Option<Sense> {
    match line.split('\t').nth(1)? {
        "pass" => Some(Sense::Pass),
        "fail" => Some(Sense::Fail),
        "pending" | "queued" | "in_progress" => Some(Sense::Empty),
        _ => None,
    }
}
