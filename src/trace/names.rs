//! What a tool's name tells of it, where its action does not.

use crate::session::{Action, Call};
use crate::text::holds_any;

const READING: &[&str] =
    &["get", "list", "search", "read", "fetch", "view", "find", "lookup", "show", "describe", "resolve", "docs"];
const ACTING: &[&str] =
    &["run", "exec", "execute", "write", "create", "update", "replace", "edit", "terminal", "shell"];
const CHECKING: &[&str] = &[
    "test", "run", "exec", "build", "check", "diagnos", "problem", "lint", "terminal", "command", "shell", "workflow",
    "pipeline", "browser", "playwright", "puppeteer", "chrome",
];

impl Call {
    /// Whether it loads instructions, which tell the agent what to do and do none of it.
    pub fn is_skill(&self) -> bool {
        self.tool.eq_ignore_ascii_case("skill")
    }

    /// Whether it is a skill that runs commands of its own as it loads.
    pub fn is_running_skill(&self) -> bool {
        self.is_skill() && holds_any(&self.output, &["```!", "!`"])
    }

    /// Whether it hands the user a plan, which is written in no file of the project.
    pub fn is_plan(&self) -> bool {
        self.tool.to_lowercase().contains("plan")
    }

    /// Whether it is an outside tool whose name does not say that it only reads.
    pub fn could_act(&self) -> bool {
        let name = self.tool.to_lowercase();
        let has = |verbs: &[&str]| name.split(['_', '-', '.']).any(|part| verbs.contains(&part));
        self.is_external() && (has(ACTING) || !has(READING))
    }

    /// Whether it could run a check, or with `on_ci`, fetch the result of one.
    pub fn could_check(&self, on_ci: bool) -> bool {
        let name = self.tool.to_lowercase();
        match self.action {
            Action::External(_) => {
                holds_any(&name, CHECKING) || (on_ci && holds_any(&name, &["status", "pull", "job"]))
            }
            Action::Consult => on_ci && holds_any(&name, &["fetch", "web"]),
            _ => false,
        }
    }
}

/// Whether a notice is the harness's record of a command that the user ran.
pub fn is_user_command(notice: &str) -> bool {
    notice.starts_with("<bash-") || notice.starts_with("<user_shell_command>")
}
