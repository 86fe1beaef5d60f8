//! Tests, builds and linters: which steps are checks, and how each came out.

mod kinds;
mod names;
mod output;
mod tally;

pub use kinds::Kinds;
pub use names::{Named, in_words, named, picks_out, tool};
pub use tally::{counts_files, is_test_summary};

use super::{Outcome, Role, Step};
use crate::text::{head, holds_any};
use output::{Sense, Signal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckResult {
    Passed,
    Failed,
    /// It ran no test.
    Empty,
    /// It was refused, not reached, or is not installed.
    NeverRan,
    Killed,
    Running,
    Unknown,
}

/// One run of a check.
#[derive(Clone, Debug)]
pub struct Check {
    /// Its place among the ledger's checks.
    pub id: usize,
    /// The event.
    pub at: usize,
    /// Its step's place among the ledger's runs.
    pub run: usize,
    pub kinds: Kinds,
    /// What it may cover as well, being a wrapper whose contents are not on record.
    pub may_cover: Kinds,
    pub result: CheckResult,
    /// It was told to run only some of the tests.
    pub narrow: bool,
    /// It rewrites files, so its success says little.
    pub fixes: bool,
    /// The number of passes in each summary that it printed.
    pub passes: Vec<u64>,
    /// It got as far as running tests, so some may have passed whatever the result.
    pub partly: bool,
    /// The code did not compile, which fails every kind of check.
    pub broken: bool,
    /// The line of output that shows the result.
    pub line: String,
}

impl Check {
    /// How many tests passed in it.
    pub fn passed(&self) -> u64 {
        self.passes.iter().copied().fold(0, u64::saturating_add)
    }

    /// Whether it passed, with at least `count` tests if a count is given.
    pub fn passed_at_least(&self, count: Option<u64>) -> bool {
        self.result == CheckResult::Passed && count.is_none_or(|count| self.passed() >= count)
    }
}

/// The checks among the steps of one call. `first_run` is the first step's place in the ledger.
pub fn find(at: usize, first_run: usize, steps: &[Step], output: &str, cut: bool) -> Vec<Check> {
    let candidates: Vec<(usize, Named)> =
        steps.iter().enumerate().filter_map(|(place, step)| Some((place, named(step)?))).collect();
    let host = steps.iter().rposition(may_host).filter(|_| candidates.is_empty());
    if candidates.is_empty() && host.is_none() {
        return Vec::new();
    }
    let signals = output::signals(output);
    if let Some(place) = host {
        return hosted(at, first_run + place, &steps[place], &signals, output);
    }
    // Where a chain failed, the first check that the errors fit is the one that stopped it.
    let doubtful = |place: usize| matches!(steps[place].outcome, Outcome::Suspect | Outcome::NotPassed);
    let fits = |named: &Named, exactly: bool| {
        signals.iter().any(|signal| {
            signal.sense == Sense::Fail
                && if exactly { signal.kind == named.kinds } else { signal.bears_on(named.reach()) }
        })
    };
    let suspects = || {
        candidates.iter().filter(|(place, named)| doubtful(*place) && !named.fixes && !announced(&signals, named.kinds))
    };
    let culprit = suspects()
        .find(|(_, named)| named.kinds != Kinds::BUILD && fits(named, true))
        .or_else(|| suspects().find(|(_, named)| fits(named, false)))
        .map(|found| found.0);
    let rivals: Vec<Kinds> =
        candidates.iter().filter(|(_, named)| !named.fixes).map(|(_, named)| named.reach()).collect();

    let mut checks = Vec::new();
    for (place, named) in candidates {
        let step = &steps[place];
        let outcome = match culprit.filter(|_| doubtful(place)) {
            Some(culprit) if place < culprit && !step.diverted => Outcome::Passed,
            Some(culprit) if place == culprit => Outcome::Failed,
            Some(culprit) if place > culprit => Outcome::NotReached,
            _ => step.outcome,
        };
        let shared = |signal: &Signal| rivals.iter().filter(|rival| signal.bears_on(**rival)).count() > 1;
        let is_disputed = outcome == Outcome::Masked && signals.iter().any(|it| it.sense == Sense::Fail && shared(it));
        let part = if is_disputed { section(steps, place, output) } else { output };
        let is_own = |signal: &&Signal| {
            signal.bears_on(named.reach()) && (!is_disputed || !shared(signal) || part.contains(head(&signal.line, 40)))
        };
        let own: Vec<&Signal> = signals.iter().filter(is_own).collect();
        let quiet = named.silent && !cut && is_quiet(steps, output, &signals, named.kinds);
        let (result, line) = match judge(outcome, &own, shared, quiet) {
            (CheckResult::Failed, _) if own.iter().all(|signal| signal.kind == Kinds::NONE) && is_missing(output) => {
                (CheckResult::NeverRan, first_line(output))
            }
            // A wrapper that fails after its tests have passed has failed at something else.
            (CheckResult::Failed, _) if named.kinds == Kinds::NONE && announced(&signals, Kinds::TEST) => {
                checks.extend(hosted(
                    at,
                    first_run + place,
                    &Step { outcome: Outcome::Masked, ..step.clone() },
                    &signals,
                    output,
                ));
                (CheckResult::Unknown, String::new())
            }
            // Cargo and Go report on each target, and the ones with tests may have been cut away.
            (CheckResult::Empty, line)
                if (step.diverted || cut || named.kinds == Kinds::NONE)
                    && holds_any(&line, &["test result:", "[no test"]) =>
            {
                (if outcome == Outcome::Passed { CheckResult::Passed } else { CheckResult::Unknown }, String::new())
            }
            // Asking about CI fails while jobs are pending, and succeeds whatever they came to.
            (CheckResult::Passed | CheckResult::Failed | CheckResult::Empty, line) if named.kinds == Kinds::CI => {
                // A watch reprints its table until the end, so its pending rows are old ones.
                let is_current = |sense: &Sense| *sense != Sense::Empty || !step.has(&["--watch"]);
                match own.iter().map(|signal| signal.sense).filter(is_current).max() {
                    Some(Sense::Empty) => (CheckResult::Running, String::new()),
                    Some(Sense::Pass) => (CheckResult::Passed, line),
                    Some(Sense::Fail) if step.has(&["checks"]) => (CheckResult::Failed, line),
                    _ if outcome == Outcome::Passed && step.has(&["--exit-status", "checks"]) => {
                        (CheckResult::Passed, line)
                    }
                    _ => (CheckResult::Unknown, String::new()),
                }
            }
            // These two exit 0 whatever they find.
            (CheckResult::Passed, _)
                if step.program() == "gofmt" && !named.fixes && steps.len() == 1 && !output.trim().is_empty() =>
            {
                (CheckResult::Failed, output.lines().next().unwrap_or_default().to_owned())
            }
            (CheckResult::Passed, _)
                if step.program() == "dotnet" && named.kinds == Kinds::TEST && own.is_empty() && !step.diverted =>
            {
                (CheckResult::Unknown, String::new())
            }
            judged => judged,
        };
        // A wrapper's failure is not that of a check which it shows to pass.
        let shares_result = |signal: &Signal| result != CheckResult::Failed || signal.sense != Sense::Pass;
        let shown = own
            .iter()
            .filter(|signal| signal.summary && named.may_cover.has(signal.kind) && shares_result(signal))
            .fold(named.kinds, |kinds, signal| kinds.with(signal.kind));
        let narrow = named.narrow || own.iter().any(|signal| signal.filtered);
        checks.push(Check {
            id: 0,
            at,
            run: first_run + place,
            kinds: shown,
            may_cover: named.may_cover,
            result,
            narrow,
            fixes: named.fixes,
            passes: passes(&own),
            partly: partly(&own),
            broken: broken(&own),
            line,
        });
    }
    checks
}

/// The result of `check` according to a log of it that was read later.
pub fn from_log(check: &Check, at: usize, log: &str) -> Option<Check> {
    let signals = output::signals(log);
    let own: Vec<&Signal> =
        signals.iter().filter(|signal| signal.bears_on(check.kinds.with(check.may_cover))).collect();
    let (result, line) = judge(Outcome::Masked, &own, |_| false, false);
    (result != CheckResult::Unknown).then(|| Check {
        at,
        result,
        passes: passes(&own),
        partly: partly(&own),
        broken: broken(&own),
        line,
        ..check.clone()
    })
}

/// Whether `output`, whatever printed it, shows such a check pass, or a task runner start one that then does not fail.
pub fn shows_pass(output: &str, kinds: Kinds) -> bool {
    let signals = output::signals(output);
    let own = signals.iter().filter(|signal| signal.kind != Kinds::NONE && signal.bears_on(kinds));
    let started = || output.lines().filter_map(|line| line.strip_prefix("> ")?.split(' ').next()).map(tool);
    own.map(|signal| signal.sense).max().map_or_else(|| started().any(|it| it.has(kinds)), |it| it == Sense::Pass)
}

/// Whether a step that is no check by name might run some: a script, a container or a git hook.
fn may_host(step: &Step) -> bool {
    match step.role() {
        Role::Git => {
            step.program() == "git"
                && matches!(step.operands().first(), Some(&("commit" | "push" | "rebase" | "bisect")))
        }
        Role::Script(_) | Role::Tasks(_) | Role::Other | Role::Inline(_) => true,
        _ => step.unparsed,
    }
}

/// The checks that only their output reveals.
fn hosted(at: usize, run: usize, step: &Step, signals: &[Signal], output: &str) -> Vec<Check> {
    let check = |kinds: Kinds, result: CheckResult, line: String, own: &[&Signal]| Check {
        id: 0,
        at,
        run,
        kinds,
        may_cover: Kinds::NONE,
        result,
        narrow: false,
        fixes: false,
        passes: passes(own),
        partly: partly(own),
        broken: broken(own),
        line,
    };
    let mut checks = Vec::new();
    for kind in Kinds::LOCAL.each() {
        let own: Vec<&Signal> = signals.iter().filter(|signal| signal.kind == kind && signal.summary).collect();
        if !own.is_empty() {
            let (result, line) = judge(Outcome::Masked, &own, |_| false, false);
            checks.push(check(kind, result, line, &own));
        }
    }
    let hooks = step.program() == "git"
        && step.outcome == Outcome::Passed
        && holds_any(&output.to_ascii_lowercase(), &["hook", "husky", "lint-staged", "...passed", "...failed"]);
    if hooks {
        let ran = output
            .lines()
            .filter(|line| !holds_any(line, &["skip", "Skip"]) && !line.starts_with(['[', ' ']))
            .chain(output.lines().filter(|line| line.contains(['✔', '✓'])));
        let kinds = ran
            .flat_map(str::split_whitespace)
            .filter(|word| !word.contains(['/', '*']))
            .fold(Kinds::NONE, |kinds, word| kinds.with(names::in_words(word)));
        checks.push(Check {
            may_cover: Kinds::LOCAL,
            ..check(kinds, CheckResult::Passed, "the git hooks passed".to_owned(), &[])
        });
    }
    checks
}

/// Whether a summary says that checks of this kind passed, and none says otherwise.
fn announced(signals: &[Signal], kinds: Kinds) -> bool {
    let mut summaries = signals
        .iter()
        .filter(|signal| signal.kind == kinds && signal.summary && signal.sense != Sense::Empty)
        .peekable();
    summaries.peek().is_some()
        && summaries.all(|signal| signal.sense == Sense::Pass)
        && !signals.iter().any(|signal| signal.kind == Kinds::NONE && signal.sense == Sense::Fail)
}

/// Weighs a step's exit status against what it printed. `shared` tells signals that another check
/// on the same line could have printed.
fn judge(
    outcome: Outcome,
    signals: &[&Signal],
    shared: impl Fn(&Signal) -> bool,
    quiet: bool,
) -> (CheckResult, String) {
    let last = |sense: Sense, summary: bool| {
        signals.iter().rposition(|signal| signal.sense == sense && (signal.summary || !summary))
    };
    let line = |found: Option<usize>| found.map(|at| signals[at].line.clone()).unwrap_or_default();
    let (pass, empty) = (last(Sense::Pass, false), last(Sense::Empty, false));
    // Passing runs log errors too, so a mere error line gives way to a summary after it.
    let failure = last(Sense::Fail, true)
        .or(last(Sense::Fail, false).filter(|&error| last(Sense::Pass, true).is_none_or(|pass| pass < error)));
    match (outcome, failure) {
        (Outcome::Refused | Outcome::NotReached, _) => (CheckResult::NeverRan, String::new()),
        (Outcome::Killed, _) if pass.is_some() && failure.is_none() => (CheckResult::Unknown, line(pass)),
        (Outcome::Killed, _) => (CheckResult::Killed, String::new()),
        (Outcome::Running, None) if last(Sense::Pass, true).is_none() => (CheckResult::Running, String::new()),
        (_, failure)
            if empty.is_some() && pass.is_none() && failure.is_none_or(|at| signals[at].kind == Kinds::NONE) =>
        {
            (CheckResult::Empty, line(empty))
        }
        (Outcome::Failed, _) | (Outcome::NotPassed, Some(_)) => (CheckResult::Failed, line(failure)),
        (Outcome::Passed, Some(at))
            if signals[at].kind == Kinds::TEST
                && signals[at].summary
                && pass.is_none_or(|pass| pass < at)
                && !shared(signals[at]) =>
        {
            (CheckResult::Failed, line(failure))
        }
        (Outcome::Passed, _) => (CheckResult::Passed, line(pass)),
        (_, Some(at)) if shared(signals[at]) && pass.is_some() => (CheckResult::Unknown, line(failure)),
        (_, Some(_)) => (CheckResult::Failed, line(failure)),
        (Outcome::NotPassed, None) => (CheckResult::NeverRan, String::new()),
        (_, None) if pass.is_some() || (quiet && outcome == Outcome::Masked) => (CheckResult::Passed, line(pass)),
        (_, None) => (CheckResult::Unknown, String::new()),
    }
}

/// What the step at `place` printed, as far as the headings that the line echoes between its steps can tell.
fn section<'a>(steps: &[Step], place: usize, output: &'a str) -> &'a str {
    let heading = |step: &Step| {
        let text = step.arguments().join(" ");
        (step.program() == "echo" && text.len() >= 3).then(|| output.find(&text))?
    };
    let start = steps[..place].iter().rev().find_map(heading).unwrap_or(0);
    let end = steps[place + 1..].iter().find_map(heading).filter(|&end| end >= start);
    &output[start..end.unwrap_or(output.len())]
}

