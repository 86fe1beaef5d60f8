//! Joins subagents' sessions to their parents, so that one timeline holds all of the work.

use std::collections::{HashMap, HashSet};

use crate::session::{Action, Call, Event, Gap, Session, Status, Voice, What, thinking};

/// One session for each family, in the order given. With `wanted`, only the one that starts there.
pub fn link(sessions: Vec<Session>, wanted: Option<&str>) -> Vec<Session> {
    let sessions = distinct(sessions);
    let ids: HashSet<&str> = sessions.iter().map(|session| session.id.as_str()).collect();
    let is_root = |session: &Session| match wanted {
        Some(id) => session.id == id,
        None => session.parent.as_deref().is_none_or(|parent| parent == session.id || !ids.contains(parent)),
    };
    let mut roots: Vec<usize> = (0..sessions.len()).filter(|&at| is_root(&sessions[at])).collect();
    let mut pool = Pool::of(sessions);
    if wanted.is_none() {
        // Sessions that name each other as parents have no root, and must still be audited.
        roots.extend(0..pool.sessions.len());
    }
    let mut families = Vec::new();
    for at in roots {
        if let Some(mut root) = pool.sessions[at].take() {
            if root.recorded.is_none() {
                let mut subagents = Vec::new();
                adopt(&mut root, 0, &mut pool, &mut subagents);
                root.subagents = subagents;
            }
            families.push(root);
        }
    }
    families
}

/// A subagent that is nested deeper than this is audited as a session of its own.
const DEEPEST: usize = 64;

/// The sessions that have no place yet.
struct Pool {
    sessions: Vec<Option<Session>>,
    /// The places of each id's children. A recording is linked already, and is no one's child.
    children: HashMap<String, Vec<usize>>,
}

impl Pool {
    fn of(sessions: Vec<Session>) -> Self {
        let mut children: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, session) in sessions.iter().enumerate().filter(|(_, session)| session.recorded.is_none()) {
            session.parent.iter().for_each(|parent| children.entry(parent.clone()).or_default().push(at));
        }
        Self { sessions: sessions.into_iter().map(Some).collect(), children }
    }
}

/// Keeps the fullest record of each session. Of equals, the first that names its directory wins.
fn distinct(sessions: Vec<Session>) -> Vec<Session> {
    let fullness = |session: &Session| {
        let work = session
            .events
            .iter()
            .filter(|event| matches!(event.what, What::Call(_) | What::Reply { voice: Voice::Reply, .. }));
        (work.count(), session.title.is_some())
    };
    let mut places: HashMap<String, usize> = HashMap::new();
    let mut kept: Vec<Session> = Vec::new();
    for session in sessions {
        match places
            .get(&session.id)
            .map(|&at| &mut kept[at])
            .filter(|known| !session.id.is_empty() && known.recorded.is_none() && session.recorded.is_none())
        {
            // Two different runs can share an id, as when a trace was copied and edited.
            Some(known) if known.format != session.format || known.parent.is_some() || same_start(known, &session) => {
                if fullness(&session) > fullness(known) {
                    *known = session;
                }
            }
            _ => {
                places.insert(session.id.clone(), kept.len());
                kept.push(session);
            }
        }
    }
    kept
}

