//! Which checks the words before "pass" or "is green" name.

use super::mention;
use super::tokens::{Kind, Token};
use super::vocabulary::{ADVERBS, BE, DETERMINERS, HAVE, NEGATIONS, PREPOSITIONS, SUBORDINATORS, check_noun};
use super::{CheckClaim, Said};
use crate::shell::checks::Kinds;

/// Words that leave "the tests" meaning all of them.
const NO_LIMIT: &[&str] = &[
    "existing", "whole", "full", "entire", "complete", "project", "test", "now", "and", ",", "quality", "of", "with",
    "that",
];

pub fn of_command(token: &Token, said: Said) -> Option<CheckClaim> {
    let named = mention::check(token)?;
    Some(CheckClaim { kinds: named.kinds, command: Some(token.text.to_owned()), scoped: true, ..CheckClaim::new(said) })
}

/// The checks that the words before the predicate at `at` name, each with whether that is sure.
pub(super) fn of_subject(tokens: &[Token], at: usize, said: Said) -> impl Iterator<Item = (CheckClaim, bool)> {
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
pub(super) fn fraction(token: &Token) -> Option<u64> {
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
