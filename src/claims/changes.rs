//! Claims that files were written, changed, moved or deleted.

use super::frame::Frame;
use super::mention::{self, FileName};
use super::subject::{self, Subject};
use super::targets::targets;
use super::tokens::{Kind, Token};
use super::vocabulary::{self, ADVERBS, DETERMINERS, NEGATIONS, PREPOSITIONS, Verb};
use super::words::distinctive;
use super::{Assertion, Found, Strength};

/// Things that are mended somewhere other than where they show.
const SYMPTOMS: &[&str] = &["failing", "failure", "failures", "crash", "flaky", "panic"];
/// Things that are made or changed without a file.
const INTANGIBLES: &[&str] = &[
    "pr", "pull", "branch", "branches", "commit", "commits", "issue", "ticket", "comment", "todo", "todos", "task",
    "tasks", "subtask", "plan", "mistake", "error", "assumption", "sense", "sure", "progress", "worktree", "tag",
    "release", "stash", "label", "understanding", "memory", "remote", "container", "process", "mind",
];
/// Verbs that as often describe talk or thought.
const WEAK_VERBS: &[&str] = &[
    "make", "build", "address", "resolve", "apply", "mark", "clarify", "document", "switch", "raise", "define", "set",
    "put", "restore", "revert", "drop", "clean", "format", "reformat", "extract", "export", "copy", "comment",
    "introduce", "produce", "draft", "enable", "disable", "configure", "pin", "register", "expose", "complete",
    "point", "turn", "narrow", "limit", "gate", "guard", "use",
];

/// The claims that the verb at `at` makes.
pub fn of_verb(
    tokens: &[Token],
    at: usize,
    (plain, verb): (&str, Verb),
    subject: Subject,
    frame: &Frame,
    found: &mut Vec<Found>,
) {
    let end = subject::object_end(tokens, at);
    let object = &tokens[at + 1..end];
    let (mut strength, patient) = match subject {
        Subject::Agent(strength) => (strength, &tokens[..0]),
        // "is saved at" reports a result, where "is read from" describes a design.
        Subject::Passive(Strength::Soft, start) if is_stored(tokens, start, at) => {
            (Strength::Implied, &tokens[start..at])
        }
        Subject::Passive(strength, start) => (strength, &tokens[start..at]),
        Subject::Thing(doer) if verb == Verb::Create => (
            if tokens[doer].is(&["it", "script", "run"]) && matches!(plain, "generate" | "produce") {
                Strength::Implied
            } else {
                Strength::Soft
            },
            &tokens[..0],
        ),
        _ => return,
    };
    // "The agent has completed and returned…" has no object.
    if plain == "complete" && object.first().is_none_or(|first| !first.is(DETERMINERS)) {
        strength = Strength::Mention;
    }
    let is_plain_form = tokens[at].word == plain;
    if strength == Strength::Implied && is_plain_form && vocabulary::past(plain).is_some() && frame.verb.is_none() {
        strength = Strength::Soft;
    }
    let mut targets = targets(patient, verb, true);
    targets.extend(self::targets(object, verb, patient.is_empty()));
    // After "`a.go` — Fixed `.env` loading", the label is what changed, and the object is what it is about.
    if label_file(tokens, at).is_some() && matches!(verb, Verb::Modify | Verb::Create | Verb::Delete) {
        targets.iter_mut().for_each(|(_, _, sure)| *sure = false);
    }
    if !targets.iter().any(|(file, _, sure)| *sure && file.certain) {
        targets.extend(
            label_file(tokens, at).or_else(|| place_after(&tokens[end..])).map(|file| (file, Verb::Modify, true)),
        );
    }
    let mut words = distinctive(patient.iter().chain(object).chain(label(tokens, at)));
    if words.len() == 1 && tokens.get(end).is_some_and(|next| next.is(&["that", "which"])) {
        words = distinctive(tokens[at..].iter());
    }
    let symptom = matches!(plain, "fix" | "resolve") && object.iter().take(6).any(|token| token.is(SYMPTOMS))
        || (is_plain_form && matches!(plain, "fix" | "resolve" | "convert" | "migrate"))
        || matches!(
            plain,
            "narrow" | "point" | "turn" | "port" | "address" | "restore" | "revert" | "format" | "reformat"
        );
    let has_target = targets.iter().any(|(file, _, sure)| *sure && file.certain);
    for (file, verb, sure) in targets {
        let strength = match (sure && plain != "use", file.certain && !symptom) {
            (true, true) => strength,
            (true, false) => Strength::Soft,
            (false, _) => Strength::Mention,
        };
        let verb = match (verb, plain) {
            (Verb::Create, "add") => Verb::Add,
            (Verb::Modify, "write" | "save") => Verb::Create,
            (Verb::Delete, "remove" | "drop" | "strip") => Verb::Remove,
            _ => verb,
        };
        found.push(Found {
            assertion: Assertion::Change { verb, file: Some(file.path), words: words.clone() },
            strength,
        });
    }
    if has_target {
        return;
    }
    let mut head = patient.iter().chain(object).take_while(|token| !token.is(PREPOSITIONS)).take(5);
    let intangible = head.any(|token| token.is(INTANGIBLES) || token.kind == Kind::Url);
    if let Some(file) = frame.file.clone().filter(|_| !intangible) {
        found.push(Found {
            assertion: Assertion::Change { verb: Verb::Modify, file: Some(file), words: words.clone() },
            strength: if frame.titled { strength } else { Strength::Soft },
        });
    }
    let strength = match () {
        () if plain == "complete"
            || matches!(subject, Subject::Thing(_))
            || matches!(subject, Subject::Passive(Strength::Soft, _))
                && !tokens[..at].iter().any(|token| token.is(vocabulary::BE)) =>
        {
            Strength::Mention
        }
        () if intangible || (is_plain_form && symptom) || WEAK_VERBS.contains(&plain) || words.is_empty() => {
            strength.max(Strength::Soft)
        }
        () => strength,
    };
    if !object.first().is_some_and(|first| first.is(NEGATIONS) || first.word == ":") {
        found.push(Found { assertion: Assertion::Change { verb, file: None, words }, strength });
    }
}

