//! The JSON that `kilo export` prints. It is read a few messages at a time, so that a large export is
//! never held whole.

use std::io::BufRead;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;

use super::fields::MESSAGE;
use super::messages::Messages;
use super::second;
use crate::session::{Agent, Session};
use crate::trace::Cause;
use crate::trace::json::{self, Fields};
use crate::trace::window::Window;

/// How many messages are parsed while the ones before them are added.
const BATCH: usize = 64;

struct Message(Value);

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        MESSAGE.deserialize(deserializer).map(Self)
    }
}

/// Reads every export in the window: appending one to another is a common way to save a family.
pub fn read(mut window: Window<impl BufRead + Send>) -> Result<Vec<Session>, Cause> {
    let mut sessions = Vec::new();
    while window.skip_to('{')? {
        sessions.push(session(&mut window)?);
    }
    Ok(sessions)
}

fn session(window: &mut Window<impl BufRead + Send>) -> Result<Session, Cause> {
    let (mut messages, mut held, mut has_list) = (None, Vec::new(), false);
    window.each('{', '}', |window| {
        let key: String = window.value()?;
        window.expect(':')?;
        match key.as_str() {
            "info" => messages = Some(start(&json::parse(window.value::<Box<RawValue>>()?.get())?)),
            "messages" => {
                window.expect('[')?;
                let mut is_open = !window.eat(']')?;
                has_list = true;
                while is_open {
                    // A tool that reorders keys can put the messages before the session's own, and then they wait.
                    let (next, added) = rayon::join(
                        || batch(window),
                        || messages.as_mut().map_or(Ok(()), |messages| add(messages, std::mem::take(&mut held))),
                    );
                    let (next, has_more) = added.and(next)?;
                    held.extend(next);
                    is_open = has_more;
                }
            }
            _ => _ = window.value::<IgnoredAny>()?,
        }
        Ok(())
    })?;
    let mut messages =
        messages.filter(|_| has_list).ok_or_else(|| Cause::Malformed("it lacks `info` or `messages`".to_owned()))?;
    add(&mut messages, held)?;
    messages.finish()
}

/// The next messages of the list, and whether more follow.
fn batch(window: &mut Window<impl BufRead>) -> Result<(Vec<Value>, bool), Cause> {
    let mut batch = Vec::new();
    while batch.len() < BATCH {
        batch.push(match window.value() {
            Ok(Message(message)) => message,
            // It may be only half of a surrogate pair, which parsing the message's own text mends.
            Err(Cause::Malformed(_)) => json::parse_with(window.value::<Box<RawValue>>()?.get(), MESSAGE)?,
            Err(cause) => return Err(cause),
        });
        if window.eat(']')? {
            return Ok((batch, false));
        }
        window.expect(',')?;
    }
    Ok((batch, true))
}

fn start(info: &Value) -> Messages {
    let mut messages = Messages::new("export", info);
    // Kilo's version numbers start at 7, and OpenCode's are far below.
    let major = info.text("version").split('.').next().and_then(|major| major.parse::<u32>().ok());
    messages.session.agent = major.map(|major| if major >= 7 { Agent::Kilo } else { Agent::OpenCode });
    messages
}

fn add(messages: &mut Messages, batch: Vec<Value>) -> Result<(), Cause> {
    for mut message in batch {
        if message["type"].is_string() && message["info"].is_null() {
            let (info, parts) = second::message(message);
            messages.add(&info, parts);
            continue;
        }
        if !message["parts"].is_array() || !message["info"]["role"].is_string() {
            return Err(Cause::Malformed("a message lacks its role or its parts".to_owned()));
        }
        let parts = message.take_list("parts");
        messages.add(&message["info"], parts);
    }
    Ok(())
}
