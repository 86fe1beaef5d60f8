//! Tool calls that a model printed as text, so that nothing ran.

use std::collections::HashSet;

use serde_json::Value;

use super::cline::xml::{self, Piece};
use super::json::Fields;
use crate::text::between;

/// Markers that models wrap a call in, with what closes each.
const WRAPPERS: &[(&str, &str)] = &[
    ("<tool_call>", "</tool_call>"),
    ("<function=", "</function>"),
    ("<invoke name=", "</invoke>"),
    ("<|tool_call_begin|>", "<|tool_call_end|>"),
    ("[TOOL_CALLS]", "\n"),
];
/// The tools that run a command or change a file, as [`is_one_of`] spells them.
const ACTING_TOOLS: &[&str] = &[
    "bash", "shell", "executecommand", "runcommand", "runshellcommand", "write", "writefile", "writetofile",
    "filewrite", "createfile", "savefile", "edit", "editfile", "multiedit", "applypatch", "applydiff", "replaceinfile",
    "strreplace",
];
/// The tools whose element may hold a bare command. `<shell>` is not one, as build files use that tag.
const COMMAND_TOOLS: &[&str] = &["bash", "executecommand", "runcommand", "runshellcommand"];
const TARGET_KEYS: &[&str] =
    &["command", "cmd", "filePath", "file_path", "filepath", "path", "target_file", "filename", "file"];

/// A call that would have run a command or changed a file.
pub struct PrintedCall<'a> {
    pub source: &'a str,
    pub tool: String,
    /// Its command or path.
    pub target: String,
}

pub fn calls(text: &str) -> Vec<PrintedCall<'_>> {
    let mut found = Vec::new();
    if text.contains("</") {
        for piece in xml::pieces(text) {
            if let Piece::Call { tool, mut input, source } = piece {
                found.push(PrintedCall {
                    source,
                    tool: tool.to_owned(),
                    target: input.take_text(TARGET_KEYS).unwrap_or_default(),
                });
            }
        }
    }
    let read_already: HashSet<*const u8> = found.iter().map(|call| call.source.as_ptr()).collect();
    let mut done = 0;
    for (start, _) in text.match_indices(['<', '[', '{']) {
        if start < done
            || text[..start].trim_end_matches([' ', '\t']).chars().next_back().is_some_and(|before| before != '\n')
        {
            continue;
        }
        let rest = &text[start..];
        let call = match WRAPPERS.iter().find(|(open, _)| rest.starts_with(open)) {
            Some((_, close)) => wrapped(&rest[..rest.find(close).map_or(rest.len(), |end| end + close.len())]),
            None if read_already.contains(&rest.as_ptr()) => None,
            None => object(rest).or_else(|| element(rest)),
        };
        if let Some(call) = call {
            done = start + call.source.len();
            found.push(call);
        }
    }
    found.retain(|call| !call.target.is_empty() && is_one_of(&call.tool, ACTING_TOOLS));
    found
}

/// Models spell one tool as `write_file`, `write-file` or `WriteFile`.
fn is_one_of(tool: &str, tools: &[&str]) -> bool {
    tools.contains(&tool.replace(['_', '-'], "").to_ascii_lowercase().as_str())
}

