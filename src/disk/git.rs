//! Asks git about a repository. Only plumbing is used, since it runs no filter, pager or
//! hook that a repository could configure.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Context;

/// One of the latest committed versions of `file` that passes `test`. Without `read`, any version
/// will do, and it is given as empty. There is none where git is missing.
pub fn version(root: &Path, file: &str, read: bool, test: impl Fn(&str) -> bool) -> Option<String> {
    let commits = run(root, &["rev-list", "--all", "--max-count=30", "--", file]).unwrap_or_default();
    let content =
        |commit: &str| run(root, &["cat-file", "blob", &format!("{commit}:./{file}")]).ok().filter(|text| test(text));
    commits.lines().find_map(|commit| if read { content(commit) } else { Some(String::new()) })
}

/// What git prints, or else its complaint.
pub fn run(root: &Path, arguments: &[&str]) -> anyhow::Result<String> {
    let mut command = Command::new("git");
    command
        .current_dir(root)
        .args(["--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"])
        .args(arguments);
    // A partial clone would otherwise go to the network for a missing object.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none").env("GIT_OPTIONAL_LOCKS", "0");
    let output = command.stdin(Stdio::null()).output().context("cannot run git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    anyhow::ensure!(output.status.success(), "git {} failed: {}", arguments[0], complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
