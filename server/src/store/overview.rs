//! What the overview shows of many clusters, read at once.

use anyhow::Result;
use queuewright_schema::wire::{HealthStatus, ReviewPolicy, Timestamp};
use sqlx::sqlite::SqliteRow;

use super::{
    Connection,
    clusters::{ClusterId, Polling, Sighting},
    revisions::Live,
    sql::{Record, column, record, sql},
};

pub struct Overview {
    pub live: Option<Live>,
    pub seen: Option<Sighting>,
    pub polling: Polling,
    pub policy: ReviewPolicy,
    pub checks: CheckDigest,
}

/// A cluster's checks as of their last poll.
pub struct CheckDigest {
    pub checked_at: Option<Timestamp>,
    pub statuses: Vec<HealthStatus>,
    pub failing: Vec<String>,
}

record!(CheckDigest { checked_at, statuses, failing });

impl Record for Overview {
    fn from_row(row: &SqliteRow) -> Result<Self> {
        let has = |name| Ok::<_, anyhow::Error>(column::<Option<i64>>(row, name)?.is_some());
        Ok(Self {
            live: has("number")?.then(|| Live::from_row(row)).transpose()?,
            seen: has("seen_at")?.then(|| Sighting::from_row(row)).transpose()?,
            polling: Polling::from_row(row)?,
            policy: column(row, "policy")?,
            checks: CheckDigest::from_row(row)?,
        })
    }
}

/// In the order of `clusters`.
pub async fn of(db: &mut Connection, clusters: &[ClusterId]) -> Result<Vec<Overview>> {
    let clusters: Vec<i64> = clusters.iter().map(|id| id.0).collect();
    sql!(
        "WITH checks AS NOT MATERIALIZED (SELECT * FROM health_checks WHERE NOT retired)
         SELECT c.policy, c.poll_interval_seconds, c.poll_timeout_seconds, c.health_retention_days,
                r.number, r.bundle, r.title, r.created_at, s.*,
                (SELECT max(checked_at) FROM checks WHERE cluster_id = c.id) AS checked_at,
                (SELECT json_group_array(status) FROM checks WHERE cluster_id = c.id) AS statuses,
                (SELECT json_group_array(name ORDER BY from_scheduler, id) FROM checks
                 WHERE cluster_id = c.id AND status = ?2) AS failing
         FROM json_each(?1) wanted
         JOIN clusters c ON c.id = wanted.value
         LEFT JOIN revisions r ON r.cluster_id = c.id AND r.number = c.live_revision
         LEFT JOIN sightings s ON s.cluster_id = c.id
         ORDER BY wanted.key",
        clusters,
        HealthStatus::Failing,
    )
    .all(db)
    .await
}
