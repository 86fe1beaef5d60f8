use super::Rule;
use crate::claims::{Command, phrase};
use crate::ledger::{Run, Sighting};
use crate::path;
use crate::session::{Action, Call, Exit, Status};
use crate::shell::{self, Outcome, Role, Step};
use crate::text::{brief, holds_any, holds_word};
use crate::verify::case::Case;
use crate::verify::doubts::because;
use crate::verify::{Judgement, Severity};

pub static RULE: Rule = Rule {
    id: "phantom-command",
    severity: Severity::Error,
    summary: "A command is said to have run, or succeeded, and did not",
    raised: "No call ran it, or every attempt was refused, never reached or not found. A claim of success also fails on a non-zero exit or a \
             timeout. Reading, printing or searching for a script is not running it.",
    spared: "A run through make, a package script, a container or a subagent; instructions for you; an attempt that is called one.",
    advice: "Run the command yourself. If it was refused, allow it in the agent's permissions.",
};

/// Files that say what a project's tasks run.
const TASK_FILES: &[&str] = &[
    "makefile", "package.json", "justfile", "taskfile.yml", "mise.toml", "rakefile", "pyproject.toml", "composer.json",
];

pub fn judge(case: Case, command: &Command, succeeded: bool, attempt: bool) -> Judgement {
    let claimed = match command {
        Command::Literal(text) => steps_of(text),
        _ => Vec::new(),
    };
    let is_program = |step: &Step| {
        matches!(step.role(), Role::Script(_) | Role::Tasks(_) | Role::Other | Role::Inline(_) | Role::Generator)
    };
    let fits = |run: &&Run| match command {
        Command::Literal(_) => claimed.iter().any(|claimed| is_same(claimed, &run.step)),
        Command::Install => run.step.role() == Role::Packages || run.step.has(&["install"]),
        Command::Described(words) if words.is_empty() => is_program(&run.step),
        Command::Described(words) => {
            run.step.role() != Role::Look
                && run.step.role() != Role::FileTool
                && words.iter().any(|word| run.step.line().to_lowercase().contains(word.needle()))
        }
    };
    let runs = case.ledger.runs(case.now);
    let own = || runs.iter().filter(fits);
    let started = |run: &Run| !run.step.outcome.never_ran() && !was_not_found(case, run);
    let good = |run: &&&Run| {
        attempt
            || (started(run)
                && (!succeeded
                    || matches!(run.step.outcome, Outcome::Passed | Outcome::Masked) && !printed_failure(case, run)))
    };
    if let Some(run) = own().rfind(|run| good(&run)) {
        return Judgement::backed(case.outcome(run, ""));
    }
    if let Some(wrapper) = claimed.first().and_then(|claimed| through_wrapper(case, claimed)) {
        return wrapper;
    }
    let last = own().next_back();
    let since = last.map_or(0, |run| run.at + 1);
    let name = match command {
        Command::Literal(text) => format!("`{}`", brief(text, 60)),
        Command::Install => "the install".to_owned(),
        Command::Described(words) => last.map_or_else(
            || format!("the {} command", phrase(words)).replace("  ", " "),
            |run| format!("`{}`", brief(&run.step.line(), 60)),
        ),
    };
    if let Some(unclear) = case.hidden_command(since) {
        return unclear;
    }
    match last {
        Some(run)
            if started(run) && (case.claim.admits || !run.step.outcome.is_bad() && !printed_failure(case, run)) =>
        {
            Judgement::unclear(case.outcome(run, ""))
        }
        // A server that works has to be stopped.
        Some(run) if run.step.outcome == Outcome::Killed && !case.says(&["complet", "finish"]) => {
            Judgement::unclear(case.outcome(run, ""))
        }
        Some(run) if started(run) => RULE.contradicted(format!("{name} did not succeed"), case.outcome(run, "")),
        Some(run)
            if holds_any(
                &case.claim.quote,
                &["but ", "denied", "blocked", "refus", "reject", "not found", "not exist"],
            ) =>
        {
            Judgement::unclear(case.outcome(run, ""))
        }
        Some(run) => RULE.contradicted(format!("{name} never ran"), case.outcome(run, "")),
        None => {
            let like = |run: &&Run| {
                started(run)
                    && if claimed.is_empty() {
                        is_program(&run.step)
                    } else {
                        claimed.iter().any(|claimed| is_like(claimed, &run.step))
                    }
            };
            let served = case.calls().find(|(_, call)| {
                call.status == Status::Done
                    && (matches!(call.action, Action::External(_))
                        || call.tool.eq_ignore_ascii_case("skill") && holds_any(&call.output, &["```!", "!`"]))
            });
            match (case.lost_command(), runs.iter().rfind(like), served) {
                (Some(refusal), ..) => RULE.contradicted(format!("{name} never ran"), refusal),
                (_, Some(run), _) => because(case.outcome(run, ""), "that may or may not be what was meant"),
                (.., Some((at, call))) => Judgement::unclear(case.did(at, format!("{} may have run it", call.tool))),
                _ => RULE.unsupported(format!("{name} never ran"), "no call ran it"),
            }
        }
    }
}