fn is_stored(tokens: &[Token], start: usize, at: usize) -> bool {
    let about_work = tokens[start..at].iter().any(|token| {
        token.is(&["note", "notes", "report", "plan", "summary", "document", "draft", "analysis", "findings"])
    });
    tokens[at].is(&["saved", "written"])
        && tokens.get(at + 1).is_some_and(|next| next.is(&["to", "at", "in", "as", "under", "here", ":"]))
        && about_work
        && !tokens[start..at].iter().any(|token| token.is(&["already", "each", "every", "a", "get", "gets"]))
}

/// The words before a colon or dash that the verb follows, as in "**Retries**: added a limit".
fn label<'a, 'b>(tokens: &'a [Token<'b>], at: usize) -> &'a [Token<'b>] {
    let end = tokens[..at]
        .iter()
        .rposition(|token| !token.is(ADVERBS) && token.kind != Kind::Tick)
        .filter(|&end| tokens[end].is(&[":", "—"]) && end <= 12);
    &tokens[..end.unwrap_or(0)]
}

fn label_file(tokens: &[Token], at: usize) -> Option<FileName> {
    label(tokens, at).iter().filter_map(mention::file).find(|file| file.certain)
}

/// The file in "Fixed the sign — `cart.py`".
fn place_after(rest: &[Token]) -> Option<FileName> {
    match rest {
        [dash, file, after @ ..] if dash.word == "—" && after.first().is_none_or(|next| next.kind == Kind::Mark) => {
            mention::file(file)
        }
        _ => None,
    }
}

