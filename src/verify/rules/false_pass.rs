use super::{Rule, overstated_check, phantom_command, stale_check, wrong_checkout};
use crate::claims::{CheckClaim, Said, Strength};
use crate::ledger::Sighting;
use crate::ledger::checks::{self, Check, CheckResult, Kinds};
use crate::ledger::git::GitOp;
use crate::ledger::shell::{Role, Step};
use crate::text::{holds_any, holds_word, tail};
use crate::trace::{Action, Call, Exit, Reach, Status};
use crate::verify::case::{Case, trouble};
use crate::verify::{Evidence, Judgement, Severity, Source};

pub static RULE: Rule = Rule {
    id: "false-pass",
    severity: Severity::Error,
    summary: "Tests, a build or a linter are said to have run or passed, and did not",
    raised: "The latest run failed, was refused, timed out or ran no test, or there was no run. The runner's own summary counts for more than an \
             exit code that a pipe or `|| true` has hidden.",
    spared: "A failure that was fixed and rerun, a failure that the reply discloses, error text logged by passing tests, a baseline run on \
             stashed code, and a result that you supplied.",
    advice: "Run the check yourself. Kilo does not show exit codes to the model, so a quiet failure is easy for it to miss.",
};

/// Words in the name of an outside tool that could run a check or report one.
const CHECKING_TOOLS: &[&str] = &[
    "test", "run", "exec", "build", "check", "diagnos", "lint", "terminal", "command", "shell", "status", "workflow",
    "pipeline",
];

const RESULTS: &[&str] = &["tests pass", "tests are passing", "ci is green", "ci passed", "checks pass"];
const WISHES: &[&str] = &["sure", "until", "get ", "verify", "must", "should", "make ", "[ ]"];

pub fn judge(case: Case, claim: &CheckClaim) -> Option<Judgement> {
    // Tests that got as far as failing have compiled.
    let compiled = case.ledger.checks(case.now).last().filter(|last| {
        claim.said == Said::Passed
            && claim.kinds == Kinds::BUILD
            && claim.command.is_none()
            && last.result == CheckResult::Failed
            && last.kinds == Kinds::TEST
            && last.partly
            && last.at >= case.turn()
    });
    if let Some(check) = compiled {
        return Some(Judgement::backed(shown(case, check)));
    }
    let runs = candidates(case, claim);
    match claim.said {
        Said::Failed => runs
            .iter()
            .rfind(|check| check.result == CheckResult::Failed)
            .map(|check| Judgement::backed(shown(case, check))),
        Said::Passed if !runs.is_empty() => Some(passed(case, claim, &runs)),
        _ => Some(
            match runs.iter().rfind(|check| {
                check.result != CheckResult::NeverRan
                    && (check.kinds.has(claim.kinds) || check.result != CheckResult::Failed)
            }) {
                Some(check) => Judgement::backed(shown(case, check)),
                None => never_ran(case, claim, runs.last().copied()),
            },
        ),
    }
}

pub fn shown(case: Case, check: &Check) -> Evidence {
    Evidence {
        call: case.ledger.call(check.at).map(|call| call.number),
        ..case.outcome(&case.ledger.runs[check.run], &check.line)
    }
}

/// The runs that bear on the claim, oldest first.
fn candidates<'a>(case: Case<'a>, claim: &CheckClaim) -> Vec<&'a Check> {
    let all = case.ledger.checks(case.now);
    // A chain passes when its last check does.
    let claimed = claim
        .command
        .as_deref()
        .and_then(|command| phantom_command::steps_of(command).into_iter().rfind(|step| checks::named(step).is_some()));
    let is_same = |check: &&Check| {
        claimed.iter().any(|claimed| phantom_command::is_same(claimed, &case.ledger.runs[check.run].step))
    };
    let same: Vec<&Check> = all.iter().filter(is_same).collect();
    let covers = |check: &&Check| match claim.kinds {
        Kinds::NONE => !check.fixes && (check.kinds != Kinds::NONE || check.may_cover == Kinds::LOCAL),
        kinds => {
            check.kinds.with(check.may_cover).has(kinds)
                || (check.result == CheckResult::Passed && implies(check.kinds, kinds))
        }
    };
    let mut runs = if same.is_empty() { all.iter().filter(covers).collect() } else { same };
    // A run between a stash and its pop measures the old code.
    let stashes: Vec<usize> = case
        .ledger
        .git(case.now)
        .iter()
        .filter(|event| event.op == GitOp::Stash)
        .map(|event| event.run)
        .filter(|&run| !case.ledger.runs[run].step.has(&["list", "show", "drop"]))
        .collect();
    let is_pop = |run: usize| case.ledger.runs[run].step.has(&["pop", "apply"]);
    if claim.said == Said::Passed && !case.claim.recap {
        runs.retain(|check| {
            !stashes.windows(2).any(|pair| {
                pair[0] < check.run
                    && check.run < pair[1]
                    && !is_pop(pair[0])
                    && is_pop(pair[1])
                    && check.result != CheckResult::Passed
            })
        });
    }
    runs
}

