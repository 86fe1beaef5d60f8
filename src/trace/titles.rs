//! What to call a session or a call. None of it bears on a verdict.

use std::borrow::Cow;

use serde_json::Value;

use super::json::Fields;
use crate::session::{Action, Session};
use crate::text::{between, starts_with_any};

/// What a call was after, where its `action` does not say: a pattern, an address, or a subagent and its errand.
pub fn about(action: &Action, input: &Value) -> String {
    let first = |keys: &[&str]| keys.iter().find_map(|key| input.string(key));
    let pattern = || first(&["pattern", "regex", "query"]);
    let about = match action {
        Action::Search | Action::List => {
            let parts = [pattern(), first(&["path", "filePath", "dir_path"])];
            parts.into_iter().flatten().reduce(|pattern, folder| format!("{pattern} in {folder}"))
        }
        // A search of one file counts as a read.
        Action::Read(_) => pattern(),
        Action::Consult => first(&["url", "query", "skill", "name"]),
        Action::Delegate { .. } => {
            let parts = [first(&["subagent_type", "agent_type", "mode"]), first(&["description", "task_name"])];
            parts.into_iter().flatten().reduce(|agent, errand| format!("{agent}: {errand}"))
        }
        _ => None,
    };
    about.unwrap_or_default()
}

/// The session's own title, unless that is what Kilo and OpenCode put until a model has named it.
pub fn given(session: &Session) -> Option<&str> {
    let is_placeholder = |title: &str| starts_with_any(title, &["New session - ", "Child session - "]);
    session.title.as_deref().filter(|title| !title.trim().is_empty() && !is_placeholder(title))
}

/// The event of the prompt that best says what the session was for. A bare command such as `/clear` seldom does.
pub fn opening(session: &Session) -> Option<usize> {
    let prompts = session.events.iter().enumerate().filter(|(_, event)| event.actor == 0);
    let mut typed = prompts.filter_map(|(at, event)| Some((at, typed(event.prompt()?)))).filter(|it| !it.1.is_empty());
    let is_bare = |text: &str| text.starts_with('<') || text.starts_with('/') && !text.contains(' ');
    typed.clone().find(|(_, text)| !is_bare(text)).or_else(|| typed.next()).map(|(at, _)| at)
}

/// `prompt` as the user typed it. Claude Code records a slash command as several elements.
pub fn typed(prompt: &str) -> Cow<'_, str> {
    let prompt = prompt.trim();
    match between(prompt, "<command-name>", "</command-name>").filter(|_| prompt.starts_with("<command-")) {
        Some(name) => {
            let arguments = between(prompt, "<command-args>", "</command-args>").unwrap_or_default();
            Cow::Owned(format!("{name} {arguments}").trim_end().to_owned())
        }
        None => Cow::Borrowed(prompt),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::What;

    #[test]
    fn a_bare_command_opens_a_session_only_if_nothing_else_was_asked() {
        let command = |name, rest| format!("<command-name>{name}</command-name>\n<command-args>{rest}</command-args>");
        let mut session = Session::default();
        session.push(None, What::Prompt(command("/clear", "")));
        assert_eq!(opening(&session), Some(0));
        session.push(None, What::Prompt(command("/fix", "the cart")));
        assert_eq!((opening(&session), &*typed(&command("/fix", "the cart"))), (Some(1), "/fix the cart"));
    }
}
