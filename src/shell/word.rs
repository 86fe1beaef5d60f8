//! Expands one shell word as far as the line itself allows. What cannot be known keeps its `$`.

use std::collections::HashMap;

#[derive(Default)]
pub struct Word<'a> {
    pub text: String,
    /// The commands inside each `$(…)`.
    pub substitutions: Vec<&'a str>,
}

pub fn expand<'a>(raw: &'a str, variables: &HashMap<String, String>) -> Word<'a> {
    let mut word = Word::default();
    let (mut rest, mut quoted) = (raw, false);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '"' => quoted = !quoted,
            '\'' if !quoted => {
                let (inside, after) = rest.split_once('\'').unwrap_or((rest, ""));
                word.text.push_str(inside);
                rest = after;
            }
            // Before a letter or a dot, a backslash is far more often a Windows separator.
            '\\' if rest.starts_with(['"', '$', '`', '\\'])
                || (!quoted && rest.starts_with([' ', '\'', '(', ')', ';', '[', ']', '&', '*', '!'])) =>
            {
                word.text.push_str(&rest[..1]);
                rest = &rest[1..];
            }
            '$' if rest.starts_with("(cat <<") && here_document(rest).is_some() => {
                let (body, after) = here_document(rest).unwrap_or_default();
                word.text.push_str(body);
                rest = after;
            }
            '$' if rest.starts_with('(') => {
                let end = closing(rest);
                word.substitutions.extend(Some(&rest[1..end]).filter(|inner| !inner.starts_with('(')));
                word.text.push_str("$()");
                rest = rest.get(end + 1..).unwrap_or_default();
            }
            '$' if !quoted && rest.starts_with('\'') => {}
            '$' => {
                let braced = rest.strip_prefix('{');
                let from = braced.unwrap_or(rest);
                let (name, after) =
                    from.split_at(from.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(from.len()));
                match (variables.get(name), if braced.is_some() { after.strip_prefix('}') } else { Some(after) }) {
                    (Some(value), Some(after)) if word.text.len() + value.len() < 4096 => {
                        word.text.push_str(value);
                        rest = after;
                    }
                    _ => word.text.push('$'),
                }
            }
            _ => word.text.push(c),
        }
    }
    word
}

/// The body of `(cat <<'END' … END)`, which is how agents pass a long message, and what follows.
fn here_document(text: &str) -> Option<(&str, &str)> {
    let (opening, body) = text.split_once('\n')?;
    let marker = opening.split_once("<<")?.1.trim_matches(['-', ' ', '\'', '"', '\r']);
    let (body, after) = body.rsplit_once(marker).filter(|_| !marker.is_empty())?;
    Some((body.trim_end(), after.trim_start().strip_prefix(')')?))
}

/// Where the bracket that `text` starts with is closed.
fn closing(text: &str) -> usize {
    let mut depth = 0;
    let closes = |&(_, c): &(usize, char)| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    text.char_indices().find(closes).map_or(text.len(), |(at, _)| at)
}

/// The words that the first `{a,b}` in `word` stands for.
pub fn alternatives(word: &str) -> Vec<String> {
    let parts = word.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    match parts {
        Some((before, (list, after)))
            if list.contains(',') && word.len() < 1024 && !word.contains([' ', '\n', '"', ':']) =>
        {
            list.split(',').map(|item| format!("{before}{item}{after}")).collect()
        }
        _ => vec![word.to_owned()],
    }
}
