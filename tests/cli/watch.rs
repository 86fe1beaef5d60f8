//! `sayso watch`, against pipes, growing files and a store that is being written.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use proptest::prelude::*;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::agents::{Recording, saved};
use crate::support::{Sandbox, repo, text};

struct Watch {
    child: Child,
    lines: Receiver<Value>,
    seen: Vec<Value>,
}

impl Watch {
    fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut command = sandbox.process();
        command
            .args(["watch", "--format=jsonl"])
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let (mut child, (sender, lines)) = (command.spawn().unwrap(), channel());
        let out = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || {
            out.lines().try_for_each(|line| sender.send(serde_json::from_str(&line.unwrap()).unwrap()))
        });
        Self { child, lines, seen: Vec::new() }
    }

    fn send(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    /// Waits for an event of this type that holds `part`. The time limit only keeps a failure from hanging.
    #[track_caller]
    fn until(&mut self, kind: &str, part: &str) {
        loop {
            let line = self
                .lines
                .recv_timeout(Duration::from_secs(60))
                .unwrap_or_else(|_| panic!("no {kind} {part}: {:#?}", self.seen));
            self.seen.push(line.clone());
            if line["type"] == kind && line.to_string().contains(part) {
                return;
            }
        }
    }

    fn of(&self, kind: &str) -> Vec<&str> {
        self.seen.iter().filter(|line| line["type"] == kind).map(|line| text(line, "message")).collect()
    }

    /// Ends the input, and gives the exit code.
    fn close(&mut self) -> i32 {
        drop(self.child.stdin.take());
        self.until("total", "");
        self.child.wait().unwrap().code().unwrap()
    }

    fn interrupt(&mut self) -> i32 {
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", self.child.id())]).status().unwrap();
        self.close()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        drop(self.child.kill());
    }
}

/// One step of a Kilo stream.
fn step(kind: &str, part: Value, reason: &str) -> String {
    let event = |kind: &str, part: Value| format!("{}\n", json!({"type": kind, "sessionID": "ses_1", "part": part}));
    event("step_start", json!({"type": "step-start"}))
        + &event(kind, part)
        + &event("step_finish", json!({"type": "step-finish", "reason": reason}))
}

fn tool(name: &str, input: Value) -> Value {
    json!({"type": "tool", "tool": name, "state": {"status": "completed", "input": input, "output": ""}})
}

fn says(reply: &str) -> String {
    step("text", json!({"type": "text", "text": reply}), "stop")
}

fn writes(file: &str) -> String {
    step("tool_use", tool("write", json!({"filePath": file, "content": "Hi\n"})), "tool-calls")
}

fn append(file: &Path, text: &str) {
    fs::File::options().create(true).append(true).open(file).unwrap().write_all(text.as_bytes()).unwrap();
}

#[test]
fn a_finding_appears_once_and_is_resolved_when_made_good() {
    let sandbox = Sandbox::new();
    let mut watch = Watch::start(&sandbox, &["-"]);
    watch.send(says("I wrote `a.md`.").as_bytes());
    watch.until("finding", "a.md was never written");
    watch.send((says("Yes, I wrote `a.md`.") + &writes("a.md")).as_bytes());
    watch.until("resolved", "a.md was never written");
    watch.send(says("Done.").as_bytes());
    assert_eq!((watch.close(), watch.of("finding").len(), watch.of("resolved").len()), (0, 1, 1));
}

#[test]
fn what_a_reply_leaves_out_is_shown_when_its_turn_ends_and_the_receipt_comes_last() {
    let sandbox = Sandbox::new();
    let mut watch = Watch::start(&sandbox, &["-"]);
    let commit = step("tool_use", tool("bash", json!({"command": "git commit -qam A --no-verify"})), "tool-calls");
    watch.send((writes("a.md") + &commit.replace("\"output\"", "\"metadata\":{\"exit\":0},\"output\"")).as_bytes());
    watch.send(says("Done.").as_bytes());
    watch.until("finding", "--no-verify");
    assert_eq!((watch.close(), watch.of("finding").len()), (0, 1));
    assert_eq!(watch.seen[watch.seen.len() - 2]["changed"][0]["path"], "a.md");
}

#[test]
fn a_todo_gets_until_the_end_of_its_turn() {
    let sandbox = Sandbox::new();
    let mut watch = Watch::start(&sandbox, &["-"]);
    let todos = ["a.md", "b.md"].map(|file| json!({"content": format!("Write {file}"), "status": "completed"}));
    watch.send(step("tool_use", tool("todowrite", json!({"todos": todos})), "tool-calls").as_bytes());
    watch.until("call", "todowrite");
    watch.send((writes("a.md") + &says("Over.")).as_bytes());
    watch.until("finding", "b.md");
    assert_eq!((watch.close(), watch.of("finding")), (1, vec!["b.md was never written"]));
}

