//! Splits prose into tokens that keep their place in the source. It works on the source and not on
//! parsed Markdown, because `__init__.py` would parse as bold.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// Inline code, or the target of a link to a file.
    Code,
    Url,
    /// Text in double quotes.
    Quoted,
    Mark,
    /// ✅ and the like.
    Tick,
    /// ❌ and the like.
    Cross,
    /// A whole code block. Its text is the language.
    Block,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Without backticks or quotes.
    pub text: &'a str,
    /// A word in lower case with its contraction spelt out, or a mark. Empty for other kinds, so
    /// that code and quotations never match the vocabulary.
    pub word: Cow<'a, str>,
    pub span: Range<usize>,
}

impl Token<'_> {
    #[inline(always)]
    pub fn is(&self, words: &[&str]) -> bool {
        crate::text::is_among(&self.word, words)
    }

    pub fn is_mark(&self) -> bool {
        self.kind == Kind::Mark
    }

    pub fn number(&self) -> Option<u64> {
        const SPELT: &[&str] = &["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
        let digits = self.word.starts_with(|c: char| c.is_ascii_digit());
        if digits {
            self.word.replace(',', "").parse().ok()
        } else {
            SPELT.iter().position(|word| *word == self.word).map(|number| number as u64)
        }
    }
}

pub fn tokenise(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::with_capacity(source.len().min(4096) / 4);
    let mut at = 0;
    while let Some(c) = source[at..].chars().next() {
        if c == ' ' {
            at += 1;
            continue;
        }
        let rest = &source[at..];
        let token = |kind: Kind, text, length: usize| Token { kind, text, word: "".into(), span: at..at + length };
        let mark =
            |word, length: usize| Token { word: Cow::Borrowed(word), ..token(Kind::Mark, &rest[..length], length) };
        let spaced = |length: usize| rest[length..].starts_with(' ') && source[..at].ends_with(' ');
        let found = match c {
            '`' => code(rest).map(|(text, length)| token(Kind::Code, text, length)),
            '[' => file_link(rest).map(|(text, length)| token(Kind::Code, text, length)),
            '"' | '“' | '「' => quoted(rest, c).map(|(text, length)| token(Kind::Quoted, text, length)),
            '✅' | '✓' | '✔' | '☑' | '🟢' => Some(token(Kind::Tick, "", c.len_utf8())),
            '❌' | '✗' | '✘' | '⚠' | '⏳' | '🔴' | '⬜' | '🚧' => {
                Some(token(Kind::Cross, "", c.len_utf8()))
            }
            '—' | '–' | '|' | '·' => Some(mark("—", c.len_utf8())),
            '-' if spaced(1) => Some(mark("—", 1)),
            '-' if rest.starts_with("--") && spaced(2) => Some(mark("—", 2)),
            '-' if rest.starts_with("->") => Some(mark("→", 2)),
            '&' | '+' if spaced(1) => Some(Token { kind: Kind::Word, ..mark("and", 1) }),
            '。' => Some(mark(".", c.len_utf8())),
            _ if rest.starts_with("http://") || rest.starts_with("https://") => {
                let url = rest
                    .split(|c: char| c.is_whitespace() || "<>)]`*\"|".contains(c))
                    .next()
                    .unwrap_or(rest)
                    .trim_end_matches(['.', ',', ';', ':', '!']);
                Some(token(Kind::Url, url, url.len()))
            }
            _ => None,
        };
        if let Some(found) = found {
            at = found.span.end;
            tokens.push(found);
            continue;
        }
        at = match word_length(rest) {
            0 => {
                tokens.extend(".,;:!?()→\n".contains(c).then(|| mark(&rest[..c.len_utf8()], c.len_utf8())));
                at + c.len_utf8()
            }
            length => {
                push_word(&mut tokens, token(Kind::Word, &rest[..length], length));
                at + length
            }
        };
    }
    tokens
}

/// How far to look for what closes a span.
const REACH: usize = 600;

fn code(text: &str) -> Option<(&str, usize)> {
    let text = crate::text::head(text, REACH);
    let fence = &text[..text.len() - text.trim_start_matches('`').len()];
    let rest = &text[fence.len()..];
    let inside = &rest[..memchr::memchr_iter(b'`', rest.as_bytes()).find(|&at| rest[at..].starts_with(fence))?];
    Some((inside.trim(), inside.len() + 2 * fence.len()))
}

/// The target of `[label](target)`, unless it is a URL or an anchor.
fn file_link(text: &str) -> Option<(&str, usize)> {
    let (label, rest) =
        crate::text::head(text, REACH).split_once("](").filter(|(label, _)| !label[1..].contains(['[', '\n']))?;
    let target = rest.split_once(')')?.0;
    let is_file =
        !target.contains("://") && !target.starts_with('#') && !target.starts_with("mailto:") && !target.is_empty();
    is_file.then(|| (target.trim_matches(['<', '>']), label.len() + target.len() + 3))
}

fn quoted(text: &str, open: char) -> Option<(&str, usize)> {
    let close = match open {
        '“' => '”',
        '「' => '」',
        other => other,
    };
    let inside = crate::text::head(&text[open.len_utf8()..], REACH)
        .split_once(close)
        .filter(|(inside, _)| !inside.contains('\n'))?
        .0;
    Some((inside, inside.len() + open.len_utf8() + close.len_utf8()))
}

