//! Clusters, what is seen in them, and drift.

use serde::{Deserialize, Serialize};

use super::{HealthStatus, RevisionId, Role, Timestamp};
use crate::{Diagnostic, Difference, Environment, Resources, SchedulerKind, locks::Lock};

/// `GET /clusters`. Each scheduler's JSON Schema is public, at `GET /schemas/{scheduler}.json`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ClusterList {
    pub items: Vec<Cluster>,
    /// About the console as a whole, such as a `queuewright.toml` that does not parse.
    pub notices: Vec<Notice>,
    /// Where `queuewright.toml` is. Only admins are told.
    pub config_file: Option<String>,
}

/// `GET /clusters/{name}`. `POST /clusters/{name}/refresh` (editor) asks for a poll now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Cluster {
    pub name: String,
    pub scheduler: SchedulerKind,
    /// What its documents are checked against.
    pub environment: Environment,
    pub target: Target,
    /// My role on this cluster.
    pub role: Role,
    pub policy: Policy,
    /// What no change may alter, as `FIELD` or `QUEUE FIELD`.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<String>))]
    pub locks: Vec<Lock>,
    /// Whether changes can alter the scheduler's settings too.
    pub has_settings: bool,
    pub sync: SyncStatus,
    pub health: HealthSummary,
    /// Null until the stored configuration has been read for the first time.
    pub live: Option<LiveRevision>,
    /// Null where no scheduler has told, as for a plain file.
    pub usage: Option<Usage>,
    pub open_changes: u32,
    /// How many of them I could approve now.
    pub waiting_for_me: u32,
    pub notices: Vec<Notice>,
}

/// Where approved configurations are written.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Target {
    /// In words: `File`, `ConfigMap`.
    pub kind: String,
    pub address: String,
    /// Whether a running scheduler is asked. If not, changes are "written, not confirmed".
    pub confirms: bool,
}

/// What it takes to change a cluster.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Policy {
    pub approvals: u32,
    pub authors_may_approve: bool,
    /// Nothing is ever written.
    pub observe_only: bool,
    /// An admin may apply a change without its approvals.
    pub emergency_override: bool,
}

/// Whether the cluster has the live revision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SyncStatus {
    pub state: SyncState,
    pub checked_at: Option<Timestamp>,
    pub detail: Option<String>,
}

/// A cluster that cannot be reached is `unknown`, never `in_sync`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SyncState {
    InSync,
    Drifted,
    Unknown,
}

/// The worst of a cluster's checks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HealthSummary {
    pub status: HealthStatus,
    /// The names of the checks that fail.
    pub failing: Vec<String>,
    pub checked_at: Option<Timestamp>,
}

/// The revision that a cluster is meant to run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LiveRevision {
    pub revision: RevisionId,
    pub title: String,
    pub since: Timestamp,
}

/// A cluster's size and how much of it is taken.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Usage {
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, i64>))]
    pub capacity: Resources,
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, i64>))]
    pub used: Resources,
    pub nodes: u32,
    pub applications: u32,
}

/// Something that an operator should know.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Notice {
    pub level: NoticeLevel,
    pub message: String,
}

/// How pressing a [`Notice`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum NoticeLevel {
    Info,
    Warning,
    Error,
}

/// `GET /clusters/{name}/config`: the live revision. 503 until there is one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Config {
    pub revision: RevisionId,
    pub text: String,
    /// Only with `?tree=true`, and not for a text that cannot be read, or whose values JSON might alter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<crate::Outline>,
}

/// `GET /clusters/{name}/queues`: the scheduler's queues at the last poll that reached it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LiveQueues {
    /// Null if no scheduler has answered yet, and always for a plain file.
    pub seen_at: Option<Timestamp>,
    /// Parents come before their children.
    pub items: Vec<LiveQueue>,
}

/// One queue of a running scheduler.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LiveQueue {
    /// Spelt as the path of its node in the model.
    pub path: String,
    /// For a scheduler with several trees.
    pub partition: Option<String>,
    /// In the scheduler's word: `Active`, `Draining`, `Stopped`.
    pub state: String,
    pub leaf: bool,
    /// Made by a placement rule, not by the configuration.
    pub dynamic: bool,
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, i64>))]
    pub guaranteed: Resources,
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, i64>))]
    pub max: Resources,
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, i64>))]
    pub used: Resources,
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, i64>))]
    pub pending: Resources,
    pub applications: u32,
}

/// `GET /clusters/{name}/drift`: how the cluster differs from its live revision; 404 if it does not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Drift {
    pub revision: RevisionId,
    pub seen_at: Timestamp,
    /// Present when the stored configuration was edited outside the console.
    pub outside_edit: Option<OutsideEdit>,
    /// Where the running scheduler differs from the live revision.
    pub mismatches: Vec<Mismatch>,
}

/// What someone stored without the console.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OutsideEdit {
    /// Names this very text in a [`DriftDecision`].
    pub fingerprint: String,
    pub text: String,
    /// From the live revision to `text`.
    pub differences: Vec<Difference>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A value in the running scheduler that is not the configured one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Mismatch {
    pub queue: Option<String>,
    pub field: String,
    pub expected: String,
    pub found: String,
}

/// `POST /clusters/{name}/drift/adopt` (approver) returns the new `Revision`.
/// `POST /clusters/{name}/drift/revert` returns the `ChangeStatus` of the change that puts the live revision back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct DriftDecision {
    pub fingerprint: String,
    #[serde(default)]
    pub reason: String,
}

/// `POST /clusters/{name}/drift/apply-again` (approver) has the scheduler load the live revision once more, and returns
/// the `ChangeStatus` of the change that does so.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Reapplication {
    /// The live revision; any other is 409.
    pub revision: RevisionId,
    #[serde(default)]
    pub reason: String,
}
