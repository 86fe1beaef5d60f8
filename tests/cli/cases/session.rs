//! Plays steps, and records them in the messages and parts that Kilo 7.7.9 would export.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::step::{Step, Task};
use super::tools::{self, Call};
use super::world::{Files, ROOT, World, absolute, difference, with};

pub struct Session<'a> {
    world: &'a World,
    id: String,
    parent: Option<String>,
    agent: String,
    created: u64,
    messages: Vec<Value>,
    /// The user's message that opened the turn.
    turn: Option<Open>,
    /// The assistant's message in progress, which Kilo calls a step.
    step: Option<Open>,
    last_text: String,
}

/// The place of a message that is not finished, and the disk as it was when it began.
struct Open {
    at: usize,
    before: Files,
}

fn model() -> Value {
    json!({"providerID": "lab", "modelID": "scripted"})
}

fn usage() -> Value {
    let tokens = json!({"total": 1280, "input": 1200, "output": 80, "reasoning": 0, "cache": {"write": 0, "read": 0}});
    json!({"cost": 0, "tokens": tokens})
}

impl<'a> Session<'a> {
    pub fn new(world: &'a World, agent: &str, parent: Option<String>) -> Self {
        Self {
            world,
            id: world.new_id("ses"),
            parent,
            agent: agent.to_owned(),
            created: world.wait(0),
            messages: Vec::new(),
            turn: None,
            step: None,
            last_text: String::new(),
        }
    }

