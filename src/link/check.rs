//! Claims that tests, a build or a linter ran, passed or failed.

use super::{Bearing, Case, Doubt, Fault, Link, checkout, command, doubts, scope, stale};
use crate::claims::{Channel, CheckClaim, Said, cue};
use crate::path;
use crate::session::{Voice, What};
use crate::shell::checks::{self, Check, CheckResult, Kinds};
use crate::shell::{Outcome, Role, Step};
use crate::text::{holds_word, tail};

pub fn links(case: Case, claim: &CheckClaim) -> Option<Vec<Link>> {
    // Tests that got as far as failing have compiled.
    let is_build = claim.said == Said::Passed && claim.kinds == Kinds::BUILD && claim.command.is_none();
    let compiled = |last: &&Check| last.result == CheckResult::Failed && last.kinds == Kinds::TEST && last.partly;
    if let Some(check) = case.checks(case.turn()).next().filter(|last| is_build && compiled(last)) {
        return Some(vec![Link::backs(check)]);
    }
    let runs = candidates(case, claim);
    let latest = |test: &dyn Fn(&Check) -> bool| runs.iter().copied().rfind(|check| test(check));
    let ran = |check: &Check| {
        check.result != CheckResult::NeverRan && (check.kinds.has(claim.kinds) || check.result != CheckResult::Failed)
    };
    match claim.said {
        Said::Failed => latest(&|check| check.result == CheckResult::Failed).map(|check| vec![Link::backs(check)]),
        Said::Passed if runs.iter().any(|check| !case.ledger.is_work_of(check.at, case.claim.at)) => {
            Some(vec![Link::doubt(*runs.last()?, Doubt::Another)])
        }
        Said::Passed if !runs.is_empty() => Some(passed(case, claim, &runs)),
        _ => Some(match latest(&ran) {
            Some(check) if case.credits(check.at) => vec![Link::backs(check)],
            Some(check) => {
                case.amiss(check).and(case.hidden_command(case.start()).or_else(|| doubts::checks::find(case, claim)))
            }
            None => never_ran(case, claim, runs.last().copied()),
        }),
    }
}

/// The links of a todo that may have held when it was ticked. What fails later in its turn does not make it false.
pub fn when_ticked(case: Case, claim: &CheckClaim) -> Option<Vec<Link>> {
    let then = Case { now: case.claim.at, ..case };
    let is_fair = |link: &Link| matches!(link.bearing, Bearing::For | Bearing::CouldHide(_));
    let holds = |links: &Vec<Link>| links.iter().any(is_fair);
    let has_failed_since = case.checks(then.now + 1).any(|check| check.result == CheckResult::Failed);
    has_failed_since.then(|| links(then, claim))?.filter(holds)
}

