//! The commits under review.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use crate::disk::git;

/// Where the base is looked for, when none is named.
const BASES: &[&str] = &["origin/HEAD", "main", "master", "origin/main", "origin/master"];

pub struct Range {
    pub root: PathBuf,
    /// As it was named.
    pub base: String,
    /// The merge base.
    pub start: String,
    /// Oldest first.
    pub commits: Vec<Commit>,
}

pub struct Commit {
    pub hash: String,
    pub parents: Vec<String>,
    pub message: String,
}

impl Range {
    /// From `base` to `HEAD`, in the repository of the current folder.
    pub fn from(base: Option<&str>) -> anyhow::Result<Self> {
        let root =
            git::run(Path::new("."), &["rev-parse", "--show-cdup"]).context("a review needs a git repository")?;
        let root = std::env::current_dir()?.join(root.trim_end()).canonicalize()?;
        let ask = |arguments: &[&str]| git::run(&root, arguments).map(|output| output.trim_end().to_owned());
        ensure!(
            ask(&["rev-parse", "--is-shallow-repository"])? != "true",
            "this clone is shallow. Run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
        );
        let resolve = |name: &str| ask(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        let named = base.as_ref().map_or(BASES, std::slice::from_ref);
        let Some((base, tip)) = named.iter().find_map(|name| Some((*name, resolve(name).ok()?))) else {
            bail!("git knows no {}. Fetch the base, or name another", base.unwrap_or("default branch, main or master"));
        };
        let start = ask(&["merge-base", &tip, "HEAD"])
            .with_context(|| format!("HEAD shares no history with {base}. Name the branch that it started from"))?;
        let format = "--format=%x00%H %P%n%B";
        let log =
            ask(&["rev-list", "--reverse", "--encoding=UTF-8", "--no-commit-header", format, "HEAD", "--not", &tip])?;
        let commit = |entry: &str| {
            let (hashes, message) = entry.split_once('\n').unwrap_or((entry, ""));
            let mut hashes = hashes.split_whitespace().map(str::to_owned);
            Some(Commit { hash: hashes.next()?, parents: hashes.collect(), message: message.trim().to_owned() })
        };
        let commits: Vec<Commit> = log.split('\0').filter_map(commit).collect();
        ensure!(!commits.is_empty(), "HEAD has no commit that {base} lacks. Check out the branch, or name its base");
        Ok(Self { root, base: base.to_owned(), start, commits })
    }

    pub(super) fn git(&self, arguments: &[&str]) -> anyhow::Result<String> {
        git::run(&self.root, arguments)
    }
}
