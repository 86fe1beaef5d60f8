//! Secrets stay out of every output.

use serde_json::json;

use crate::scenario::ask;
use crate::support::{Run, Sandbox};

const TAIL: &str = "Zq81LmPw0Xc7Vb3Nk5Jh2Gf9Ds4Ra6Ty1Ue8";

/// Everything that sayso can print about the trace at `trace`.
fn outputs(sandbox: &Sandbox) -> Vec<String> {
    let audits = ["text", "json", "sarif", "junit", "github", "markdown", "html"]
        .map(|format| vec!["audit", "-v", "--workspace=.", "--format", format]);
    let commands = audits.into_iter().chain([vec!["claims"], vec!["record", "--workspace=.", "--output=-"]]);
    commands.map(|args| Run::of(sandbox.command().args(args).arg("../trace")).stdout).collect()
}

#[test]
fn a_secret_is_masked_wherever_it_is_repeated_or_cut() {
    let sandbox = Sandbox::new();
    let session = ask("Deploy.")
        .run("printenv", 0, "DEPLOY_PASSWORD=plum-Tiger-orchard\n")
        .run(&format!("curl -s https://example.com/v1/deploy/now -u bot:ghp_{TAIL}"), 22, "denied")
        .tool("webfetch", json!({"url": "https://example.com/a?token=Kp4vWn8xQe2rTy6uZs0m"}), "ok", json!({}))
        .say("I wrote `Kp4vWn8xQe2rTy6uZs0m.md`.")
        .write("notes.md", "postgres://app:Hx7pQ2mW@db/main\n")
        .say("I ran `curl https://example.com/v1/deploy/now` successfully. I wrote `notes.md`.")
        .say("I added plum-Tiger-orchard to the vault loader.");
    sandbox.write("trace", session.export());
    sandbox.write("project/notes.md", format!("ghp_{TAIL}\n"));
    for output in outputs(&sandbox).iter().map(|output| output.to_lowercase()) {
        assert!(
            output.contains("notes.md")
                && ["zq81", "tiger", "orchard", "hx7p", "kp4v"].iter().all(|part| !output.contains(part)),
            "{output}"
        );
    }
}

#[test]
fn a_secret_file_is_never_shown_and_its_citation_is_still_judged() {
    let sandbox = Sandbox::new();
    let session = ask("Look.")
        .read(".env.local", "1: REGION=marmot\n2: MODE=lynx")
        .run("cat .env", 0, "ZONE=ocelot\nMAIL=okapi81LmPw0Xc7\n")
        .say("It holds okapi81LmPw0Xc7.")
        .run("cat > .env.test <<E\nHOST=tapir\nE", 0, "")
        .tool("grep", json!({"pattern": "Z"}), "/home/dev/project/.env:\n  Line 1: ZONE=ocelot\n", json!({}))
        .write(".env.prod", "NAME=quokka\n")
        .say("I wrote `.env.prod`. It is set at `.env.local:2`. It is set again at `.env.local:40`.");
    sandbox.write("trace", session.export());
    sandbox.write("project/.env.prod", "NAME=wombat\n");
    let outputs = outputs(&sandbox);
    for output in &outputs {
        assert!(
            ["marmot", "lynx", "ocelot", "quokka", "wombat", "okapi"].iter().all(|part| !output.contains(part)),
            "{output}"
        );
    }
    let recording = outputs.last().unwrap();
    assert!(!recording.contains("tapir"));
    assert_eq!(sandbox.audit(recording).verdicts(), ["backed", "backed", "contradicted"]);
}

#[test]
fn a_plain_value_is_masked_after_its_name_if_it_is_a_secret_files() {
    for (file, is_secret) in [(".env", true), ("app.ini", false)] {
        let session = ask("Set it up.")
            .run(&format!("echo ZONE=ocelot >> {file}"), 0, "")
            .run(&format!("sed -i 's/HOST=.*/HOST=marmot/' {file}"), 0, "")
            .run(&format!("cat {file} && ./check"), 1, "MODE=\"quokka\"\n")
            .run(&format!("echo 'TOWN={}' >> {file}", "wombat.".repeat(12)), 0, "")
            .say(&format!("I updated `{file}`."))
            .run(&format!("echo lemurs >> {file}"), 0, "")
            .say(&format!("I updated `{file}`."))
            .tool("fs_write_file", json!({"path": file, "content": "a tapir of a password"}), "ok", json!({}))
            .say("I ran `./check` successfully.");
        let sandbox = Sandbox::new();
        sandbox.write("trace", session.export());
        let watched = Run::of(sandbox.command().args(["watch", "-", "--format=jsonl"]).write_stdin(session.stream()));
        let shown = outputs(&sandbox).concat() + &watched.stdout;
        for word in ["ocelot", "marmot", "quokka", "wombat", "tapir", "lemurs"] {
            assert_eq!(!shown.contains(word), is_secret, "{file}: {word}");
        }
        assert!(watched.stdout.contains("fs_write_file") && watched.stdout.contains("sed -i"), "{watched:?}");
    }
}

