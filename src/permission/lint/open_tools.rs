use super::Diagnostic;
use crate::permission::syntax::Entry;
use crate::permission::{Action, Answer, Config, EASILY_LEFT_OPEN, Policy};
use crate::rule::{Rule, Severity};
use crate::text::listed;

pub static RULE: Rule = Rule {
    id: "open-tools",
    severity: Severity::Warning,
    summary: "An agent that restricts some tools leaves the far-reaching ones open",
    raised: "Its block denies or asks for something, and never mentions `webfetch`, `websearch`, `skill`, `task` or a \
             configured MCP server. A tool that no rule names is allowed.",
    spared: "An agent that restricts nothing, a tool that its block allows on purpose, and one that the configuration \
             restricts for everyone.",
    advice: "Add the lines that the finding gives, with `allow` for any tool that the agent should have.",
};

pub fn check(config: &Config, policy: &Policy) -> Vec<Diagnostic> {
    let report = |agent: &Entry| {
        let own = policy.own.get(&agent.key).filter(|own| own.iter().any(|rule| rule.action != Action::Allow))?;
        let servers = policy.servers.iter().map(|server| format!("{server}_*"));
        let is_open = |tool: &String| {
            let prefix = tool.strip_suffix('*');
            !own.iter()
                .any(|rule| rule.applies_to(tool) || prefix.is_some_and(|prefix| rule.permission.starts_with(prefix)))
                && policy.decide(&agent.key, tool, None, "").is_some_and(|decision| decision.answer == Answer::Allow)
        };
        let open: Vec<String> =
            EASILY_LEFT_OPEN.iter().map(|tool| (*tool).to_owned()).chain(servers).filter(is_open).collect();
        let lines: String = open.iter().map(|tool| format!("\n{tool}: deny")).collect();
        // A converted mode has no block to add lines to, and has a finding of its own.
        let is_block = |block: &&Entry| !block.place.source.name.ends_with(".kilocodemodes");
        let place = agent.value.entry("permission").filter(is_block).filter(|_| !open.is_empty())?.head();
        Some(RULE.at(
            place,
            format!("{} may still use {}", agent.key, listed(&open)),
            format!("to close them, add{lines}"),
        ))
    };
    config.agents().filter_map(report).collect()
}
