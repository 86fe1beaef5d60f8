//! Runs sayso with a home of its own, so that it never sees this machine's sessions.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Sandbox {
    _folder: tempfile::TempDir,
    root: PathBuf,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("project")).unwrap();
        Self { _folder: folder, root }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Copies a workspace from the fixtures into `project/`.
    pub fn copy(&self, workspace: &str) {
        let from = repo(&format!("fixtures/workspaces/{workspace}"));
        for file in walkdir::WalkDir::new(&from).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            let name = file.path().strip_prefix(&from).unwrap();
            let copy = self.write(&format!("project/{}", name.display()), fs::read(file.path()).unwrap());
            fs::File::options().write(true).open(copy).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
    }

    /// sayso, in `project/`.
    pub fn command(&self) -> Command {
        Command::from_std(self.process())
    }

    pub fn process(&self) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_sayso"));
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default()).env("TZ", "UTC");
        command.env("HOME", self.path("home")).env("USERPROFILE", self.path("home")).current_dir(self.path("project"));
        command
    }

    pub fn run(&self, args: &[&dyn AsRef<OsStr>]) -> Run {
        Run::of(self.command().args(args))
    }

    /// Audits `content` alone, as JSON.
    pub fn audit(&self, content: impl AsRef<[u8]>) -> Run {
        self.run(&[&"audit", &self.write("trace", content), &"--no-disk", &"--format=json"])
    }

    pub fn git(&self, args: &[&str]) {
        let mut git = std::process::Command::new("git");
        git.env("HOME", self.path("home")).env("GIT_CONFIG_NOSYSTEM", "1").current_dir(self.path("project"));
        assert!(
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
                .args(args)
                .output()
                .unwrap()
                .status
                .success()
        );
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}"))
    }

    /// Every session's `claims` or `findings`.
    pub fn all(&self, list: &str) -> Vec<Value> {
        self.json()["sessions"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|session| session[list].as_array().unwrap().clone())
            .collect()
    }

    pub fn verdicts(&self) -> Vec<String> {
        self.all("claims").iter().map(|claim| text(claim, "verdict").to_owned()).collect()
    }

    /// Each finding, as `severity[rule]`.
    pub fn findings(&self) -> Vec<String> {
        self.all("findings")
            .iter()
            .map(|finding| format!("{}[{}]", text(finding, "severity"), text(finding, "rule")))
            .collect()
    }

    /// Asserts exit code 2, with all of `words` in the error.
    #[track_caller]
    pub fn refused(&self, words: &[&str]) {
        assert!(self.code == 2 && words.iter().all(|word| self.stderr.contains(word)), "{self:?}");
    }
}

pub fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}
