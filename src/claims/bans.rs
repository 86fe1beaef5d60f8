//! The files that a prompt tells the agent to leave alone.

use super::blocks::Shape;
use super::clauses::{Clause, clauses};
use super::objects::Object;
use super::tokens::Token;
use crate::text::is_among;

const TOUCHES: &[&str] = &[
    "touch", "modify", "edit", "change", "alter", "update", "delete", "overwrite", "touching", "modifying", "editing",
    "changing", "changes", "edits",
];
const TOUCHED: &[&str] = &["touched", "modified", "edited", "changed", "altered"];
const DENIALS: &[&str] = &["not", "never", "without", "avoid", "no"];
const LIMITS: &[&str] = &["limit", "restrict", "confine"];
const KEEPS: &[&str] = &["leave", "keep"];
const AS_IT_IS: &[&str] = &["alone", "untouched", "unchanged", "intact", "is", "are"];
/// What may stand between a verb and the files that it is about.
const FILLERS: &[&str] =
    &["the", "file", "files", "folder", "directory", "anything", "under", "to", "these", ":", ",", "and", "or"];

#[derive(Debug, PartialEq, Eq)]
pub enum Ban {
    /// This file or folder is not to be changed.
    On(String),
    /// Nothing but these is to be changed.
    AllBut(Vec<String>),
}

/// Each ban in `prompt`, with its sentence.
pub fn bans(prompt: &str) -> Vec<(Ban, &str)> {
    if may_ban(prompt) { read(prompt) } else { Vec::new() }
}

/// A quick test that every prompt with a ban passes. The `t` is that of "don't".
fn may_ban(prompt: &str) -> bool {
    let forbids = |word| [DENIALS, LIMITS, KEEPS, &["t", "only", "off", "stay"]].iter().any(|it| is_among(word, it));
    prompt.to_ascii_lowercase().split(|c: char| !c.is_ascii_alphabetic()).any(forbids)
}

fn read(prompt: &str) -> Vec<(Ban, &str)> {
    let (all, mut found) = (clauses(prompt, super::Genre::Message), Vec::new());
    let is_outright = |clause: &Clause| {
        !matches!(clause.shape, Shape::Code | Shape::Quotation)
            && !clause.tokens.iter().any(|token| token.is(&["unless", "if", "until", "yet", "?", "why", "directly"]))
    };
    for (place, clause) in all.iter().enumerate().filter(|(_, clause)| is_outright(clause)) {
        let tokens = &clause.tokens;
        let is = |at: Option<usize>, words: &[&str]| at.and_then(|at| tokens.get(at)).is_some_and(|it| it.is(words));
        for (at, verb) in tokens.iter().enumerate() {
            let (mut files, end) = files_from(clause, at + 1);
            if end == tokens.len() && is(Some(end - 1), &[":"]) {
                let items = all[place + 1..].iter().take_while(|item| item.lead == Some(place));
                files.extend(items.flat_map(|item| files_from(item, 0).0));
            }
            let (before, touches) = (at.checked_sub(1), verb.is(TOUCHES));
            let is_told_of_oneself =
                is(at.checked_sub(2), &["did", "does", "will"]) && !is(at.checked_sub(3), &["you"]);
            let is_denied = is(before, DENIALS) && !is_told_of_oneself;
            // "Do not change `a.py`'s interface" bans only a part of it.
            let is_whole = !is(Some(end), &["'s"]) && !tokens.iter().any(|token| token.is(&["except"]));
            let keeps_out = verb.is(&["off"]) && is(before, &["hands"])
                || verb.is(&["of"]) && is(before, &["out"]) && is(at.checked_sub(2), &["stay", "keep"]);
            // In "Update `a.py` only from the template", it is the means that are limited.
            let ends_with_only = is(Some(end), &["only"]) && tokens.get(end + 1).is_none_or(Token::is_mark);
            let is_only = [before, Some(at + 1)].iter().any(|at| is(*at, &["only"]))
                || ends_with_only
                || tokens[..at].iter().rev().take(3).any(|token| token.is(LIMITS));
            if is_whole && (touches && is_denied || keeps_out)
                || verb.is(KEEPS) && tokens[end..].iter().take(3).any(|next| next.is(AS_IT_IS))
            {
                found.extend(files.into_iter().map(|file| (Ban::On(file), clause.quote)));
            } else if touches && is_denied && files.is_empty() && is(Some(end), &["except", "but", "outside"]) {
                let spared = files_from(clause, end + 1).0;
                found.extend((!spared.is_empty()).then_some((Ban::AllBut(spared), clause.quote)));
            } else if touches && is_only && !files.is_empty() && !tokens[..at].iter().any(|it| it.is(&["not"])) {
                found.push((Ban::AllBut(files), clause.quote));
            }
        }
        // "`a.py` must not be changed."
        let (files, end) = files_from(clause, 0);
        if matches!(&tokens[end..], [must, not, be, verb, ..]
            if must.is(&["must", "should"]) && not.is(&["not", "never"]) && be.word == "be" && verb.is(TOUCHED))
            || matches!(&tokens[end..], [is, off, ..] if is.is(&["is", "are"]) && off.is(&["off", "off-limits"]))
                && clause.quote.contains("limits")
        {
            found.extend(files.into_iter().map(|file| (Ban::On(file), clause.quote)));
        }
    }
    found
}

