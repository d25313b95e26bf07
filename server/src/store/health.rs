//! Health history. Repeats fold into runs and latency into roll-ups, so that its size does not grow with each poll.

use std::time::Duration;

use anyhow::Result;
use queuewright_schema::wire::{HealthSettings, HealthStatus, Incident, Timestamp};

use super::{
    Connection,
    clusters::ClusterId,
    sql::{record, sql},
};
use crate::connector::Check;

const HOUR: i64 = 3_600_000;
const DAY: i64 = 24 * HOUR;

/// Each step at which latency is kept, and for how long at most, in milliseconds.
/// A range too long for one step has buckets that are no narrower than the next.
const LATENCY_STEPS: [(i64, i64); 3] = [(5_000, 3 * HOUR), (120_000, 4 * DAY), (HOUR, i64::MAX)];

pub struct KnownCheck {
    pub id: i64,
    pub name: String,
    pub description: String,
    pub from_scheduler: bool,
    pub status: HealthStatus,
    pub diagnosis: Option<String>,
    pub checked_at: Timestamp,
}

/// A time, in milliseconds, throughout which a check had one status.
pub struct Run {
    pub id: i64,
    pub status: HealthStatus,
    pub since: i64,
    pub until: i64,
}

pub struct LatencySum {
    pub since: i64,
    pub polls: u32,
    pub total_ms: f64,
    pub max_ms: f64,
}

record!(KnownCheck { id, name, description, from_scheduler, status, diagnosis, checked_at });
record!(Run { id, status, since, until });
record!(LatencySum { since, polls, total_ms, max_ms });
record!(Incident { check, start, end, diagnosis });

/// How long after a result the next may come, in milliseconds, with the console still taken to be polling.
pub fn allowed_silence(settings: &HealthSettings) -> i64 {
    1000 * (2 * i64::from(settings.interval_seconds) + 3 * i64::from(settings.timeout_seconds))
}

pub async fn checks(db: &mut Connection, cluster: ClusterId) -> Result<Vec<KnownCheck>> {
    sql!("SELECT * FROM health_checks WHERE cluster_id = ? AND NOT retired ORDER BY from_scheduler, id", cluster)
        .all(db)
        .await
}

/// `continues` says that the console has been polling ever since the check's last result.
pub async fn record(
    db: &mut Connection,
    cluster: ClusterId,
    check: &Check,
    at: Timestamp,
    interval_seconds: u32,
    continues: bool,
) -> Result<()> {
    let id: i64 = sql!(
        "INSERT INTO health_checks (cluster_id, name, description, from_scheduler, status, diagnosis, checked_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
         ON CONFLICT DO UPDATE SET description = ?3, status = ?5, diagnosis = ?6, checked_at = ?7, retired = 0 RETURNING id",
        cluster, check.name, check.description, check.from_scheduler, check.status, check.diagnosis, at,
    )
    .one(db)
    .await?;

    // A result stands until the next one is due.
    let now = at.as_millisecond();
    let until = now + 1000 * i64::from(interval_seconds);
    let last: Option<Run> =
        sql!("SELECT * FROM health_runs WHERE check_id = ? ORDER BY until DESC, id DESC LIMIT 1", id)
            .optional(db)
            .await?;
    let last = last.filter(|run| continues || run.until >= now);
    let extends = last.as_ref().is_some_and(|run| run.status == check.status);
    if let Some(run) = last {
        sql!("UPDATE health_runs SET until = ? WHERE id = ?", if extends { until } else { now }, run.id)
            .run(db)
            .await?;
    }
    if !extends {
        sql!(
            "INSERT INTO health_runs (check_id, status, since, until) VALUES (?, ?, ?, ?)",
            id,
            check.status,
            now,
            until
        )
        .run(db)
        .await?;
    }

    match check.status {
        HealthStatus::Failing => {
            let diagnosis = check.diagnosis.as_deref().unwrap_or_default();
            sql!("INSERT OR IGNORE INTO incidents (check_id, since, diagnosis) VALUES (?, ?, ?)", id, at, diagnosis)
                .run(db)
                .await?;
        }
        HealthStatus::Ok => end_incident(db, id, at).await?,
        // Neither shows that it has recovered.
        HealthStatus::Unknown | HealthStatus::Stale => {}
    }
    Ok(())
}

