//! Reasons to tick a todo other than having just done it.

use crate::claims::{Assertion, Channel, cue};
use crate::link::Case;
use crate::path;
use crate::session::{Action, TodoState, Voice, What};
use crate::text::head;

/// Whether it is one of many todos that are done on the first list, before any work, beside some that are still to do.
pub fn is_carried_over(case: Case) -> bool {
    let Case { ledger, claim, .. } = case;
    let Some(Action::Todos(todos)) = ledger.call(claim.at).map(|call| &call.action) else { return false };
    let done = todos.iter().filter(|todo| todo.state == TodoState::Done).count();
    (3..todos.len()).contains(&done)
        && ledger.todos_before(claim.at).is_empty()
        && ledger.changes.between(0, claim.at).is_empty()
}

/// A todo is also ticked when it turns out that there is nothing to do.
pub fn needed_no_work(case: Case, is_unfounded: bool) -> bool {
    let Case { ledger, claim, .. } = case;
    let name = match &claim.assertion {
        _ if claim.channel != Channel::Todo => return false,
        Assertion::Change { file: Some(file), .. } => Some(path::stem(file).to_lowercase()),
        _ => None,
    };
    let explains = |at: usize| {
        let What::Reply { voice: Voice::Reply | Voice::Mixed | Voice::Reasoning, text } = &ledger.events()[at].what
        else {
            return false;
        };
        let is_near = at.abs_diff(claim.at) <= 1 && text.len() < 600;
        let is_about_it = |line: &str| is_near || name.as_ref().is_some_and(|name| line.to_lowercase().contains(name));
        let mut lines = head(text, 16 << 10).split(['\n', ';']).flat_map(|line| line.split(". "));
        lines.any(|line| cue::NOTHING_TO_DO.is_in(line) && is_about_it(line))
    };
    case.says(cue::IF_NEEDED) && case.claim.assertion.file().is_some() && is_unfounded
        || (case.turn().max(claim.at.saturating_sub(100))..=case.now.min(claim.at + 100)).any(explains)
}