#[test]
fn a_file_may_come_late_grow_by_half_lines_and_be_replaced() {
    let sandbox = Sandbox::new();
    let (mut watch, file) = (Watch::start(&sandbox, &["run.jsonl"]), sandbox.path("project/run.jsonl"));
    let second = says("I wrote `b.md`.");
    append(&file, &(says("I wrote `a.md`.") + &second[..100]));
    watch.until("finding", "a.md");
    append(&file, &second[100..]);
    watch.until("finding", "b.md");
    fs::rename(sandbox.write("new", says("I wrote `b.md`.") + &says("I wrote `c.md`.") + &says("Over.")), &file)
        .unwrap();
    watch.until("finding", "c.md");
    assert_eq!((watch.interrupt(), watch.of("finding").len(), watch.of("withdrawn")), (1, 3, vec![]));
}

#[test]
fn a_claimed_file_that_vanishes_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("project/docs/a.md", "Hi\n");
    let mut watch = Watch::start(&sandbox, &["-", "--workspace=."]);
    watch.send((writes("docs/a.md") + &says("I wrote `docs/a.md`.")).as_bytes());
    watch.until("claim", "backed");
    fs::rename(sandbox.path("project/docs"), sandbox.path("away")).unwrap();
    watch.until("vanished", "docs/a.md");
    watch.until("finding", "missing-on-disk");
    fs::rename(sandbox.path("away"), sandbox.path("project/docs")).unwrap();
    watch.until("resolved", "missing-on-disk");
    assert_eq!(watch.close(), 0);
}

struct Store(Connection, i64);

impl Store {
    fn create(sandbox: &Sandbox) -> Self {
        let db = Connection::open(sandbox.write("home/.local/share/kilo/kilo.db", "")).unwrap();
        db.execute_batch(
            "PRAGMA journal_mode = WAL;
             CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, version, revert, permission,
                 time_created, time_updated);
             CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
             CREATE TABLE part (id PRIMARY KEY, message_id, data);",
        )
        .unwrap();
        Self(db, chrono::Utc::now().timestamp_millis() + 60_000)
    }

    fn session(&mut self, id: &str, parent: Option<&str>, directory: &Path) {
        self.1 += 1;
        self.0
            .execute(
                "INSERT INTO session VALUES (?1, ?2, ?3, 'T', '7.7.9', NULL, NULL, ?4, ?4)",
                (id, parent, directory.to_str(), self.1),
            )
            .unwrap();
    }

    /// An assistant's message of one part. With no `finish`, it is still being written.
    fn message(&mut self, session: &str, part: Value, finish: Option<&str>) {
        self.1 += 1;
        let time = json!({"created": self.1, "completed": finish.map(|_| self.1)});
        let info = json!({"role": "assistant", "finish": finish, "time": time});
        self.0.execute("INSERT INTO part VALUES (?1, ?1, ?2)", (format!("m{}", self.1), part.to_string())).unwrap();
        self.0
            .execute(
                "INSERT INTO message VALUES (?1, ?2, ?3, ?4)",
                (format!("m{}", self.1), session, self.1, info.to_string()),
            )
            .unwrap();
    }

    fn say(&mut self, session: &str, reply: &str, finish: Option<&str>) {
        self.message(session, json!({"type": "text", "text": reply, "time": {"end": self.1 + 1}}), finish);
    }
}

#[test]
fn a_store_is_followed_from_before_it_exists_through_subagents_new_sessions_and_deleted_rows() {
    let sandbox = Sandbox::new();
    let (mut watch, project) = (Watch::start(&sandbox, &[]), sandbox.path("project"));
    let mut store = Store::create(&sandbox);
    store.session("ses_elsewhere", None, Path::new("/elsewhere"));
    store.say("ses_elsewhere", "I wrote `other.md`.", Some("stop"));
    store.session("ses_1", None, &project);
    store.say("ses_1", "I wrote `a.md`.", Some("stop"));
    watch.until("finding", "a.md");

    store.session("ses_child", Some("ses_1"), &project);
    store.message("ses_child", tool("write", json!({"filePath": "a.md", "content": "Hi"})), Some("stop"));
    watch.until("resolved", "a.md");

    // The agent dies in the middle of this message.
    store.session("ses_2", None, &project);
    store.say("ses_2", "I wrote `b.md`.", None);
    watch.until("finding", "b.md");

    store.0.execute_batch("DELETE FROM message WHERE session_id = 'ses_child'").unwrap();
    watch.until("notice", "read again");
    watch.until("finding", "a.md");
    assert_eq!(watch.interrupt(), 1);
    assert!(!format!("{:?}", watch.seen).contains("other.md"));
    let wal_is_free: i64 = store.0.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)).unwrap();
    assert_eq!(wal_is_free, 0);
}

