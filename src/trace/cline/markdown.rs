//! The Markdown export of a task: its history, as `**User:**` and `**Assistant:**` blocks.

use serde_json::{Map, Value};

use super::conversation::Conversation;
use crate::session::{Session, Voice};
use crate::trace::json;

/// The parameters that a native call can print. A file's content may hold any other `Word:`.
const KEYS: &[&str] = &[
    "path", "absolutepath", "file_path", "target_file", "files", "content", "diff", "old_string", "new_string",
    "operations", "patch", "input", "command", "cwd", "todos", "message", "mode", "result", "response", "server_name",
    "tool_name", "arguments", "line_count", "task_progress", "requires_approval",
];

pub fn read(text: &str) -> Session {
    let mut conversation = Conversation::new("task export");
    let text = format!(
        "\n---\n\n{}",
        text.lines()
            .map(|line| if line.starts_with(['-', '*', '[']) || line.trim().is_empty() {
                line.trim_end()
            } else {
                line
            })
            .collect::<Vec<_>>()
            .join("\n")
    );
    let heads = |(at, rule): (usize, &str)| {
        ["**User:**\n", "**Assistant:**\n"]
            .into_iter()
            .find(|head| text[at + rule.len()..].starts_with(head))
            .map(|head| (at, at + rule.len() + head.len(), head))
    };
    let starts: Vec<(usize, usize, &str)> = text.match_indices("\n---\n\n").filter_map(heads).collect();
    for (place, &(_, body, head)) in starts.iter().enumerate() {
        let end = starts.get(place + 1).map_or(text.len(), |next| next.0.max(body));
        let body = format!("\n{}", text[body..end].trim().trim_end_matches("\n---"));
        if head.contains("User") { user(&mut conversation, &body) } else { assistant(&mut conversation, &body) }
    }
    conversation.finish()
}

fn user(conversation: &mut Conversation, body: &str) {
    let body = body.replace("\n[Tool (Error)]\n", "\n[Tool]\nError: ");
    let mut pieces = body.split("\n[Tool]\n");
    conversation.user(pieces.next().unwrap_or_default());
    pieces.for_each(|result| conversation.result("", result));
}

fn assistant(conversation: &mut Conversation, body: &str) {
    conversation.settle();
    let mut pieces = body.split("\n[Tool Use: ");
    let text = pieces.next().unwrap_or_default();
    match text.strip_prefix("\n[Reasoning]\n") {
        // A model that calls tools natively can only be drafting when it writes one as XML.
        Some(mixed) if text.len() < body.len() => conversation.say(Voice::Mixed, mixed),
        Some(mixed) => conversation.assistant_after_reasoning(mixed),
        // The export does not mark a summary, but the editor asks for one with these headings.
        None if text.contains("1. Previous Conversation") && text.contains("2. Current Work") => {
            conversation.condense(text);
        }
        None => conversation.assistant(text),
    }
    for (tool, fields) in pieces.filter_map(|piece| piece.split_once(']')) {
        conversation.request(String::new(), tool, input(fields));
    }
}

fn input(fields: &str) -> Value {
    let mut found: Vec<(String, String)> = Vec::new();
    for line in fields.lines() {
        let key = line
            .split_once(": ")
            .filter(|(key, _)| key.starts_with(char::is_uppercase))
            .map(|(key, value)| (key.to_lowercase(), value));
        match key.filter(|(key, _)| KEYS.contains(&key.as_str()) && found.iter().all(|(known, _)| known != key)) {
            Some((key, value)) => found.push((key.replace("absolutepath", "path"), value.to_owned())),
            None => found.last_mut().into_iter().for_each(|(_, value)| value.extend(["\n", line])),
        }
    }
    let value = |(key, text): (String, String)| match key.as_str() {
        "files" | "operations" => (key, json::parse(&text).unwrap_or_default()),
        "content" => (key, text.into()),
        _ => (key, Some(text.trim()).filter(|text| *text != "null").into()),
    };
    found.into_iter().map(value).collect::<Map<_, _>>().into()
}

/// A task's export has rules only between messages, so only a last line or a last tag that is open shows a cut.
pub fn is_whole(text: &str, _: &Session) -> bool {
    let (user, assistant) = (text.rfind("**User:**"), text.rfind("**Assistant:**"));
    let message = text[user.max(assistant).unwrap_or(0)..].trim_end();
    let is_open = |tag: &&str| {
        message.rfind(&format!("\n<{tag}>")).is_some_and(|at| !message[at..].contains(&format!("</{tag}>")))
    };
    let is_unfinished = !message.contains('\n')
        || message.ends_with("\n---")
        || message.ends_with("[Tool Use: attempt_completion]")
        || ["attempt_completion", "environment_details"].iter().any(is_open);
    let is_ended = text[text.trim_end().len()..].contains('\n') || message.ends_with("</attempt_completion>");
    is_ended && (!is_unfinished || message.contains("[Response interrupted"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::session::{Status, What};

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_answered_call_comes_before_the_closing_words(
            opening in prop::sample::select(vec!["", "Next.\n", "[Reasoning]\nA page.\n", "[Reasoning]\n\nA\n\nB\n"]),
            calls in 0..4usize,
            closes_after in 0..4usize,
        ) {
            let call = |n| format!("<read_file>\n<path>{n}.md</path>\n</read_file>\n");
            let mut parts: Vec<String> = (0..calls).map(call).collect();
            let closing = "<attempt_completion><result>Done.</result></attempt_completion>";
            parts.insert(closes_after.min(calls), closing.to_owned());
            let results: Vec<String> = (0..calls).map(|n| format!("[read_file for '{n}.md'] Result:\nx\n")).collect();
            let (said, results) = (parts.concat(), results.concat());
            let events = read(&format!("**Assistant:**\n\n{opening}{said}\n\n---\n\n**User:**\n\n{results}")).events;

            let done = events.iter().filter_map(|event| event.call()).filter(|call| call.status == Status::Done);
            prop_assert_eq!(done.count(), calls);
            let last = &events.last().unwrap().what;
            let closes = matches!(last, What::Reply { voice: Voice::Reply, text } if text == "Done.");
            prop_assert!(closes, "{:?}", events);
        }
    }
}
