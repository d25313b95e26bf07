//! Clusters: their stable ids, how they are polled, and what was last seen in them.

use anyhow::Result;
use queuewright_schema::{
    Environment, SchedulerKind,
    wire::{HealthSettings, HealthSettingsUpdate, Mismatch, Notice, RevisionId, SyncState, Timestamp, Usage},
};

use super::{
    Connection,
    sql::{record, sql},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ClusterId(pub i64);

pub struct Registration {
    pub id: ClusterId,
    pub scheduler: SchedulerKind,
}

record!(Registration { id, scheduler });

/// A cluster keeps its scheduler once it has a revision, since its history is in that scheduler's language.
pub async fn register(db: &mut Connection, name: &str, scheduler: SchedulerKind) -> Result<Registration> {
    sql!(
        "INSERT INTO clusters (name, scheduler) VALUES (?1, ?2)
         ON CONFLICT DO UPDATE SET scheduler = iif(live_revision IS NULL, ?2, scheduler) RETURNING id, scheduler",
        name,
        scheduler,
    )
    .one(db)
    .await
}

pub async fn id_of(db: &mut Connection, name: &str) -> Result<Option<ClusterId>> {
    sql!("SELECT id FROM clusters WHERE name = ?", name).optional(db).await
}

/// What an admin has set of a cluster's polling.
pub struct Polling {
    poll_interval_seconds: Option<u32>,
    poll_timeout_seconds: Option<u32>,
    health_retention_days: Option<u32>,
}

record!(Polling { poll_interval_seconds, poll_timeout_seconds, health_retention_days });

impl Polling {
    pub fn or(self, defaults: HealthSettings) -> HealthSettings {
        HealthSettings {
            interval_seconds: self.poll_interval_seconds.unwrap_or(defaults.interval_seconds),
            timeout_seconds: self.poll_timeout_seconds.unwrap_or(defaults.timeout_seconds),
            retention_days: self.health_retention_days.unwrap_or(defaults.retention_days),
        }
    }
}

pub async fn health_settings(db: &mut Connection, id: ClusterId, defaults: HealthSettings) -> Result<HealthSettings> {
    Ok(sql!("SELECT * FROM clusters WHERE id = ?", id).one::<Polling>(db).await?.or(defaults))
}

pub async fn update_health_settings(db: &mut Connection, id: ClusterId, update: &HealthSettingsUpdate) -> Result<()> {
    sql!(
        "UPDATE clusters SET poll_interval_seconds = ifnull(?, poll_interval_seconds),
                poll_timeout_seconds = ifnull(?, poll_timeout_seconds), health_retention_days = ifnull(?, health_retention_days)
         WHERE id = ?",
        update.interval_seconds, update.timeout_seconds, update.retention_days, id,
    )
    .run(db)
    .await?;
    Ok(())
}

/// What the last poll made of a cluster.
pub struct Sighting {
    pub seen_at: Timestamp,
    /// The revision that the cluster was compared with.
    pub revision: Option<RevisionId>,
    pub sync: SyncState,
    pub detail: Option<String>,
    /// What someone stored without the console.
    pub outside_bundle: Option<String>,
    pub mismatches: Vec<Mismatch>,
    pub notices: Vec<Notice>,
    /// The last that a scheduler told.
    pub environment: Option<Environment>,
    pub usage: Option<Usage>,
}

record!(Sighting { seen_at, revision, sync, detail, outside_bundle, mismatches, notices, environment, usage });

pub async fn sighting(db: &mut Connection, id: ClusterId) -> Result<Option<Sighting>> {
    sql!("SELECT * FROM sightings WHERE cluster_id = ?", id).optional(db).await
}

pub async fn save_sighting(db: &mut Connection, id: ClusterId, seen: &Sighting) -> Result<()> {
    sql!(
        "REPLACE INTO sightings
         (cluster_id, seen_at, revision, sync, detail, outside_bundle, mismatches, notices, environment, usage)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        id,
        seen.seen_at,
        seen.revision,
        seen.sync,
        seen.detail,
        seen.outside_bundle,
        seen.mismatches,
        seen.notices,
        seen.environment,
        seen.usage,
    )
    .run(db)
    .await?;
    Ok(())
}
