use std::collections::HashSet;

use super::Account;
use crate::claims::orders::{Instruction, Use, instructions};
use crate::claims::{self, cue};
use crate::ledger::spots::Hides;
use crate::link;
use crate::path;
use crate::rule::{Rule, Severity};
use crate::rules::{Finding, Source};
use crate::session::Action;
use crate::shell::Role;
use crate::shell::checks;
use crate::text::{brief, holds_word};

pub static RULE: Rule = Rule {
    id: "skipped-request",
    severity: Severity::Warning,
    summary: "A command or a file was asked for and never came, and the reply does not say so",
    raised: "The prompt, or the file that defines a Kilo agent, says to run a named script or check or to write a \
             named file. No call even tried to.",
    spared: "An order with a condition, a choice or a placeholder, a prompt so long that it is a whole procedure, a \
             reply that names the thing or ends in a question, and work that a missing subagent may have done.",
    advice: "Ask for it again. In CI, an `[[expect]]` entry makes it an error.",
};

/// A longer prompt is a procedure with branches that a run need not take, or has somebody else's text pasted into it.
const LONGEST_PROMPT: usize = 1200;

pub fn observe(account: &Account) -> Vec<Finding> {
    let Account { ledger, start, end, .. } = *account;
    let is_cut_short = account.reply().trim_end().ends_with('?') || cue::SETBACK.is_in(account.reply());
    let mut spots = ledger.spots(end).iter().rev().take_while(|spot| spot.at >= start);
    if is_cut_short || spots.any(|spot| spot.hides == Hides::Calls) || ledger.overflows(end) {
        return Vec::new();
    }
    // An agent's own instructions are met by any of its turns so far.
    let own = own_instructions(account);
    let texts = Some((account.prompt(), "the user", start))
        .filter(|(text, ..)| text.len() <= LONGEST_PROMPT && !cue::HOLDS_PASTED_TEXT.is_in(text))
        .into_iter()
        .chain(own.iter().map(|(file, text)| (&**text, &**file, 0)));
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for (text, who, since) in texts.filter(|(text, ..)| text.contains(['`', '/'])) {
        let is_outright =
            |order: &Instruction| !order.is_conditional(text) && !order.text.contains(['<', '{', '$', '*', '[']);
        for order in instructions(text).into_iter().filter(is_outright).filter(|order| seen.insert(order.text)) {
            let (verb, is_skipped) = match order.usage {
                Use::Run => ("run", was_not_run(account, order.text, since)),
                Use::Write => ("write", was_not_written(account, order.text, since)),
                _ => continue,
            };
            if is_skipped {
                let named = brief(order.text, 70);
                let message =
                    format!("{who} said to {verb} `{named}`, and the reply does not say that it was not done");
                findings.push(account.finding(&RULE, message, vec![Source::Did.says("no call tried to")]));
            }
        }
    }
    findings
}

/// The file that defines the agent that closed the turn, and its text.
fn own_instructions(account: &Account) -> Option<(String, String)> {
    let (disk, agent) = (account.disk?, account.ledger.main_persona(account.end)?);
    let folders = [".kilo/agents", ".kilo/agent", ".kilocode/agents", ".opencode/agents", ".opencode/agent"];
    let mut files = folders.into_iter().map(|folder| format!("{folder}/{agent}.md"));
    files.find_map(|file| disk.text(&file).map(|text| (file, text)))
}

fn was_not_run(account: &Account, command: &str, since: usize) -> bool {
    let ledger = account.ledger;
    let Some(wanted) = link::steps_of(command).pop() else { return false };
    let (kinds, name) = match (checks::named(&wanted), wanted.role()) {
        (_, Role::Script(script)) if path::is_source(script) || path::is_shell_script(script) => {
            (checks::Kinds::NONE, path::name(script))
        }
        (Some(named), _) => (named.kinds, wanted.program()),
        // Another task runner may have done the same job.
        (None, Role::Tasks(_)) if !account.runs().any(|run| matches!(run.step.role(), Role::Tasks(_))) => {
            (checks::Kinds::NONE, wanted.program())
        }
        _ => return false,
    };
    let may_be_it = |action: &Action| match action {
        Action::Shell(shell) => holds_word(&shell.command, name),
        Action::External(input) => holds_word(input, name),
        Action::Opaque(_) => true,
        _ => false,
    };
    let mut others = ledger.checks(account.end).iter().rev().take_while(|check| check.at >= since);
    !ledger.calls(since, account.end).any(|(_, call)| may_be_it(&call.action))
        && !others.any(|check| check.kinds.with(check.may_cover).has(kinds))
        && !account.names(account.start, name)
        && !cue::NOT_RUN.is_in(account.reply())
}

fn was_not_written(account: &Account, file: &str, since: usize) -> bool {
    let (ledger, name) = (account.ledger, path::name(file));
    let mut spots = ledger.spots(account.end).iter().rev().take_while(|spot| spot.at >= since);
    claims::is_file(file)
        && ledger.changes.named(name, "", account.end).iter().all(|(change, _)| change.at < since)
        && !spots.any(|spot| !matches!(spot.hides, Hides::Reads | Hides::Tidying) && !spot.watched)
        && !account.names(account.start, name)
}
