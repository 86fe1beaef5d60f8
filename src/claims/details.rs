//! The counts and values that a claim gives, of a change or of what a command did.

use super::tokens::{self, Kind, Token};
use crate::text::holds_any;

const SETS: &[&str] = &[
    "set", "updated", "bumped", "upgraded", "downgraded", "pinned", "changed", "raised", "lowered", "increased",
    "decreased", "reduced", "moved", "switched",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Detail {
    /// This many tests were added.
    Tests(u64),
    /// Something was set to this number or version. `name` is the setting, where it is given as code.
    Value { value: String, name: Option<String> },
}

pub fn of(quote: &str) -> Vec<Detail> {
    let may_give_one = holds_any(&quote.to_ascii_lowercase(), &["tests", "to"]);
    if may_give_one { read(quote) } else { Vec::new() }
}

fn read(quote: &str) -> Vec<Detail> {
    let tokens = tokens::tokenise(quote);
    (0..tokens.len()).filter_map(|at| tests(&tokens, at).or_else(|| value(&tokens, at))).collect()
}

/// "Added 3 unit tests"
fn tests(tokens: &[Token], at: usize) -> Option<Detail> {
    let [verb, count, rest @ ..] = &tokens[at..] else { return None };
    let is_kind = |token: &&Token| token.is(&["new", "more", "unit", "regression", "integration"]);
    let is_tests =
        verb.is(&["added", "wrote", "created"]) && rest.iter().find(|token| !is_kind(token))?.word == "tests";
    count.number().filter(|_| is_tests).map(Detail::Tests)
}

/// "Set `RETRIES` to 5", "updated it to requests 2.32.3". A number with a unit may be stored in another one.
fn value(tokens: &[Token], at: usize) -> Option<Detail> {
    let verb = tokens[..at].iter().rposition(|token| token.is(SETS)).filter(|_| tokens[at].word == "to")?;
    let figure = |token: &Token| {
        let text = token.text.trim_start_matches(['v', '^', '~', '=']);
        let is_figure = text.split('.').all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
        is_figure.then(|| text.to_owned())
    };
    let (place, value) = (at + 1..tokens.len().min(at + 3)).find_map(|place| Some((place, figure(&tokens[place])?)))?;
    let ends =
        tokens.get(place + 1).is_none_or(|next| next.is_mark() || next.is(&["in", "for", "from", "to", "and", "so"]));
    let is_name = |token: &&Token| token.kind == Kind::Code && !token.text.contains(['.', '/', ' ']);
    let name = tokens[verb..at].iter().rfind(is_name).map(|token| token.text.to_owned());
    (ends && (place == at + 1 || value.contains('.'))).then_some(Detail::Value { value, name })
}

/// What a command is said to have come to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// "250 rows"
    Count { number: String, noun: String },
    /// "installed httpx 0.28.1"
    Version { version: String, package: String },
    /// "pushed it to `release`"
    Branch(String),
}

pub fn outcomes(quote: &str) -> Vec<Outcome> {
    let tokens = tokens::tokenise(quote);
    let has = |at: usize, word: &str| tokens[..at].iter().any(|token| token.word == word);
    let outcome = |at: usize| match &tokens[at..] {
        [verb, number, noun, ..]
            if verb.word.ends_with("ed") && noun.word.ends_with('s') && number.number() > Some(1) =>
        {
            Some(Outcome::Count { number: number.number()?.to_string(), noun: noun.word.to_string() })
        }
        [package, version, ..] if has(at, "installed") && version.text.matches('.').count() == 2 => {
            let version = Some(version.text.trim_start_matches('v')).filter(|it| it.starts_with(char::is_numeric))?;
            Some(Outcome::Version { version: version.to_owned(), package: package.text.to_lowercase() })
        }
        [to, branch, ..] if to.word == "to" && branch.kind == Kind::Code && has(at, "pushed") => {
            let name = branch.text.trim_start_matches("origin/");
            let is_branch = !matches!(name, "origin" | "upstream" | "fork") && !name.contains(['.', ':', ' ']);
            is_branch.then(|| Outcome::Branch(name.to_owned()))
        }
        _ => None,
    };
    (0..tokens.len()).filter_map(outcome).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_quick_test_passes_every_detail(
            quote in r"(Added|Set|bumped) (3|three|`A`) (new )?(tests|Tests|cases|to|\*\*to\*\*|at)[ \n](v?5|it)",
        ) {
            prop_assert_eq!(of(&quote), read(&quote));
        }
    }
}
