//! Work in progress, which only its author sees.

use serde::{Deserialize, Serialize};

use super::RevisionId;
use crate::Edit;

/// `GET /clusters/{name}/draft` gives my draft, or null. With `?change=` it is my next version of that change.
/// `PUT` saves one and returns its new serial; 409 if another window has saved since `serial`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SavedDraft {
    pub base: RevisionId,
    /// The whole text, once it has been edited by hand.
    #[serde(default)]
    pub text: Option<String>,
    /// What to do to `text`, or without one to the text of `base`.
    #[serde(default)]
    pub edits: Vec<Edit>,
    /// Counts the saves; 0 before the first.
    pub serial: u32,
    /// Names the browser window that saves, so that a repeated save is no conflict.
    pub window: String,
}

impl SavedDraft {
    pub fn is_empty(&self) -> bool {
        self.text.is_none() && self.edits.is_empty()
    }
}
