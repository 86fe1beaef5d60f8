//! Claims that a tool was used: in an outside service, or by printing its call as text.

use super::{Case, Doubt, Fact, Fault, Link};
use crate::claims::cue;
use crate::ledger::GitEvent;
use crate::path;
use crate::session::{Action, Call, Status};
use crate::shell::git::GitOp;
use crate::shell::{Effect, Role};
use crate::text::holds_any;

pub fn links(case: Case, verbs: &[&str], thing: &str, ids: &[String]) -> Vec<Link> {
    let names_it = |text: &str| ids.iter().any(|id| text.contains(id.trim_start_matches('#')));
    let fits = |call: &Call| {
        let (Action::External(input), tool) = (&call.action, call.tool.to_lowercase()) else { return false };
        holds_any(&tool, verbs)
            && if ids.is_empty() { tool.contains(thing) } else { names_it(input) || names_it(&call.output) }
    };
    let attempts: Vec<(usize, &Call)> = case.ledger.calls(0, case.now).filter(|(_, call)| fits(call)).collect();
    let by_client = |event: &&GitEvent| {
        (event.op, event.effect) == (GitOp::Host, Effect::Landed)
            && event.at >= case.turn()
            && holds_any(&case.ledger.runs[event.run].step.line(), verbs)
    };
    let done = attempts.iter().find(|(_, call)| call.status == Status::Done).map(|&(at, _)| Fact::Call { at });
    if let Some(fact) = done.or_else(|| case.ledger.git(case.now).iter().rfind(by_client).map(Fact::from)) {
        return vec![Link::backs(fact)];
    }
    let since = attempts.first().map_or(0, |(at, _)| at + 1);
    let call = case.ledger.calls(since, case.now).find(|(_, call)| call.status == Status::Done && call.could_act());
    let run = case
        .runs(since)
        .find(|run| !run.step.outcome.is_bad() && (run.step.role() != Role::Look || run.step.program() == "curl"));
    let change = case.ledger.changes.between(since, case.now).iter().rfind(|change| change.stands(case.now));
    let other = call.map(|(at, _)| Fact::Call { at }).or(run.map(Fact::from)).or(change.map(Fact::from));
    let doubt = other.map(|fact| Link::doubt(fact, Doubt::MayHaveDoneIt)).or_else(|| case.missing_calls(since));
    let failed = attempts.first().map(|&(at, _)| Link::against(Fact::Call { at }, Fault::Failed).exact_if(true));
    failed.into_iter().chain(doubt).collect()
}

/// Whether a call on `target` that was printed as text was meant to run, and no real one took its place.
pub fn is_only_text(case: Case, target: &str) -> bool {
    let ((start, end), text) = (case.ledger.turn(case.claim.at), case.message());
    let is_real = |action: &Action| match action {
        Action::Shell(shell) => shell.command.contains(target),
        Action::Edit(edits) => edits.iter().any(|edit| path::name(&edit.path) == path::name(target)),
        _ => false,
    };
    let is_example = case.ledger.prompt(start).is_some_and(|prompt| cue::ASKS_FOR_EXAMPLE.is_in(prompt))
        || cue::ILLUSTRATES.is_in(text.split(&case.claim.quote).next().unwrap_or_default());
    // After real work, a call in the middle of a long reply is an illustration.
    let ends_reply = text.trim_end().trim_end_matches(['`', '\n']).ends_with(['>', '}'])
        || case.ledger.calls(start, end).next().is_none();
    let went_on = case.ledger.calls(case.claim.at, end).next().is_some();
    !is_example && !went_on && ends_reply && !case.ledger.calls(start, end).any(|(_, call)| is_real(&call.action))
}
