//! The JSON that `kilo export` prints.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::messages::Messages;
use crate::trace::json::{self, Fields};
use crate::trace::{Agent, Cause, Session};

/// Messages are parsed one at a time, so that a large export is never held twice.
#[derive(Deserialize)]
struct Export<'a> {
    #[serde(borrow)]
    info: &'a RawValue,
    #[serde(borrow)]
    messages: Vec<&'a RawValue>,
}

/// Reads every export in `text`: appending one to another is a common way to save a family.
pub fn read(text: &str) -> Result<Vec<Session>, Cause> {
    let mut sessions = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        let mut exports = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Export>();
        let Some(export) = exports.next() else { break };
        sessions.push(session(&export?)?);
        rest = &rest[start + exports.byte_offset()..];
    }
    Ok(sessions)
}

fn session(export: &Export) -> Result<Session, Cause> {
    let info: Value = json::parse(export.info.get())?;
    let mut messages = Messages::new("export", &info);
    // Kilo's version numbers start at 7, and OpenCode's are far below.
    let major = info.text("version").split('.').next().and_then(|major| major.parse::<u32>().ok());
    messages.session.agent = major.map(|major| if major >= 7 { Agent::Kilo } else { Agent::OpenCode });
    for raw in &export.messages {
        let mut message: Value = json::parse(raw.get())?;
        if !message["parts"].is_array() || !message["info"]["role"].is_string() {
            return Err(Cause::Malformed("a message lacks its role or its parts".to_owned()));
        }
        let parts = message.take_list("parts");
        messages.add(&message["info"], parts);
    }
    messages.finish()
}
