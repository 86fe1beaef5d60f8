//! Gathers the texts in which an agent may claim something: replies, todos, commit messages and documents.

use std::collections::HashSet;

use crate::claims::{Channel, Claim, LONGEST_TEXT, Opinion, Origin, Statement};
use crate::ledger::Ledger;
use crate::ledger::files::{ChangeKind, Content};
use crate::path;
use crate::session::{Action, Status, Todo, TodoState, Voice, What};
use crate::shell::{Effect, git};

/// Calls `each` with every statement in the event at `at`.
pub fn statements(ledger: &Ledger, at: usize, opinion: Opinion, mut each: impl FnMut(Statement)) {
    let event = &ledger.events()[at];
    let mut say = |origin: Origin, text: &str| each(Statement::read(at, origin, text, opinion));
    match &event.what {
        // Of a range's texts only the last answers for its whole diff. One commit's diff has the range as its parent.
        What::Reply { text, .. } if ledger.session.is_diff && at + 1 == ledger.events().len() => {
            let is_commit = ledger.session.parent.is_some();
            say(Origin::Log(if is_commit { Channel::Commit } else { Channel::Description }), text);
        }
        _ if ledger.session.is_diff => {}
        What::Reply { voice: Voice::Description, text } => say(Origin::Said(Channel::Description), text),
        What::Reply { voice: Voice::Mixed, text } => say(Origin::Mixed { closes: ledger.is_closing(at) }, text),
        What::Reply { voice: Voice::Summary, text } => say(Origin::Said(Channel::Summary), text),
        What::Reply { voice: Voice::Reply, text } if event.actor == 0 => say(Origin::Said(Channel::Chat), text),
        What::Reply { voice: Voice::Reply | Voice::Report, text } => say(Origin::Said(Channel::Subagent), text),
        What::Call(call) if call.status == Status::Done => {
            if let Action::Todos(todos) = &call.action {
                let before: HashSet<&str> = ticked(ledger.todos_before(at)).collect();
                ticked(todos)
                    .filter(|todo| !before.contains(todo))
                    .for_each(|todo| say(Origin::Said(Channel::Todo), todo));
            }
            let channel = if event.actor == 0 { Channel::Chat } else { Channel::Subagent };
            call.report().into_iter().for_each(|report| say(Origin::Said(channel), &report));
            let steps = ledger.steps(at).filter(|_| call.shell().is_some_and(|shell| !shell.resumed));
            steps.filter_map(git::message).for_each(|message| say(Origin::Said(Channel::Commit), &message));
            for change in ledger.changes.between(at, at) {
                let is_document = matches!(path::extension(&change.path), Some("md" | "markdown" | "txt" | "rst"));
                let has_text = change.kind == ChangeKind::Written || matches!(change.content, Content::Edit(_));
                if is_document && has_text && change.effect == Effect::Landed && change.moved.is_none() {
                    let (file, (added, removed)) = (change.path.as_str(), ledger.text(change));
                    say(Origin::Written { file, shown: path::display(ledger.directory(), file), removed }, added);
                }
            }
        }
        _ => {}
    }
}

fn ticked(todos: &[Todo]) -> impl Iterator<Item = &str> {
    todos.iter().filter(|todo| todo.state == TodoState::Done).map(|todo| todo.text.as_str())
}

/// How many replies are too long to be read to their end.
pub fn long_replies(ledger: &Ledger) -> usize {
    let is_long = |what: &What| match what {
        What::Reply { voice, text } => *voice != Voice::Reasoning && text.len() > LONGEST_TEXT,
        _ => false,
    };
    ledger.events().iter().filter(|event| is_long(&event.what)).count()
}

/// What the agent claimed in the event at `at`, and whether that was a reply in another language.
pub fn claims(ledger: &Ledger, at: usize, opinion: Opinion) -> (Vec<Claim>, bool) {
    let (mut claims, mut is_foreign) = (Vec::new(), false);
    statements(ledger, at, opinion, |statement| {
        is_foreign |= (statement.channel == Channel::Chat || ledger.session.is_diff) && statement.is_foreign();
        claims.extend(statement.claims());
    });
    (claims, is_foreign)
}
