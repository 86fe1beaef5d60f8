//! A shell line as Kilo matches it: each simple command by its source text, with nothing normalised.

use std::collections::HashMap;

use brush_parser::{SourceSpan, Token};

use crate::shell::{tokens, word};

const OPENERS: &[&str] = &["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "{", "}", "!"];
/// Words that start something which Kilo's parser does not count as a command.
const NOT_COMMANDS: &[&str] =
    &["for", "select", "case", "function", "export", "declare", "typeset", "readonly", "local", "unset", "[", "[["];
const SPECIAL: &[char] = &['<', '>', '|', '&', ';', '$', '`', '\n'];

#[derive(Debug, Default)]
pub struct Command {
    /// What patterns are held against.
    pub text: String,
    /// The program and its arguments, without quotes.
    pub words: Vec<String>,
}

/// The commands of `line`. One that has none, or cannot be read, is matched whole.
pub fn split(line: &str) -> Vec<Command> {
    let mut commands = Vec::new();
    collect(line, 0, &mut commands);
    if commands.is_empty() {
        commands.push(Command { text: line.trim().to_owned(), words: Vec::new() });
    }
    commands
}

fn collect(line: &str, depth: usize, commands: &mut Vec<Command>) {
    let Some(tokens) = tokens(line).filter(|_| depth < 8) else { return };
    let chars: Vec<char> = line.chars().collect();
    let tokens = with_process_substitutions(tokens, &chars);
    let separates = |token: &Token| matches!(token, Token::Operator(text, _) if !text.contains(['<', '>']));
    let mut joined = false;
    for piece in tokens.split_inclusive(separates) {
        let (body, separator) = match piece.split_last() {
            Some((last, body)) if separates(last) => (body, last.to_str()),
            _ => (piece, ""),
        };
        let body = &body[body.iter().take_while(|token| OPENERS.contains(&token.to_str())).count()..];
        // The redirections that end a pipeline or a list belong to the whole of it, and to no command.
        let command = command(body, &chars, !joined);
        joined = matches!(separator, "|" | "|&" | "&&" | "||");
        if command.words.first().is_some_and(|first| !NOT_COMMANDS.contains(&first.as_str())) {
            commands.push(command);
        }
        for raw in body.iter().map(Token::to_str) {
            let ticked = raw.split('`').skip(1).step_by(2).filter(|_| !raw.starts_with('\''));
            let inner = word::expand(raw, &HashMap::new()).substitutions;
            let message = raw.split_once("$(cat <<").and_then(|(before, _)| raw[before.len() + 2..].rsplit_once(')'));
            let process = raw.strip_prefix(['<', '>']).and_then(|rest| rest.strip_prefix('(')?.strip_suffix(')'));
            for inner in inner.into_iter().chain(ticked).chain(message.map(|(inner, _)| inner)).chain(process) {
                collect(inner, depth + 1, commands);
            }
        }
    }
}

/// `tokens` with each `<(…)` as one word.
fn with_process_substitutions(tokens: Vec<Token>, line: &[char]) -> Vec<Token> {
    let (mut joined, mut depth): (Vec<Token>, usize) = (Vec::new(), 0);
    for token in tokens {
        let is = |text: &str| matches!(&token, Token::Operator(own, _) if own == text);
        match joined.last_mut() {
            Some(last) if depth > 0 || (is("(") && matches!(last.to_str(), "<" | ">")) => {
                depth = depth + usize::from(is("(")) - usize::from(is(")"));
                let span = SourceSpan { start: last.location().start.clone(), end: token.location().end.clone() };
                let text = line.get(span.start.index..span.end.index).filter(|_| depth == 0).unwrap_or_default();
                *last = Token::Word(text.iter().collect(), span);
            }
            _ => joined.push(token),
        }
    }
    joined
}

fn command(tokens: &[Token], line: &[char], with_redirections: bool) -> Command {
    let (mut command, mut rest, mut end) = (Command::default(), tokens, None);
    while let Some(first) = rest.first() {
        let length = match first {
            Token::Operator(operator, _) if matches!(operator.as_str(), "<<" | "<<-") => 4,
            Token::Operator(..) => 2,
            Token::Word(number, span) if number.parse::<u8>().is_ok() => {
                let redirects =
                    |next: &Token| matches!(next, Token::Operator(_, at) if at.start.index == span.end.index);
                if rest.get(1).is_some_and(redirects) { 3 } else { 1 }
            }
            Token::Word(..) => 1,
        };
        let (part, after) = rest.split_at(length.min(rest.len()));
        rest = after;
        if length == 1 {
            let is_setting =
                |word: &str| word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '"', '\'']));
            if !command.words.is_empty() || !is_setting(first.to_str()) {
                command.words.push(word::expand(first.to_str(), &HashMap::new()).text);
            }
        } else if !with_redirections && !command.words.is_empty() {
            break;
        }
        let target = part.last().map_or("", Token::to_str);
        let duplicates = part.iter().any(|token| matches!(token.to_str(), ">&" | "<&"));
        let harmless =
            length > 1 && (target == "/dev/null" || duplicates && (target == "-" || target.parse::<u8>().is_ok()));
        for (place, token) in part.iter().enumerate() {
            let span = token.location();
            if length == 4 && place > 1 {
                command.text +=
                    &format!("{}{}", if place == 2 { "_" } else { "" }, token.to_str().replace(SPECIAL, "_"));
                continue;
            }
            // A token's span takes in any line continuation before it.
            let start = span.end.index.saturating_sub(token.to_str().chars().count()).max(span.start.index);
            command.text.extend(end.and_then(|end| line.get(end..start)).unwrap_or_default());
            command.text += &if harmless { token.to_str().replace(SPECIAL, "_") } else { masked(token.to_str()) };
            end = Some(span.end.index);
        }
    }
    command
}

