//! A finding, and the evidence that it rests on.

use serde::Serialize;

use crate::claims::Claim;
use crate::decide::Decision;
use crate::link::{Fact, Link};
use crate::rule::{Rule, Severity};

/// A claim, with all that was concluded about it.
#[derive(Clone, Debug)]
pub struct Judged {
    pub claim: Claim,
    pub decision: Decision,
    /// The rule that a false claim breaks, and what is wrong.
    pub fault: Option<(&'static Rule, String)>,
    pub evidence: Vec<Evidence>,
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
    /// The call that refutes its claim, or the turn that lacks the work. It tells apart findings with one message.
    pub occasion: Option<usize>,
    /// The closing reply that should have told of it.
    pub left_out_of: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Evidence {
    Link(Link),
    /// What made a false claim good after it was made.
    Later(Link),
    /// What a rule has to add, about the event `at` if about any.
    Remark {
        source: Source,
        text: String,
        at: Option<usize>,
    },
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
        ["did", "disk", "diff", "gap", "later", "why", "fix", "set"][self as usize]
    }

    pub fn says(self, text: impl Into<String>) -> Evidence {
        Evidence::Remark { source: self, text: text.into(), at: None }
    }

    pub fn says_of(self, at: usize, text: impl Into<String>) -> Evidence {
        Evidence::Remark { source: self, text: text.into(), at: Some(at) }
    }
}

impl Evidence {
    pub fn of(fact: impl Into<Fact>) -> Self {
        Self::Link(Link::beside(fact))
    }

    /// The event, if this is something that the agent did.
    pub fn deed(&self) -> Option<usize> {
        match self {
            Self::Link(link) if !matches!(link.fact, Fact::Spot { .. }) => link.fact.at(),
            Self::Remark { source: Source::Did, at, .. } => *at,
            _ => None,
        }
    }
}

impl Rule {
    pub fn finding(&'static self, message: String, claim: Option<usize>, evidence: Vec<Evidence>) -> Finding {
        Finding {
            rule: self,
            severity: self.severity,
            message,
            claim,
            evidence,
            repeats: 0,
            occasion: None,
            left_out_of: None,
        }
    }
}

impl Finding {
    pub fn is_made_good(&self) -> bool {
        self.evidence.iter().any(|line| matches!(line, Evidence::Later(_)))
    }
}
