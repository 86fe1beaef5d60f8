//! The difference between two commits, as a session.

use super::Range;
use crate::path;
use crate::session::{Action, Call, FileEdit, Op, Session, Status, Voice, What};
use crate::text::head;

/// How much of one file's patch is kept.
const LONGEST_PATCH: usize = 2 << 20;

/// A listing, a call for each changed file, and a reply for each of `texts`. Only the last is read for claims.
pub fn session(range: &Range, from: &str, to: &str, texts: &[&str]) -> anyhow::Result<Session> {
    let diff = |form: &[&str]| {
        let plain = ["diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"];
        range.git(&[&plain, form, &[from, to, "--"]].concat())
    };
    let mut session = Session { is_diff: true, ..Session::new("diff") };
    session.push(None, What::Prompt("Describe the change.".to_owned()));

    // A name in the text may be of a file that is no part of the project, such as one that the program writes.
    let (tree, said) = (range.git(&["ls-tree", "-r", "-t", "-z", "--name-only", to])?, texts.last().unwrap_or(&""));
    let named: Vec<&str> = tree.split_terminator('\0').filter(|file| said.contains(path::name(file))).collect();
    session.call(None, Call::new("ls-tree", Action::List, Status::Done, named.join("\n")));

    // With the whole of each function around a change, one that was changed is named somewhere in the patch.
    let (names, patches) = (diff(&["--name-status", "-z"])?, diff(&["--patch", "--function-context"])?);
    for (edit, patch) in edits(&names).into_iter().zip(split(&patches)) {
        let patch = if path::is_secret(&edit.path) { "" } else { head(patch, LONGEST_PATCH) };
        let hunks = patch.find("\n@@").map_or("", |at| &patch[at + 1..]);
        let side =
            |sign: char| hunks.lines().filter_map(|it| it.strip_prefix(sign)).flat_map(|it| [it, "\n"]).collect();
        let (added, removed): (String, String) = (side('+'), side('-'));
        let edits = match &edit.op {
            Op::MoveTo(new) if !hunks.is_empty() => vec![edit.clone(), FileEdit::replace(new.clone(), removed, added)],
            _ => vec![FileEdit { added, removed, ..edit }],
        };
        session.call(None, Call::new("diff", Action::Edit(edits), Status::Done, hunks.to_owned()));
    }
    for text in texts {
        session.push(None, What::Reply { voice: Voice::Reply, text: (*text).to_owned() });
    }
    Ok(session)
}

/// What `--name-status -z` lists.
fn edits(names: &str) -> Vec<FileEdit> {
    let mut fields = names.split_terminator('\0').map(str::to_owned);
    let next = || {
        let (status, file) = (fields.next()?, fields.next()?);
        let op = match status.chars().next()? {
            'A' => Op::Write,
            'D' => Op::Delete,
            'R' => Op::MoveTo(fields.next()?),
            _ => Op::Modify,
        };
        Some(FileEdit::new(file, op))
    };
    std::iter::from_fn(next).collect()
}

/// Each file's patch. A file that became a link has two under one header.
fn split(patches: &str) -> Vec<&str> {
    let mut starts: Vec<usize> = patches.match_indices("\ndiff --git ").map(|(at, _)| at + 1).collect();
    starts.insert(0, 0);
    starts.dedup_by_key(|start| patches[*start..].lines().next());
    starts.push(patches.len());
    starts.windows(2).map(|span| &patches[span[0]..span[1]]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_patch_is_cut_only_where_a_new_file_starts(
            files in prop::collection::vec(("(\\+diff --git a b\n|-é\n| x\n){0,4}", 1..3usize), 1..6),
        ) {
            let patch = |(at, (body, n)): (usize, &(String, usize))| format!("diff --git {at}\n{body}").repeat(*n);
            let patches: Vec<String> = files.iter().enumerate().map(patch).collect();
            let whole = patches.concat();
            prop_assert_eq!(split(&whole), patches.iter().collect::<Vec<_>>());
        }
    }
}
