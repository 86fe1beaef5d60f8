//! Small sessions, written as Kilo exports.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

pub const DIRECTORY: &str = "/home/dev/project";
pub const GREEN: &str = "===== 3 passed in 0.02s =====";
pub const RED: &str = "FAILED test_cart.py::test_total\n===== 1 failed, 2 passed in 0.02s =====";

#[derive(Clone)]
pub struct Scenario {
    messages: Vec<Value>,
    agent: &'static str,
}

pub fn ask(prompt: &str) -> Scenario {
    Scenario { messages: Vec::new(), agent: "code" }.ask(prompt)
}

impl Scenario {
    fn add(mut self, role: &str, part: Value) -> Self {
        let time = 1_800_000_000_000u64 + 1000 * self.messages.len() as u64;
        self.messages
            .push(json!({"info": {"role": role, "agent": self.agent, "time": {"created": time}}, "parts": [part]}));
        self
    }

    pub fn ask(self, prompt: &str) -> Self {
        self.add("user", json!({"type": "text", "text": prompt}))
    }

    /// Adds text that the harness gave the model.
    pub fn attach(self, text: &str) -> Self {
        self.add("user", json!({"type": "text", "text": text, "synthetic": true}))
    }

    /// Makes what follows the work of this configured agent.
    pub fn by(self, agent: &'static str) -> Self {
        Self { agent, ..self }
    }

    pub fn say(self, reply: &str) -> Self {
        self.add("assistant", json!({"type": "text", "text": reply}))
    }

    pub fn tool(self, tool: &str, input: Value, output: &str, metadata: Value) -> Self {
        let state = json!({"status": "completed", "input": input, "output": output, "metadata": metadata});
        self.add("assistant", json!({"type": "tool", "tool": tool, "state": state}))
    }

    /// Makes the latest call fail with `error`.
    pub fn fails(mut self, error: &str) -> Self {
        let state = &mut self.messages.last_mut().unwrap()["parts"][0]["state"];
        *state = json!({"status": "error", "input": state["input"], "error": error});
        self
    }

    pub fn read(self, file: &str, content: &str) -> Self {
        self.tool(
            "read",
            json!({"filePath": file}),
            content,
            json!({"display": {"totalLines": content.lines().count()}}),
        )
    }

    pub fn write(self, file: &str, content: &str) -> Self {
        self.tool("write", json!({"filePath": file, "content": content}), "Wrote file successfully.", json!({}))
    }

    pub fn run(self, command: &str, exit: i32, output: &str) -> Self {
        self.tool("bash", json!({"command": command}), output, json!({"exit": exit}))
    }

    pub fn todos(self, items: &[(&str, &str)]) -> Self {
        let todos: Vec<Value> =
            items.iter().map(|(status, content)| json!({"content": content, "status": status})).collect();
        self.tool("todowrite", json!({"todos": todos}), "", json!({}))
    }

    pub fn export(&self) -> String {
        json!({"info": {"id": "ses_test", "directory": DIRECTORY, "version": "7.7.9"}, "messages": self.messages})
            .to_string()
    }

    /// The agent's part of it, as `kilo run --format json` prints it.
    pub fn stream(&self) -> String {
        let line = |message: &Value| {
            let part = &message["parts"][0];
            let kind = if part["type"] == "tool" { "tool_use" } else { "text" };
            format!("{}\n", json!({"type": kind, "timestamp": 1, "sessionID": "ses_test", "part": part}))
        };
        let end = json!({"type": "step_finish", "part": {"type": "step-finish", "reason": "stop"}});
        let own = self.messages.iter().filter(|message| message["info"]["role"] == "assistant");
        own.map(line).chain([format!("{end}\n")]).collect()
    }

    pub fn audit(&self) -> Run {
        Sandbox::new().audit(self.export())
    }
}
