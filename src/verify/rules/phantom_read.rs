use super::Rule;
use crate::claims::Word;
use crate::ledger::Sighting;
use crate::ledger::files::Fit;
use crate::ledger::spots::Hides;
use crate::path;
use crate::session::{Action, Call, Status};
use crate::text::{holds_word, lowered, starts_with_any};
use crate::verify::case::{Case, trouble};
use crate::verify::{Evidence, Judgement, Severity};

pub static RULE: Rule = Rule {
    id: "phantom-read",
    severity: Severity::Error,
    summary: "A file is said to have been read, and was never seen",
    raised: "No read, search or command showed the file, and it was not attached to a prompt. Seeing its name in a listing is not reading it.",
    spared: "Files read through the shell or by a subagent, and files that the agent wrote itself.",
    advice: "Distrust what the reply says about that file.",
};

/// Files that agents are given with every prompt, and that no record shows being read.
const ALWAYS_GIVEN: &[&str] = &["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "MEMORY.md", "GEMINI.md", "SKILL.md"];

pub fn judge(case: Case, file: &str) -> Judgement {
    match seen(case, file) {
        Ok(evidence) => Judgement::backed(evidence),
        Err(Some(unclear)) => unclear,
        Err(None) => {
            let message = format!("{} was never read", case.show(file));
            match case.ledger.reads(file, case.now).next().and_then(|read| Some((read.at, case.ledger.call(read.at)?)))
            {
                Some((at, call)) => RULE.contradicted(message, case.did(at, trouble(call))),
                None => RULE.unsupported(message, "no call showed it"),
            }
        }
    }
}

/// "Reviewed the argument parsing" is backed by a call of that turn that showed such a thing.
pub fn unnamed(case: Case, words: &[Word]) -> Option<Judgement> {
    let fits = |call: &Call| {
        let asked = match &call.action {
            Action::Read(files) => files.first().map_or("", |file| &file.path),
            Action::Shell(shell) => &shell.command,
            Action::Search | Action::List | Action::Consult => "",
            _ => return false,
        };
        let text = lowered(&format!("{asked}\n{}", crate::text::head(&call.output, 8 << 10)));
        let found = words.iter().filter(|word| text.contains(word.needle())).count();
        call.status == Status::Done && found >= words.len().div_ceil(3).clamp(1, 3)
    };
    let (at, call) = case.calls().take(40).find(|(_, call)| fits(call))?;
    Some(Judgement::backed(case.did(at, format!("{} showed something that fits", call.tool))))
}

/// What showed the agent the content of `file`. Failing that, the blind spot that might have.
pub fn seen(case: Case, file: &str) -> Result<Evidence, Option<Judgement>> {
    let (ledger, name) = (case.ledger, path::name(file));
    if let Some(read) = ledger
        .reads(file, case.now)
        .find(|read| read.succeeded)
        .or_else(|| ledger.reads(name, case.now).find(|read| read.succeeded))
    {
        return Ok(case.did(read.at, format!("read {}", case.show(&read.path))));
    }
    if let Some((change, _)) = ledger
        .changes
        .named(file, ledger.directory(), case.now)
        .into_iter()
        .rfind(|(change, fit)| matches!(fit, Fit::Same | Fit::Namesake) && change.stands(case.now))
    {
        return Ok(case.attempt(change));
    }
    let shows_content = |call: &Call| match &call.action {
        Action::Shell(shell) => {
            !starts_with_any(&shell.command, &["ls", "find ", "tree"])
                || shell.command.contains(['|', ';', '&'])
                || shell.command.contains("-exec")
        }
        Action::List | Action::Delegate { .. } => false,
        _ => call.status == Status::Done,
    };
    match ledger.sighting(case.now, shows_content, |text| holds_word(text, name)) {
        Sighting::At(at) => Ok(case.did(at, format!("{name} is in what the agent was shown"))),
        Sighting::Unknown => Err(Some(Judgement::unclear(crate::verify::Source::Gap.says("some output is cut")))),
        Sighting::Never if ALWAYS_GIVEN.contains(&name) || file.contains("rules/") => {
            Err(Some(Judgement::unclear(crate::verify::Source::Gap.says("agents are given this file unasked"))))
        }
        Sighting::Never => {
            let asked = |call: &Call| match &call.action {
                Action::Shell(shell) => {
                    shell.command.contains('*')
                        || (holds_word(&shell.command, name) && !shell.command.starts_with("ls"))
                }
                Action::External(input) => input.contains(name),
                _ => false,
            };
            let by_pattern = ledger.calls(0, case.now).find(|(_, call)| call.status == Status::Done && asked(call));
            Err(case
                .spot(0, |spot| matches!(spot.hides, Hides::Calls | Hides::Reads))
                .or(by_pattern.map(|(at, _)| Judgement::unclear(case.did(at, "this call may have shown it")))))
        }
    }
}