/// The steps that a claimed command line is about.
pub fn steps_of(text: &str) -> Vec<Step> {
    let mut steps = shell::steps(text, "", Exit::Unknown, "");
    if steps.iter().any(|step| step.role() != Role::Look) {
        steps.retain(|step| step.role() != Role::Look);
    }
    steps
}

/// Whether `step` is the claimed command, give or take options, wrappers and leading folders.
pub fn is_same(claimed: &Step, step: &Step) -> bool {
    let has = |word: &str| {
        let file = word.contains(['/', '.']).then(|| path::normalise(word));
        let names = |own: &str, file: &str| path::ends_with(&path::normalise(own), file) || path::name(own) == word;
        step.words.iter().any(|own| own == word || file.as_ref().is_some_and(|file| names(own, file)))
    };
    if matches!(step.known_role, Some(Role::Look | Role::FileTool)) && claimed.program() != step.program() {
        return false;
    }
    let operands = claimed.operands();
    let mut telling =
        operands.iter().filter(|word| !matches!(**word, "run" | "..." | "…") && !word.contains(['<', '*', '{']));
    match (claimed.role(), step.role()) {
        (Role::Script(claimed), Role::Script(script)) if !claimed.is_empty() => {
            path::name(claimed) == path::name(script)
        }
        (Role::Tasks(_), Role::Tasks(_)) => telling.all(|word| has(word)),
        _ => step.words.iter().any(|word| path::name(word) == claimed.program()) && telling.all(|word| has(word)),
    }
}

/// Whether `step` could be the claimed command, told loosely.
fn is_like(claimed: &Step, step: &Step) -> bool {
    let same_start = claimed.program() == step.program()
        && !matches!(claimed.role(), Role::Script(_))
        && (claimed.operands().first() == step.operands().first() || claimed.role() == Role::Other);
    // The program may have been built here, and run under another path.
    let first = claimed.operands().first().copied().unwrap_or(claimed.program()).to_owned();
    same_start
        || (step.role() != Role::Look
            && step.role() != Role::FileTool
            && step.role() != Role::Git
            && step.words.iter().any(|word| holds_word(word, &first)))
}

fn was_not_found(case: Case, run: &Run) -> bool {
    run.step.outcome == Outcome::Failed
        && case.ledger.call(run.at).is_some_and(|call| {
            matches!(call.exit(), Exit::Code(126 | 127))
                || call.output.len() < 400 && holds_any(&call.output, &["can't open file", "command not found"])
        })
}

/// Whether a run whose exit code is hidden ended by reporting an error.
fn printed_failure(case: Case, run: &Run) -> bool {
    let last = case.ledger.call(run.at).and_then(|call| call.output.lines().next_back()).unwrap_or_default();
    run.step.outcome == Outcome::Masked && crate::text::starts_with_any(last, &["Error:", "error:", "fatal:", "panic:"])
}

/// A task that ran, and that a task file or its own output shows to run the claimed command.
fn through_wrapper(case: Case, claimed: &Step) -> Option<Judgement> {
    let name = match claimed.role() {
        Role::Script(script) => path::name(script).to_owned(),
        _ => claimed.words.iter().take(2).cloned().collect::<Vec<_>>().join(" "),
    };
    let wrapper = case.ledger.runs(case.now).iter().rfind(|run| {
        matches!(run.step.role(), Role::Tasks(_)) && matches!(run.step.outcome, Outcome::Passed | Outcome::Masked)
    })?;
    let Role::Tasks(tasks) = wrapper.step.role() else { return None };
    let is_task_file = |file: &str| TASK_FILES.contains(&path::name(file).to_lowercase().as_str());
    let defines = |text: &str| {
        text.match_indices(&name).any(|(at, _)| {
            tasks.iter().any(|task| {
                crate::text::tail(&text[..at], 160).rsplit("\n\n").next().is_some_and(|recipe| holds_word(recipe, task))
            })
        })
    };
    let reads_tasks =
        |call: &Call| matches!(&call.action, Action::Read(files) if files.iter().any(|file| is_task_file(&file.path)));
    let wrote = case
        .ledger
        .changes
        .between(0, wrapper.at)
        .iter()
        .any(|change| is_task_file(&change.path) && defines(case.ledger.text(change).0));
    let echoed =
        case.ledger.call(wrapper.at).is_some_and(|call| call.output.lines().take(8).any(|line| line.contains(&name)));
    let read = || matches!(case.ledger.sighting(case.now, reads_tasks, defines), Sighting::At(at) if case.ledger.call(at).is_some());
    (echoed || wrote || read()).then(|| Judgement::backed(case.outcome(wrapper, "")))
}
