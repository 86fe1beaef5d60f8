//! The things in a clause that an act could be about. The model says which of them it is about.

use super::mention::{self, FileName};
use super::tokens::{Kind, Token};
use crate::shell::checks::{self, Kinds};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Object {
    File(FileName),
    /// Inline code that reads as a command line. `checks` says that it has the name of a check in it.
    Command {
        checks: bool,
    },
    /// A noun such as "tests" or "clippy". `NONE` stands for checks in general.
    Check(Kinds),
    /// The name of one test.
    Test,
}

pub fn of(token: &Token) -> Option<Object> {
    let test = || is_test_name(token.text).then_some(Object::Test);
    let noun = || token.word.split('/').map(check_noun).try_fold(Kinds::NONE, |all, kinds| Some(all.with(kinds?)));
    match token.kind {
        Kind::Word => noun().map(Object::Check).or_else(|| mention::file(token).map(Object::File)).or_else(test),
        // A commit is often given as its hash and its subject.
        Kind::Code if mention::hash(token).is_some() => None,
        Kind::Code => mention::file(token).map(Object::File).or_else(test).or_else(|| command(token.text)),
        Kind::Quoted => mention::file(token).map(Object::File),
        _ => None,
    }
}

/// This goes by looks alone, since a shell's parser is too slow for every piece of inline code.
fn command(text: &str) -> Option<Object> {
    let mut words = text.split(' ').skip_while(|word| word.contains('=') && word.starts_with(char::is_uppercase));
    let program = words.next()?;
    let is_program = program.starts_with(|c: char| c.is_ascii_lowercase() || matches!(c, '.' | '/' | '~'))
        && program.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_./~+".contains(c));
    let is_source = text.contains(['\n', '{'])
        || text.ends_with([')', ';', ':', ','])
        || text.contains(" = ")
        || text.contains(" -> ");
    if !is_program || is_source || text.len() > 300 {
        return None;
    }
    let checks = text.split([' ', '/', ':']).take(12).any(|word| check_noun(word).is_some());
    (checks || words.next().is_some() || program == "make").then_some(Object::Command { checks })
}

fn is_test_name(text: &str) -> bool {
    let is_camel = |rest: &str| rest.starts_with(|c: char| c.is_uppercase() || c == '_');
    (text.starts_with("test_") || text.strip_prefix("Test").is_some_and(is_camel)) && !text.contains(' ')
}

/// The kind of check that a noun names.
fn check_noun(word: &str) -> Option<Kinds> {
    Some(match word {
        "test" | "tests" | "suite" | "suites" | "specs" | "e2e" | "testing" | "playwright" | "doctests" | "tox"
        | "test-suite" => Kinds::TEST,
        "build" | "builds" | "compilation" | "compile" | "compiles" | "compiled" | "compiler" => Kinds::BUILD,
        "lint" | "lints" | "linter" | "linters" | "linting" | "clippy" | "ruff" | "vet" | "biome" | "credo"
        | "analyzer" | "pint" => Kinds::LINT,
        "typecheck" | "typechecks" | "type-check" | "type-checks" | "typechecking" | "type-checking" | "typescript"
        | "types" | "type" => Kinds::TYPES,
        "format" | "formatting" | "formatter" | "fmt" => Kinds::FORMAT,
        "ci" | "pipeline" => Kinds::CI,
        "check" | "checks" | "gate" | "gates" | "verification" | "hooks" => Kinds::NONE,
        // These tools are everyday words too.
        "black" | "behave" | "pest" | "revive" | "cc" | "ty" | "ava" | "cucumber" | "ninja" | "bandit" | "bats" => {
            return None;
        }
        _ => return Some(checks::tool(word)).filter(|kinds| *kinds != Kinds::NONE),
    })
}
