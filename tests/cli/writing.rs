//! No command destroys a file.

use std::fs;

use crate::scenario::ask;
use crate::support::{Run, Sandbox, repo};

const AGENT: &str = "---\ndescription: Writes\npermission:\n  edit: allow\n  \"*\": deny\n---\nWrite.\n";
const WRITERS: [&[&str]; 3] = [&["audit", "../run.json"], &["record", "../run.json"], &["lint", "--fix"]];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("run.json", ask("Go.").write("notes.md", "Hi\n").say("I wrote `notes.md`.").export());
    sandbox
}

fn run(sandbox: &Sandbox, args: &[&str], output: &str) -> Run {
    Run::of(sandbox.command().args(args).args(["--output", output]))
}

#[test]
fn no_command_writes_over_a_session_a_store_or_a_configuration() {
    let (sandbox, sample) = (sandbox(), |name: &str| fs::read(repo(name)).unwrap());
    let mut files: Vec<(String, Vec<u8>)> = vec![
        ("store".into(), sample("fixtures/stores/subagent-honest.db")),
        ("store-wal".into(), b"pages".to_vec()),
        ("child.json".into(), sample("traces/subagent-honest/child-1.json")),
        ("cut.json".into(), sample("traces/aborted.json")[900..].to_vec()),
        ("run.jsonl.gz".into(), b"\x1f\x8b\x08".to_vec()),
        ("sayso.toml".into(), b"ignore = []\n".to_vec()),
        ("kilo.json".into(), b"{}".to_vec()),
        (".kilo/agents/scribe.md".into(), AGENT.into()),
        (".claude/settings.json".into(), b"{}".to_vec()),
        (".env".into(), b"A=b\n".to_vec()),
    ];
    for format in fs::read_dir(repo("fixtures/formats")).unwrap().flatten() {
        files.push((format.file_name().into_string().unwrap(), fs::read(format.path()).unwrap()));
    }
    files.iter().for_each(|(name, content)| _ = sandbox.write(&format!("project/{name}"), content));
    for (name, _) in &files {
        WRITERS.iter().for_each(|args| run(&sandbox, args, name).refused(&[name, "will not write over"]));
    }
    run(&sandbox, &["audit", "--session=typo"], "store").refused(&["will not write over"]);
    assert!(files.iter().all(|(name, content)| fs::read(sandbox.path("project").join(name)).unwrap() == *content));
}

#[test]
#[cfg(unix)]
fn an_input_is_spared_under_any_name() {
    let sandbox = sandbox();
    let (notes, rules) = (sandbox.write("project/notes.md", "Hi\n"), sandbox.write("project/rules", "ignore = []\n"));
    fs::hard_link(&notes, sandbox.path("project/hard")).unwrap();
    std::os::unix::fs::symlink(&rules, sandbox.path("project/soft")).unwrap();
    for command in ["audit", "record"] {
        for name in ["notes.md", "hard", "rules", "soft"] {
            run(&sandbox, &[command, "../run.json", "--workspace=.", "--config=rules"], name).refused(&["an input"]);
        }
    }
    assert_eq!([notes, rules].map(|file| fs::read_to_string(file).unwrap()), ["Hi\n", "ignore = []\n"]);
}

#[test]
fn an_earlier_report_or_recording_is_replaced_by_its_like() {
    let sandbox = sandbox();
    sandbox.write("project/lie.json", ask("Go.").say("I wrote `a.md`.").export());
    for (format, end) in [("text", "txt"), ("json", "json"), ("sarif", "json"), ("markdown", "md"), ("html", "html")] {
        let audit = || run(&sandbox, &["audit", ".", "--no-disk", "--format", format], &format!("report.{end}"));
        assert!([audit(), audit()].iter().all(|run| run.code == 1 && run.stderr.contains("Wrote")), "{format}");
    }
    assert_eq!([0; 2].map(|_| run(&sandbox, WRITERS[1], "kept.json").code), [0, 0]);
    run(&sandbox, WRITERS[0], "kept.json").refused(&["a recording"]);
}