/// `word` with the operators that quoting has made harmless replaced by `_`.
fn masked(word: &str) -> String {
    let (mut quote, mut escaped, mut inside, mut previous) = (None, false, 0usize, ' ');
    let mask = |c: char| {
        // Inside double quotes, `$(…)` is still live, but for its line breaks.
        inside = match (c, previous) {
            ('(', '$') if quote == Some('"') => inside + 1,
            ('(', _) if inside > 0 => inside + 1,
            (')', _) => inside.saturating_sub(1),
            _ => inside,
        };
        previous = c;
        let is_live = matches!(c, '$' | '`') || (inside > 0 && c != '\n');
        let inert = escaped || quote == Some('\'') || (quote.is_some() && !is_live);
        if !escaped && matches!(c, '"' | '\'') && quote.is_none_or(|open| open == c) {
            quote = quote.xor(Some(c));
        }
        escaped = c == '\\' && !escaped && quote != Some('\'');
        if inert && SPECIAL.contains(&c) { '_' } else { c }
    };
    word.chars().map(mask).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn lines_split_as_the_real_kilo_splits_them() {
        for case in include_str!("../../fixtures/permissions/splits.jsonl").lines() {
            let case: serde_json::Value = serde_json::from_str(case).unwrap();
            let commands = split(case["line"].as_str().unwrap()).into_iter();
            let texts: Vec<String> = commands.map(|command| command.text).filter(|text| text != "cd .").collect();
            assert_eq!(serde_json::json!(texts), case["commands"]);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_line_escapes_matching(
            parts in prop::collection::vec(prop::sample::select(vec![
                "a", "é", " ", "&&", "|", ";", "(", ")", "'", "\"", "$(", "$(cat <<", "<<E\n", "\nE\n", "2>", "\\", "`",
            ]), 0..12),
        ) {
            prop_assert!(!split(&parts.concat()).is_empty());
        }
    }
}
