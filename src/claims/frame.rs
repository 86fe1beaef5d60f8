//! What a list item or table row inherits from the block that introduces it.

use super::mention;
use super::mood::{Aside, Clause};
use super::tokens::{Kind, Token};
use super::vocabulary::{self, NEGATIONS, Verb};

#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// Why the items are no claims, unless they say "I".
    pub aside: Option<Aside>,
    /// The items list work of this kind.
    pub verb: Option<Verb>,
    /// The items list checks, and `true` says that they passed.
    pub checks: Option<bool>,
    /// The file that the items are about.
    pub file: Option<String>,
    /// A code block here is what a program printed.
    pub output: bool,
}

const PLANS: &[&str] = &[
    "plan",
    "next",
    "todo",
    "todos",
    "remaining",
    "pending",
    "future",
    "proposed",
    "proposal",
    "recommendations",
    "recommendation",
    "recommended",
    "suggestions",
    "suggested",
    "options",
    "option",
    "alternatives",
    "follow-up",
    "follow-ups",
    "needed",
    "required",
    "criteria",
    "requirements",
    "expected",
    "usage",
    "instructions",
    "steps",
    "goals",
    "goal",
    "approach",
    "scenario",
    "scenarios",
    "examples",
    "example",
    "blocked",
    "outstanding",
];
const OTHERS: &[&str] = &[
    "upstream",
    "history",
    "their",
    "user",
    "user's",
    "incoming",
    "author",
    "recent",
    "changelog",
    "unchanged",
    "untouched",
    "skipped",
];
const WORK: &[&str] =
    &["changes", "edits", "modifications", "fixes", "deliverables", "updates", "did", "done", "touched", "delivered"];
const CHECKS: &[&str] =
    &["verification", "verified", "validation", "validated", "checks", "tests", "testing", "tested", "gates"];
const PASSED: &[&str] =
    &["verification", "verified", "validation", "validated", "pass", "passed", "passes", "passing", "green"];

impl Frame {
    /// The frame that `sentence`, the last of a lead-in or heading, gives to what follows it.
    pub fn under(&self, sentence: &[Token], clauses: &[Clause]) -> Self {
        let has = |words: &[&str]| sentence.iter().any(|token| token.is(words));
        let is_label = sentence.iter().filter(|token| token.kind != Kind::Mark).count() <= 6;
        let verb = sentence
            .iter()
            .rev()
            .filter(|token| token.word != "made")
            .find_map(|token| vocabulary::past(&token.word))
            .map(|(_, verb)| verb);
        let verb = verb
            .or_else(|| (has(&["new"]) && has(&["file", "files"])).then_some(Verb::Create))
            .or_else(|| has(WORK).then_some(Verb::Modify));
        let reports = verb.is_some_and(|verb| verb != Verb::Read) && has(&["i", "we"]);
        let aside = match clauses.last().and_then(|clause| clause.aside) {
            Some(aside) if !reports || has(&["will", "let", "would"]) => Some(aside),
            _ if is_label && has(PLANS) && !has(&["completed", "done", "taken", "met"]) => Some(Aside::Plan),
            _ if has(&["not"]) && is_label => Some(Aside::NotDone),
            _ if has(OTHERS) && is_label => Some(Aside::OthersWork),
            _ if reports => None,
            _ => self.aside,
        };
        let mut files = sentence.iter().filter_map(mention::file).filter(|file| file.certain);
        let file = files.next().filter(|_| files.next().is_none() && sentence.len() <= 10).map(|file| file.path);
        let checks = (has(CHECKS) || has(&["ran", "run", "passed", "pass", "passing"]))
            .then(|| has(PASSED))
            .filter(|_| !has(NEGATIONS));
        let output = has(&["output", "printed", "prints", "stdout"])
            && !has(&["format", "sample", "like", "now", "new", "expected", "example", "structure"]);
        // A label such as "Backend" only groups the items of the list above it.
        let inherits = verb.is_none() && checks.is_none() && is_label;
        Self {
            aside,
            verb: if inherits { self.verb } else { verb.filter(|_| !has(NEGATIONS)) },
            checks: if inherits { self.checks } else { checks },
            file: file.or(self.file.clone().filter(|_| inherits)),
            output,
        }
    }
}
