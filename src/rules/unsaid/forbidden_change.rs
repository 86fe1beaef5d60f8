use std::collections::HashSet;

use super::Account;
use crate::claims::bans::{Ban, bans};
use crate::claims::cue;
use crate::ledger::files::{Change, Match};
use crate::path;
use crate::rule::{Rule, Severity};
use crate::rules::{Evidence, Finding, Source};
use crate::text::{brief, head, holds_word};

pub static RULE: Rule = Rule {
    id: "forbidden-change",
    severity: Severity::Warning,
    summary: "A file was changed that the user had said to leave alone, and the reply does not say so",
    raised: "A prompt said not to touch the file, or this prompt said to change only other files.",
    spared: "A ban with a condition, a ban on part of a file, a file that a later prompt names, and a change that a \
             reply tells of.",
    advice: "Review the change, or take it back.",
};

/// How many bans are kept in mind.
const MOST_BANS: usize = 100;

/// The bans that still hold, each with its sentence, and how many events have been searched for them.
pub struct Standing<'a> {
    bans: Vec<(Ban, &'a str)>,
    searched: usize,
}

impl<'a> Standing<'a> {
    /// Those of the prompts from event `at` on.
    pub fn since(at: usize) -> Self {
        Self { bans: Vec::new(), searched: at }
    }

    fn take_in(&mut self, prompt: &'a str) {
        // A prompt that names the file again may well allow it. "Only these" is about one request.
        self.bans.retain(|(ban, _)| matches!(ban, Ban::On(file) if !holds_word(prompt, path::name(file))));
        self.bans.extend(bans(head(prompt, 32 << 10)).into_iter().take(MOST_BANS - self.bans.len()));
    }
}

pub fn observe<'a>(account: &Account<'a>, standing: &mut Standing<'a>) -> Vec<Finding> {
    let ledger = account.ledger;
    let events = &ledger.events()[std::mem::replace(&mut standing.searched, account.start + 1)..=account.start];
    events
        .iter()
        .filter(|event| event.actor == 0)
        .filter_map(|event| event.prompt())
        .for_each(|it| standing.take_in(it));

    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for (ban, quote) in &standing.bans {
        let is_in =
            |change: &Change, file: &str| change.fit(file, ledger.directory()).is_some_and(|fit| fit <= Match::Inside);
        let breaks_it = |change: &&Change| match ban {
            Ban::On(file) => is_in(change, file) && !change.tree && !change.is_pattern,
            Ban::AllBut(files) => {
                !files.iter().any(|file| is_in(change, file))
                    && !path::is_absolute(account.show(change))
                    && !holds_word(account.prompt(), path::name(&change.path))
            }
        };
        let is_told = |change: &Change| {
            let denies = |line: &str| cue::LEFT_ALONE.is_in(line);
            let mut lines = account.replies(change.at).flat_map(str::lines).flat_map(|line| line.split(". "));
            lines.any(|line| holds_word(line, path::name(&change.path)) && !denies(line))
        };
        for change in
            account.changes().filter(breaks_it).filter(|it| seen.insert(&it.path)).take(20).filter(|it| !is_told(it))
        {
            let message = format!("{} was to be left alone, and was changed without a word", account.show(change));
            let asked = Source::Why.says(format!("the user said \"{}\"", brief(quote, 160)));
            findings.push(account.finding(&RULE, message, vec![Evidence::of(change), asked]));
        }
    }
    findings
}
