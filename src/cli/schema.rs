//! `sayso schema`

use std::io::Write;

use super::Outcome;
use crate::gate::Settings;

pub fn run(out: &mut impl Write) -> anyhow::Result<Outcome> {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    crate::report::json::pretty(out, &generator.into_root_schema_for::<Settings>())?;
    Ok(Outcome::Clean)
}
