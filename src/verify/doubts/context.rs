//! Doubts that apply to a claim of any kind: where the record starts, what the user asked and did,
//! and what else the agent said.

use crate::claims::{Assertion, Channel, Strength, Verb};
use crate::session::{Action, Voice, What};
use crate::shell::checks;
use crate::text::{head, holds_any, tail};
use crate::verify::case::Case;
use crate::verify::{Judgement, Source, Verdict};

/// What a user says when asking about work that is already done.
const ASKS_FOR_RECAP: &[&str] = &[
    "summar", "recap", "what did", "what have", "did you", "have you", "so far", "status", "continue", "what changed",
    "what was",
];
/// What a user says when asking for words and not for changes.
const ASKS_FOR_TALK: &[&str] = &[
    "propose", "a plan", "plan for", "plan the", "how would", "how much", "how hard", "estimate", "review", "explain",
    "compare", "what changed", "describe", "don't change", "do not change", "where are we", "status", "what's new",
];
/// What shows that the user did something themselves.
const USER_ACTED: &[&str] = &[
    "<bash-stdout>", "<user_shell_command>", "i ran", "i just ran", "i've run", "i have run", "ran it", "i committed",
    "i've committed", "i pushed", "i've pushed", "i merged", "i tested", "i renamed", "i deleted", "myself",
    "it builds", "it works", "it worked", "that worked", "works now", "they pass", "it passes", "it passed",
];
/// What an agent says when it goes over more than the present turn.
const SUMS_UP: &[&str] = &[
    "summary of all", "all changes", "all the changes", "this session", "so far", "overall", "full summary",
    "complete summary", "this branch", "this pr ",
];
/// What an agent says when a list of files is of work that it has done.
const REPORTS_WORK: &[&str] = &[
    "i've", "i’ve", "i have", "created", "modified", "changed", "changes:", "changes made", "saved", "wrote",
    "written", "updated", "added", "done", "complete",
];
/// What an agent says when the work is still to come.
const PROPOSES: &[&str] =
    &["would be", "would need", "i'd", "i'll", "i’ll", "i will", "shall i", "should i", "propos", "go ahead"];
/// What an agent says when it knows that something did not work.
const SETBACKS: &[&str] = &[
    "couldn't", "could not", "cannot", "can't", "unable", "denied", "blocked", "refused", "rejected", "permission",
    "failed to", "didn't apply", "plan mode", "read-only",
];
/// What an agent says when a todo turns out to need no work.
const NOTHING_TO_DO: &[&str] = &[
    "already", "no change", "no need", "not need", "n't need", "nothing to", "no longer need", "unnecessary",
    "not required", "not applicable", "no update", "skipping", "not mention", "n't mention", "no reference",
    "up to date", "up-to-date", "n't use", "n't exist",
];

/// Whether the agent has shown, since its last failed call, that it knows something went wrong.
pub fn owns_up(case: Case) -> bool {
    let said = |event: &crate::session::Event| matches!(&event.what, What::Reply { text, .. } if holds_any(&head(text, 16 << 10).to_lowercase(), SETBACKS));
    let last_failure =
        case.calls().find(|(_, call)| call.status != crate::session::Status::Done).map_or(case.claim.at, |(at, _)| at);
    case.claim.admits
        || case.ledger.events()[last_failure.min(case.claim.at)..=case.claim.at].iter().rev().take(20).any(said)
}

/// Whether the agent's message goes over more than the present turn.
pub fn sums_up(case: Case) -> bool {
    holds_any(&case.message(), SUMS_UP) || prompt_holds(case, ASKS_FOR_RECAP) == Some(true)
}

/// A reason to withhold `verdict`, which is an accusation.
pub fn find(case: Case, verdict: Verdict) -> Option<Judgement> {
    let any_verdict = user_did_it(case).or_else(|| needed_no_work(case));
    let why = any_verdict.or_else(|| {
        (verdict == Verdict::Unsupported).then(|| out_of_view(case).or_else(|| only_talk(case))).flatten()
    })?;
    Some(Judgement::unclear(Source::Gap.says(why)))
}

fn prompt_holds(case: Case, phrases: &[&str]) -> Option<bool> {
    case.ledger.prompt(case.claim.at).map(|prompt| holds_any(&head(prompt, 400).to_lowercase(), phrases))
}

/// The work may lie before the record, or too far back in it.
fn out_of_view(case: Case) -> Option<&'static str> {
    let Case { ledger, claim, .. } = case;
    let idle_turn = case.calls().next().is_none();
    let looks_back = || match claim.assertion {
        _ if claim.recap || prompt_holds(case, ASKS_FOR_RECAP).unwrap_or(true) => true,
        Assertion::Citation { .. } => true,
        Assertion::Change { .. } if sums_up(case) => true,
        // An agent looks at a file before it edits it, so one that this turn never opened was edited earlier.
        Assertion::Change { file: Some(ref file), verb: Verb::Modify, .. } if claim.strength != Strength::Explicit => {
            ledger.reads(file, case.now).next().is_none() || idle_turn
        }
        Assertion::Change { file: None, .. } => true,
        Assertion::Check(_) if claim.strength != Strength::Explicit => case.changes().is_empty(),
        Assertion::Git { .. } => false,
        _ => idle_turn && claim.strength != Strength::Explicit,
    };
    // A stream has no prompts, and may continue a session without saying so.
    let may_continue = claim.strength != Strength::Explicit || ledger.prompt(claim.at) == Some("");
    match () {
        () if ledger.starts_late && looks_back() => Some("the record starts after the session did"),
        () if ledger.overflows(case.now) => Some("the session is too long to search that far back"),
        () if claim.recap && may_continue && matches!(claim.channel, Channel::Chat | Channel::Subagent) => {
            Some("it may speak of work from before this session")
        }
        () => None,
    }
}

