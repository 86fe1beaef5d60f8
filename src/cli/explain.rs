//! `sayso explain`

use std::io::Write;

use anyhow::Context;

use super::Outcome;
use crate::report::layout::{self, BOLD, CYAN};
use crate::rule::Rule;

#[derive(clap::Args)]
pub struct Args {
    /// A rule's id, such as phantom-file
    rule: Option<String>,
    /// Print the page of rules in the manual
    #[arg(long, hide = true, conflicts_with = "rule")]
    markdown: bool,
}

pub fn run(out: &mut impl Write, args: &Args) -> anyhow::Result<Outcome> {
    match &args.rule {
        Some(id) => {
            let rule = crate::gate::rules()
                .find(|rule| rule.id == id)
                .with_context(|| format!("there is no rule `{id}`; `sayso explain` lists them"))?;
            layout::entry(out, (&format!("{} ({}): ", rule.id, rule.severity.name()), BOLD), 2, rule.summary, "")?;
            for (label, text) in sections(rule) {
                writeln!(out, "\n{CYAN}{label}{CYAN:#}")?;
                layout::entry(out, ("", CYAN), 2, text, "")?;
            }
        }
        None if args.markdown => page(out)?,
        None => crate::gate::rules().try_for_each(|rule| layout::entry(out, (rule.id, BOLD), 22, rule.summary, ""))?,
    }
    Ok(Outcome::Clean)
}

fn sections(rule: &Rule) -> [(&'static str, &'static str); 3] {
    [("Raised when", rule.raised), ("Left alone", rule.spared), ("What to do", rule.advice)]
}

fn page(out: &mut impl Write) -> std::io::Result<()> {
    writeln!(out, "# Rules\n\n<!-- Generated: sayso explain --markdown > docs/rules.md -->\n")?;
    writeln!(
        out,
        "`sayso explain RULE` prints the same text. An error about a claim drops to a warning when the claim \
         is made good later.\n"
    )?;
    writeln!(out, "| Rule | Severity | Finds |\n| --- | --- | --- |")?;
    for rule in crate::gate::rules() {
        writeln!(out, "| [{0}](#{0}) | {1} | {2} |", rule.id, rule.severity.name(), rule.summary)?;
    }
    for rule in crate::gate::rules() {
        writeln!(out, "\n## {}\n", rule.id)?;
        sections(rule).iter().try_for_each(|(label, text)| writeln!(out, "- **{label}:** {text}"))?;
    }
    Ok(())
}
