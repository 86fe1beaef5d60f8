//! What a list item or table row inherits from the block that introduces it.

use super::mention;
use super::mood::{Aside, Clause};
use super::tokens::{Kind, Token};
use super::vocabulary::{self, NEGATIONS, SUBORDINATORS, Verb};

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
    /// The block that gave that file was nothing but its name.
    pub titled: bool,
    /// A code block here is what a program printed.
    pub output: bool,
}

const PLANS: &[&str] = &[
    "plan", "next", "todo", "todos", "remaining", "pending", "future", "proposed", "proposal", "recommendations",
    "recommendation", "recommended", "suggestions", "suggested", "options", "option", "alternatives", "follow-up",
    "follow-ups", "needed", "required", "criteria", "requirements", "expected", "usage", "instructions", "steps",
    "goals", "goal", "approach", "scenario", "scenarios", "examples", "example", "blocked", "outstanding",
    "definition",
];
const OTHERS: &[&str] = &[
    "upstream", "history", "their", "user", "user's", "incoming", "author", "recent", "changelog", "unchanged",
    "untouched", "skipped",
];
const WORK: &[&str] =
    &["changes", "edits", "modifications", "fixes", "deliverables", "updates", "did", "done", "touched", "delivered"];
const LISTING_VERBS: &[&str] = &[
    "created", "added", "modified", "changed", "updated", "written", "wrote", "edited", "deleted", "removed", "moved",
    "renamed", "generated", "saved", "fixed", "implemented", "built", "refactored", "read", "reviewed", "examined",
    "analyzed", "ran",
];
const CHECKS: &[&str] =
    &["verification", "verified", "validation", "validated", "checks", "tests", "testing", "tested", "gates"];
const PASSED: &[&str] =
    &["verification", "verified", "validation", "validated", "pass", "passed", "passes", "passing", "green"];

impl Frame {
    /// The frame that `sentence`, the last of a lead-in or heading, gives to what follows it.
    /// A title such as "Fix summary" looks like an order and is not one.
    pub fn under(&self, sentence: &[Token], clauses: &[Clause], is_title: bool) -> Self {
        let has = |words: &[&str]| sentence.iter().any(|token| token.is(words));
        let is_label = sentence.iter().filter(|token| token.kind != Kind::Mark).count() <= 6;
        let verb = listed_verb(sentence, is_label)
            .or_else(|| (has(&["new"]) && has(&["file", "files"]) && is_label).then_some(Verb::Create));
        let verb = verb.or_else(|| sentence.iter().rev().take(7).any(|token| token.is(WORK)).then_some(Verb::Modify));
        let reports = verb.is_some_and(|verb| verb != Verb::Read) && has(&["i", "we"]);
        let aside = match clauses.last().and_then(|clause| clause.aside).filter(|aside| {
            !(is_title || is_label) || *aside != Aside::Instruction && !sentence[0].word.ends_with("ing")
        }) {
            Some(aside) if !reports || has(&["will", "let", "would"]) => Some(aside),
            _ if is_label
                && has(PLANS)
                && (!has(&["completed", "done", "taken", "met", "complete"]) || has(&["definition"])) =>
            {
                Some(Aside::Plan)
            }
            _ if has(&["not"]) && is_label && verb.is_some() => Some(Aside::NotDone),
            // "The PR makes these changes:"
            _ if sentence.iter().take(3).any(|token| token.is(&["pr", "diff"]) || token.word.starts_with("pr#"))
                && has(&["makes", "adds", "includes", "contains", "introduces", "touches", "does"]) =>
            {
                Some(Aside::OthersWork)
            }
            _ if has(OTHERS) && is_label => Some(Aside::OthersWork),
            _ if reports || is_label && has(&["made", "did", "results", "completed"]) => None,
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
        let inherits = verb.is_none()
            && checks.is_none()
            && is_label
            && file.is_none()
            && !sentence
                .iter()
                .any(|token| token.kind == Kind::Code || token.is(&["how", "why", "what", "structure", "layout"]));
        Self {
            aside,
            verb: if inherits { self.verb } else { verb.filter(|_| !has(NEGATIONS)) },
            checks: if inherits { self.checks } else { checks },
            titled: file.is_some()
                && sentence
                    .iter()
                    .filter(|token| {
                        token.kind != Kind::Mark && token.number().is_none() && !token.is(&["in", "file", "new"])
                    })
                    .count()
                    == 1,
            file: file.or(self.file.clone().filter(|_| inherits && !is_title)),
            output,
        }
    }
}

/// The verb whose objects the items are: "I created four documents:", "Files changed".
fn listed_verb(sentence: &[Token], is_label: bool) -> Option<Verb> {
    let at = sentence.iter().rposition(|token| token.is(LISTING_VERBS))?;
    let (before, after) = (&sentence[..at], &sentence[at + 1..]);
    let by_agent = is_label
        || before.iter().all(|token| token.kind != Kind::Word)
        || before.iter().any(|token| token.is(&["i", "we", "been", "files", "what"]));
    // In "I added a test in `a.rs` that checks:", the items belong to something else.
    let moves_on = after.iter().any(|token| {
        token.is(SUBORDINATORS)
            || token.is(&["to", "with", "for", "test", "covering"])
            || mention::file(token).is_some_and(|file| file.certain)
    });
    let verb = vocabulary::past(&sentence[at].word)?.1;
    let of_files = after.iter().any(|token| {
        token.is(&[
            "files", "file", "documents", "docs", "following", "scripts", "components", "modules", "pages",
            "artifacts", "these",
        ])
    });
    let bare = after.iter().all(|token| {
        token.kind != Kind::Word
            || token.is(vocabulary::ADVERBS)
            || token.is(&["and", "or", "in", "so", "far"])
            || token.is(LISTING_VERBS)
    });
    let points =
        after.iter().rfind(|token| token.kind != Kind::Mark).is_some_and(|last| last.is(&["in", "to", "into", "at"]))
            && !after.iter().any(|token| token.is(SUBORDINATORS) || token.kind == Kind::Code);
    (by_agent
        && (bare
            || points
            || of_files && (!moves_on || after.iter().rev().take(4).any(|token| token.is(&["files", "following"])))))
    .then_some(verb)
}