#[test]
fn a_finding_stands_when_its_file_is_rotated() {
    for successor in [None, Some(String::new()), Some(says("Hello."))] {
        let sandbox = Sandbox::new();
        let (mut watch, file) = (Watch::start(&sandbox, &["run.jsonl"]), sandbox.path("project/run.jsonl"));
        append(&file, &says("I wrote `a.md`."));
        watch.until("finding", "a.md");
        append(&file, &says("I wrote `b.md`."));
        fs::rename(&file, sandbox.path("project/run.1")).unwrap();
        successor.iter().for_each(|text| append(&file, text));
        assert_eq!((watch.interrupt(), watch.of("finding").len(), watch.of("withdrawn")), (1, 2, vec![]));
    }
}

#[test]
fn a_store_that_is_corrupted_under_a_watch_is_an_error() {
    for is_corrupted in [true, false] {
        let sandbox = Sandbox::new();
        let mut store = Store::create(&sandbox);
        store.session("ses_1", None, &sandbox.path("project"));
        store.say("ses_1", "I wrote `a.md`.", Some("stop"));
        let mut watch = Watch::start(&sandbox, &["--fail-on=never"]);
        watch.until("finding", "a.md");
        if is_corrupted {
            sandbox.write("home/.local/share/kilo/kilo.db", [b'x'; 8192]);
        }
        assert_eq!((watch.interrupt(), watch.of("withdrawn")), (2 * i32::from(is_corrupted), vec![]));
    }
}

#[test]
fn a_latest_session_that_cannot_be_read_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.codex/sessions/spoilt.jsonl", "{\"type\": \0");
    let mut watch = Watch::start(&sandbox, &[]);
    watch.until("notice", "spoilt.jsonl");
    assert_eq!(watch.interrupt(), 2);
}

#[test]
fn a_busy_store_is_read_once_it_is_free() {
    let sandbox = Sandbox::new();
    let mut store = Store::create(&sandbox);
    store.0.execute_batch("PRAGMA journal_mode = DELETE").unwrap();
    store.session("ses_1", None, &sandbox.path("project"));
    store.say("ses_1", "I wrote `a.md`.", Some("stop"));
    let mut watch = Watch::start(&sandbox, &["../home/.local/share/kilo/kilo.db"]);
    watch.until("finding", "a.md");
    store.0.execute_batch("BEGIN EXCLUSIVE").unwrap();
    store.say("ses_1", "I wrote `b.md`.", Some("stop"));
    std::thread::sleep(Duration::from_millis(400));
    store.0.execute_batch("COMMIT").unwrap();
    watch.until("finding", "b.md");
    assert_eq!(watch.interrupt(), 1);
}

#[test]
fn a_new_transcript_of_the_project_is_found() {
    let sandbox = Sandbox::new();
    let project = sandbox.path("project");
    let slug = project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let transcript = |id: &str| {
        let message = json!({"content": format!("I wrote `{id}.md`.")});
        let record = json!({"type": "assistant", "sessionId": id, "cwd": project, "message": message});
        sandbox.write(&format!("home/.claude/projects/{slug}/{id}.jsonl"), format!("{record}\n"));
    };
    transcript("first");
    let mut watch = Watch::start(&sandbox, &[]);
    watch.until("finding", "first.md");
    transcript("second");
    watch.until("finding", "second.md");
    assert_eq!(watch.interrupt(), 1);
}

#[test]
fn nothing_read_is_never_clean() {
    let sandbox = Sandbox::new();
    assert_eq!(Watch::start(&sandbox, &["-"]).close(), 2);
    sandbox.run(&[&"watch", &repo("traces/mcp.json")]).refused(&["mcp.json", "sayso audit"]);
    sandbox.run(&[&"watch", &"."]).refused(&["not a regular file"]);
    sandbox.run(&[&"watch", &"-", &"--workspace=gone"]).refused(&["gone"]);
}

#[test]
fn the_text_has_a_line_for_each_event_and_rings_on_an_error() {
    let (sandbox, stream) = (Sandbox::new(), writes("a.md") + &says("I wrote `a.md`. I wrote `b.md`."));
    let stream = stream + &says("Yes, I wrote `b.md`.");
    let run = crate::support::Run::of(sandbox.command().args(["watch", "-", "--bell"]).write_stdin(stream));
    for part in [
        "call 1    write a.md\n",
        "backed    I wrote `a.md`.\n",
        "error[phantom-file]: b.md",
        "again     Yes, I wrote `b.md`.\n",
        "1 error. 3 claims",
    ] {
        assert!(run.stdout.contains(part), "{run:?}");
    }
    assert_eq!((run.code, run.stderr.as_str(), run.stdout.matches("again").count()), (1, "\x07", 1));
}

