//! A renderer for each output format.

pub mod json;
pub mod layout;
pub mod lint;
pub mod text;

use crate::permission::lint::Diagnostic;
use crate::trace::TraceError;
use crate::verify::{Audit, Severity};

/// Everything that one command found.
pub struct Report {
    pub audits: Vec<Audit>,
    pub errors: Vec<TraceError>,
    /// Files in folders that are not traces.
    pub skipped_files: usize,
}

impl Report {
    pub fn severities(&self) -> impl Iterator<Item = Severity> {
        self.audits.iter().flat_map(|audit| &audit.findings).map(|finding| finding.severity)
    }
}

pub struct LintReport {
    pub diagnostics: Vec<Diagnostic>,
    /// How many of the project's files were checked.
    pub files: usize,
}
