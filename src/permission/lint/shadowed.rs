use super::Diagnostic;
use crate::permission::grant::{Written, flatten};
use crate::permission::syntax::Value;
use crate::permission::{Action, Config};
use crate::rule::{Rule, Severity};

pub static RULE: Rule = Rule {
    id: "shadowed-rule",
    severity: Severity::Error,
    summary: "A later rule in the same block always beats this one",
    raised: "The last matching rule wins, and a later rule with another action matches everything that this one does. \
             A final `\"*\": deny` also hides the tool, and the error that the agent then gets does not mention \
             permissions.",
    spared: "Rules that only overlap, a later rule with the same action, and one file overriding another.",
    advice: "Put the wider rule first. `sayso lint --fix` does so.",
};

pub fn check(block: &Value) -> Vec<Diagnostic> {
    let rules = flatten(block);
    let report = |(beaten, winner): (&Written, &Written)| {
        let is_last = rules.iter().rfind(|rule| rule.grant.applies_to(&beaten.grant.permission));
        let hides = winner.grant.pattern == "*"
            && winner.grant.action == Action::Deny
            && is_last.is_some_and(|last| last.grant == winner.grant);
        let label = if hides { format!(", and hides {}", beaten.grant.permission) } else { String::new() };
        let help = format!("the last match wins, so move {} above it, or run `sayso lint --fix`", winner.grant);
        diagnostic(beaten, help).also(winner.place.clone(), format!("this comes later{label}"))
    };
    pairs(&rules).map(report).collect()
}

/// Rules that are in the right order in their file, and in the wrong one once files are merged.
pub fn by_merging(config: &Config) -> Vec<Diagnostic> {
    let blocks = config.agents().map(|agent| flatten(agent.value.get("permission"))).chain([config.shared()]);
    let mut found = Vec::new();
    for rules in blocks {
        let is_swapped = |(beaten, winner): &(&Written, &Written)| {
            beaten.place.shares_file(&winner.place)
                && winner.place.span.start < beaten.place.span.start
                && beaten.grant.pattern.parse::<u32>().is_err()
                && !beaten.place.source.name.ends_with(".kilocodeignore")
        };
        found.extend(pairs(&rules).filter(is_swapped).map(|(beaten, winner)| {
            let help =
                "a key keeps the position that an earlier file gave it: remove it there, or spell it differently here";
            diagnostic(beaten, help.to_owned())
                .also(winner.place.clone(), "once the files are merged, this comes later")
        }));
    }
    found
}

fn diagnostic(beaten: &Written, help: String) -> Diagnostic {
    let under = if beaten.grant.bare { String::new() } else { format!(" under {}", beaten.grant.permission) };
    RULE.at(beaten.place.clone(), format!("{}{under} never applies", beaten.grant), help)
}

/// Each rule that never wins, with the last rule that covers it.
pub fn pairs(rules: &[Written]) -> impl Iterator<Item = (&Written, &Written)> {
    rules.iter().enumerate().filter_map(|(place, rule)| {
        let winner = rules[place + 1..].iter().rfind(|later| later.grant.covers(&rule.grant))?;
        (winner.grant.action != rule.grant.action).then_some((rule, winner))
    })
}
