//! ATIF, the trajectory format of Harbor and Terminal-Bench. It has each call's input and the text of its result, and
//! no field for whether the call worked, so that is taken from the wording of the agent that it names.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::json::{self, Fields};
use super::plain::{self, Detail, Plain, exit_after};
use super::readers::{Reader, Reading};
use super::thread::{Request, Thread, Tools};
use super::{Cause, claude, codex, drift, edits, files};
use crate::session::{Action, Agent, Event, Exit, Gap, Session, Status, Voice, What};
use crate::text::{head, holds_any, number_after, starts_with_any};

pub const READER: Reader = Reader::new(
    |keys| keys.text("schema_version").starts_with("ATIF") || keys.holds("agent", "model_name") && keys.has("steps"),
    Reading::Rewritten(read),
    &["\"step_id\":", "\"source\":"],
);

/// How agents bring in an exit code after a command's output.
const EXITS: &[&str] =
    &["completed with exit code", "Command finished with exit code", "Command exited with code", "\nExit Code:"];

/// How one agent words its results.
trait Dialect: Tools {
    const AGENT: Option<Agent>;

    fn result(request: &mut Request, text: String, extra: &Value) -> (Status, String, Self::Detail);
}

fn read(text: &str, file: Option<&Path>) -> Result<Vec<Session>, Cause> {
    let mut trajectory: Value = json::document(text)?;
    let mut seen = HashSet::new();
    while let Some(name) = trajectory.take_text(&["continued_trajectory_ref"]).filter(|name| !name.is_empty()) {
        if !seen.insert(name.clone()) {
            return Err(Cause::Malformed("the trajectory has no end of continuations".to_owned()));
        }
        let text = file.and_then(|file| files::beside(file, &name)).ok_or(Cause::Continued)?;
        let mut next: Value = json::document(&text)?;
        let own = next.take_list("steps").into_iter().filter(|step| step["is_copied_context"] != true);
        trajectory["steps"] = trajectory.take_list("steps").into_iter().chain(own).collect();
        let subagents = [&mut trajectory, &mut next].map(|part| part.take_list("subagent_trajectories"));
        trajectory["subagent_trajectories"] = subagents.concat().into();
        trajectory["continued_trajectory_ref"] = next.take_value("continued_trajectory_ref");
    }
    let mut sessions = Vec::new();
    add(trajectory, None, &mut sessions).map(|()| sessions)
}

/// Adds the session of `trajectory`, and those of the subagents inside it.
fn add(mut trajectory: Value, parent: Option<&str>, sessions: &mut Vec<Session>) -> Result<(), Cause> {
    // A subagent may share its parent's `session_id`.
    let keys = if parent.is_some() { ["trajectory_id", "session_id"] } else { ["session_id", "trajectory_id"] };
    let (id, subagents) = (trajectory.take_text(&keys), trajectory.take_list("subagent_trajectories"));
    let id = id.or((!subagents.is_empty()).then(|| "trajectory".to_owned())).unwrap_or_default();
    // A subagent's id need be unique only in its own file, and many files are audited together.
    let id = parent.map_or(id.clone(), |parent| format!("{parent}/{id}"));
    let mut session = match trajectory["agent"].text("name") {
        "claude-code" => session::<claude::Tools>(trajectory),
        "codex" => session::<codex::Tools>(trajectory),
        _ => session::<Plain>(trajectory),
    }?;
    for call in session.events.iter_mut().filter_map(Event::call_mut) {
        if let Action::Delegate { child: Some(child), .. } = &mut call.action {
            *child = format!("{id}/{child}");
        }
    }
    sessions.push(Session { id: id.clone(), parent: parent.map(str::to_owned), ..session });
    subagents.into_iter().try_for_each(|subagent| add(subagent, Some(&id), sessions))
}

fn session<T: Dialect>(mut trajectory: Value) -> Result<Session, Cause> {
    let (agent, version) = (trajectory.take_value("agent"), trajectory.text("schema_version"));
    let untried = drift::newer("ATIF", version.trim_start_matches("ATIF-v"), "1.8");
    let mut thread = Thread::<T>::of(Session { agent: T::AGENT, untried, ..Session::new("ATIF trajectory") });
    thread.enter(agent["extra"]["cwd"].as_str().or(agent["extra"]["cwds"][0].as_str()).unwrap_or_default());
    let steps = trajectory.take_list("steps");
    if steps.iter().any(|step| step["is_copied_context"] == true) {
        thread.gap(Gap::Parent);
    }
    for mut step in steps {
        thread.time = json::millis(step.text("timestamp")).or(thread.time);
        let (text, is_aside) = (json::joined(step.take_value("message")), step["extra"]["is_sidechain"] == true);
        match step.text("source") {
            "user" if !is_aside => thread.prompt(text),
            "user" | "system" => thread.notice(text),
            "agent" => {
                thread.use_model(step["model_name"].as_str().or(agent["model_name"].as_str()));
                thread.say(Voice::Reasoning, step.take_text(&["reasoning_content"]).unwrap_or_default());
                thread.say(if is_aside { Voice::Report } else { Voice::Reply }, text);
                calls(&mut thread, step);
            }
            _ => return Err(Cause::Malformed("a step's source is not system, user or agent".to_owned())),
        }
    }
    Ok(thread.finish())
}

