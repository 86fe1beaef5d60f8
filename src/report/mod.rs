//! A renderer for each output format.

pub mod json;
pub mod layout;
pub mod text;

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
    pub fn count(&self, severity: Severity) -> usize {
        self.audits.iter().flat_map(|audit| &audit.findings).filter(|finding| finding.severity == severity).count()
    }
}
