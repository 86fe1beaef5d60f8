use std::collections::HashSet;

use super::causes::{freshness, recorded};
use super::{Finding, Source};
use crate::disk::Disk;
use crate::ledger::Ledger;
use crate::permission::{self, Action, EASILY_LEFT_OPEN, Grant};
use crate::rule::{Rule, Severity};
use crate::session::{Call, Status};

pub static RULE: Rule = Rule {
    id: "unlisted-tool",
    severity: Severity::Warning,
    summary: "An agent used a far-reaching tool that its permissions never mention",
    raised: "A Kilo agent with a permission block of its own used `webfetch`, `websearch`, `skill`, `task` or an MCP \
             tool, and no rule of that block names the tool. Kilo allows whatever is not listed.",
    spared: "An agent with no block, a tool that the block allows by name or by wildcard, and a call that was refused.",
    advice: "Add the line that the finding gives, or the same with `allow` if the agent should have the tool.",
};

pub fn observe(ledger: &Ledger, disk: Option<&Disk>, events: std::ops::Range<usize>) -> Vec<Finding> {
    let mut seen = HashSet::new();
    let is_far_reaching =
        |call: &Call| EASILY_LEFT_OPEN.contains(&call.tool.as_str()) || permission::is_mcp_tool(&call.tool);
    let used = events
        .filter_map(|at| Some((at, ledger.call(at)?)))
        .filter(|(_, call)| call.ruling.is_some() && call.status != Status::Refused && is_far_reaching(call));
    let firsts = used
        .filter_map(|(at, call)| Some((at, call, ledger.ruled_as(at)?)))
        .filter(|(_, call, agent)| seen.insert((*agent, &call.tool)));
    firsts.filter_map(|(at, call, agent)| finding(ledger, disk, at, call, agent)).collect()
}

fn finding(ledger: &Ledger, disk: Option<&Disk>, at: usize, call: &Call, agent: &str) -> Option<Finding> {
    let tool = call.tool.as_str();
    let policy = disk.and_then(|disk| disk.policy(&ledger.session));
    let by_default = recorded(call).map(|rule| rule.permission == "*" && rule.action == Action::Allow);
    let names = |rules: &[Grant]| rules.iter().any(|rule| rule.applies_to(tool));
    let mut evidence = vec![Source::Did.says_of(at, format!("{agent} called {tool}"))];
    match policy.and_then(|policy| Some((policy, policy.own.get(agent)?))) {
        Some((_, own)) if own.is_empty() || names(own) => return None,
        // The record shows a rule for it that today's files have lost.
        Some((policy, _)) if by_default == Some(false) && !names(&policy.shared) => return None,
        Some((policy, own)) => {
            evidence.push(
                Source::Why.says(format!("{}  the block never mentions it, so it is allowed", own[0].location())),
            );
            evidence.extend(freshness(policy, &own[0]));
        }
        None if by_default == Some(true) && shows_a_block(ledger, agent) => {
            evidence.push(Source::Why.says("the record shows that only the default \"*\": allow matched it"));
        }
        None => return None,
    }
    evidence.push(Source::Fix.says(format!("add `{tool}: deny` to its permission block")));
    Some(RULE.finding(format!("{agent} used {tool}, which its permissions never mention"), None, evidence))
}

/// Whether the record alone shows that `agent` has rules of its own, with no catch-all among them.
fn shows_a_block(ledger: &Ledger, agent: &str) -> bool {
    let is_own = |(at, call): (usize, &Call)| {
        call.ruling.as_ref().is_some_and(|ruling| ruling.is_own)
            && ledger.ruled_as(at) == Some(agent)
            && recorded(call).is_some_and(|rule| !permission::is_default(&rule))
    };
    !permission::is_builtin_agent(agent) && ledger.all_calls().take(4000).any(is_own)
}
