//! Gemini CLI's chats. A message is written again, whole, each time that one of its calls moves on.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Cause;
use super::discover::{children, home};
use super::jobs;
use super::json::{self, Fields};
use super::lines::LineReader;
use super::log::Log;
use super::plain::{self, Detail, Plain, exit_after};
use super::readers::{Home, Reader, Reading};
use super::thread::Thread;
use crate::session::{Agent, Exit, Session, Status, Voice};
use crate::text::{between, head, holds_any, number_after, starts_with_any};

pub const READER: Reader = Reader {
    subagents,
    home: Some(Home {
        agent: Agent::Gemini,
        root: || home("GEMINI_CLI_HOME", "").join(".gemini"),
        folder: |root| root.join("tmp"),
        files: "*/chats/session-*.{json,jsonl}",
    }),
    ..Reader::new(
        |keys| keys.has("projectHash"),
        Reading::Lines(|file| Box::new(start(file))),
        &["\"type\":\"gemini\""],
    )
};

/// Older versions keep a chat as one document.
pub const DOCUMENT: Reader =
    Reader::new(|keys| keys.has("projectHash") && keys.has("messages"), Reading::Rewritten(document), &[]);

pub const STREAM: Reader = Reader::new(
    |keys| keys.text("type") == "init" && keys.has("session_id") && keys.has("timestamp"),
    Reading::Refused("Gemini CLI's stream holds no exit codes, unlike the chat that it saves"),
    &[],
);

/// How a `user` message starts when no person wrote it.
const INJECTED: &[&str] = &["<session_context>", "<hook_context>", "System: Please continue."];
const REFUSALS: &[&str] = &["\" not found", "denied by policy", "requires user confirmation", "ermission was declined"];

/// A chat names neither its project nor its parent. They are told by where it lies.
fn start(file: Option<&Path>) -> Log {
    let mut log = Log::new(Agent::Gemini, "chat", take);
    let file = file.and_then(|file| std::path::absolute(file).ok()).unwrap_or_default();
    let Some(chats) = file.ancestors().skip(1).take(2).find(|folder| folder.ends_with("chats")) else { return log };
    log.main.enter(super::files::beside(chats, ".project_root").unwrap_or_default().trim());
    let parent = file.parent().filter(|folder| *folder != chats).and_then(Path::file_name);
    log.main.session.parent = parent.map(|id| id.to_string_lossy().into_owned());
    log
}

fn subagents(file: &Path, session: &Session) -> Vec<PathBuf> {
    let folder = file.parent().and_then(|chats| super::files::inside(chats, &session.id));
    super::files::logs(folder.iter().flat_map(|folder| children(folder)))
}

fn document(text: &str, file: Option<&Path>) -> Result<Vec<Session>, Cause> {
    let mut log = Box::new(start(file));
    take(&mut log, json::document(text)?);
    log.finish()
}

fn take(log: &mut Log, mut record: Value) {
    let is_new = |log: &mut Log, id: &str| id.is_empty() || log.seen.insert(id.to_owned());
    log.thread(None, record.text("timestamp"));
    match record.text("type").to_owned().as_str() {
        "user" if is_new(log, record.text("id")) => {
            // The results in a user's message are in the model's message too.
            let has_results = record.list("content").iter().any(|part| part["functionResponse"].is_object());
            let text = json::joined(record.take_value("content"));
            match () {
                () if text.is_empty() => {}
                () if text.starts_with("<state_snapshot>") => log.main.say(Voice::Summary, text),
                () if has_results || starts_with_any(&text, INJECTED) => log.main.notice(text),
                () => log.main.prompt(text),
            }
        }
        "gemini" => {
            let text = json::joined(record.take_value("content"));
            log.main.use_model(record["model"].as_str());
            if !text.is_empty() && is_new(log, record.text("id")) {
                log.main.say(Voice::Reply, text);
                log.main.is_resting = true;
            }
            for mut call in record.take_list("toolCalls") {
                let id = format!("{}/{}", record.text("id"), call.text("id"));
                if is_new(log, &id) {
                    let input = call.take_value("args");
                    log.main.ask(&id, call.text("name"), input);
                }
                if log.main.waiting.iter().any(|request| request.id == id) {
                    finished(&mut log.main, &id, call);
                }
            }
        }
        "error" => log.main.stop(&json::joined(record.take_value("content"))),
        "user" | "info" | "warning" => {}
        // What is rewound or patched changes the model's context, and not what was done.
        "" if !record["$rewindTo"].is_null() || !record["$patch"].is_null() => {}
        "" if record["$set"].is_object() || record["projectHash"].is_string() => {
            let mut head = if record["$set"].is_object() { record.take_value("$set") } else { record };
            if log.main.session.id.is_empty() {
                log.main.session.id = head.text("sessionId").to_owned();
            }
            head.take_list("messages").into_iter().for_each(|message| take(log, message));
        }
        kind => log.main.session.skip(log.main.time, kind, !record["toolCalls"].is_null()),
    }
}

