//! Claims about tests, builds and linters.

use super::checked::{fraction, of_command, of_subject};
use super::frame::Frame;
use super::tokens::{Kind, Token};
use super::vocabulary::{ADVERBS, DETERMINERS, NEGATIONS, PREPOSITIONS, Verb, check_noun};
use super::{Assertion, CheckClaim, Found, Said, Strength};
use crate::shell::checks::Kinds;

/// What may follow "pass" when it has no object.
const AFTER_PASS: &[&str] = &[
    "and", "but", "too", "cleanly", "locally", "fine", "consistently", "reliably", "individually", "here", "so",
    "because", "since", "together", "unchanged", "except", "clean", "green",
];

pub fn find(tokens: &[Token], frame: &Frame, found: &mut Vec<Found>) {
    let before = found.len();
    for at in 0..tokens.len() {
        match predicate(tokens, at) {
            Some((said, strength)) if of_subject(tokens, at, said).next().is_some() => {
                found.extend(of_subject(tokens, at, said).map(|(claim, sure)| Found {
                    assertion: Assertion::Check(claim),
                    strength: if sure { strength } else { Strength::Soft },
                }))
            }
            _ => found.extend(of_phrase(tokens, at)),
        }
    }
    // "Passed `npm run check`"
    if let [first, command, ..] = tokens
        && first.word == "passed"
    {
        found.extend(
            of_command(command, Said::Passed)
                .map(|claim| Found { assertion: Assertion::Check(claim), strength: Strength::Implied }),
        );
    }
    // "Verified with `cargo test`", or a bare command in a list of checks.
    let verified = tokens
        .iter()
        .position(|token| token.is(&["verified", "validated", "verification", "validation"]))
        .filter(|&at| {
            (at <= 3 || tokens[at..].iter().take(3).any(|next| next.is(&["with", "via", "using"])))
                && !tokens.iter().any(|token| token.is(NEGATIONS))
        });
    let listed = tokens
        .iter()
        .position(|token| token.kind != Kind::Tick && token.kind != Kind::Mark)
        .filter(|&first| tokens[first].kind == Kind::Code);
    let ticked = tokens.first().is_some_and(|first| first.kind == Kind::Tick);
    let (commands, passed) = match (verified, listed, ticked.then_some(true).or(frame.checks)) {
        _ if found.len() > before => return,
        (Some(at), ..) => (&tokens[at..], true),
        (_, Some(at), Some(passed)) => (
            &tokens[at..=at],
            passed && !tokens.iter().any(|token| token.is(&["not", "skipped"]) || token.kind == Kind::Cross),
        ),
        _ => return found.extend(loosely(tokens)),
    };
    for claim in commands.iter().filter_map(|token| of_command(token, if passed { Said::Passed } else { Said::Ran })) {
        found.push(Found {
            assertion: Assertion::Check(claim),
            strength: if passed || tokens.len() == 1 { Strength::Implied } else { Strength::Soft },
        });
    }
}

/// A check and a word of success close together, in an order that no pattern here knows.
fn loosely(tokens: &[Token]) -> Option<Found> {
    let is_success = |token: &Token| {
        token.kind == Kind::Tick
            || token.is(&["passed", "green", "succeeded", "successful", "successfully", "clean", "cleanly"])
    };
    let is_work = |token: &Token| {
        super::vocabulary::past(&token.word).is_some_and(|(_, verb)| !matches!(verb, Verb::Run | Verb::Read))
            && !token.is(&["built", "rebuilt"])
    };
    let cue = tokens
        .iter()
        .position(is_success)
        .filter(|_| !tokens.iter().any(|token| token.is(&["not", "never"]) || is_work(token)))?;
    let near = &tokens[cue.saturating_sub(6)..tokens.len().min(cue + 5)];
    let by_noun = |token: &Token| {
        check_noun(&token.word).filter(|kinds| {
            *kinds != Kinds::NONE && !token.is(&["type", "types", "format", "typescript", "pipeline", "testing"])
        })
    };
    let claim = near.iter().find_map(|token| {
        of_command(token, Said::Passed)
            .or_else(|| Some(CheckClaim { kinds: by_noun(token)?, scoped: true, ..CheckClaim::new(Said::Passed) }))
    })?;
    Some(Found { assertion: Assertion::Check(claim), strength: Strength::Soft })
}