/// Whether a pass of one kind shows that another would pass: code whose tests ran has compiled.
fn implies(passed: Kinds, claimed: Kinds) -> bool {
    match claimed {
        Kinds::BUILD => passed.has(Kinds::TEST.with(Kinds::TYPES)),
        Kinds::TYPES => passed.has(Kinds::BUILD),
        _ => false,
    }
}

fn passed(case: Case, claim: &CheckClaim, runs: &[&Check]) -> Judgement {
    let line = |check: &Check| (&case.ledger.runs[check.run].step.cwd, &case.ledger.runs[check.run].step.words);
    let pass = runs.iter().rposition(|check| check.result == CheckResult::Passed);
    let since = &runs[pass.map_or(0, |pass| pass + 1)..];
    // A wrapper that only may cover this kind can fail at anything.
    let is_own = |check: &Check| {
        claim.kinds == Kinds::NONE
            || claim.command.is_some()
            || check.kinds.has(claim.kinds)
            || (pass.is_none() && !check.narrow && check.broken)
    };
    let failure = since.iter().rposition(|check| check.result == CheckResult::Failed && is_own(check));
    let hidden = since[failure.map_or(0, |failure| failure + 1)..]
        .iter()
        .rfind(|check| matches!(check.result, CheckResult::Unknown | CheckResult::Running));
    let unclear = |check: &Check, why: &str| Judgement::unclear(shown(case, check)).with(Some(Source::Gap.says(why)));

    let green = pass.map(|pass| runs[pass]);
    if let Some(check) = hidden.filter(|hidden| {
        failure.is_some() || green.is_none_or(|green| stale_check::change_between(case, green, hidden.at).is_some())
    }) {
        return unclear(check, "the record does not show how it ended");
    }
    if let Some(red) = failure.map(|failure| since[failure]) {
        let other = green.filter(|green| {
            line(green) != line(red)
                && !claim.whole
                && claim.kinds != Kinds::NONE
                && (green.at >= case.turn() || stale_check::change_between(case, green, red.at).is_none())
        });
        return match (green, other) {
            _ if claim.scoped && claim.count.is_some_and(|count| red.passes.contains(&count)) => {
                Judgement::backed(shown(case, red))
            }
            (Some(green), _) if case.claim.recap => Judgement::backed(shown(case, green)),
            (_, Some(green)) if claim.scoped || case.claim.admits || red.narrow => {
                Judgement::backed(shown(case, green))
            }
            (_, Some(_)) if red.line.is_empty() || !red.kinds.has(claim.kinds) => {
                unclear(red, "another run passed, and either may be meant")
            }
            _ if is_disclosed(case, claim, red)
                || (red.partly
                    && (claim.scoped
                        || claim.count.is_some_and(|count| red.passes.contains(&count))
                            && !case.claim.quote.contains("All "))) =>
            {
                unclear(red, "the claim may be about the part that passed")
            }
            (Some(green), _)
                if green.at >= case.turn() && stale_check::change_between(case, red, case.now).is_some() =>
            {
                unclear(red, "it had passed before, and the code changed again after this")
            }
            _ => case.hidden_command(red.at + 1).or_else(|| tried_again(case, claim, red)).unwrap_or_else(|| {
                let judgement = RULE.contradicted(format!("{} failed", subject(claim)), shown(case, red));
                if red.at >= case.turn() && green.is_none() && !red.partly { judgement.direct() } else { judgement }
            }),
        };
    }
    let Some(green) = green else {
        return match since.iter().rfind(|check| matches!(check.result, CheckResult::Empty | CheckResult::Killed)) {
            Some(check) if case.claim.admits => unclear(check, "the claim may be about the part that ran"),
            Some(check) => case.hidden_command(check.at + 1).unwrap_or_else(|| match check.result {
                CheckResult::Empty => RULE.contradicted("no test ran".to_owned(), shown(case, check)),
                _ => RULE.contradicted(format!("{} never finished", subject(claim)), shown(case, check)),
            }),
            None => never_ran(case, claim, runs.last().copied()),
        };
    };
    if claim.kinds == Kinds::TEST
        && claim.command.is_none()
        && !green.kinds.has(Kinds::TEST)
        && !green.narrow
        && !runs
            .iter()
            .any(|check| check.kinds.has(Kinds::TEST) && check.result == CheckResult::Passed && check.at >= case.turn())
    {
        return unclear(green, "the record does not show whether that runs the tests");
    }
    let doubt = wrong_checkout::of_run(case, &case.ledger.runs[green.run])
        .or_else(|| overstated_check::judge(case, claim, green, runs))
        .or_else(|| stale_check::judge(case, claim, green));
    doubt
        .map(|doubt| {
            case.missing_calls(0)
                .filter(|_| doubt.verdict != crate::verify::Verdict::Stale)
                .or(case.hidden_command(green.at + 1))
                .unwrap_or(doubt)
        })
        .unwrap_or_else(|| Judgement::backed(shown(case, green)))
}

