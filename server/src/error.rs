//! The one error type of every operation that a person or a script asks for.

use queuewright_schema::{Diagnostic, wire::ProblemCode};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request cannot be granted, and `detail` tells its sender why.
    #[error("{detail}")]
    Refused { code: ProblemCode, detail: String, diagnostics: Vec<Diagnostic> },
    /// Our own fault. It is logged, and not shown.
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

impl Error {
    pub fn new(code: ProblemCode, detail: impl Into<String>) -> Self {
        Self::Refused { code, detail: detail.into(), diagnostics: Vec::new() }
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(ProblemCode::Forbidden, detail)
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(ProblemCode::NotFound, detail)
    }

    pub fn conflict(detail: impl Into<String>) -> Self {
        Self::new(ProblemCode::Conflict, detail)
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(ProblemCode::InvalidValue, detail)
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Internal(error.into())
    }
}

/// The longest comment or reason, in characters.
pub const MAX_PROSE: usize = 20_000;

/// `text` without the space around it, if its length in characters is within `allowed`.
pub fn trimmed<'a>(what: &str, text: &'a str, allowed: std::ops::RangeInclusive<usize>) -> Result<&'a str> {
    let text = text.trim();
    match text.chars().count() {
        length if allowed.contains(&length) => Ok(text),
        0 => Err(Error::invalid(format!("The {what} is empty."))),
        length => Err(Error::invalid(format!("The {what} has {length} characters; the most is {}.", allowed.end()))),
    }
}
