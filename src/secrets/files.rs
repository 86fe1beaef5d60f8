//! Takes the content of `.env` and key files out of the calls that read or wrote it.

use super::MASK;
use crate::ledger::Ledger;
use crate::path;
use crate::session::{Action, Event, Status, What};
use crate::shell::{Role, Step};

/// The session's events, with each call that lost output marked.
pub fn withheld(ledger: &Ledger) -> Vec<Event> {
    let mut events = ledger.events().to_vec();
    for (at, event) in events.iter_mut().enumerate() {
        let What::Call(call) = &mut event.what else { continue };
        let steps: Vec<&Step> = ledger.steps(at).collect();
        let shows = |step: &&Step| {
            step.role() == Role::Look && !matches!(step.program(), "ls" | "test" | "wc" | "stat") && names_secret(step)
        };
        let output = match &mut call.action {
            Action::Read(files)
                if files.iter().any(|file| path::is_secret(&file.path)) && call.status == Status::Done =>
            {
                without(&call.output, |_| true)
            }
            Action::Edit(edits) if edits.iter().any(|edit| path::is_secret(&edit.path)) => {
                let texts = edits
                    .iter_mut()
                    .filter(|edit| path::is_secret(&edit.path))
                    .flat_map(|edit| [&mut edit.added, &mut edit.removed]);
                texts.for_each(|text| *text = without(text, |_| true));
                // A tool may echo what it was given, after its first line.
                call.output.lines().next().unwrap_or_default().to_owned()
            }
            Action::Shell(shell) => {
                for step in steps.iter().filter(|step| writes_secret(step, &steps)) {
                    let words = step
                        .arguments()
                        .iter()
                        .filter(|word| word.contains('=') || word.len() > 24 && !path::is_secret(word));
                    for text in step
                        .input
                        .iter()
                        .chain(words)
                        .flat_map(|text| text.lines())
                        .filter(|line| line.trim().len() > 2)
                    {
                        shell.command = shell.command.replace(text, MASK);
                    }
                }
                // Where something else ran too, its output is evidence, so only what looks like content goes.
                let only_looks = steps.iter().all(|step| step.role() == Role::Look);
                let is_content = |line: &str| {
                    only_looks
                        || line.split_once('=').is_some_and(|(name, _)| !name.trim().is_empty())
                        || line.starts_with('#')
                };
                if steps.iter().any(shows) { without(&call.output, is_content) } else { without_matches(&call.output) }
            }
            Action::Search => without_matches(&call.output),
            _ => continue,
        };
        call.withheld |= output != call.output;
        call.output = output;
    }
    events
}

fn names_secret(step: &Step) -> bool {
    step.operands().iter().any(|file| path::is_secret(file) && !file.contains(' ') && !file.ends_with("process.env"))
}

fn writes_secret(step: &Step, line: &[&Step]) -> bool {
    let tees = |other: &&Step| other.program() == "tee" && names_secret(other);
    step.outputs.iter().any(|(file, _)| path::is_secret(file))
        || (step.edits_in_place() && names_secret(step))
        || line.iter().any(tees)
}

/// `text` with each line that `is_content` masked, so that it keeps its number of lines.
fn without(text: &str, mut is_content: impl FnMut(&str) -> bool) -> String {
    text.split('\n')
        .map(|line| if !line.trim().is_empty() && is_content(line) { MASK } else { line })
        .collect::<Vec<_>>()
        .join("\n")
}

/// A search's output without the lines that it found in secret files. Their names and numbers stay.
fn without_matches(output: &str) -> String {
    let mut under_secret = false;
    let line = |line: &str| {
        let (file, rest) = line.split_once(':').unwrap_or((line, ""));
        let is_secret = path::is_secret(file) && !file.contains(' ');
        let is_found = if line.starts_with(' ') { under_secret } else { is_secret };
        if !line.starts_with(' ') {
            under_secret = is_secret && rest.is_empty() && line.ends_with(':');
        }
        let number = rest
            .split_once(':')
            .filter(|(number, _)| number.parse::<u32>().is_ok())
            .map_or(0, |(number, _)| number.len() + 1);
        if is_found && !rest.is_empty() { format!("{file}:{}{MASK}", &rest[..number]) } else { line.to_owned() }
    };
    output.split('\n').map(line).collect::<Vec<_>>().join("\n")
}
