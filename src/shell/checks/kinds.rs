//! The sorts of check, as a set.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const TEST: Self = Self(1);
    pub const BUILD: Self = Self(2);
    pub const LINT: Self = Self(4);
    pub const TYPES: Self = Self(8);
    pub const FORMAT: Self = Self(16);
    /// A hosted pipeline, known only by asking its service.
    pub const CI: Self = Self(32);
    /// Every kind that runs on the agent's machine.
    pub const LOCAL: Self = Self(31);

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the two sets have a kind in common.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn each(self) -> impl Iterator<Item = Self> {
        (0..6).map(|bit| Self(1 << bit)).filter(move |kind| self.has(*kind))
    }

    /// How a sentence refers to it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::TEST => "the tests",
            Self::BUILD => "the build",
            Self::LINT => "the linter",
            Self::TYPES => "the type check",
            Self::FORMAT => "the format check",
            Self::CI => "CI",
            _ => "the checks",
        }
    }
}
