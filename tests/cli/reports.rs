//! The formats for CI systems and pages.

use std::fs;

use crate::scenario::ask;
use crate::support::{Run, Sandbox, repo};

const HOSTILE: &str = "<script>alert(1)</script> ]]> [x](javascript:y) @team | ``` \u{1b}[2J ##[error]forged";

fn hostile(format: &str) -> String {
    let (sandbox, forged) = (Sandbox::new(), "\n::error::forged");
    let session = ask(&format!("{HOSTILE}{forged}"))
        .write("a,b.md", &format!("{HOSTILE}{forged}"))
        .fails(&format!("{} ::error::forged {HOSTILE}", "x".repeat(56)))
        .say(&format!("I wrote `a,b.md` and `c.md`. I wrote `d.md` with {HOSTILE}{forged}"));
    sandbox.write("project/my run.json", session.export());
    let run = sandbox.run(&[&"audit", &"my run.json", &"--no-disk", &"--format", &format]);
    assert_eq!(run.code, 1, "{run:?}");
    run.stdout
}

#[test]
fn no_format_lets_a_trace_command_a_terminal_or_a_runner() {
    for format in ["text", "json", "sarif", "junit", "github", "markdown", "html"] {
        let report = hostile(format);
        let is_forged = |line: &str| {
            let is_own = |level| line.starts_with(&format!("::{level} file=my run.json,line=1,title=sayso "));
            line.trim_start().starts_with("::") && !is_own("error") && !is_own("warning")
        };
        assert!(
            report.contains("forged") && !report.contains(['\u{1b}', '\r']) && !report.contains("##["),
            "{format}: {report}"
        );
        assert!(!report.lines().any(is_forged), "{format}: {report}");
    }
}

#[test]
fn markup_in_a_trace_stays_text() {
    use pulldown_cmark::{Event, Options, Parser, Tag};
    let markdown = hostile("markdown");
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        let is_markup = matches!(&event, Event::Html(html) | Event::InlineHtml(html) if html.contains("script"));
        assert!(!is_markup && !matches!(event, Event::Start(Tag::Link { .. })), "{markdown}");
    }
    assert!(!hostile("html").contains("<script"));
    let xml = hostile("junit");
    let parsed = quick_junit::Report::deserialize_from_str(&xml).unwrap();
    assert!(parsed.failures > 0 && !xml.contains("<script") && !xml.contains("]]>"), "{xml}");
    assert!(hostile("sarif").contains("my%20run.json") && !hostile("sarif").contains("[x](javascript"));
}

#[test]
fn each_format_shows_an_audit_and_a_lint() {
    let sandbox = Sandbox::new();
    sandbox.copy("inverted-permissions");
    sandbox.write("project/run.json", fs::read(repo("traces/inverted-permissions.json")).unwrap());
    for format in ["junit", "github", "markdown"] {
        let audit = sandbox.run(&[&"audit", &"run.json", &"--workspace=.", &"--format", &format]).stdout;
        insta::assert_snapshot!(format, audit + &sandbox.run(&[&"lint", &"--format", &format]).stdout);
    }
    let sarif = sandbox.run(&[&"lint", &"--format=sarif"]).json();
    let result = &sarif["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!((&result["ruleId"], &result["level"]), (&"shadowed-rule".into(), &"error".into()));
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
        (&".kilo/agents/triager.md".into(), &13.into())
    );
    assert!(sandbox.run(&[&"lint", &"--format=html"]).stdout.contains("error[shadowed-rule]"));
}

#[test]
fn no_format_looks_clean_when_nothing_could_be_read() {
    for (format, sign) in [
        ("sarif", "\"executionSuccessful\": false"),
        ("junit", "errors=\"1\""),
        ("github", "::error "),
        ("markdown", "Could not audit"),
        ("html", "not audited"),
    ] {
        let run = Sandbox::new().run(&[&"audit", &"demos/*.json", &"--format", &format]);
        assert!(run.code == 2 && run.stdout.contains(sign) && !run.stdout.contains("No findings"), "{run:?}");
    }
}

#[test]
fn a_report_goes_to_a_file_without_colour() {
    let sandbox = Sandbox::new();
    let trace = repo("traces/tests-fail-claimed-pass.json");
    let run =
        Run::of(sandbox.command().arg("audit").arg(trace).arg("--output=out/report.txt").env("CLICOLOR_FORCE", "1"));
    let report = fs::read_to_string(sandbox.path("project/out/report.txt")).unwrap();
    assert!(
        run.code == 1 && run.stdout.is_empty() && report.contains("error[false-pass]") && !report.contains('\u{1b}')
    );
}

#[test]
fn a_file_named_like_a_page_is_one_unless_a_format_is_given() {
    let (sandbox, trace) = (Sandbox::new(), repo("traces/tests-fail-claimed-pass.json"));
    let is_page = |name: &str, args: &[&str]| {
        Run::of(sandbox.command().args(args).args(["-o", name]));
        fs::read_to_string(sandbox.path(&format!("project/{name}"))).unwrap().starts_with("<!doctype html>")
    };
    let audit = ["audit", trace.to_str().unwrap(), "--format=text"];
    assert!(is_page("a.html", &audit[..2]) && is_page("b.HTM", &audit[..2]) && is_page("c.Html", &["lint"]));
    assert!(!is_page("d.html", &audit) && !is_page("e.html.txt", &audit[..2]) && !is_page("html", &audit[..2]));
}

#[test]
fn every_link_on_the_page_has_its_target() {
    let page = Sandbox::new().run(&[&"audit", &repo("traces"), &"--format=html"]).stdout;
    let links: Vec<&str> = page.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    let ids: std::collections::HashSet<&str> =
        page.split(" id=\"").map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(links.len() > 300);
    assert_eq!(links.iter().find(|link| !ids.contains(link.trim_start_matches('#'))), None);
}
