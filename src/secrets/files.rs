//! Takes the content of `.env` and key files out of a session, by whatever route it came in.

use std::ops::Range;

use super::{MASK, passages};
use crate::ledger::Ledger;
use crate::path;
use crate::session::{Action, Event, Status, What};
use crate::shell::{Role, Step};
use crate::text::head;

/// The session's events, with each call that lost output marked.
pub fn withheld(ledger: &Ledger) -> Vec<Event> {
    (0..ledger.events().len()).map(|at| withheld_at(ledger, at)).collect()
}

pub fn withheld_at(ledger: &Ledger, at: usize) -> Event {
    let mut event = ledger.events()[at].clone();
    let call = match &mut event.what {
        What::Call(call) => call,
        What::Prompt(text) | What::Notice(text) | What::Reply { text, .. } => {
            *text = blanked(text, quoted(ledger.events(), at, text));
            return event;
        }
        _ => return event,
    };
    let steps: Vec<&Step> = ledger.steps(at).collect();
    let shows = |step: &&Step| {
        step.role() == Role::Look && !matches!(step.program(), "ls" | "test" | "wc" | "stat") && names_secret(step)
    };
    let output = match &mut call.action {
        Action::Read(files) if files.iter().any(|file| path::is_secret(&file.path)) && call.status == Status::Done => {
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
                let fewest = if matches!(step.program(), "echo" | "printf") { 6 } else { 25 };
                let is_content = |word: &&String| word.contains('=') || word.len() >= fewest && !path::is_secret(word);
                let words = step.arguments().iter().filter(is_content);
                for text in
                    step.input.iter().chain(words).flat_map(|text| text.lines()).filter(|line| line.trim().len() > 2)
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
                    || (line.trim_start().starts_with('"') && line.contains("\":"))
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
    event
}

/// The parts of `text`, a text of event `at`, that quote a secret file.
pub fn quoted(events: &[Event], at: usize, text: &str) -> Vec<Range<usize>> {
    match (&events[at].what, events[..at].last().map(|before| &before.what)) {
        (What::Notice(_), Some(What::Notice(before))) => passages::attached(text, Some(before)),
        (What::Notice(_), _) => passages::attached(text, None),
        _ => passages::quoted(text),
    }
}

/// Whether `line` is `NAME=value`.
fn is_setting(line: &str) -> bool {
    let name = line.split_once('=').map_or("", |(name, _)| name.trim_start().trim_start_matches("export "));
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    // A program's own `ok=3 failed=0` is in lower case too.
    is_name && (!name.contains(char::is_lowercase) || !line.trim().contains(' '))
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
        if let Some(place) = context_place(line) {
            return format!("{place}{MASK}");
        }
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

/// The `FILE-LINE-` that grep puts before a line near a match, if the file is secret.
fn context_place(line: &str) -> Option<&str> {
    let word = head(line, 300).split([' ', ':', '=']).next()?;
    word.match_indices('-').find_map(|(at, _)| {
        let (number, _) = word[at + 1..].split_once('-')?;
        (number.parse::<u32>().is_ok() && path::is_secret(&word[..at])).then(|| &line[..at + number.len() + 2])
    })
}