fn finished(thread: &mut Thread<Plain>, id: &str, mut call: Value) {
    let status = match call.text("status") {
        "success" => Status::Done,
        "error" => Status::Failed,
        "cancelled" if call.to_string().contains("User denied") => Status::Refused,
        "cancelled" => Status::Unfinished,
        "validating" | "scheduled" | "awaiting_approval" | "executing" => return,
        _ => Status::Unknown,
    };
    thread.time = json::millis(call.text("timestamp")).or(thread.time);
    let mut parts = call.take_list("result").into_iter();
    let response = parts.find_map(|mut part| Some(part.take_value("functionResponse")).filter(Value::is_object));
    respond(thread, id, status, response.unwrap_or_default(), call.string("agentId"));
}

/// Takes a `functionResponse`. Qwen Code, which descends from Gemini CLI, words them alike.
pub fn respond(thread: &mut Thread<Plain>, id: &str, mut status: Status, mut response: Value, child: Option<String>) {
    let mut result = response.take_value("response");
    if result["error"].is_string() && status == Status::Done {
        status = Status::Failed;
    }
    let text = result.take_text(&["error", "output"]).unwrap_or_default();
    let text = text.trim_start_matches("<untrusted_context>\n").trim_end_matches("\n</untrusted_context>");
    let (output, detail) = match response.text("name") {
        tool if plain::is_shell(tool) => command(text),
        _ => (text, Detail { child, ..Detail::default() }),
    };
    if status == Status::Failed && detail.exit.is_none() && holds_any(head(output, 200), REFUSALS) {
        status = Status::Refused;
    }
    thread.answer(id, status, output.to_owned(), detail);
    for line in text.lines().filter(|_| response.text("name") == "list_background_processes") {
        let code = line.rfind("(Exit Code:").and_then(|at| number_after(&line[at..], ":"));
        let job = between(line, "[PID ", "]").zip(jobs::exit("", code));
        let news = job.and_then(|(id, exit)| thread.tools.jobs.ended(id, Some(exit)));
        thread.add(news);
    }
}

/// A command's own output, and what the lines around it say.
fn command(text: &str) -> (&str, Detail) {
    let running = |job: Option<&str>| Detail { job: job.map(str::to_owned), ..Detail::of(Some(Exit::Running)) };
    let output = match () {
        () if text.starts_with("Command moved to background") => return ("", running(between(text, "(PID: ", ")"))),
        () if text.starts_with("Background shell started") => return ("", running(between(text, "\nid: ", "\n"))),
        () if starts_with_any(text, &["Command was ", "Command timed out"]) => {
            return (text, Detail::of(Some(Exit::Killed)));
        }
        () if text.starts_with("Command: ") => text.split_once("\nOutput: ").map(|(_, output)| output),
        () => text.strip_prefix("Output: "),
    };
    let Some(whole) = output else { return (text, Detail::default()) };
    // The remarks after the output come in a fixed order, so each is looked for only before the next.
    let (mut output, mut exit) = (whole, Exit::Code(0));
    for label in ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)"] {
        let Some((before, line)) = output.rsplit_once('\n').filter(|(_, line)| line.starts_with(label)) else {
            continue;
        };
        output = before;
        exit = match label {
            "Signal: " if !line.ends_with("(none)") && !line.ends_with(" 0") => Exit::Killed,
            "Exit Code: " if exit != Exit::Killed => exit_after(line, &[label]).unwrap_or(Exit::Unknown),
            _ => exit,
        };
    }
    // Success is told only by the lack of a code, which proves nothing unless the remarks were found.
    if output.len() == whole.len() {
        exit = exit_after(whole, &["\nExit Code: "]).unwrap_or(Exit::Unknown);
    }
    (if output == "(empty)" { "" } else { output }, Detail::of(Some(exit)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_a_command_prints_cannot_hide_its_failure(
            lines in prop::collection::vec(prop::sample::select(vec!["ok", "Exit Code: 0", "Output: é", ""]), 1..5),
            code in 1i64..256,
            is_long in any::<bool>(),
        ) {
            let printed = lines.join("\n");
            let text = if is_long {
                format!("Command: x\nOutput: {printed}\nError: (none)\nExit Code: {code}\nSignal: (none)\n")
            } else {
                format!("Output: {printed}\nExit Code: {code}\n")
            } + "Process Group PGID: 7";
            let (output, detail) = command(&text);
            prop_assert_eq!((output, detail.exit), (&*printed, Some(Exit::Code(code))));
        }
    }
}