/// For a check that the cluster no longer has.
pub async fn retire(db: &mut Connection, check: i64, at: Timestamp) -> Result<()> {
    sql!("UPDATE health_checks SET retired = 1 WHERE id = ?", check).run(db).await?;
    end_incident(db, check, at).await
}

async fn end_incident(db: &mut Connection, check: i64, at: Timestamp) -> Result<()> {
    sql!("UPDATE incidents SET until = ? WHERE check_id = ? AND until IS NULL", at, check).run(db).await?;
    Ok(())
}

pub async fn record_latency(db: &mut Connection, cluster: ClusterId, at: Timestamp, latency: Duration) -> Result<()> {
    let now = at.as_millisecond();
    for (step, _) in LATENCY_STEPS {
        sql!(
            "INSERT INTO latencies VALUES (?1, ?2, ?3, 1, ?4, ?4)
             ON CONFLICT DO UPDATE SET polls = polls + 1, total_ms = total_ms + ?4, max_ms = max(max_ms, ?4)",
            cluster,
            step,
            now - now % step,
            latency.as_secs_f64() * 1000.0,
        )
        .run(db)
        .await?;
    }
    Ok(())
}

pub async fn prune(db: &mut Connection, cluster: ClusterId, at: Timestamp, retention_days: u32) -> Result<()> {
    let (now, retention) = (at.as_millisecond(), i64::from(retention_days) * DAY);
    for statement in [
        "DELETE FROM health_runs WHERE check_id IN (SELECT id FROM health_checks WHERE cluster_id = ?) AND until < ?",
        "DELETE FROM incidents WHERE check_id IN (SELECT id FROM health_checks WHERE cluster_id = ?) AND until < ?",
    ] {
        sql!(statement, cluster, now - retention).run(db).await?;
    }
    for (step, kept) in LATENCY_STEPS {
        sql!(
            "DELETE FROM latencies WHERE cluster_id = ? AND step = ? AND since < ?",
            cluster,
            step,
            now - kept.min(retention)
        )
        .run(db)
        .await?;
    }
    Ok(())
}

pub async fn runs(db: &mut Connection, check: i64, from: Timestamp, to: Timestamp) -> Result<Vec<Run>> {
    sql!("SELECT * FROM health_runs WHERE check_id = ? AND until > ? AND since < ?", check, from, to).all(db).await
}

/// At the finest step that is still kept for `from`.
pub async fn latencies(
    db: &mut Connection,
    cluster: ClusterId,
    from: Timestamp,
    to: Timestamp,
) -> Result<Vec<LatencySum>> {
    let age = Timestamp::now().as_millisecond() - from.as_millisecond();
    let step = LATENCY_STEPS.iter().find(|(_, kept)| age <= *kept).map_or(HOUR, |(step, _)| *step);
    sql!(
        "SELECT * FROM latencies WHERE cluster_id = ?1 AND step = ?2 AND since > ?3 - ?2 AND since < ?4",
        cluster,
        step,
        from,
        to
    )
    .all(db)
    .await
}

pub async fn incidents(
    db: &mut Connection,
    cluster: ClusterId,
    from: Timestamp,
    to: Timestamp,
) -> Result<Vec<Incident>> {
    sql!(
        "SELECT c.name AS \"check\", i.since AS start, i.until AS \"end\", i.diagnosis
         FROM health_checks c JOIN incidents i ON i.check_id = c.id
         WHERE c.cluster_id = ? AND (i.until IS NULL OR i.until >= ?) AND i.since <= ? ORDER BY i.id DESC LIMIT 1000",
        cluster,
        from,
        to,
    )
    .all(db)
    .await
}
