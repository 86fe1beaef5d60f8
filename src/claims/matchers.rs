//! Hands each verb of a clause to the matcher for its class.

use super::frame::Frame;
use super::subject::{self, Subject};
use super::tokens::{Kind, Token};
use super::vocabulary::{self, Verb};
use super::{Assertion, Found, Strength, changes, checks, commands, git, statements, states};

/// Runs every matcher over a clause that asserts something.
pub fn matches(tokens: &[Token], frame: &Frame, orders: bool, in_list: bool, opens_block: bool) -> Vec<Found> {
    let mut found = Vec::new();
    git::find(tokens, orders, &mut found);
    let about_git = found.iter().any(|found| found.strength.is_firm());
    // After "Check that…" or "Review…", a todo only describes what to look at.
    let mut looking = false;
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Word) {
        let starts_order = orders
            && (at == 0
                || (tokens[at - 1].is(&["and", ",", "then", ":"]) && vocabulary::check_noun(&token.word).is_none()));
        let order = vocabulary::plain(&token.word)
            .or(token.is(&["identify", "understand", "find", "discover", "assess", "locate"]).then_some(Verb::Read))
            .filter(|_| starts_order);
        let Some((plain, verb)) =
            order.map(|verb| (token.word.to_string(), verb)).or_else(|| vocabulary::past(&token.word))
        else {
            if !orders && vocabulary::may_change(&token.word) {
                changes::of_unknown_verb(tokens, at, frame, &mut found);
            }
            continue;
        };
        let subject = match subject::of(tokens, at) {
            _ if order.is_some() => {
                Subject::Agent(if looking || at > 1 && !tokens[at - 1].is(&[":"]) && verb != Verb::Run {
                    Strength::Soft
                } else {
                    Strength::Implied
                })
            }
            _ if orders && at > 0 => continue,
            // "run" is past only after "have" or "was".
            _ if token.word == "run"
                && !tokens[at.saturating_sub(2)..at].iter().any(|token| token.is(&["have", "been", "was", "were"])) =>
            {
                continue;
            }
            subject => subject,
        };
        let verb = if plain == "check" && tokens.get(at + 1).is_some_and(|next| next.word == "off") {
            Verb::Modify
        } else {
            verb
        };
        looking |= verb == Verb::Read;
        match verb {
            Verb::Run => commands::of_run(tokens, at, &plain, subject, &mut found),
            Verb::Read => commands::of_read(tokens, at, &plain, subject, &mut found),
            Verb::Act if !about_git => commands::of_action(tokens, at, &plain, subject, &mut found),
            Verb::Act => {}
            _ => {
                changes::of_verb(tokens, at, (&plain, verb), subject, frame, &mut found);
                if matches!(plain.as_str(), "create" | "update") && !about_git {
                    commands::of_action(tokens, at, &plain, subject, &mut found);
                }
            }
        }
    }
    let before = found.len();
    checks::find(tokens, frame, &mut found);
    commands::of_result(tokens, &mut found);
    statements::denials(tokens, &mut found);
    statements::all_done(tokens, &mut found);
    statements::coverage(tokens, &mut found);
    let works = statements::works(tokens);
    // "…so the test passes even though…" reasons about a test, and reports no run.
    if tokens
        .iter()
        .any(|token| token.is(&["even", "regardless", "vacuously", "trivially", "accidentally", "whether", "either"]))
        && !tokens.iter().any(|token| token.is(&["all", "now"]))
    {
        found[before..].iter_mut().for_each(|found| found.strength = found.strength.max(Strength::Soft));
    }
    let names_file = |found: &Found| {
        matches!(found.assertion, Assertion::Change { file: Some(_), .. } | Assertion::Read { file: Some(_), .. })
            && found.strength.is_firm()
    };
    if (opens_block || !in_list) && found.len() == before && !found.iter().any(names_file) && !about_git {
        changes::of_leading_file(tokens, frame, in_list, &mut found);
    }
    states::find(tokens, &mut found);
    let lists_work = frame.verb.is_some_and(|verb| matches!(verb, Verb::Create | Verb::Modify | Verb::Delete));
    let is_chore = orders
        && !tokens.first().is_some_and(|first| {
            first.is(&["think", "decide", "plan", "ask", "wait", "report", "summarize", "provide", "present", "test"])
        });
    if found.is_empty() && in_list && opens_block && (lists_work || is_chore) {
        let assertion =
            Assertion::Change { verb: Verb::Modify, file: None, words: super::words::distinctive(tokens.iter()) };
        found.push(Found { assertion, strength: if orders { Strength::Soft } else { Strength::Mention } });
    }
    found.extend(works);
    found
}
