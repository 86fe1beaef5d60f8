//! Text that is presented as a program's output or a file's content, and commands that a report lists as run.

use super::Finder;
use crate::claims::blocks::Shape;
use crate::claims::clauses::{Clause, MOST_LINES};
use crate::claims::model::Tag;
use crate::claims::objects::Object;
use crate::claims::reading::{Found, Reading};
use crate::claims::tokens::Kind;
use crate::claims::{Assertion, Command, Confidence, Cue, Excerpt};
use crate::shell::checks::is_test_summary;
use crate::text::{starts_with_any, unnumbered};

const OBSERVED: Cue = Cue::Holds(
    "printed|output was|observed output|actual output|observed result|actual result|output observed|i get:|\
     i got:|it gave:|it returned:|failed with:|crashed with:",
);
const IMAGINED: Cue = Cue::Starts(
    "expect|example|e.g|might|would|should|could|will|if|sample|like|propos|suggest|fix|chang|replac|add|instead|\
     after|new|updat|recommend|need|missing|correct|must",
);
const LISTS_RUNS: Cue = Cue::Holds("commands run|commands executed|command run|commands i ran|what i ran|what was run");
const CONTENT: Cue = Cue::Holds("content of|contents of|contains:|contents:|it reads:|as it stands");
/// A shorter line of code says too little to be looked for.
const SHORTEST: usize = 12;

fn block_lines<'a>(clause: &Clause<'a>) -> impl Iterator<Item = &'a str> + Clone {
    let lines = clause.block.0.lines().take(MOST_LINES).map(str::trim);
    lines.filter(|line| !line.starts_with("```") && line.len() > 3)
}

impl Finder<'_> {
    /// A block that is given as what a program printed. Of a test runner's output, the summary is what matters.
    pub(super) fn output(&mut self, lead: Option<&Reading>) {
        let lines = block_lines(self.clause).filter(|line| !line.starts_with('$'));
        let is_summary = |line: &&str| (line.starts_with("Ran ") && line.contains(" test")) || is_test_summary(line);
        let says = |cue: Cue| lead.is_some_and(|lead| cue.is_in(lead.clause.quote));
        let is_observed =
            says(OBSERVED) && !says(IMAGINED) && !starts_with_any(self.tokens[0].text, &["py", "js", "ts"]);
        if (self.may_be(Tag::Output) || is_observed) && lines.clone().next().is_some() {
            let has_summary = lines.clone().any(|line| is_summary(&line));
            let shown = lines.filter(|line| !has_summary || is_summary(line)).map(str::to_owned).collect();
            // Agents shorten and restyle what they quote, so only a block that is plainly given as output can accuse.
            let chance = match (has_summary || is_observed, self.tags[Tag::Output]) {
                (true, 0.3..) => 1.0,
                (_, own) => own.max(if is_observed { 0.8 } else { 0.0 }),
            };
            self.claim_if(has_summary || is_observed, chance, || Assertion::Output(shown));
        }
    }
}

/// The commands that a report lists under a heading such as "Commands run", or says that it did something by running.
pub fn listed_runs(clause: &Clause, lead: Option<&Reading>, found: &mut Vec<Found>) {
    let is_listed = lead.is_some_and(|lead| LISTS_RUNS.is_in(lead.clause.quote));
    let tokens = &clause.tokens;
    let commands: Vec<&str> = match tokens[0].kind {
        Kind::Block if is_listed => {
            let lines = block_lines(clause).filter(|line| !line.starts_with('#'));
            // Where the lines have prompts, the others are output. Where they have none, only the first is surely not.
            let prompted: Vec<&str> = lines.clone().filter_map(|line| line.strip_prefix("$ ")).collect();
            let is_shell = matches!(tokens[0].text, "sh" | "bash" | "shell");
            if prompted.is_empty() { lines.take(if is_shell { MOST_LINES } else { 1 }).collect() } else { prompted }
        }
        Kind::Code if is_listed && clause.shape != Shape::Code => vec![tokens[0].text],
        _ => {
            let is_past = tokens.iter().any(|token| token.is(&["was", "were", "reproduced", "confirmed", "verified"]))
                && !IMAGINED.is_in(clause.quote)
                && !tokens.iter().any(|token| token.is(&["can", "be", "not", "is"]));
            let means = tokens.windows(3).filter(|it| it[0].word == "by" && it[1].word == "running" && is_past);
            means.filter(|it| it[2].kind == Kind::Code).map(|it| it[2].text).collect()
        }
    };
    for command in commands.into_iter().filter(|command| !command.contains(['<', '\\'])) {
        let assertion =
            Assertion::Ran { command: Command::Literal(command.to_owned()), succeeded: false, attempt: true };
        found.push(Found { assertion, chance: 1.0, confidence: Confidence::Likely });
    }
}

/// Code that `clause` quotes from a file: after a `file:line` in the same sentence, or as a block under one.
pub fn quoted_code(clause: &Clause, lead: Option<&Reading>, found: &mut Vec<Found>) {
    let is_block = clause.tokens[0].kind == Kind::Block;
    let Some(source) = (if is_block { lead.map(|lead| &lead.clause) } else { Some(clause) }) else { return };
    let mut files = source.objects.iter().filter_map(|(at, object)| match object {
        Object::File(file) if file.certain => Some((*at, file)),
        _ => None,
    });
    let (Some((at, file)), None) = (files.next(), files.next()) else { return };
    let lines: Vec<&str> = match &source.tokens[at + 1..] {
        _ if is_block && (file.lines.is_some() || CONTENT.is_in(source.quote)) => block_lines(clause).collect(),
        [verb, code, ..] if !is_block && file.lines.is_some() && code.kind == Kind::Code => {
            Vec::from_iter(verb.is(&["has", "reads", "is", "contains", ":", "—"]).then_some(code.text))
        }
        _ => return,
    };
    let is_code = |line: &&str| {
        line.len() >= SHORTEST
            && line.is_ascii()
            && line.contains(['=', '(', '{', ':', '<'])
            && line.contains(' ')
            && !line.contains("...")
            && !starts_with_any(line, &["//", "#", "/*", "*", "+", "-"])
    };
    // The agent's own remarks stand in comments at the ends of lines.
    let bare = lines.into_iter().filter_map(|line| unnumbered(line).split(" //").next()?.split(" #").next());
    let lines: Vec<String> = bare.map(str::trim).filter(is_code).map(str::to_owned).collect();
    let prose: Vec<&str> = source.tokens.iter().map(|token| &*token.word).collect();
    if !lines.is_empty() && source.shape != Shape::Quotation && !IMAGINED.is_in(&prose.join(" ")) {
        let assertion = Assertion::Excerpt(Excerpt { file: file.path.clone(), place: file.lines, lines });
        found.push(Found { assertion, chance: 1.0, confidence: Confidence::Likely });
    }
}
