//! GitHub Copilot CLI's `events.jsonl`, and the same events as it prints them.

use serde_json::Value;

use super::discover::home;
use super::drift;
use super::json::{self, Fields};
use super::log::Log;
use super::plain::{Detail, Plain, exit_after};
use super::readers::{Home, Reader, Reading};
use super::thread::Thread;
use crate::session::{Agent, Exit, Gap, Status, Voice};
use crate::text::{between, holds_any, starts_with_any, tail};

pub const READER: Reader = Reader {
    home: Some(Home {
        agent: Agent::Copilot,
        root: || home("COPILOT_HOME", ".copilot"),
        folder: |root| root.join("session-state"),
        files: "*/events.jsonl",
    }),
    ..Reader::new(
        |keys| keys.has("data") && keys.has("parentId") && keys.text("type").contains('.'),
        Reading::Lines(|_| Box::new(Log::new(Agent::Copilot, "events", take))),
        &["\"parentId\":", "\"assistant."],
    )
};

/// How the kinds of event start that hold nothing an audit needs.
const IGNORED: &[&str] = &[
    "session.", "permission.", "hook.", "skill.", "subagent.", "mcp.", "assistant.turn_", "assistant.reasoning",
    "assistant.fusion_", "system.message", "tool_search.", "tool.user_requested", "external_tool.requested",
    "human_response.recorded", "result",
];

fn take(log: &mut Log, mut event: Value) {
    let mut data = event.take_value("data");
    // What is printed has no start, and names its session only at the end.
    if log.main.session.id.is_empty() {
        log.main.session.id = event.text("id").to_owned();
    }
    // The call that starts a subagent never learns its id, so the two are joined by the prompt.
    if let ("subagent.started", Some(agent)) = (event.text("type"), event["agentId"].as_str()) {
        let prompt = log.main.waiting.iter().find(|request| request.id == data.text("toolCallId"));
        let prompt = prompt.map(|request| request.input.text("prompt").to_owned()).unwrap_or_default();
        return log.thread(Some(agent), event.text("timestamp")).prompt(prompt);
    }
    let is_main = event["agentId"].is_null();
    let thread = log.thread(event["agentId"].as_str(), event.text("timestamp"));
    let text = data.take_text(&["content", "summaryContent"]).unwrap_or_default();
    if is_main
        && thread.session.events.is_empty()
        && starts_with_any(event.text("type"), &["tool.", "assistant.message"])
    {
        thread.gap(Gap::Start);
    }
    match event.text("type") {
        _ if event["ephemeral"] == true => {}
        "session.start" => {
            thread.session.id = data.text("sessionId").to_owned();
            thread.session.version = data.string("copilotVersion");
            thread.session.untried = drift::newer("Layout", &data["version"].to_string(), "1");
            thread.enter(data["context"].text("cwd"));
        }
        "user.message" if is_main && matches!(data.text("source"), "" | "user") => thread.prompt(text),
        "user.message" => thread.notice(text),
        "system.notification" => {
            let exit = json::integer(&data["kind"]["exitCode"]).map(Exit::Code);
            let news = thread.tools.jobs.ended(data["kind"].text("shellId"), exit);
            thread.add(news);
            thread.notice(text);
        }
        "assistant.message" => {
            thread.use_model(data["model"].as_str());
            thread.say(Voice::Reasoning, data.take_text(&["reasoningText"]).unwrap_or_default());
            thread.say(Voice::Reply, text);
            thread.is_resting = true;
            for mut request in data.take_list("toolRequests") {
                // The editor's chat writes the same events, with the arguments as JSON in a string.
                let input = request.take_value("arguments");
                let input = input.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(input);
                thread.ask(request.text("toolCallId"), request.text("name"), input);
            }
        }
        // The message that asked for the call has said all that its start does.
        "tool.execution_start" => {}
        "tool.execution_complete" => result(thread, data),
        "session.compaction_complete" => thread.say(Voice::Summary, text),
        "session.error" => thread.stop(data.text("message")),
        "abort" => thread.stop(data.text("reason")),
        kind if starts_with_any(kind, IGNORED) => {}
        kind => thread.session.skip(thread.time, kind, data["toolCallId"].is_string()),
    }
}

fn result(thread: &mut Thread<Plain>, mut data: Value) {
    let status = match (data["success"].as_bool(), data["error"].text("code")) {
        (_, "denied" | "rejected") => Status::Refused,
        (Some(true), _) => Status::Done,
        (Some(false), _) => Status::Failed,
        (None, _) => Status::Unknown,
    };
    let output = data.take_value("result").take_text(&["content"]).or(data["error"].string("message"));
    let mut output = output.unwrap_or_default();
    // A command's output ends in a remark such as `<shellId: 0 completed with exit code 1>`.
    let start = output.rfind('<').filter(|_| output.ends_with('>')).unwrap_or(output.len());
    let is_remark = holds_any(tail(&output[start..], 400), &["shellId", "sessionId", "exit code"]);
    let remark = if is_remark { output.split_off(start) } else { String::new() };
    let job = between(&remark, "shellId: ", ">").and_then(|rest| rest.split([' ', ',']).next()).map(str::to_owned);
    let exit = json::integer(&data["shellExecution"]["exitCode"]).map(Exit::Code);
    let exit = exit.or(exit_after(&remark, &["exit code"]));
    let exit = exit.or(holds_any(&remark, &["background", "still running"]).then_some(Exit::Running));
    thread.answer(data.text("toolCallId"), status, output, Detail { job, ..Detail::of(exit) });
}
