//! Each check's latest result, and the running totals of the time that it has spent in each status.

use anyhow::Result;
use queuewright_schema::wire::{HealthStatus, Timestamp};

use super::{HOUR, events};
use crate::{
    connector::Check,
    store::{
        Connection,
        clusters::ClusterId,
        sql::{record, sql},
    },
};

pub struct KnownCheck {
    pub id: i64,
    pub name: String,
    pub description: String,
    pub from_scheduler: bool,
    pub status: HealthStatus,
    pub diagnosis: Option<String>,
    pub checked_at: Timestamp,
}

/// The milliseconds that a check had spent in each status by a time.
#[derive(Clone, Copy, Default)]
pub struct Point {
    pub at: i64,
    pub ok: i64,
    pub failing: i64,
    pub stale: i64,
    pub unknown: i64,
}

record!(KnownCheck { id, name, description, from_scheduler, status, diagnosis, checked_at });
record!(Point { at, ok, failing, stale, unknown });

impl Point {
    /// The point after `status` has lasted until `at`. None stands for a gap. A clock that is set back adds nothing.
    #[must_use]
    pub fn then(mut self, status: Option<HealthStatus>, at: Timestamp) -> Self {
        let lasted = (at.as_millisecond() - self.at).max(0);
        self.at += lasted;
        match status {
            Some(HealthStatus::Ok) => self.ok += lasted,
            Some(HealthStatus::Failing) => self.failing += lasted,
            Some(HealthStatus::Stale) => self.stale += lasted,
            Some(HealthStatus::Unknown) => self.unknown += lasted,
            None => {}
        }
        self
    }
}

pub async fn list(db: &mut Connection, cluster: ClusterId) -> Result<Vec<KnownCheck>> {
    sql!("SELECT * FROM health_checks WHERE cluster_id = ? AND NOT retired ORDER BY from_scheduler, id", cluster)
        .all(db)
        .await
}

/// One poll's results.
pub struct Results<'a> {
    pub at: Timestamp,
    pub checks: &'a [Check],
    /// The scheduler answered, so a check that is left out is gone rather than unknown.
    pub complete: bool,
    /// The console has been polling ever since the last results.
    pub continues: bool,
}

pub async fn record(db: &mut Connection, cluster: ClusterId, results: Results<'_>) -> Result<()> {
    let (known, at) = (list(db, cluster).await?, results.at);
    for old in &known {
        let new = results.checks.iter().find(|check| check.name == old.name);
        let (status, diagnosis) = new.map_or((HealthStatus::Unknown, &None), |new| (new.status, &new.diagnosis));
        let gone = new.is_none() && results.complete;
        if !results.continues {
            add_point(db, old.id, Some(old.status), old.checked_at).await?;
            add_point(db, old.id, None, at).await?;
        } else if gone || status != old.status {
            add_point(db, old.id, Some(old.status), at).await?;
        }
        if gone || status != old.status || *diagnosis != old.diagnosis {
            sql!(
                "UPDATE health_checks SET status = ?, diagnosis = ?, retired = ? WHERE id = ?",
                status,
                diagnosis,
                gone,
                old.id
            )
            .run(db)
            .await?;
            events::note_status(db, old.id, if gone { HealthStatus::Ok } else { status }, diagnosis, at).await?;
        }
    }
    for check in results.checks.iter().filter(|check| known.iter().all(|old| old.name != check.name)) {
        let id: i64 =
            sql!(
            "INSERT INTO health_checks (cluster_id, name, description, from_scheduler, status, diagnosis, checked_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT DO UPDATE SET description = ?3, status = ?5, diagnosis = ?6, retired = 0 RETURNING id",
            cluster, check.name, check.description, check.from_scheduler, check.status, check.diagnosis, at,
        )
            .one(db)
            .await?;
        add_point(db, id, None, at).await?;
        events::note_status(db, id, check.status, &check.diagnosis, at).await?;
    }
    sql!("UPDATE health_checks SET checked_at = ? WHERE cluster_id = ? AND NOT retired", at, cluster).run(db).await?;
    Ok(())
}

async fn add_point(db: &mut Connection, check: i64, since_last: Option<HealthStatus>, at: Timestamp) -> Result<()> {
    let last: Option<Point> =
        sql!("SELECT * FROM health_points WHERE check_id = ? ORDER BY at DESC LIMIT 1", check).optional(db).await?;
    let Point { at, ok, failing, stale, unknown } = last.unwrap_or_default().then(last.and(since_last), at);
    sql!("INSERT OR IGNORE INTO health_points VALUES (?, ?, ?, ?, ?, ?)", check, at, ok, failing, stale, unknown)
        .run(db)
        .await?;
    Ok(())
}

/// The nearest point on either side of each time, oldest first, and the last point of all.
pub async fn points_around(db: &mut Connection, check: i64, times: &[i64]) -> Result<Vec<Point>> {
    let times: Vec<i64> = times.iter().copied().chain([i64::MAX]).collect();
    sql!(
        "SELECT * FROM health_points WHERE check_id = ?1 AND at IN (
            SELECT (SELECT max(at) FROM health_points WHERE check_id = ?1 AND at <= value) FROM json_each(?2) UNION ALL
            SELECT (SELECT min(at) FROM health_points WHERE check_id = ?1 AND at > value) FROM json_each(?2))
         ORDER BY at",
        check,
        times,
    )
    .all(db)
    .await
}

/// Before `exact`, each hour keeps its first and last point. Before `kept`, only the last point stays, to count on from.
pub(super) async fn tidy(db: &mut Connection, cluster: ClusterId, exact: i64, kept: i64) -> Result<()> {
    for check in sql!("SELECT id FROM health_checks WHERE cluster_id = ?", cluster).all::<i64>(db).await? {
        sql!(
            "DELETE FROM health_points WHERE check_id = ?1
             AND at < (SELECT max(at) FROM health_points WHERE check_id = ?1 AND at <= ?2)",
            check,
            kept,
        )
        .run(db)
        .await?;
        sql!(
            "DELETE FROM health_points WHERE check_id = ?1 AND at IN (
                SELECT at FROM (SELECT at, lag(at) OVER (ORDER BY at) AS earlier, lead(at) OVER (ORDER BY at) AS later
                                FROM health_points WHERE check_id = ?1 AND at < ?2)
                WHERE earlier / ?3 = later / ?3)",
            check,
            exact,
            HOUR,
        )
        .run(db)
        .await?;
    }
    Ok(())
}
