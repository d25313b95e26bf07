//! What a change waits for, and what it would do.

use serde::{Deserialize, Serialize};

use super::{ChangeId, Owners, Timestamp};
use crate::impact::Consequence;

/// Why an approved change has not started.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    Schedule,
    /// The policy has an approver start each apply.
    ByHand,
    Freeze,
    Pause,
    /// It would now do harm that its approvers did not see.
    NewHarm,
}

/// Owners whose approval a change needs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OwnerApproval {
    pub owners: Owners,
    /// The one of them who has given it.
    pub by: Option<String>,
}

/// When a change starts and ends.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Timing {
    pub apply_at: Option<Timestamp>,
    /// Until when the scheduler is watched. Null before the change is live, and once that is over.
    pub settles_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    pub undoes: Option<ChangeId>,
    /// The change that has undone it, or is about to.
    pub undone_by: Option<ChangeId>,
}

/// `GET /changes/{id}/impact`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Impact {
    /// The worst first.
    pub consequences: Vec<Consequence>,
    /// When the running work was looked at. Null if it is not known, and for a closed change.
    pub seen_at: Option<Timestamp>,
}
