//! Who a verb is about.

use super::Strength;
use super::tokens::{Kind, Token};
use super::vocabulary::{self, ADVERBS, AGENTS, BE, DETERMINERS, HAVE, NEGATIONS, PREPOSITIONS, SUBORDINATORS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The agent did it: "I fixed", or a bare "Fixed".
    Agent(Strength),
    /// It was done to the words from this token up to the verb: "the note has been written".
    Passive(Strength, usize),
    /// This token did it: "the script created".
    Thing(usize),
    /// "I did not fix"
    Negated,
    /// The word describes something: "the updated file".
    None,
}

/// The subject of the verb at `at`.
pub fn of(tokens: &[Token], at: usize) -> Subject {
    let is_auxiliary = |token: &Token| {
        token.is(ADVERBS)
            || token.is(BE)
            || token.is(HAVE)
            || token.is(&["not", "never", "did", "yet", "had"])
            || token.kind == Kind::Tick
    };
    let first = tokens[..at].iter().rposition(|token| !is_auxiliary(token)).map_or(0, |last| last + 1);
    let has = |words: &[&str]| tokens[first..at].iter().any(|token| token.is(words));
    let before = first.checked_sub(1).map(|before| &tokens[before]);
    let start = phrase_start(tokens, first);
    let by_another = tokens[at + 1..]
        .iter()
        .take(4)
        .any(|token| token.is(&["by", "automatically", "upstream", "elsewhere", "externally"]));
    if has(NEGATIONS)
        || (tokens[start..first].iter().any(|token| token.is(NEGATIONS))
            && !before.is_some_and(|token| token.is(AGENTS) || token.is(&["and", ",", "but", "so"])))
    {
        return Subject::Negated;
    }
    match before {
        Some(token) if token.is(AGENTS) && !has(BE) => Subject::Agent(Strength::Explicit),
        _ if tokens[at + 1..].first().is_some_and(|next| next.word == "by")
            || tokens[at..]
                .windows(3)
                .take(12)
                .any(|words| words[0].word == "by" && words[1..].iter().any(|who| who.is(&["user", "you"]))) =>
        {
            Subject::None
        }
        _ if has(BE) => {
            let is_news = has(HAVE) || has(&["now", "successfully"]);
            let strength =
                if is_news && !by_another && !has(&["already", "had"]) { Strength::Implied } else { Strength::Soft };
            if start < first { Subject::Passive(strength, start) } else { Subject::None }
        }
        Some(token) if token.is(&["and", ",", "but", "so", "plus"]) => joined(tokens, first - 1, at),
        Some(token)
            if token.number().is_some() && first > 1
                || token.word == "→" && tokens.get(at + 1).is_some_and(|next| next.is(&["→", ":", ")"])) =>
        {
            Subject::None
        }
        Some(token) if token.kind != Kind::Mark && token.number().is_none() || token.word == ")" => match tokens
            .get(at + 1)
        {
            _ if token.is(DETERMINERS) && !token.is(&["it", "this", "that"]) || token.is(PREPOSITIONS) => Subject::None,
            Some(next) if next.kind == Kind::Code || next.is(DETERMINERS) => Subject::Thing(first - 1),
            Some(next)
                if next.kind == Kind::Word
                    && !next.is(PREPOSITIONS)
                    && !next.is(&["and", "successfully", "accordingly", "too", "cleanly"]) =>
            {
                Subject::Thing(first - 1)
            }
            _ if tokens[start..first]
                .iter()
                .any(|token| token.is(BE) || token.is(AGENTS) || vocabulary::past(&token.word).is_some()) =>
            {
                Subject::None
            }
            _ => Subject::Passive(
                if start == 0
                    && first <= 5
                    && !tokens[at].is(&["written", "used", "defined", "generated", "set", "read", "stored"])
                    && !by_another
                    && !has(&["already"])
                {
                    Strength::Implied
                } else {
                    Strength::Soft
                },
                start,
            ),
        },
        _ if describes(tokens, at) => Subject::None,
        // Past a sentence's second colon or dash, a participle is likely to describe something.
        Some(token)
            if token.word == "("
                || (token.word == ":"
                    && tokens[at].text.starts_with(char::is_lowercase)
                    && tokens[..first - 1].iter().any(|token| token.is(&[":", "—"]))) =>
        {
            Subject::Agent(Strength::Soft)
        }
        // "Defined in `a.go`" says where something is.
        _ if tokens.get(at + 1).is_some_and(|next| next.is(PREPOSITIONS))
            && !tokens[at].is(&[
                "fixed", "saved", "written", "wrote", "added", "updated", "changed", "moved", "committed", "pushed",
                "force-pushed", "rebased", "renamed", "implemented", "turned", "filled", "checked",
            ]) =>
        {
            Subject::Agent(Strength::Soft)
        }
        _ => Subject::Agent(if has(&["already"]) { Strength::Soft } else { Strength::Implied }),
    }
}