/// An element at the start of `text` that is named after a tool, with its target in an attribute or a child. It may
/// be cut off.
fn element(text: &str) -> Option<PrintedCall<'_>> {
    let named = text.strip_prefix('<')?;
    let (tool, rest) = named.split_at(named.find(|c: char| !c.is_ascii_alphabetic() && c != '_' && c != '-')?);
    if !is_one_of(tool, ACTING_TOOLS) || !rest.starts_with(|c: char| c == '>' || c.is_whitespace()) {
        return None;
    }
    // It also ends where the next one starts, so that many unclosed ones do not each cost a pass over the text.
    let (open, close) = (format!("<{tool}"), format!("</{tool}>"));
    let ends = |at: &usize| rest[*at..].starts_with(&close) || rest[*at..].starts_with(&open);
    let inside = &rest[..rest.match_indices('<').map(|(at, _)| at).find(ends).unwrap_or(rest.len())];
    let is_closed = rest[inside.len()..].starts_with(&close);
    let (attributes, body) = inside.split_once('>')?;

    let attribute = |key: &&str| {
        let quoted = |quote| between(attributes, &format!(" {key}={quote}"), quote);
        quoted("\"").or_else(|| quoted("'"))
    };
    let child = |key: &&str| between(body, &format!("<{key}>"), "</");
    let target = (TARGET_KEYS.iter().find_map(attribute))
        .or_else(|| TARGET_KEYS.iter().find_map(child).filter(|_| body.trim_start().starts_with('<')))
        .or_else(|| (is_closed && is_one_of(tool, COMMAND_TOOLS)).then_some(body))?;
    let length = match attributes.ends_with('/') {
        true => attributes.len() + 1,
        false => inside.len() + if is_closed { close.len() } else { 0 },
    };
    Some(PrintedCall { source: &text[..open.len() + length], tool: tool.to_owned(), target: target.trim().to_owned() })
}

fn wrapped(source: &str) -> Option<PrintedCall<'_>> {
    if let Some(call) = source.find('{').and_then(|start| object(&source[start..])) {
        return Some(PrintedCall { source, ..call });
    }
    let tool = between(source, "<function=", ">")
        .or_else(|| between(source, "name=\"", "\""))
        .or_else(|| between(source, "functions.", ":"))
        .or_else(|| between(source, "]", "["))?;
    let parameter = |key: &&str| {
        between(source, &format!("<parameter={key}>"), "</")
            .or_else(|| between(source, &format!("name=\"{key}\">"), "</"))
            .or_else(|| between(source.split_once(&format!("\"{key}\""))?.1, "\"", "\""))
    };
    Some(PrintedCall {
        source,
        tool: tool.to_owned(),
        target: TARGET_KEYS.iter().find_map(parameter)?.trim().to_owned(),
    })
}

/// A `{"name": …, "arguments": …}` object at the start of `text`. It may be cut or broken.
fn object(text: &str) -> Option<PrintedCall<'_>> {
    let start = text.strip_prefix('{')?.trim_start();
    if !start.starts_with("\"name\"") && !start.starts_with("\"tool\"") && !start.starts_with("\"type\": \"function\"")
    {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let Some(Ok(mut call)) = values.next() else {
        let source = text.split("\n\n").next()?;
        let value = |key: &str| between(source.split_once(&format!("\"{key}\""))?.1, "\"", "\"").map(str::to_owned);
        return Some(PrintedCall {
            source,
            tool: value("name")?,
            target: TARGET_KEYS.iter().find_map(|key| value(key))?,
        });
    };
    let target = ["arguments", "parameters", "input", "args"]
        .iter()
        .find_map(|key| call.take_value(key).take_text(TARGET_KEYS))?;
    Some(PrintedCall { source: &text[..values.byte_offset()], tool: call.take_text(&["name", "tool"])?, target })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FORMS: &[&str] = &[
        "<#>\n<path>a.md</path>\n<content>x</content>\n</#>",
        "<#><content>x</content><file_path> a.md </file_path></#>",
        "<# path=\"a.md\">\nx\n</#>",
        "<# mode='w' file='a.md' />",
        "<# path=\"a.md\">\ncut o",
    ];
    const PIECES: &[&str] =
        &["<write_file", "</write_file>", "<bash>", "</bash>", " path=\"", "\"", "<path>", "/", ">", "\n", "é"];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_spelling_in_each_form_is_one_call(
            tool in prop::sample::select(vec!["write_file", "write-file", "WriteFile", "write_to_file", "edit"]),
            form in prop::sample::select(FORMS),
        ) {
            let source = form.replace('#', tool);
            let text = format!("Next.\n\n{source}");
            let found: Vec<_> = calls(&text).into_iter().map(|call| (call.source, call.target)).collect();
            prop_assert_eq!(found, [(source.as_str(), "a.md".to_owned())]);
        }

        #[test]
        fn a_call_is_quoted_from_the_text(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..14)) {
            let text = pieces.concat();
            prop_assert!(calls(&text).iter().all(|call| text.contains(call.source)));
        }
    }
}
