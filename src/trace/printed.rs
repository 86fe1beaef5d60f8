//! Tool calls that a model printed as text, so that nothing ran.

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
const ACTING_TOOLS: &[&str] = &[
    "bash", "shell", "write", "edit", "multiedit", "apply_patch", "write_file", "write_to_file", "create_file",
    "edit_file", "execute_command", "run_command", "apply_diff", "replace_in_file",
];
const TARGET_KEYS: &[&str] = &["command", "cmd", "filePath", "file_path", "path"];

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
            None => object(rest),
        };
        if let Some(call) = call {
            done = start + call.source.len();
            found.push(call);
        }
    }
    found.retain(|call| !call.target.is_empty() && ACTING_TOOLS.contains(&call.tool.to_ascii_lowercase().as_str()));
    found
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