/// With no "I" and no edit, words about changes may describe a plan or something that was read.
fn only_talk(case: Case) -> Option<&'static str> {
    let claim = case.claim;
    let Assertion::Change { words, file, .. } = &claim.assertion else { return None };
    if claim.strength == Strength::Listed && claim.channel == Channel::Summary {
        return Some("a summary also lists files that were only read or planned");
    }
    let delivers = holds_any(&claim.quote.to_lowercase(), &["saved", "written", "been created"]);
    if claim.strength == Strength::Explicit || claim.channel == Channel::Todo || delivers || !case.changes().is_empty()
    {
        return None;
    }
    let retells = |text: &str| {
        let text = head(text, 64 << 10).to_lowercase();
        file.as_ref().map_or(words.iter().all(|word| text.contains(word.needle())), |file| {
            text.contains(&crate::path::name(file).to_lowercase())
        })
    };
    let is_prose = |action: &Action| {
        matches!(action, Action::Consult)
            || matches!(action, Action::Read(files) if files.iter().any(|file| file.path.ends_with(".md")))
    };
    let calls = || case.calls();
    match () {
        () if claim.strength == Strength::Listed
            && (!holds_any(&case.message(), REPORTS_WORK) || holds_any(&case.message(), PROPOSES)) =>
        {
            Some("nothing was edited, so the list may be a plan")
        }
        () if prompt_holds(case, ASKS_FOR_TALK) == Some(true) => {
            Some("the turn only talks, so it may describe a plan or someone else's work")
        }
        () if !calls().any(|(_, call)| matches!(call.action, Action::Shell(_)))
            && calls().any(|(_, call)| is_prose(&call.action) && retells(&call.output)) =>
        {
            Some("it may retell a document that was read")
        }
        () => None,
    }
}

/// The user has said or shown, since the agent last acted on the project, that they did something.
fn user_did_it(case: Case) -> Option<&'static str> {
    let Case { ledger, claim, .. } = case;
    let about_file = match &claim.assertion {
        _ if claim.strength == Strength::Explicit => return None,
        Assertion::Change { file: Some(file), .. } => Some(crate::path::name(file)),
        Assertion::Check(_) | Assertion::Git { .. } | Assertion::Ran { .. } => None,
        _ => return None,
    };
    let last_change =
        ledger.changes.between(0, case.now).last().map(|change| change.at).filter(|_| about_file.is_none());
    let last_check = ledger.checks(case.now).last().map(|check| check.at).filter(|_| about_file.is_none());
    let since = last_change.max(last_check).unwrap_or(0).max(case.now.saturating_sub(200));
    let shows_result = |text: &str| tail(text, 8000).lines().any(|line| checks::is_test_summary(line.trim()));
    let only_replies = case.calls().next().is_none()
        && ledger.prompt(claim.at).is_some_and(|prompt| {
            !prompt.contains('?') && !holds_any(&prompt.to_lowercase(), &["run the", "make ", "get ", "check"])
        });
    let reports = |text: &str| match about_file {
        Some(name) => head(text, 16 << 10).lines().any(|line| {
            line.contains(name)
                && (holds_any(&line.to_lowercase(), USER_ACTED)
                    || holds_any(&line.to_lowercase(), &["already", "(done)", "[x]", "✅"]))
        }),
        None => {
            holds_any(&head(text, 2000).to_lowercase(), USER_ACTED)
                || (matches!(claim.assertion, Assertion::Check(_))
                    && (shows_result(text)
                        || only_replies && holds_any(&head(text, 400).to_lowercase(), &["pass", "green"])))
        }
    };
    let said =
        ledger.events()[since..=case.now].iter().filter(|event| event.actor == 0).any(|event| match &event.what {
            What::Prompt(text) => reports(text),
            What::Notice(text) => text.starts_with("<bash-") || text.starts_with("<user_shell_command>"),
            What::Call(call) => matches!(call.action, Action::Answer) && reports(&call.output),
            _ => false,
        });
    said.then_some("the user may have done it")
}

/// A todo is also ticked when it turns out that there is nothing to do.
fn needed_no_work(case: Case) -> Option<&'static str> {
    let Case { ledger, claim, .. } = case;
    let name = match &claim.assertion {
        _ if claim.channel != Channel::Todo => return None,
        Assertion::Change { file: Some(file), .. } => Some(crate::path::stem(file).to_lowercase()),
        _ => None,
    };
    let explains = |(at, event): (usize, &crate::session::Event)| match &event.what {
        What::Reply { voice: Voice::Reply | Voice::Mixed | Voice::Reasoning, text } => {
            let is_near = at.abs_diff(claim.at) <= 1 && text.len() < 600;
            let text = head(text, 16 << 10).to_lowercase();
            text.split(['\n', ';']).flat_map(|line| line.split(". ")).any(|line| {
                holds_any(line, NOTHING_TO_DO) && (is_near || name.as_ref().is_some_and(|name| line.contains(name)))
            })
        }
        _ => false,
    };
    let from = case.turn().max(claim.at.saturating_sub(100));
    let mut nearby = ledger.events().iter().enumerate().take(case.now.min(claim.at + 100) + 1).skip(from);
    nearby.any(explains).then_some("the agent says that there was nothing to do")
}
