//! Whether a text is in a language that the model was not trained on.

use super::tokens::Token;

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

/// Whether several words of a sentence have letters that English lacks.
pub fn has_foreign_words(tokens: &[Token]) -> bool {
    let is_foreign = |token: &&Token| token.word.contains(|c: char| c.is_alphabetic() && !c.is_ascii());
    tokens.iter().filter(is_foreign).count() >= 2
}
