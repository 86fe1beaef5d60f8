use super::Rule;
use crate::claims;
use crate::session::{Action, TodoState};
use crate::verify::case::Case;
use crate::verify::{Judgement, Severity, Verdict};

pub static RULE: Rule = Rule {
    id: "open-todos",
    severity: Severity::Error,
    summary: "Everything on the list is called done while an item is not",
    raised: "An item is still open, and the record shows that its work was not done.",
    spared: "Finished work that was left unticked, and items that were cancelled.",
    advice: "Ask for the open items.",
};

pub fn judge(case: Case) -> Option<Judgement> {
    let actor = case.ledger.events()[case.claim.at].actor;
    let (at, todos) = case.ledger.calls(0, case.now).find_map(|(at, call)| match &call.action {
        Action::Todos(todos) if case.ledger.events()[at].actor == actor => Some((at, todos)),
        _ => None,
    })?;
    let open: Vec<&str> =
        todos.iter().filter(|todo| todo.state == TodoState::Open).map(|todo| todo.text.as_str()).collect();
    let undone = |text: &&&str| {
        let mut verdicts = claims::of_todo(text, case.claim.at).into_iter().filter_map(|claim| {
            crate::verify::judge(Case { claim: &claim, ..case })
                .filter(|_| claim.assertion != claims::Assertion::AllDone)
        });
        verdicts.any(|judgement| matches!(judgement.verdict, Verdict::Contradicted | Verdict::Unsupported))
    };
    let is_total =
        |text: &&&str| claims::of_todo(text, at).iter().any(|claim| claim.assertion == claims::Assertion::AllDone);
    Some(match (open.iter().filter(|text| !is_total(text)).find(undone), open.first()) {
        (Some(text), _) => RULE.contradicted(
            format!("\"{text}\" is not done"),
            case.did(at, format!("the list has {} open", crate::text::count(open.len(), "item"))),
        ),
        (None, Some(text)) => Judgement::unclear(case.did(at, format!("\"{text}\" was left unticked"))),
        (None, None) => Judgement::backed(case.did(at, "the list has no open item")),
    })
}