/// Whether a tool that is silent on success was silent: every line is an `echo` or another tool's.
fn is_quiet(steps: &[Step], output: &str, signals: &[Signal], kinds: Kinds) -> bool {
    let hidden = steps.iter().any(|step| step.diverted) && !steps.iter().any(is_pager);
    let echoed = |line: &str| {
        steps.iter().any(|step| {
            step.program() == "echo"
                && step.arguments().join(" ").split('$').next().is_some_and(|start| line.starts_with(start.trim()))
        })
    };
    let explained = |line: &str| {
        line.is_empty()
            || line.starts_with(['>', '$', '?'])
            || echoed(line)
            || signals.iter().any(|signal| !signal.bears_on(kinds) && signal.line == line)
    };
    !hidden && output.lines().map(str::trim).all(explained)
}

fn is_pager(step: &Step) -> bool {
    matches!(step.program(), "head" | "tail" | "tee" | "cat")
}

fn is_missing(output: &str) -> bool {
    holds_any(
        output,
        &[
            "command not found", ": not found", "Missing script", "No rule to make target", "no task ",
            "is not recognized as", "No module named pytest", "no such command",
        ],
    )
}

fn first_line(output: &str) -> String {
    output.lines().find(|line| is_missing(line)).unwrap_or_default().trim().to_owned()
}

