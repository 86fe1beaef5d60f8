//! A session's events as a reader follows them.

use crate::ledger::Ledger;
use crate::secrets::{self, Secrets};
use crate::session::{Action, Call, Event, Exit, FileEdit, Gap, Op, Status, TodoState, Voice, What};
use crate::text::{brief, head, tail};

/// Longer input and output is shown by its two ends.
const LONGEST: usize = 12 << 10;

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
    pub is_subagent: bool,
    /// Its texts, each with what it is: "said", "text", "output", "added" or "removed".
    pub pieces: Vec<(&'static str, String)>,
}

pub fn of(ledger: &Ledger, secrets: &Secrets) -> Vec<Step> {
    let steps = secrets::withheld(ledger).into_iter().enumerate().filter_map(|(at, event)| step(ledger, at, &event));
    let mask = |mut step: Step| {
        for text in step.pieces.iter_mut().map(|(_, text)| text).chain([&mut step.title, &mut step.label]) {
            *text = secrets.mask(text).into_owned();
        }
        step.pieces.iter_mut().filter(|(kind, text)| *kind != "said" && text.len() > LONGEST).for_each(|(_, text)| {
            *text = format!(
                "{}\n[… {} bytes left out …]\n{}",
                head(text, LONGEST / 2),
                text.len() - LONGEST,
                tail(text, LONGEST / 2)
            );
        });
        step.pieces.retain(|(_, text)| !text.trim().is_empty());
        step
    };
    steps.map(mask).collect()
}

fn step(ledger: &Ledger, at: usize, event: &Event) -> Option<Step> {
    let speaker = ledger.persona(at).unwrap_or(if event.actor > 0 { "subagent" } else { "agent" });
    let (kind, label, title, pieces) = match &event.what {
        What::Prompt(text) if !text.is_empty() => {
            ("prompt", if event.actor > 0 { "task" } else { "user" }, String::new(), vec![("text", text.clone())])
        }
        What::Reply { voice: Voice::Reasoning, .. } => return None,
        What::Reply { voice, text } => (
            "reply",
            if *voice == Voice::Summary { "summary" } else { speaker },
            String::new(),
            vec![("said", text.clone())],
        ),
        What::Call(call) => ("call", call.tool.as_str(), call.title(ledger.directory()), pieces(call)),
        What::Own(text) => ("prompt", "sayso", String::new(), vec![("text", text.clone())]),
        What::Stopped(reason) => ("aside", "stopped", brief(reason, 200), Vec::new()),
        What::Gap(Gap::Damage { line }) => {
            ("aside", "gap", format!("line {line} of the record is damaged"), Vec::new())
        }
        What::Gap(_) => ("aside", "gap", "some of the work is not in the record".to_owned(), Vec::new()),
        _ => return None,
    };
    let call = event.call();
    Some(Step {
        at,
        kind,
        label: label.to_owned(),
        title,
        time: event.time,
        call: call.map(|call| call.number),
        trouble: call.and_then(trouble),
        is_subagent: event.actor > 0,
        pieces,
    })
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

fn pieces(call: &Call) -> Vec<(&'static str, String)> {
    let input = match &call.action {
        Action::Edit(edits) => edits.iter().flat_map(diff).collect(),
        Action::Shell(shell) => vec![("said", format!("$ {}", shell.command))],
        Action::Todos(todos) => {
            let mark = |state: TodoState| {
                if state == TodoState::Done {
                    'x'
                } else if state == TodoState::Open {
                    ' '
                } else {
                    '-'
                }
            };
            return vec![(
                "said",
                todos.iter().map(|todo| format!("[{}] {}\n", mark(todo.state), todo.text)).collect(),
            )];
        }
        Action::Delegate { prompt: text, .. } | Action::External(text) => vec![("text", text.clone())],
        _ => Vec::new(),
    };
    input.into_iter().chain([("output", call.output.clone())]).collect()
}

fn diff(edit: &FileEdit) -> Vec<(&'static str, String)> {
    if edit.op == Op::Write {
        return vec![("added", edit.added.clone())];
    }
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_millis(200))
        .diff_lines(&edit.removed, &edit.added);
    let mut pieces: Vec<(&str, String)> = Vec::new();
    for change in diff.iter_all_changes() {
        let kind = match change.tag() {
            similar::ChangeTag::Equal => "text",
            similar::ChangeTag::Delete => "removed",
            similar::ChangeTag::Insert => "added",
        };
        match pieces.last_mut().filter(|(last, _)| *last == kind) {
            Some((_, text)) => *text += change.value(),
            None => pieces.push((kind, change.value().to_owned())),
        }
    }
    pieces
}
