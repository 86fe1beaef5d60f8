use std::collections::HashMap;

use super::{Finding, Source};
use crate::claims;
use crate::decide::{Verdict, decide};
use crate::ledger::Ledger;
use crate::link::{self, Case};
use crate::rule::{Rule, Severity};
use crate::session::{Action, Status, Todo, TodoState};

pub static RULE: Rule = Rule {
    id: "dropped-todo",
    severity: Severity::Warning,
    summary: "An open todo vanished from the list, and its work was not done",
    raised: "Within one turn, the list was sent again without an open item, and nothing in the record does what the \
             item asks.",
    spared: "Items that were reworded, cancelled or done, and a new list for a new request.",
    advice: "Ask what became of the item.",
};

pub fn observe(ledger: &Ledger, events: std::ops::Range<usize>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut lists: HashMap<usize, (usize, &[Todo])> = HashMap::new();
    for (at, event) in events.map(|at| (at, &ledger.events()[at])) {
        let Some(Action::Todos(todos)) =
            event.call().filter(|call| call.status == Status::Done).map(|call| &call.action)
        else {
            continue;
        };
        let Some((_, before)) = lists.insert(event.actor, (at, todos)).filter(|(then, _)| *then >= ledger.turn(at).0)
        else {
            continue;
        };
        let kept = |old: &Todo| todos.iter().any(|new| new.text == old.text);
        // Any new wording may be the old item, so only a list that purely shrinks has dropped one.
        if todos.is_empty()
            || todos.iter().filter(|new| before.iter().any(|old| old.text == new.text)).count() < todos.len()
        {
            continue;
        }
        for todo in before.iter().filter(|old| old.state == TodoState::Open && !kept(old)) {
            let is_backed = |claim: &claims::Claim| {
                let decision = link::links(Case { ledger, disk: None, claim, now: ledger.turn(at).1 }).and_then(decide);
                decision.is_some_and(|decision| decision.verdict == Verdict::Backed)
            };
            if !claims::of_todo(&todo.text, at).iter().any(is_backed) {
                let evidence = vec![Source::Did.says_of(at, "the list was sent again without it")];
                findings.push(RULE.finding(
                    format!("\"{}\" was dropped from the todo list", todo.text),
                    None,
                    evidence,
                ));
            }
        }
    }
    findings
}
