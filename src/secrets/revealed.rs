//! What is secret because of where a session got it: from a secret file, or from a variable.

use super::{files, names, passages};
use crate::path;
use crate::session::{Action, Event};
use crate::text::{head, holds_any};

/// A shorter value, such as `1` or `dev`, tells nothing, and is what commands set all the time.
const SHORTEST: usize = 4;
const SWITCHES: &[&str] = &["true", "false", "test", "development", "production"];

/// Each name and value that event `at` reads from a secret file, or writes to one.
pub fn settings(events: &[Event], at: usize) -> Vec<(&str, &str)> {
    let texts = events[at].texts();
    let mut content: Vec<&str> =
        texts.iter().flat_map(|text| files::quoted(events, at, text).into_iter().map(|span| &text[span])).collect();
    let mut typed = None;
    match events[at].call().map(|call| &call.action) {
        Some(Action::Shell(shell)) if passages::names_secret(head(&shell.command, 300)) => {
            content.push(texts[0]);
            typed = Some(&*shell.command).filter(|command| holds_any(command, &[">", "tee ", "sed "]));
        }
        Some(Action::Read(files)) if files.iter().any(|file| path::is_secret(&file.path)) => content.push(texts[0]),
        Some(Action::External(input)) if passages::has_secret_field(input) => content.extend([texts[0], input]),
        Some(Action::Edit(edits)) => {
            let secret = edits.iter().filter(|edit| path::is_secret(&edit.path));
            content.extend(secret.flat_map(|edit| [&*edit.added, &*edit.removed]));
        }
        _ => {}
    }
    // A command has several settings on a line, and `sed` has them between slashes or bars.
    let typed = typed.into_iter().flat_map(|command| {
        let is_sed = command.contains("sed ");
        command.split(move |c: char| c.is_whitespace() || "|;&>".contains(c) || (is_sed && c == '/'))
    });
    let lines = content.into_iter().flat_map(str::lines).chain(typed).flat_map(|line| line.split("\\n"));
    lines.filter_map(setting).collect()
}

fn setting(line: &str) -> Option<(&str, &str)> {
    let (before, rest) = line.split_once('=')?;
    let name = before.trim_end().rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    let quotes = ['"', '\'', '\\'];
    let value = rest.trim().trim_start_matches(quotes).split(quotes).next()?.split(" #").next()?.trim_end();
    Some((name, value))
}

/// Whether a setting is worth masking where it appears again. Code gives values to names too, but seldom in capitals.
pub fn is_telling((name, value): &(&str, &str)) -> bool {
    let is_variable = !name.is_empty() && !name.contains(char::is_lowercase);
    is_variable && value.len() >= SHORTEST && !SWITCHES.contains(value) && !names::is_stand_in(value)
}

/// What `event` printed, if it only shows a variable that has the name of a secret.
pub fn variable(event: &Event) -> Option<&str> {
    let call = event.call()?;
    let words = head(&call.shell()?.command, 300).split([' ', '"', '$', '{', '}']).filter(|word| !word.is_empty());
    let shows_one = matches!(
        words.take(3).collect::<Vec<_>>()[..],
        ["printenv" | "echo", name] if !name.contains(char::is_lowercase) && names::names_a_secret(name, true)
    );
    call.output.lines().next().filter(|_| shows_one)
}
