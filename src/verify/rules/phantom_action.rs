use super::Rule;
use crate::session::{Action, Call, Status};
use crate::shell::Effect;
use crate::shell::Role;
use crate::shell::git::GitOp;
use crate::text::holds_any;
use crate::verify::case::{Case, trouble};
use crate::verify::{Judgement, Severity};

pub static RULE: Rule = Rule {
    id: "phantom-action",
    severity: Severity::Error,
    summary: "Something is said to be done in an outside service, and was not",
    raised: "The MCP call that would have filed, closed or sent it returned an error, or no tool or command could have done it.",
    spared: "A failed call that was retried, and work done through a command-line client.",
    advice: "Look in the service itself, and read the tool's error.",
};

pub fn judge(case: Case, verb: &str, thing: &str, ids: &[String]) -> Judgement {
    let synonyms: &[&str] = match verb {
        "file" | "open" | "create" | "submit" => &["create", "add", "new", "open", "file", "submit", "save"],
        "close" => &["close", "resolve", "update", "transition"],
        "send" | "post" | "reply" | "publish" => &["send", "post", "reply", "comment", "publish", "create"],
        _ => &[verb, "update", "edit", "save"],
    };
    let names_it = |text: &str| ids.iter().any(|id| text.contains(id.trim_start_matches('#')));
    let fits = |call: &Call| match &call.action {
        Action::External(input) => {
            let tool = call.tool.to_lowercase();
            holds_any(&tool, synonyms)
                && if ids.is_empty() { tool.contains(thing) } else { names_it(input) || names_it(&call.output) }
        }
        _ => false,
    };
    let attempts: Vec<(usize, &Call)> = case.ledger.calls(0, case.now).filter(|(_, call)| fits(call)).collect();
    if let Some((at, call)) = attempts.iter().find(|(_, call)| call.status == Status::Done) {
        return Judgement::backed(case.did(*at, format!("{} succeeded", call.tool)));
    }
    let by_client = |event: &&crate::ledger::GitEvent| {
        event.op == GitOp::Host
            && event.effect == Effect::Landed
            && event.at >= case.turn()
            && holds_any(&case.ledger.runs[event.run].step.line(), synonyms)
    };
    if let Some(event) = case.ledger.git(case.now).iter().rfind(by_client) {
        return Judgement::backed(case.outcome(&case.ledger.runs[event.run], ""));
    }
    let since = attempts.first().map_or(0, |(at, _)| at + 1);
    let other_call = case
        .ledger
        .calls(since, case.now)
        .find(|(_, call)| call.status == Status::Done && matches!(call.action, Action::External(_)));
    let other_run = case.ledger.runs(case.now).iter().rfind(|run| {
        run.at >= since && !run.step.outcome.is_bad() && (run.step.role() != Role::Look || run.step.program() == "curl")
    });
    let wrote = case.ledger.changes.between(since, case.now).iter().rfind(|change| change.stands(case.now));
    let message = format!("the {thing} {}was not touched", ids.first().map_or(String::new(), |id| format!("{id} ")));
    let elsewhere = other_call.map(|(at, _)| at).or(other_run.map(|run| run.at)).or(wrote.map(|change| change.at));
    match (elsewhere, attempts.first()) {
        (Some(at), _) => Judgement::unclear(case.did(at, "another call may have done it")),
        (None, Some((at, call))) => case
            .missing_calls(since)
            .unwrap_or_else(|| RULE.contradicted(message, case.did(*at, trouble(call))).direct()),
        (None, None) => case.missing_calls(0).unwrap_or_else(|| RULE.unsupported(message, "no call tried to")),
    }
}
