//! Why a trace could not be audited.

/// A source that could not be read in full.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: {cause}")]
pub struct TraceError {
    pub origin: String,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("this is not a regular file")]
    NotAFile,
    #[error("this is not a session record in any format that sayso reads")]
    Unknown,
    #[error("this format is not written a line at a time, so it cannot be followed")]
    NotByLine,
    #[error("{0} is over sayso's limit of {mb} MB", mb = .1 >> 20)]
    TooLarge(&'static str, u64),
    #[error("the file is compressed")]
    Compressed,
    #[error("the file is a Git LFS pointer, and its content is not here")]
    Pointer,
    #[error("this looks like a session record, and is damaged or in a format that sayso does not read")]
    Mangled,
    #[error("this is a list of chat messages from an agent that sayso does not read")]
    Foreign,
    #[error("{0}")]
    Refused(&'static str),
    #[error("the record has tool calls, and none of them is in a form that sayso reads")]
    UnreadCalls,
    #[error("the trajectory goes on in another file, which is not beside it")]
    Continued,
    #[error("this could be a session, and was not opened because it is named like a file of credentials")]
    SecretName,
    #[error("this could be a session of this project, and cannot be read: {0}")]
    Unplaced(Box<Cause>),
    #[error("the JSON is cut short at line {0}")]
    Cut(usize),
    #[error("the JSON is malformed: {0}")]
    Malformed(String),
    #[error(
        "line {line} cannot be read ({why}){}",
        match .more { 0 => String::new(), more => format!(", nor can {more} more") }
    )]
    Damaged { line: usize, why: String, more: usize },
    #[error("the export is sanitised, so its text and calls are gone")]
    Sanitised,
    #[error("the record holds no reply and no tool call")]
    NoWork,
    #[error("the folder holds no session record")]
    NoTraces,
    #[error("the store is locked")]
    Locked,
    #[error("the store is corrupt: {0}")]
    Corrupt(String),
    #[error("the store has a layout that sayso does not know: {0}")]
    Layout(String),
    #[error("the recording has format version {0}, which is newer than this sayso")]
    Newer(u64),
    #[error("the expectation at {0} cannot be checked: {1}")]
    Uncheckable(String, &'static str),
    #[error("no session was found for this project")]
    NoSession,
    #[error("there is no session {0}")]
    NoSuchSession(String),
}

impl Cause {
    pub fn at(self, origin: impl std::fmt::Display) -> TraceError {
        TraceError { origin: origin.to_string(), cause: self }
    }

    /// What the user can do about it.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Io(_) | Self::NotAFile => "check the path, and that you may read it",
            Self::Empty | Self::Cut(_) | Self::Malformed(_) => {
                "save it again, straight to a file: pipes can cut an export short"
            }
            Self::Unknown | Self::Foreign | Self::NoTraces => {
                "give an export, a transcript or a store, or run `sayso audit` alone in the project"
            }
            Self::Refused(_) => "audit a record that has each call's result: docs/agents.md lists them",
            Self::UnreadCalls => "the agent's format may have changed, so upgrade sayso",
            Self::Continued => "audit the first file in the folder that holds the rest",
            Self::NotByLine => "use `sayso audit` for this file, or run `sayso watch` alone in the project",
            Self::TooLarge(..) => "check that this is one session's record",
            Self::Compressed => "unpack it first, or pipe it to `sayso audit -`",
            Self::Pointer => "run `git lfs pull`, or check out with LFS turned on",
            Self::Mangled => "save it again, or move it out of the folder if it is no session",
            Self::SecretName => "rename it if it is a session, and move it out of the folder if it is not",
            Self::Unplaced(_) => "mend or move it, or choose a session with --session",
            Self::Damaged { .. } => "the rest was audited, and claims that the gap could explain are unclear",
            Self::Sanitised => "export it again without --sanitize",
            Self::NoWork => "audit it once the agent has answered",
            Self::Locked => "try again when the agent has finished writing",
            Self::Corrupt(_) | Self::Layout(_) => "export the session with the agent itself, and audit that file",
            Self::Newer(_) => "upgrade sayso",
            Self::Uncheckable(..) => {
                "audit a recording of Kilo's store or export, made with its workspace and this configuration"
            }
            Self::NoSession => "run sayso in the folder where the agent ran, or name a trace",
            Self::NoSuchSession(_) => "`sayso sessions` lists this project's sessions",
        }
    }
}

impl From<serde_json::Error> for Cause {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() { Self::Cut(error.line()) } else { Self::Malformed(error.to_string()) }
    }
}
