//! The Markdown that `/export` writes. Its fences are not escaped, so a block ends only at a fence
//! that is followed by something the exporter itself would write next.

use serde_json::Value;

use super::tools::{Part, Tools};
use crate::session::{Action, Event, Gap, Session, Status, Voice, What};
use crate::text::between;
use crate::trace::json;

/// The export keeps this many messages and drops earlier ones without a word.
const KEPT_MESSAGES: usize = 100;

pub fn read(text: &str) -> Session {
    let lines: Vec<&str> = text.lines().collect();
    let starts: Vec<usize> = (0..lines.len()).filter(|&at| starts_message(&lines, at)).collect();
    let header = &lines[..starts.first().copied().unwrap_or(lines.len())];
    let field =
        |prefix: &str| header.iter().find_map(|line| line.strip_prefix(prefix)).map(|value| value.trim().to_owned());
    let mut session = Session {
        id: field("**Session ID:**").unwrap_or_default(),
        title: field("# "),
        ..Session::new("Markdown export")
    };
    let mut tools = Tools::default();

    for (place, &start) in starts.iter().enumerate() {
        let body = without_rule(&lines[start + 1..starts.get(place + 1).copied().unwrap_or(lines.len())]);
        if lines[start].starts_with("## User") {
            session.push(None, What::Prompt(body.join("\n").trim().to_owned()));
        } else {
            session.use_model(None, between(lines[start], " · ", " · "));
            // The export shows the name with capitals, and configured names seldom have any.
            let persona = between(lines[start], "(", " · ").map(|name| What::Persona(name.to_lowercase()));
            persona.into_iter().for_each(|persona| session.push(None, persona));
            let voice = if lines[start].contains("(Compaction") { Voice::Summary } else { Voice::Reply };
            assistant(&mut session, &mut tools, body, voice);
        }
    }
    if starts.len() >= KEPT_MESSAGES || starts.first().is_some_and(|&first| !lines[first].starts_with("## User")) {
        session.events.insert(0, Event { time: None, actor: 0, what: What::Gap(Gap::Start) });
    }
    session
}

fn starts_message(lines: &[&str], at: usize) -> bool {
    let line = lines[at].trim_end();
    (line == "## User" || line == "## Assistant" || line.starts_with("## Assistant ("))
        && lines[..at].iter().rev().find(|line| !line.trim().is_empty()).is_some_and(|line| line.trim() == "---")
}

fn without_rule<'a>(body: &'a [&'a str]) -> &'a [&'a str] {
    match body.iter().rposition(|line| !line.trim().is_empty()) {
        Some(last) if body[last].trim() == "---" => &body[..last],
        _ => body,
    }
}

/// The tool named by the call that starts at line `at`. Older exports open it with a fence.
fn tool_at<'a>(body: &[&'a str], at: usize) -> Option<&'a str> {
    let line = body[at].trim_end();
    let name = match line.strip_prefix("**Tool: ") {
        Some(rest) => rest.strip_suffix("**")?,
        None if line == "```" => body.get(at + 1)?.trim_end().strip_prefix("Tool: ")?,
        None => return None,
    };
    (!name.contains(' ')).then_some(name)
}

fn assistant(session: &mut Session, tools: &mut Tools, body: &[&str], voice: Voice) {
    let calls: Vec<(usize, &str)> = (0..body.len()).filter_map(|at| Some((at, tool_at(body, at)?))).collect();
    prose(session, &body[..calls.first().map_or(body.len(), |call| call.0)], voice, calls.is_empty());
    for (place, &(start, tool)) in calls.iter().enumerate() {
        let end = calls.get(place + 1).map_or(body.len(), |call| call.0);
        let old_style = body[start].starts_with('`');
        let (part, rest) = part(tool, &body[start + 1 + usize::from(old_style)..end]);
        for mut call in tools.calls(part) {
            // The export shows neither a call's end nor its absence.
            call.cut |= call.output.is_empty() && matches!(call.action, Action::Opaque(_));
            session.call(None, call);
        }
        let closing =
            rest.iter().position(|line| !line.trim().is_empty()).filter(|&at| old_style && rest[at].trim() == "```");
        prose(session, &rest[closing.map_or(0, |at| at + 1)..], voice, false);
    }
}

/// The call at the start of `lines`, and the lines after it.
fn part<'a>(tool: &str, lines: &'a [&'a str]) -> (Part, &'a [&'a str]) {
    let mut part = Part {
        tool: tool.to_owned(),
        input: Value::Null,
        status: Status::Unknown,
        output: String::new(),
        metadata: Value::Null,
    };
    let mut rest = lines;
    if let Some((input, after)) = block(rest, "**Input:**", false) {
        part.input = json::parse(&input).unwrap_or_default();
        part.status = Status::Done;
        rest = after;
    }
    for (label, status) in [("**Output:**", Status::Done), ("**Error:**", Status::Failed)] {
        if let Some((output, after)) = block(rest, label, true) {
            (part.output, part.status, rest) = (output, status, after);
        }
    }
    (part, rest)
}

/// The fenced text under `label`, if `lines` start with it. Output may hold fences of its own,
/// so it runs to the last one.
fn block<'a>(lines: &'a [&'a str], label: &str, to_last: bool) -> Option<(String, &'a [&'a str])> {
    let at = lines.iter().position(|line| !line.trim().is_empty()).filter(|&at| lines[at].trim() == label)?;
    let inside = lines.get(at + 2..)?;
    let is_fence = |line: &&str| matches!(line.trim_end(), "```" | "``````");
    let end = if to_last { inside.iter().rposition(is_fence) } else { inside.iter().position(is_fence) }
        .unwrap_or(inside.len());
    Some((inside[..end].join("\n"), inside.get(end + 1..).unwrap_or_default()))
}

/// Reasoning has no end marker. Its first paragraph is surely reasoning, and the last one of a
/// message with no calls is surely the reply.
fn prose(session: &mut Session, lines: &[&str], voice: Voice, closes: bool) {
    let text = lines.join("\n");
    let Some((before, thinking)) = text.split_once("_Thinking:_") else {
        return session.say(None, voice, text);
    };
    session.say(None, voice, before.to_owned());
    let (first, rest) = thinking.trim().split_once("\n\n").unwrap_or((thinking, ""));
    session.say(None, Voice::Reasoning, first.to_owned());
    let (middle, last) = rest.rsplit_once("\n\n").unwrap_or(("", rest));
    if closes && last.starts_with(char::is_alphabetic) {
        session.say(None, Voice::Mixed, middle.to_owned());
        session.say(None, voice, last.to_owned());
    } else {
        session.say(None, Voice::Mixed, rest.to_owned());
    }
}
