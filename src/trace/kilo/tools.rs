//! Kilo's tools, as neutral calls.

use serde_json::Value;

use crate::session::{Action, Call, Exit, FileRead, Reach, Refusal, Ruling, Shell, Status};
use crate::text::{between, holds_any, number_after};
use crate::trace::edits;
use crate::trace::jobs::{self, Jobs};
use crate::trace::json::{self, Fields};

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
    jobs: Jobs,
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
        } else if let Some(id) = part.metadata.string("shellID") {
            vec![self.job(&id, part)]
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

    /// The start of a command that goes on in the background, or the news of its end.
    fn job(&mut self, id: &str, part: Part) -> Call {
        if part.tool == "notification" {
            let is_cancelled = part.metadata["state"] == "cancelled";
            let exit = if is_cancelled { Exit::Killed } else { exit(&part.metadata, "") };
            let output = part.output.split_once("\">\n").map_or("", |(_, rest)| rest.trim_end_matches("</shell>"));
            let news = self.jobs.news(id, &part.tool, Some(exit), output.to_owned());
            return news.unwrap_or_else(|| Call::new(&part.tool, Action::Consult, part.status, part.output));
        }
        let call = call(part);
        call.shell().into_iter().for_each(|shell| self.jobs.start(id, &shell.command, &call.cwd, shell.exit));
        call
    }

    fn background(&mut self, mut part: Part) -> Vec<Call> {
        let exit = |report: &str| {
            let said = between(report, "[monitor stopped: process ", "]").or_else(|| between(report, "status: ", "\n"));
            jobs::exit(said.unwrap_or(part.metadata.text("status")), None).unwrap_or(Exit::Running)
        };
        if let Some(command) = part.input.take_text(&["command"]) {
            let cwd = part.input.string("workdir").unwrap_or_default();
            self.jobs.start(part.metadata.text("processID"), &command, &cwd, exit(&part.output));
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
            let output = report.split_once("last_output: ").map_or(report, |(_, last)| last).to_owned();
            Some(Call { cut: true, ..self.jobs.news(id, &part.tool, Some(exit(report)), output)? })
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
    Call {
        cut,
        cwd,
        about: crate::trace::titles::about(&action, &part.input),
        ..Call::new(&part.tool, action, part.status, part.output)
    }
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
        tool if edits::is_editor(tool) => edits::action(tool, input),
        "read" if part.output.contains("<type>directory</type>") => Some(Action::List),
        "read" => input.take_text(edits::PATH).map(|path| {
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
        "task" | "subagent" => {
            let child = part.metadata.take_text(&["sessionId", "sessionID"]).or_else(|| {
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
        tool if edits::is_editor(tool) => Reach::Writes,
        _ => Reach::Anything,
    }))
}

fn exit(metadata: &Value, output: &str) -> Exit {
    let killed = || holds_any(output, &["tool terminated command after exceeding timeout", "User aborted the command"]);
    match metadata.get("exit").or_else(|| metadata.get("exitCode")) {
        Some(code) => json::integer(code).map_or(Exit::Killed, Exit::Code),
        None if metadata["shellID"].is_string() && metadata["status"] == "running" => Exit::Running,
        None if metadata["timeout"] == true || metadata["signal"].is_string() || killed() => Exit::Killed,
        None => Exit::Unknown,
    }
}
