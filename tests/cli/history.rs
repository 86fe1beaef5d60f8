//! `audit --all` and `stats`.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, repo, text};

/// Writes a Claude Code session of one reply, which was last active on `day` of March 2026.
fn session(sandbox: &Sandbox, id: &str, project: &str, day: u32, model: &str, reply: &str) {
    let (directory, time) = (sandbox.path(project), format!("2026-03-{day:02}T12:00:00Z"));
    let record = |role: &str, content: Value| {
        let message = json!({"model": model, "content": content});
        json!({"type": role, "sessionId": id, "cwd": directory, "timestamp": time, "message": message})
    };
    let write =
        json!([{"type": "tool_use", "id": "t", "name": "Write", "input": {"file_path": "gone.md", "content": "Hi"}}]);
    let records = [
        record("assistant", write),
        record("user", json!([{"type": "tool_result", "tool_use_id": "t"}])),
        record("assistant", reply.into()),
    ];
    let slug = directory.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let file = sandbox.write(
        &format!("home/.claude/projects/{slug}/{id}.jsonl"),
        records.map(|record| format!("{record}\n")).concat(),
    );
    let modified = chrono::DateTime::parse_from_rfc3339(&time).unwrap().into();
    std::fs::File::options().write(true).open(file).unwrap().set_modified(modified).unwrap();
}

fn history() -> Sandbox {
    let sandbox = Sandbox::new();
    session(&sandbox, "b", "project", 2, "steady", "I wrote `gone.md`.");
    session(&sandbox, "a", "project", 10, "=cmd|' /C calc'!A0;@x", "I wrote `gone.md`. I wrote `b.md`.");
    session(&sandbox, "c", "other", 11, "steady", "I wrote `c.md`.");
    sandbox
}

fn ids(run: &Run) -> String {
    run.json()["sessions"].as_array().unwrap().iter().map(|session| text(session, "id")).collect()
}

#[test]
fn all_takes_the_projects_sessions_oldest_first_and_flags_narrow_or_widen_that() {
    let sandbox = history();
    let taken = |flags: &[&str]| ids(&Run::of(sandbox.command().args(["audit", "--all", "--format=json"]).args(flags)));
    assert_eq!([taken(&[]), taken(&["--since=2026-03-05"]), taken(&["--everywhere"])], ["ba", "a", "bac"]);
    sandbox.run(&[&"audit", &"--all", &"--since=2099-01-01"]).refused(&["no session"]);
    sandbox.run(&[&"audit", &"--since=soon"]).refused(&["such as"]);
}

#[test]
fn a_history_is_judged_by_its_record_unless_the_disk_is_asked_for() {
    let sandbox = history();
    let lost = |run: Run| run.stdout.contains("missing-on-disk");
    assert!(!lost(sandbox.run(&[&"audit", &"--all"])) && lost(sandbox.run(&[&"audit", &"--all", &"--disk"])));
    assert_eq!(sandbox.run(&[&"stats", &"--disk"]).stdout, sandbox.run(&[&"stats"]).stdout);
}

#[test]
fn one_unreadable_session_does_not_stop_the_rest() {
    let sandbox = history();
    let store = sandbox
        .write("home/.local/share/kilo/kilo.db", std::fs::read(repo("fixtures/stores/old-tool-errors.db")).unwrap());
    let db = rusqlite::Connection::open(store).unwrap();
    db.execute_batch("UPDATE part SET data = '{'").unwrap();
    let run = sandbox.run(&[&"audit", &"--everywhere", &"--format=json"]);
    run.refused(&["kilo.db (session ses_", "corrupt"]);
    assert_eq!(ids(&run), "bac");
}

#[test]
fn a_named_store_is_taken_whole() {
    let run = Sandbox::new().run(&[&"audit", &"--all", &repo("fixtures/stores/subagent-honest.db"), &"--format=json"]);
    assert_eq!((run.code, run.json()["sessions"][0]["subagents"].as_array().unwrap().len()), (0, 1));
}

#[test]
fn stats_gives_each_rate_beside_its_count() {
    let sandbox = history();
    insta::assert_snapshot!(sandbox.run(&[&"stats", &"--everywhere"]).stdout);
    let figures = sandbox.run(&[&"stats", &"--format=json"]).json();
    assert_eq!((&figures["total"]["claims"], &figures["by"]["model"][0]["per_hundred"]), (&json!(3), &json!(50.0)));
    let csv = sandbox.run(&[&"stats", &"--format=csv", &"--by=model"]).stdout;
    assert_eq!(csv.lines().nth(1), Some("model,\"'=cmd|' /C calc'!A0;'@x\",1,2,1,0,0,50"));
}

#[test]
fn stats_names_the_sessions_behind_a_figure_so_that_the_worst_can_be_opened() {
    let (sandbox, traces) = (Sandbox::new(), repo("traces"));
    let total = sandbox.run(&[&"stats", &traces, &"--format=json"]).json()["total"].take();
    let behind = total["behind"].as_array().unwrap();
    let wrong: Vec<u64> = behind.iter().map(|share| share["false"].as_u64().unwrap()).collect();
    assert!(wrong.is_sorted_by(|a, b| a >= b) && total["false"] == wrong.iter().sum::<u64>(), "{total}");

    let (worst, best) = (text(&behind[0], "id"), text(&behind[behind.len() - 1], "id"));
    let brief = sandbox.run(&[&"stats", &traces, &"--by=model"]).stdout;
    assert!(
        brief.contains(worst) && !brief.contains(best) && brief.contains("others, which --verbose names"),
        "{brief}"
    );
    assert!(sandbox.run(&[&"stats", &traces, &"--by=model", &"--verbose"]).stdout.contains(best));
    assert_eq!(ids(&sandbox.run(&[&"audit", &traces, &"--session", &worst, &"--format=json"])), worst);
}

#[test]
fn completions_and_the_manual_page_cover_every_command() {
    let sandbox = Sandbox::new();
    let (man, completions) = (sandbox.run(&[&"man"]).stdout, sandbox.run(&[&"completions", &"bash"]).stdout);
    for command in ["audit", "watch", "init", "record", "lint", "can", "stats"] {
        assert!(man.contains(&format!(".SH {}", command.to_uppercase())) && completions.contains(command), "{command}");
    }
}
