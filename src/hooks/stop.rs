//! The Stop hook, which Claude Code and Codex set up and call alike.

use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use jsonc_parser::cst::{CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde::Deserialize;

use super::{Advice, Change, Plan, read};
use crate::session::{Session, Voice, What};

/// The command has no syntax of any shell, since it may be run by sh, PowerShell or cmd. It is the same for Codex: a
/// release of sayso that did not know the subcommand would exit 2, which orders the agent to keep working.
const COMMAND: &str = "sayso hook claude";
/// What the first release put after the command. It is no edit of the user's.
const OLD_ENDING: &str = concat!(
    r#" || { mkdir "${TMPDIR:-/tmp}/sayso-told-$PPID" 2>/dev/null && "#,
    r#"echo '{"systemMessage":"sayso is missing or failing, so turns are not being audited."}'; true; }"#
);

/// What the hook is given.
#[derive(Deserialize)]
pub struct Stop {
    /// Codex has none for a session that it does not save.
    pub transcript_path: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    last_assistant_message: Option<String>,
    #[serde(default)]
    stop_hook_active: bool,
}

impl Stop {
    /// Adds the final message, which may not have reached the transcript yet.
    pub fn complete(&self, session: &mut Session) {
        let Some(message) = &self.last_assistant_message else { return };
        let ends = |what: &&What| {
            matches!(what, What::Reply { voice: Voice::Reply, .. } | What::Call(_) | What::Prompt(_) | What::Own(_))
        };
        let last = session.events.iter().filter(|event| event.actor == 0).map(|event| &event.what).rfind(ends);
        if !matches!(last, Some(What::Reply { text, .. }) if message.trim_end().ends_with(text.trim())) {
            // Nor may the last results have, and a call with no result yet has not failed.
            let calls = session
                .events
                .iter_mut()
                .rev()
                .map_while(|event| if let What::Call(call) = &mut event.what { Some(call) } else { None });
            calls
                .filter(|call| call.status == crate::session::Status::Unfinished)
                .for_each(|call| call.status = crate::session::Status::Unknown);
            session.say(Some(chrono::Utc::now().timestamp_millis()), Voice::Reply, message.clone());
        }
    }

    pub fn answer(&self, advice: Advice, with_feedback: bool) -> Option<serde_json::Value> {
        // If the agent has been answered back and the transcript does not show it, rounds cannot be counted.
        let is_countable = !self.stop_hook_active || advice.rounds > 0;
        let mut answer = serde_json::Value::Null;
        if let Some(notice) = advice.notice {
            answer["systemMessage"] = notice.into();
        }
        if let Some(reason) = advice.feedback.filter(|_| with_feedback && is_countable) {
            (answer["decision"], answer["reason"]) = ("block".into(), reason.into());
        }
        answer.is_object().then_some(answer)
    }
}

/// `feedback` is not given when sayso is to be removed.
pub fn plan(file: PathBuf, feedback: Option<bool>) -> anyhow::Result<Plan> {
    let before = read(&file)?;
    let mut after = edited(before.as_deref(), feedback).with_context(|| format!("cannot change {}", file.display()))?;
    // The file itself goes only if it is all of init's making.
    let ending = serde_json::to_string(OLD_ENDING)?;
    let plain = before.as_ref().map(|text| text.replace(&ending[1..ending.len() - 1], ""));
    let is_made = [false, true].iter().any(|&on| edited(None, Some(on)).is_ok_and(|made| made == plain));
    if feedback.is_none() && is_made && !crate::file::is_linked(&file) {
        after = None;
    }
    let is_kept = feedback.is_none() && after.as_ref().is_some_and(|text| text.contains(COMMAND));
    Ok(Plan { kept: Vec::from_iter(is_kept.then(|| file.clone())), changes: vec![Change { file, before, after }] })
}

fn command(feedback: bool) -> String {
    format!("{COMMAND}{}", if feedback { " --feedback" } else { "" })
}

fn edited(before: Option<&str>, feedback: Option<bool>) -> anyhow::Result<Option<String>> {
    let text = before.unwrap_or_default();
    let (mark, text) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let stops = || root.object_value()?.object_value("hooks")?.array_value("Stop");
    let groups = stops().into_iter().flat_map(|stops| stops.elements()).filter_map(|group| group.as_object());
    let hooks = groups
        .flat_map(|group| group.array_value("hooks"))
        .flat_map(|hooks| hooks.elements())
        .filter_map(|hook| hook.as_object());
    let own: Vec<CstObject> =
        hooks.filter(|hook| command_of(hook).is_some_and(|command| command.contains(COMMAND))).collect();
    match (feedback.map(command), own.first()) {
        (Some(command), Some(hook)) => {
            ensure!(is_as_written(hook), "sayso's hook has been changed since init wrote it; take it out first");
            hook.get("command").into_iter().for_each(|known| known.set_value(command.as_str().into()))
        }
        (Some(command), None) => {
            let stops = root
                .object_value_or_create()
                .and_then(|top| top.object_value_or_create("hooks")?.array_value_or_create("Stop"));
            let stops = stops.ok_or_else(|| anyhow!("`hooks.Stop` is not a list"))?;
            stops.append(json!({"hooks": [{"type": "command", "command": command, "timeout": 20}]}));
        }
        (None, None) => return Ok(before.map(str::to_owned)),
        (None, Some(_)) => own.into_iter().filter(is_as_written).for_each(|hook| prune(hook.into())),
    }
    Ok(Some(format!("{mark}{root}")))
}

fn is_as_written(hook: &CstObject) -> bool {
    command_of(hook).is_some_and(|own| [false, true].iter().any(|&on| own.trim_end_matches(OLD_ENDING) == command(on)))
}

fn command_of(hook: &CstObject) -> Option<String> {
    hook.get("command")?.value()?.as_string_lit()?.decoded_value().ok()
}

/// Removes `node`, and whatever that leaves empty, short of the file's own object.
fn prune(node: CstNode) {
    let parent = node.parent().map(CstNode::from);
    node.remove();
    let Some(parent) = parent else { return };
    let is_empty = parent.children_exclude_trivia_and_tokens().is_empty();
    match parent.parent().map(CstNode::from) {
        Some(holder) if is_empty && holder.as_object_prop().is_some() => prune(holder),
        Some(holder) if is_empty && holder.as_array().is_some() => prune(parent),
        _ => {}
    }
}
