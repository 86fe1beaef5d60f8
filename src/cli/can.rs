//! `sayso can`

use std::io::Write;
use std::path::Path;

use anyhow::bail;

use super::{Outcome, caution};
use crate::path;
use crate::permission::{
    Ability, Action, Answer, Config, Decision, Grant, KILO, Places, Policy, Reach, is_known_tool, permission_of,
};
use crate::report::layout::{self, CYAN, GREEN, RED, YELLOW};
use crate::secrets::masked;

const INDENT: usize = 13;

#[derive(clap::Args)]
pub struct Args {
    /// A Kilo agent, such as code or one in .kilo/agents
    agent: String,
    /// A tool, such as bash, write, read, webfetch or SERVER_TOOL [default: every tool]
    tool: Option<String>,
    /// The command line, path, URL or name that it is called with
    #[arg(allow_hyphen_values = true)]
    argument: Option<String>,
    /// Also list every rule of the agent that bears on the tool, in order
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(out: &mut impl Write, args: &Args) -> anyhow::Result<Outcome> {
    let config = Config::load(Places::new(Path::new("."), Reach::Machine, None)?);
    let policy = config.policy();
    if policy.rules(&args.agent).is_none() {
        match config.faults().find(|(_, _, agent)| *agent == Some(&args.agent)) {
            Some((place, why, _)) => bail!("{place}: Kilo will not load {}: {why}", args.agent),
            None => {
                super::lint::caution_about(&config, |_| true);
                bail!("there is no agent `{}` here, only {}", args.agent, policy.agents().join(", "))
            }
        }
    }
    super::lint::caution_about(&config, |_| true);
    match &args.tool {
        Some(tool) => one(out, args, tool, &config, policy)?,
        None => all(out, args, &policy)?,
    }
    Ok(Outcome::Clean)
}

fn all(out: &mut impl Write, args: &Args, policy: &Policy) -> std::io::Result<()> {
    let heading = format!("What {} may do in Kilo {KILO}. Under a tool, the last pattern that fits wins.", args.agent);
    layout::paragraph(out, &masked(&heading))?;
    for Ability { tools, answer, rule, exceptions, guard } in policy.abilities(&args.agent).unwrap_or_default() {
        let tools: Vec<&str> = tools.iter().map(|tool| if tool == "*" { "any other tool" } else { tool }).collect();
        layout::entry(out, (answer.name(), style(answer)), 7, &masked(&tools.join(", ")), &rule.location())?;
        exceptions
            .chunk_by(|a, b| (a.action, &a.origin) == (b.action, &b.origin))
            .try_for_each(|it| patterns(out, it))?;
        guard.into_iter().try_for_each(|guard| layout::entry(out, ("       but", CYAN), INDENT, guard, ""))?;
    }
    list(out, "  in order", policy.rules(&args.agent).filter(|_| args.verbose).iter().flatten())
}

/// Writes rules that share an action and a line.
fn patterns(out: &mut impl Write, rules: &[Grant]) -> std::io::Result<()> {
    // A pattern has spaces in it, and is not to be broken at them.
    let quoted = rules.iter().map(|rule| format!("{:?}", masked(&rule.pattern)).replace(' ', "\u{a0}"));
    let text = quoted.collect::<Vec<_>>().join(", ");
    let lines = textwrap::wrap(&text, layout::wrapping(layout::width() - INDENT));
    let answer = Answer::from(rules[0].action);
    for (place, line) in lines.iter().enumerate() {
        let label = if place == 0 { format!("{:7}{}", "", answer.name()) } else { String::new() };
        let aside = if place + 1 == lines.len() { rules[0].location() } else { String::new() };
        layout::entry(out, (&label, style(answer)), INDENT, &line.replace('\u{a0}', " "), &aside)?;
    }
    Ok(())
}

fn one(out: &mut impl Write, args: &Args, tool: &str, config: &Config, policy: Policy) -> std::io::Result<()> {
    let cwd = path::of(&config.places.directory);
    let decide = |policy: &Policy| policy.decide(&args.agent, tool, args.argument.as_deref(), &cwd);
    let Some(decision) = decide(&policy) else { return Ok(()) };
    if !is_known_tool(tool) {
        caution(&format!("Kilo has no tool `{tool}`, unless a plugin adds it"));
    }
    write(out, args, tool, &decision)?;

    let rules = policy.rules(&args.agent).unwrap_or_default();
    let bearing = rules.iter().filter(|rule| tool == "*" || rule.applies_to(permission_of(tool)));
    if args.verbose {
        list(out, "  in order", bearing)?;
    } else if args.argument.is_none() {
        let later = bearing.skip_while(|rule| **rule != decision.rule).skip(1);
        list(out, "  except", later.filter(|rule| rule.origin.is_some() && rule.action != decision.rule.action))?;
    }
    if let Some(line) =
        args.argument.as_deref().filter(|_| decision.permission == "bash" && decision.answer != Answer::Allow)
    {
        let near = policy.near_miss(&args.agent, line, &cwd);
        near.into_iter().try_for_each(|(spelling, rule)| {
            layout::entry(
                out,
                ("  near miss", CYAN),
                INDENT,
                &format!("`{}` is allowed by {}", masked(&spelling), rule.location()),
                "",
            )
        })?;
    }
    let from_root = Policy { root: "/".to_owned(), ..policy };
    let is_file = matches!(decision.permission.as_str(), "read" | "edit");
    if let Some(other) =
        decide(&from_root).filter(|other| is_file && !config.places.in_git && other.answer != decision.answer)
    {
        let note = format!(
            "that holds after `git init`. Outside git, Kilo matches paths from /, and gives {}",
            other.answer.name()
        );
        layout::entry(out, ("  note", CYAN), INDENT, &note, "")?;
    }
    Ok(())
}

fn style(answer: Answer) -> anstyle::Style {
    match answer {
        Answer::Allow => GREEN,
        Answer::Ask => YELLOW,
        Answer::Deny | Answer::Hidden => RED,
    }
}

fn write(out: &mut impl Write, args: &Args, tool: &str, decision: &Decision) -> std::io::Result<()> {
    let subject = match decision.answer {
        Answer::Hidden => format!("{} is not offered {tool} at all", args.agent),
        _ if args.argument.is_none() => format!("{tool} for {}, where no narrower pattern matches", args.agent),
        _ => format!("{} `{}` for {}", decision.permission, decision.text, args.agent),
    };
    layout::entry(out, (&format!("{} ", decision.answer.name()), style(decision.answer)), 2, &masked(&subject), "")?;
    list(out, "  rule", [&decision.rule].into_iter())?;
    decision.guard.into_iter().try_for_each(|guard| layout::entry(out, ("  but", CYAN), INDENT, guard, ""))?;
    let is_worth_showing =
        |rule: &&Grant| rule.origin.is_some() || rule.permission != "*" || rule.action != Action::Allow;
    list(out, "  overrides", decision.overridden.iter().filter(is_worth_showing))
}

fn list<'a>(out: &mut impl Write, label: &str, rules: impl Iterator<Item = &'a Grant>) -> std::io::Result<()> {
    for (place, rule) in rules.enumerate() {
        let under = if rule.bare { String::new() } else { format!("{} ", rule.permission) };
        let label = if place == 0 { label } else { "" };
        layout::entry(out, (label, CYAN), INDENT, &masked(&format!("{}  {under}{rule}", rule.location())), "")?;
    }
    Ok(())
}