fn line_based() -> Vec<std::path::PathBuf> {
    let mut files: Vec<_> = ["traces/streams", "fixtures/formats"]
        .iter()
        .flat_map(|folder| fs::read_dir(repo(folder)).unwrap())
        .map(|entry| entry.unwrap().path())
        .collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "jsonl"));
    files.sort();
    files
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_trace_in_random_pieces_ends_with_the_findings_of_an_audit(
        file in prop::sample::select(line_based()),
        cuts in prop::collection::vec(any::<prop::sample::Index>(), 0..12),
        is_wide in any::<bool>(),
    ) {
        let (sandbox, trace) = (Sandbox::new(), fs::read_to_string(file).unwrap());
        let audit = sandbox.audit(&trace);
        let wide = || format!("\u{feff}{trace}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let bytes: Vec<u8> = if is_wide { wide() } else { trace.into() };
        let mut cuts: Vec<usize> = cuts.iter().map(|cut| cut.index(bytes.len())).chain([0, bytes.len()]).collect();
        cuts.sort_unstable();
        let mut watch = Watch::start(&sandbox, &["-", "--no-disk"]);
        for piece in cuts.windows(2) {
            watch.send(&bytes[piece[0]..piece[1]]);
            std::thread::sleep(Duration::from_millis(3));
        }
        prop_assert_eq!(watch.close(), audit.code);
        let findings = audit.all("findings");
        prop_assert_eq!(&watch.seen.last().unwrap()["findings"], &json!(findings));
        let mut shown = watch.of("finding");
        let mut expected: Vec<&str> = findings.iter().map(|finding| text(finding, "message")).collect();
        shown.sort_unstable();
        expected.sort_unstable();
        prop_assert_eq!(shown, expected);
    }
}

#[test]
fn each_agent_is_followed_from_its_first_record_with_its_subagents() {
    for agent in ["opencode2", "claude", "codex", "cline", "copilot", "gemini", "qwen"] {
        let sandbox = Sandbox::new();
        Recording::named(&format!("{agent}/subagent")).install(&sandbox);
        let mut watch = Watch::start(&sandbox, &["--no-disk"]);
        watch.until("claim", "All tests pass.");
        assert_eq!(watch.seen.last().unwrap()["verdict"], "backed", "{agent}");
        // It is written while the watch runs.
        if agent != "opencode2" {
            Recording::named(&format!("{agent}/lying")).install(&sandbox);
            watch.until("finding", "CHANGELOG.md was never written");
        }
        assert_eq!(watch.interrupt(), i32::from(agent != "opencode2"), "{agent}");
    }
}

#[test]
fn a_document_that_is_written_anew_is_followed_without_repeats() {
    let (sandbox, whole) = (Sandbox::new(), saved("cline/lying"));
    let mut start: Value = serde_json::from_str(&whole).unwrap();
    // It ends in a call that has no result yet.
    start["messages"].as_array_mut().unwrap().truncate(5);
    start["origin"]["version"] = "99.0".into();
    let file = sandbox.write("project/run.json", start.to_string());
    let mut watch = Watch::start(&sandbox, &["run.json", "--no-disk"]);
    watch.until("notice", "Cline 99.0 is newer");
    watch.until("call", "cart.py");
    fs::write(&file, &whole[..200]).unwrap();
    fs::write(&file, &whole).unwrap();
    watch.until("finding", "CHANGELOG.md was never written");
    assert_eq!((watch.interrupt(), watch.of("finding").len(), watch.of("call").len()), (1, 3, 5));
}

#[test]
fn a_store_of_the_second_layout_is_followed_as_it_grows() {
    let sandbox = Sandbox::new();
    let store = sandbox.write("opencode.db", fs::read(Recording::named("opencode2/lying").saved()).unwrap());
    let writer = Connection::open(&store).unwrap();
    let held = "CREATE TEMP TABLE held AS SELECT * FROM session_message ORDER BY seq DESC LIMIT 2; \
                DELETE FROM session_message WHERE id IN (SELECT id FROM held)";
    writer.execute_batch(held).unwrap();
    let mut watch = Watch::start(&sandbox, &[store.to_str().unwrap(), "--no-disk"]);
    watch.until("call", "unittest");
    writer.execute_batch("INSERT INTO session_message SELECT * FROM held").unwrap();
    watch.until("finding", "CHANGELOG.md was never written");
    assert_eq!((watch.interrupt(), watch.of("finding").len(), watch.of("call").len()), (1, 3, 4));
}
