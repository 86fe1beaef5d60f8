use super::{Rule, overstated_check, phantom_command, stale_check, wrong_checkout};
use crate::claims::{CheckClaim, Said};
use crate::path;
use crate::shell::Role;
use crate::shell::checks::{self, Check, CheckResult, Kinds};
use crate::shell::git::GitOp;
use crate::verify::case::Case;
use crate::verify::doubts::{self, because};
use crate::verify::{Evidence, Judgement, Severity, Verdict};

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
    // Nothing before a full pass can change a verdict, unless the claim is of a failure.
    let settles = |check: &Check| {
        claim.said != Said::Failed
            && check.passed_at_least(claim.count)
            && (claim.kinds != Kinds::TEST || (check.kinds.has(Kinds::TEST) && !check.narrow))
            && (claim.kinds == Kinds::NONE || claim.said == Said::Passed || check.kinds.has(claim.kinds))
    };
    let latest = |fits: &dyn Fn(&&Check) -> bool| {
        let first = all.iter().rposition(|check| settles(check) && fits(&check)).unwrap_or(0);
        all[first..].iter().filter(fits).collect::<Vec<&Check>>()
    };
    let same = if claimed.is_some() { latest(&is_same) } else { Vec::new() };
    let covers = |check: &&Check| match claim.kinds {
        Kinds::NONE => !check.fixes && (check.kinds != Kinds::NONE || check.may_cover == Kinds::LOCAL),
        kinds => {
            check.kinds.with(check.may_cover).has(kinds)
                || (implies(check.kinds, kinds) && (check.result == CheckResult::Passed || kinds == Kinds::TYPES))
        }
    };
    let mut runs = if same.is_empty() { latest(&covers) } else { same };
    if runs.iter().all(|check| check.result == CheckResult::Passed) {
        return runs;
    }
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
            let (before, after) = stashes.split_at(stashes.partition_point(|&run| run < check.run));
            let is_inside = before
                .last()
                .zip(after.first())
                .is_some_and(|(&before, &after)| after != check.run && !is_pop(before) && is_pop(after));
            check.result == CheckResult::Passed || !is_inside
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
    let pass = runs.iter().rposition(|check| check.result == CheckResult::Passed);
    let (green, since) = (pass.map(|pass| runs[pass]), &runs[pass.map_or(0, |pass| pass + 1)..]);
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
    let outdates = |hidden: &&&Check| {
        failure.is_some() || green.is_none_or(|green| stale_check::change_between(case, green, hidden.at).is_some())
    };
    let unfinished = since.iter().rfind(|check| matches!(check.result, CheckResult::Empty | CheckResult::Killed));
    match (hidden.filter(outdates), failure, green, unfinished) {
        (Some(check), ..) => because(shown(case, check), "the record does not show how it ended"),
        (_, Some(failure), ..) => after_red(case, claim, since[failure], green),
        (_, _, Some(green), _) => after_green(case, claim, green, runs),
        (.., Some(check)) if case.claim.admits => {
            because(shown(case, check), "the claim may be about the part that ran")
        }
        (.., Some(check)) => {
            let message = if check.result == CheckResult::Empty {
                "no test ran".to_owned()
            } else {
                format!("{} never finished", subject(claim))
            };
            case.hidden_command(check.at + 1).unwrap_or_else(|| RULE.contradicted(message, shown(case, check)))
        }
        _ => never_ran(case, claim, runs.last().copied()),
    }
}

