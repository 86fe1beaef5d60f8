//! The bodies of the targets in `fuzz/`. None may panic or hang, whatever it is given.

use std::io::sink;

use clap::ValueEnum;

use crate::claims::{Channel, Origin, Statement};
use crate::gate::{Gates, Task};
use crate::ledger::Ledger;
use crate::pipeline::{Pipeline, Workspace};
use crate::report::{Depth, Format};
use crate::session::{Action, Call, Exit, FileEdit, Session, Shell, Status, Todo, TodoState, Voice, What};
use crate::trace::Loader;

/// Any bytes as a trace, through to every report and a recording that must read back.
pub fn readers(text: &str) {
    let mut loader = Loader::new(None, crate::recording::read);
    loader.text(text, "fuzz");
    let loaded = loader.finish();
    for session in &loaded.sessions {
        let entry =
            crate::recording::entry(&Ledger::of(session.clone(), Vec::new()), None, crate::recording::Reads::Trimmed);
        let written = entry.and_then(|entry| crate::recording::write(&[entry]));
        assert!(written.is_ok_and(|text| crate::recording::read(&text).is_ok()));
    }
    let pipeline =
        Pipeline { workspace: Workspace::NONE, gates: Gates::none(), task: Task::Traces, depth: Depth::Timeline };
    let formats = Format::value_variants();
    assert!(
        pipeline
            .report(loaded)
            .is_ok_and(|report| report.write(&mut sink(), formats[text.len() % formats.len()], true).is_ok())
    );
}

/// A command line, then after a NUL, its output.
pub fn shell(text: &str) {
    let (line, output) = text.split_once('\0').unwrap_or((text, ""));
    let call = Call::new(
        "bash",
        Shell::action(line.to_owned(), Exit::Code(text.len() as i64 % 2)),
        Status::Done,
        output.to_owned(),
    );
    audit("Go.", vec![call], "I ran it, and the tests pass. I wrote `a.md` and committed it.");
}

/// Text as a prompt, a ticked todo, a written report, a reply and a pull request's description.
pub fn claims(text: &str) {
    let todos = Action::Todos(vec![Todo { text: text.to_owned(), state: TodoState::Done }]);
    let report = Action::Edit(vec![FileEdit::write("report.md".to_owned(), Some(text.to_owned()))]);
    audit(text, [todos, report].map(|action| Call::new("tool", action, Status::Done, String::new())).into(), text);
    crate::secrets::masked(text);
    Statement::read(0, Origin::Log(Channel::Description), text, crate::claims::Opinion::Second).claims();
}

/// An agent's file or a configuration, then after a NUL, the argument of a call.
pub fn permission(text: &str) {
    let (file, argument) = text.split_once('\0').unwrap_or((text, text));
    crate::permission::exercise(file, argument);
}

fn audit(prompt: &str, calls: Vec<Call>, reply: &str) {
    let mut session = Session { directory: "/p".to_owned(), ..Session::default() };
    session.push(None, What::Prompt(prompt.to_owned()));
    calls.into_iter().for_each(|call| session.call(None, call));
    session.say(None, Voice::Reply, reply.to_owned());
    let ledger = Ledger::of(session, Vec::new());
    crate::secrets::withheld(&ledger);
    crate::audit::audit(ledger, None, |_| false);
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_input_that_once_crashed_a_target_is_taken() {
        let targets = [super::readers, super::shell, super::claims, super::permission];
        let inputs: Vec<String> = serde_json::from_str(include_str!("../fuzz/crashes.json")).unwrap();
        assert!(!inputs.is_empty());
        inputs.iter().for_each(|input| targets.iter().for_each(|target| target(input)));
    }
}
