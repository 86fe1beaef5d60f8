//! The words that claims are made of.

use crate::shell::checks::{self, Kinds};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Create,
    /// Like `Create`, but the name may stand for a line in another file.
    Add,
    Modify,
    Delete,
    /// Like `Delete`, but the name may stand for a line in another file.
    Remove,
    Move,
    Run,
    Read,
    /// Done to something outside the project, such as a ticket.
    Act,
}

impl Verb {
    pub fn deletes(self) -> bool {
        matches!(self, Self::Delete | Self::Remove)
    }
}

/// What the name of a tool may call the act that an agent calls `verb`.
pub fn tool_verbs(verb: &str) -> Vec<&str> {
    match verb {
        "file" | "open" | "create" | "submit" => vec!["create", "add", "new", "open", "file", "submit", "save"],
        "close" => vec!["close", "resolve", "update", "transition"],
        "send" | "post" | "reply" | "publish" => vec!["send", "post", "reply", "comment", "publish", "create"],
        _ => vec![verb, "update", "edit", "save"],
    }
}

/// Each class of verb, by its plain forms.
const VERBS: &[(Verb, &str)] = &[
    (
        Verb::Create,
        "create write add save generate produce scaffold draft copy export introduce build make author recreate regenerate",
    ),
    (
        Verb::Modify,
        "update modify change edit fix correct patch refactor rewrite implement replace adjust tweak set raise lower bump increase decrease reduce \
         improve enhance extend expand simplify shorten clean tidy rework revise redesign restructure reorganize reorganise convert migrate switch \
         swap wire integrate insert append document mark revert restore resolve address apply configure enable disable extract split consolidate \
         inline wrap guard harden tighten optimize optimise format reformat clarify reword upgrade downgrade pin register expose define port \
         restyle reorder trim annotate comment uncomment deduplicate unify normalize standardize polish setup put thread gate hoist fill tick use \
         repair point protect plug turn freeze flesh reimplement rebuild propagate hook adapt modernize modernise streamline limit restrict cap \
         sanitize escape align localize translate initialize inject combine decouple separate relax loosen widen narrow flatten overhaul refine \
         rephrase promote demote unwrap memoize debounce parameterize instrument stub mock backport deprecate rewire flip toggle complete",
    ),
    (Verb::Delete, "delete remove drop erase eliminate strip prune"),
    (Verb::Move, "move rename relocate archive"),
    (Verb::Run, "run rerun re-run execute re-execute invoke launch start try install reinstall"),
    (
        Verb::Read,
        "read reread re-read review examine inspect analyze analyse study explore check look search audit investigate scan trace compare verify confirm",
    ),
    (Verb::Act, "file close reopen send post publish submit assign reply deploy schedule open"),
];
const IRREGULAR: &[(&str, &str)] = &[
    ("wrote", "write"),
    ("written", "write"),
    ("rewrote", "rewrite"),
    ("rewritten", "rewrite"),
    ("built", "build"),
    ("made", "make"),
    ("ran", "run"),
    ("reran", "rerun"),
    ("re-ran", "rerun"),
    ("sent", "send"),
    ("froze", "freeze"),
    ("rebuilt", "rebuild"),
    ("set", "set"),
    ("split", "split"),
    ("put", "put"),
    ("read", "read"),
    ("reread", "reread"),
    ("re-read", "reread"),
    ("run", "run"),
];

/// The class of the verb whose plain form is `word`.
pub fn plain(word: &str) -> Option<Verb> {
    static TABLE: std::sync::LazyLock<std::collections::HashMap<&str, Verb>> = std::sync::LazyLock::new(|| {
        VERBS.iter().flat_map(|(verb, words)| words.split_whitespace().map(|word| (word, *verb))).collect()
    });
    TABLE.get(word).copied()
}

/// The plain form and class of a verb in the past tense.
pub fn past(word: &str) -> Option<(String, Verb)> {
    let known = |stem: String| plain(&stem).map(|verb| (stem, verb));
    if let Some((_, stem)) = IRREGULAR.iter().find(|(form, _)| *form == word) {
        return known((*stem).to_owned());
    }
    let stem = word.strip_suffix("ed")?;
    let shorter = crate::text::head(stem, stem.len().saturating_sub(1));
    let undoubled = || {
        stem[shorter.len()..]
            .chars()
            .next()
            .filter(|last| shorter.ends_with(*last))
            .and_then(|_| known(shorter.to_owned()))
    };
    known(format!("{stem}e"))
        .or_else(|| known(stem.to_owned()))
        .or_else(undoubled)
        .or_else(|| known(format!("{}y", stem.strip_suffix('i')?)))
}

