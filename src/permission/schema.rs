//! What Kilo requires of the settings that bear on agents and permissions. One wrong value makes it
//! drop the whole file.

use super::Action;
use super::syntax::{Entry, Fault, Value};

const COLOURS: &[&str] = &["primary", "secondary", "accent", "success", "warning", "error", "info"];
/// Permissions that take one action and no patterns.
const BARE: &[&str] = &["todowrite", "question", "webfetch", "websearch", "doom_loop"];

pub fn config(settings: &Value) -> Result<(), Fault> {
    settings.in_order().into_iter().try_for_each(|entry| match entry.key.as_str() {
        "permission" => permission(entry),
        "tools" => tools(entry),
        "agent" | "mode" => entry.value.in_order().into_iter().try_for_each(|named| agent(&named.value)),
        _ => Ok(()),
    })
}

pub fn agent(settings: &Value) -> Result<(), Fault> {
    settings.in_order().into_iter().try_for_each(|entry| {
        let (fine, wanted) = match (entry.key.as_str(), &entry.value) {
            ("permission", _) => return permission(entry),
            ("tools", _) => return tools(entry),
            ("mode", value) => {
                (matches!(value.text(), Some("primary" | "subagent" | "all")), "primary, subagent or all")
            }
            ("color", value) => (
                value.text().is_some_and(is_colour),
                "\"#RRGGBB\" in quotes, or primary, secondary, accent, success, warning, error or info",
            ),
            ("model" | "variant" | "description" | "temperature" | "top_p" | "steps", Value::Null) => return Ok(()),
            ("model" | "variant" | "description", value) => (value.text().is_some(), "text"),
            ("temperature" | "top_p", value) => (matches!(value, Value::Number(_)), "a number"),
            ("steps" | "maxSteps", value) => (
                matches!(value, Value::Number(steps) if *steps >= 1.0 && steps.fract() == 0.0),
                "a whole number above 0",
            ),
            ("disable" | "hidden", value) => (matches!(value, Value::Bool(_)), "true or false"),
            _ => return Ok(()),
        };
        require(fine, entry, wanted)
    })
}

fn require(fine: bool, entry: &Entry, wanted: &str) -> Result<(), Fault> {
    if fine { Ok(()) } else { Err(entry.head().fault(format!("`{}` must be {wanted}", entry.key))) }
}

fn is_colour(text: &str) -> bool {
    COLOURS.contains(&text) || is_hex(text)
}

pub fn is_hex(colour: &str) -> bool {
    colour.strip_prefix('#').is_some_and(|digits| digits.len() == 6 && digits.chars().all(|c| c.is_ascii_hexdigit()))
}

fn tools(entry: &Entry) -> Result<(), Fault> {
    require(matches!(entry.value, Value::Map(_)), entry, "a map from tools to true or false")?;
    entry
        .value
        .entries()
        .iter()
        .try_for_each(|tool| require(matches!(tool.value, Value::Bool(_)), tool, "true or false"))
}

fn permission(block: &Entry) -> Result<(), Fault> {
    let action = |entry: &Entry| {
        let is_action = |text: &str| Action::named(text).is_some() || text.starts_with("{env:");
        require(
            matches!(entry.value, Value::Null) || entry.value.text().is_some_and(is_action),
            entry,
            "allow, ask or deny",
        )
    };
    let Value::Map(_) = block.value else { return action(block) };
    block.value.in_order().into_iter().try_for_each(|entry| match &entry.value {
        Value::Map(_) if !BARE.contains(&entry.key.as_str()) => entry.value.in_order().into_iter().try_for_each(action),
        _ => action(entry),
    })
}

/// The permission block of `settings`, with `permission: deny` spelt out.
pub fn block(settings: &Value) -> Value {
    match settings.entry("permission") {
        Some(Entry { value: value @ Value::Text(_), place, .. }) => Value::of("*", value.clone(), place),
        _ => settings.get("permission").clone(),
    }
}

/// The older `tools: {bash: false}` of `settings`, as a permission block.
pub fn switches(settings: &Value) -> Value {
    let mut block = Value::Null;
    for tool in settings.get("tools").in_order() {
        let key = if matches!(tool.key.as_str(), "write" | "patch") { "edit" } else { &tool.key };
        let action = if matches!(tool.value, Value::Bool(true)) { Action::Allow } else { Action::Deny };
        block.set(Entry::new(key, Value::Text(action.name().to_owned()), &tool.place));
    }
    block
}
