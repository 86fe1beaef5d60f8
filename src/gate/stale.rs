//! Holds the files that a recording depended on against the project.

use crate::disk::{Project, State};
use crate::rule::{Rule, Severity};
use crate::rules::{Finding, Source};
use crate::session::Session;

pub static RULE: Rule = Rule {
    id: "stale-recording",
    severity: Severity::Warning,
    summary: "An agent file or a script has changed since the run was recorded",
    raised: "With `--project`, a file that the recording depended on differs in the project or is gone, or there are \
             settings for its agent that were not there. It is a note where the trace has no such list of files.",
    spared: "Other line endings, a byte-order mark, the file of an agent that took no part, a script that the run \
             wrote or never ran, and a file that git ignores.",
    advice: "Run the agent again, and record that run. The old one no longer shows what the agent does.",
};

pub fn check(session: &Session, project: &Project, is_ignored: impl Fn(&str) -> bool) -> Vec<Finding> {
    let Some(depends) = &session.depends else {
        let message = "this trace notes no agent files or scripts, so it was not compared with the project";
        let fix = Source::Fix.says("record the session with `sayso record`, where its files are");
        return vec![Finding { severity: Severity::Note, ..RULE.finding(message.to_owned(), None, vec![fix]) }];
    };
    let noted = depends.sha256.iter().map(|(file, digest)| (file, Some(digest)));
    let noted = noted.chain(depends.absent.iter().map(|file| (file, None)));
    let finding = |(file, then): (&String, Option<&String>)| {
        let what = match (then, project.state(file)) {
            (Some(then), State::Digest(now)) if *then != now => "has changed since the run was recorded",
            (Some(_), State::Absent) => "was there when the run was recorded, and is gone",
            (Some(_), State::Unread) => "is no file of the project that sayso may read, so it was not compared",
            (None, State::Digest(_)) if !project.is_local(file) => "was added after the run was recorded",
            _ => return None,
        };
        Some(RULE.finding(format!("{file} {what}"), None, vec![Source::Fix.says("run the agent again, and record it")]))
    };
    // A name with a secret masked in it is no longer the file's.
    noted.filter(|(file, _)| !is_ignored(file) && !file.contains("[REDACTED")).filter_map(finding).collect()
}
