//! The calls that a script of code mode made. Events tell of those that finished, where the record has events, and
//! the rest must be taken from the script's source.

use std::collections::HashMap;

use serde_json::Value;

use super::script::{self, Invocation};
use super::tools::CUT;
use crate::path;
use crate::session::{Action, Call, Exit, Reach, Shell, Status};
use crate::text::{head, holds_any, number_after};
use crate::trace::json::{self, Fields};
use crate::trace::patch;
use crate::trace::thread::Request;

#[derive(Default)]
pub struct Scripts {
    /// Every patch that is applied has an event.
    pub tells_patches: bool,
    /// So has every command and MCP call that ends.
    pub tells_commands: bool,
    /// How many patches events have told of since the present script began.
    pub patched: usize,
    /// The same for commands, each as its last argument.
    pub ran: Vec<String>,
    /// Scripts that are still running, by cell id.
    cells: HashMap<i64, String>,
    /// The latest command of a script, which a later script may poll.
    latest: Option<String>,
}

/// What a script's output says of it as a whole.
struct Ending {
    is_running: bool,
    /// What it threw.
    error: Option<String>,
    /// How its command ended, if it has just one and printed the result.
    exit: Exit,
    printed: String,
}

pub fn is_script(request: &Request) -> bool {
    matches!(request.tool.as_str(), "exec" | "wait")
}

fn is_command(invocation: &Invocation) -> bool {
    matches!(invocation.tool, "exec_command" | "shell_command" | "write_stdin")
}

impl Scripts {
    /// The output is whatever the script chose to print, so a command that shares a script with others has no exit
    /// code, and its output counts as cut.
    pub fn calls(&mut self, request: Request, status: Status, output: &str) -> Vec<Call> {
        let waited = json::integer(&request.input["cell_id"]);
        let source = waited.and_then(|cell| self.cells.get(&cell).map(String::as_str)).or(request.input.as_str());
        let source = source.unwrap_or_default().to_owned();
        let cell = number_after(head(output, 60), "Script running with cell ID");
        self.cells.extend(cell.map(|cell| (cell, source.clone())));
        let invocations = script::invocations(&source);
        let runs = invocations.iter().filter(|call| is_command(call)).count();
        let ending = Ending::of(output, cell.is_some(), runs);
        // A script stops at a patch that fails, and one that cannot be parsed never starts.
        let reached = match ending.error.as_deref() {
            Some(error) if error.starts_with("SyntaxError") && self.ran.is_empty() && self.patched == 0 => 0,
            Some(error) if error.starts_with("apply_patch") => {
                let mut patches = invocations.iter().enumerate().filter(|(_, call)| call.tool == "apply_patch");
                patches.nth(self.patched).map_or(invocations.len(), |(at, _)| at + 1)
            }
            _ => invocations.len(),
        };
        let mut calls = Vec::new();
        for invocation in &invocations[..reached] {
            let action = match invocation.tool {
                "apply_patch" => continue,
                "update_plan" | "view_image" | "web__run" => Action::Consult,
                tool if self.tells_commands && tool.starts_with("mcp__") => Action::Consult,
                _ if is_command(invocation) => self.command(invocation, &ending, waited.is_some()),
                tool if tool.ends_with("spawn_agent") => {
                    Action::Delegate { child: None, prompt: invocation.literal("message").unwrap_or_default() }
                }
                _ => Action::External(source.clone()),
            };
            let status = match (&action, &ending.error) {
                (Action::External(_), Some(_)) if invocations.len() == 1 => Status::Failed,
                (Action::External(_), Some(_)) => Status::Unknown,
                _ => status,
            };
            let cwd = path::resolve(&request.cwd, &invocation.literal("workdir").unwrap_or_default());
            let cut = runs > 1 || holds_any(&ending.printed, CUT);
            calls.push(Call { cwd, cut, ..Call::new(invocation.tool, action, status, ending.printed.clone()) });
        }
        if let Some(first) = invocations[..reached].iter().position(|call| call.tool == "apply_patch") {
            let edit = self.patch(&source, status, &ending).map(|call| Call { cwd: request.cwd.clone(), ..call });
            calls.splice(first..first, edit);
        }
        if !ending.is_running {
            (self.patched, self.ran) = Default::default();
        }
        if calls.is_empty() {
            calls.push(Call::new(&request.tool, Action::Consult, status, ending.printed));
        }
        calls
    }

    fn command(&mut self, invocation: &Invocation, ending: &Ending, resumed: bool) -> Action {
        let command = invocation.literal("cmd").or_else(|| invocation.literal("command"));
        // On Windows, an event has settings for the shell in front of the command.
        let is_told = self.ran.iter().any(|ran| command.as_ref().is_none_or(|command| ran.ends_with(command)));
        match command {
            _ if is_told => Action::Consult,
            _ if invocation.tool == "write_stdin" => {
                self.latest.clone().map_or(Action::Consult, |command| Shell::resumed(command, ending.exit))
            }
            // It never started, or else its event is still to come.
            _ if ending.error.is_some() && self.tells_commands => Action::Consult,
            Some(command) if ending.error.is_none() => {
                self.latest = Some(command.clone());
                let is_awaited = self.tells_commands && ending.exit == Exit::Unknown;
                Action::Shell(Shell { command, exit: if is_awaited { Exit::Running } else { ending.exit }, resumed })
            }
            _ => Action::Opaque(Reach::Anything),
        }
    }

    /// The edits of the script's patches that no event tells of. A patch that fails has no event, and throws.
    fn patch(&self, source: &str, status: Status, ending: &Ending) -> Option<Call> {
        let patches = script::patches(source);
        let is_failure = ending.error.as_deref().is_some_and(|error| error.starts_with("apply_patch"));
        let (patches, status) = match () {
            () if is_failure && (self.tells_patches || patches.len() == 1) => {
                (patches.get(self.patched..=self.patched)?, Status::Failed)
            }
            () if self.tells_patches => return None,
            () if ending.error.is_some() || ending.is_running || source.contains("catch") => {
                (&patches[..], Status::Unknown)
            }
            () => (&patches[..], status),
        };
        let edits: Vec<_> = patches.iter().flat_map(|patch| patch::edits(patch)).collect();
        let action = if edits.is_empty() { Action::Opaque(Reach::Writes) } else { Action::Edit(edits) };
        Some(Call::new("apply_patch", action, status, ending.error.clone().unwrap_or_default()))
    }
}

impl Ending {
    /// `runs` is the number of commands in the script.
    fn of(output: &str, is_running: bool, runs: usize) -> Self {
        let printed = output
            .split_once(
                "Output:
",
            )
            .map_or("", |(_, printed)| printed.trim_start());
        let thrown = || {
            printed
                .rsplit_once(
                    "Script error:
",
                )
                .map_or("", |(_, error)| error)
                .to_owned()
        };
        let error = output.starts_with("Script failed").then(thrown);
        let (exit, printed) = match json::parse::<Value>(printed) {
            _ if is_running => (Exit::Running, printed.to_owned()),
            Ok(mut result) if runs == 1 && result["output"].is_string() => (
                json::integer(&result["exit_code"]).map_or(Exit::Running, Exit::Code),
                result.take_text(&["output"]).unwrap_or_default(),
            ),
            _ => (Exit::Unknown, printed.to_owned()),
        };
        Self { is_running, error, exit, printed }
    }
}
