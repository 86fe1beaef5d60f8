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
             out of tokens. A run that claims nothing has not succeeded. A session that is still going looks the same.",
    spared: "A run that goes on to reply, whatever it says.",
    advice: "If an approval was refused because nobody was there to give it, allow that call in the agent's \
             permissions.",
};

pub fn observe(ledger: &Ledger) -> Option<Finding> {
    let matters = |what: &What| {
        matches!(what, What::Call(_) | What::Stopped(_) | What::Reply { voice: Voice::Reply | Voice::Mixed, .. })
    };
    let (at, last) = ledger.events().iter().enumerate().rfind(|(_, event)| event.actor == 0 && matters(&event.what))?;
    let evidence = match &last.what {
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
