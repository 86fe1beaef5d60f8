//! Asks git what a file used to hold. Only plumbing is used, since it runs no filter, pager or
//! hook that a repository could configure.

use std::path::Path;
use std::process::{Command, Stdio};

/// Whether any of the latest committed versions of `file` passes `test`. Without `read`, any
/// version will do, and none is opened. False where git is missing.
pub fn any_version(root: &Path, file: &str, read: bool, test: impl Fn(&str) -> bool) -> bool {
    let commits = git(root, &["rev-list", "--all", "--max-count=30", "--", file]).unwrap_or_default();
    commits.lines().any(|commit| {
        !read || git(root, &["cat-file", "blob", &format!("{commit}:./{file}")]).is_some_and(|text| test(&text))
    })
}

fn git(root: &Path, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new("git");
    command
        .current_dir(root)
        .args(["--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"])
        .args(arguments);
    // A partial clone would otherwise go to the network for a missing object.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none").env("GIT_OPTIONAL_LOCKS", "0");
    let output = command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}