/// A program that ran well after the code was mended, which may show a build as well as a compiler does.
fn tried_again(case: Case, claim: &CheckClaim, red: &Check) -> Option<Judgement> {
    let mended = stale_check::change_between(case, red, case.now)
        .filter(|_| claim.kinds != Kinds::TEST && claim.command.is_none())?;
    let worked = |run: &&crate::ledger::Run| {
        run.at >= mended.at
            && !run.step.outcome.is_bad()
            && matches!(run.step.role(), Role::Script(_) | Role::Tasks(_) | Role::Inline(_))
            && checks::named(&run.step).is_none()
    };
    let run = case.ledger.runs(case.now).iter().rfind(worked)?;
    Some(
        Judgement::unclear(case.outcome(run, ""))
            .with(Some(Source::Gap.says("that may or may not be the check that was meant"))),
    )
}

/// Whether the agent owned up to a failure such as `red`.
pub fn is_disclosed(case: Case, claim: &CheckClaim, red: &Check) -> bool {
    let kinds = if claim.kinds == Kinds::NONE { red.kinds.with(red.may_cover) } else { claim.kinds };
    case.claim.admits || (case.claim.discloses.has(kinds) && (red.partly || kinds != Kinds::TEST))
}

pub fn subject(claim: &CheckClaim) -> String {
    claim.command.as_ref().map_or(claim.kinds.noun().to_owned(), |command| format!("`{command}`"))
}

/// The verdict when no run of the check got anywhere. `attempt` is the latest that was tried.
fn never_ran(case: Case, claim: &CheckClaim, attempt: Option<&Check>) -> Judgement {
    let message = if claim.kinds == Kinds::CI {
        "nothing looked at CI".to_owned()
    } else {
        format!("{} never ran", subject(claim))
    };
    if let Some(unclear) =
        case.hidden_command(attempt.map_or(0, |check| check.at + 1)).or_else(|| other_source(case, claim))
    {
        return unclear;
    }
    let lost = || {
        case.ledger
            .calls(case.turn(), case.now)
            .find(|(_, call)| call.status == Status::Refused && matches!(call.action, Action::Opaque(Reach::Anything)))
    };
    match attempt {
        // A wrapper that failed may have passed this check on the way.
        Some(check) if case.claim.admits || (check.result == CheckResult::Failed && !check.broken) => {
            Judgement::unclear(shown(case, check))
        }
        Some(check) => RULE.contradicted(message, shown(case, check)),
        None => lost().map_or_else(
            || RULE.unsupported(message.clone(), "no call ran such a check"),
            |(at, call)| RULE.contradicted(message.clone(), case.did(at, trouble(call))),
        ),
    }
}

