//! All that one agent may do.

use super::builtin::{EDIT_ALIASES, PERMISSIONS};
use super::{Action, Answer, Grant, Policy};
use crate::wildcard;

/// A file of each sort that Kilo asks about whatever the rules allow.
const GUARDED: &[&str] = &[".env", "AGENTS.md", "kilo.json", ".kilo/*"];

/// Tools that get the same answers by the same rules.
pub struct Ability {
    pub tools: Vec<String>,
    /// What they get where no narrower pattern matches, and the rule that says so.
    pub answer: Answer,
    pub rule: Grant,
    /// The narrower rules that can change that, in order.
    pub exceptions: Vec<Grant>,
    /// Where Kilo asks although a rule allows it.
    pub guard: Option<&'static str>,
}

impl Policy {
    /// Every tool that Kilo has or that a rule names, and then `*` for any other. None if there is no such agent.
    pub fn abilities(&self, agent: &str) -> Option<Vec<Ability>> {
        let rules = self.rules(agent)?;
        let servers = self.servers.iter().map(|server| format!("{server}_*"));
        let is_other = |name: &&str| !name.contains(['*', '?']) && !EDIT_ALIASES.contains(name);
        let is_family =
            |name: &&str| name.ends_with("_*") && !PERMISSIONS.iter().any(|tool| wildcard::matches(name, tool));
        let named = rules.iter().map(|rule| &*rule.permission).filter(|name| is_other(name) || is_family(name));
        let tools = PERMISSIONS.iter().copied().chain(named).map(str::to_owned).chain(servers).chain(["*".to_owned()]);
        let mut all: Vec<Ability> = Vec::new();
        for tool in tools {
            if all.iter().any(|known| known.tools.contains(&tool)) {
                continue;
            }
            let ability = self.ability(agent, &rules, tool)?;
            let is_alike = |known: &&mut Ability| {
                (known.answer, known.rule.location(), &known.exceptions, known.guard)
                    == (ability.answer, ability.rule.location(), &ability.exceptions, ability.guard)
            };
            match all.iter_mut().find(is_alike) {
                Some(known) => known.tools.extend(ability.tools),
                None => all.push(ability),
            }
        }
        // What has patterns comes first, and what the agent is never offered last.
        all.sort_by_key(|ability| (ability.exceptions.is_empty() && ability.guard.is_none(), ability.answer));
        Some(all)
    }

    fn ability(&self, agent: &str, rules: &[Grant], tool: String) -> Option<Ability> {
        let decision = self.decide(agent, &tool, None, &self.root)?;
        let later = rules.iter().rposition(|rule| *rule == decision.rule).map_or(rules, |at| &rules[at + 1..]);
        let is_narrower = |rule: &&Grant| rule.applies_to(&decision.permission) && rule.pattern != "*";
        let later: Vec<&Grant> = later.iter().filter(is_narrower).collect();
        let holds = |(at, rule): &(usize, &&Grant)| !later[at + 1..].iter().any(|other| other.covers(rule));
        let holding = later.iter().enumerate().filter(holds).map(|(_, rule)| (*rule).clone());
        let exceptions: Vec<Grant> = holding.skip_while(|rule| rule.action == decision.rule.action).collect();
        let is_allowed = |rule: &&Grant| rule.action == Action::Allow;
        let examples = exceptions.iter().filter(is_allowed).map(|rule| &*rule.pattern);
        let examples: Vec<&str> = GUARDED.iter().copied().chain(examples).collect();
        let guard = examples.iter().find_map(|file| self.decide(agent, &tool, Some(file), &self.root)?.guard);
        Some(Ability { tools: vec![tool], answer: decision.answer, rule: decision.rule, exceptions, guard })
    }
}
