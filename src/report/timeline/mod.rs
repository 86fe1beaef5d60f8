//! A session's events as a reader follows them, with their secrets masked.

mod pieces;
mod subagents;

use std::collections::HashSet;

pub use pieces::{Kind, Piece};
use subagents::Subagents;

use super::prose;
use super::view::{Claim, Finding};
use crate::ledger::Ledger;
use crate::secrets::{self, Secrets};
use crate::session::{Action, Call, Exit, Gap, Status, Voice, What};
use crate::text::brief;
use crate::trace::titles;

pub struct Step {
    /// The event.
    pub at: usize,
    /// "prompt", "reply", "call" or "aside".
    pub kind: &'static str,
    /// Who spoke, or the tool.
    pub label: String,
    pub title: String,
    pub time: Option<i64>,
    pub call: Option<usize>,
    /// How a call went wrong.
    pub trouble: Option<String>,
    /// The name of the subagent whose step it is.
    pub subagent: Option<String>,
    /// The event of the call that set that subagent to work, if the record tells.
    pub under: Option<usize>,
    pub pieces: Vec<Piece>,
}

pub fn of(ledger: &Ledger, secrets: &Secrets, claims: &[Claim], findings: &[Finding]) -> Vec<Step> {
    let evidence = claims.iter().flat_map(|it| &it.evidence).chain(findings.iter().flat_map(|it| &it.evidence));
    let cited: HashSet<usize> = evidence.filter_map(|line| line.call).collect();
    let claiming: HashSet<usize> = claims.iter().map(|claim| claim.said.at).collect();
    let subagents = Subagents::of(ledger);
    let finish = |mut step: Step| {
        step.pieces.retain(|piece| !piece.text.is_empty());
        // A history would not fit in memory with all of its output. A step that will be marked stays whole, for the
        // page to cut around the marks. A review gets more claims after this, so all of its steps may be.
        let is_marked = claiming.contains(&step.at) || step.call.is_some_and(|call| cited.contains(&call));
        if !is_marked && step.kind != "reply" && !ledger.session.is_diff {
            step.pieces = step.pieces.into_iter().flat_map(Piece::shortened).collect();
        }
        for piece in step.pieces.iter_mut().filter(|piece| piece.kind == Kind::Prose) {
            piece.text = prose::masked(&piece.text, secrets).into_owned();
        }
        let subagent = subagents.name(step.at).map(|name| brief(&secrets.mask(&name), 60));
        Step { subagent, under: subagents.call(step.at), ..step }
    };
    (0..ledger.events().len()).filter_map(|at| step(ledger, at, secrets)).map(finish).collect()
}

fn step(ledger: &Ledger, at: usize, secrets: &Secrets) -> Option<Step> {
    let (event, is_diff) = (secrets::withheld_at(ledger, at), ledger.session.is_diff);
    let mask = |text: &str| secrets.mask(text).into_owned();
    let said = |kind, label, text: &str| (kind, label, String::new(), vec![Piece::new(Kind::Prose, mask(text))]);
    let gap = |why: &str| ("aside", "gap", why.to_owned(), Vec::new());
    let (kind, label, title, pieces) = match &event.what {
        What::Reply { voice: Voice::Reasoning, .. } => return None,
        What::Reply { text, .. } if is_diff && !text.trim().is_empty() => {
            said("reply", if at + 1 == ledger.events().len() { "description" } else { "commit message" }, text)
        }
        What::Call(call) if is_diff => {
            let Action::Edit(edits) = &call.action else { return None };
            ("call", "diff", call.title(""), pieces::of_patch(edits, &call.output, mask))
        }
        // The rest of a review is only there to make a session of it.
        _ if is_diff => return None,
        What::Prompt(text) if !text.is_empty() => {
            said("prompt", if event.actor > 0 { "task" } else { "user" }, &titles::typed(text))
        }
        What::Own(text) => said("prompt", "sayso", text),
        What::Reply { voice: Voice::Summary, text } => said("reply", "summary", text),
        What::Reply { voice: Voice::Report, text } => said("reply", "subagent", text),
        What::Reply { text, .. } => {
            said("reply", ledger.persona(at).unwrap_or(if event.actor > 0 { "subagent" } else { "agent" }), text)
        }
        What::Call(call) => {
            ("call", &*call.tool, title(call, ledger.directory()), pieces::of_call(call, ledger.directory(), mask))
        }
        What::Stopped(reason) => ("aside", "stopped", reason.clone(), Vec::new()),
        What::Gap(Gap::Damage { line }) => gap(&format!("line {line} of the record is damaged")),
        What::Gap(Gap::Subagent) => gap("the subagent's calls are not in the record"),
        What::Gap(_) => gap("some of the work is not in the record"),
        _ => return None,
    };
    Some(Step {
        at,
        kind,
        label: mask(label),
        title: brief(&mask(&title), 200),
        time: event.time,
        call: event.call().map(|call| call.number),
        trouble: event.call().and_then(trouble),
        subagent: None,
        under: None,
        pieces,
    })
}

fn title(call: &Call, directory: &str) -> String {
    match &call.action {
        _ if call.about.is_empty() => call.title(directory),
        Action::Read(_) => format!("{} in {}", call.about, call.title(directory)),
        Action::Search | Action::List if directory.len() > 1 => match call.about.strip_suffix(directory) {
            Some(rest) => format!("{rest}."),
            None => call.about.replace(&format!("{directory}/"), ""),
        },
        _ => call.about.clone(),
    }
}

pub fn trouble(call: &Call) -> Option<String> {
    Some(match (call.status, &call.action) {
        (Status::Failed, _) => "failed".to_owned(),
        (Status::Refused, _) => "refused".to_owned(),
        (Status::Unfinished, _) => "unfinished".to_owned(),
        (_, Action::Shell(shell)) => match shell.exit {
            Exit::Code(code) if code != 0 => format!("exit {code}"),
            Exit::Killed => "stopped".to_owned(),
            _ => return None,
        },
        _ => return None,
    })
}
