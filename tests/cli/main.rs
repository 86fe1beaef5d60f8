//! The built binary, end to end.

mod agents;
mod atif;
mod bad_input;
mod cases;
mod damage;
mod discovery;
mod disk;
mod drift;
mod formats;
mod gate;
mod history;
mod hook_expectations;
mod hooks;
mod hostile;
mod init_ci;
mod lint;
mod output;
mod permissions;
mod readers;
mod receipt;
mod record;
mod recordings;
mod reports;
mod review;
mod sarif;
mod scenario;
mod secrets;
mod stale;
mod support;
mod watch;
#[cfg(unix)]
mod workflow;
mod writing;