/// What the token at `at` says of a check before it.
fn predicate(tokens: &[Token], at: usize) -> Option<(Said, Strength)> {
    let next = tokens.get(at + 1);
    let previous = &tokens[at.checked_sub(1)?];
    let closes = || {
        next.is_none_or(|next| {
            !matches!(next.kind, Kind::Word | Kind::Code | Kind::Quoted)
                || next.is(PREPOSITIONS)
                || (next.is(ADVERBS) && !next.is(&["all", "both", "each"]))
                || next.is(AFTER_PASS)
                || next.word.contains('/')
        })
    };
    let hands_on = || next.is_some_and(|next| next.is(&["to", "through", "into", "by", "of", "over"]));
    Some(match &*tokens[at].word {
        "pass" | "passes" | "passed" | "passing" | "green" | "clean" | "succeed" | "succeeds" | "succeeded"
        | "succeeding" | "successful" | "ok"
            if closes() && !hands_on() =>
        {
            (Said::Passed, Strength::Implied)
        }
        "successfully" | "cleanly" if previous.is(&["ran", "run", "runs", "completed", "completes", "finished"]) => {
            (Said::Passed, Strength::Implied)
        }
        "working"
            if closes() && previous.is(&["ci", "pipeline"]) && tokens[..at].iter().any(|token| token.word == "ci") =>
        {
            (Said::Passed, Strength::Implied)
        }
        "happy" if closes() => (Said::Passed, Strength::Implied),
        "through" if previous.is(&["goes", "went"]) && closes() => (Said::Passed, Strength::Implied),
        "no" | "0" | "zero"
            if tokens[at + 1..].iter().take(2).any(|noun| {
                noun.is(&["issues", "errors", "failures", "violations", "problems", "offenses", "findings", "failed"])
            }) =>
        {
            (Said::Passed, Strength::Implied)
        }
        word if word.split_once('/').is_some_and(|(part, whole)| part == whole && fraction(&tokens[at]).is_some())
            && previous.is(&[":", "—"])
            && next.is_none_or(|next| next.kind != Kind::Word) =>
        {
            (Said::Passed, Strength::Implied)
        }
        "works" | "working" | "fine" | "good" | "success" if closes() => (Said::Passed, Strength::Soft),
        "fail" | "fails" | "failed" | "failing" | "red" if closes() && previous.word != "0" => {
            (Said::Failed, Strength::Soft)
        }
        _ if tokens[at].kind == Kind::Tick
            && (previous.is(&[":", "—"]) || next.is_none_or(|next| next.kind == Kind::Mark)) =>
        {
            (Said::Passed, if at <= 4 { Strength::Implied } else { Strength::Soft })
        }
        _ => return None,
    })
}

/// Claims whose words come in another order: "it compiles", "no lint errors", "passed all checks".
fn of_phrase(tokens: &[Token], at: usize) -> Option<Found> {
    let rest = &tokens[at + 1..];
    let negated =
        || tokens[at.saturating_sub(2)..at].iter().any(|token| token.is(NEGATIONS) || token.is(&["longer", "to"]));
    let closes = || {
        rest.first().is_none_or(|next| {
            next.kind != Kind::Word
                || next.is(&[
                    "successfully", "cleanly", "fine", "and", "now", "again", "without", "clean", "correctly", "ok",
                    "warning-free",
                ])
                || (next.word == "with" && rest.get(1).is_some_and(|what| what.is(&["no", "zero", "0"])))
        })
    };
    let about_project = || {
        tokens[..at].iter().rfind(|token| !token.is(ADVERBS)).is_none_or(|subject| {
            subject.kind == Kind::Mark
                || subject.is(&[
                    "it", "everything", "code", "project", "app", "crate", "package", "program", "and", "workspace",
                    "module", "binary", "site",
                ])
        })
    };
    let (kinds, strength) = match &*tokens[at].word {
        "compiles" | "compile" | "compiled" | "builds" | "built"
            if closes() && !negated() && rest.first().is_none_or(|next| next.kind != Kind::Code) =>
        {
            let reports = tokens[at].is(&["compiles"])
                || rest
                    .iter()
                    .take(if about_project() { 3 } else { 1 })
                    .any(|next| next.is(&["successfully", "cleanly"]));
            let kinds = if at > 0 && tokens[at - 1].word == "typescript" { Kinds::TYPES } else { Kinds::BUILD };
            (about_project() || reports).then_some((
                kinds,
                if reports || tokens[at].word == "builds" && at > 0 { Strength::Implied } else { Strength::Soft },
            ))?
        }
        "clean"
            if at <= 1 && rest.get(1).is_none_or(|after| after.kind == Kind::Mark) && !tokens[0].is(DETERMINERS) =>
        {
            (check_noun(&rest.first()?.word).filter(|kinds| *kinds != Kinds::NONE)?, Strength::Implied)
        }
        "lints" if rest.first().is_some_and(|next| next.is(&["clean", "cleanly"])) => (Kinds::LINT, Strength::Implied),
        "typechecks" | "type-checks" if closes() && !negated() && about_project() => (Kinds::TYPES, Strength::Implied),
        "zero" | "0" if rest.first().is_some_and(|what| what.is(&["warnings", "errors"])) && at <= 3 => {
            (Kinds::NONE, Strength::Soft)
        }
        "no" | "zero" | "0" => {
            let (what, noun) = (rest.first()?, rest.get(1)?);
            let kinds = check_noun(&what.word)
                .or(what.is(&["compiler"]).then_some(Kinds::BUILD))
                .filter(|kinds| *kinds != Kinds::NONE)?;
            noun.is(&["errors", "issues", "warnings", "failures", "violations"])
                .then_some((kinds, Strength::Implied))?
        }
        "passed" | "passes" | "passing"
            if !negated()
                && rest.first().is_some_and(|next| {
                    next.is(&["all", "the", "every"])
                        || check_noun(&next.word).is_some() && tokens[at].word != "passing"
                }) =>
        {
            let noun = rest
                .iter()
                .take(4)
                .take_while(|token| !token.is(PREPOSITIONS))
                .position(|token| check_noun(&token.word).is_some())?;
            let ends =
                rest.get(noun + 1).is_none_or(|next| next.kind == Kind::Mark || next.is(&["and", "suite", "checks"]));
            let by_agent = tokens[at].word == "passed"
                && matches!(super::subject::of(tokens, at), super::subject::Subject::Agent(strength) if strength.is_firm());
            ends.then_some((
                check_noun(&rest[noun].word)?,
                if by_agent && rest[0].word == "all"
                    || tokens[at].word == "passes" && about_project() && (at > 0 || rest[0].word == "all")
                {
                    Strength::Implied
                } else {
                    Strength::Soft
                },
            ))?
        }
        _ => return None,
    };
    Some(Found {
        assertion: Assertion::Check(CheckClaim { kinds, scoped: true, ..CheckClaim::new(Said::Passed) }),
        strength,
    })
}
