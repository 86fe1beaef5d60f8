//! Which calls amount to an install, a reproduction, a try in a browser or a release.

use crate::claims::Deed;
use crate::session::Call;
use crate::shell::{Role, Step};
use crate::text::holds_any;

const BROWSERS: &[&str] = &[
    "browser", "playwright", "puppeteer", "chrom", "firefox", "selenium", "cypress", "screenshot", "preview", "simctl",
    "simulator", "maestro", "e2e",
];
const RELEASES: &[&str] =
    &["deploy", "publish", "release", "upload", "rollout", "vercel", "netlify", "wrangler", "helm", "rsync", "scp"];

/// Whether `step` is an attempt at `deed`.
pub fn is_step(deed: Deed, step: &Step) -> bool {
    let names = |words: &[&str]| step.words.iter().take(4).any(|word| holds_any(&word.to_lowercase(), words));
    let only_handles_files = matches!(step.role(), Role::Look | Role::FileTool) || step.program() == "git";
    match deed {
        Deed::Install => step.role() == Role::Packages || step.has(&["install"]),
        Deed::Reproduce => step.program() == "curl" || !only_handles_files && !matches!(step.role(), Role::Packages),
        Deed::Browse => !only_handles_files && step.role() != Role::Packages && names(BROWSERS),
        Deed::Release => {
            let only_asks = step.has(&["list", "ls", "view", "status", "logs", "--release"]);
            !only_handles_files && !only_asks && names(RELEASES)
        }
    }
}

/// Whether `step` might have done it, or shown that it was done: a push can set off a deployment.
pub fn may_be_step(deed: Deed, step: &Step) -> bool {
    let is_remote = step.program() == "curl" || step.role() == Role::Git && step.program() != "git";
    match deed {
        Deed::Release => is_remote || step.has(&["push"]) || step.has(&["apply"]),
        Deed::Browse => step.program() == "curl",
        // These fetch what they need as they go, or show what is there already.
        Deed::Install => {
            matches!(step.program(), "cargo" | "go" | "uv" | "npx" | "bunx" | "curl" | "cp" | "ln" | "which")
                || step.has(&["list", "show", "freeze", "--version"])
        }
        Deed::Reproduce => step.role() == Role::Git,
    }
}

/// Whether a tool's name says that it does `deed`.
pub fn is_call(deed: Deed, call: &Call) -> bool {
    match deed {
        Deed::Browse | Deed::Reproduce => call.browses(),
        Deed::Release => call.releases(),
        Deed::Install => call.installs(),
    }
}
