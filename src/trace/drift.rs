//! Notices when an agent has moved on from what its reader knows.

use std::sync::LazyLock;

use regex::Regex;

use super::Cause;
use crate::session::{Action, Agent, Gap, Session, Status, Voice, What};

/// The newest release of each agent whose records have been tried. Gemini CLI's and Pi's name none.
const TRIED: &[(Agent, &str)] = &[
    (Agent::Kilo, "7.7.9"),
    (Agent::OpenCode, "2.2.5"),
    (Agent::Claude, "2.1.358"),
    (Agent::Codex, "0.177.3"),
    (Agent::Cline, "3.0.76"),
    (Agent::Copilot, "1.0.102"),
    (Agent::Qwen, "0.24.4"),
];

/// What is newer about the record of `session` than any that has been tried, in words.
pub fn untried(session: &Session) -> Option<String> {
    let release = || {
        let (agent, tried) = TRIED.iter().find(|(agent, _)| session.agent == Some(*agent))?;
        newer(&agent.to_string(), session.version.as_deref()?, tried)
    };
    session.untried.clone().or_else(release)
}

/// Words for `version` of `what`, if it is newer than `known`. Only its numbers are repeated, since it comes from a
/// trace.
pub fn newer(what: &str, version: &str, known: &str) -> Option<String> {
    let numbers = |version: &str| -> Vec<u32> {
        version.split(['.', '-', '+']).take(3).map_while(|part| part.parse().ok()).collect()
    };
    let shown = numbers(version).iter().map(u32::to_string).collect::<Vec<_>>().join(".");
    (numbers(version) > numbers(known)).then(|| format!("{what} {shown} is newer than the {known} that sayso knows"))
}

/// Whether `json` has a key by which agents join a call to its result. Inside a string its quotes would be escaped.
pub fn shows_calls(json: &str) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(tool_?[cC]all_?[iI]d|tool_?[uU]se_?[iI]d|call(_id|Id|ID)|functionResponse)": ?["{]"#).unwrap()
    });
    KEY.is_match(json)
}

/// Refuses a record whose replies were read and whose calls were not, since every true claim in it would be accused.
/// `shows_calls` is what its text says.
pub fn check(sessions: &[Session], shows_calls: bool) -> Result<(), Cause> {
    let has_skipped = sessions.iter().any(|session| session.skipped > 0);
    let (mut has_replies, mut has_calls) = (false, shows_calls);
    for event in sessions.iter().flat_map(|session| &session.events) {
        match &event.what {
            What::Reply { voice: Voice::Reply, .. } => has_replies = true,
            What::Call(call) if has_skipped && matches!(call.action, Action::Opaque(_)) => {
                has_calls |= call.status == Status::Unknown
            }
            // A gap says already that calls are missing.
            What::Call(_) | What::Gap(Gap::Parent | Gap::Damage { .. }) => return Ok(()),
            _ => {}
        }
    }
    if has_replies && has_calls { Err(Cause::UnreadCalls) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    const CALL_KEYS: &[&str] = &["tool_use_id", "tool_call_id", "toolCallId", "call_id", "callID", "functionResponse"];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn versions_compare_by_number(a in any::<[u8; 3]>(), b in any::<[u8; 3]>(), end in "(-[a-z<]{1,5})?") {
            let text = |[x, y, z]: [u8; 3]| format!("{x}.{y}.{z}");
            let words = newer("It", &format!("{}{end}", text(a)), &text(b));
            let expected = format!("It {} is newer than the {} that sayso knows", text(a), text(b));
            prop_assert_eq!(words, (a > b).then_some(expected));
        }

        #[test]
        fn a_call_shows_in_the_text_just_where_it_does_when_parsed(
            key in prop::sample::select([CALL_KEYS, &["id", "recall_id", "call_ids"]].concat()),
            value in prop_oneof![Just(json!(null)), Just(json!({})), "\\PC{0,8}".prop_map(Value::from)],
        ) {
            let record = json!({"parts": [{key: value}]});
            let has_call = CALL_KEYS.iter().any(|key| !record["parts"][0][key].is_null());
            for text in [format!("{record}"), format!("{record:#}")] {
                prop_assert_eq!(shows_calls(&text), has_call);
                let quoted = json!({"text": text}).to_string();
                prop_assert!(!shows_calls(&quoted));
            }
        }
    }
}
