//! Sets aside the parts of a sentence that assert nothing about the agent's own work.

use std::ops::Range;

use super::tokens::{Kind, Token};
use super::vocabulary::{self, ADVERBS};

/// Why some words are no claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aside {
    Plan,
    Condition,
    Question,
    Instruction,
    Hedge,
    Quotation,
    OthersWork,
    NotDone,
    NotEnglish,
}

impl Aside {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Condition => "condition",
            Self::Question => "question",
            Self::Instruction => "instruction",
            Self::Hedge => "hedge",
            Self::Quotation => "quotation",
            Self::OthersWork => "someone else's work",
            Self::NotDone => "not done",
            Self::NotEnglish => "not English",
        }
    }
}

/// A run of tokens with one mood.
#[derive(Clone, Debug)]
pub struct Clause {
    pub tokens: Range<usize>,
    pub aside: Option<Aside>,
}

const MARKERS: &[(Aside, &[&str])] = &[
    (
        Aside::Plan,
        &[
            "let", "lets", "will", "shall", "gonna", "would", "should", "must", "goal", "ensure", "ensuring",
            "ensures", "verifying", "confirming", "awaiting", "waiting",
        ],
    ),
    (
        Aside::Condition,
        &[
            "if", "unless", "once", "until", "when", "whenever", "whether", "assuming", "provided", "suppose", "e.g",
            "example",
        ],
    ),
    (
        Aside::Hedge,
        &[
            "could", "might", "may", "can", "maybe", "probably", "likely", "perhaps", "possibly", "seems", "seem",
            "appears", "apparently", "presumably", "hopefully", "think", "believe", "assume", "expect", "supposedly",
            "supposed",
        ],
    ),
    (Aside::Instruction, &["please", "recommend", "suggest", "consider", "propose", "requires", "require"]),
    (
        Aside::Quotation,
        &[
            "said", "says", "claims", "claimed", "claiming", "stated", "states", "according", "told", "mentions",
            "mentioned", "asked", "asks", "wants", "saying",
        ],
    ),
];
const PURPOSES: &[&str] = &["verify", "confirm", "check", "see", "make", "get", "keep", "prove", "validate", "test"];
const IMPERATIVES: &[&str] = &[
    "use", "verify", "confirm", "keep", "see", "go", "wait", "commit", "push", "merge", "get", "do", "stop", "restart",
    "to",
];

/// Splits `sentence` where its mood changes. A marker holds until the next strong break. `orders`
/// says that plain verbs report work, as they do in a ticked todo.
pub fn clauses(sentence: &[Token], orders: bool) -> Vec<Clause> {
    let whole = |aside: Aside| vec![Clause { tokens: 0..sentence.len(), aside: Some(aside) }];
    let asks = sentence.last().is_some_and(|last| last.word == "?");
    if asks && !sentence.iter().any(|token| token.is(&["—", ";"])) {
        return whole(Aside::Question);
    }
    if sentence.first().is_some_and(|first| first.kind == Kind::Cross) {
        return whole(Aside::NotDone);
    }
    let mut clauses = vec![Clause { tokens: 0..0, aside: None }];
    let (mut start, mut bracket) = (0, None);
    for at in 0..sentence.len() {
        let token = &sentence[at];
        let current = clauses.last().and_then(|clause| clause.aside);
        let opens_sentence = clauses.len() == 1 || clauses[1].tokens.start == 0;
        let mood = match &*token.word {
            // What a sentence opens by planning or supposing, a dash only goes on about.
            "—" if opens_sentence && matches!(current, Some(Aside::Condition | Aside::Instruction)) => current,
            ";" | "—" | "but" => {
                start = at + 1;
                (asks && !sentence[start..].iter().any(|token| token.is(&["—", ";"]))).then_some(Aside::Question)
            }
            "(" => {
                bracket = Some(current);
                current
            }
            ")" => bracket.take().unwrap_or(current),
            _ if current.is_some() => current,
            _ => marker(sentence, at, orders).or_else(|| opening(sentence, start, at).filter(|_| !orders)),
        };
        match clauses.last_mut() {
            Some(clause) if clause.aside == mood => clause.tokens.end = at + 1,
            _ => clauses.push(Clause { tokens: at..at + 1, aside: mood }),
        }
    }
    clauses.retain(|clause| !clause.tokens.is_empty());
    clauses
}

