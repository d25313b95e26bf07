//! Trying a cluster's connections.

use serde::{Deserialize, Serialize};

/// The items of `POST /clusters/{name}/connection-check`, which changes nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Trial {
    /// What was tried, as an imperative.
    pub title: String,
    pub works: bool,
    /// What was found, or what is wrong.
    pub detail: String,
    /// How to mend it.
    pub advice: Option<String>,
}
