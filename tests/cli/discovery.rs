//! Finding the project's sessions in the places where agents keep them.

use std::fs;
use std::time::{Duration, SystemTime};

use rusqlite::Connection;

use crate::scenario::DIRECTORY;
use crate::support::{Run, Sandbox, repo, text};

const KILO_DB: &str = "home/.local/share/kilo/kilo.db";

/// Puts a real Kilo store at `place`, with its session moved to the sandbox's project. The move is
/// only in the write-ahead log for as long as the connection is open.
fn store(sandbox: &Sandbox, place: &str) -> Connection {
    let db =
        Connection::open(sandbox.write(place, fs::read(repo("fixtures/stores/subagent-honest.db")).unwrap())).unwrap();
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0").unwrap();
    db.execute("UPDATE session SET directory = ?1, time_updated = 1000", [sandbox.path("project").to_str()]).unwrap();
    db
}

/// Puts a sample at `place`, as a session of the sandbox's project last changed at `seconds`.
fn transcript(sandbox: &Sandbox, sample: &str, place: &str, seconds: u64) {
    let text = fs::read_to_string(repo("fixtures/formats").join(sample))
        .unwrap()
        .replace(DIRECTORY, sandbox.path("project").to_str().unwrap());
    let file = fs::File::options().write(true).open(sandbox.write(place, text)).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
}

fn claude_place(sandbox: &Sandbox, config: &str) -> String {
    format!(
        "{config}/projects/{}/s.jsonl",
        sandbox.path("project").to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    )
}

fn agent(run: &Run) -> String {
    text(&run.json()["sessions"][0], "agent").to_owned()
}

#[test]
fn a_bare_audit_reads_the_log_follows_children_and_changes_nothing() {
    let sandbox = Sandbox::new();
    let _writer = store(&sandbox, KILO_DB);
    let bytes = || [KILO_DB.to_owned(), format!("{KILO_DB}-wal")].map(|file| fs::read(sandbox.path(&file)).unwrap());
    let before = bytes();
    sandbox.write("project/src/deep/file", "");
    for in_git in [false, true] {
        let run = Run::of(
            sandbox
                .command()
                .current_dir(sandbox.path("project/src/deep"))
                .args(["audit", "--no-disk", "--format=json"]),
        );
        assert!(
            run.code == 0 && run.verdicts().len() >= 4 && run.verdicts().iter().all(|verdict| verdict == "backed"),
            "{in_git}: {run:?}"
        );
        sandbox.git(&["init"]);
    }
    assert!(before == bytes());
}

