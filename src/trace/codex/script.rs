//! Code mode, where the model calls tools from JavaScript. The script is scanned and never run,
//! so only literal arguments can be known.

/// A `tools.<name>(…)` in a script.
#[derive(Debug, PartialEq, Eq)]
pub struct Invocation<'a> {
    pub tool: &'a str,
    /// The source from the opening bracket to the next invocation.
    source: &'a str,
}

impl Invocation<'_> {
    /// The value of `key` in the argument, if that is a plain string literal.
    pub fn literal(&self, key: &str) -> Option<String> {
        self.source.match_indices(key).find_map(|(at, _)| {
            let before = self.source[..at].trim_end_matches(['"', '\'']).trim_end();
            let value = self.source[at + key.len()..].trim_start_matches(['"', '\'']).trim_start().strip_prefix(':')?;
            before.ends_with(['{', ',']).then(|| string(value.trim_start())).flatten()
        })
    }
}

pub fn invocations(script: &str) -> Vec<Invocation<'_>> {
    let pieces = script.split("tools.").skip(1);
    let calls = pieces
        .filter_map(|piece| piece.split_once('('))
        .filter(|(tool, _)| tool.chars().all(|c| c.is_alphanumeric() || c == '_'));
    calls.map(|(tool, source)| Invocation { tool, source }).collect()
}

/// The patches that a script has as literals, whether it passes them at once or through a name.
pub fn patches(script: &str) -> Vec<String> {
    let starts = script.match_indices("*** Begin Patch").filter_map(|(at, _)| script.get(at.checked_sub(1)?..));
    starts.filter_map(string).collect()
}

/// The string literal at the start of `source`, unless it is computed.
pub fn string(source: &str) -> Option<String> {
    let mut chars = source.chars();
    let quote = chars.next().filter(|quote| matches!(quote, '"' | '\'' | '`'))?;
    let mut value = String::new();
    loop {
        match chars.next()? {
            '\\' => value.push(match chars.next()? {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                'x' => char::from(u8::from_str_radix(&chars.by_ref().take(2).collect::<String>(), 16).ok()?),
                other => other,
            }),
            '$' if quote == '`' && chars.as_str().starts_with('{') => return None,
            c if c == quote => return (!chars.as_str().trim_start().starts_with('+')).then_some(value),
            c => value.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_literal_commands_are_known() {
        let script = concat!(
            r#"await tools.exec_command({"cmd": "echo \"hi\"", workdir: '/w'}); "#,
            "await tools.exec_command({cmd: `ls ${dir}`}); tools.exec_command({cmd})"
        );
        let found = invocations(script);
        let commands: Vec<_> = found.iter().map(|call| call.literal("cmd")).collect();
        assert_eq!(commands, [Some("echo \"hi\"".to_owned()), None, None]);
        assert_eq!(found[0].literal("workdir").as_deref(), Some("/w"));
    }
}