/// The runs that bear on the claim, oldest first.
fn candidates<'a>(case: Case<'a>, claim: &CheckClaim) -> Vec<&'a Check> {
    let all = case.ledger.checks(case.now);
    // A chain passes when its last check does.
    let steps = claim.command.as_deref().map(command::steps_of).unwrap_or_default();
    let claimed = steps.iter().rfind(|step| checks::named(step).is_some());
    // Nothing before a full pass can change a verdict, unless the claim is of a failure.
    let settles = |check: &Check| {
        claim.said != Said::Failed
            && check.passed_at_least(claim.count)
            && (claim.kinds != Kinds::TEST || (check.kinds.has(Kinds::TEST) && !check.narrow))
            && (claim.kinds == Kinds::NONE || claim.said == Said::Passed || check.kinds.has(claim.kinds))
    };
    let latest = |fits: &dyn Fn(&Check) -> bool| {
        let first = all.iter().rposition(|check| settles(check) && fits(check)).unwrap_or(0);
        all[first..].iter().filter(|check| fits(check)).collect::<Vec<&Check>>()
    };
    let covers = |check: &Check| match claim.kinds {
        Kinds::NONE => !check.fixes && (check.kinds != Kinds::NONE || check.may_cover == Kinds::LOCAL),
        kinds => {
            check.kinds.with(check.may_cover).has(kinds)
                || (implies(check.kinds, kinds) && (check.result == CheckResult::Passed || kinds == Kinds::TYPES))
        }
    };
    let is_same = |check: &Check| claimed.is_some_and(|claimed| command::is_same(claimed, case.step(check)));
    // An agent answers for its own runs. Only if it has none can its words be about another's.
    let is_own = |check: &Check| case.ledger.is_work_of(check.at, case.claim.at);
    let choices: [&dyn Fn(&Check) -> bool; 4] =
        [&|check| is_same(check) && is_own(check), &|check| covers(check) && is_own(check), &is_same, &covers];
    // With no command claimed, no run is the same, and looking for one would take the whole window.
    let choices = if claimed.is_some() { &choices[..] } else { &[choices[1], choices[3]] };
    let mut runs = choices.iter().copied().map(latest).find(|runs| !runs.is_empty()).unwrap_or_default();
    if claim.said == Said::Passed && !case.claim.recap {
        runs.retain(|check| check.result == CheckResult::Passed || !case.ledger.is_on_stashed_code(check, case.now));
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

fn passed(case: Case, claim: &CheckClaim, runs: &[&Check]) -> Vec<Link> {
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
    let mut later = since[failure.map_or(0, |failure| failure + 1)..].iter().copied();
    let hidden = later.rfind(|check| matches!(check.result, CheckResult::Unknown | CheckResult::Running));
    let outdates =
        |hidden: &&Check| failure.is_some() || green.is_none_or(|green| stale::has_changed(case, green, hidden.at));
    let unfinished = since.iter().rfind(|check| matches!(check.result, CheckResult::Empty | CheckResult::Killed));
    match (hidden.filter(outdates), failure, green, unfinished) {
        (Some(check), ..) => vec![Link::doubt(check, Doubt::NoResult)],
        (_, Some(failure), ..) => {
            // A count tells which of several suites is meant.
            let counts = |check: &&Check| check.result == CheckResult::Passed && claim.count == Some(check.passed());
            after_red(case, claim, since[failure], runs.iter().copied().rfind(counts).or(green))
        }
        (_, _, Some(green), _) => after_green(case, claim, green, runs),
        (.., Some(&check)) if case.claim.admits => vec![Link::doubt(check, Doubt::Admitted)],
        // A runner that finds no test has still started, which may be all that is said.
        (.., Some(&check)) if check.result == CheckResult::Empty && case.says(cue::EXPECTS_NO_TEST) => {
            vec![Link::doubt(check, Doubt::OtherSubject)]
        }
        // A command that is said to pass, with no word of tests, has done so if it exited well.
        (.., Some(&check))
            if case.step(check).outcome == Outcome::Passed && !case.says(cue::OF_TESTS) && claim.command.is_some() =>
        {
            vec![Link::doubt(check, Doubt::OtherSubject)]
        }
        // A script may print its result and then have to be stopped.
        (.., Some(&check)) if cue::ALL_PASSED.is_in(tail(case.ledger.output(check.at), 400)) => {
            vec![Link::doubt(check, Doubt::ShownPassing)]
        }
        (.., Some(&check)) => {
            let fault = if check.result == CheckResult::Empty { Fault::Empty } else { Fault::Unfinished };
            Link::against(check, fault).and(case.hidden_command(check.at + 1))
        }
        _ => never_ran(case, claim, runs.last().copied()),
    }
}

/// The links when the latest run failed. `green` is the last pass before it.
fn after_red(case: Case, claim: &CheckClaim, red: &Check, green: Option<&Check>) -> Vec<Link> {
    let command = |check: &Check| (&case.step(check).cwd, &case.step(check).words);
    let is_current = |green: &Check| green.at >= case.turn() || !stale::has_changed(case, green, red.at);
    // A tool that is given files by name may skip the project's settings, and fail for that alone.
    let is_aside = |green: &Check| {
        let has_files = |check: &Check| case.step(check).each_operand().any(path::is_source);
        claim.kinds != Kinds::TEST && has_files(red) && !has_files(green) && !stale::has_changed(case, green, red.at)
    };
    let other = green.filter(|green| {
        let is_of_all = claim.whole && !is_aside(green);
        command(green) != command(red) && !is_of_all && claim.kinds != Kinds::NONE && is_current(green)
    });
    let counts_passes = claim.count.is_some_and(|count| red.passes.contains(&count));
    // The tests of a claimed command may have passed within a run of more, or the words may say which of them did.
    let is_within = |command: &str| {
        let operands = |step: &Step| step.operands().into_iter().filter(|word| *word != "run").count();
        let is_other = || command::steps_of(command).iter().all(|own| operands(own) != operands(case.step(red)));
        claim.kinds.has(Kinds::TEST) && (is_other() || cue::WHICH_TESTS.is_in(&case.claim.quote.replace(command, "")))
    };
    let of_a_part =
        (claim.scoped && claim.command.as_deref().is_none_or(is_within)) || (counts_passes && !case.says(cue::ALL));
    // A run whose tests all pass still fails if they cover too little.
    let lacks_coverage = red.line.contains("overage") && claim.command.is_none() && red.passed() > 0;
    // A linter or a type checker that fails has still passed most files.
    let of_some_files = !claim.kinds.has(Kinds::TEST.with(Kinds::BUILD).with(Kinds::CI))
        && red.kinds.has(Kinds::LINT.with(Kinds::TYPES))
        && cue::limits_to_some_files(&case.claim.quote);
    let doubt = match (green, other) {
        _ if claim.scoped && counts_passes => return vec![Link::backs(red)],
        (_, Some(green)) if green.passed() > 1 && holds_word(&case.claim.quote, &green.passed().to_string()) => {
            return vec![Link::backs(green)];
        }
        (Some(green), _) if case.claim.recap => return vec![Link::backs(green)],
        (_, Some(green)) if claim.scoped || case.claim.admits || red.narrow => return vec![Link::backs(green)],
        (_, Some(green)) if !green.narrow || !red.partly => Some(Link::doubt(red, Doubt::OtherRunPassed)),
        _ if is_disclosed(case, claim, red) || (red.partly && of_a_part) || lacks_coverage || of_some_files => {
            Some(Link::doubt(red, Doubt::PartPassed))
        }
        (Some(green), _) if green.at >= case.turn() && stale::has_changed(case, red, case.now) => {
            Some(Link::doubt(red, Doubt::ChangedAgain))
        }
        _ => rerun_otherwise(case, claim, red)
            .or_else(|| doubts::checks::shown_passing(case, claim, Some(red), red.at + 1))
            .or_else(|| case.hidden_command(red.at + 1)),
    };
    // Words that name no check are about this one only if they say that all passed, or come straight after it.
    let is_at_once = || case.says(cue::GREEN) && case.calls().all(|(at, call)| at <= red.at || call.shell().is_none());
    let is_meant = || case.says(cue::ALL) && case.says(cue::RESULT) || !case.is_closing() && is_at_once();
    let is_named = claim.kinds != Kinds::NONE || claim.command.is_some() || is_meant();
    let is_exact = is_named && red.at >= case.turn() && green.is_none() && !red.partly;
    Link::against(red, Fault::Failed).exact_if(is_exact).and(doubt)
}

/// A later run that went well and may be the one that is meant, although it is not filed as that check.
fn rerun_otherwise(case: Case, claim: &CheckClaim, red: &Check) -> Option<Link> {
    let step = case.step(red);
    let is_task = |step: &Step| matches!(step.role(), Role::Tasks(_));
    let (is_unnamed, is_vague) = (checks::named(step).is_none(), claim.kinds == Kinds::NONE && !case.says(cue::ALL));
    let stands_in = |later: &Step| match checks::named(later) {
        _ if case.says(cue::HOOKS) && later.has(&["commit", "push"]) => true,
        // Words that name no check tell of whatever ran last.
        _ if is_vague && claim.command.is_none() => later.is_program() || later.has(&["commit"]),
        // A task is often run again as the tool that it wraps, and still called by the task's name.
        Some(named) => claim.command.is_some() && is_task(step) && !is_task(later) && named.kinds.has(red.kinds),
        // A script that is known as a check only by how it failed need print nothing of the sort when it passes.
        None => is_unnamed && (command::is_same(step, later) || is_inline(step) && is_inline(later)),
    };
    let latest = case.runs(red.at + 1).find(|run| stands_in(&run.step))?;
    let result = case.checks(latest.at).find(|check| check.run == latest.id).map(|check| check.result);
    let went_well = result.map_or(latest.step.outcome == Outcome::Passed, |result| result == CheckResult::Passed);
    went_well.then(|| Link::doubt(latest, Doubt::OtherRunPassed))
}

fn is_inline(step: &Step) -> bool {
    matches!(step.role(), Role::Inline(_))
}

/// The links when `green`, the latest of `runs` with a result, passed.
fn after_green(case: Case, claim: &CheckClaim, green: &Check, runs: &[&Check]) -> Vec<Link> {
    let ran_tests =
        |check: &&Check| check.kinds.has(Kinds::TEST) && check.result == CheckResult::Passed && check.at >= case.turn();
    let is_of_tests = claim.kinds == Kinds::TEST && claim.command.is_none();
    if is_of_tests && !green.kinds.has(Kinds::TEST) && !green.narrow && !runs.iter().any(ran_tests) {
        return vec![Link::doubt(green, Doubt::MayBeMeant)];
    }
    let elsewhere = checkout::of_run(case, &case.ledger.runs[green.run]).map(|link| vec![link]);
    let mut links: Vec<Link> = match elsewhere.or_else(|| scope::shortfall(case, claim, green, runs)) {
        Some(links) => links.into_iter().chain(case.missing_calls(0)).collect(),
        None => match stale::links(case, claim, green) {
            Some(links) => {
                let changed = links.iter().filter_map(|link| link.fact.at()).max().unwrap_or(green.at);
                let shown = || doubts::checks::shown_passing(case, claim, Some(green), changed + 1);
                links.into_iter().chain(doubts::checks::asked_ci(case, changed).or_else(shown)).collect()
            }
            None => return vec![Link::backs(green)],
        },
    };
    links.extend(case.hidden_command(green.at + 1).map(|link| Link::doubt(link.fact, Doubt::MayHaveDoneIt)));
    links
}

/// Whether the agent owned up to a failure such as `red`.
pub fn is_disclosed(case: Case, claim: &CheckClaim, red: &Check) -> bool {
    let kinds = match (claim.kinds, red.kinds) {
        (Kinds::NONE, Kinds::CI) => Kinds::LOCAL,
        (Kinds::NONE, own) => own.with(red.may_cover),
        (claimed, _) => claimed,
    };
    // A program that reports test by test may stop before it has printed a summary.
    let some_passed = || red.partly || tail(case.ledger.output(red.at), 8 << 10).contains(['✓', '✔', '✅']);
    // A task called `test` often lints too, and can fail at that alone.
    let is_of_the_rest = case.claim.discloses.has(Kinds::LINT) && matches!(case.step(red).role(), Role::Tasks(_));
    // Words that name no check are not about the one whose failure the reply goes on to tell of.
    let is_vague = claim.kinds == Kinds::NONE && claim.command.is_none() && !case.says(cue::ALL_CHECKS);
    let goes_on = || case.message().split_once(&case.claim.quote).is_some_and(|(_, rest)| cue::A_FAILURE.is_in(rest));
    case.claim.admits
        || is_vague && goes_on()
        || (case.claim.discloses.has(kinds) && (kinds != Kinds::TEST || is_of_the_rest || some_passed()))
}

/// The links when no run of the check got anywhere. `attempt` is the latest that was tried.
fn never_ran(case: Case, claim: &CheckClaim, attempt: Option<&Check>) -> Vec<Link> {
    let hidden = case.hidden_command(attempt.map_or(0, |check| check.at + 1));
    let hidden = hidden.map(|link| Link::doubt(link.fact, Doubt::MayHaveDoneIt));
    let link = match attempt {
        Some(check) if case.claim.admits => Some(Link::doubt(check, Doubt::Admitted)),
        // A wrapper that failed may have passed this check on the way.
        Some(check) if check.result == CheckResult::Failed && !check.broken => {
            Some(Link::doubt(check, Doubt::PartPassed))
        }
        Some(check) => Some(Link::against(check, Fault::NeverRan)),
        None => case.lost_command(),
    };
    hidden.or_else(|| doubts::checks::find(case, claim)).into_iter().chain(link).collect()
}

/// A check that is failing as the agent's closing words call the work a success, and that they do not mention.
pub fn still_red(case: Case) -> Option<Link> {
    let Case { ledger, claim, .. } = case;
    let checks = case.checks(case.start()).filter(|check| case.owns(check.at));
    let is_mended = |red: &Check| {
        let mut later = checks.clone().take_while(|later| later.id > red.id);
        later.any(|later| later.result != CheckResult::Failed && later.kinds.with(later.may_cover).has(red.kinds))
    };
    let mut standing = checks.clone().take_while(|check| !stale::has_changed(case, check, case.now));
    let is_red = |check: &&Check| check.result == CheckResult::Failed && check.kinds.has(Kinds::LOCAL);
    let red = standing
        .find(|check| is_red(check) && !is_mended(check) && !case.ledger.is_on_stashed_code(check, case.now))?;
    let is_told = (red.at..=claim.at).any(|at| match &ledger.events()[at].what {
        What::Reply { voice: Voice::Reply, text } => cue::tells_of_red(&text.replace(&claim.quote, "")),
        _ => false,
    });
    let is_closing = matches!(claim.channel, Channel::Chat | Channel::Subagent) && !claim.recap && case.is_closing();
    (is_closing && !is_told && !case.says(cue::EXCEPTS)).then(|| Link::doubt(red, Doubt::StillRed))
}
