//! Proposes a `sayso.toml` that asks of later runs what the recorded ones did.

use std::collections::{BTreeMap, BTreeSet};

use super::expect;
use super::settings::Expectation;
use crate::disk::Disk;
use crate::ledger::Ledger;
use crate::ledger::files::ChangeKind;
use crate::path;
use crate::session::Event;
use crate::shell::Effect;

/// A session of a recording, and its files.
pub type Recorded = (Ledger, Option<Disk>);

/// A longer list would not be read, and would break at every new run.
const MOST_LISTED: usize = 10;
const HEAD: &str = "\
# Proposed by `sayso init ci` from what the recorded runs did. Keep what every good run must do.

[rules]
# Fail, and not only warn, when an agent file or a script has changed since its recording.
stale-recording = \"error\"
";

/// `recordings` are by their paths from the folder of the configuration.
pub fn settings(recordings: &BTreeMap<String, Vec<Recorded>>) -> String {
    let mut text = HEAD.to_owned();
    for (file, sessions) in recordings {
        let names = |(ledger, _): &Recorded| -> BTreeSet<String> {
            ledger.events().iter().filter_map(Event::persona).map(str::to_ascii_lowercase).collect()
        };
        // An entry that names an agent cannot be checked on a session that names none.
        let agents: BTreeSet<Option<String>> = match sessions.iter().all(|session| !names(session).is_empty()) {
            true => sessions.iter().flat_map(names).map(Some).collect(),
            false => [None].into(),
        };
        for agent in agents {
            let mut scope = format!("recording = {}\n", quoted(&globset::escape(file)));
            scope.extend(agent.iter().map(|agent| format!("agent = {}\n", quoted(agent))));
            let demands = demands(&scope, agent.as_deref(), sessions);
            if agent.is_some() || !demands.is_empty() {
                text += &format!("\n[[expect]]\n{scope}{demands}");
            }
        }
    }
    text
}

/// The lines that ask for what `agent` did. Each is put to the gate's own check, so none fails on its recording.
fn demands(scope: &str, agent: Option<&str>, sessions: &[Recorded]) -> String {
    let holds = |line: &str| {
        toml::from_str::<Expectation>(&format!("{scope}{line}")).is_ok_and(|wanted| {
            sessions.iter().all(|(ledger, disk)| {
                expect::check(&wanted, ledger, disk.as_ref(), ledger.events().len(), "").findings.is_empty()
            })
        })
    };
    let [mut scripts, mut checks, mut files, mut places]: [BTreeSet<String>; 4] = Default::default();
    for (ledger, _) in sessions {
        let is_own = |at: usize| {
            let mut names = [ledger.persona(at), ledger.main_persona(at)].into_iter().flatten();
            agent.is_none_or(|agent| names.any(|name| name.eq_ignore_ascii_case(agent)))
        };
        let inside = |file: &str| {
            let file = path::display(ledger.directory(), file);
            (!path::is_absolute(file) && !file.starts_with("../") && !file.starts_with('~')).then(|| file.to_owned())
        };
        let ran = ledger.scripts().into_iter().filter(|(run, _)| is_own(run.at));
        scripts.extend(ran.filter_map(|(_, script)| Some(format!("./{}", inside(&script)?))));
        let checked = ledger.checks.iter().map(|check| &ledger.runs[check.run]).filter(|run| is_own(run.at));
        checks.extend(checked.map(|run| run.step.label()));
        let changes =
            ledger.changes.all().iter().filter(|change| {
                is_own(change.at) && change.effect == Effect::Landed && change.kind != ChangeKind::Folder
            });
        for file in changes.filter_map(|change| inside(&change.path)) {
            let folder = file.split_once('/').map(|(top, _)| format!("{}/**", globset::escape(top)));
            places.insert(folder.unwrap_or_else(|| globset::escape(&file)));
            files.insert(globset::escape(&file));
        }
    }
    // A command is a pattern with no way to escape, so one that would be read as anything but itself is left out.
    let is_plain = |command: &String| command.chars().all(|c| c.is_alphanumeric() || " ._-/:".contains(c));
    scripts.retain(is_plain);
    checks.retain(is_plain);
    let mut lines = String::new();
    for (key, values) in [("runs", scripts), ("passes", checks), ("writes", files)] {
        let held: Vec<&String> = values.iter().filter(|value| holds(&list(key, &[value]))).take(MOST_LISTED).collect();
        lines.extend((!held.is_empty()).then(|| list(key, &held)));
    }
    lines.extend(Some(list("writes-only", &Vec::from_iter(&places))).filter(|line| holds(line)));
    lines
}

fn list(key: &str, values: &[&String]) -> String {
    let values: Vec<String> = values.iter().map(|value| quoted(value)).collect();
    match values.as_slice() {
        [] | [_] => format!("{key} = [{}]\n", values.concat()),
        _ => format!("{key} = [\n  {},\n]\n", values.join(",\n  ")),
    }
}

/// A TOML string on one line, in which nothing acts on a terminal or an editor.
fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() || crate::text::acts(c) => format!("\\U{:08X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
