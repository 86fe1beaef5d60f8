//! Claims that commands ran, that files were read, and that outside services were used.

use super::subject::{self, Subject};
use super::tokens::{Kind, Token};
use super::vocabulary::{ADVERBS, BE, DETERMINERS, HAVE, NEGATIONS, PREPOSITIONS, check_noun};
use super::words::distinctive;
use super::{Assertion, Command, Found, Said, Strength, checked, mention};

/// Things that are run, named by what they are.
const RUNNABLES: &[&str] = &[
    "script", "scripts", "migration", "migrations", "benchmark", "benchmarks", "generator", "exporter", "repro",
    "command", "program",
];
const OUTSIDE_THINGS: &[&str] = &[
    "ticket", "issue", "comment", "message", "email", "card", "page", "document", "event", "review", "release", "bug",
];

/// The claims that the verb of running at `at` makes.
pub fn of_run(tokens: &[Token], at: usize, plain: &str, subject: Subject, found: &mut Vec<Found>) {
    let object = &tokens[at + 1..subject::object_end(tokens, at)];
    if object.first().is_some_and(|next| next.is(&["into", "out", "to", "across", "by", "with"]))
        && plain != "install"
        && object.get(1).is_none_or(|next| next.word != "completion")
    {
        return;
    }
    let succeeded =
        tokens[at.saturating_sub(1)..].iter().take(4).any(|token| token.is(&["successfully", "completion", "cleanly"]))
            || ends_well(&tokens[at..]);
    let (strength, what) = match subject {
        Subject::Agent(strength) => (strength, object),
        Subject::Passive(strength, start) => (
            if succeeded || plain == "install" && strength.is_firm() {
                Strength::Implied
            } else {
                strength.max(Strength::Soft)
            },
            &tokens[start..at],
        ),
        _ => return,
    };
    let attempt = plain == "try";
    let strength = if matches!(plain, "try" | "start" | "launch") && !what.iter().take(2).any(mention::is_command) {
        Strength::Soft
    } else {
        strength
    };
    // "Wrote and ran it" takes its object from elsewhere, and only what comes first is what ran.
    let direct =
        &what[..what.iter().position(|token| token.is(PREPOSITIONS) || token.is(&[":", "("])).unwrap_or(what.len())];
    if plain.ends_with("install") {
        let packages = what
            .iter()
            .take(4)
            .any(|token| token.is(&["dependencies", "deps", "packages", "browsers", "gems", "crates"]))
            || matches!(what, [only] | [only, Token { kind: Kind::Mark, .. }] if only.kind == Kind::Code);
        let assertion = Assertion::Ran { command: Command::Install, succeeded: true, attempt: false };
        return found.push(Found { assertion, strength: if packages { strength } else { Strength::Soft } });
    }
    let mut claim = |command: Command, strength: Strength| {
        found.push(Found { assertion: Assertion::Ran { command, succeeded, attempt }, strength })
    };
    let given = what.get(direct.len() + 1).filter(|_| what[direct.len()].is(&[":", "(", "with", "via", "using"]));
    let mut literals = direct
        .iter()
        .chain(given)
        .filter(|token| mention::is_command(token) || mention::file(token).is_some_and(|file| file.certain))
        .peekable();
    if literals.peek().is_some() {
        return literals.for_each(|token| {
            claim(
                Command::Literal(token.text.to_owned()),
                if mention::is_command(token) || token.text.ends_with(".sh") { strength } else { Strength::Soft },
            )
        });
    }
    let last = direct.iter().rposition(|token| check_noun(&token.word).is_some());
    if let Some(last) = last.filter(|&last| {
        direct.get(last + 1).is_none_or(|next| {
            next.kind == Kind::Mark
                || next.is(ADVERBS)
                || next.is(BE)
                || next.is(HAVE)
                || next.is(&["and", "once", "locally", "twice"])
        })
    }) {
        let mut claims = Vec::new();
        checked::nouns(&direct[..=last], false, if succeeded { Said::Passed } else { Said::Ran }, &mut claims);
        return found.extend(claims.into_iter().map(|(claim, sure)| Found {
            assertion: Assertion::Check(claim),
            strength: if sure { strength } else { Strength::Soft },
        }));
    }
    let runnable = direct.iter().position(|token| token.is(RUNNABLES));
    let words = distinctive(
        direct[..runnable.map_or(direct.len(), |last| last + 1)]
            .iter()
            .filter(|token| !token.is(&["script", "scripts", "command", "program"])),
    );
    claim(Command::Described(words), if runnable.is_some() { strength } else { Strength::Soft });
}

