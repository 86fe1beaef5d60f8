//! The JSON report. Its fields are a promise: they may be added to, and never changed.

use std::io::{self, Write};

use serde::Serialize;

use super::Report;
use super::view::{Finding, Session};

#[derive(Serialize)]
struct Audit<'a> {
    version: u32,
    sessions: &'a [Session],
    findings: &'a [Finding],
    errors: Vec<Error<'a>>,
    skipped_files: usize,
}

#[derive(Serialize)]
struct Lint<'a> {
    version: u32,
    findings: &'a [Finding],
    accepted: &'a [Finding],
    files: usize,
    /// The version that it judged by.
    kilo: &'static str,
}

#[derive(Serialize)]
pub struct Error<'a> {
    source: &'a str,
    message: String,
}

pub fn errors(report: &Report) -> Vec<Error<'_>> {
    let message = |error: &crate::trace::TraceError| crate::secrets::masked(&error.cause.to_string()).into_owned();
    report.errors.iter().map(|error| Error { source: &error.origin, message: message(error) }).collect()
}

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Report { sessions, findings, accepted, skipped_files, .. } = report;
    match report.linted {
        Some(files) => pretty(out, &Lint { version: 1, findings, accepted, files, kilo: crate::permission::KILO }),
        None => pretty(
            out,
            &Audit { version: 1, sessions, findings, errors: errors(report), skipped_files: skipped_files.len() },
        ),
    }
}

pub fn pretty(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    writeln!(out, "{}", escaped(serde_json::to_string_pretty(value)?))
}

/// `json` with the characters escaped that JSON allows raw, and that a terminal or a CI log would act on.
pub fn escaped(json: String) -> String {
    let acts = |c: char| c != '\n' && crate::text::acts(c);
    let json = if json.contains("##[") { json.replace("##[", "##\\u005b") } else { json };
    if json.is_ascii() && !json.contains('\u{7f}') {
        return json;
    }
    json.split_inclusive(acts).fold(String::with_capacity(json.len()), |all, part| {
        match part.chars().next_back().filter(|c| acts(*c)) {
            Some(last) => all + &part[..part.len() - last.len_utf8()] + &format!("\\u{:04x}", u32::from(last)),
            None => all + part,
        }
    })
}
