//! Revisions and the audit log.

use serde::{Deserialize, Serialize};

use super::{ChangeId, RevisionId, Timestamp, Verification};
use crate::Documents;

/// The items of `GET /clusters/{name}/revisions`, which is paged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Revision {
    pub revision: RevisionId,
    pub parent: Option<RevisionId>,
    pub title: String,
    pub origin: Origin,
    /// Who proposed or adopted it; null for what the console found.
    pub author: Option<String>,
    pub approvers: Vec<String>,
    /// An admin put it through in an emergency.
    pub overridden: bool,
    pub change: Option<ChangeId>,
    pub verification: Option<Verification>,
    /// It is the cluster's live revision now.
    pub live: bool,
    pub created_at: Timestamp,
}

/// The items of `GET /clusters/{name}/queue-history?queue=`, which is paged: a revision, and what it did to that queue.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct QueueRevision {
    #[serde(flatten)]
    pub revision: Revision,
    pub differences: Vec<crate::Difference>,
}

/// How a revision came about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Found when the cluster was first read.
    Imported,
    /// Through a change.
    Applied,
    /// An outside edit that an approver kept.
    Adopted,
    /// An outside edit of comments or layout alone, kept unasked.
    Reformatted,
    /// An outside edit that an approver chose to revert. It was never the live revision.
    Discarded,
}

/// `GET /clusters/{name}/revisions/{revision}`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RevisionText {
    #[serde(flatten)]
    pub revision: Revision,
    /// The queues.
    pub text: String,
    /// Only with `?tree=true`, and not for a text that cannot be read, or whose values JSON might alter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<crate::Outline>,
    /// What else it holds, such as `settings`.
    pub documents: Documents,
}

/// The items of `GET /audit` (admin) and `GET /clusters/{name}/audit`, which are paged, and take the filters
/// `actor`, `action`, `change`, `text`, `from` and `until`. With `.csv` after the path, all that matches is exported.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AuditEntry {
    pub id: i64,
    pub at: Timestamp,
    /// Null for the console itself and for its command line.
    pub actor: Option<String>,
    /// The name of the API token that was used.
    pub token: Option<String>,
    /// Such as `change.approved` or `user.invited`.
    pub action: String,
    pub cluster: Option<String>,
    pub change: Option<ChangeId>,
    pub detail: String,
}