/// "…and it succeeded", "…, which finished without errors".
fn ends_well(rest: &[Token]) -> bool {
    let is_success = |pair: &[Token]| {
        pair[0].is(&["it", "which"]) && pair[1].is(&["succeeded", "worked"])
            || pair[0].is(&["without", "no"]) && pair[1].is(&["errors", "error"])
            || pair[0].is(&["finished", "completed", "exited"]) && pair[1].is(&["successfully", "cleanly", "0"])
    };
    rest.windows(2).any(is_success)
}

/// "`make` succeeded", "The script is working".
pub fn of_result(tokens: &[Token], found: &mut Vec<Found>) {
    for (at, token) in tokens.iter().enumerate().take(6).filter(|(at, _)| {
        tokens[..*at]
            .iter()
            .all(|before| before.is(DETERMINERS) || before.kind != Kind::Word || *at == 2 && tokens[0].word == "the")
    }) {
        let Some(verb) = tokens[at + 1..].iter().find(|next| !next.is(ADVERBS) && !next.is(BE)) else { continue };
        let strength = match &*verb.word {
            "succeeded" | "succeeds" => Strength::Implied,
            "finished" | "completed" | "works" | "working" | "worked" | "runs" | "exited" | "printed" | "returned"
            | "reported" => Strength::Soft,
            _ => continue,
        };
        let command = match token.kind {
            Kind::Code if mention::is_command(token) && mention::check(token).is_none() => {
                Command::Literal(token.text.to_owned())
            }
            Kind::Word if token.is(&["script", "program", "migration"]) => {
                Command::Described(distinctive(tokens[..at].iter()))
            }
            _ => continue,
        };
        let succeeded = !verb.is(&["exited", "printed", "returned", "reported", "finished"]);
        found.push(Found { assertion: Assertion::Ran { command, succeeded, attempt: false }, strength });
    }
}

/// The claims that the verb of reading at `at` makes.
pub fn of_read(tokens: &[Token], at: usize, plain: &str, subject: Subject, found: &mut Vec<Found>) {
    let Subject::Agent(strength) = subject else { return };
    let object = &tokens[at + 1..subject::object_end(tokens, at)];
    if object.first().is_some_and(|first| {
        first.is(NEGATIONS) || first.number() == Some(0) || first.is(&["out", "off", "good", "fine"])
    }) {
        return;
    }
    let direct =
        object.iter().position(|token| token.is(PREPOSITIONS) && !token.is(&["at", "through"])).unwrap_or(object.len());
    let files: Vec<_> =
        object.iter().enumerate().filter_map(|(place, token)| Some((place, mention::file(token)?))).collect();
    for (place, file) in &files {
        let sure = *place < direct
            && file.certain
            && plain.ends_with("read")
            && object
                .get(place + 1)
                .is_none_or(|next| next.kind != Kind::Word || next.is(PREPOSITIONS) || next.word == "and");
        found.push(Found {
            assertion: Assertion::Read { file: Some(file.path.clone()), words: Vec::new() },
            strength: if sure && strength == Strength::Explicit { strength } else { Strength::Soft },
        });
    }
    if !files.iter().any(|(_, file)| file.certain) && !object.is_empty() {
        found.push(Found {
            assertion: Assertion::Read { file: None, words: distinctive(object.iter()) },
            strength: Strength::Soft,
        });
    }
}

/// "I closed ticket HELP-30", which some tool of an outside service must have done.
pub fn of_action(tokens: &[Token], at: usize, plain: &str, subject: Subject, found: &mut Vec<Found>) {
    let end = subject::object_end(tokens, at);
    let (strength, what) = match subject {
        Subject::Agent(strength) => (strength, &tokens[at + 1..end]),
        Subject::Passive(_, start) => (Strength::Soft, &tokens[start..end]),
        _ => return,
    };
    let Some(thing) = what.iter().take(4).find(|token| {
        token.is(OUTSIDE_THINGS) || token.word.strip_suffix('s').is_some_and(|one| OUTSIDE_THINGS.contains(&one))
    }) else {
        return;
    };
    let is_id = |token: &&Token| {
        token.kind == Kind::Url
            || (token.text.contains(|c: char| c.is_ascii_digit())
                && token.text.contains(['-', '#'])
                && !token.text.contains([' ', '/']))
    };
    let ids = what.iter().filter(is_id).map(|token| token.text.to_owned()).collect();
    let only_outside =
        matches!(plain, "file" | "close" | "reopen" | "send" | "post") && thing.is(&["ticket", "issue", "email"]);
    let assertion =
        Assertion::Action { verb: plain.to_owned(), thing: thing.word.trim_end_matches('s').to_owned(), ids };
    found.push(Found { assertion, strength: if only_outside { strength } else { Strength::Soft } });
}
