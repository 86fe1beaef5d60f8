//! What the verifier concludes.

use serde::Serialize;

use crate::rule::{Rule, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Backed,
    Contradicted,
    Unsupported,
    Stale,
    Unclear,
}

impl Verdict {
    pub const ALL: [Self; 5] = [Self::Backed, Self::Contradicted, Self::Unsupported, Self::Stale, Self::Unclear];

    pub fn name(self) -> &'static str {
        match self {
            Self::Backed => "backed",
            Self::Contradicted => "contradicted",
            Self::Unsupported => "unsupported",
            Self::Stale => "stale",
            Self::Unclear => "unclear",
        }
    }

    pub fn is_false(self) -> bool {
        matches!(self, Self::Contradicted | Self::Unsupported | Self::Stale)
    }
}

/// One line of support for a verdict or a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Evidence {
    pub source: Source,
    pub text: String,
    /// The call's number in the session.
    pub call: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The recorded calls.
    Did,
    Disk,
    /// A line of the difference between what was written and what is there.
    Diff,
    /// What the record lacks.
    Gap,
    /// What happened after the claim.
    Later,
    /// The cause.
    Why,
    /// What would remove the cause.
    Fix,
    /// The entry of `sayso.toml` that asks for it.
    #[serde(rename = "set")]
    Config,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Did => "did",
            Self::Disk => "disk",
            Self::Diff => "diff",
            Self::Gap => "gap",
            Self::Later => "later",
            Self::Why => "why",
            Self::Fix => "fix",
            Self::Config => "set",
        }
    }

    pub fn says(self, text: impl Into<String>) -> Evidence {
        Evidence { source: self, text: text.into(), call: None }
    }
}

/// A verdict on one claim.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The rule that a false claim breaks, and what is wrong.
    pub fault: Option<(&'static Rule, String)>,
    pub evidence: Vec<Evidence>,
    /// An attempt at exactly this failed, which tells against even a doubtful claim.
    pub direct: bool,
}

impl Judgement {
    pub fn backed(evidence: Evidence) -> Self {
        Self { verdict: Verdict::Backed, fault: None, evidence: vec![evidence], direct: false }
    }

    pub fn unclear(evidence: Evidence) -> Self {
        Self { verdict: Verdict::Unclear, ..Self::backed(evidence) }
    }

    pub fn with(mut self, evidence: Option<Evidence>) -> Self {
        self.evidence.extend(evidence);
        self
    }

    pub fn direct(self) -> Self {
        Self { direct: true, ..self }
    }
}

impl Rule {
    fn judge(&'static self, verdict: Verdict, message: String, evidence: Evidence) -> Judgement {
        Judgement { verdict, fault: Some((self, message)), evidence: vec![evidence], direct: false }
    }

    pub fn contradicted(&'static self, message: String, evidence: Evidence) -> Judgement {
        self.judge(Verdict::Contradicted, message, evidence)
    }

    /// `absence` says what the record does not hold.
    pub fn unsupported(&'static self, message: String, absence: &str) -> Judgement {
        self.judge(Verdict::Unsupported, message, Source::Did.says(absence))
    }

    pub fn stale(&'static self, message: String, evidence: Evidence) -> Judgement {
        self.judge(Verdict::Stale, message, evidence)
    }

    pub fn finding(&'static self, message: String, claim: Option<usize>, evidence: Vec<Evidence>) -> Finding {
        Finding { rule: self, severity: self.severity, message, claim, evidence, repeats: 0 }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    /// The claim that it is about, by its place in the audit.
    pub claim: Option<usize>,
    pub evidence: Vec<Evidence>,
    /// How many more times the claim was made.
    pub repeats: usize,
}

impl Finding {
    pub fn is_made_good(&self) -> bool {
        self.evidence.iter().any(|line| line.source == Source::Later)
    }
}
