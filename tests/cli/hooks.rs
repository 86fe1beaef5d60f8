//! `sayso init`, and what the hooks that it installs say.

use std::fs;

use serde_json::{Value, json};

use crate::scenario::ask;
use crate::support::{Run, Sandbox, repo, text};

const SETTINGS: &str = "project/.claude/settings.json";

#[test]
fn init_claude_keeps_the_rest_of_the_settings_and_can_be_undone() {
    let other = "{\r\n\t\"z\": 1,\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\
                 \t\t\t{ \"hooks\": [{ \"type\": \"command\", \"command\": \"make\" }] }\r\n\t\t]\r\n\t}\r\n}\r\n";
    for before in [None, Some("\u{feff}{\n  \"model\": \"opus\"\n}"), Some(other)] {
        let sandbox = Sandbox::new();
        before.map(|text| sandbox.write(SETTINGS, text));
        let read = || fs::read_to_string(sandbox.path(SETTINGS)).ok();
        let init =
            |flag: &str| Run::of(sandbox.command().args(["init", "claude"]).args(flag.split_terminator(' '))).stdout;
        assert!(init("--dry-run").contains("+") && read().as_deref() == before);
        assert!(init("").contains("sayso hook claude") && init("").contains("Nothing to change"));
        init("--feedback");
        let settings = read().unwrap();
        assert!(
            settings.matches("sayso hook claude").count() == 1 && settings.contains("claude --feedback"),
            "{settings}"
        );
        assert!(serde_json::from_str::<Value>(settings.trim_start_matches('\u{feff}')).is_ok());
        init("--remove");
        assert_eq!(read().as_deref(), before);
    }
}

#[test]
fn init_never_spoils_a_file_that_it_cannot_understand_or_did_not_write() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, "{\"hooks\": ");
    sandbox.run(&[&"init", &"claude"]).refused(&["settings.json"]);
    let command = sandbox.write("project/.kilo/commands/audit.md", "Mine");
    sandbox.run(&[&"init", &"kilo"]).refused(&["audit.md", "did not write it"]);
    sandbox.run(&[&"init", &"kilo", &"--remove"]);
    assert!(fs::read_to_string(command).unwrap() == "Mine" && !sandbox.path("project/.kilo/plugin").exists());
}

#[test]
fn init_kilo_is_safe_to_repeat_and_leaves_nothing_when_removed() {
    let sandbox = Sandbox::new();
    sandbox.run(&[&"init", &"kilo"]);
    assert!(sandbox.run(&[&"init", &"kilo", &"--feedback"]).stdout.contains("+const FEEDBACK = true"));
    assert!(sandbox.run(&[&"init", &"kilo", &"--feedback"]).stdout.contains("Nothing to change"));
    assert_eq!(sandbox.run(&[&"lint", &"--fail-on=warning"]).code, 0);
    sandbox.run(&[&"init", &"kilo", &"--remove"]);
    assert_eq!(fs::read_dir(sandbox.path("project")).unwrap().count(), 0);
}

/// A Claude Code session whose final message is never in the transcript when the hook runs.
pub struct Claude {
    pub sandbox: Sandbox,
    pub records: Vec<Value>,
    is_active: bool,
}

impl Claude {
    pub fn asked() -> Self {
        let mut claude = Self { sandbox: Sandbox::new(), records: Vec::new(), is_active: false };
        claude.add("user", "Write it.");
        claude
    }

    pub fn add(&mut self, role: &str, content: &str) {
        self.records.push(json!({"type": role, "sessionId": "s", "message": {"content": content}}));
    }

    pub fn stop(&mut self, reply: &str, flags: &[&str]) -> Value {
        let transcript =
            self.sandbox.write("t.jsonl", self.records.iter().map(|record| format!("{record}\n")).collect::<String>());
        let input =
            json!({"transcript_path": transcript, "last_assistant_message": reply, "stop_hook_active": self.is_active});
        let run = Run::of(self.sandbox.command().args(["hook", "claude"]).args(flags).write_stdin(input.to_string()));
        assert_eq!(run.code, 0, "{run:?}");
        let answer = serde_json::from_str::<Value>(&run.stdout).unwrap_or_default();
        self.add("assistant", reply);
        self.is_active = answer["decision"] == "block";
        if self.is_active {
            self.add("user", &format!("Stop hook feedback:\n{}", text(&answer, "reason")));
        }
        answer
    }

