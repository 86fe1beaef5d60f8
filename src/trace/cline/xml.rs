//! Tool calls written as XML in the model's text. It is not real XML: nothing is escaped.

use serde_json::{Map, Value};

const TOOLS: &[&str] = &[
    "read_file", "write_to_file", "apply_diff", "replace_in_file", "search_and_replace", "insert_content", "edit_file",
    "fast_edit_file", "apply_patch", "delete_file", "execute_command", "search_files", "codebase_search", "list_files",
    "list_code_definition_names", "update_todo_list", "new_task", "use_mcp_tool", "access_mcp_resource",
    "browser_action", "ask_followup_question", "attempt_completion", "plan_mode_respond", "switch_mode",
    "fetch_instructions", "web_fetch", "new_rule", "run_slash_command",
];

/// A piece of an assistant message.
pub enum Piece<'a> {
    Text(&'a str),
    Call { tool: &'static str, input: Value, source: &'a str },
}

pub fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((start, tool)) = next_call(text) {
        let (body, close) = (start + tool.len() + 2, format!("</{tool}>"));
        let (end, after) =
            text[body..].find(&close).map_or((text.len(), text.len()), |at| (body + at, body + at + close.len()));
        pieces.push(Piece::Text(&text[..start]));
        pieces.push(Piece::Call { tool, input: parameters(&text[body..end]), source: &text[start..after] });
        text = &text[after..];
    }
    pieces.push(Piece::Text(text));
    pieces
}

/// A tag counts when a parameter follows it, which sets a call apart from a mention.
fn next_call(text: &str) -> Option<(usize, &'static str)> {
    text.match_indices('<').find_map(|(at, _)| {
        let opens = |tool: &&&str| {
            text[at + 1..]
                .strip_prefix(**tool)
                .and_then(|rest| rest.strip_prefix('>'))
                .is_some_and(|rest| rest.trim_start().starts_with('<'))
        };
        Some((at, *TOOLS.iter().find(opens)?))
    })
}

fn parameters(mut body: &str) -> Value {
    let mut found = Map::new();
    while let Some((name, rest)) = body.split_once('<').and_then(|(_, rest)| rest.split_once('>')) {
        let close = format!("</{name}>");
        // A file's content may hold the closing tag itself.
        let end = if name == "content" { rest.rfind(&close) } else { rest.find(&close) }.unwrap_or(rest.len());
        let value = &rest[..end];
        let value = if name == "content" {
            value.trim_start_matches('\r').strip_prefix('\n').unwrap_or(value)
        } else {
            value.trim()
        };
        found.insert(name.to_owned(), value.into());
        body = rest.get(end + close.len()..).unwrap_or_default();
    }
    found.into()
}

/// The text inside each `<tag>` of `text`.
pub fn each<'a>(text: &'a str, tag: &str) -> Vec<&'a str> {
    let close = format!("</{tag}>");
    text.split(&format!("<{tag}>")).skip(1).map(|piece| piece.split(&close).next().unwrap_or(piece).trim()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_text_is_lost(
            parts in prop::collection::vec(prop::sample::select(vec![
                "<read_file>", "</read_file>", "<path>", "</path>", "<", ">", "é", "\n",
            ]), 0..12),
        ) {
            let text = parts.concat();
            let rebuilt: String =
                pieces(&text).iter().map(|(Piece::Text(source) | Piece::Call { source, .. })| *source).collect();
            prop_assert_eq!(rebuilt, text);
        }
    }
}