fn calls<T: Dialect>(thread: &mut Thread<T>, mut step: Value) {
    let (calls, mut results) = (step.take_list("tool_calls"), step.take_value("observation").take_list("results"));
    if calls.is_empty() && !results.is_empty() {
        // The agent acts through its prose, where no call can be told.
        thread.session.skip(thread.time, "action", true);
    }
    let is_single = calls.len() == 1;
    for mut call in calls {
        let id = call.text("tool_call_id").to_owned();
        let tool = call.text("function_name").to_owned();
        let cwd = step["extra"].text("cwd").to_owned();
        let mut request = Request { id: id.clone(), tool, input: call.take_value("arguments"), cwd };
        let own = results.iter().position(|result| result.text("source_call_id") == id || is_single);
        let (status, output, detail) = match own.map(|at| results.remove(at)) {
            Some(mut result) => {
                let text = json::joined(result.take_value("content"));
                T::result(&mut request, text, &result)
            }
            // A terminal shows what all of a step's commands printed, as one result that names none of them.
            None => {
                let shared = results.iter().filter(|result| result["source_call_id"].is_null());
                let texts: Vec<String> = shared.map(|result| json::joined(result["content"].clone())).collect();
                (Status::Unknown, texts.join("\n"), T::Detail::default())
            }
        };
        thread.waiting.push(request);
        thread.answer(&id, status, output, detail);
    }
    for mut result in results {
        thread.push(What::Notice(json::joined(result.take_value("content"))));
    }
}

impl Dialect for claude::Tools {
    const AGENT: Option<Agent> = Some(Agent::Claude);

    /// Harbor adds the fields of `toolUseResult` after the text, and a last line if it is an error.
    fn result(_: &mut Request, text: String, _: &Value) -> (Status, String, Self::Detail) {
        let failed = text.strip_suffix("[error] tool reported failure");
        let whole = failed.unwrap_or(&text).trim_end();
        let (rest, fields) = whole.rsplit_once("\n[metadata] ").unwrap_or((whole, ""));
        let output = ["\n\n[stdout]\n", "\n\n[stderr]\n"].iter().find_map(|mark| rest.split_once(mark));
        let output = output.map_or(rest, |(output, _)| output).trim_end();
        // A subagent's report is one block, as JSON.
        let block = json::parse::<Value>(output).ok().filter(|block| block.text("type") == "text");
        let output = block.as_ref().map_or(output, |block| block.text("text")).to_owned();
        (if failed.is_some() { Status::Failed } else { Status::Done }, output, json::parse(fields).unwrap_or_default())
    }
}

impl Dialect for codex::Tools {
    const AGENT: Option<Agent> = Some(Agent::Codex);

    /// Harbor wraps a script in an object, and writes a list of blocks as Python prints it.
    fn result(request: &mut Request, text: String, _: &Value) -> (Status, String, Self::Detail) {
        if request.tool == "exec" {
            request.input = request.input.take_value("input");
        }
        let blocks = text.split("{'type': 'input_text', 'text': ").skip(1).filter_map(codex::string_literal);
        let text = if text.starts_with("[{'type': ") { blocks.collect::<Vec<_>>().join("\n") } else { text };
        (Status::Done, text, ())
    }
}

impl Dialect for Plain {
    const AGENT: Option<Agent> = None;

    fn result(request: &mut Request, text: String, result: &Value) -> (Status, String, Detail) {
        let (extra, start) = (&result["extra"], head(text.trim_start(), 200).to_lowercase());
        let stated = json::integer(&extra["exit_code"]).or_else(|| {
            ["<returncode>", "\"returncode\":"].iter().find_map(|mark| number_after(head(&start, 40), mark))
        });
        let exit = stated.map(Exit::Code).or_else(|| exit_after(&text, EXITS));
        let may_edit = edits::is_editor(&request.tool.to_lowercase()) || request.tool.contains("edit");
        let status = match extra["is_error"].as_bool() {
            Some(true) => Status::Failed,
            _ if plain::is_shell(&request.tool) => Status::Done,
            None if starts_with_any(&start, &["error", "failed", "could not", "cannot"]) => Status::Failed,
            // An edit counts as made only if its result says so.
            None if may_edit && !is_success(start.lines().next().unwrap_or_default()) => Status::Unknown,
            _ => Status::Done,
        };
        let child = result["subagent_trajectory_ref"].get(0).map(|child| child.text("trajectory_id").to_owned());
        (status, text, Detail { child, ..Detail::of(exit) })
    }
}

fn is_success(line: &str) -> bool {
    holds_any(line, &["success", "created", "edited", "updated", "wrote", "written", "applied"])
        && !holds_any(line, &["not ", "no ", "n't", "fail", "error", "unsuccess"])
}
