//! `sayso schema`, `sayso completions` and `sayso man`: files that describe sayso to other programs.

use std::io::Write;

use clap_mangen::Man;
use clap_mangen::roff::Roff;

use super::Outcome;
use crate::gate::Settings;

pub fn schema(out: &mut impl Write) -> anyhow::Result<Outcome> {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    crate::report::json::pretty(out, &generator.into_root_schema_for::<Settings>())?;
    Ok(Outcome::Clean)
}

pub fn completions(
    out: &mut impl Write,
    mut command: clap::Command,
    shell: clap_complete::Shell,
) -> anyhow::Result<Outcome> {
    clap_complete::generate(shell, &mut command, "sayso", out);
    Ok(Outcome::Clean)
}

/// One page, with a section for each subcommand.
pub fn man(out: &mut impl Write, command: clap::Command) -> anyhow::Result<Outcome> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    for subcommand in command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()) {
        let (page, mut text) = (Man::new(subcommand.clone()), Vec::new());
        page.render_synopsis_section(&mut text)?;
        page.render_description_section(&mut text)?;
        page.render_options_section(&mut text)?;
        Roff::new().control("SH", [subcommand.get_name().to_uppercase().as_str()]).to_writer(out)?;
        // Its own headings become the paragraphs of one section.
        String::from_utf8_lossy(&text)
            .lines()
            .try_for_each(|line| writeln!(out, "{}", if line.starts_with(".SH") { ".PP" } else { line }))?;
    }
    writeln!(out, ".SH \"EXIT STATUS\"\n{}", command.get_after_help().unwrap_or_default())?;
    Ok(Outcome::Clean)
}
