//! Kilo 7.8 takes some of OpenCode 2's spellings in a configuration file, and turns them into its own.

use super::schema;
use super::syntax::{Entry, Fault, Value};

/// The settings of an agent under `agents`, each with its name under `agent`. Any other is dropped.
pub const AGENT: &[(&str, &str)] = &[
    ("description", "description"),
    ("mode", "mode"),
    ("hidden", "hidden"),
    ("color", "color"),
    ("steps", "steps"),
    ("system", "prompt"),
    ("disabled", "disable"),
    ("model", "model"),
    ("request", "options"),
];

/// Refuses OpenCode 2's `permissions`, which Kilo cannot turn into its own rules.
pub fn check(settings: &Value) -> Result<(), Fault> {
    let agents = ["agents", "agent", "mode"].into_iter().flat_map(|key| settings.get(key).entries());
    let mut holders = [settings].into_iter().chain(agents.map(|agent| &agent.value));
    match holders.find_map(|holder| holder.entry("permissions")) {
        Some(entry) => Err(entry.head().fault("`permissions` is OpenCode 2's, and Kilo's key is `permission`")),
        None => Ok(()),
    }
}

/// `settings` with `agents` added to `agent`, `commands` to `command` and `mcp.servers` to `mcp`.
pub fn apply(mut settings: Value) -> Value {
    let given = |key: &str| settings.get(key).entries().iter();
    let agents = given("agents").filter_map(|entry| agent(entry).ok()).collect();
    let commands = given("commands").filter(|entry| entry.value.get("template").text().is_some()).cloned().collect();
    add(&mut settings, "agent", agents);
    add(&mut settings, "command", commands);
    if let Some(mcp) = settings.entry("mcp") {
        settings.set(Entry::new("mcp", servers(&mcp.value), &mcp.place));
    }
    settings
}

/// An entry of `agents` as one of `agent`. One wrong value drops the agent, and not the file.
pub fn agent(entry: &Entry) -> Result<Entry, Fault> {
    let renamed = |setting: &Entry| {
        let (_, key) = AGENT.iter().find(|(key, _)| *key == setting.key)?;
        // A model can be given in parts here.
        let is_whole = *key != "model" || setting.value.text().is_some();
        is_whole.then(|| Entry::new(key, setting.value.clone(), &setting.place))
    };
    let settings = Value::Map(entry.value.entries().iter().filter_map(renamed).collect());
    if let Some(colour) = settings.entry("color").filter(|colour| !colour.value.text().is_some_and(schema::is_hex)) {
        return Err(colour.head().fault("under `agents`, `color` must be \"#RRGGBB\""));
    }
    schema::agent(&settings)?;
    Ok(Entry::new(&entry.key, settings, &entry.place))
}

/// Puts `entries` under `key`, where a name that is there already wins.
fn add(settings: &mut Value, key: &str, entries: Vec<Entry>) {
    let Some(first) = entries.first() else { return };
    let mut holder = settings.entry(key).cloned().unwrap_or_else(|| Entry::new(key, Value::Null, &first.place));
    for entry in entries {
        if holder.value.entry(&entry.key).is_none() {
            holder.value.set(entry);
        }
    }
    settings.set(holder);
}

fn servers(mcp: &Value) -> Value {
    // A server can itself be called `servers` or `timeout`.
    let is_server = |entry: &Entry| {
        let has = |key: &&str| entry.value.entry(key).is_some_and(|found| !matches!(found.value, Value::Map(_)));
        ["type", "enabled"].iter().any(has)
    };
    let (own, shared): (Vec<&Entry>, Vec<&Entry>) =
        mcp.entries().iter().partition(|entry| !["servers", "timeout"].contains(&&*entry.key) || is_server(entry));
    let nested = shared.iter().filter(|entry| entry.key == "servers").flat_map(|entry| entry.value.entries());
    let nested = nested.filter(|entry| is_server(entry) && own.iter().all(|other| other.key != entry.key));
    let switched = |server: &Entry| {
        let mut server = server.clone();
        if let (Value::Bool(disabled), None) = (server.value.get("disabled"), server.value.entry("enabled")) {
            server.value.set(Entry::new("enabled", Value::Bool(!disabled), &server.place));
        }
        server
    };
    Value::Map(own.iter().copied().chain(nested).map(switched).collect())
}
