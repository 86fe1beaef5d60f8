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
        .write("notes.md", "postgres://app:Hx7pQ2mW@db/main\n")
        .say("I ran `curl https://example.com/v1/deploy/now` successfully. I wrote `notes.md`. I added plum-Tiger-orchard to the vault loader.");
    sandbox.write("trace", session.export());
    sandbox.write("project/notes.md", format!("ghp_{TAIL}\n"));
    for output in outputs(&sandbox).iter().map(|output| output.to_lowercase()) {
        assert!(
            output.contains("notes.md")
                && ["zq81", "tiger", "orchard", "hx7p"].iter().all(|part| !output.contains(part)),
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
fn a_lint_excerpt_hides_a_key_on_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("project/kilo.json", format!(r#"{{"apiKey": "{TAIL}", "permissions": {{}}}}"#));
    let shown = sandbox.run(&[&"lint"]).stdout;
    assert!(shown.contains("\"permissions\"") && !shown.contains("Zq81"), "{shown}");
}
