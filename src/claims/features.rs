//! What the model sees of a clause. Training gets the same from `sayso train features`.
//!
//! Names, numbers and commands become placeholders, so that the model learns wording and never a project.

use super::blocks::Shape;
use super::clauses::{Clause, Genre};
use super::mention;
use super::objects::Object;
use super::tokens::{Kind, Token};
use crate::path;
use crate::shell::checks::{Kinds, is_test_summary};
use crate::text::holds_any;

/// A word or placeholder, what stands in for it where the model does not know it, and how it is set.
pub type Feature<'a> = [&'a str; 3];

/// A feature for the sort of block, one for each token, and in a log one that says so.
pub fn of<'a>(clause: &'a Clause) -> impl Iterator<Item = Feature<'a>> {
    let shape = match clause.shape {
        Shape::Paragraph => "^paragraph",
        Shape::Heading => "^heading",
        Shape::Item(None) => "^item",
        Shape::Item(Some(true)) => "^ticked",
        Shape::Item(Some(false)) => "^unticked",
        Shape::Step => "^step",
        Shape::Todo => "^todo",
        Shape::Columns => "^columns",
        Shape::Row => "^row",
        Shape::Code => "^code",
        Shape::Quotation => "^quotation",
    };
    let mut objects = clause.objects.iter().peekable();
    let tokens = clause.tokens.iter().enumerate().map(move |(at, token)| {
        let object = objects.next_if(|(place, _)| *place == at).map(|(_, object)| object);
        let [word, unknown] = match (placeholder(token, object, clause.block.0), object) {
            // Training hides words at random, and so learns that what holds of one sort of file holds of the others.
            (Some(placeholder), Some(Object::File(file))) if file.certain => [placeholder, "<file>"],
            (Some(placeholder), _) => [placeholder; 2],
            (None, Some(_)) => [&token.word, "<tool>"],
            (None, None) => [&token.word, ending(&token.word)],
        };
        [word, unknown, setting(token, object, clause.block.0)]
    });
    let log = (clause.genre == Genre::Log).then_some(["^log", "^log", ":plain"]);
    [[shape, shape, if clause.opens { ":opens" } else { ":follows" }]].into_iter().chain(tokens).chain(log)
}

fn placeholder(token: &Token, object: Option<&Object>, block: &str) -> Option<&'static str> {
    let text = token.text;
    Some(match (object, token.kind) {
        // Some agents are told to give every file a line, and give the first when they mean the file.
        (Some(Object::File(file)), _) if file.lines.is_some_and(|(_, last)| last > 1) => "<place>",
        (Some(Object::File(_)), _) if text.ends_with('/') => "<folder>",
        (Some(Object::File(file)), _) if !file.certain => "<path>",
        (Some(Object::File(file)), _) if text.starts_with("./") || file.path.ends_with(".sh") => "<script>",
        (Some(Object::File(file)), _) if path::is_source(&file.path) => "<source>",
        (Some(Object::File(file)), _) if file.path.ends_with(".md") => "<document>",
        (Some(Object::File(_)), _) => "<file>",
        (Some(Object::Command { .. }), _) if text.starts_with("git ") || text.starts_with("gh ") => "<git>",
        (Some(Object::Command { checks: true }), _) => "<check>",
        (Some(Object::Command { .. }), _) => "<command>",
        (Some(Object::Test), _) => "<test>",
        (Some(Object::Check(_)), _) | (_, Kind::Mark) => return None,
        _ if mention::hash(token).is_some() => "<hash>",
        (_, Kind::Block) if block.lines().take(super::clauses::MOST_LINES).any(is_test_summary) => "<summary>",
        (_, Kind::Block) if matches!(text, "" | "text" | "console" | "txt") => "<text>",
        (_, Kind::Block) if matches!(text, "bash" | "sh" | "shell" | "zsh" | "powershell") => "<shell>",
        (_, Kind::Block) => "<program>",
        (_, Kind::Url) if text.contains("/pull/") => "<pull>",
        (_, Kind::Url) => "<url>",
        (_, Kind::Code) if matches!(text, "main" | "master" | "origin") => "<branch>",
        (_, Kind::Code) if holds_any(text, &[" passed", " passing", " failed", " failures"]) => {
            let counts_failures = |(at, _)| !text[..at].ends_with(" 0 ");
            if text.match_indices("fail").any(counts_failures) { "<failed>" } else { "<passed>" }
        }
        (_, Kind::Code) => "<code>",
        (_, Kind::Quoted) => "<quoted>",
        (_, Kind::Tick) => "<tick>",
        (_, Kind::Cross) => "<cross>",
        (_, Kind::Word) => return figure_or_name(token),
    })
}

fn figure_or_name(token: &Token) -> Option<&'static str> {
    let word = &*token.word;
    let is_figure = word.trim_start_matches(['v', '~', '#']).starts_with(|c: char| c.is_ascii_digit());
    let is_camel = || token.text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1] < b'a');
    Some(match word.split_once('/') {
        _ if word == "0" => "<zero>",
        Some((part, whole)) if is_figure && part == whole => "<all-of>",
        Some(_) if is_figure => "<some-of>",
        _ if is_figure && word.starts_with('#') => "<issue>",
        _ if is_figure && word.ends_with('%') => "<percent>",
        _ if is_figure && word.contains('.') => "<version>",
        _ if is_figure => "<number>",
        _ if word.contains('_') || !word.contains(['-', '/', '.']) && is_camel() && word != "github" => "<name>",
        _ => return None,
    })
}

/// The ending of an unknown word still tells a verb from a noun.
fn ending(word: &str) -> &'static str {
    ["~ed", "~ing", "~ly", "~ion", "~s"].into_iter().find(|ending| word.ends_with(&ending[1..])).unwrap_or("~")
}

fn setting(token: &Token, object: Option<&Object>, block: &str) -> &'static str {
    let is_capital = token.kind == Kind::Word && token.text.starts_with(char::is_uppercase);
    match object {
        Some(Object::Check(Kinds::NONE)) => ":checks",
        Some(Object::Check(_)) => ":check",
        _ if block[token.span.end..].starts_with("**") || block[..token.span.start].ends_with("**") => ":bold",
        _ if is_capital => ":capital",
        _ => ":plain",
    }
}
