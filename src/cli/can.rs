//! `sayso can`

use std::io::Write;
use std::path::Path;

use anyhow::bail;

use super::{Outcome, caution};
use crate::path;
use crate::permission::{Action, Answer, Config, Decision, Grant, Places, Policy, Reach, is_known_tool, permission_of};
use crate::report::layout::{self, CYAN, GREEN, RED, YELLOW};

use crate::secrets::masked;

const INDENT: usize = 13;

#[derive(clap::Args)]
pub struct Args {
    /// A Kilo agent, such as code or one in .kilo/agents
    agent: String,
    /// A tool, such as bash, write, read, webfetch or SERVER_TOOL
    tool: String,
    /// The command line, path, URL or name that it is called with
    #[arg(allow_hyphen_values = true)]
    argument: Option<String>,
    /// Also list every rule of the agent that bears on the tool, in order
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(out: &mut impl Write, args: &Args) -> anyhow::Result<Outcome> {
    let config = Config::load(Places::new(Path::new("."), Reach::Machine, None)?);
    let (policy, cwd) = (config.policy(), path::of(&config.places.directory));
    let decide = |policy: &Policy| policy.decide(&args.agent, &args.tool, args.argument.as_deref(), &cwd);
    let Some(decision) = decide(&policy) else {
        match config.faults().find(|(_, _, agent)| *agent == Some(&args.agent)) {
            Some((place, why, _)) => bail!("{place}: Kilo will not load {}: {why}", args.agent),
            None => bail!("there is no agent `{}` here, only {}", args.agent, policy.agents().join(", ")),
        }
    };
    super::lint::caution_about(&config, |_| true);
    if !is_known_tool(&args.tool) {
        caution(&format!("Kilo has no tool `{}`, unless a plugin adds it", args.tool));
    }
    write(out, args, &decision)?;

    let rules = policy.rules(&args.agent).unwrap_or_default();
    let bearing = rules.iter().filter(|rule| args.tool == "*" || rule.applies_to(permission_of(&args.tool)));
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
    Ok(Outcome::Clean)
}

fn write(out: &mut impl Write, args: &Args, decision: &Decision) -> std::io::Result<()> {
    let style = match decision.answer {
        Answer::Allow => GREEN,
        Answer::Ask => YELLOW,
        Answer::Deny | Answer::Hidden => RED,
    };
    let subject = match decision.answer {
        Answer::Hidden => format!("{} is not offered {} at all", args.agent, args.tool),
        _ if args.argument.is_none() => format!("{} for {}, where no narrower pattern matches", args.tool, args.agent),
        _ => format!("{} `{}` for {}", decision.permission, decision.text, args.agent),
    };
    layout::entry(out, (&format!("{} ", decision.answer.name()), style), 2, &masked(&subject), "")?;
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
