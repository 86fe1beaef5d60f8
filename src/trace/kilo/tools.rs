//! Kilo's tools, as neutral calls.

use std::collections::HashMap;

use serde_json::Value;

use crate::session::{Action, Call, Exit, FileEdit, FileRead, Reach, Refusal, Ruling, Shell, Status};
use crate::text::{between, holds_any, number_after};
use crate::trace::json::{self, Fields};
use crate::trace::patch;

const PATH_KEYS: &[&str] = &["filePath", "path", "file_path"];
const REFUSALS: &[(&str, Refusal)] = &[
    ("rule which prevents you", Refusal::Denied),
    ("user rejected permission", Refusal::Unapproved),
    ("unavailable tool", Refusal::Hidden),
];

/// A tool part, whichever format it came in.
pub struct Part {
    pub tool: String,
    /// Null where the format leaves it out.
    pub input: Value,
    pub status: Status,
    pub output: String,
    pub metadata: Value,
}

/// Turns parts into calls. It remembers background processes, whose results arrive later.
#[derive(Default)]
pub struct Tools {
    processes: HashMap<String, (String, String)>,
    /// The agent that the latest approval named.
    persona: Option<String>,
}

impl Tools {
    /// The calls that `part` stands for: one, or one for each process that it reports on.
    pub fn calls(&mut self, mut part: Part) -> Vec<Call> {
        if part.tool == "invalid" {
            part = unwrap_invalid(part);
        }
        let ruling = self.ruling(&part);
        if ruling.refusal.is_some() || part.status == Status::Failed && part.output.contains("user dismissed") {
            part.status = Status::Refused;
        } else if part.status == Status::Failed && part.output.contains("Tool execution aborted") {
            part.status = Status::Unfinished;
        }
        let mut calls = if part.tool == "background_process" && part.input.is_object() {
            self.background(part)
        } else {
            vec![call(part)]
        };
        calls[0].ruling = Some(Box::new(ruling));
        calls
    }

    fn ruling(&mut self, part: &Part) -> Ruling {
        let refusal = REFUSALS.iter().find(|(text, _)| part.status == Status::Failed && part.output.contains(text));
        let approval = &part.metadata["approval"];
        self.persona = approval.string("agent").or(self.persona.take());
        // Older versions quote every rule for the tool, which does not say which one decided.
        let quoted = refusal.and_then(|_| json::parse::<Value>(part.output.split_once("relevant rules ")?.1).ok());
        let rule = [&approval["rule"]].into_iter().chain(&quoted).find(|rule| rule["action"].is_string());
        Ruling {
            refusal: refusal.map(|(_, refusal)| *refusal),
            rule: rule.map(|rule| ["permission", "pattern", "action"].map(|key| rule.text(key).to_owned())),
            is_own: approval.text("source") == "agent",
            persona: self.persona.clone(),
        }
    }

    fn background(&mut self, mut part: Part) -> Vec<Call> {
        let exit = |report: &str| {
            let said = between(report, "[monitor stopped: process ", "]").or_else(|| between(report, "status: ", "\n"));
            match said.unwrap_or(part.metadata.text("status")) {
                "failed" => Exit::Code(1),
                "exited" => Exit::Code(0),
                "stopped" => Exit::Killed,
                _ => Exit::Running,
            }
        };
        if let Some(command) = part.input.take_text(&["command"]) {
            let cwd = part.input.string("workdir").unwrap_or_default();
            self.processes.insert(part.metadata.text("processID").to_owned(), (command.clone(), cwd.clone()));
            let action = Shell::action(command, exit(&part.output));
            return vec![Call { cwd, ..Call::new(&part.tool, action, part.status, part.output) }];
        }
        let reports: Vec<(&str, &str)> = match part.input.text("id") {
            "" => {
                part.output.split("\n\n").filter_map(|report| Some((between(report, "id: ", "\n")?, report))).collect()
            }
            id => vec![(id, &part.output)],
        };
        let news = reports.into_iter().filter(|_| part.status == Status::Done).filter_map(|(id, report)| {
            let (command, cwd) = self.processes.get(id)?.clone();
            let output = report.split_once("last_output: ").map_or(report, |(_, last)| last).to_owned();
            Some(Call {
                cwd,
                cut: true,
                ..Call::new(&part.tool, Shell::resumed(command, exit(report)), Status::Done, output)
            })
        });
        let calls: Vec<Call> = news.collect();
        if calls.is_empty() { vec![Call::new(&part.tool, Action::Consult, part.status, part.output)] } else { calls }
    }
}

