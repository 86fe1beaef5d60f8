//! The Markdown that `/export` writes. Its fences are not escaped, so a block ends only at a fence
//! that is followed by something the exporter itself would write next.
//!
//! People commit these files, and so Prettier gets at them. It puts blank lines around blocks, and lengthens the
//! fences of a block that holds backticks. Where an output holds a fence, it pairs the later ones wrongly.

use serde_json::Value;

use super::tools::{Part, Tools};
use crate::session::{Action, Call, Event, Exit, Gap, Session, Status, Voice, What};
use crate::text::between;
use crate::trace::json;

/// The export keeps this many messages and drops earlier ones without a word.
const KEPT_MESSAGES: usize = 100;

pub fn read(text: &str) -> Session {
    let mut lines: Vec<&str> = text.trim_end().lines().collect();
    // An export ends with a rule. A fence after that is Prettier's, which closes one that it found open.
    if matches!(lines[..], [.., "---", last] if fence(last).is_some()) {
        lines.pop();
    }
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

/// Whether the export ends as a whole one does. Every message ends with a rule, and a fence after the last is
/// Prettier's. A message with a call is followed by another, if only an empty one, unless the call ended the turn.
pub fn is_whole(text: &str, session: &Session) -> bool {
    let has_rule = text.lines().map(str::trim).rfind(|line| !line.trim_matches('`').is_empty()) == Some("---");
    let calls = text.rsplit("\n## Assistant").next().unwrap_or_default().matches("\n**Tool: ").count();
    let goes_on = |call: &Call| {
        matches!(call.status, Status::Done | Status::Failed)
            && call.exit() != Exit::Killed
            && !matches!(call.tool.as_str(), "plan_exit" | "suggest" | "goal_report")
    };
    // A command that the user ran has a message of its own, after a prompt with no text.
    let is_users = session.events.iter().rev().find_map(Event::prompt) == Some("");
    let ends_in_call = session.events.last().and_then(Event::call).is_some();
    let mut last = session.events.iter().rev().filter_map(Event::call).take(calls);
    has_rule && (calls == 0 || is_users || !ends_in_call || !last.all(goes_on))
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

/// The length of the fence, if the line is one and names no language.
fn fence(line: &str) -> Option<usize> {
    let line = line.trim_end();
    (line.len() >= 3 && line.bytes().all(|byte| byte == b'`')).then_some(line.len())
}

fn first_filled(lines: &[&str]) -> Option<usize> {
    lines.iter().position(|line| !line.trim().is_empty())
}

/// The tool named by the call that starts at line `at`. Older exports open it with a fence.
fn tool_at<'a>(body: &[&'a str], at: usize) -> Option<&'a str> {
    let line = body[at].trim_end();
    let name = match line.strip_prefix("**Tool: ") {
        Some(rest) => rest.strip_suffix("**")?,
        None if fence(line).is_some() => {
            body[at + 1 + first_filled(&body[at + 1..])?].trim_end().strip_prefix("Tool: ")?
        }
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
        let name = if old_style { start + 1 + first_filled(&body[start + 1..]).unwrap_or(0) } else { start };
        let (part, rest) = part(tool, &body[name + 1..end]);
        for mut call in tools.calls(part) {
            // The export shows neither a call's end nor its absence.
            call.cut |= call.output.is_empty() && matches!(call.action, Action::Opaque(_));
            session.call(None, call);
        }
        let closing = first_filled(rest).filter(|&at| old_style && fence(rest[at]).is_some());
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
    let at = first_filled(lines).filter(|&at| lines[at].trim() == label)?;
    let opening = at + 1 + first_filled(&lines[at + 1..])?;
    let inside = &lines[opening + 1..];
    let is_fence = |line: &&str| fence(line).is_some();
    // As exported, a block closes as it opened, or with two fences run together. Once formatted, it may not.
    let length = fence(lines[opening]).filter(|_| opening == at + 1);
    let closes = |line: &&str| length.is_some_and(|length| fence(line).is_some_and(|own| own % length == 0));
    let end = if to_last {
        inside.iter().rposition(closes).or_else(|| inside.iter().rposition(is_fence))
    } else {
        inside.iter().position(is_fence)
    };
    let end = end.unwrap_or(inside.len());
    Some((inside[..end].join("\n"), inside.get(end + 1..).unwrap_or_default()))
}

/// A fence that nothing closes would turn the words after it into code. It is kept where it looks like the start of
/// code that was cut off: it names a language, or it has the usual length and text right below it.
fn without_stray_fence<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let mut longest_after = vec![0; lines.len() + 1];
    for (at, line) in lines.iter().enumerate().rev() {
        longest_after[at] = longest_after[at + 1].max(fence(line.trim_start()).unwrap_or(0));
    }
    let (mut kept, mut open) = (Vec::new(), None);
    for (at, line) in lines.iter().enumerate() {
        let start = line.trim_start();
        let (ticks, is_bare) = (start.len() - start.trim_start_matches('`').len(), fence(start).is_some());
        let is_odd = ticks > 3 || lines.get(at + 1).is_none_or(|next| next.trim().is_empty());
        match open {
            Some(length) if is_bare && ticks >= length => open = None,
            None if is_bare && is_odd && longest_after[at + 1] < ticks => continue,
            None if ticks >= 3 && !start[ticks..].contains('`') => open = Some(ticks),
            _ => {}
        }
        kept.push(*line);
    }
    kept
}

/// Reasoning has no end marker. Its first paragraph is surely reasoning, and the last one of a
/// message with no calls is surely the reply.
fn prose(session: &mut Session, lines: &[&str], voice: Voice, closes: bool) {
    let text = without_stray_fence(lines).join("\n");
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const OUTPUT: &[&str] = &["ok", "", "```", "```sh", "````", "---", "## Title", "a ``` b"];
    const PIECES: &[&str] = &[
        "---\n\n## Assistant\n", "**Tool: bash**\n", "Tool: bash\n", "**Input:**\n", "**Output:**\n", "```\n",
        "````\n", "---\n", "\n", "é", "_Thinking:_",
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn spacing_and_the_length_of_fences_change_nothing(
            gap in prop::sample::select(vec!["", "\n"]),
            ticks in prop::sample::select(vec!["```", "````", "`````"]),
            stray in prop::sample::select(vec!["", "````\n\n"]),
            output in prop::collection::vec(prop::sample::select(OUTPUT), 0..6),
        ) {
            let input = format!("**Input:**\n{gap}{ticks}json\n{{\"command\": \"ls\"}}\n{ticks}");
            let output = format!("{}\nend", output.join("\n"));
            let call = format!("**Tool: bash**\n\n{input}\n\n**Output:**\n{gap}{ticks}\n{output}\n{ticks}");
            let events = read(&format!("---\n\n## Assistant\n\n{call}\n\n{stray}Done.\n\n---\n")).events;

            let call = events.iter().find_map(Event::call).unwrap();
            let has_input = matches!(&call.action, Action::Shell(shell) if shell.command == "ls");
            prop_assert!(has_input && call.output.contains(output.trim()), "{:?}", call);
            prop_assert_eq!(events.last().unwrap().texts()[0].trim(), "Done.");
        }

        #[test]
        fn any_order_of_pieces_is_read(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..16)) {
            read(&pieces.concat());
        }
    }
}