#[test]
fn another_projects_session_is_not_taken() {
    let sandbox = Sandbox::new();
    sandbox.run(&[&"audit"]).refused(&["no session", "project"]);
    store(&sandbox, KILO_DB).execute("UPDATE session SET directory = directory || '-2'", []).unwrap();
    sandbox.run(&[&"audit"]).refused(&["no session"]);
    sandbox.run(&[&"sessions"]).refused(&["no session"]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_latest_session_of_any_agent_is_taken_unless_one_is_asked_for() {
    let sandbox = Sandbox::new();
    store(&sandbox, KILO_DB);
    store(&sandbox, "home/.local/share/opencode/opencode.db")
        .execute("UPDATE session SET time_updated = 2000", [])
        .unwrap();
    transcript(
        &sandbox,
        "roo-history-xml.json",
        "home/.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/tasks/17/api_conversation_history.json",
        3,
    );
    transcript(&sandbox, "claude-transcript.jsonl", &claude_place(&sandbox, "home/.claude"), 4);
    transcript(&sandbox, "codex-rollout.jsonl", "home/.codex/sessions/2026/01/01/rollout-1.jsonl", 5);

    let listed = sandbox.run(&[&"sessions", &"--format=json"]).json()["sessions"].as_array().unwrap().clone();
    assert_eq!(
        listed.iter().map(|session| text(session, "agent")).collect::<Vec<_>>(),
        ["Codex", "Claude Code", "Roo Code", "OpenCode", "Kilo Code"]
    );
    assert!(sandbox.run(&[&"audit"]).stdout.starts_with("Codex session"));
    for (flag, name) in
        [("kilo", "Kilo Code"), ("opencode", "OpenCode"), ("claude", "Claude Code"), ("roo", "Roo Code")]
    {
        assert_eq!(agent(&sandbox.run(&[&"audit", &"--agent", &flag, &"--format=json"])), name);
    }
    assert_eq!(
        agent(&sandbox.run(&[&"audit", &"--session", &text(&listed[1], "id"), &"--format=json"])),
        "Claude Code"
    );
    sandbox.run(&[&"audit", &"--session=nope"]).refused(&["no session nope"]);
}

#[test]
fn each_agents_own_variables_are_honoured() {
    let sandbox = Sandbox::new();
    store(&sandbox, "data/kilo/kilo-dev.db");
    transcript(&sandbox, "claude-transcript.jsonl", &claude_place(&sandbox, "claude"), 4);
    transcript(&sandbox, "codex-rollout.jsonl", "codex/archived_sessions/rollout-1.jsonl", 5);
    let cases = [
        ("XDG_DATA_HOME", "data", "Kilo Code"),
        ("KILO_DB", "data/kilo/kilo-dev.db", "Kilo Code"),
        ("CLAUDE_CONFIG_DIR", "claude", "Claude Code"),
        ("CODEX_HOME", "codex", "Codex"),
    ];
    for (variable, place, name) in cases {
        assert_eq!(
            agent(&Run::of(sandbox.command().env(variable, sandbox.path(place)).args(["audit", "--format=json"]))),
            name
        );
    }
}

/// Where each agent that keeps files would put a session called `name`, with a sample of it.
fn places(sandbox: &Sandbox, name: &str) -> [(&'static str, String); 3] {
    let tasks = "home/.kilocode/cli/global/tasks";
    [
        ("claude-transcript.jsonl", claude_place(sandbox, "home/.claude").replace("s.jsonl", &format!("{name}.jsonl"))),
        ("codex-rollout.jsonl", format!("home/.codex/sessions/{name}.jsonl")),
        ("roo-history-xml.json", format!("{tasks}/{name}/api_conversation_history.json")),
    ]
}

#[test]
fn a_later_session_that_cannot_be_read_is_named_and_an_earlier_one_is_not() {
    for agent in 0..3 {
        let sandbox = Sandbox::new();
        let ((sample, good), (_, bad)) = (&places(&sandbox, "good")[agent], &places(&sandbox, "spoilt")[agent]);
        sandbox.write(bad, "{\"type\": \"us\0\0\0\0");
        transcript(&sandbox, sample, good, 5);
        for command in [&["audit"][..], &["audit", "--all"], &["sessions"], &["claims"], &["record", "--output=-"]] {
            Run::of(sandbox.command().args(command)).refused(&["spoilt", "cannot be read"]);
        }
        transcript(&sandbox, sample, good, 4_000_000_000);
        assert_eq!(sandbox.run(&[&"audit"]).stderr, "");
    }
}

#[test]
fn a_session_with_a_long_first_line_is_still_the_latest() {
    for (agent, start) in ["\"content\":", "\"payload\":", "<task>"].into_iter().enumerate() {
        let sandbox = Sandbox::new();
        let ((sample, old), (_, new)) = (&places(&sandbox, "old")[agent], &places(&sandbox, "newest")[agent]);
        transcript(&sandbox, sample, old, 5);
        let (text, long) = (fs::read_to_string(sandbox.path(old)).unwrap(), " ".repeat(700_000));
        assert!(text.contains(start));
        sandbox.write(new, text.replacen(start, &format!("{start}{long}"), 1));
        let run = sandbox.run(&[&"audit", &"--format=json"]);
        assert!(run.json()["sessions"][0]["source"].to_string().contains("newest"), "{run:?}");
    }
}
