//! Takes the content of `.env` and key files out of a session, by whatever route it came in.

use std::ops::Range;

use super::random::is_random;
use super::{MASK, names, passages};
use crate::ledger::Ledger;
use crate::path;
use crate::session::{Action, Event, Status, What};
use crate::shell::{Role, Step};
use crate::text::head;

/// The session's events, with each call that lost output marked.
pub fn withheld(ledger: &Ledger) -> Vec<Event> {
    let mut events = ledger.events().to_vec();
    for (at, event) in events.iter_mut().enumerate() {
        let call = match &mut event.what {
            What::Call(call) => call,
            What::Prompt(text) | What::Notice(text) | What::Reply { text, .. } => {
                *text = blanked(text, quoted(ledger.events(), at, text));
                continue;
            }
            _ => continue,
        };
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
                shell.command = blanked(&shell.command, passages::quoted(&shell.command));
                match () {
                    () if steps.iter().any(shows) => without(&call.output, is_content),
                    // Any program can print a file: `git show`, `docker exec`, a line of Python.
                    () if passages::names_secret(&shell.command) => without_matches(&without(&call.output, is_setting)),
                    () => without_matches(&call.output),
                }
            }
            Action::Search => without_matches(&call.output),
            Action::External(input) if passages::has_secret_field(input) => {
                *input = blanked(input, passages::content_fields(input));
                without(&call.output, |_| true)
            }
            _ => call.output.clone(),
        };
        let output = blanked(&output, passages::quoted(&output));
        call.withheld |= output != call.output;
        call.output = output;
    }
    events
}

/// The values that are secret because event `at` got them from a secret file or variable.
pub fn revealed(events: &[Event], at: usize) -> Vec<&str> {
    let texts = events[at].texts();
    let mut content: Vec<&str> =
        texts.iter().flat_map(|text| quoted(events, at, text).into_iter().map(|span| &text[span])).collect();
    match events[at].call().map(|call| &call.action) {
        Some(Action::Shell(shell)) if prints_a_secret(&shell.command) => return texts[0].lines().take(1).collect(),
        Some(Action::Shell(shell)) if passages::names_secret(head(&shell.command, 300)) => content.push(texts[0]),
        Some(Action::Read(files)) if files.iter().any(|file| path::is_secret(&file.path)) => content.push(texts[0]),
        Some(Action::External(input)) if passages::has_secret_field(input) => content.extend([texts[0], input]),
        Some(Action::Edit(edits)) => {
            let secret = edits.iter().filter(|edit| path::is_secret(&edit.path));
            content.extend(secret.flat_map(|edit| [&*edit.added, &*edit.removed]));
        }
        _ => {}
    }
    let lines = content.into_iter().flat_map(str::lines).flat_map(|line| line.split("\\n"));
    let quotes = ['"', '\'', '\\'];
    let values =
        lines.filter_map(|line| line.split_once('=')?.1.trim().trim_start_matches(quotes).split(quotes).next());
    values.filter(|value| value.len() >= 12 && is_random(value) && !value.contains([' ', '/'])).collect()
}

fn prints_a_secret(command: &str) -> bool {
    let words = head(command, 300).split([' ', '"', '$', '{', '}']).filter(|word| !word.is_empty());
    matches!(
        words.collect::<Vec<_>>()[..],
        ["printenv" | "echo", name] if !name.contains(char::is_lowercase) && names::names_a_secret(name, true)
    )
}

/// The parts of `text`, a text of event `at`, that quote a secret file.
fn quoted(events: &[Event], at: usize, text: &str) -> Vec<Range<usize>> {
    match (&events[at].what, events[..at].last().map(|before| &before.what)) {
        (What::Notice(_), Some(What::Notice(before))) => passages::attached(text, Some(before)),
        (What::Notice(_), _) => passages::attached(text, None),
        _ => passages::quoted(text),
    }
}

/// Whether `line` is `NAME=value`.
fn is_setting(line: &str) -> bool {
    let name = line.split_once('=').map_or("", |(name, _)| name.trim_start().trim_start_matches("export "));
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

fn blanked(text: &str, spans: Vec<Range<usize>>) -> String {
    let (mut kept, mut done) = (String::new(), 0);
    for span in spans {
        kept.extend([&text[done..span.start], MASK]);
        done = span.end;
    }
    kept + &text[done..]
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
    blanked(text, passages::lines(text).filter(|span| is_content(&text[span.clone()])).collect())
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
