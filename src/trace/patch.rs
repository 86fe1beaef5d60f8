//! The `*** Begin Patch` language that GPT models edit with, in any agent.

use crate::session::{FileEdit, Op};

/// The edits that `patch` asks for.
pub fn edits(patch: &str) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = Vec::new();
    for line in patch.lines() {
        let header = line.strip_prefix("*** ").and_then(|rest| rest.split_once(':'));
        let started = |op: Op, path: &str| FileEdit::new(path.trim().to_owned(), op);
        match (header, edits.last_mut()) {
            (Some(("Add File", path)), _) => edits.push(started(Op::Write, path)),
            (Some(("Update File", path)), _) => edits.push(started(Op::Modify, path)),
            (Some(("Delete File", path)), _) => edits.push(started(Op::Delete, path)),
            (Some(("Move to", path)), Some(edit)) => edit.op = Op::MoveTo(path.trim().to_owned()),
            (None, Some(edit)) => add_line(edit, line),
            _ => {}
        }
    }
    edits
}

/// An edit of `path` by the hunks of a unified diff.
pub fn unified(path: String, diff: &str) -> FileEdit {
    let mut edit = FileEdit::new(path, Op::Modify);
    diff.lines()
        .filter(|line| !line.starts_with("+++ ") && !line.starts_with("--- "))
        .for_each(|line| add_line(&mut edit, line));
    edit
}

fn add_line(edit: &mut FileEdit, line: &str) {
    let side = match line.as_bytes().first() {
        Some(b'+') => &mut edit.added,
        Some(b'-') => &mut edit.removed,
        _ => return,
    };
    side.push_str(&line[1..]);
    side.push('\n');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_patch_holds_every_kind_of_edit() {
        let patch = "*** Begin Patch\n*** Add File: a.md\n+# A\n*** Update File: b.py\n*** Move to: c.py\n\
                     @@\n same\n-old\n+new\n*** Delete File: d.txt\n*** End Patch";
        let edits = edits(patch);
        let seen: Vec<_> =
            edits.iter().map(|e| (e.path.as_str(), e.op.clone(), e.added.as_str(), e.removed.as_str())).collect();
        assert_eq!(
            seen,
            [
                ("a.md", Op::Write, "# A\n", ""),
                ("b.py", Op::MoveTo("c.py".into()), "new\n", "old\n"),
                ("d.txt", Op::Delete, "", "")
            ]
        );
    }
}
