//! Finds the agent files and scripts that a run depended on.

use std::collections::BTreeSet;
use std::path::Path;

use crate::disk::{Disk, Project, State};
use crate::ledger::Ledger;
use crate::path;
use crate::permission::{Config, Places, Reach};
use crate::session::{Action, Agent, Depends, Event};
use crate::trace::discover;

/// What the run of `ledger` depended on, as `disk` has it now, and which of those files are newer than the run. Paths
/// start at the top of the work tree, as in CI, unless the workspace only stands in for the session's directory.
pub fn depends(ledger: &Ledger, disk: &Disk) -> Option<(Depends, Vec<String>)> {
    let workspace = disk.root().filter(|_| !disk.is_private())?;
    let top = discover::Project::at(workspace);
    let project = Project::open(if disk.is_original() { Path::new(top.directory()) } else { workspace }).ok()?;
    let root = path::of(project.root());
    let folders = workspace.ancestors().take_while(|folder| folder.starts_with(project.root()));
    let settings = folders.flat_map(|folder| agent_files(ledger, folder)).map(|file| (file, true));
    let scripts = ledger.scripts().into_iter().filter_map(|(_, script)| Some(disk.relative(&script)?.to_owned()));
    let scripts = scripts.map(|script| (path::of(&workspace.join(script)), false));

    let mut depends = Depends::default();
    for (file, is_setting) in settings.chain(scripts).collect::<BTreeSet<_>>() {
        let Some(file) = path::below(&root, &file) else { continue };
        match project.state(file) {
            State::Digest(digest) if !project.is_local(file) => drop(depends.sha256.insert(file.to_owned(), digest)),
            // Settings that are added later change the agent as much as an edit does.
            State::Absent if is_setting => drop(depends.absent.insert(file.to_owned())),
            _ => {}
        }
    }
    // The times of a copy say nothing about the run.
    let end = ledger.events().iter().rev().find_map(|event| event.time).filter(|_| disk.is_original());
    let is_newer = |file: &&String| end.is_some() && crate::file::modified(&project.root().join(file)) > end;
    let newer = depends.sha256.keys().filter(is_newer).cloned().collect();
    Some((depends, newer))
}

/// The files in `folder` that would give the run's agents their instructions and permissions, there or not.
fn agent_files(ledger: &Ledger, folder: &Path) -> Vec<String> {
    let session = &ledger.session;
    let ruled = ledger.all_calls().filter_map(|(_, call)| call.ruling.as_ref()?.persona.as_deref());
    let names: BTreeSet<&str> = ledger.events().iter().filter_map(Event::persona).chain(ruled).collect();
    let fixed: &[&str] = match session.agent {
        None | Some(Agent::Kilo | Agent::OpenCode | Agent::Pi) => &["AGENTS.md"],
        Some(Agent::Claude) => &["CLAUDE.md", ".claude/CLAUDE.md", ".claude/settings.json"],
        Some(Agent::Codex) => &["AGENTS.md", ".codex/config.toml"],
        Some(Agent::Copilot) => &["AGENTS.md", ".github/copilot-instructions.md"],
        Some(Agent::Gemini) => &["GEMINI.md", ".gemini/settings.json"],
        Some(Agent::Qwen) => &["QWEN.md", ".qwen/settings.json"],
        Some(Agent::Cline) => &["AGENTS.md", ".clinerules"],
        Some(Agent::Roo) => &["AGENTS.md", ".roomodes", ".roorules"],
    };
    let mut files: Vec<_> = fixed.iter().map(|name| folder.join(name)).collect();
    match session.agent {
        // A record does not always tell Kilo from OpenCode, and its version then does.
        None | Some(Agent::Kilo | Agent::OpenCode) => {
            let places = Places::new(folder, Reach::Folder, session.version.as_deref());
            files.extend(places.map(|places| Config::load(places).shaping(&names)).unwrap_or_default());
        }
        // The session does not say which definition a subagent had, so any may have been used.
        Some(Agent::Claude) if ledger.all_calls().any(|(_, call)| matches!(call.action, Action::Delegate { .. })) => {
            let definitions = folder.join(".claude/agents").read_dir().into_iter().flatten().flatten();
            files.extend(definitions.map(|entry| entry.path()).filter(|file| file.extension() == Some("md".as_ref())));
        }
        Some(_) => {}
    }
    files.iter().map(|file| path::of(file)).collect()
}
