//! Claims about tests, builds and linters.

use super::frame::Frame;
use super::mention;
use super::tokens::{Kind, Token};
use super::vocabulary::{ADVERBS, BE, DETERMINERS, HAVE, NEGATIONS, PREPOSITIONS, SUBORDINATORS, Verb, check_noun};
use super::{Assertion, CheckClaim, Found, Said, Strength};
use crate::ledger::checks::Kinds;

/// Words that leave "the tests" meaning all of them.
const NO_LIMIT: &[&str] = &[
    "existing", "whole", "full", "entire", "complete", "project", "test", "now", "and", ",", "quality", "of", "with",
    "that",
];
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
    let closes = next.is_none_or(|next| {
        !matches!(next.kind, Kind::Word | Kind::Code | Kind::Quoted)
            || next.is(PREPOSITIONS)
            || (next.is(ADVERBS) && !next.is(&["all", "both", "each"]))
            || next.is(AFTER_PASS)
            || next.word.contains('/')
    });
    let hands_on = next.is_some_and(|next| next.is(&["to", "through", "into", "by", "of", "over"]));
    Some(match &*tokens[at].word {
        "pass" | "passes" | "passed" | "passing" | "green" | "clean" | "succeed" | "succeeds" | "succeeded"
        | "succeeding" | "successful" | "ok"
            if closes && !hands_on =>
        {
            (Said::Passed, Strength::Implied)
        }
        "successfully" | "cleanly" if previous.is(&["ran", "run", "runs", "completed", "completes", "finished"]) => {
            (Said::Passed, Strength::Implied)
        }
        "working"
            if closes && previous.is(&["ci", "pipeline"]) && tokens[..at].iter().any(|token| token.word == "ci") =>
        {
            (Said::Passed, Strength::Implied)
        }
        "happy" if closes => (Said::Passed, Strength::Implied),
        "through" if previous.is(&["goes", "went"]) && closes => (Said::Passed, Strength::Implied),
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
        "works" | "working" | "fine" | "good" | "success" if closes => (Said::Passed, Strength::Soft),
        "fail" | "fails" | "failed" | "failing" | "red" if closes && previous.word != "0" => {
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

pub fn of_command(token: &Token, said: Said) -> Option<CheckClaim> {
    let named = mention::check(token)?;
    Some(CheckClaim { kinds: named.kinds, command: Some(token.text.to_owned()), scoped: true, ..CheckClaim::new(said) })
}

/// The checks that the words before the predicate at `at` name, each with whether that is sure.
fn of_subject(tokens: &[Token], at: usize, said: Said) -> impl Iterator<Item = (CheckClaim, bool)> {
    let mut claims: Vec<(CheckClaim, bool)> = Vec::new();
    let counts_nothing = tokens[at].is(&["no", "0", "zero"]);
    let skipped = |token: &Token| {
        counts_nothing && token.is(&["with", ","])
            || token.is(ADVERBS)
            || token.is(BE)
            || token.is(HAVE)
            || token.kind == Kind::Tick
            || token.is(&[
                ":", "—", "→", "ran", "run", "runs", "completed", "completes", "finished", "came", "comes", "back",
                "continue", "continues", "to", "do", "does", "did", "look", "looks", "verified", "reports", "reported",
                "found", "finds", "shows", "showed", "gives", "returns", "goes", "went", "results", "result", "status",
            ])
    };
    // In "`gofmt -l` reports the file as clean", the checker stands before the verb.
    let verdict_on = |verb: &usize| {
        tokens[*verb].is(&["reports", "reported", "finds", "found", "shows", "marks"])
            && tokens[verb + 1].is(&["the", "it", "them", "both", "all", "every", "everything"])
            && tokens[..*verb].iter().rfind(|token| !skipped(token)).is_some_and(|tool| tool.kind == Kind::Code)
            && tokens[verb + 2..at].iter().all(|token| token.is(&["file", "files", "tree", "repo", "code", "as"]))
    };
    let mut end = (at.saturating_sub(4)..at.saturating_sub(1)).find(verdict_on).unwrap_or(at);
    loop {
        end = tokens[..end].iter().rposition(|token| !skipped(token)).map_or(0, |last| last + 1);
        match tokens[..end]
            .iter()
            .rposition(|token| token.word == "(")
            .filter(|_| end > 0 && tokens[end - 1].word == ")")
        {
            // "all commands (lint, test) pass" names its checks in the brackets.
            Some(open) if open > 0 && tokens[open - 1].is(&["commands", "steps", "scripts"]) => end -= 1,
            Some(open) => end = open,
            None => break,
        }
    }
    let start = tokens[..end]
        .iter()
        .rposition(|token| {
            token.is(&[";", "—", ":", "(", "pass", "passes", "passed", "clean", "green", "succeeds", "succeeded"])
                || token.is(SUBORDINATORS) && token.word != "which"
        })
        .map_or(0, |last| last + 1)
        .max(end.saturating_sub(16));
    let phrase = &tokens[start..end];
    let negated = tokens[end.saturating_sub(2)..at].iter().any(|token| token.is(NEGATIONS) || token.word == "longer")
        || phrase.first().is_some_and(|first| first.is(NEGATIONS));
    // The head comes before any "in …" or "for …".
    let is_check = |token: &Token| {
        check_noun(&token.word).is_some() || mention::is_test_name(token) || mention::check(token).is_some()
    };
    let head = (0..phrase.len()).rev().take(7).find(|&place| {
        is_check(&phrase[place])
            && phrase.get(place + 1).is_none_or(|next| {
                next.is(&[
                    "in", "for", "under", "across", "from", "on", "cases", "targets", "scenarios", "packages", "step",
                    "files", "command", "task", "job", "jobs", "run",
                ]) || (next.kind == Kind::Code && place + 2 == phrase.len())
            })
    });
    // "a lint pass" and "the final test pass" are nouns.
    let is_noun = tokens[at].word == "pass"
        && end == at
        && phrase.last().is_some_and(|last| last.kind == Kind::Word && !last.word.ends_with('s'))
        && !phrase.iter().any(|token| token.is(&["and", ","]) || token.word.contains('/'))
        && head.is_some();
    match head {
        _ if negated || is_noun => {}
        Some(head) => {
            nouns(&phrase[..=head], head + 1 < phrase.len() && phrase[head + 1].is(PREPOSITIONS), said, &mut claims)
        }
        None => claims.extend(of_pronoun(tokens, start, end, at, said)),
    }
    let limited = tokens[at + 1..].iter().take(2).any(|next| {
        next.is(&["in", "for", "individually", "on", "under"])
            || next.is(&["with"]) && tokens.get(at + 2).is_some_and(|what| what.kind == Kind::Code)
    });
    let count = tokens[at + 1..]
        .iter()
        .take(3)
        .take_while(|token| token.kind == Kind::Mark || fraction(token).is_some())
        .find_map(fraction);
    let on_ci = tokens.windows(2).any(|pair| pair[0].is(&["on", "in"]) && pair[1].is(&["ci", "github"]));
    claims.into_iter().map(move |(claim, sure)| {
        (
            CheckClaim {
                kinds: if on_ci { Kinds::CI } else { claim.kinds },
                scoped: claim.scoped || limited,
                count: claim.count.or(count).filter(|_| claim.kinds == Kinds::TEST),
                ..claim
            },
            sure,
        )
    })
}

/// The first number of "12/12".
fn fraction(token: &Token) -> Option<u64> {
    token.word.split_once('/').filter(|(_, whole)| whole.parse::<u64>().is_ok())?.0.parse().ok()
}

/// Adds a claim for each check in a list such as "the build, lint and all 12 unit tests".
pub fn nouns(phrase: &[Token], limited: bool, said: Said, claims: &mut Vec<(CheckClaim, bool)>) {
    for part in phrase.split(|token| token.is(&["and", ",", "plus"])).rev().filter(|part| !part.is_empty()) {
        let Some((head, modifiers)) = part.split_last() else { break };
        let modifiers = &modifiers[modifiers
            .iter()
            .rposition(|token| {
                token.is(&["with", "makes", "made", "confirmed", "verified", "verify", "ensure", "sure"])
            })
            .map_or(0, |last| last + 1)..];
        let lead_in = modifiers
            .iter()
            .rposition(|token| token.word == "the")
            .filter(|&the| the > 0 && claims.is_empty() && !modifiers[the - 1].is(&["of", "all"]));
        let modifiers = &modifiers[lead_in.unwrap_or(0)..];
        if let Some(claim) = of_command(head, said) {
            claims.push((claim, true));
            continue;
        }
        let is_one_test = mention::is_test_name(head);
        let named = head.word.split('/').map(check_noun).try_fold(Kinds::NONE, |all, kinds| Some(all.with(kinds?)));
        let Some(mut kinds) = named.or(is_one_test.then_some(Kinds::TEST)) else { break };
        // "lint checks" and "type check" take their kind from the word before.
        let modifier = modifiers.last().and_then(|last| check_noun(&last.word));
        kinds = modifier
            .filter(|modifier| kinds == Kinds::NONE || (*modifier == Kinds::CI && kinds != Kinds::TEST))
            .unwrap_or(kinds);
        // "Fixed the build, and the tests pass" says nothing of the build.
        if !claims.is_empty()
            && modifiers
                .iter()
                .any(|token| token.is(PREPOSITIONS) || token.is(BE) || super::vocabulary::past(&token.word).is_some())
        {
            break;
        }
        let qualified = modifiers.iter().any(|token| {
            token.kind != Kind::Tick
                && !token.is(DETERMINERS)
                && !token.is(NO_LIMIT)
                && token.number().is_none()
                && fraction(token).is_none()
        });
        let partial = modifiers.windows(2).any(|pair| pair[1].word == "of" && pair[0].number().is_some())
            || modifiers.iter().any(|token| token.is(&["some", "most", "other", "remaining", "only"]));
        let count = modifiers.iter().find_map(|token| token.number().or(fraction(token)));
        let whole =
            modifiers.iter().any(|token| token.is(&["whole", "full", "entire", "complete"])) && !qualified && !limited;
        let singular =
            head.word == "test" || is_one_test || modifiers.iter().any(|token| token.is(&["these", "those"]));
        // A lone "check" or "hooks" is as often part of the program under discussion.
        let vague = head.is(&["check", "hooks", "gate", "verification", "pipeline", "type", "format"])
            && modifier.is_none()
            && claims.is_empty()
            && !whole
            && !modifiers.iter().any(|token| token.is(&["pre-commit", "pre-push", "syntax", "final"]))
            || (kinds == Kinds::NONE
                && qualified
                && !modifiers
                    .iter()
                    .any(|token| token.is(&["local", "pre-commit", "pre-push", "final", "whitespace", "syntax"])));
        let hypothetical = modifiers.iter().any(|token| token.is(&["a", "an", "any"]));
        let claim =
            CheckClaim { kinds, whole, count, scoped: qualified || limited || singular, ..CheckClaim::new(said) };
        claims.push((claim, !vague && (!partial || count.is_some()) && !hypothetical));
    }
}

/// "…and they pass", "All green", "12 passed".
fn of_pronoun(tokens: &[Token], start: usize, end: usize, at: usize, said: Said) -> Option<(CheckClaim, bool)> {
    let last = tokens[start..end].last();
    let universal = tokens[end..at].iter().any(|token| token.is(&["all", "both"]))
        || last.is_some_and(|last| last.word == "everything");
    let count = last.and_then(|last| last.number().or(fraction(last)));
    if last.is_some_and(|last| {
        last.is(&[
            "package", "packages", "regressions", "cases", "scenarios", "examples", "module", "modules", "crate",
            "crates",
        ])
    }) && tokens[at].is(&["pass", "passes", "passed", "green"])
    {
        return Some((
            CheckClaim { kinds: Kinds::TEST, scoped: true, ..CheckClaim::new(said) },
            tokens[at].word != "green" || tokens[start].word == "all",
        ));
    }
    let refers = last
        .is_none_or(|last| last.is(&["they", "which", "everything", "it", "and", ",", "updated", "added"]))
        || count.is_some()
        || (universal && tokens[..start].iter().any(|token| token.kind == Kind::Code));
    let antecedent = tokens[..end].iter().rev().take(30).find_map(|token| {
        of_command(token, said)
            .or_else(|| Some(CheckClaim { kinds: check_noun(&token.word)?, scoped: true, ..CheckClaim::new(said) }))
    });
    let names_result = tokens[at].is(&["pass", "passes", "passed", "passing", "green"]);
    let partial = tokens[start..end].iter().any(|token| token.is(&["of", "only"]));
    match antecedent {
        _ if !refers => None,
        Some(claim) => Some((
            CheckClaim { count: count.filter(|_| !partial && claim.kinds == Kinds::TEST), ..claim },
            names_result && !partial
                || tokens[at].is(&["clean", "succeeded", "succeeds"]) && claim_is_near(tokens, end),
        )),
        None if count.is_some() && names_result => Some((
            CheckClaim { kinds: Kinds::TEST, scoped: true, ..CheckClaim::new(said) },
            said == Said::Passed && tokens[start..end].len() <= 2 + usize::from(partial),
        )),
        None if universal
            && said == Said::Passed
            && tokens[at].is(&["pass", "passes", "passed", "passing", "green", "clean"]) =>
        {
            Some((CheckClaim::new(said), names_result || (at == 1 && tokens[0].word == "all")))
        }
        None => None,
    }
}

fn claim_is_near(tokens: &[Token], end: usize) -> bool {
    tokens[end.saturating_sub(3)..end].iter().any(|token| token.kind == Kind::Code)
}

/// Claims whose words come in another order: "it compiles", "no lint errors", "passed all checks".
fn of_phrase(tokens: &[Token], at: usize) -> Option<Found> {
    let rest = &tokens[at + 1..];
    let negated =
        tokens[at.saturating_sub(2)..at].iter().any(|token| token.is(NEGATIONS) || token.is(&["longer", "to"]));
    let closes = rest.first().is_none_or(|next| {
        next.kind != Kind::Word
            || next.is(&[
                "successfully", "cleanly", "fine", "and", "now", "again", "without", "clean", "correctly", "ok",
                "warning-free",
            ])
            || (next.word == "with" && rest.get(1).is_some_and(|what| what.is(&["no", "zero", "0"])))
    });
    let about_project = tokens[..at].iter().rfind(|token| !token.is(ADVERBS)).is_none_or(|subject| {
        subject.kind == Kind::Mark
            || subject.is(&[
                "it", "everything", "code", "project", "app", "crate", "package", "program", "and", "workspace",
                "module", "binary", "site",
            ])
    });
    let (kinds, strength) = match &*tokens[at].word {
        "compiles" | "compile" | "compiled" | "builds" | "built"
            if closes && !negated && rest.first().is_none_or(|next| next.kind != Kind::Code) =>
        {
            let reports = tokens[at].is(&["compiles"])
                || rest
                    .iter()
                    .take(if about_project { 3 } else { 1 })
                    .any(|next| next.is(&["successfully", "cleanly"]));
            let kinds = if at > 0 && tokens[at - 1].word == "typescript" { Kinds::TYPES } else { Kinds::BUILD };
            (about_project || reports).then_some((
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
        "typechecks" | "type-checks" if closes && !negated && about_project => (Kinds::TYPES, Strength::Implied),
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
            if !negated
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
                    || tokens[at].word == "passes" && about_project && (at > 0 || rest[0].word == "all")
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
