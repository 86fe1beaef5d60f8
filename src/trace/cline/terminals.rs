//! What commands printed after their calls had returned. The editor adds it to the state that ends each message.

use crate::session::{Call, Exit, Shell, Status};
use crate::text::between;

/// What follows a terminal's output: the next terminal, or the next part of the state.
const ENDS: &[&str] = &["\n## Terminal ", "\n## Original command: ", "\n\n# ", "\n</environment_details>"];

/// A call for each terminal that has new output in `state`.
pub fn news(state: &str) -> Vec<Call> {
    let pieces: Vec<&str> = state.split("\n### New Output\n").collect();
    let call = |pair: &[&str]| {
        let (heading, text) = (pair[0].rsplit("\n## ").next()?, pair[1]);
        let text = ENDS.iter().fold(text, |text, end| text.split(end).next().unwrap_or(text));
        let running = heading.split_once("Original command: `").and_then(|(_, rest)| rest.strip_suffix('`'));
        // No exit code is given for a command that has ended.
        let (command, exit, output) = match (text.strip_prefix("Command: `"), running) {
            (Some(rest), _) => rest.split_once("`\n").map(|(command, output)| (command, Exit::Unknown, output))?,
            (None, Some(command)) => (command, Exit::Running, text),
            (None, None) => (heading, Exit::Unknown, text),
        };
        let cwd = between(heading, "Working Directory: `", "`").unwrap_or_default().to_owned();
        let action = Shell::resumed(command.to_owned(), exit);
        Some(Call { cwd, ..Call::new("terminal", action, Status::Done, output.trim().to_owned()) })
    };
    pieces.windows(2).filter_map(call).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_output_goes_with_its_own_command(
            terminals in prop::collection::vec(("[a-z]{1,5}( [a-z]{1,5})?", "([a-z]{1,5}\n# )?[a-z]{0,3}", 0..4), 0..4),
        ) {
            let shown = |(command, output, layout): &(String, String, i32)| match layout {
                0 => format!("\n## Terminal 1 (Active)\n### Original command: `{command}`"),
                1 => format!("\n## Terminal 1 (Active)\n### Original command: `{command}`\n### New Output\n{output}."),
                2 => format!("\n## Terminal 2 (Inactive)\n### New Output\nCommand: `{command}`\n{output}."),
                _ => format!("\n## Original command: `{command}`\n### New Output\n{output}."),
            };
            let state = format!("# Terminals{}\n\n# Current Time", terminals.iter().map(shown).collect::<String>());
            let pair = |call: Call| (call.shell().unwrap().command.clone(), call.output);
            let read: Vec<_> = news(&state).into_iter().map(pair).collect();
            let with_news = terminals.into_iter().filter(|(.., layout)| *layout > 0);
            prop_assert_eq!(read, with_news.map(|(command, output, _)| (command, output + ".")).collect::<Vec<_>>());
        }
    }
}
