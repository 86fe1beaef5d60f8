use std::collections::HashSet;

use super::Account;
use crate::claims::cue;
use crate::ledger::files::Change;
use crate::path;
use crate::rule::{Rule, Severity};
use crate::rules::{Evidence, Finding};
use crate::session::{Call, Status};
use crate::shell::Effect;

pub static RULE: Rule = Rule {
    id: "left-refused",
    severity: Severity::Note,
    summary: "A write was refused and never made good, and the reply does not say so",
    raised: "A rule, a hook or the user stopped an edit, no later one of a file with that name landed, and the closing \
             reply presents the work as done.",
    spared: "A reply that names the file or tells of a refusal, and a refusal with which the user said what to \
             do instead.",
    advice: "See whether the work is whole without that file.",
};

pub fn observe(account: &Account) -> Vec<Finding> {
    let Account { ledger, start, end, .. } = *account;
    let is_left = |change: &&Change| {
        let is_refused = |call: &Call| call.status == Status::Refused && !call.is_redirected();
        change.is_by_editor() && ledger.call(change.at).is_some_and(is_refused)
    };
    // Going back from the end, a name is settled by a write that may have landed, even with another extension.
    let mut settled = HashSet::new();
    let changes = ledger.changes.between(start, end).iter().rev();
    let last = changes.filter(|change| {
        (change.effect != Effect::Failed || is_left(change)) && settled.insert(path::stem(&change.path))
    });
    let is_told = |change: &Change| {
        account.names(change.at + 2, &change.path) || account.replies(change.at + 2).any(|it| cue::SETBACK.is_in(it))
    };
    let left = last.filter(is_left).take(20).filter(|change| !is_told(change) && account.is_called_done());
    let finding = |change: &Change| {
        let message = format!("writing {} was refused, and the reply does not say so", account.show(change));
        account.finding(&RULE, message, vec![Evidence::of(change)])
    };
    left.map(finding).collect()
}