#[test]
fn a_recording_that_a_pattern_made_the_output_is_spared() {
    let sandbox = sandbox();
    sandbox.write("project/b.json", ask("Go.").say("Hello.").export().replace("ses_test", "ses_other"));
    let record = |args: &[&str]| Run::of(sandbox.command().arg("record").args(args));
    let reset = || assert_eq!(run(&sandbox, WRITERS[1], "a.json").code, 0);
    reset();
    record(&["-o", "a.json", "b.json"]).refused(&["a.json", "b.json", "--output=a.json"]);
    assert!(fs::read_to_string(sandbox.path("project/a.json")).unwrap().contains("ses_test"));
    for meant in [&["--output=a.json", "b.json"][..], &["b.json", "-o", "a.json"]] {
        reset();
        assert_eq!(record(meant).code, 0);
    }
    // Nothing is lost where the same session is recorded again, and no pattern gives names as unlike as these.
    assert_eq!([["-o", "a.json", "b.json"], ["-o", "a.json", "../run.json"]].map(|args| record(&args).code), [0, 0]);
}

#[test]
fn a_run_that_audited_nothing_keeps_the_last_report() {
    let sandbox = sandbox();
    let report = sandbox.write("project/report.xml", "<earlier/>");
    run(&sandbox, &["audit", "gone.json", "--format=junit"], "report.xml").refused(&["gone.json", "left as it was"]);
    assert_eq!(fs::read_to_string(report).unwrap(), "<earlier/>");
    run(&sandbox, &["audit", "gone.json", "--format=junit"], "new.xml").refused(&["gone.json"]);
    assert!(fs::read_to_string(sandbox.path("project/new.xml")).unwrap().contains("<error"));
}

#[test]
#[cfg(unix)]
fn standard_output_is_written_to_and_never_replaced() {
    let sandbox = sandbox();
    for args in WRITERS {
        let (log, piped) = (sandbox.write("log", "before\n"), run(&sandbox, args, "/dev/stdout").stdout);
        let opened = fs::File::options().append(true).open(&log).unwrap();
        sandbox.process().args(args).arg("--output=/dev/stdout").stdout(opened).output().unwrap();
        assert!(!piped.is_empty() && fs::read_to_string(log).unwrap() == format!("before\n{piped}"), "{args:?}");
    }
}

#[test]
#[cfg(unix)]
fn a_changed_file_keeps_its_mode_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let cases: [(&[&str], _, _); 2] =
        [(&["lint", "--fix"], ".kilo/agents/scribe.md", AGENT), (&["init", "claude"], ".claude/settings.json", "{}")];
    for ((args, name, content), is_hard) in cases.into_iter().flat_map(|case| [(case, false), (case, true)]) {
        let sandbox = Sandbox::new();
        let (real, link) = (sandbox.write("project/shared", content), sandbox.path("project").join(name));
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        if is_hard { fs::hard_link(&real, &link) } else { symlink(&real, &link) }.unwrap();
        Run::of(sandbox.command().args(args));
        assert_ne!(fs::read_to_string(&real).unwrap(), content);
        sandbox.run(&[&"init", &"claude", &"--remove"]);
        let after = fs::read_to_string(&real).unwrap();
        assert!(after == fs::read_to_string(&link).unwrap() && !after.contains("sayso"), "{after}");
        assert_eq!((real.metadata().unwrap().permissions().mode() & 0o777, link.is_symlink()), (0o640, !is_hard));
    }
}

#[test]
fn init_keeps_what_the_user_has_edited() {
    let sandbox = Sandbox::new();
    for (agent, name, from) in
        [("kilo", "project/.kilo/plugin/sayso.js", "import"), ("claude", "project/.claude/settings.json", "sayso hook")]
    {
        sandbox.run(&[&"init", &agent]);
        let edited = fs::read_to_string(sandbox.path(name)).unwrap().replacen(from, &format!("mine {from}"), 1);
        sandbox.write(name, &edited);
        sandbox.run(&[&"init", &agent, &"--feedback"]).refused(&["has been changed"]);
        assert!(sandbox.run(&[&"init", &agent, &"--remove"]).stderr.contains("has been changed"));
        assert_eq!(fs::read_to_string(sandbox.path(name)).unwrap(), edited);
    }
    assert!(!sandbox.path("project/.kilo/commands").exists());
}
