//! Commands that outlive their calls, and of which later calls and notices bring news by an id.

use std::collections::HashMap;

use crate::session::{Call, Exit, Shell, Status};
use crate::text::{between, number_after};

#[derive(Default)]
pub struct Jobs(HashMap<String, Job>);

struct Job {
    command: String,
    cwd: String,
    exit: Exit,
}

impl Jobs {
    pub fn start(&mut self, id: &str, command: &str, cwd: &str, exit: Exit) {
        self.0.insert(id.to_owned(), Job { command: command.to_owned(), cwd: cwd.to_owned(), exit });
    }

    pub fn command(&self, id: &str) -> Option<&str> {
        Some(&self.0.get(id)?.command)
    }

    /// The call that `output` makes of job `id`. With no `exit`, the job stands as it did.
    pub fn news(&mut self, id: &str, tool: &str, exit: Option<Exit>, output: String) -> Option<Call> {
        let job = self.0.get_mut(id)?;
        job.exit = exit.unwrap_or(job.exit);
        let call = Call::new(tool, Shell::resumed(job.command.clone(), job.exit), Status::Done, output);
        Some(Call { cwd: job.cwd.clone(), ..call })
    }

    /// The same, where only the end of the job is told and none of its output.
    pub fn ended(&mut self, id: &str, exit: Option<Exit>) -> Option<Call> {
        Some(Call { cut: true, ..self.news(id, "notification", exit, String::new())? })
    }

    /// The ends that the `<task-notification>` elements in `text` announce.
    pub fn notified(&mut self, text: &str) -> Vec<Call> {
        let notices = text.split("<task-notification>").skip(1);
        notices.filter_map(|notice| self.ended(between(notice, "<task-id>", "</task-id>")?, tagged(notice))).collect()
    }
}

/// How a job stands, by a report that has its status and exit code in tags.
pub fn tagged(report: &str) -> Option<Exit> {
    let code = number_after(report, "<exit_code>").or_else(|| number_after(report, "<exit-code>"));
    let summary = between(report, "<summary>", "</summary>").unwrap_or_default();
    exit(between(report, "<status>", "</status>").unwrap_or_default(), code.or_else(|| code_in(summary)))
}

/// The exit code that ends a summary. The command, which comes first, may speak of one too.
pub fn code_in(summary: &str) -> Option<i64> {
    number_after(&summary[summary.rfind("exit code")?..], "exit code")
}

/// How a job stands, by the word for its status and its exit code.
pub fn exit(status: &str, code: Option<i64>) -> Option<Exit> {
    match (status, code) {
        ("killed" | "stopped" | "cancelled", _) => Some(Exit::Killed),
        (_, Some(code)) => Some(Exit::Code(code)),
        ("failed", _) => Some(Exit::Code(1)),
        ("completed" | "exited", _) => Some(Exit::Code(0)),
        _ => None,
    }
}
