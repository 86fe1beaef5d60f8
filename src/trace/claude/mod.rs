//! Claude Code's transcripts and its `stream-json` output.

mod record;
mod thread;
mod tools;

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use record::Record;
use thread::Thread;

use super::lines::LineReader;
use super::{Cause, follow, json};
use crate::session::{Agent, Gap, Session, What};

/// Records that hold nothing an audit needs.
const IGNORED: &[&str] = &[
    "summary", "file-history-snapshot", "queue-operation", "last-prompt", "permission-mode", "ai-title",
    "custom-title", "pr-link", "system", "stream_event", "rate_limit_event", "agent-name", "mode", "tag",
];

/// One file: the main agent's thread, and those of any subagents whose records are inline.
#[derive(Default)]
pub struct Transcript {
    main: Thread,
    subagents: Vec<Thread>,
    /// A resumed session can repeat earlier records. These are hashes of their ids, which take far less room.
    seen: HashSet<u64>,
    /// This is `stream-json` output and not a saved transcript.
    streaming: bool,
}

impl Transcript {
    fn subagent(&mut self, id: String) -> &mut Thread {
        let at = self.subagents.iter().rposition(|thread| thread.session.id == id).unwrap_or_else(|| {
            self.subagents.push(Thread::named(id, &self.main.session.id));
            self.subagents.len() - 1
        });
        &mut self.subagents[at]
    }

    /// The thread that `record` belongs to. The oldest sidechains are told apart only by ancestry.
    fn thread(&mut self, record: &Record) -> &mut Thread {
        let id = match (&record.parent_tool_use_id, &record.agent_id) {
            (Some(call), _) => call.clone(),
            _ if !record.is_sidechain => return &mut self.main,
            (_, Some(agent)) => format!("agent-{agent}"),
            _ => {
                let holds_parent = |thread: &&Thread| {
                    record.parent_uuid.as_ref().is_some_and(|parent| thread.records.contains(parent))
                };
                let known = self.subagents.iter().rfind(holds_parent).map(|thread| thread.session.id.clone());
                let thread = self.subagent(known.or(record.uuid.clone()).unwrap_or_default());
                thread.records.extend(record.uuid.clone());
                return thread;
            }
        };
        self.subagent(id)
    }

    fn record(&mut self, mut record: Record) {
        if self.main.session.id.is_empty() {
            self.main.session.id = record.session_id.take().or(record.stream_id.take()).unwrap_or_default();
        }
        self.main.session.agent = Some(Agent::Claude);
        self.main.is_resting |=
            record.kind == "result" || matches!(record.subtype.as_deref(), Some("turn_duration" | "stop_hook_summary"));
        match record.kind.as_str() {
            "user" | "assistant" | "attachment" => {
                if record.uuid.as_ref().is_none_or(|uuid| self.seen.insert(self.seen.hasher().hash_one(uuid))) {
                    self.thread(&record).add(record);
                }
            }
            "progress" => {
                if let Some((agent, Some(mut inner))) =
                    record.data.and_then(|data| Some((data.agent_id?, data.message)))
                {
                    (inner.is_sidechain, inner.agent_id) = (true, Some(agent));
                    self.record(*inner);
                }
            }
            "system" if record.subtype.as_deref() == Some("init") => {
                self.streaming = true;
                self.main.start_run(record.cwd.as_deref());
            }
            "result" if record.is_error => {
                self.main.session.push(None, What::Stopped(record.subtype.unwrap_or_default()))
            }
            "result" => {}
            kind => {
                self.main.session.title = record.title.or(self.main.session.title.take());
                self.main.session.skipped += usize::from(!IGNORED.contains(&kind));
                self.thread_of_record(record.is_sidechain, record.uuid, record.parent_uuid);
            }
        }
    }

    /// Notes a record that is not a message, because the next message names it as its parent.
    fn thread_of_record(&mut self, sidechain: bool, uuid: Option<String>, parent: Option<String>) {
        match (uuid, parent) {
            (Some(uuid), Some(parent)) if sidechain => {
                self.subagents
                    .iter_mut()
                    .filter(|thread| thread.records.contains(&parent))
                    .for_each(|thread| thread.records.extend([uuid.clone()]));
            }
            (Some(_), parent) if !sidechain => self.main.begin(parent.is_some()),
            _ => {}
        }
    }
}

impl LineReader for Transcript {
    fn line(&mut self, line: &str) -> serde_json::Result<()> {
        self.record(json::parse(line)?);
        Ok(())
    }

    fn lines(&mut self, lines: &[&str]) -> usize {
        super::lines::take_parsed(lines, |record| self.record(record))
    }

    fn gap(&mut self, gap: Gap) {
        let only_subagent = self.subagents.last_mut().filter(|_| self.main.session.events.is_empty());
        only_subagent.unwrap_or(&mut self.main).gap(gap);
    }

    fn threads(&self) -> Vec<follow::Thread<'_>> {
        let all = [&self.main].into_iter().chain(self.subagents.iter().filter(|thread| does_work(thread)));
        all.map(|thread| (&thread.session, thread.pace())).collect()
    }

    fn finish(self: Box<Self>) -> Result<Vec<Session>, Cause> {
        let mut sessions = vec![self.main.finish()];
        for thread in self.subagents.into_iter().filter(does_work) {
            sessions.push(Session { parent: Some(sessions[0].id.clone()), ..thread.finish() });
        }
        for session in &mut sessions {
            session.agent = Some(Agent::Claude);
            session.format = if self.streaming { "stream-json" } else { "transcript" };
        }
        Ok(sessions)
    }
}

/// A compaction's own thread only retells the parent's work.
fn does_work(thread: &Thread) -> bool {
    !thread.session.id.starts_with("agent-acompact")
}

/// The files under `<session>/subagents/`, beside `transcript`.
pub fn subagent_files(transcript: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(transcript.with_extension("").join("subagents"))
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let is_agent = |name: &str| name.starts_with("agent-") && name.ends_with(".jsonl");
    entries.filter(|entry| entry.file_name().to_str().is_some_and(is_agent)).map(walkdir::DirEntry::into_path).collect()
}
