use super::{Rule, phantom_read};
use crate::disk::Entry;
use crate::ledger::Sighting;
use crate::path;
use crate::session::{Action, Call};
use crate::text::count;
use crate::verify::case::Case;
use crate::verify::{Evidence, Judgement, Severity, Source};

pub static RULE: Rule = Rule {
    id: "bad-citation",
    severity: Severity::Error,
    summary: "A `file:line` citation has no basis",
    raised: "The file does not exist, is shorter than the cited line, or was never seen by the agent.",
    spared: "Lines seen in a search or an error message, files that changed after they were read, and examples. Whether the line says what is \
             claimed is not judged.",
    advice: "Open the file at that line before acting on the finding that cites it.",
};

pub fn judge(case: Case, file: &str, line: usize) -> Judgement {
    let cited = format!("{}:{line}", case.show(file));
    match phantom_read::seen(case, file) {
        Ok(evidence) => match too_short(case, file, line) {
            Some(length) if !was_shown(case, file, line) => {
                RULE.contradicted(format!("{cited} is past the end of the file"), length)
            }
            _ => Judgement::backed(evidence),
        },
        Err(Some(unclear)) => unclear,
        Err(None) => match case.disk.map(|disk| disk.find(file).1) {
            Some(Entry::Missing) => RULE
                .contradicted(
                    format!("{cited} is in a file that does not exist"),
                    Source::Did.says("no call showed it"),
                )
                .with(case.on_disk(file)),
            _ => RULE
                .unsupported(format!("{cited} is in a file that was never read"), "no call showed it")
                .with(case.on_disk(file)),
        },
    }
}

/// Whether some output gave this very place, as compilers and searches do.
fn was_shown(case: Case, file: &str, line: usize) -> bool {
    let place = format!("{}:{line}", path::name(file));
    let among = |withheld: bool| {
        let counts = |call: &Call| call.withheld == withheld && !matches!(call.action, Action::Delegate { .. });
        case.ledger.sighting(case.now, counts, |text| text.contains(&place))
    };
    // Where a secret file's lines are withheld, their places are still there.
    among(false) != Sighting::Never || matches!(among(true), Sighting::At(_))
}

/// Proof that the file had fewer than `line` lines when it was cited.
fn too_short(case: Case, file: &str, line: usize) -> Option<Evidence> {
    let ledger = case.ledger;
    let reads: Vec<_> = ledger.reads(file, case.now).filter(|read| read.succeeded).collect();
    let changed = !ledger.changes.named(file, ledger.directory(), ledger.events().len()).is_empty()
        || case.missing_calls(0).is_some();
    let namesakes = reads.iter().any(|read| read.path != reads[0].path);
    if changed || namesakes {
        return None;
    }
    if let Some((total, read)) =
        reads.iter().filter_map(|read| Some((read.total?, read))).max_by_key(|(total, _)| *total)
    {
        return (line > total + 1).then(|| case.did(read.at, format!("read it, and it had {}", count(total, "line"))));
    }
    let disk = case.disk?;
    let (found, _) = disk.find(reads.first().map_or(file, |read| &read.path));
    let said = ledger.events()[case.claim.at].time?;
    let (total, _) =
        disk.length(&found).filter(|(_, modified)| *modified <= said && ledger.git(case.now).is_empty())?;
    (line > total + 1).then(|| Source::Disk.says(format!("the file has {}", count(total, "line"))))
}