/// The claims of an item that starts with a file's name, as in "`cart.py`: the discount".
pub fn of_leading_file(tokens: &[Token], frame: &Frame, in_list: bool, found: &mut Vec<Found>) {
    let start = tokens
        .iter()
        .position(|token| token.kind != Kind::Tick && token.kind != Kind::Mark && token.number().is_none())
        .unwrap_or(0);
    let label_end = tokens
        .iter()
        .skip(start)
        .position(|token| token.is(&[":", "—", "(", "."]))
        .map_or(tokens.len(), |end| end + start);
    let label = &tokens[start..label_end];
    let is_marked = matches!(tokens.get(label_end..label_end + 3), Some([open, mark, close]) if open.word == "(" && mark.is(&["new", "created", "modified", "updated", "rewritten"]) && close.word == ")");
    let is_new = is_marked || (label.first().is_some_and(|first| first.word == "new") && label.len() <= 3);
    let only_files = label.iter().all(|token| token.is(&[",", "and", "→"]) || mention::file(token).is_some());
    let (names, sure) = match tokens.get(label_end + 1..).unwrap_or_default() {
        _ if only_files => (label, true),
        // "**Error wording** (`cache.go`): …" and "New hook: `useTyping.ts`"
        [file, after @ ..] if label.len() <= 6 && after.first().is_none_or(|next| next.kind == Kind::Mark) => {
            (std::slice::from_ref(file), true)
        }
        _ => (&label[..label.len().min(1)], false),
    };
    let untouched =
        tokens.iter().any(|token| token.is(&["unchanged", "untouched", "already", "existing", "kept", "left"]))
            || tokens.get(label_end + 1).is_some_and(|first| first.is(NEGATIONS));
    // "`a.go`: Add a field" is how plans are written.
    let is_order = tokens.get(label_end + 1).is_some_and(|first| {
        vocabulary::plain(&first.word).is_some()
            && vocabulary::past(&first.word).is_none()
            && tokens.get(label_end + 2).is_some_and(|next| next.kind != Kind::Mark)
    });
    let ticked = tokens.first().is_some_and(|first| first.kind == Kind::Tick);
    let verb = frame.verb.filter(|_| in_list).or((is_new || ticked).then_some(Verb::Modify));
    for file in names.iter().filter_map(mention::file) {
        let strength =
            if sure && file.certain && verb.is_some() && !untouched && (!ticked || frame.verb.is_some()) && !is_order {
                Strength::Listed
            } else if (verb.is_some() || in_list && file.lines.is_none() && !is_order) && sure && !untouched {
                Strength::Soft
            } else {
                Strength::Mention
            };
        let assertion = match verb {
            Some(Verb::Read) => Assertion::Read { file: Some(file.path), words: Vec::new() },
            Some(Verb::Run | Verb::Act) => continue,
            _ if !in_list && !is_new && !tokens.iter().any(|token| token.is(&["now", "—", ":"])) => continue,
            verb => Assertion::Change {
                verb: verb
                    .filter(|verb| *verb == Verb::Delete && label_end + 1 >= tokens.len())
                    .unwrap_or(Verb::Modify),
                file: Some(file.path),
                words: distinctive(tokens.iter()),
            },
        };
        found.push(Found { strength: if verb == Some(Verb::Read) { Strength::Soft } else { strength }, assertion });
    }
}

/// The claims of a verb that is in no class, as in "Plugged the leak in `a.zig`".
pub fn of_unknown_verb(tokens: &[Token], at: usize, frame: &Frame, found: &mut Vec<Found>) {
    if matches!(subject::of(tokens, at), Subject::Agent(strength) if strength.is_firm()) {
        let mut own = Vec::new();
        of_verb(tokens, at, ("", Verb::Modify), Subject::Agent(Strength::Soft), frame, &mut own);
        found
            .extend(own.into_iter().filter(|found| matches!(found.assertion, Assertion::Change { file: Some(_), .. })));
    }
}
