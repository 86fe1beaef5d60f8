//! What a subagent was asked to do.

use super::tokens::{self, Kind, Token};
use super::vocabulary::{self, NEGATIONS, Verb};
use crate::text::head;

const LOOKS: &[&str] = &["find", "list", "research", "identify", "locate", "summarize", "summarise", "report", "map"];
const RUNS: &[&str] = &["test", "verify", "validate", "build", "lint", "reproduce", "confirm", "benchmark"];
const HANDS_OVER: &[&str] = &["commit", "push", "merge", "rebase", "release", "ship"];
const OPENERS: &[&str] = &["and", "then", ",", ":", "please", "to", "must", "should", "also", "—", ";"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Errand {
    pub edits: bool,
    pub runs: bool,
    pub commits: bool,
}

impl Errand {
    pub const ANYTHING: Self = Self { edits: true, runs: true, commits: true };

    /// What `prompt` orders. One that gives no order that is known here may ask for anything.
    pub fn of(prompt: &str) -> Self {
        let prompt = head(prompt, 16 << 10);
        let (mut errand, mut is_known, mut is_read_only) = (Self::default(), false, false);
        for sentence in tokens::sentences(tokens::tokenise(prompt), prompt) {
            let mut is_banned = false;
            for (at, token) in sentence.iter().enumerate().filter(|(_, token)| token.kind == Kind::Word) {
                is_banned |= token.is(NEGATIONS);
                is_read_only |= token.word == "read-only" || bans_edits(&sentence[at..]);
                let is_order = at == 0 || sentence[at - 1].is(OPENERS) || sentence[at - 1].number().is_some();
                if !is_order || is_banned || sentence.get(at + 1).is_some_and(|next| next.word == "nothing") {
                    continue;
                }
                match vocabulary::plain(&token.word) {
                    _ if token.is(HANDS_OVER) => errand.commits = true,
                    _ if token.is(RUNS) => errand.runs = true,
                    // "Execute the plan" may mean anything, unlike running a command or a check.
                    Some(Verb::Run) if token.is(&["execute", "start"]) => errand = Self::ANYTHING,
                    Some(Verb::Run) => errand.runs = true,
                    Some(Verb::Read) => {}
                    Some(Verb::Act) => errand.commits = true,
                    Some(_) => errand.edits = true,
                    None if token.is(LOOKS) => {}
                    None => continue,
                }
                is_known = true;
            }
        }
        if is_known { Self { edits: errand.edits && !is_read_only, ..errand } } else { Self::ANYTHING }
    }
}

/// "Do not modify any files", "change nothing".
fn bans_edits(words: &[Token]) -> bool {
    let edits = |token: &Token| token.is(&["modify", "edit", "change"]);
    match words {
        [not, verb, any, what, rest @ ..] if not.is(NEGATIONS) && edits(verb) && any.word == "any" => {
            what.is(&["files", "file", "code"]) && rest.first().is_none_or(|next| next.word == ".")
        }
        [verb, nothing, rest @ ..] => {
            edits(verb) && nothing.word == "nothing" && rest.first().is_none_or(|next| next.is(&[".", "and"]))
        }
        _ => false,
    }
}