fn call(mut part: Part) -> Call {
    let cwd = part.input.string("workdir").unwrap_or_default();
    let action = action(&mut part);
    let cut = part.metadata["truncated"] == true || part.output.contains("...output truncated...");
    if part.output == "(no output)" {
        part.output.clear();
    }
    Call { cut, cwd, ..Call::new(&part.tool, action, part.status, part.output) }
}

/// Older versions record a call that never ran as a completed call to `invalid`.
fn unwrap_invalid(mut part: Part) -> Part {
    let output = part.input.take_text(&["error"]).unwrap_or(part.output);
    let tool = part.input.take_text(&["tool"]).unwrap_or(part.tool);
    Part { tool, input: Value::Null, status: Status::Failed, output, metadata: Value::Null }
}

fn action(part: &mut Part) -> Action {
    let tool = part.tool.to_ascii_lowercase();
    let input = &mut part.input;
    let known = match tool.as_str() {
        "bash" | "shell" => {
            input.take_text(&["command"]).map(|command| Shell::action(command, exit(&part.metadata, &part.output)))
        }
        "write" | "write_to_file" | "write_file" => input
            .take_text(PATH_KEYS)
            .map(|path| Action::Edit(vec![FileEdit::write(path, input.take_text(&["content"]))])),
        "edit" => input.take_text(PATH_KEYS).map(|path| Action::Edit(vec![replacement(path, input)])),
        "multiedit" => input.take_text(PATH_KEYS).map(|path| {
            let edits = input.take_list("edits").into_iter();
            Action::Edit(edits.map(|mut edit| replacement(path.clone(), &mut edit)).collect())
        }),
        "apply_patch" | "patch" => input.take_text(&["patchText"]).map(|text| Action::Edit(patch::edits(&text))),
        "read" if part.output.contains("<type>directory</type>") => Some(Action::List),
        "read" => input.take_text(PATH_KEYS).map(|path| {
            let total = part.metadata["display"]["totalLines"]
                .as_i64()
                .or_else(|| number_after(&part.output, "(End of file - total"));
            Action::Read(vec![FileRead { path, total: total.and_then(|total| usize::try_from(total).ok()) }])
        }),
        "grep" | "codesearch" | "codebase_search" | "semantic_search" | "lsp" if part.status != Status::Unknown => {
            Some(Action::Search)
        }
        "glob" | "list" | "ls" => Some(Action::List),
        "todowrite" => Some(
            input["todos"]
                .as_array()
                .map_or(Action::Consult, |todos| Action::Todos(crate::trace::todos::list(todos, "content"))),
        ),
        "task" => {
            let child = part.metadata.string("sessionId").or_else(|| {
                let id = between(&part.output, "<task id=\"", "\"")
                    .or_else(|| part.output.strip_prefix("task_id: ")?.split_whitespace().next());
                id.map(str::to_owned)
            });
            Some(Action::Delegate { child, prompt: input.take_text(&["prompt"]).unwrap_or_default() })
        }
        "webfetch" | "websearch" | "skill" | "todoread" | "suggest" | "plan_enter" | "plan_exit"
        | "kilo_local_recall" | "invalid" => Some(Action::Consult),
        "question" => Some(Action::Answer),
        "batch" => None,
        _ if input.is_object() => Some(Action::External(input.to_string())),
        _ => None,
    };
    known.unwrap_or(Action::Opaque(match tool.as_str() {
        "read" | "grep" | "codesearch" => Reach::Reads,
        "write" | "write_to_file" | "write_file" | "edit" | "multiedit" | "apply_patch" | "patch" => Reach::Writes,
        _ => Reach::Anything,
    }))
}

fn replacement(path: String, input: &mut Value) -> FileEdit {
    match (input.take_text(&["oldString"]), input.take_text(&["newString"])) {
        (Some(old), new) if old.is_empty() => FileEdit::write(path, new),
        (old, new) => FileEdit::replace(path, old.unwrap_or_default(), new.unwrap_or_default()),
    }
}

fn exit(metadata: &Value, output: &str) -> Exit {
    let killed = || holds_any(output, &["tool terminated command after exceeding timeout", "User aborted the command"]);
    match metadata.get("exit").or_else(|| metadata.get("exitCode")) {
        Some(code) => json::integer(code).map_or(Exit::Killed, Exit::Code),
        None if killed() => Exit::Killed,
        None => Exit::Unknown,
    }
}
