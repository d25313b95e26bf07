//! What it takes for a change to be applied, beyond the floors of `queuewright.toml`.

use serde::{Deserialize, Serialize};

use super::{Policy, Timestamp};

/// `PUT /clusters/{name}/policy` (admin) replaces it, and returns the [`PolicySettings`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ReviewPolicy {
    /// Null for as many as `queuewright.toml` asks for. Never fewer.
    pub approvals: Option<u8>,
    /// How many more a change needs that removes a queue or does harm.
    pub risky_approvals: u8,
    /// Even where `queuewright.toml` lets authors approve.
    pub forbid_own_approval: bool,
    pub owners: Vec<Owners>,
    /// An approved change waits until an approver applies it.
    pub apply_by_hand: bool,
    pub freezes: Vec<Freeze>,
    /// For how long the scheduler is watched after it has confirmed a change.
    pub settling_seconds: u16,
}

impl Default for ReviewPolicy {
    fn default() -> Self {
        Self {
            approvals: None,
            risky_approvals: 0,
            forbid_own_approval: false,
            owners: Vec::new(),
            apply_by_hand: false,
            freezes: Vec::new(),
            settling_seconds: 30,
        }
    }
}

/// One of these people has to approve whatever takes effect in a queue or below it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Owners {
    pub queue: String,
    #[serde(default)]
    pub users: Vec<String>,
    #[serde(default)]
    pub groups: Vec<String>,
}

impl Owners {
    pub fn include(&self, user: &str, groups: &[String]) -> bool {
        self.users.iter().any(|name| name.eq_ignore_ascii_case(user))
            || self.groups.iter().any(|group| groups.contains(group))
    }
}

/// A time in which approved changes wait.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Freeze {
    pub reason: String,
    /// A date and time, `2027-12-20T18:00`, or for every week a day and time, `Friday 16:00`.
    pub from: String,
    /// In the same form as `from`.
    pub until: String,
    /// `Europe/Berlin`, `UTC`.
    pub time_zone: String,
}

/// `GET /clusters/{name}/policy`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PolicySettings {
    pub policy: ReviewPolicy,
    /// From `queuewright.toml`.
    pub floors: Policy,
}

/// `GET /pause`: null unless applies are paused, which they are for all clusters at once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Pause {
    pub by: String,
    pub since: Timestamp,
    pub reason: String,
}

/// `PUT /pause` (admin) pauses all applies, and `DELETE /pause` lets them go on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewPause {
    pub reason: String,
}
