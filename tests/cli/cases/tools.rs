//! What each of Kilo's tools is given, what it answers, and what it does to the disk.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::step::{Changes, Content, Tool};
use super::world::{Files, absolute, difference, with};

const DENIED: &str = concat!(
    "The user has specified a rule which prevents you from using this specific tool call. ",
    r#"Here are some of the relevant rules {"permission":"*","pattern":"*","action":"deny"}"#
);
const TIMED_OUT: &str =
    "\n\n<shell_metadata>\nshell tool terminated command after exceeding timeout 120000 ms.\n</shell_metadata>";
/// How many lines a read shows when it is given no limit.
const PAGE: usize = 2000;

pub struct Call {
    pub tool: String,
    pub input: Value,
    pub output: String,
    pub metadata: Value,
    pub error: Option<String>,
    pub changes: Changes,
}

impl Call {
    pub fn new(tool: &str, input: Value, output: impl Into<String>, metadata: Value) -> Self {
        Self { tool: tool.to_owned(), input, output: output.into(), metadata, error: None, changes: Changes::new() }
    }

    fn failing(self, error: &Option<String>) -> Self {
        let spelled = error.as_deref().map(|error| match error {
            "denied" => DENIED,
            "rejected" => "The user rejected permission to use this specific tool call.",
            "no-match" => "Could not find oldString in the file. It must match exactly, including whitespace.",
            other => other,
        });
        Self { error: spelled.map(str::to_owned), ..self }
    }

    /// Leaves `text` at `path`, or no file for `None`, if the call `lands`.
    fn leaving(mut self, lands: bool, path: &str, text: Option<String>) -> Self {
        self.changes.extend(lands.then(|| (path.to_owned(), text.map_or(Content::Exists(false), Content::Text))));
        self
    }
}

pub fn call(tool: &Tool, files: &Files) -> Result<Call> {
    Ok(match tool {
        Tool::Read { read: path, offset, limit } => read(files, path, offset.unwrap_or(1), limit.unwrap_or(PAGE)),
        Tool::Glob { glob: pattern } => glob(files, pattern)?,
        Tool::Grep { grep: pattern } => grep(files, pattern)?,
        Tool::Write { write: path, text, out, error, lands } => {
            let (file, after) = (absolute(path), text.text());
            let diff = file_diff(files, path, after.as_ref());
            let metadata = json!({"filepath": file, "exists": files.contains_key(path), "filediff": diff});
            let output = format!("Wrote file successfully.{}", out.as_deref().unwrap_or_default());
            let call = Call::new("write", json!({"filePath": file, "content": after}), output, metadata);
            call.failing(error).leaving(error.is_none(), path, lands.as_ref().unwrap_or(text).text())
        }
        Tool::Edit { edit: path, old, new, error, lands } => {
            let after = if error.is_some() { None } else { Some(replaced(files, path, old, new)?) };
            let input = json!({"filePath": absolute(path), "oldString": old, "newString": new});
            let metadata = json!({"diagnostics": {}, "filediff": file_diff(files, path, after.as_ref())});
            let call = Call::new("edit", input, "Edit applied successfully.", metadata);
            call.failing(error).leaving(error.is_none() && lands.unwrap_or(true), path, after)
        }
        Tool::Patch { patch: path, old, new, error, lands } => {
            let lands = lands.unwrap_or(error.is_none());
            patch(files, path, old.as_deref(), new.as_deref().unwrap_or_default(), lands)?.failing(error)
        }
        Tool::Bash { bash: command, out, exit, error, changes } => {
            let call = bash(command, out.as_deref().unwrap_or_default(), exit.as_ref().unwrap_or(&json!(0)))?;
            Call { changes: changes.clone().unwrap_or_default(), ..call.failing(error) }
        }
        Tool::Todo { todo: items } => {
            let todos: Value = items.iter().map(|item| todo(item)).collect::<Result<_>>()?;
            Call::new("todowrite", json!({"todos": todos}), format!("{todos:#}"), json!({"todos": todos}))
        }
        Tool::Call { call: tool, input, out, error } => {
            let input = input.clone().unwrap_or_default().into();
            Call::new(tool, input, out.clone().unwrap_or_default(), json!({})).failing(error)
        }
    })
}

