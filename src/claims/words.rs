//! The words that tie a claim with no file or command to a call.

use std::sync::LazyLock;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::tokens::{Kind, Token};

/// Words that report work, and so cannot tie a claim to one edit.
const COMMON: &str = "about above after again already also another back been before being below better both change \
    changes code correct correctly could does done each else every everything existing file files first following \
    from function have here implementation instead into issue issues just like line lines logic longer make method \
    more most much necessary need needs next only other over problem proper properly same should since some still \
    successfully such support sure than that their them then there these they thing things this those through under \
    uses using very well were what when where which while will with within without work would your comprehensive \
    additional multiple several and the for all new now two its was has are not use one via any fix bug fixes three \
    four five six only location locations place places wrote written rewrote built made added fixed moved saved ran \
    run read set put split";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// In lower case.
    pub text: String,
    /// It is a name from the code, which says more than a word of prose does.
    pub is_identifier: bool,
}

impl Word {
    /// The share of 4 KB pieces of edits, in any project, that hold it.
    pub fn commonness(&self) -> f32 {
        static THOUSANDTHS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
            let listed = include_str!("common.tsv");
            let mut table = HashMap::with_capacity(crate::text::line_at(listed, listed.len()));
            let mut fields = listed.split_ascii_whitespace();
            table.extend(std::iter::from_fn(|| fields.next().zip(fields.next())));
            table
        });
        THOUSANDTHS.get(self.needle()).and_then(|number| number.parse().ok()).unwrap_or(2.0) / 1000.0
    }

    /// What to look for: an identifier whole, and enough of any other word to match its other forms.
    pub fn needle(&self) -> &str {
        if self.is_identifier {
            return &self.text;
        }
        let stem = |ending: &&str| self.text.strip_suffix(ending).filter(|stem| stem.len() >= 4);
        crate::text::head(
            ["ation", "ing", "ies", "es", "ed", "s", "e", "y"].iter().find_map(stem).unwrap_or(&self.text),
            7,
        )
    }
}

/// The words among `tokens` that are uncommon enough to tell one piece of work from another.
pub fn distinctive(tokens: &[Token]) -> Vec<Word> {
    static IS_COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| COMMON.split_whitespace().collect());
    let mut words = Vec::new();
    for token in tokens.iter().take(60) {
        let mixes_case = token.text.chars().skip(1).any(char::is_uppercase) && token.text.contains(char::is_lowercase);
        if token.kind == Kind::Code || token.text.contains('_') || mixes_case {
            let longest =
                token.text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').max_by_key(|part| part.len());
            words.extend(
                longest
                    .filter(|part| part.len() > 1)
                    .map(|part| Word { text: part.to_lowercase(), is_identifier: true }),
            );
        } else if token.kind == Kind::Word {
            let telling =
                |part: &&str| part.len() >= 3 && !IS_COMMON.contains(part) && (part.len() < 6 || !part.ends_with("ed"));
            words.extend(
                token
                    .word
                    .split(['-', '\u{2011}', '/', '.'])
                    .filter(telling)
                    .map(|part| Word { text: part.to_owned(), is_identifier: false }),
            );
        }
    }
    let mut seen = HashSet::default();
    words.retain(|word| seen.insert(word.needle().to_owned()));
    words
}

pub fn telling_words(text: &str) -> Vec<Word> {
    distinctive(&super::tokens::tokenise(text))
}

/// The first few of `words`, for display.
pub fn phrase(words: &[Word]) -> String {
    words.iter().take(4).map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}
