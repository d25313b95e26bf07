//! A cluster's health, now and over time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{ChangeId, ChangeState, RevisionId, Timestamp};
use crate::settings::{Alterations, Settings};

/// The result of a check, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum HealthStatus {
    Ok,
    /// It could not be asked, or polling is off.
    Unknown,
    /// The scheduler repeats an old result, because its own checker is off.
    Stale,
    Failing,
}

/// `GET /clusters/{name}/health?from=&to=`, with RFC 3339 times; by default the last day.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Health {
    pub from: Timestamp,
    pub to: Timestamp,
    /// The width of each bucket. The first begins at `from`.
    pub bucket_seconds: f64,
    pub checked_at: Option<Timestamp>,
    /// The console's own checks, then the scheduler's.
    pub checks: Vec<HealthCheck>,
    /// One for each bucket; null where nothing was measured.
    pub latency: Vec<Option<Latency>>,
    /// Those that touch the range: open ones first, then the newest. At most 500.
    pub incidents: Vec<Incident>,
    /// Those in the range, newest first.
    pub applies: Vec<ApplyMark>,
    pub drifts: Vec<DriftMark>,
    /// When the scheduler was started, by its own clock.
    pub restarts: Vec<Timestamp>,
    pub settings: HealthSettings,
}

/// One check: its latest result, and its history.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HealthCheck {
    /// Unique within the cluster.
    pub name: String,
    pub description: String,
    /// It is one of the scheduler's own checks.
    pub from_scheduler: bool,
    pub status: HealthStatus,
    pub diagnosis: Option<String>,
    /// From 0 to 1: the time spent `ok`, out of that spent `ok` or `failing`.
    pub uptime: Option<f64>,
    pub buckets: Vec<Bucket>,
}

/// The seconds that a check spent in each status. All are 0 where the console was not polling.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Bucket {
    pub ok: f64,
    pub failing: f64,
    pub stale: f64,
    pub unknown: f64,
}

/// How long the cluster took to answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Latency {
    pub mean_ms: f64,
    pub max_ms: f64,
}

/// A time during which a check failed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Incident {
    pub check: String,
    pub start: Timestamp,
    /// Null while it lasts.
    pub end: Option<Timestamp>,
    /// More than 1 where the old incidents of one hour have been rolled up.
    pub failures: u32,
    pub diagnosis: String,
}

/// A time during which the cluster differed from its live revision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DriftMark {
    pub start: Timestamp,
    /// Null while it lasts.
    pub end: Option<Timestamp>,
    /// The outside edit, once it has been adopted or reverted.
    pub revision: Option<RevisionId>,
}

/// An attempt to apply a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ApplyMark {
    pub change: ChangeId,
    pub title: String,
    pub at: Timestamp,
    /// How it ended; null while it runs.
    pub outcome: Option<ChangeState>,
}

/// `GET /clusters/{name}/health/settings`: how the console polls.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HealthSettings {
    /// 0 is off.
    pub interval_seconds: u32,
    pub timeout_seconds: u32,
    pub retention_days: u32,
}

/// `PATCH /clusters/{name}/health/settings` (admin) changes what it names and returns the [`HealthSettings`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct HealthSettingsUpdate {
    pub interval_seconds: Option<u32>,
    pub timeout_seconds: Option<u32>,
    pub retention_days: Option<u32>,
}

/// `GET /clusters/{name}/queue-use?queue=&days=`: what a queue has used, in steps that end now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct QueueUse {
    /// When the first step begins.
    pub from: Timestamp,
    pub step_seconds: u32,
    /// For each step, whether the scheduler answered a poll in it.
    pub sampled: Vec<bool>,
    /// The steps of each resource that the queue has used or waited for.
    pub resources: BTreeMap<String, Vec<UseStep>>,
}

impl QueueUse {
    pub const MOST_DAYS: u32 = 366;
}

/// One resource of one queue, during one step.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UseStep {
    pub mean: i64,
    pub peak: i64,
    /// The most that was waiting.
    pub pending: i64,
}

/// `GET /clusters/{name}/settings`: the scheduler's own settings; 404 if the console keeps none for it.
/// A [`Proposal`](super::Proposal) changes them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SchedulerSettings {
    pub revision: RevisionId,
    /// Those of the live revision.
    pub values: Settings,
    /// Those that the scheduler has from elsewhere, such as Helm.
    pub inherited: Settings,
    /// Those that await a restart, each with the value that is still in force; null if that was not set.
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, Option<String>>))]
    pub pending: Alterations,
}