/// The length of the word or path that `text` starts with.
fn word_length(text: &str) -> usize {
    let letter = |c: char| {
        c.is_alphanumeric() && !('\u{2e80}'..='\u{ffef}').contains(&c) || matches!(c, '_' | '\u{300}'..='\u{36f}')
    };
    let start = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    let (mut end, mut joiners) = (start, 0);
    for (at, c) in text[start..].char_indices().map(|(at, c)| (start + at, c)) {
        let digits_around = || {
            end > 0
                && text[..at].ends_with(|c: char| c.is_ascii_digit())
                && text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
        };
        // `Color+Dark.swift` and `routes/+page.ts` are names, but "lint+test" and "a.py+b.py" are pairs.
        let is_in_a_name = || {
            let rest = crate::text::head(&text[at..], 80).split([' ', '\n', ',']).next().unwrap_or_default();
            let has_ended = text[..at].rsplit_once('.').is_some_and(|(_, end)| end.chars().all(char::is_alphabetic));
            end > 0 && !has_ended && rest.trim_end_matches('.').contains('.')
        };
        if letter(c) || (end > 0 && joiners == 0 && matches!(c, '/' | '%')) {
            (end, joiners) = (at + c.len_utf8(), 0);
        } else if joiners < 3
            && (matches!(c, '.' | '/' | '~' | '#' | '@' | '\\')
                || (c == '+' && is_in_a_name())
                || (end > 0 && (matches!(c, '-' | '\u{2011}' | '\'' | '’' | ':') || (c == ',' && digits_around()))))
        {
            joiners += 1;
        } else {
            break;
        }
    }
    end
}

fn push_word<'a>(tokens: &mut Vec<Token<'a>>, mut token: Token<'a>) {
    if !token.text.contains('.') {
        token.text = token.text.trim_matches('_');
    }
    if token.text.bytes().all(|byte| byte.is_ascii() && byte != b'\'') {
        let has_capital = token.text.bytes().any(|byte| byte.is_ascii_uppercase());
        token.word = if has_capital { token.text.to_ascii_lowercase().into() } else { token.text.into() };
        return tokens.push(token);
    }
    let word = token.text.to_lowercase().replace('’', "'");
    let (first, second) = match word.split_once('\'') {
        Some(("can", "t")) => ("can", "not"),
        Some(("won", "t")) => ("will", "not"),
        Some((stem, "t")) => (stem.strip_suffix('n').unwrap_or(stem), "not"),
        Some((stem, "ve")) => (stem, "have"),
        Some((stem, "ll")) => (stem, "will"),
        Some((stem, "d")) => (stem, "would"),
        Some((stem, "m")) => (stem, "am"),
        Some((stem, "re")) => (stem, "are"),
        Some((stem @ ("it" | "that" | "everything" | "there" | "here" | "what"), "s")) => (stem, "is"),
        Some((stem, "s")) => (stem, "'s"),
        _ => (word.as_str(), ""),
    };
    let text = token.text.get(..first.len()).filter(|_| second == "'s").unwrap_or(token.text);
    tokens.push(Token { word: first.to_owned().into(), text, ..token.clone() });
    tokens.extend((!second.is_empty()).then(|| Token { word: second.to_owned().into(), text: "", ..token }));
}

/// The sentences of `tokens`. A line break ends one too, unless the next line carries on in
/// lower case.
pub fn sentences<'a>(tokens: Vec<Token<'a>>, source: &str, longest: usize) -> Vec<Vec<Token<'a>>> {
    let room = |left: usize| Vec::with_capacity(left.min(32));
    let mut sentences: Vec<Vec<Token>> = vec![room(tokens.len())];
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let carries_on = tokens.peek().is_some_and(|next| {
            next.kind == Kind::Word && next.text.starts_with(char::is_lowercase) && !next.text.contains(['.', '/'])
        });
        let Some(current) = sentences.last_mut() else { break };
        let abbreviated = current.last().is_some_and(|last| {
            last.is(&["e.g", "i.e", "vs", "approx", "cf"]) || (current.len() == 1 && last.number().is_some())
        });
        let ends = match &*token.word {
            "\n" => !carries_on && !current.last().is_some_and(|last| last.is(&[",", "and", "the", "in", "to", "of"])),
            "." | "!" | "?" => !abbreviated && !source[token.span.end..].starts_with([')', '.', ',']),
            _ => false,
        };
        if token.word != "\n" && !(abbreviated && token.word == ".") {
            current.push(token);
        }
        if ends || current.len() == longest {
            sentences.push(room(tokens.len()));
        }
    }
    sentences.retain(|sentence| sentence.iter().any(|token| token.kind != Kind::Mark));
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn paths_links_and_contractions_survive() {
        let shown =
            |token: &Token| if token.word.is_empty() { format!("<{}>", token.text) } else { token.word.to_string() };
        let tokens = tokenise("I've fixed **src/__init__.py:3**, [it](a/b.rs#L2) and didn't say \"done\".");
        assert_eq!(
            tokens.iter().map(shown).collect::<Vec<_>>().join(" "),
            "i have fixed src/__init__.py:3 , <a/b.rs#L2> and did not say <done> ."
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn spans_are_in_order_and_inside_the_source(source in "[aİé1 `*_\\[\\]()\"“”.:/'’s\n✅—-]{0,40}") {
            let tokens = tokenise(&source);
            prop_assert!(tokens.iter().all(|token| source.get(token.span.clone()).is_some()));
            prop_assert!(tokens.windows(2).all(|pair| pair[0].span.start <= pair[1].span.start));
        }
    }
}
