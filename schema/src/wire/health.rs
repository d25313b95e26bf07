//! A cluster's health, now and over time.

use serde::{Deserialize, Serialize};

use super::{ChangeId, ChangeState, Timestamp};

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
    /// Those that touch the range, newest first.
    pub incidents: Vec<Incident>,
    /// Those in the range, newest first.
    pub applies: Vec<ApplyMark>,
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
    pub diagnosis: String,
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
