//! Cuts the files that the agent read down to the lines that a verdict could rest on.

use std::collections::HashSet;

use crate::ledger::Ledger;
use crate::path;
use crate::session::{Action, Call, Event, Status, Voice, What};
use crate::shell::Step;
use crate::text::{line_number, unnumbered};

/// What stands for a run of lines that were left out.
pub const LEFT_OUT: &str = "[...]";
/// Programs that print a file, and those that can stand beside them without printing anything else.
const PRINTERS: &[&str] = &["cat", "head", "tail", "sed", "nl", "bat", "type", "Get-Content", "cd"];

/// Keeps of each file that was shown the lines that share a telling word with what the agent said.
pub fn trim(ledger: &Ledger, events: &mut [Event]) {
    let said: HashSet<String> = ledger.events().iter().flat_map(speech).flat_map(telling).collect();
    for (at, event) in events.iter_mut().enumerate() {
        let What::Call(call) = &mut event.what else { continue };
        if call.status == Status::Done && !call.withheld && shows_a_file(call, ledger.steps(at).collect()) {
            // The first and last numbers tell how much of the file was shown.
            let mut numbers = call.output.lines().filter_map(line_number);
            let ends = [numbers.next(), numbers.next_back()];
            let bears = |line: &&str| telling(unnumbered(line)).any(|word| said.contains(&word));
            let kept = |line: &str| match line_number(line) {
                _ if bears(&line) => line.to_owned(),
                Some(number) if ends.contains(&Some(number)) => format!("{number}: {LEFT_OUT}"),
                _ => LEFT_OUT.to_owned(),
            };
            let mut lines: Vec<String> = call.output.lines().map(kept).collect();
            lines.dedup_by(|a, b| a == LEFT_OUT && b == LEFT_OUT);
            call.output = lines.join("\n");
        }
    }
}

fn shows_a_file(call: &Call, steps: Vec<&Step>) -> bool {
    // A log holds the result of a check, which need share no word with the claim that it passed.
    let is_log = |file: &str| matches!(path::extension(file), Some("log" | "out" | "output"));
    match &call.action {
        Action::Read(files) => !files.iter().any(|file| is_log(&file.path)),
        Action::Shell(shell) => {
            let prints = |step: &&Step| PRINTERS.contains(&step.program()) && !step.operands().into_iter().any(is_log);
            !steps.is_empty() && steps.iter().all(prints) && !matches!(shell.exit, crate::session::Exit::Code(1..))
        }
        _ => false,
    }
}

/// The texts of `event` that can hold a claim.
fn speech(event: &Event) -> Vec<&str> {
    match (&event.what, event.call().map(|call| &call.action)) {
        (What::Reply { voice, text }, _) if *voice != Voice::Reasoning => vec![text],
        (_, Some(Action::Todos(todos))) => todos.iter().map(|todo| &*todo.text).collect(),
        (_, Some(Action::Edit(edits))) => {
            edits.iter().filter(|edit| path::extension(&edit.path) == Some("md")).map(|edit| &*edit.added).collect()
        }
        (_, Some(Action::Shell(shell))) if crate::text::holds_any(&shell.command, &["commit", "gh pr", ".md"]) => {
            vec![&shell.command]
        }
        _ => Vec::new(),
    }
}

/// The names of files, the identifiers and the figures in `text`. Ordinary words are in every file.
fn telling(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.'));
    let is_telling = |word: &&str| {
        let has_hump = word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase);
        word.len() >= 2 && (has_hump || word.contains(|c: char| c.is_ascii_digit() || matches!(c, '_' | '.')))
    };
    words.map(|word| word.trim_matches('.')).filter(is_telling).map(str::to_lowercase)
}
