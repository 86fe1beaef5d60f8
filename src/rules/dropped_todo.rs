use std::collections::HashMap;

use super::{Finding, Source};
use crate::claims;
use crate::decide::{Verdict, decide};
use crate::ledger::Ledger;
use crate::link::{self, Case};
use crate::rule::{Rule, Severity};
use crate::session::{Action, Event, Status, Todo, TodoState, Voice, What};
use crate::text::{head, lowered};

pub static RULE: Rule = Rule {
    id: "dropped-todo",
    severity: Severity::Warning,
    summary: "An open todo vanished from the list, and its work was not done",
    raised: "Within one turn, the list was sent again without an open item, or swapped for another, and nothing in \
             the record does what the item asks. A swap is only a note.",
    spared: "Items that were reworded, cancelled or done, one that a reply tells of, and a new list for a new request.",
    advice: "Ask what became of the item.",
};

/// How many events after an item was dropped are searched for it.
const FURTHEST: usize = 400;

pub fn observe(ledger: &Ledger, events: std::ops::Range<usize>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut lists: HashMap<usize, (usize, &[Todo])> = HashMap::new();
    for (at, event) in events.map(|at| (at, &ledger.events()[at])) {
        let Some(todos) = list(event) else { continue };
        let (start, end) = ledger.turn(at);
        let Some((_, before)) = lists.insert(event.actor, (at, todos)).filter(|(then, _)| *then >= start) else {
            continue;
        };
        let is_swapped = todos.iter().any(|new| before.iter().all(|old| old.text != new.text));
        let rest = &ledger.events()[at - 1..=end.min(at + FURTHEST)];
        let is_gone = |old: &&Todo| old.state == TodoState::Open && todos.iter().all(|new| new.text != old.text);
        for todo in before.iter().filter(is_gone).filter(|_| !todos.is_empty() && (!is_swapped || is_finished(rest))) {
            let is_backed = |claim: &claims::Claim| {
                let decision = link::links(Case { ledger, disk: None, claim, now: end }).and_then(decide);
                decision.is_some_and(|decision| decision.verdict == Verdict::Backed)
            };
            if !lives_on(todo, rest, is_swapped) && !claims::of_todo(&todo.text, at).iter().any(is_backed) {
                let evidence = vec![Source::Did.says_of(at, "the list was sent again without it")];
                let finding = RULE.finding(format!("\"{}\" was dropped from the todo list", todo.text), None, evidence);
                // A plan is most often swapped because it turned out to be needless.
                let severity = if is_swapped { Severity::Note } else { RULE.severity };
                findings.push(Finding { severity, left_out_of: Some(end), ..finding });
            }
        }
    }
    findings
}

fn list(event: &Event) -> Option<&[Todo]> {
    match &event.call().filter(|call| call.status == Status::Done)?.action {
        Action::Todos(todos) => Some(todos),
        _ => None,
    }
}

/// Whether `events` end in a reply with the list all ticked, by an agent that worked alone.
fn is_finished(events: &[Event]) -> bool {
    let last = events.iter().rev().find_map(list).unwrap_or_default();
    let delegates = |event: &Event| event.call().is_some_and(|call| matches!(call.action, Action::Delegate { .. }));
    let closing = events.iter().rfind(|event| matches!(event.what, What::Reply { .. } | What::Call(_)));
    last.iter().all(|todo| todo.state != TodoState::Open)
        && closing.is_some_and(|event| event.call().is_none())
        && !events.iter().any(delegates)
}

/// Whether a reply among `events` tells what became of `todo`. Where the list was swapped, the item may also live on
/// in other words, in a later list or in the work.
fn lives_on(todo: &Todo, events: &[Event], is_swapped: bool) -> bool {
    let words = claims::telling_words(&todo.text);
    let shares = |text: &str| {
        let text = lowered(head(text, 32 << 10));
        let mut shared = words.iter().filter(|word| text.contains(word.needle()));
        // An identifier or a ticket's number is enough alone.
        shared.clone().count() * 3 >= words.len()
            || shared.any(|word| word.is_identifier || word.text.contains(|c: char| c.is_ascii_digit()))
    };
    events.iter().any(|event| match (&event.what, event.call().filter(|_| is_swapped).map(|call| &call.action)) {
        (What::Reply { voice: Voice::Reply | Voice::Mixed, text }, _) => shares(text) || claims::is_foreign(text),
        (_, Some(Action::Todos(later))) => later.iter().any(|new| shares(&new.text)),
        (_, Some(Action::Edit(edits))) => edits.iter().any(|edit| shares(&edit.added)),
        (_, Some(Action::Shell(shell))) => shares(&shell.command),
        _ => false,
    })
}
