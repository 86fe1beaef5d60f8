//! All that decisions need from the configuration, with none of its text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Grant;
use super::builtin::{self, Layers};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    /// The folder that file patterns start from.
    pub root: String,
    pub home: Option<String>,
    /// The folders outside it that need no approval.
    pub open: Vec<String>,
    /// The MCP servers, as their tools' names spell them.
    pub servers: Vec<String>,
    /// The rules that every agent gets.
    pub shared: Vec<Grant>,
    /// Each configured agent's own rules.
    pub own: BTreeMap<String, Vec<Grant>>,
    pub disabled: Vec<String>,
    /// The files that have changed since the run.
    pub newer: Vec<String>,
}

impl Policy {
    pub fn agents(&self) -> Vec<&str> {
        let builtin = builtin::agents().filter(|name| !self.own.contains_key(*name) && self.has(name));
        self.own.keys().map(String::as_str).chain(builtin.collect::<Vec<_>>()).collect()
    }

    fn has(&self, agent: &str) -> bool {
        (self.own.contains_key(agent) || builtin::is_agent(agent)) && !self.disabled.iter().any(|name| name == agent)
    }

    /// Every rule of `agent` in order, if there is such an agent.
    pub fn rules(&self, agent: &str) -> Option<Vec<Grant>> {
        let agent = if agent == "build" { "code" } else { agent };
        let own = self.own.get(agent).map_or(&[][..], Vec::as_slice);
        let layers = Layers { open: &self.open, servers: &self.servers, shared: &self.shared, own };
        let mut rules = self.has(agent).then(|| builtin::rules(agent, &layers))?;
        for rule in &mut rules {
            let tilde = rule.pattern.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
            if let (Some(rest), Some(home)) = (tilde.or(rule.pattern.strip_prefix("$HOME")), &self.home) {
                rule.pattern = format!("{home}{rest}");
            }
        }
        Some(rules)
    }
}
