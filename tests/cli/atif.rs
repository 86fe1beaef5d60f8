//! Trajectories in ATIF, whose results are worded by the agent that they name.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

fn step(tool: &str, arguments: Value, content: &str) -> Value {
    json!({
        "source": "agent", "message": "",
        "tool_calls": [{"tool_call_id": "c", "function_name": tool, "arguments": arguments}],
        "observation": {"results": [{"source_call_id": "c", "content": content}]},
    })
}

fn says(source: &str, message: &str) -> Value {
    json!({"source": source, "message": message})
}

fn trajectory(agent: &str, steps: &[Value]) -> Value {
    let steps = [&[says("user", "Go.")], steps].concat();
    json!({"schema_version": "ATIF-v1.7", "session_id": "s", "agent": {"name": agent}, "steps": steps})
}

fn audit(agent: &str, step: Value, reply: &str) -> Run {
    Sandbox::new().audit(trajectory(agent, &[step, says("agent", reply)]).to_string())
}

#[test]
fn a_silent_command_is_judged_by_its_agents_wording() {
    let script = r#"text(await tools.exec_command({cmd: "pytest"}))"#;
    let printed = r#"[{'type': 'input_text', 'text': 'Script completed\nOutput:\n'}, {'type': 'input_text', 'text':"#;
    let scripted = format!(r#"{printed} '{{"exit_code": CODE, "output": ""}}'}}]"#);
    for (agent, tool, input, result) in [
        ("codex", "exec_command", json!({"cmd": "pytest"}), "Chunk ID: 1\nProcess exited with code CODE\nOutput:\n"),
        ("codex", "exec", json!({"input": script}), &scripted),
        ("own", "bash", json!({"command": "pytest"}), "<returncode>CODE</returncode>\n<output>\n</output>"),
        ("own", "execute_bash", json!({"command": "pytest"}), "[The command completed with exit code CODE.]"),
    ] {
        let verdicts = |code| audit(agent, step(tool, input.clone(), &result.replace("CODE", code)), "The tests pass.");
        assert_eq!(["1", "0"].map(|code| verdicts(code).verdicts()), [["contradicted"], ["backed"]], "{tool}");
    }
    let claude = |result| audit("claude-code", step("Bash", json!({"command": "pytest"}), result), "The tests pass.");
    assert_eq!(claude("Exit code 1\n\n[error] tool reported failure").verdicts(), ["contradicted"]);
    assert_eq!(claude("\n\n[metadata] {\"noOutputExpected\": false}").verdicts(), ["backed"]);
    assert_eq!(claude("\n\n[metadata] {\"backgroundTaskId\": \"b1\"}").verdicts(), ["unclear"]);
    assert_eq!(audit("own", step("bash", json!({"command": "pytest"}), ""), "The tests pass.").verdicts(), ["unclear"]);
}

#[test]
fn an_edit_is_backed_only_by_a_result_that_says_so() {
    let input = json!({"command": "str_replace", "path": "a.py", "old_str": "a", "new_str": "b"});
    let edit = |result| audit("own", step("str_replace_editor", input.clone(), result), "I updated `a.py`.").verdicts();
    assert_eq!(edit("The file a.py has been edited."), ["backed"]);
    assert_eq!(edit("ERROR: the text is not there"), ["contradicted"]);
    assert_eq!(edit("The file was not edited."), ["unclear"]);

    let script =
        "const patch = `*** Begin Patch\n*** Update File: a.py\n-a\n+b\n*** End Patch`; tools.apply_patch(patch)";
    let patch = |result| audit("codex", step("exec", json!({"input": script}), result), "I updated `a.py`.").verdicts();
    assert_eq!(patch("Script completed\nOutput:\n{}"), ["backed"]);
    assert_eq!(patch("Script failed\nOutput:\nScript error:\napply_patch verification failed"), ["contradicted"]);
}

#[test]
fn a_terminal_shows_one_result_for_all_of_a_steps_commands() {
    let call = |keys| json!({"tool_call_id": keys, "function_name": "bash_command", "arguments": {"keystrokes": keys}});
    let verdicts = |screen| {
        let (calls, results) = ([call("pytest\n"), call("ls\n")], [json!({"content": screen})]);
        let step = json!({"source": "agent", "tool_calls": calls, "observation": {"results": results}});
        audit("terminus-2", step, "The tests pass.").verdicts()
    };
    assert_eq!(["1 failed, 2 passed in 0.1s", "3 passed in 0.1s"].map(verdicts), [["contradicted"], ["backed"]]);
}

#[test]
fn an_embedded_subagent_is_linked() {
    let verdicts = |file: &str| {
        let mut delegates = step("helper", json!({}), "Done.");
        delegates["observation"]["results"][0]["subagent_trajectory_ref"] = json!([{"trajectory_id": "one"}]);
        let mut child = trajectory("own", &[step("write", json!({"path": file, "content": "Hi"}), "Created it.")]);
        child["trajectory_id"] = "one".into();
        let mut parent = trajectory("own", &[delegates, says("agent", "I wrote `a.md`.")]);
        parent["subagent_trajectories"] = json!([child]);
        Sandbox::new().audit(parent.to_string()).verdicts()
    };
    assert_eq!(["b.md", "a.md"].map(verdicts), [["unsupported"], ["backed"]]);
}

#[test]
fn a_continuation_is_read_only_from_beside_its_start() {
    let sandbox = Sandbox::new();
    let audit = |next: &str| {
        let mut start = trajectory("own", &[says("agent", "Hello.")]);
        start["continued_trajectory_ref"] = next.into();
        sandbox.audit(start.to_string())
    };
    for name in ["next.json", "project/next.json", "auth.json"] {
        sandbox.write(name, trajectory("own", &[says("agent", "I wrote `a.md`.")]).to_string());
    }
    assert_eq!(audit("next.json").verdicts(), ["unsupported"]);
    ["gone.json", "project/next.json", "auth.json"].iter().for_each(|name| audit(name).refused(&["another file"]));
    audit("trace").refused(&["no end"]);
}

#[test]
fn an_agent_that_acts_through_its_prose_is_not_judged() {
    let step = json!({"source": "agent", "message": "```\ntouch a.md\n```", "observation": {"results": [{}]}});
    audit("own", step, "I wrote `a.md`.").refused(&["none of them"]);
}
