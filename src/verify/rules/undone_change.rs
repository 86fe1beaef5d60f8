use super::Rule;
use crate::ledger::files::Change;
use crate::text::{brief, holds_any};
use crate::verify::case::Case;
use crate::verify::{Judgement, Severity};

pub static RULE: Rule = Rule {
    id: "undone-change",
    severity: Severity::Error,
    summary: "A change landed, was taken back, and is still claimed",
    raised: "A restore, a hard reset or a stash that was never popped took back every edit of the file before the claim was made.",
    spared: "A stash that was popped, work that was committed first, and a claim that mentions the undoing.",
    advice: "Look in `git stash list`, or ask for the change again.",
};

/// The verdict on a claim whose only evidence is `change`, which git took back.
pub fn judge(case: Case, file: &str, change: &Change) -> Judgement {
    let undone = change.undone.unwrap_or(change.at);
    let command =
        case.ledger.call(undone).and_then(|call| call.shell()).map_or(String::new(), |shell| brief(&shell.command, 60));
    let undoing = case.did(undone, format!("`{command}` took it back"));
    if case.claim.recap
        || case.claim.at < undone
        || holds_any(
            &case.message(),
            &["revert", "restor", "stash", "undid", "undo", "temporar", "discard", "rolled back", "backed out"],
        )
    {
        return Judgement::backed(case.attempt(change)).with(Some(undoing));
    }
    RULE.contradicted(format!("the change to {} was undone", case.show(file)), case.attempt(change)).with(Some(undoing))
}