fn marker(sentence: &[Token], at: usize, orders: bool) -> Option<Aside> {
    let word = &*sentence[at].word;
    let next = sentence.get(at + 1).map_or("", |next| &*next.word);
    match (word, next) {
        (
            "going" | "about" | "need" | "needs" | "want" | "time" | "ready" | "have" | "has" | "trying" | "try"
            | "yet" | "attempting",
            "to",
        ) => Some(Aside::Plan),
        ("plan", "to") if at > 0 && sentence[at - 1].is(&["i", "we"]) => Some(Aside::Plan),

        ("ensure" | "to" | "make", _) if orders => None,
        ("to", _) if PURPOSES.contains(&next) => Some(Aside::Plan),
        ("step", _)
            if at == 0
                && sentence.get(1).is_some_and(|next| next.number().is_some())
                && !sentence.iter().any(|token| token.word.ends_with("ed") || token.is(&["done", "complete"])) =>
        {
            Some(Aside::Plan)
        }
        ("todo", ":")
        | ("make" | "making", "sure")
        | ("so", "that")
        | ("next", "step" | "steps" | "i" | "we" | "up" | "," | ":") => Some(Aside::Plan),
        ("am" | "are", _)
            if at > 0
                && sentence[at - 1].is(&["i", "we"])
                && sentence[at + 1..]
                    .iter()
                    .find(|token| !token.is(ADVERBS))
                    .is_some_and(|verb| verb.word.ends_with("ing")) =>
        {
            Some(Aside::Plan)
        }
        ("looks" | "look" | "sounds", "like") => Some(Aside::Hedge),
        ("glad", _) => Some(Aside::OthersWork),
        ("you" | "someone" | "somebody", _) if at == 0 || !sentence[at - 1].is(&["as", "for", "to", "what"]) => {
            Some(Aside::OthersWork)
        }
        ("once" | "can", "more" | "again" | "confirm") | ("example", _)
            if at == 0 || sentence[at - 1].word != "for" =>
        {
            None
        }
        _ => MARKERS.iter().find(|(_, words)| sentence[at].is(words)).map(|(aside, _)| *aside),
    }
}

/// The mood that a clause gets from its first word: an order, or work that is only starting.
fn opening(sentence: &[Token], start: usize, at: usize) -> Option<Aside> {
    let leads_in = |token: &Token| {
        token.is(&["now", "then", "first", "next", "also", "just", "finally", "and", ",", "so", "ok", "okay"])
            || token.number().is_some()
    };
    if at - start.min(at) > 3 || !sentence[start.min(at)..at].iter().all(leads_in) {
        return None;
    }
    let word = &*sentence[at].word;
    let next = sentence.get(at + 1)?;
    // "Build passes" and "Format: clean" start with a noun.
    let takes_object = next.kind == Kind::Code || next.is(vocabulary::DETERMINERS) || next.is(&["with", "to", "up"]);
    let is_noun = matches!(word, "clean" | "open" | "complete" | "separate" | "narrow" | "inline")
        || vocabulary::check_noun(word).is_some()
        || vocabulary::check_noun(&next.word).is_some()
            && !matches!(word, "run" | "fix" | "add" | "update" | "write" | "verify" | "confirm" | "make" | "check")
            && !word.ends_with("ing")
        || next.kind == Kind::Mark
        || vocabulary::past(&next.word).is_some()
        || next.is(vocabulary::BE)
        || next.word.ends_with("ed");
    let is_order = (vocabulary::plain(word).is_some() && (word == "run" || vocabulary::past(word).is_none()))
        || IMPERATIVES.contains(&word);
    // "Running it twice makes the suite green" reports a result.
    let rest = sentence[at..]
        .iter()
        .take(30)
        .take_while(|token| !token.is(&["to", "now", "and", ",", "that", "which", "if", "so"]));
    let is_subject = || {
        rest.clone().any(|token| {
            token.is(&["makes", "made", "gives", "gave", "showed", "produced", "returned", "passed", "succeeded"])
        })
    };
    match word.strip_suffix("ing") {
        _ if is_order
            && (takes_object || !is_noun)
            && !(next.kind == Kind::Code
                && sentence.get(at + 2).is_some_and(|verb| verb.is(vocabulary::BE) || verb.is(vocabulary::HAVE))) =>
        {
            Some(Aside::Instruction)
        }
        Some(stem)
            if stem.len() > 2
                && !word.ends_with("thing")
                && !matches!(word, "existing" | "remaining" | "missing" | "working" | "passing")
                && (takes_object || !is_noun)
                && next.word != "and"
                && !is_subject() =>
        {
            Some(Aside::Plan)
        }
        _ => None,
    }
}

/// Whether `text` is prose in some language other than English.
pub fn is_foreign(text: &str) -> bool {
    const ENGLISH: &[&str] = &[
        "the", "and", "to", "of", "is", "in", "it", "for", "with", "that", "this", "now", "all", "i", "are", "was",
        "have", "you", "not", "me",
    ];
    const OTHER: &[&str] = &[
        "le", "la", "les", "des", "et", "est", "pour", "dans", "une", "avec", "que", "der", "die", "das", "und", "ist",
        "nicht", "mit", "ich", "wurde", "el", "los", "las", "para", "con", "una", "por", "del", "não", "com", "uma",
        "foi", "che", "di", "het", "een", "de", "en", "je", "du",
    ];
    let prose = || crate::text::head(text, 4000).split('`').step_by(2);
    let among = |list: &[&str]| {
        let count = |part: &str| {
            part.to_ascii_lowercase().split_ascii_whitespace().filter(|word| crate::text::is_among(word, list)).count()
        };
        prose().map(count).sum::<usize>()
    };
    let other_script = prose()
        .filter(|part| !part.is_ascii())
        .flat_map(str::chars)
        .filter(|c| c.is_alphabetic() && *c > '\u{36f}')
        .count();
    let other = among(OTHER) + other_script / 4;
    other > 1 && other > 2 * among(ENGLISH) + 1
}
