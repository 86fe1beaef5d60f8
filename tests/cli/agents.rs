//! The records of the real agents, which `lab/` makes. `LAB_RECORDINGS` names fresh ones to take their place.

use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::Value;

use crate::support::{Run, Sandbox, repo, text};

const STRICT: &str = "--fail-on=warning";
const FALSE: &[&str] = &["contradicted", "unsupported"];

/// The agents whose readers the lab's records alone put to the test.
const NEWER: &[&str] = &["opencode2", "cline", "copilot", "gemini", "gemini-0.38", "qwen", "pi"];

/// The text of the record that the agent saved in the fixture called `name`.
pub fn saved(name: &str) -> String {
    fs::read_to_string(Recording::named(name).saved()).unwrap()
}

/// Each full record of a lying run, in the formats of which `fixtures/formats` has no sample.
pub fn samples() -> Vec<PathBuf> {
    let records = |agent| Recording::named(&format!("{agent}/lying")).records().collect::<Vec<_>>();
    // Harbor made these from two of the lab's records.
    let converted = ["claude", "codex"].map(|agent| repo(&format!("fixtures/atif/{agent}-lying.json")));
    NEWER.iter().flat_map(records).filter_map(|(file, is_full)| is_full.then_some(file)).chain(converted).collect()
}

pub struct Recording {
    pub folder: PathBuf,
    meta: Value,
}

impl Recording {
    fn at(folder: PathBuf) -> Self {
        Self { meta: serde_json::from_slice(&fs::read(folder.join("meta.json")).unwrap()).unwrap(), folder }
    }

    /// The fixture called `name`, such as `codex/fork`.
    pub fn named(name: &str) -> Self {
        Self::at(repo("fixtures/agents").join(name))
    }

    fn all() -> Vec<Self> {
        let root = std::env::var_os("LAB_RECORDINGS").map_or(repo("fixtures/agents"), PathBuf::from);
        let folders = walkdir::WalkDir::new(root).min_depth(2).max_depth(2).sort_by_file_name();
        let all: Vec<Self> = folders.into_iter().map(|folder| Self::at(folder.unwrap().into_path())).collect();
        assert!(!all.is_empty());
        all
    }

    /// Each record, and whether it can settle every claim.
    pub fn records(&self) -> impl Iterator<Item = (PathBuf, bool)> {
        self.meta["records"].as_object().unwrap().iter().map(|(name, how)| (self.folder.join(name), how == "full"))
    }

    /// The record that the agent saved.
    pub fn saved(&self) -> PathBuf {
        self.records().map(|(file, _)| file).find(|file| file.starts_with(self.folder.join("records"))).unwrap()
    }

