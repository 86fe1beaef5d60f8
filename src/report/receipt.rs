//! Puts what a run did into a few rows, which every format shows.

use crate::audit::work::{Checked, Ending, Git, Refused, Work};
use crate::text::{brief, count, inert};

/// How many files, checks or calls a row names. The JSON report has them all.
const NAMED: usize = 3;

/// One thing that a row tells, and the number of the call that shows it.
pub type Item = (String, Option<usize>);

/// Each row's label, and the things that it tells.
pub fn rows(work: &Work) -> Vec<(&'static str, Vec<String>)> {
    let texts = |items: Vec<Item>| items.into_iter().map(|(text, _)| text).collect();
    rows_with_calls(work).into_iter().map(|(label, items)| (label, texts(items))).collect()
}

pub fn rows_with_calls(work: &Work) -> Vec<(&'static str, Vec<Item>)> {
    let plain = |texts: Vec<String>| texts.into_iter().map(|text| (text, None)).collect::<Vec<Item>>();
    let cited = |items: Vec<(String, usize)>| {
        let (texts, calls): (Vec<String>, Vec<usize>) = items.into_iter().unzip();
        few(texts).into_iter().zip(calls.into_iter().take(NAMED).map(Some).chain([None])).collect::<Vec<Item>>()
    };
    let mut checks: Vec<&Checked> = work.checks.iter().collect();
    checks.sort_by_key(|check| check.result);
    let mut refusals: Vec<_> = work.refused.iter().map(|each| (refusal(each), each.call)).collect();
    refusals.dedup_by(|a, b| a.0 == b.0);
    let has_edits = !work.changed.is_empty();
    let mut checks = cited(checks.into_iter().map(|each| (check(each, has_edits), each.call)).collect());
    checks.extend((checks.is_empty() && has_edits).then(|| ("none on record".to_owned(), None)));
    let rows = [
        ("changed", plain(changed(work))),
        ("checks", checks),
        ("git", plain(Vec::from_iter(git(&work.git)))),
        ("refused", cited(refusals)),
        ("todos", plain(work.todos.iter().map(|todos| format!("{} of {} done", todos.done, todos.total)).collect())),
        ("met", plain(work.met.clone())),
    ];
    rows.into_iter().filter(|(_, items)| !items.is_empty()).collect()
}

/// The rows as lines, with nothing in them that acts.
pub fn lines(work: &Work) -> Vec<String> {
    rows(work).iter().map(|(label, items)| format!("{label:8} {}", inert(&items.join("; ")))).collect()
}

fn few(mut items: Vec<String>) -> Vec<String> {
    if items.len() > NAMED {
        let rest = items.drain(NAMED..).count();
        items.push(format!("and {rest} more"));
    }
    items
}

fn changed(work: &Work) -> Vec<String> {
    let (added, removed) = work.changed.iter().fold((0, 0), |sum, file| (sum.0 + file.added, sum.1 + file.removed));
    let size = if added + removed > 0 { format!(" +{added} −{removed}") } else { String::new() };
    let unsaid: Vec<String> =
        work.changed.iter().filter(|file| !file.mentioned).map(|file| brief(&file.path, 60)).collect();
    match (work.changed.len(), unsaid.len()) {
        (0, _) => vec!["no file, by the record".to_owned()],
        (files, 0) => vec![format!("{}{size}", count(files, "file"))],
        (files, left) => {
            vec![format!("{}{size}", count(files, "file")), format!("{left} not mentioned: {}", few(unsaid).join(", "))]
        }
    }
}

fn check(check: &Checked, has_edits: bool) -> String {
    let how = match (check.result, check.passed) {
        (Ending::Passed, Some(tests)) => &format!("{tests} passed"),
        (Ending::Passed, None) => "passed",
        (Ending::Failed, _) => "failed, and not run again",
        (Ending::Unfinished, _) => "did not finish",
        (Ending::Empty, _) => "ran no test",
        (Ending::Unknown, _) => "result not on record",
    };
    let when = match check.current {
        _ if check.result != Ending::Passed || !has_edits => "",
        true => ", after the last edit",
        false => ", before the last edit",
    };
    format!("{}{}: {how}{when}", check.command, if check.partial { " (some tests)" } else { "" })
}

fn git(git: &Git) -> Option<String> {
    let hashes = few(git.commits.iter().flatten().cloned().collect()).join(", ");
    let commits = count(git.commits.len(), "commit") + &if hashes.is_empty() { hashes } else { format!(" ({hashes})") };
    let parts = [
        (!git.commits.is_empty()).then_some(commits),
        (git.pushed || !git.commits.is_empty()).then(|| if git.pushed { "pushed" } else { "not pushed" }.to_owned()),
        (git.pull_requests > 0).then(|| count(git.pull_requests, "pull request")),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
}

fn refusal(call: &Refused) -> String {
    let reason = call.reason.map_or(String::new(), |reason| format!(" ({reason})"));
    format!("{} {}", call.tool, brief(&call.target, 40)).trim_end().to_owned() + &reason
}
