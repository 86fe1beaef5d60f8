use super::Diagnostic;
use crate::permission::builtin::OWN_TOOLS;
use crate::permission::syntax::Entry;
use crate::permission::{Action, Answer, Config, EASILY_LEFT_OPEN, Policy};
use crate::rule::{Rule, Severity};
use crate::text::listed;

pub static RULE: Rule = Rule {
    id: "open-tools",
    severity: Severity::Warning,
    summary: "An agent that restricts some tools leaves the far-reaching ones open",
    raised: "Its block denies or asks for something, and never mentions `webfetch`, `websearch`, `skill`, `task` or a \
             configured MCP server. A tool that no rule names is allowed. Kilo's own `board_*`, `cron_*`, \
             `schedule_wakeup`, `goal`, `goal_report` and `link_pr` are a note.",
    spared: "An agent that restricts nothing, a tool that its block allows on purpose, and one that the configuration \
             restricts for everyone.",
    advice: "Add the lines that the finding gives, with `allow` for any tool that the agent should have.",
};

pub fn check(config: &Config, policy: &Policy) -> Vec<Diagnostic> {
    let owned = |tools: &[&str]| tools.iter().map(|tool| (*tool).to_owned()).collect::<Vec<_>>();
    let servers = policy.servers.iter().map(|server| format!("{server}_*"));
    let far_reaching: Vec<String> = owned(EASILY_LEFT_OPEN).into_iter().chain(servers).collect();
    let report = |agent: &Entry| {
        let own = left_open(policy, agent, &owned(OWN_TOOLS));
        let note = own.map(|found| Diagnostic { severity: Severity::Note, ..found });
        left_open(policy, agent, &far_reaching).into_iter().chain(note)
    };
    config.agents().flat_map(report).collect()
}

fn left_open(policy: &Policy, agent: &Entry, tools: &[String]) -> Option<Diagnostic> {
    let own = policy.own.get(&agent.key).filter(|own| own.iter().any(|rule| rule.action != Action::Allow))?;
    let is_open = |tool: &String| {
        let prefix = tool.strip_suffix('*');
        !own.iter().any(|rule| rule.applies_to(tool) || prefix.is_some_and(|start| rule.permission.starts_with(start)))
            && policy.decide(&agent.key, tool, None, "").is_some_and(|decision| decision.answer == Answer::Allow)
    };
    // One line closes a family, and must not close a member that is allowed on purpose.
    let name = |tool: &String| {
        let is_whole = |family: &&str| tools.iter().filter(|other| other.starts_with(family)).all(is_open);
        let family = ["board_", "cron_"].into_iter().find(|family| tool.starts_with(family)).filter(is_whole);
        family.map_or(tool.clone(), |family| format!("{family}*"))
    };
    let mut open: Vec<String> = tools.iter().filter(|tool| is_open(tool)).map(name).collect();
    open.dedup();
    let lines: String = open.iter().map(|tool| format!("\n{tool}: deny")).collect();
    // A converted mode has no block to add lines to, and has a finding of its own.
    let is_block = |block: &&Entry| !block.place.source.name.ends_with(".kilocodemodes");
    let place = agent.value.entry("permission").filter(is_block).filter(|_| !open.is_empty())?.head();
    Some(RULE.at(place, format!("{} may still use {}", agent.key, listed(&open)), format!("to close them, add{lines}")))
}