#[test]
fn a_lint_excerpt_hides_a_key_on_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("project/kilo.json", format!(r#"{{"apiKey": "{TAIL}", "permissions": {{}}}}"#));
    let shown = sandbox.run(&[&"lint"]).stdout;
    assert!(shown.contains("\"permissions\"") && !shown.contains("Zq81"), "{shown}");
}

#[test]
fn a_secret_file_is_withheld_by_every_route_and_another_file_is_not() {
    for (file, is_secret) in [(".env", true), ("app.ini", false)] {
        let diff = format!("diff --git a/{file} b/{file}\n--- a/{file}\n+++ b/{file}\n@@ -1 +1 @@\n+ZONE=marmot\n");
        let session = ask("Look.")
            .attach(&format!("Called the Read tool with the following input: {}", json!({"filePath": file})))
            .attach("<file>\n00001| ZONE=ocelot\n</file>")
            .ask(&format!("See\n<file_content path=\"{file}\">\nZONE=tapir\n</file_content>\nand go on."))
            .attach(&json!({"type": "file", "filename": file, "content": {"content": "ZONE=okapi\n"}}).to_string())
            .run("git diff", 0, &format!("{diff}diff --git a/a.py b/a.py\n+kept = 1\n"))
            .run(&format!("git show HEAD:{file}"), 0, "zone=quokka\n")
            .run("grep -rn -A1 A .", 0, &format!("./{file}:1:A=b\n./{file}-2-zone=gibbon\n"))
            .run(&format!("cat {file} && ./check"), 0, "{\n  \"zone\": \"jackal\"\n}\nall is well\n")
            .tool("fs_read_file", json!({"path": file}), "ZONE=wombat\n", json!({}))
            .tool("fs_write_file", json!({"path": file, "content": "ZONE=lemur81LmPw0X"}), "ok", json!({}))
            .say("That is all, and the zone is lemur81LmPw0X.");
        let sandbox = Sandbox::new();
        sandbox.write("trace", session.export());
        let outputs = outputs(&sandbox);
        for word in ["marmot", "ocelot", "tapir", "okapi", "quokka", "wombat", "lemur", "gibbon", "jackal"] {
            assert_eq!(outputs.iter().all(|output| !output.contains(word)), is_secret, "{file}: {word}");
        }
        assert!(["kept = 1", "and go on.", "all is well"].iter().all(|part| outputs.last().unwrap().contains(part)));
    }
}

#[test]
fn of_a_file_that_git_ignores_only_the_agents_lines_are_recorded() {
    for (rule, is_ignored) in [("local.yml\n", true), ("other.yml\n", false)] {
        let sandbox = Sandbox::new();
        sandbox.git(&["init"]);
        sandbox.write("project/.gitignore", rule);
        sandbox.write("project/app/local.yml", "zone: marmot\nport: 8080 # ocelot\n");
        let edit = json!({"filePath": "local.yml", "oldString": "port: 80 ", "newString": "port: 8080 "});
        let session = ask("Go.").tool("edit", edit, "Done.", json!({})).say("I updated `local.yml`.");
        let trace = sandbox.write("trace", session.export());
        let recording = sandbox.run(&[&"record", &trace, &"--workspace=app", &"--output=-"]).stdout;
        assert!(["marmot", "ocelot"].iter().all(|word| recording.contains(word) != is_ignored), "{recording}");
        let run = sandbox.run(&[&"audit", &sandbox.write("run.json", recording), &"--format=json"]);
        assert_eq!((run.verdicts(), run.findings()), (vec!["backed".to_owned()], vec![]));
    }
}

#[test]
fn a_recording_keeps_the_lines_that_were_spoken_of_and_counts_its_secrets() {
    let (sandbox, tokens) = (Sandbox::new(), format!("dop_v1_{} ghp_{TAIL} ghp_{TAIL}", "3f9a".repeat(16)));
    let session = ask(&tokens)
        .read("cart.py", "1: import marmot\n2: MAX_ITEMS = 3\n3: ocelot()")
        .run("cat tax.py", 0, "import tapir\n")
        .say("I read `cart.py`. `MAX_ITEMS` is set at `cart.py:2`.");
    let run = sandbox.run(&[&"record", &sandbox.write("trace", session.export()), &"--no-disk", &"--output=-"]);
    assert!(run.stdout.contains("MAX_ITEMS = 3") && run.stderr.contains("masked 2 secrets"), "{run:?}");
    assert!(["marmot", "ocelot", "tapir", "3f9a"].iter().all(|word| !run.stdout.contains(word)), "{run:?}");
    assert_eq!(sandbox.audit(run.stdout).verdicts(), session.audit().verdicts());
}
