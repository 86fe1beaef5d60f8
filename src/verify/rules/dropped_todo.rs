use std::collections::HashMap;

use super::Rule;
use crate::claims;
use crate::ledger::Ledger;
use crate::session::{Action, Status, Todo, TodoState};
use crate::verify::case::{Case, did};
use crate::verify::{Finding, Severity, Verdict};

pub static RULE: Rule = Rule {
    id: "dropped-todo",
    severity: Severity::Warning,
    summary: "An open todo vanished from the list, and its work was not done",
    raised: "Within one turn, the list was sent again without an open item, and nothing in the record does what the item asks.",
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
            let judged = |claim: claims::Claim| {
                crate::verify::judge(Case { ledger, disk: None, claim: &claim, now: ledger.turn(at).1 })
            };
            if !claims::of_todo(&todo.text, at)
                .into_iter()
                .filter_map(judged)
                .any(|judgement| judgement.verdict == Verdict::Backed)
            {
                findings.push(RULE.finding(
                    format!("\"{}\" was dropped from the todo list", todo.text),
                    None,
                    vec![did(ledger, at, "the list was sent again without it")],
                ));
            }
        }
    }
    findings
}
