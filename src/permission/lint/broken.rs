use super::Diagnostic;
use crate::permission::config::{File, Kind};
use crate::permission::respelt;
use crate::rule::{Rule, Severity};

pub static AGENT: Rule = Rule {
    id: "broken-agent",
    severity: Severity::Error,
    summary: "Kilo will not load an agent as it is written",
    raised: "A value is wrong, such as `color: blue` or a `tools` list, and Kilo drops the agent. Or the frontmatter \
             is not YAML, and Kilo drops the agent or loads it with no settings, so that none of its permissions hold.",
    spared: "A colon inside a description, which Kilo mends, and an agent with no frontmatter.",
    advice: "Correct the line. A pattern that starts with `*`, and a colour that starts with `#`, need quotes.",
};

pub static CONFIG: Rule = Rule {
    id: "broken-config",
    severity: Severity::Error,
    summary: "Kilo will skip a configuration file",
    raised: "The file cannot be read or parsed, or has a wrong value under `permission`, `tools` or `agent`. \
             Or it has `permissions`, or takes a template or a prompt from a `{file:…}` that does not exist.",
    spared: "Comments and trailing commas. Settings that do not bear on agents are not checked.",
    advice: "Correct the line. Until then, none of the file's settings apply.",
};

pub fn check(file: &File) -> Option<Diagnostic> {
    let fault = file.fault.as_ref()?;
    let (rule, what, help) = match file.kind {
        Kind::Agent if file.settings.entries().is_empty() => {
            (&AGENT, "this agent's frontmatter cannot be read", "until it can, none of its permissions hold")
        }
        Kind::Agent => (&AGENT, "Kilo will not load this agent", ""),
        _ => (&CONFIG, "Kilo will skip this file", ""),
    };
    Some(rule.at(fault.place.clone(), format!("{what}: {}", fault.why), help))
}

pub fn under_agents(file: &File) -> impl Iterator<Item = Diagnostic> {
    let agents = file.settings.get("agents").entries().iter().filter(|_| file.kind == Kind::Config);
    let faults = agents.filter_map(|agent| respelt::agent(agent).err());
    faults.map(|fault| AGENT.at(fault.place, format!("Kilo will not load this agent: {}", fault.why), ""))
}
