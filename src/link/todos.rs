//! The claim that everything on the todo list is done.

use super::{Case, Doubt, Fact, Fault, Link, is_wanting, links};
use crate::claims::{self, Assertion, Claim, Confidence};
use crate::session::{Action, TodoState};

pub fn all_done(case: Case) -> Option<Link> {
    let actor = case.ledger.events()[case.claim.at].actor;
    let (at, todos) = case.ledger.calls(0, case.now).find_map(|(at, call)| match &call.action {
        Action::Todos(todos) if case.ledger.events()[at].actor == actor => Some((at, todos)),
        _ => None,
    })?;
    let open = || todos.iter().filter(|todo| todo.state == TodoState::Open).map(|todo| todo.text.as_str());
    let is_undone = |claim: &Claim| {
        links(Case { claim, ..case })
            .is_some_and(|found| found.confidence <= Confidence::Likely && is_wanting(&found.links))
    };
    let undone = open().find(|text| {
        let claims = claims::of_todo(text, case.claim.at);
        claims.iter().all(|claim| claim.assertion != Assertion::AllDone) && claims.iter().any(is_undone)
    });
    let list = Fact::Todos { at, open: open().count() };
    Some(match (undone, open().next()) {
        (Some(text), _) => Link::against(list, Fault::Open(text.to_owned())),
        (None, Some(_)) => Link::doubt(list, Doubt::LeftUnticked),
        (None, None) => Link::backs(list),
    })
}