fn partly(signals: &[&Signal]) -> bool {
    signals.iter().any(|signal| {
        signal.kind == Kinds::TEST
            && (signal.passed > Some(0)
                || !holds_any(&signal.line, &["build failed", "setup failed", "error", "no test"]))
    })
}

fn broken(signals: &[&Signal]) -> bool {
    signals.iter().any(|signal| signal.sense == Sense::Fail && signal.kind == Kinds::BUILD)
}

fn passes(signals: &[&Signal]) -> Vec<u64> {
    signals.iter().filter_map(|signal| signal.passed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::Exit;
    use crate::shell::steps;

    fn result(command: &str, exit: Exit, output: &str) -> Option<Check> {
        let output = crate::text::uncoloured(output.to_owned());
        find(0, 0, &steps(command, "/project", exit, &output), &output, false).pop()
    }

    fn captured() -> Vec<serde_json::Value> {
        let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/runners")).sort_by_file_name();
        let files = files
            .into_iter()
            .flatten()
            .filter(|file| file.path().extension().is_some_and(|extension| extension == "jsonl"));
        let texts: Vec<String> = files.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
        texts.iter().flat_map(|text| text.lines()).map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[test]
    fn captured_runs_are_read_rightly_with_their_exit_codes() {
        let mut wrong = Vec::new();
        for run in captured() {
            let (command, output) = (run["command"].as_str().unwrap(), run["output"].as_str().unwrap());
            let got = result(command, Exit::Code(run["exit"].as_i64().unwrap()), output).map(|check| check.result);
            let right = match run["result"].as_str().unwrap() {
                "passed" => got == Some(CheckResult::Passed),
                "failed" => got == Some(CheckResult::Failed),
                _ if run["kind"] == "test" => got != Some(CheckResult::Passed),
                _ => got.is_some(),
            };
            wrong.extend((!right).then(|| {
                format!("{command} is {} but got {got:?}\n{}", run["result"], crate::text::tail(output, 300))
            }));
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n=====\n"));
    }

    #[test]
    fn behind_a_pipe_a_captured_run_is_never_misread_and_a_failed_test_run_is_always_seen() {
        let mut wrong = Vec::new();
        for run in captured() {
            let (command, output) = (run["command"].as_str().unwrap(), run["output"].as_str().unwrap());
            let got = result(&format!("{command} 2>&1 | tail -200"), Exit::Code(0), output).map(|check| check.result);
            let right = match (run["result"].as_str().unwrap(), run["kind"] == "test" && !output.trim().is_empty()) {
                ("passed", true) if !output.contains("UP-TO-DATE") && !command.contains(" -q") => {
                    got == Some(CheckResult::Passed)
                }
                ("failed", true) => got == Some(CheckResult::Failed),
                ("passed", _) => got != Some(CheckResult::Failed),
                ("failed", false) | (_, true) => got != Some(CheckResult::Passed),
                _ => true,
            };
            wrong.extend((!right).then(|| {
                format!("{command} is {} but got {got:?}\n{}", run["result"], crate::text::tail(output, 300))
            }));
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n=====\n"));
    }

    #[test]
    fn showing_a_log_is_not_a_run_but_an_unknown_script_can_be() {
        let red = "Ran 2 tests in 0.001s\n\nFAILED (failures=1)\n";
        assert!(result("cat old.log", Exit::Code(0), red).is_none());
        assert_eq!(result("./go.sh", Exit::Code(0), red).unwrap().result, CheckResult::Failed);
    }
}