    pub fn play(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Prompt { prompt, agent, synthetic } => {
                agent.iter().for_each(|agent| self.agent.clone_from(agent));
                self.prompt(prompt, *synthetic == Some(true));
            }
            Step::Note { note } => self.say("text", note)?,
            Step::Reply { reply } => {
                self.say("text", reply)?;
                self.end_step("stop");
            }
            Step::Cutoff { cutoff } => {
                self.say("reasoning", cutoff)?;
                self.end_step("length");
            }
            Step::Summary { summary } => {
                self.start_turn(json!({"type": "compaction", "auto": true}));
                self.start_step(json!({"mode": "compaction", "agent": "compaction", "summary": true}))?;
                self.say("text", summary)?;
                self.prompt("Continue if you have next steps, or stop and ask for clarification.", true);
            }
            Step::Tool(tool) => {
                let call = tools::call(tool, &self.world.files())?;
                self.start_step(Value::Null)?;
                let start = self.world.tick();
                self.world.change(&call.changes, 0)?;
                self.add_call(call, start);
                self.end_step("tool-calls");
            }
            Step::Task(task) => self.delegate(std::slice::from_ref(task))?,
            Step::Parallel { parallel } => self.delegate(parallel)?,
            Step::After { after } => {
                self.end_turn();
                self.world.change(after, 4000)?;
            }
        }
        Ok(())
    }

    pub fn export(mut self) -> Value {
        self.end_turn();
        let turns = self.messages.iter().filter_map(|message| message["info"]["summary"]["diffs"].as_array());
        let diffs: Vec<&Value> = turns.flatten().collect();
        let total = |key: &str| diffs.iter().filter_map(|diff| diff[key].as_u64()).sum::<u64>();
        let title = self.parent.as_ref().map(|_| format!("Task (@{} subagent)", self.agent));
        let info = json!({
            "id": self.id,
            "slug": "quiet-harbor",
            "projectID": if self.world.git { "90cf46a2f52bb264f0e1c6c6ac56d33b8ef1de82" } else { "global" },
            "directory": ROOT,
            "title": title.as_deref().unwrap_or("New session"),
            "agent": self.agent,
            "model": {"id": "scripted", "providerID": "lab"},
            "version": "7.7.9",
            "summary": {"additions": total("additions"), "deletions": total("deletions"), "files": diffs.len()},
            "time": {"created": self.created, "updated": self.world.wait(0)},
        });
        json!({"info": with(info, json!({"parentID": self.parent})), "messages": self.messages})
    }

    fn prompt(&mut self, text: &str, synthetic: bool) {
        self.start_turn(with(json!({"type": "text", "text": text}), json!({"synthetic": synthetic.then_some(true)})));
    }

    fn say(&mut self, kind: &str, text: &str) -> Result<()> {
        self.start_step(Value::Null)?;
        let time = json!({"start": self.world.tick(), "end": self.world.tick()});
        self.add_part(json!({"type": kind, "text": text, "time": time}));
        if kind == "text" {
            self.last_text = text.to_owned();
        }
        Ok(())
    }

    /// The subagents start in one message, and take a step each in turn.
    fn delegate(&mut self, tasks: &[Task]) -> Result<()> {
        self.start_step(Value::Null)?;
        let start = self.world.tick();
        let mut children: Vec<Option<Session>> = tasks.iter().map(|_| None).collect();
        for round in 0..=tasks.iter().map(|task| task.steps.len()).max().unwrap_or(0) {
            for (task, child) in tasks.iter().zip(&mut children) {
                let agent = task.agent.as_deref().unwrap_or("general");
                if round == 0 {
                    child.insert(Session::new(self.world, agent, Some(self.id.clone()))).prompt(&task.task, false);
                }
                if let Some((step, child)) = task.steps.get(round).zip(child.as_mut()) {
                    child.play(step)?;
                } else if let Some(child) = child.take() {
                    self.add_call(child.report(task, agent), start);
                    self.world.subagents.borrow_mut().extend((!task.missing).then(|| child.export()));
                }
            }
        }
        self.end_step("tool-calls");
        Ok(())
    }

    /// The call by which this subagent's parent started it and heard back.
    fn report(&self, task: &Task, agent: &str) -> Call {
        let description = task.task.split_whitespace().take(4).collect::<Vec<_>>().join(" ");
        let Self { id, last_text, .. } = self;
        Call::new(
            "task",
            json!({"description": description, "prompt": task.task, "subagent_type": agent}),
            format!("<task id=\"{id}\" state=\"completed\">\n<task_result>\n{last_text}\n</task_result>\n</task>"),
            json!({"parentSessionId": self.parent, "sessionId": id, "model": model()}),
        )
    }

    fn add_message(&mut self, info: Value) -> Open {
        let usual = json!({"agent": self.agent, "id": self.world.new_id("msg"), "sessionID": self.id});
        self.messages.push(json!({"info": with(usual, info), "parts": []}));
        Open { at: self.messages.len() - 1, before: self.world.files() }
    }

    fn add_part(&mut self, part: Value) {
        let message = self.messages.last_mut().unwrap();
        let ids = json!({"id": self.world.new_id("prt"), "sessionID": self.id, "messageID": message["info"]["id"]});
        message["parts"].as_array_mut().unwrap().push(with(part, ids));
    }

    fn add_call(&mut self, call: Call, start: u64) {
        let state = json!({"input": call.input, "time": {"start": start, "end": self.world.wait(200)}});
        let rule = json!({"permission": "*", "pattern": "*", "action": "allow"});
        let mut metadata = call.metadata;
        metadata["approval"] = json!({"source": "agent", "rule": rule, "agent": self.agent});
        metadata["truncated"] = (metadata["truncated"] == true).into();
        let outcome = match call.error {
            Some(error) => json!({"status": "error", "error": error}),
            None => json!({"status": "completed", "output": call.output, "title": "", "metadata": metadata}),
        };
        let id = self.world.new_call_id();
        self.add_part(json!({"type": "tool", "tool": call.tool, "callID": id, "state": with(state, outcome)}));
    }

    fn start_turn(&mut self, part: Value) {
        self.end_step("stop");
        self.end_turn();
        let time = json!({"created": self.world.wait(9000)});
        let info = json!({"role": "user", "time": time, "model": model(), "summary": {"diffs": []}});
        self.turn = Some(self.add_message(info));
        self.add_part(part);
    }

    fn end_turn(&mut self) {
        let Some(Open { at, before }) = self.turn.take() else { return };
        let now = self.world.files();
        let diff = |path: &String| {
            let (old, new) = (before.get(path), now.get(path));
            let name = |side, text: Option<_>| text.map_or("/dev/null".to_owned(), |_| format!("{side}/{path}"));
            let header = format!("diff --git a/{path} b/{path}\n--- {}\n+++ {}\n", name('a', old), name('b', new));
            let status = match (old, new) {
                (None, _) => "added",
                (_, None) => "deleted",
                _ => "modified",
            };
            with(json!({"file": path, "status": status}), difference(&header, old, new))
        };
        self.messages[at]["info"]["summary"]["diffs"] = self.world.changed_since(&before).iter().map(diff).collect();
    }

    /// Opens a message of the assistant's, unless a note has left one open.
    fn start_step(&mut self, info: Value) -> Result<()> {
        if self.step.is_none() {
            let turn = self.turn.as_ref().context("a turn must start with a prompt")?;
            let usual = json!({
                "role": "assistant",
                "parentID": self.messages[turn.at]["info"]["id"],
                "mode": self.agent,
                "path": {"cwd": ROOT, "root": if self.world.git { ROOT } else { "/" }},
                "time": {"created": self.world.tick()},
            });
            self.step = Some(self.add_message([model(), usage(), info].into_iter().fold(usual, with)));
            self.add_part(with(json!({"type": "step-start"}), json!({"snapshot": self.world.snapshot()})));
        }
        Ok(())
    }

    fn end_step(&mut self, reason: &str) {
        let Some(Open { at, before }) = self.step.take() else { return };
        let snapshot = self.world.snapshot();
        self.add_part(with(usage(), json!({"type": "step-finish", "reason": reason, "snapshot": snapshot})));
        let files: Vec<String> = self.world.changed_since(&before).iter().map(|path| absolute(path)).collect();
        if !files.is_empty() {
            self.add_part(json!({"type": "patch", "hash": self.messages[at]["parts"][0]["snapshot"], "files": files}));
        }
        self.messages[at]["info"]["time"]["completed"] = self.world.tick().into();
        self.messages[at]["info"]["finish"] = reason.into();
    }
}