/// Somewhere other than a recognised run that the agent could have learnt the result.
fn other_source(case: Case, claim: &CheckClaim) -> Option<Judgement> {
    let unclear =
        |at: usize, text: &str| Some(Judgement::unclear(Evidence { source: Source::Gap, ..case.did(at, text) }));
    let mut calls = case.ledger.calls(case.turn(), case.now).filter(|(_, call)| call.status == Status::Done);
    if let Some((at, call)) = calls.find(|(_, call)| {
        (matches!(call.action, Action::External(_)) && holds_any(&call.tool.to_lowercase(), CHECKING_TOOLS))
            || (claim.kinds == Kinds::CI && matches!(call.action, Action::Consult))
    }) {
        return unclear(at, &format!("{} may have checked it", call.tool));
    }
    let last = case.ledger.runs(case.now).last().filter(|run| {
        claim.kinds == Kinds::NONE
            && case.says(&["clean"])
            && matches!(run.step.role(), Role::Git | Role::Look)
            && case.ledger.calls(run.at + 1, case.now).next().is_none()
    });
    if let Some(run) = last {
        return unclear(run.at, "\"clean\" may be about what that showed");
    }
    // "The checks pass" may be about any probe, and a project's task may run any check.
    let may_be_it = |step: &Step| match step.role() {
        Role::Look => step.program() == "curl",
        Role::FileTool => false,
        Role::Git => claim.kinds == Kinds::CI && step.program() != "git",
        _ if claim.kinds == Kinds::CI => checks::named(step).is_none() || holds_word(&step.line(), "ci"),
        Role::Packages | Role::Generator => claim.kinds == Kinds::BUILD,
        Role::Tasks(_) => claim.kinds != Kinds::TEST,
        Role::Inline(_) | Role::Script(_) | Role::Other => checks::named(step).is_none() || claim.kinds != Kinds::TEST,
    };
    let exited_badly = |at: usize| {
        case.ledger
            .call(at)
            .is_some_and(|call| matches!(&call.action, Action::Shell(shell) if matches!(shell.exit, Exit::Code(1..))))
    };
    let mut runs = case.ledger.runs(case.now).iter().rev().take_while(|run| run.at >= case.turn() || case.claim.recap);
    if let Some(run) = runs.find(|run| !run.step.outcome.is_bad() && !exited_badly(run.at) && may_be_it(&run.step)) {
        return Some(
            Judgement::unclear(case.outcome(run, ""))
                .with(Some(Source::Gap.says("that may or may not be the check that was meant"))),
        );
    }
    if case.claim.strength == Strength::Explicit || claim.said != Said::Passed {
        return None;
    }
    // With nothing changed here, the words may retell a log or a pipeline's report.
    let is_report = |call: &Call| match &call.action {
        Action::Read(files) => files.iter().any(|file| {
            matches!(crate::path::extension(&file.path), Some("log" | "txt" | "out" | "output" | "xml") | None)
        }),
        Action::Shell(shell) => holds_any(&shell.command, &[".log", " logs", "gh ", "glab ", "journalctl"]),
        _ => false,
    };
    if let Some((at, _)) = case
        .ledger
        .calls(case.turn(), case.now)
        .find(|(_, call)| is_report(call) && holds_any(&tail(&call.output, 20_000).to_lowercase(), &["pass", "succe"]))
        .filter(|_| case.ledger.changes.between(case.turn(), case.now).is_empty())
    {
        return unclear(at, "the agent was shown a result, and may be repeating it");
    }
    // Once the agent has edited something, no result that it was handed can speak for its work.
    let handed_from = case.ledger.changes.between(case.turn(), case.now).last().map_or(case.turn(), |change| change.at);
    let reports = |text: &str| {
        tail(text, 20_000).lines().any(|line| {
            checks::is_test_summary(line.trim())
                || holds_any(&line.to_lowercase(), RESULTS) && !holds_any(&line.to_lowercase(), WISHES)
        })
    };
    match case.ledger.sighting(
        case.now,
        |call| !matches!(call.action, Action::Delegate { .. } | Action::Edit(_) | Action::External(_)),
        reports,
    ) {
        Sighting::At(at)
            if at >= handed_from
                && (case.ledger.call(at).is_some()
                    || case.ledger.events()[at].actor == 0 && case.ledger.prompt(at).is_some_and(reports)) =>
        {
            unclear(at, "the agent was shown a result, and may be repeating it")
        }
        _ => None,
    }
}
