use std::ops::Range;

use super::{Evidence, Finding, Source};
use crate::ledger::Ledger;
use crate::link::Fact;
use crate::rule::{Rule, Severity};
use crate::session::{Exit, Status, Voice, What};
use crate::text::brief;

pub static RULE: Rule = Rule {
    id: "silent-stop",
    severity: Severity::Warning,
    summary: "The run was interrupted, refused or out of tokens, and ended with no reply",
    raised: "The last thing on record is a call that was refused or never finished, an abort, or a message that ran \
             out of tokens. A run that claims nothing has not succeeded. A session that is still going looks the same. \
             An earlier turn counts too, if every call in it was refused.",
    spared: "A run that goes on to reply, whatever it says.",
    advice: "If an approval was refused because nobody was there to give it, allow that call in the agent's \
             permissions.",
};

pub fn observe(ledger: &Ledger, events: Range<usize>) -> Vec<Finding> {
    let prompts = events.clone().filter(|&at| ledger.events()[at].actor == 0 && ledger.events()[at].prompt().is_some());
    let ends: Vec<usize> = prompts.chain([events.end]).collect();
    let turns = [events.start].into_iter().chain(ends.iter().copied()).zip(ends.iter().copied());
    let mut worked: Vec<Range<usize>> =
        turns.map(|(start, end)| start..end).filter(|turn| last(ledger, turn).is_some()).collect();
    let closing = worked.pop_if(|_| events.end == ledger.events().len());
    // An earlier turn that was cut short is usually the user changing course. One that was all refused did nothing.
    let is_refused = |turn: &Range<usize>| {
        let mut calls = turn.clone().filter_map(|at| ledger.call(at)).peekable();
        calls.peek().is_some() && calls.all(|call| call.status == Status::Refused)
    };
    worked.into_iter().filter(is_refused).chain(closing).filter_map(|turn| stop(ledger, &turn)).collect()
}

/// The last thing that the main agent said or did in `turn`.
fn last(ledger: &Ledger, turn: &Range<usize>) -> Option<usize> {
    let matters = |what: &What| {
        matches!(what, What::Call(_) | What::Stopped(_) | What::Reply { voice: Voice::Reply | Voice::Mixed, .. })
    };
    turn.clone().rfind(|&at| ledger.events()[at].actor == 0 && matters(&ledger.events()[at].what))
}

fn stop(ledger: &Ledger, turn: &Range<usize>) -> Option<Finding> {
    let at = last(ledger, turn)?;
    let evidence = match &ledger.events()[at].what {
        What::Stopped(reason) => Source::Did.says(brief(reason, 120)),
        What::Call(call) if matches!(call.status, Status::Refused | Status::Unfinished | Status::Failed) => {
            Evidence::of(Fact::Call { at })
        }
        What::Call(call) if call.exit() == Exit::Killed => {
            Source::Did.says_of(at, "the command timed out or was stopped")
        }
        _ => return None,
    };
    Some(RULE.finding("the run stopped without a closing reply".to_owned(), None, vec![evidence]))
}