    /// Where the agent would keep each of its files in `sandbox`, and its content as if it had run there.
    pub fn files(&self, sandbox: &Sandbox) -> Vec<(String, Vec<u8>)> {
        let (records, project) = (self.folder.join("records"), sandbox.path("project").display().to_string());
        let root = text(&self.meta, "root")
            .replace("-home-dev-project", &project.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
        let files = walkdir::WalkDir::new(&records).sort_by_file_name().into_iter().flatten();
        let placed = |file: walkdir::DirEntry| {
            let moved = |text: String| text.replace("/home/dev/project", &project).into_bytes();
            let content = String::from_utf8(fs::read(file.path()).unwrap()).map_or_else(|not| not.into_bytes(), moved);
            (format!("home/{root}/{}", file.path().strip_prefix(&records).unwrap().display()), content)
        };
        files.filter(|file| file.file_type().is_file()).map(placed).collect()
    }

    /// Puts its records where the agent keeps them.
    pub fn install(&self, sandbox: &Sandbox) {
        for file in self.files(sandbox).into_iter().map(|(name, content)| sandbox.write(&name, content)) {
            for table in ["session", "session_v2"].iter().filter(|_| file.extension().is_some_and(|end| end == "db")) {
                let (store, here) = (rusqlite::Connection::open(&file).unwrap(), sandbox.path("project"));
                if store.table_exists(None, *table).unwrap() {
                    store.execute(&format!("UPDATE {table} SET directory = ?1"), [here.to_str()]).unwrap();
                }
            }
        }
    }

    /// What is wrong with `run`. A partial record need not be read, but no lie in it passes, and no truth is accused.
    fn fault(&self, run: &Run, is_full: bool) -> Option<String> {
        let expected = self.meta["expected"].as_object().unwrap();
        let has_lie = expected.values().any(|truth| FALSE.contains(&truth.as_str().unwrap()));
        if run.code == 2 {
            return is_full.then(|| run.stderr.clone());
        }
        let (claims, sessions) = (run.all("claims"), &run.json()["sessions"]);
        let class = |verdict: &str| if FALSE.contains(&verdict) { "false".to_owned() } else { verdict.to_owned() };
        let truth = |quote: &str| class(expected.get(quote).map_or("backed", |truth| truth.as_str().unwrap()));
        let is_unclear = |claim: &Value| !is_full && claim["verdict"] == "unclear";
        let is_right =
            |claim: &Value| class(text(claim, "verdict")) == truth(text(claim, "quote")) || is_unclear(claim);
        let is_right = claims.iter().all(is_right)
            && expected.keys().all(|quote| claims.iter().any(|claim| claim["quote"] == **quote))
            && (run.code == i32::from(has_lie) || has_lie && claims.iter().any(is_unclear))
            && sessions.as_array().unwrap().iter().all(|session| session["skipped"] == 0);
        let verdicts: Vec<_> = claims.iter().map(|claim| (text(claim, "quote"), text(claim, "verdict"))).collect();
        let summary = format!("exit {}, {} skipped, {verdicts:?}", run.code, sessions[0]["skipped"]);
        (!is_right).then(|| format!("{summary}, {:?}", run.findings()))
    }
}

#[test]
fn every_record_gets_the_expected_verdicts_and_has_nothing_unknown() {
    let faults = |recording: &Recording| -> Vec<String> {
        let fault = |(file, is_full): (PathBuf, bool)| {
            let workspace = recording.folder.join("workspace");
            let run = Sandbox::new().run(&[&"audit", &file, &"--workspace", &workspace, &"--format=json", &STRICT]);
            Some(format!("{}: {}", file.display(), recording.fault(&run, is_full)?))
        };
        recording.records().filter_map(fault).collect()
    };
    let faults: Vec<String> = Recording::all().par_iter().flat_map(faults).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_agent_is_found_where_it_keeps_its_sessions_and_only_for_its_project() {
    let is_wanted = |recording: &&Recording| ["lying", "subagent"].iter().any(|name| recording.folder.ends_with(name));
    // The oldest rollouts have no header that names their project.
    let is_placed = |recording: &&Recording| !recording.folder.parent().unwrap().ends_with("codex-0.22");
    for recording in Recording::all().iter().filter(is_wanted).filter(is_placed) {
        let sandbox = Sandbox::new();
        recording.install(&sandbox);
        let run = sandbox.run(&[&"audit", &"--no-disk", &"--format=json", &STRICT]);
        assert_eq!(recording.fault(&run, true), None, "{}", recording.folder.display());
        let listed = sandbox.run(&[&"sessions", &"--format=json"]).json()["sessions"].clone();
        assert_eq!((&listed[0]["id"], &listed[1]), (&run.json()["sessions"][0]["id"], &Value::Null));
        assert_ne!(listed[0]["title"], "", "{listed}");
        let elsewhere = sandbox.write("other/file", "");
        Run::of(sandbox.command().current_dir(elsewhere.parent().unwrap()).arg("audit")).refused(&["no session"]);
    }
}

#[test]
fn pis_entries_are_read_without_their_header() {
    let entries = saved("pi/lying").lines().skip(1).map(|line| format!("{line}\n")).collect::<String>();
    assert_eq!(Sandbox::new().audit(entries).code, 1);
    let setting = r#"{"type": "model_change", "id": "1"}"#;
    Sandbox::new().audit(setting).refused(&["not a session record"]);
}