/// Whether one record is the other, or the other as it was earlier.
fn same_start(a: &Session, b: &Session) -> bool {
    a.events.iter().zip(&b.events).all(|(a, b)| match (&a.what, &b.what) {
        (What::Reply { text: a, .. }, What::Reply { text: b, .. }) => a == b,
        (What::Call(a), What::Call(b)) => {
            a.status == Status::Unfinished || b.status == Status::Unfinished || a.output == b.output
        }
        (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
    })
}

/// Moves the descendants of `parent` out of `pool` and into its events.
fn adopt(parent: &mut Session, depth: usize, pool: &mut Pool, subagents: &mut Vec<String>) {
    let actor = subagents.len();
    parent.events.iter_mut().for_each(|event| event.actor = actor);
    let mut children = Vec::new();
    for at in pool.children.remove(&parent.id).filter(|_| depth < DEEPEST).unwrap_or_default() {
        if let Some(mut child) = pool.sessions[at].take() {
            child.events.retain(|event| !matches!(event.what, What::Gap(Gap::Parent)));
            subagents.push(child.id.clone());
            adopt(&mut child, depth + 1, pool, subagents);
            child.events.iter_mut().for_each(|event| pin(event, &child.directory));
            parent.skipped += child.skipped;
            children.push(child);
        }
    }

    let delegates = |event: &Event| event.call().is_some_and(|call| matches!(call.action, Action::Delegate { .. }));
    if children.is_empty() && !parent.events.iter().any(delegates) {
        return;
    }
    let timed = |session: &Session| {
        session.events.iter().all(|event| event.time.is_some() || matches!(event.what, What::Gap(_)))
    };
    let by_time = timed(parent) && children.iter().all(timed);
    let places: HashMap<String, usize> =
        children.iter().enumerate().rev().map(|(at, child)| (child.id.clone(), at)).collect();
    let mut events = Vec::with_capacity(parent.events.len());
    for event in std::mem::take(&mut parent.events) {
        let Some(Action::Delegate { child, prompt }) = event.call().map(|call| &call.action) else {
            events.push(event);
            continue;
        };
        let asked = |session: &Session| {
            session.events.iter().any(
                |first| matches!(&first.what, What::Prompt(text) if !text.is_empty() && text.trim() == prompt.trim()),
            )
        };
        let named = child.as_ref().and_then(|child| places.get(child).copied());
        let found = named.or_else(|| children.iter().position(asked));
        // The parent's record stops following a subagent once that has been sent to the background.
        let breaks_off = found.is_some_and(|found| !has_replied(&children[found]));
        match found {
            Some(_) if by_time => {}
            Some(found) => events.append(&mut children[found].events),
            None => events.extend(stand_ins(&event)),
        }
        if breaks_off && event.call().is_some_and(Call::goes_on_unseen) {
            events.push(Event { what: What::Gap(Gap::Subagent), ..event });
        }
        events.push(event);
    }
    parent.events = merge(events, merge_all(children.into_iter().map(|child| child.events).collect()));
}

/// Whether the last thing that `session` did was to reply.
fn has_replied(session: &Session) -> bool {
    let last = session.events.iter().rfind(|event| matches!(event.what, What::Call(_) | What::Reply { .. }));
    last.is_some_and(|event| event.call().is_none())
}

/// What stands for a subagent whose own record is missing: a gap, and its report. `event` is its call, which
/// comes right after them. That call's prompt is empty where the record does not say what was asked.
pub fn stand_ins(event: &Event) -> Vec<Event> {
    let Some(call) = event.call().filter(|call| call.status != Status::Refused) else { return Vec::new() };
    let report = (call.status == Status::Done).then(|| {
        let pieces = thinking::split(Voice::Report, &call.output).into_iter();
        let said: Vec<&str> = pieces.filter(|(voice, _)| *voice == Voice::Report).map(|(_, text)| text).collect();
        What::Reply { voice: Voice::Report, text: said.join("\n") }
    });
    [What::Gap(Gap::Subagent)].into_iter().chain(report).map(|what| Event { what, ..*event }).collect()
}

/// An event of `thread`, as that of `actor` in a linked session.
pub fn adopted(mut event: Event, actor: usize, thread: &Session) -> Event {
    if actor > 0 {
        pin(&mut event, &thread.directory);
    }
    Event { actor, ..event }
}

/// A subagent's relative paths start in its own directory, which may not be its parent's.
fn pin(event: &mut Event, directory: &str) {
    if let What::Call(call) = &mut event.what {
        call.cwd = crate::path::resolve(directory, &call.cwd);
    }
}

/// Merges by halves, so that many subagents do not each cost a pass over all the events.
fn merge_all(mut threads: Vec<Vec<Event>>) -> Vec<Event> {
    if threads.len() < 2 {
        return threads.pop().unwrap_or_default();
    }
    let later = threads.split_off(threads.len() / 2);
    merge(merge_all(threads), merge_all(later))
}

/// Interleaves by time, and keeps the order within each side.
pub fn merge(parent: Vec<Event>, child: Vec<Event>) -> Vec<Event> {
    if child.is_empty() {
        return parent;
    }
    let mut merged = Vec::with_capacity(parent.len() + child.len());
    let mut child = child.into_iter().peekable();
    for event in parent {
        merged.extend(std::iter::from_fn(|| child.next_if(|next| next.time <= event.time)));
        merged.push(event);
    }
    merged.extend(child);
    merged
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::trace::Loader;

    const ASKED: &str = "Run the tests.";

    fn lines(records: &[Value]) -> String {
        records.iter().map(|record| format!("{record}\n")).collect()
    }

    fn kilo() -> [String; 3] {
        let input = json!({"prompt": ASKED});
        let state = json!({"status": "completed", "input": input, "output": "Done."});
        let part = json!({"type": "tool", "tool": "task", "state": state});
        let message = json!({"info": {"role": "assistant"}, "parts": [part]});
        let call = format!("**Tool: task**\n\n**Input:**\n```json\n{input}\n```\n\n**Output:**\n```\nDone.\n```");
        [
            json!({"info": {"id": "ses_1", "directory": "/p"}, "messages": [message]}).to_string(),
            lines(&[json!({"type": "tool_use", "timestamp": 1, "sessionID": "ses_1", "part": part})]),
            format!("**Session ID:** ses_1\n\n---\n\n## Assistant\n\n{call}\n"),
        ]
    }

    fn claude(tool: &str) -> String {
        let record =
            |kind, block| json!({"type": kind, "sessionId": "s", "uuid": kind, "message": {"content": [block]}});
        lines(&[
            record("assistant", json!({"type": "tool_use", "id": "t", "name": tool, "input": {"prompt": ASKED}})),
            record("user", json!({"type": "tool_result", "tool_use_id": "t", "content": "Done."})),
        ])
    }

    fn codex() -> [String; 3] {
        let record = |kind, payload| json!({"type": kind, "timestamp": "2026-01-01T00:00:00Z", "payload": payload});
        let rollout = |call| {
            let output = json!({"type": "function_call_output", "call_id": "c", "output": "Done."});
            let meta = record("session_meta", json!({"id": "s"}));
            lines(&[meta, record("response_item", call), record("response_item", output)])
        };
        let arguments = json!({"message": ASKED}).to_string();
        let script = format!("await tools.spawn_agent({arguments})");
        let item = json!({"type": "collab_tool_call", "tool": "spawn_agent", "prompt": ASKED, "status": "completed"});
        [
            rollout(json!({"type": "function_call", "call_id": "c", "name": "spawn_agent", "arguments": arguments})),
            rollout(json!({"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": script})),
            lines(&[
                json!({"type": "thread.started", "thread_id": "s"}),
                json!({"type": "item.completed", "item": item}),
            ]),
        ]
    }

    fn cline() -> String {
        let call = format!("<new_task>\n<message>{ASKED}</message>\n</new_task>");
        let result = "[new_task completed] Result: Done.";
        format!("**User:**\n\nGo.\n\n---\n\n**Assistant:**\n\n{call}\n\n---\n\n**User:**\n\n{result}\n")
    }

    #[test]
    fn a_missing_subagent_leaves_a_gap_then_its_report_then_the_call_with_its_prompt() {
        for record in kilo().into_iter().chain(codex()).chain([claude("Task"), claude("Agent"), cline()]) {
            let mut loader = Loader::new(None, |_| Ok(Vec::new()));
            loader.text(&record, "record");
            let sessions = loader.finish().sessions;
            let events = sessions.iter().flat_map(|session| &session.events).map(|event| &event.what);
            let events: Vec<&What> = events.skip_while(|what| !matches!(what, What::Gap(Gap::Subagent))).collect();
            let [_, What::Reply { voice: Voice::Report, .. }, What::Call(call), ..] = events[..] else {
                panic!("{record}\n{sessions:?}");
            };
            assert!(matches!(&call.action, Action::Delegate { prompt, .. } if prompt == ASKED), "{record}");
        }
    }
}