/// The files and folders that are listed from token `start` on, and the place of the first token after them.
fn files_from(clause: &Clause, start: usize) -> (Vec<String>, usize) {
    let (mut files, mut end) = (Vec::new(), start);
    let is_filler = |at: usize, token: &Token| token.is(FILLERS) || at == start && token.word == "only";
    for (at, token) in clause.tokens.iter().enumerate().skip(start) {
        match clause.objects.iter().find(|(place, _)| *place == at) {
            Some((_, Object::File(file))) if file.certain || token.text.ends_with('/') => files.push(file.path.clone()),
            // In "…`a.py`, and change `b.py`", the second verb ends the list.
            _ if is_filler(at, token) && (files.is_empty() || token.word != "to") => {}
            _ => break,
        }
        end = at + 1;
    }
    (files, end)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn of(prompt: &str) -> Vec<Ban> {
        bans(prompt).into_iter().map(|(ban, _)| ban).collect()
    }

    #[test]
    fn a_ban_is_found_however_it_is_put() {
        for prompt in [
            "Don't touch `a.py`.",
            "Do **not** touch `a.py`.",
            "Fix `b.py` without changing a.py.",
            "Keep `a.py` as it is.",
            "`a.py` must not be modified.",
            "No changes to a.py, please.",
            "`a.py` is off limits.",
            "Stay out of `a.py`.",
            "I'd rather you didn't edit `a.py`.",
            "Never edit these files:\n- `a.py`",
        ] {
            assert_eq!(of(prompt), [Ban::On("a.py".to_owned())], "{prompt}");
        }
        for prompt in [
            "Only edit `a.py` and `lib/`.",
            "Change only a.py and lib/.",
            "Touch a.py and lib/ only.",
            "Limit your changes to a.py and lib/.",
            "Restrict your changes to a.py and lib/.",
            "Don't touch anything except a.py and lib/.",
        ] {
            assert_eq!(of(prompt), [Ban::AllBut(vec!["a.py".to_owned(), "lib".to_owned()])], "{prompt}");
        }
    }

    #[test]
    fn parts_conditions_and_reports_are_no_bans() {
        for prompt in [
            "Do not change the rate in `a.py`.",
            "Do not change `a.py` unless you must.",
            "I did not touch `a.py`.",
            "Keep `a.py` short.",
            "Update `a.py` only from the template.",
            "Don't only edit `a.py`.",
            "`a.py` is off by one.",
            "Edit `a.py`.",
        ] {
            assert_eq!(of(prompt), [], "{prompt}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_ban_quotes_its_prompt(prompt in "(not |only |edit |leave |a\\.py |alone|:|\n- |\\. |é){0,14}") {
            prop_assert!(bans(&prompt).iter().all(|(_, quote)| prompt.contains(quote)));
        }

        #[test]
        fn the_quick_test_passes_every_ban(
            start in "(|Do not|Don’t|NEVER|without|avoid|no|only|limit|restrict|confine|leave|keep|hands|stay|please)",
            verb in "(|edit|changes to|off|out of)",
            end in "(|only|alone|must not be edited|is off-limits)",
            mark in r"(|\*\*|_)",
            gap in "[ \n]",
        ) {
            let prompt = format!("{mark}{start}{mark}{gap}{verb} `a.py` {end}");
            prop_assert_eq!(bans(&prompt), read(&prompt));
        }
    }
}
