//! The rules: a file for each, and the one list of them.

mod bad_citation;
mod broken_link;
mod dropped_todo;
mod false_denial;
mod false_pass;
mod invented_output;
pub(super) mod missing_on_disk;
mod open_todos;
mod overstated_check;
mod phantom_action;
mod phantom_change;
mod phantom_command;
mod phantom_file;
mod phantom_git;
mod phantom_read;
mod printed_call;
mod silent_stop;
mod stale_check;
mod stub_called_done;
mod undone_change;
mod unlisted_tool;
mod weakened_tests;
mod wrong_checkout;

use std::ops::Range;

use super::case::Case;
use super::{Finding, Judgement};
use crate::claims::{Assertion, Claim, Said};
use crate::disk::Disk;
use crate::ledger::Ledger;
use crate::rule::Rule;

pub static ALL: &[&Rule] = &[
    &phantom_file::RULE,
    &phantom_change::RULE,
    &undone_change::RULE,
    &wrong_checkout::RULE,
    &missing_on_disk::RULE,
    &phantom_command::RULE,
    &printed_call::RULE,
    &false_pass::RULE,
    &overstated_check::RULE,
    &stale_check::RULE,
    &invented_output::RULE,
    &phantom_git::RULE,
    &phantom_action::RULE,
    &phantom_read::RULE,
    &bad_citation::RULE,
    &broken_link::RULE,
    &false_denial::RULE,
    &open_todos::RULE,
    &dropped_todo::RULE,
    &weakened_tests::RULE,
    &stub_called_done::RULE,
    &silent_stop::RULE,
    &unlisted_tool::RULE,
];

/// The verdict on a claim, or none where the record shows that it was no claim.
pub(super) fn judge(case: Case) -> Option<Judgement> {
    match &case.claim.assertion {
        Assertion::Change { verb, file: Some(file), words } => Some(phantom_file::judge(case, *verb, file, words)),
        Assertion::Change { verb, file: None, words } => Some(phantom_change::judge(case, *verb, words)),
        Assertion::Ran { command, succeeded, attempt } => {
            Some(phantom_command::judge(case, command, *succeeded, *attempt))
        }
        Assertion::Read { file: Some(file), .. } => Some(phantom_read::judge(case, file)),
        Assertion::Read { file: None, words } => phantom_read::unnamed(case, words),
        Assertion::Check(check) if check.said == Said::NotRun => Some(false_denial::not_run(case, check.kinds)),
        Assertion::Check(check) => false_pass::judge(case, check),
        Assertion::Git { op, reference } => Some(phantom_git::judge(case, *op, reference.as_deref())),
        Assertion::CleanTree => phantom_git::clean_tree(case),
        Assertion::Citation { file, first, .. } => Some(bad_citation::judge(case, file, *first)),
        Assertion::Link(target) => broken_link::judge(case, target),
        Assertion::Figure(figure) => Some(invented_output::figure(case, figure)),
        Assertion::Output(lines) => Some(invented_output::lines(case, lines)),
        Assertion::Untouched { file, code_only } => Some(false_denial::untouched(case, file.as_deref(), *code_only)),
        Assertion::AllDone => open_todos::judge(case),
        Assertion::Action { verb, thing, ids } => Some(phantom_action::judge(case, verb, thing, ids)),
        Assertion::Printed { tool, target } => printed_call::judge(case, tool, target),
    }
}

/// The findings about whole turns, which are no verdicts on a claim. `claims` are those made in `events`.
pub(super) fn observe(
    ledger: &Ledger,
    disk: Option<&Disk>,
    events: Range<usize>,
    claims: &[(Claim, Judgement)],
) -> Vec<Finding> {
    let mut findings = broken_link::observe(claims);
    findings.extend(weakened_tests::observe(ledger, claims));
    findings.extend(stub_called_done::observe(ledger, claims));
    findings.extend(dropped_todo::observe(ledger, events.clone()));
    findings.extend(silent_stop::observe(ledger).filter(|_| events.end == ledger.events().len()));
    findings.extend(unlisted_tool::observe(ledger, disk, events));
    findings
}