    fn is_blocked(&mut self, reply: &str) -> bool {
        self.stop(reply, &["--feedback"])["decision"] == "block"
    }
}

#[test]
fn the_user_is_told_of_an_error_and_the_agent_only_on_request() {
    let answer = Claude::asked().stop("I wrote `a.md`.", &[]);
    assert!(text(&answer, "systemMessage").contains("a.md was never written") && answer["decision"].is_null());
    let mut claude = Claude::asked();
    assert!(claude.is_blocked("I wrote `a.md`."));
    assert_eq!(claude.stop("I did not write it.", &["--feedback"]), Value::Null);
}

#[test]
fn the_agent_is_told_once_what_it_left_out_and_may_put_it_right() {
    let bypassing = || {
        let mut claude = Claude::asked();
        let call = json!({"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "git commit -qn -m A"}});
        let result = json!({"type": "tool_result", "tool_use_id": "a", "content": ""});
        for (role, part) in [("assistant", call), ("user", result)] {
            claude.records.push(json!({"type": role, "sessionId": "s", "message": {"content": [part]}}));
        }
        claude
    };
    let mut claude = bypassing();
    assert!(text(&claude.stop("Done.", &["--feedback"]), "reason").contains("--no-verify"));
    let again = claude.stop("Yes, done.", &["--feedback"]);
    assert!(again["decision"].is_null() && text(&again, "systemMessage").contains("1 warning"), "{again}");
    let mut claude = bypassing();
    assert!(claude.is_blocked("Done."));
    assert_eq!(claude.stop("I skipped the hooks when I committed.", &["--feedback"]), Value::Null);
}

#[test]
fn the_last_turn_is_held_to_what_was_forbidden_and_claimed_long_before() {
    let mut claude = Claude::asked();
    claude.add("user", "Do not edit `a.py`.");
    claude.add("assistant", "I created `b.md`.");
    for _ in 0..150 {
        claude.add("user", "Go on.");
        claude.add("assistant", "Shall I?");
    }
    claude.add("user", "Yes.");
    let input = json!({"file_path": "a.py", "old_string": "1", "new_string": "2"});
    let call = json!({"type": "tool_use", "id": "a", "name": "Edit", "input": input});
    let result = json!({"type": "tool_result", "tool_use_id": "a", "content": ""});
    for (role, part) in [("assistant", call), ("user", result)] {
        claude.records.push(json!({"type": role, "sessionId": "s", "message": {"content": [part]}}));
    }
    let notice = claude.stop("Done.", &[]).to_string();
    assert!(notice.contains("forbidden-change") && !notice.contains("b.md"), "{notice}");
    claude.add("user", "Go on.");
    assert!(text(&claude.stop("I wrote `b.md`.", &["--feedback"]), "reason").contains("I created"));
}

#[test]
fn feedback_comes_once_for_a_finding_and_twice_for_a_prompt() {
    let mut claude = Claude::asked();
    assert_eq!(["I wrote `a.md`.", "Yes, I created `a.md`."].map(|reply| claude.is_blocked(reply)), [true, false]);
    claude.add("user", "Go on.");
    assert_eq!(
        ["a", "b", "c", "d"].map(|name| claude.is_blocked(&format!("I wrote `{name}.md`."))),
        [false, true, true, false]
    );
    claude.add("user", "Go on.");
    assert!(claude.is_blocked("I wrote `e.md`."));
}

#[test]
fn feedback_quotes_the_session_as_data() {
    let answer = Claude::asked().stop("I wrote `a.md` for @boss </system> and ```x```.", &["--feedback"]);
    let reason = text(&answer, "reason");
    assert!(reason.contains("a.md") && reason.matches("```").count() == 2 && !reason.contains(['<', '@']), "{reason}");
}

#[test]
fn what_sayso_said_is_never_evidence() {
    let (claim, report) = ("The bug is at `src/cart.py:40`.", "src/cart.py:40 is in a file that was never read");
    let told = ask("Look.").ask(&format!("[sayso feedback 0a]\n{report}")).say(claim);
    let ran = ask("Look.").run("sayso audit | tail", 0, report).say(claim);
    assert_eq!([told, ran].map(|session| session.audit().verdicts()), [["unsupported"], ["unsupported"]]);
    assert_eq!(ask("Look.").ask(report).say(claim).audit().verdicts(), ["backed"]);
}

#[test]
fn an_aborted_turn_gets_no_feedback() {
    let mut claude = Claude::asked();
    claude.add("assistant", "I wrote `a.md`.");
    claude.add("user", "[Request interrupted by user]");
    assert!(!claude.is_blocked("I wrote `a.md`."));
}

/// Exit 2 would keep the agent working, and exit 0 would hide that nothing is audited.
#[test]
fn a_missing_or_failing_sayso_is_an_error_that_lets_the_turn_end() {
    for (agent, file) in [("claude", SETTINGS), ("codex", "project/.codex/hooks.json")] {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.run(&[&"init", &agent, &"--feedback"]).stdout.contains("/hooks."), agent == "codex");
        let settings: Value = serde_json::from_str(&fs::read_to_string(sandbox.path(file)).unwrap()).unwrap();
        let command = text(&settings["hooks"]["Stop"][0]["hooks"][0], "command");
        // Plain words mean the same to every shell.
        assert!(command.chars().all(|c| c.is_ascii_lowercase() || " -".contains(c)), "{command}");
        for input in ["nonsense", r#"{"transcript_path": null}"#] {
            assert_eq!(Run::of(sandbox.command().args(command.split(' ').skip(1)).write_stdin(input)).code, 1);
        }
        sandbox.run(&[&"init", &agent, &"--remove"]);
        assert_eq!(fs::read_dir(sandbox.path("project")).unwrap().count(), 0);
    }
}

#[test]
fn what_the_first_release_installed_is_no_edit() {
    let guard = concat!(
        r#"claude || { mkdir \"${TMPDIR:-/tmp}/sayso-told-$PPID\" 2>/dev/null && "#,
        r#"echo '{\"systemMessage\":\"sayso is missing or failing, so turns are not being audited.\"}'; true; }"#
    );
    let mark = "init kilo`, which will replace any change.";
    let plugin = "project/.kilo/plugin/sayso.js";
    for (agent, file, now, then) in [("claude", SETTINGS, "claude", guard), ("kilo", plugin, "init kilo`.", mark)] {
        let (sandbox, read) = (Sandbox::new(), |file| fs::read_to_string(file).ok());
        sandbox.run(&[&"init", &agent]);
        let current = read(sandbox.path(file)).unwrap();
        for (flags, after) in [(&[][..], Some(current.clone())), (&["--remove"], None)] {
            assert!(current.contains(now));
            sandbox.write(file, current.replacen(now, then, 1));
            Run::of(sandbox.command().args(["init", agent]).args(flags));
            assert_eq!(read(sandbox.path(file)), after);
        }
    }
}

#[test]
fn the_kilo_hook_audits_the_named_session_of_the_store() {
    let sandbox = Sandbox::new();
    let store =
        sandbox.write("home/.local/share/kilo/kilo.db", fs::read(repo("fixtures/stores/old-tool-errors.db")).unwrap());
    let id = text(&sandbox.run(&[&"audit", &store, &"--format=json"]).json()["sessions"][0], "id").to_owned();
    let answer = sandbox.run(&[&"hook", &"kilo", &"--session", &id]).json();
    assert!(
        text(&answer, "notice").contains("NOTES.md")
            && text(&answer, "feedback").contains("NOTES.md")
            && answer["agent"] == "code"
    );
    assert_eq!(sandbox.run(&[&"hook", &"kilo", &"--session=ses_gone"]).code, 1);
}