/// A verb after "and" or a comma shares the subject of the verb before it.
fn joined(tokens: &[Token], conjunction: usize, at: usize) -> Subject {
    let is_verb = |token: &Token| {
        vocabulary::past(&token.word).is_some()
            || token.is(&[
                "committed", "pushed", "staged", "rebased", "merged", "verified", "confirmed", "found", "kept", "left",
                "went", "tested", "noticed",
            ])
    };
    let mut earlier = (conjunction.saturating_sub(40)..conjunction)
        .rev()
        .filter(|&place| is_verb(&tokens[place]))
        .take(3)
        .map(|place| of_first(tokens, place));
    match earlier.find(|subject| !matches!(subject, Subject::None)) {
        _ if describes(tokens, at) => Subject::None,
        Some(Subject::Negated) if tokens[conjunction].word == "but" => Subject::Agent(Strength::Soft),
        // Inside brackets, "and" joins the parts of a remark.
        Some(Subject::Agent(_))
            if tokens[..at].iter().rfind(|token| token.is(&["(", ")"])).is_some_and(|bracket| bracket.word == "(") =>
        {
            Subject::Agent(Strength::Soft)
        }
        Some(subject) => subject,
        None if conjunction <= 2 && tokens[0].is(&["done", "ok", "okay", "yes", "great", "good", "perfect"]) => {
            Subject::Agent(Strength::Implied)
        }
        None => Subject::Agent(Strength::Soft),
    }
}

/// Like [`of`], and it follows no further "and", so that a long list costs no more than a short one.
fn of_first(tokens: &[Token], at: usize) -> Subject {
    let joins = tokens[..at]
        .iter()
        .rfind(|token| !token.is(ADVERBS))
        .is_some_and(|token| token.is(&["and", ",", "but", "so", "plus"]));
    if joins { Subject::None } else { of(tokens, at) }
}

/// Whether a participle opens a noun phrase, as in "Deleted files are skipped".
fn describes(tokens: &[Token], at: usize) -> bool {
    let rest = &tokens[at + 1..];
    let bare_noun = rest.first().is_some_and(|next| {
        next.kind == Kind::Word && !next.is(DETERMINERS) && !next.is(PREPOSITIONS) && next.word != "and"
    });
    let phrase = rest
        .iter()
        .take(5)
        .take_while(|token| token.kind != Kind::Mark && !token.is(SUBORDINATORS) && !token.is(&["and", "to"]));
    bare_noun
        && phrase.into_iter().any(|token| {
            token.is(BE) || token.is(HAVE) || token.is(&["do", "does", "now", "get", "gets", "go", "goes"])
        })
}

/// Where the noun phrase that ends before token `end` starts.
pub fn phrase_start(tokens: &[Token], end: usize) -> usize {
    let mut depth = 0;
    let from = end.saturating_sub(24);
    let breaks = |token: &Token| {
        depth += i32::from(token.word == ")") - i32::from(token.word == "(");
        depth < 0 || (depth == 0 && (token.is(&[";", ":", "—", "!", "."]) || token.is(SUBORDINATORS)))
    };
    let mut places = tokens[from..end].iter().rev();
    let start = places.position(breaks).map_or(from, |back| end - back);
    // "…, and the note was written" starts afresh, and "`a`, `b` and `c` were" does not.
    let afresh = (start..end)
        .rfind(|&at| tokens[at].is(&["and", ","]) && tokens.get(at + 1).is_some_and(|next| next.is(DETERMINERS)));
    let start = afresh.map_or(start, |at| at + 1);
    start + tokens[start..end].iter().take_while(|token| token.kind == Kind::Tick || token.number().is_some()).count()
}

/// Where the object of the verb at `at` ends.
pub fn object_end(tokens: &[Token], at: usize) -> usize {
    let mut depth = 0;
    let ends = |place: &usize| {
        let token = &tokens[*place];
        depth += i32::from(token.word == "(") - i32::from(token.word == ")");
        let next = tokens[place + 1..].iter().find(|next| !next.is(ADVERBS) && next.word != "and");
        let new_verb = token.is(&["and", ","])
            && *place > at + 1
            && next.is_some_and(|next| {
                next.is(AGENTS)
                    || vocabulary::past(&next.word).is_some()
                    || next.is(&[
                        "kept", "left", "committed", "pushed", "staged", "merged", "rebased", "tested", "noted",
                        "passed", "matched", "reused", "followed", "preserved",
                    ])
            });
        depth < 0 || (depth == 0 && (new_verb || token.is(&[";", "—"]) || (token.is(SUBORDINATORS) && *place > at + 1)))
    };
    (at + 1..tokens.len().min(at + 80)).find(ends).unwrap_or(tokens.len().min(at + 80))
}