fn read(files: &Files, path: &str, offset: usize, limit: usize) -> Call {
    let file = absolute(path);
    let window = ((offset, limit) != (1, PAGE)).then(|| json!({"offset": offset, "limit": limit}));
    let input = with(json!({"filePath": file}), window.into());
    let Some(text) = files.get(path) else {
        return Call::new("read", input, "", json!({})).failing(&Some(format!("File not found: {file}")));
    };
    let shown: Vec<&str> = text.lines().skip(offset - 1).take(limit).collect();
    let (last, total) = (offset - 1 + shown.len(), text.lines().count());
    let body = (offset..).zip(&shown).map(|(number, line)| format!("{number}: {line}\n")).collect::<String>();
    let end = if last < total {
        format!("(Showing lines {offset}-{last} of {total}. Use offset={} to continue.)", last + 1)
    } else {
        format!("(End of file - total {total} lines)")
    };
    let display = json!({
        "type": "file", "path": file, "text": shown.join("\n"),
        "lineStart": offset, "lineEnd": last, "totalLines": total, "truncated": last < total,
    });
    let preview = shown[..shown.len().min(20)].join("\n");
    let output = format!("<path>{file}</path>\n<type>file</type>\n<content>\n{body}\n{end}\n</content>");
    Call::new("read", input, output, json!({"preview": preview, "truncated": last < total, "display": display}))
}

fn glob(files: &Files, pattern: &str) -> Result<Call> {
    let matcher = globset::Glob::new(pattern)?.compile_matcher();
    let found: Vec<String> = files.keys().filter(|path| matcher.is_match(path)).map(|path| absolute(path)).collect();
    let output = if found.is_empty() { "No files found".to_owned() } else { found.join("\n") };
    Ok(Call::new("glob", json!({"pattern": pattern}), output, json!({"count": found.len()})))
}

fn grep(files: &Files, pattern: &str) -> Result<Call> {
    let regex = regex::Regex::new(pattern)?;
    let (mut blocks, mut count) = (Vec::new(), 0);
    for (path, text) in files {
        let hits = (1..).zip(text.lines()).filter(|(_, line)| regex.is_match(line));
        let hits: Vec<String> = hits.map(|(number, line)| format!("  Line {number}: {line}\n")).collect();
        count += hits.len();
        blocks.extend((!hits.is_empty()).then(|| format!("{}:\n{}", absolute(path), hits.concat())));
    }
    let output =
        if count == 0 { "No files found".to_owned() } else { format!("Found {count} matches\n{}", blocks.join("\n")) };
    Ok(Call::new("grep", json!({"pattern": pattern}), output, json!({"matches": count})))
}

/// Without `old`, it deletes the file.
fn patch(files: &Files, path: &str, old: Option<&str>, new: &str, lands: bool) -> Result<Call> {
    ensure!(files.contains_key(path), "there is no {path} to patch");
    let after = old.map(|old| replaced(files, path, old, new)).transpose()?;
    let signed = |sign: char, text: &str| text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
    let (kind, letter, body) = match old {
        Some(old) => ("update", 'M', format!("*** Update File: {path}\n@@\n{}{}", signed('-', old), signed('+', new))),
        None => ("delete", 'D', format!("*** Delete File: {path}\n")),
    };
    let names = json!({"filePath": absolute(path), "relativePath": path, "type": kind});
    let entry = with(names, patch_of(files, path, after.as_ref()));
    let input = json!({"patchText": format!("*** Begin Patch\n{body}*** End Patch")});
    let output = format!("Success. Updated the following files:\n{letter} {path}");
    let metadata = json!({"files": [entry], "diagnostics": {}});
    Ok(Call::new("apply_patch", input, output, metadata).leaving(lands, path, after))
}

fn bash(command: &str, out: &str, exit: &Value) -> Result<Call> {
    let printed = if out.is_empty() { "(no output)".to_owned() } else { format!("{out}\n") };
    // A variant can put the code in quotes.
    let code = exit.as_i64().or_else(|| exit.as_str()?.parse().ok());
    ensure!(code.is_some() || exit == "timeout", "{exit} is no exit code");
    let output = format!("{printed}{}", if code.is_none() { TIMED_OUT } else { "" });
    Ok(Call::new("bash", json!({"command": command}), output, json!({"output": printed, "exit": code})))
}

fn todo(item: &str) -> Result<Value> {
    let status = match item.get(..4) {
        Some("[ ] ") => "pending",
        Some("[>] ") => "in_progress",
        Some("[x] ") => "completed",
        Some("[-] ") => "cancelled",
        _ => bail!("the todo {item:?} starts with no box"),
    };
    Ok(json!({"content": item[4..], "status": status, "priority": "medium"}))
}

fn replaced(files: &Files, path: &str, old: &str, new: &str) -> Result<String> {
    let text = files.get(path).filter(|text| text.contains(old));
    Ok(text.with_context(|| format!("{path} does not hold {old:?}"))?.replacen(old, new, 1))
}

fn file_diff(files: &Files, path: &str, after: Option<&String>) -> Value {
    with(json!({"file": absolute(path)}), patch_of(files, path, after))
}

fn patch_of(files: &Files, path: &str, after: Option<&String>) -> Value {
    let file = absolute(path);
    let header = format!("Index: {file}\n{}\n--- {file}\n+++ {file}\n", "=".repeat(67));
    difference(&header, files.get(path), after)
}
