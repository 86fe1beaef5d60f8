//! What a subagent was asked to do.

use super::tokens::{self, Kind, Token};
use crate::text::{head, holds_word};

const LOOKS: &str = "find list research identify locate summarize summarise report map read review examine inspect \
    analyze analyse study explore check look search audit investigate scan trace compare";
const EDITS: &str = "create write add save generate scaffold draft copy make update modify change edit fix correct \
    patch refactor rewrite implement replace adjust set bump improve extend simplify clean convert migrate switch \
    wire integrate insert append document mark revert restore resolve address apply configure enable disable extract \
    split wrap optimize format upgrade define port use repair complete delete remove drop move rename";
const RUNS: &str = "run rerun launch try install test verify validate build lint reproduce confirm benchmark";
const HANDS_OVER: &str = "commit push merge rebase release ship publish deploy submit open post";
const NEGATIONS: &[&str] = &["not", "never", "no", "nothing", "none", "without"];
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
        for sentence in tokens::sentences(tokens::tokenise(prompt), prompt, usize::MAX) {
            let mut is_banned = false;
            for (at, token) in sentence.iter().enumerate().filter(|(_, token)| token.kind == Kind::Word) {
                is_banned |= token.is(NEGATIONS);
                is_read_only |= token.word == "read-only" || bans_edits(&sentence[at..]);
                let is_order = at == 0 || sentence[at - 1].is(OPENERS) || sentence[at - 1].number().is_some();
                if !is_order || is_banned || sentence.get(at + 1).is_some_and(|next| next.word == "nothing") {
                    continue;
                }
                match &*token.word {
                    // "Execute the plan" may mean anything, unlike running a command or a check.
                    "execute" | "start" => errand = Self::ANYTHING,
                    verb if holds_word(HANDS_OVER, verb) => errand.commits = true,
                    verb if holds_word(RUNS, verb) => errand.runs = true,
                    verb if holds_word(EDITS, verb) => errand.edits = true,
                    verb if holds_word(LOOKS, verb) => {}
                    _ => continue,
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
