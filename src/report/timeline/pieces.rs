//! The texts of a step: what was said, or what a call was given and what it gave back.

use crate::diff::Diff;
use crate::path;
use crate::report::excerpt;
use crate::session::{Action, Call, FileEdit, Op, TodoState};

/// Stands between the old and the new name of a file.
const MOVED: &str = " → ";
const DELETED: &str = " (deleted)";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Markdown.
    Prose,
    Text,
    Command,
    Todos,
    Output,
    /// The name above the changes to a file.
    File,
    Context,
    Added,
    Removed,
    /// Says how much is left out here.
    Gap,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["prose", "text", "command", "todos", "output", "file", "context", "added", "removed", "gap"][self as usize]
    }
}

pub struct Piece {
    pub kind: Kind,
    pub text: String,
}

impl Piece {
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into() }
    }

    /// The names, old and new, of the file whose changes it heads.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let heading = (self.kind == Kind::File).then(|| self.text.trim_end_matches(DELETED));
        heading.into_iter().flat_map(|heading| heading.split(MOVED))
    }

    /// Itself, or its two ends if it is long.
    pub fn shortened(self) -> Vec<Self> {
        let [start, end] = &excerpt::kept(&self.text, std::iter::empty())[..] else { return vec![self] };
        let gap = Self::new(Kind::Gap, excerpt::gap(&self.text[start.end..end.start]));
        vec![Self::new(self.kind, &self.text[start.clone()]), gap, Self::new(self.kind, &self.text[end.clone()])]
    }
}

/// `mask` is given each text whole, since a diff may cut a secret of several lines into pieces.
pub fn of_call(call: &Call, directory: &str, mask: impl Fn(&str) -> String) -> Vec<Piece> {
    let piece = |kind: Kind, text: &str| Piece::new(kind, mask(text));
    let mut pieces = match &call.action {
        Action::Edit(edits) => {
            let file = |edit| [piece(Kind::File, &name(edit, directory))].into_iter().chain(diff(edit, &mask));
            edits.iter().flat_map(file).collect()
        }
        Action::Shell(shell) => vec![piece(Kind::Command, &shell.command)],
        Action::Todos(todos) => {
            let tick = |state: TodoState| match state {
                TodoState::Done => 'x',
                TodoState::Open => ' ',
                TodoState::Cancelled => '-',
            };
            let list: String = todos.iter().map(|todo| format!("[{}] {}\n", tick(todo.state), todo.text)).collect();
            return vec![piece(Kind::Todos, &list)];
        }
        Action::Delegate { prompt: text, .. } | Action::External(text) => vec![piece(Kind::Text, text)],
        _ => Vec::new(),
    };
    pieces.push(piece(Kind::Output, call.output.trim_start_matches(['\r', '\n']).trim_end()));
    pieces
}

/// A file of a review, whose output is git's own hunks.
pub fn of_patch(edits: &[FileEdit], hunks: &str, mask: impl Fn(&str) -> String) -> Vec<Piece> {
    let mut pieces = Vec::from_iter(edits.first().map(|edit| Piece::new(Kind::File, mask(&name(edit, "")))));
    for line in mask(hunks).split_inclusive('\n') {
        match line.split_at_checked(1) {
            Some(("+", rest)) => append(&mut pieces, Kind::Added, rest),
            Some(("-", rest)) => append(&mut pieces, Kind::Removed, rest),
            Some((" ", rest)) => append(&mut pieces, Kind::Context, rest),
            _ => append(&mut pieces, Kind::Gap, line),
        }
    }
    pieces
}

fn name(edit: &FileEdit, directory: &str) -> String {
    let show = |file: &str| path::display(directory, &path::normalise(file)).to_owned();
    match &edit.op {
        Op::MoveTo(new) => format!("{}{MOVED}{}", show(&edit.path), show(new)),
        Op::Delete => show(&edit.path) + DELETED,
        Op::Write | Op::Modify => show(&edit.path),
    }
}

fn diff(edit: &FileEdit, mask: impl Fn(&str) -> String) -> Vec<Piece> {
    if edit.op == Op::Write {
        return vec![Piece::new(Kind::Added, mask(&edit.added))];
    }
    // Without its line break, a last line would differ from itself once another follows it.
    let ended = |text: &str| mask(text) + if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let (removed, added) = (ended(&edit.removed), ended(&edit.added));
    let diff = Diff::of(&removed, &added);
    let mut pieces = Vec::new();
    for change in diff.lines(&diff.ops) {
        let kind = match change.tag() {
            similar::ChangeTag::Equal => Kind::Context,
            similar::ChangeTag::Delete => Kind::Removed,
            similar::ChangeTag::Insert => Kind::Added,
        };
        append(&mut pieces, kind, change.value());
    }
    pieces
}

fn append(pieces: &mut Vec<Piece>, kind: Kind, line: &str) {
    match pieces.last_mut().filter(|last| last.kind == kind) {
        Some(last) => last.text += line,
        None => pieces.push(Piece::new(kind, line)),
    }
}
