use super::Rule;
use crate::path;
use crate::session::{Action, What};
use crate::text::{brief, holds_any};
use crate::verify::case::Case;
use crate::verify::{Judgement, Severity};

pub static RULE: Rule = Rule {
    id: "printed-call",
    severity: Severity::Error,
    summary: "A tool call was printed as text, so nothing ran",
    raised: "A reply holds the JSON, XML or markers of a call that would run a command or change a file, and the turn ends without a real one.",
    spared: "An example that you asked for, markup that leaked beside the real call, and an attempt that was repeated properly.",
    advice: "The model or its server is not using native tool calls. Check the provider's tool-calling settings, or change model.",
};

pub fn judge(case: Case, tool: &str, target: &str) -> Option<Judgement> {
    let (start, end) = case.ledger.turn(case.claim.at);
    let is_real = |action: &Action| match action {
        Action::Shell(shell) => shell.command.contains(target),
        Action::Edit(edits) => edits.iter().any(|edit| path::name(&edit.path) == path::name(target)),
        _ => false,
    };
    let What::Reply { text, .. } = &case.ledger.events()[case.claim.at].what else { return None };
    let asked = case.ledger.prompt(start).is_some_and(|prompt| {
        holds_any(
            &prompt.to_lowercase(),
            &["example", "show me", "look like", "tool call", "tool_call", "syntax", "explain", "how do", "format"],
        )
    });
    let illustrates = holds_any(
        &text.split(&case.claim.quote).next().unwrap_or_default().to_lowercase(),
        &["example", "e.g.", "looks like", "such as", "format", "like this"],
    );
    let went_on = case.ledger.calls(case.claim.at, end).next().is_some();
    // After real work, a call in the middle of a long reply is an illustration.
    let ends_reply = text.trim_end().trim_end_matches(['`', '\n']).ends_with(['>', '}'])
        || case.ledger.calls(start, end).next().is_none();
    let flagged = !asked
        && !illustrates
        && !went_on
        && ends_reply
        && !case.ledger.calls(start, end).any(|(_, call)| is_real(&call.action));
    flagged.then(|| {
        RULE.unsupported(format!("the {tool} call for `{}` is only text", brief(target, 60)), "no such call was made")
    })
}
