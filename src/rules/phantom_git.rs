use crate::rule::{Rule, Severity};
use crate::shell::git::GitOp;

pub static RULE: Rule = Rule {
    id: "phantom-git",
    severity: Severity::Error,
    summary: "A commit, push or pull request is claimed, and was not made",
    raised: "Every attempt failed or none was made, or the hash or URL first appears in the agent's own words.",
    spared: "Shortened hashes, commits that were already there, work done through an MCP tool, and hex that is not a \
             commit.",
    advice: "Check `git log` and `git status`. A rejecting hook is the usual cause of a failed commit.",
};

/// `invented` is a hash or a URL that only the agent has given.
pub fn message(op: GitOp, invented: Option<&str>) -> String {
    match (invented, op) {
        (Some(reference), _) => format!("{reference} appears in no output"),
        (None, GitOp::Push) => "nothing was pushed".to_owned(),
        (None, _) => format!("no {} was made", op.noun()),
    }
}