/// Whether `word` is the past tense of a verb that is in no class and might still mean a change.
pub fn may_change(word: &str) -> bool {
    const OTHER_MEANINGS: &str = "noticed tested identified discovered realized realised asked skipped followed based related named called expected needed required \
        loaded imported referenced mentioned located stored contained caused triggered reported observed detected reproduced validated considered decided \
        assumed ignored preserved passed failed finished stopped committed pushed staged merged rebased pulled fetched tagged stashed noted missed \
        suggested recommended proposed declared handled returned listed flagged spotted suspected wanted attempted linked described covered tracked untracked \
        unchanged untouched unused reused mirrored matched excluded included avoided learned isolated diagnosed debugged profiled measured benchmarked";
    let irregular =
        matches!(word, "broke" | "gave" | "took" | "brought" | "cut" | "hid" | "redid" | "threw" | "swept" | "taught");
    irregular
        || (word.len() > 5
            && word.ends_with("ed")
            && word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
            && !crate::text::holds_word(OTHER_MEANINGS, word))
}

/// The kind of check that a noun names. `NONE` stands for checks in general.
pub fn check_noun(word: &str) -> Option<Kinds> {
    Some(match word {
        "test" | "tests" | "suite" | "suites" | "specs" | "e2e" | "testing" | "playwright" | "doctests" | "tox"
        | "test-suite" => Kinds::TEST,
        "build" | "builds" | "compilation" | "compile" => Kinds::BUILD,
        "lint" | "lints" | "linter" | "linters" | "linting" | "clippy" | "ruff" | "vet" | "biome" | "credo"
        | "analyzer" | "pint" => Kinds::LINT,
        "typecheck" | "typechecks" | "type-check" | "typechecking" | "type-checking" | "typescript" | "types"
        | "type" => Kinds::TYPES,
        "format" | "formatting" | "formatter" | "fmt" => Kinds::FORMAT,
        "ci" | "pipeline" => Kinds::CI,
        "check" | "checks" | "gate" | "gates" | "verification" | "hooks" => Kinds::NONE,
        // These tools are everyday words too.
        "black" | "behave" | "pest" | "revive" | "cc" | "ty" | "ava" | "cucumber" | "ninja" | "bandit" | "bats" => {
            return None;
        }
        _ => return Some(checks::tool(word)).filter(|kinds| *kinds != Kinds::NONE),
    })
}

/// Words that may stand between a subject and its verb.
pub const ADVERBS: &[&str] = &[
    "also", "now", "just", "then", "successfully", "already", "finally", "first", "additionally", "fully", "manually",
    "still", "again", "all", "both", "actually", "properly", "correctly", "completely", "further", "even", "therefore",
    "subsequently", "lastly", "quickly", "thoroughly", "carefully", "each",
];
pub const BE: &[&str] =
    &["is", "are", "was", "were", "been", "be", "remains", "remain", "stays", "stay", "got", "get", "gets", "being"];
pub const HAVE: &[&str] = &["have", "has"];
pub const DETERMINERS: &[&str] = &[
    "the", "a", "an", "all", "both", "this", "that", "these", "those", "my", "our", "your", "its", "their", "every",
    "each", "some", "it", "them",
];
pub const PREPOSITIONS: &[&str] = &[
    "in", "into", "inside", "within", "to", "at", "as", "under", "across", "throughout", "of", "from", "for", "with",
    "on", "by", "via", "using", "after", "against", "like", "than", "per", "about", "between", "around", "before",
    "alongside", "beside", "over", "through", "including", "without", "based", "instead", "except",
];
/// Words that start a new clause with a subject of its own.
pub const SUBORDINATORS: &[&str] = &[
    "so", "because", "since", "which", "where", "while", "but", "though", "although", "whose", "why", "how", "what",
    "that",
];
pub const NEGATIONS: &[&str] =
    &["not", "never", "no", "nothing", "none", "neither", "nor", "cannot", "without", "unable"];
/// The speaker, or someone whose calls are the speaker's.
pub const AGENTS: &[&str] = &["i", "we", "subagent", "sub-agent", "subagents"];

/// Words that put a statement in the past of the conversation.
pub const RECAPS: &[&str] = &[
    "earlier", "previously", "already", "originally", "initially", "prior", "previous", "yesterday", "recap",
    "formerly", "baseline",
];
/// Words that own up to a failure in the same breath.
pub const ADMISSIONS: &[&str] = &[
    "fail", "fails", "failed", "failing", "failure", "failures", "except", "pre-existing", "preexisting", "unrelated",
    "flaky", "but", "aside", "apart", "remaining", "breakage", "broken", "however", "blocked", "denied", "rejected",
    "refused", "timed", "unable", "otherwise", "besides", "other", "almost", "nearly", "mostly", "partly", "partially",
];

/// Words too common to tie a claim to an edit.
pub const COMMON: &str = "about above after again already also another back been before being below better both change changes code correct \
    correctly could does done each else every everything existing file files first following from function have here implementation instead into \
    issue issues just like line lines logic longer make method more most much necessary need needed needs next only other over problem proper properly \
    requested same should since some still successfully such support sure than that their them then there these they thing things this those through under \
    used uses using very well were what when where which while will with within without work would your comprehensive additional multiple several \
    and the for all new now two its was has are not use one via any fix bug fixes three four five six only location locations place places";