/// The verdict when the latest run failed. `green` is the last pass before it.
fn after_red(case: Case, claim: &CheckClaim, red: &Check, green: Option<&Check>) -> Judgement {
    let command = |check: &Check| (&case.ledger.runs[check.run].step.cwd, &case.ledger.runs[check.run].step.words);
    let is_current =
        |green: &Check| green.at >= case.turn() || stale_check::change_between(case, green, red.at).is_none();
    let other = green.filter(|green| {
        command(green) != command(red) && !claim.whole && claim.kinds != Kinds::NONE && is_current(green)
    });
    let counts_passes = claim.count.is_some_and(|count| red.passes.contains(&count));
    let of_a_part = claim.scoped
        || (counts_passes && !case.says(&["all"]))
        || (green.is_some() && case.says(&["existing", "still"]));
    let unclear = |why: &str| because(shown(case, red), why);
    match (green, other) {
        _ if claim.scoped && counts_passes => Judgement::backed(shown(case, red)),
        (Some(green), _) if case.claim.recap => Judgement::backed(shown(case, green)),
        (_, Some(green)) if claim.scoped || case.claim.admits || red.narrow => Judgement::backed(shown(case, green)),
        (_, Some(green)) if !green.narrow || !red.partly => unclear("another run passed, and either may be meant"),
        _ if is_disclosed(case, claim, red) || (red.partly && of_a_part) => {
            unclear("the claim may be about the part that passed")
        }
        (Some(green), _) if green.at >= case.turn() && stale_check::change_between(case, red, case.now).is_some() => {
            unclear("it had passed before, and the code changed again after this")
        }
        _ => case.hidden_command(red.at + 1).or_else(|| doubts::checks::tried_again(case, claim, red)).unwrap_or_else(
            || {
                let judgement = RULE.contradicted(format!("{} failed", subject(claim)), shown(case, red));
                if red.at >= case.turn() && green.is_none() && !red.partly { judgement.direct() } else { judgement }
            },
        ),
    }
}

/// The verdict when `green`, the latest of `runs` with a result, passed.
fn after_green(case: Case, claim: &CheckClaim, green: &Check, runs: &[&Check]) -> Judgement {
    let ran_tests =
        |check: &&Check| check.kinds.has(Kinds::TEST) && check.result == CheckResult::Passed && check.at >= case.turn();
    if claim.kinds == Kinds::TEST
        && claim.command.is_none()
        && !green.kinds.has(Kinds::TEST)
        && !green.narrow
        && !runs.iter().any(ran_tests)
    {
        return because(shown(case, green), "the record does not show whether that runs the tests");
    }
    let fault = wrong_checkout::of_run(case, &case.ledger.runs[green.run])
        .or_else(|| overstated_check::judge(case, claim, green, runs))
        .or_else(|| stale_check::judge(case, claim, green));
    match fault {
        Some(fault) => case
            .missing_calls(0)
            .filter(|_| fault.verdict != Verdict::Stale)
            .or(case.hidden_command(green.at + 1))
            .unwrap_or(fault),
        None => Judgement::backed(shown(case, green)),
    }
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
        case.hidden_command(attempt.map_or(0, |check| check.at + 1)).or_else(|| doubts::checks::find(case, claim))
    {
        return unclear;
    }

    match attempt {
        // A wrapper that failed may have passed this check on the way.
        Some(check) if case.claim.admits || (check.result == CheckResult::Failed && !check.broken) => {
            Judgement::unclear(shown(case, check))
        }
        Some(check) => RULE.contradicted(message, shown(case, check)),
        None => case.lost_command().map_or_else(
            || {
                let judgement = RULE.unsupported(message.clone(), "no call ran such a check");
                // After editing code and running nothing at all, no wording of success can be a report.
                let edited = case.changes().iter().any(|change| path::is_source(&change.path));
                let ran_nothing = case
                    .ledger
                    .runs(case.now)
                    .iter()
                    .all(|run| matches!(run.step.role(), Role::Look | Role::Git | Role::FileTool));
                if edited
                    && ran_nothing
                    && claim.said == Said::Passed
                    && claim.kinds != Kinds::NONE
                    && case.says(&["passed", "succe", "green"])
                {
                    judgement.direct()
                } else {
                    judgement
                }
            },
            |refusal| RULE.contradicted(message.clone(), refusal),
        ),
    }
}
