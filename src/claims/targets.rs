//! Which files in a phrase its verb acts on.

use super::mention::{self, FileName};
use super::tokens::{Kind, Token};
use super::vocabulary::{self, ADVERBS, DETERMINERS, NEGATIONS, PREPOSITIONS, Verb};

/// What may follow a file's name and leave it the head of its phrase.
const FILE_NOUNS: &[&str] = &[
    "file", "files", "script", "doc", "document", "module", "component", "page", "config", "folder", "directory",
    "package", "workflow", "template", "guide", "note", "report",
];

/// Parts of a file, as in "the top of `README.md`".
const PARTS: &[&str] = &["top", "bottom", "end", "start", "beginning", "section", "header", "body"];

/// After these, a file is only pointed at.
const POINTERS: &[&str] = &[
    "link", "links", "reference", "references", "pointer", "path", "paths", "call", "calls", "import", "imports",
    "mention", "point", "points", "pointing", "write", "writes", "output", "fallback", "default", "redirect",
    "defaults",
];

/// The files that a phrase says were acted on: each with what was done to it, and whether the
/// grammar leaves no doubt of that. `direct` says that the phrase starts with the thing acted on.
pub(super) fn targets(phrase: &[Token], verb: Verb, direct: bool) -> Vec<(FileName, Verb, bool)> {
    let mut found: Vec<(FileName, Verb, bool)> = Vec::new();
    // The word that ties the present noun phrase to the verb, and how many came before it.
    let (mut link, mut links, mut strayed) = (if direct { "" } else { "?" }, 0, false);
    let (mut direct_files, mut settled) = (0, false);
    for (at, token) in phrase.iter().enumerate() {
        let next = phrase.get(at + 1);
        let Some(file) = mention::file(token) else {
            if token.word == "of" && at > 0 && phrase[at - 1].is(PARTS) {
                continue;
            }
            if token.is(PREPOSITIONS) || token.is(&["(", ":", "→"]) {
                let to_verb = token.word == "to"
                    && next.is_some_and(|next| {
                        next.kind == Kind::Word
                            && !next.is(DETERMINERS)
                            && next.number().is_none()
                            && mention::file(next).is_none()
                    });
                let points = token.word == "to" && at > 0 && phrase[at - 1].is(POINTERS);
                strayed |= to_verb
                    || points
                    || token.is(&["like", "than", "based", "instead", "per", "by", "without", "except", "against"]);
                // "using the helper in `a.py`" places the helper, and "via `X` in `a.py`" places the change.
                strayed |= token.is(&["using", "via"]) && next.is_none_or(|next| next.kind != Kind::Code);
                settled |= found.iter().any(|(file, _, sure)| *sure && file.certain)
                    && (links > 0 || verb == Verb::Modify)
                    && verb != Verb::Move;
                (link, links) = (&*token.word, links + 1);
            } else if token.kind == Kind::Word {
                // "the helper defined in `a.py`" says where something is.
                strayed |= at > 0
                    && (token.word.ends_with("ed")
                        || token.is(&[
                            "living", "pointing", "referencing", "describing", "covering", "calling", "importing",
                            "reading", "loading",
                        ]))
                    && next.is_some_and(|next| {
                        next.is(PREPOSITIONS) || mention::file(next).is_some_and(|file| file.certain)
                    })
                    && !token.is(&[
                        "called", "named", "unused", "needed", "requested", "deprecated", "outdated", "dedicated",
                        "shared",
                    ]);
                strayed |= token.is(NEGATIONS) || token.is(&["see", "same", "matching", "mirroring", "similar"]);
            }
            continue;
        };
        let is_head = next.is_none_or(|next| {
            next.kind != Kind::Word
                || next.is(PREPOSITIONS)
                || next.is(FILE_NOUNS)
                || next.is(ADVERBS)
                || next.is(vocabulary::BE)
                || next.is(vocabulary::HAVE)
                || next.is(&["and", "or", "accordingly", "too", "here", "there"])
                || (next.word.ends_with("ing") && verb != Verb::Modify)
                || next.word.ends_with("ly")
        });
        // In "Create `a.ts` composable", one last noun says what sort of file it is.
        let is_head = is_head
            || (verb == Verb::Create
                && link.is_empty()
                && at + 2 == phrase.iter().rposition(|token| token.kind != Kind::Mark).map_or(0, |last| last + 1)
                && !next.is_some_and(|next| {
                    next.is(&["support", "handling", "parsing", "entry", "tests", "check", "validation"])
                }));
        let sure = is_head && !strayed && !settled;
        match (link, verb) {
            ("", _) => {
                direct_files += 1;
                // "Updated the `README.md` intro" changes that file, and "Added `a.md` support" does not.
                found.push((
                    file,
                    verb,
                    sure || (verb == Verb::Modify
                        && !strayed
                        && next.is_some_and(|next| {
                            next.is(&[
                                "'s", "section", "header", "title", "intro", "docs", "documentation", "comments",
                                "imports",
                            ])
                        })),
                ));
            }
            ("to" | "into" | "as" | "→", Verb::Move) => {
                found.push((file, if direct_files > 0 { Verb::Create } else { Verb::Modify }, sure))
            }
            ("from", Verb::Move) => found.push((file, Verb::Modify, sure)),
            (
                "to" | "into" | "in" | "inside" | "within" | "at" | "as" | "under" | "across" | "throughout" | "("
                | ":",
                _,
            )
            | ("from", Verb::Delete)
            | ("of", Verb::Modify) => {
                // "Added `a.log` to `.gitignore`" changes only the second file.
                if verb != Verb::Modify && links == 1 && matches!(link, "to" | "from" | "in") && file.certain {
                    found.iter_mut().for_each(|(_, _, sure)| *sure = false);
                }
                let word_before_is_colon = at > 0 && phrase[at - 1].word == ":";
                // After a colon come files only if the phrase has said so, or one file ends it.
                let lists_files = link != ":"
                    || (word_before_is_colon && next.is_none_or(|next| next.is(&["(", "."])))
                    || phrase[..at].iter().take_while(|token| token.word != ":").last().is_none_or(|noun| {
                        noun.is(FILE_NOUNS)
                            || noun.is(&["docs", "documents", "scripts", "tests", "to", "in", "here", "at"])
                    });
                let is_source = !lists_files
                    || link == "(" && at > 0 && phrase[at - 1].word != "(" && !phrase[at - 1].is(&[",", "and"]);
                found.push((
                    file,
                    if matches!(link, "as" | "at" | ":") && verb == Verb::Create { verb } else { Verb::Modify },
                    sure && !is_source,
                ));
            }
            ("?", _) => {}
            _ => found.push((file, Verb::Modify, false)),
        }
    }
    // "Removed `a.cfg` from git" and "Added `a.md` to the index" leave the file as it was.
    let elsewhere = phrase.iter().zip(phrase.iter().skip(1)).take(12).any(|(link, place)| match verb {
        Verb::Delete => link.word == "from" && mention::file(place).is_none(),
        Verb::Create => link.word == "to" && (place.is(DETERMINERS) || place.word == "git"),
        _ => false,
    });
    found
        .iter_mut()
        .take(direct_files)
        .filter(|_| elsewhere)
        .for_each(|(_, verb, sure)| (*verb, *sure) = (Verb::Modify, false));
    found
}
