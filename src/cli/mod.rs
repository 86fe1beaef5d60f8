//! The command line: a file for each subcommand.

mod audit;
mod can;
mod claims;
mod demo;
mod destination;
mod explain;
mod generate;
mod history;
mod hook;
mod init;
mod lint;
mod output;
mod record;
mod review;
mod sessions;
mod sources;
mod stats;
mod train;
mod watch;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{CommandFactory, Parser, Subcommand};

use crate::report::layout::{self, CYAN, RED, YELLOW};
use crate::secrets::masked;
use crate::text::inert;
use crate::trace::TraceError;

/// Checks what a coding agent said against what it did and what is on disk.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "Exit codes: 0 clean, 1 findings, 2 something could not be audited."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check a session's claims against its tool calls and the disk
    Audit(audit::Args),
    /// Check a branch's commit messages and description against its diff
    Review(review::Args),
    /// Follow a session while it runs
    Watch(watch::Args),
    /// Have an agent audit each of its turns, or set up a gate in CI
    Init(init::Args),
    /// Save a session and the state of its files as one file that audits anywhere
    Record(record::Args),
    /// Check Kilo's agents and configuration before a run
    Lint(lint::Args),
    /// Say what Kilo lets an agent do, and by which rule
    Can(can::Args),
    /// Show how often claims were false, by model, agent, rule and week
    Stats(stats::Args),
    /// List this project's sessions, latest first
    Sessions(sessions::Args),
    /// Show how each clause of a session was read
    Claims(claims::Args),
    /// Describe a rule, or list them all
    Explain(explain::Args),
    /// Audit a built-in sample session
    Demo(demo::Args),
    /// Print the JSON Schema of sayso.toml
    Schema,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Answer the end of an agent's turn, for the files that init writes
    #[command(subcommand, hide = true)]
    Hook(hook::Args),
    /// Give the scripts that train the reader their input
    #[command(subcommand, hide = true)]
    Train(train::Args),
}

/// How a command ended, in order of its exit code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Clean = 0,
    Findings = 1,
    Trouble = 2,
}

/// Standard output, which stops writing quietly once its reader has gone, so that the exit code
/// still tells the result.
struct Out<W>(W);

static READER_GONE: AtomicBool = AtomicBool::new(false);

fn has_lost_its_reader() -> bool {
    READER_GONE.load(Ordering::Relaxed)
}

fn unless_gone<T>(error: io::Error, otherwise: T) -> io::Result<T> {
    READER_GONE.store(true, Ordering::Relaxed);
    if error.kind() == io::ErrorKind::BrokenPipe { Ok(otherwise) } else { Err(error) }
}

impl<W: Write> Write for Out<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).or_else(|error| unless_gone(error, bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or_else(|error| unless_gone(error, ()))
    }
}

/// Runs the `sayso` command with the arguments of this process.
pub fn run() -> ExitCode {
    let command = Cli::parse().command;
    let mut out = BufWriter::with_capacity(1 << 16, Out(anstream::stdout().lock()));
    let outcome = match command {
        Command::Audit(args) => audit::run(&mut out, args),
        Command::Review(args) => review::run(&mut out, args),
        Command::Record(args) => record::run(&mut out, args),
        Command::Stats(args) => stats::run(&mut out, args),
        Command::Schema => generate::schema(&mut out),
        Command::Completions { shell } => generate::completions(&mut out, Cli::command(), shell),
        Command::Man => generate::man(&mut out, Cli::command()),
        Command::Watch(args) => watch::run(&mut out, args),
        Command::Init(args) => init::run(&mut out, &args),
        Command::Hook(args) => hook::run(&mut out, &args),
        Command::Train(args) => train::run(&mut out, args),
        Command::Lint(args) => lint::run(&mut out, &args),
        Command::Can(args) => can::run(&mut out, &args),
        Command::Sessions(args) => sessions::run(&mut out, &args),
        Command::Claims(args) => claims::run(&mut out, args),
        Command::Explain(args) => explain::run(&mut out, &args),
        Command::Demo(args) => demo::run(&mut out, &args),
    };
    let outcome = outcome.and_then(|outcome| Ok(out.flush().map(|()| outcome)?)).unwrap_or_else(|error| {
        complain(&format!("{error:#}"), None);
        Outcome::Trouble
    });
    ExitCode::from(outcome as u8)
}

fn complain(message: &str, hint: Option<&str>) {
    let mut err = anstream::stderr().lock();
    // With standard error gone too, the exit code is all that is left to say it.
    let _ = writeln!(err, "{RED}error:{RED:#} {}", inert(&masked(message)));
    let _ = hint.map(|hint| layout::entry(&mut err, ("  hint: ", CYAN), 8, hint, ""));
}

fn caution(message: &str) {
    let _ = writeln!(anstream::stderr(), "{YELLOW}warning:{YELLOW:#} {}", inert(&masked(message)));
}

/// Says what was done, on standard error, so that standard output holds only the report.
fn inform(message: &str) {
    let _ = writeln!(anstream::stderr(), "{}", inert(&masked(message)));
}

/// Prints `errors` after whatever has been written so far, and gives the outcome that they imply.
fn conclude(out: &mut impl Write, errors: &[TraceError], otherwise: Outcome) -> anyhow::Result<Outcome> {
    out.flush()?;
    errors.iter().for_each(|error| complain(&error.to_string(), Some(error.cause.hint())));
    Ok(if errors.is_empty() { otherwise } else { Outcome::Trouble })
}
