//! What happened at a time: incidents, drift and the scheduler's starts.

use anyhow::Result;
use queuewright_schema::{
    settings::Settings,
    wire::{DriftMark, HealthStatus, Incident, Timestamp},
};

use super::HOUR;
use crate::store::{
    Connection,
    clusters::ClusterId,
    sql::{record, sql},
};

/// The check whose incidents are drift.
pub const IN_SYNC: &str = "Configuration in sync";

const MOST_LISTED: u32 = 500;

record!(Incident { check, start, end, failures, diagnosis });
record!(DriftMark { start, end, revision });

/// Opens or ends the check's incident. Neither `unknown` nor `stale` shows that it has recovered.
pub(super) async fn note_status(
    db: &mut Connection,
    check: i64,
    status: HealthStatus,
    diagnosis: &Option<String>,
    at: Timestamp,
) -> Result<()> {
    match status {
        HealthStatus::Failing => {
            sql!(
                "INSERT OR IGNORE INTO incidents (check_id, since, diagnosis) VALUES (?, ?, ifnull(?, ''))",
                check,
                at,
                diagnosis
            )
        }
        HealthStatus::Ok => sql!("UPDATE incidents SET until = ? WHERE check_id = ? AND until IS NULL", at, check),
        HealthStatus::Unknown | HealthStatus::Stale => return Ok(()),
    }
    .run(db)
    .await?;
    Ok(())
}

/// Those that last come first, so that no flapping check hides them.
pub async fn incidents(
    db: &mut Connection,
    cluster: ClusterId,
    from: Timestamp,
    to: Timestamp,
) -> Result<Vec<Incident>> {
    sql!(
        "SELECT c.name AS \"check\", i.since AS start, i.until AS \"end\", i.failures, i.diagnosis
         FROM health_checks c JOIN incidents i ON i.check_id = c.id
         WHERE c.cluster_id = ?1 AND (i.until IS NULL OR i.until >= ?2) AND i.since <= ?3
         ORDER BY i.until IS NULL DESC, i.since DESC LIMIT ?4",
        cluster,
        from,
        to,
        MOST_LISTED,
    )
    .all(db)
    .await
}

pub async fn drifts(db: &mut Connection, cluster: ClusterId, from: Timestamp, to: Timestamp) -> Result<Vec<DriftMark>> {
    sql!(
        "SELECT i.since AS start, i.until AS \"end\",
                (SELECT min(number) FROM revisions WHERE cluster_id = ?1 AND origin IN ('adopted', 'discarded')
                 AND created_at BETWEEN i.since AND i.until) AS revision
         FROM (SELECT since, until FROM health_checks c JOIN incidents ON check_id = c.id
               WHERE cluster_id = ?1 AND name = ?2 AND (until IS NULL OR until >= ?3) AND since <= ?4
               ORDER BY since DESC LIMIT ?5) i",
        cluster,
        IN_SYNC,
        from,
        to,
        MOST_LISTED,
    )
    .all(db)
    .await
}

pub async fn starts(db: &mut Connection, cluster: ClusterId, from: Timestamp, to: Timestamp) -> Result<Vec<Timestamp>> {
    sql!(
        "SELECT at FROM scheduler_starts WHERE cluster_id = ? AND at BETWEEN ? AND ? ORDER BY at DESC LIMIT ?",
        cluster,
        from,
        to,
        MOST_LISTED,
    )
    .all(db)
    .await
}

pub async fn knows_start(db: &mut Connection, cluster: ClusterId, at: Timestamp) -> Result<bool> {
    sql!("SELECT EXISTS (SELECT 1 FROM scheduler_starts WHERE cluster_id = ? AND at = ?)", cluster, at).one(db).await
}

pub async fn add_start(db: &mut Connection, cluster: ClusterId, at: Timestamp, settings: &Settings) -> Result<()> {
    sql!("INSERT INTO scheduler_starts VALUES (?, ?, ?)", cluster, at, settings.text()).run(db).await?;
    Ok(())
}

/// Those of the start that was seen last.
pub async fn settings_at_start(db: &mut Connection, cluster: ClusterId) -> Result<Option<Settings>> {
    let latest =
        sql!("SELECT settings FROM scheduler_starts WHERE cluster_id = ? ORDER BY rowid DESC LIMIT 1", cluster);
    Ok(latest.optional::<String>(db).await?.map(|text| Settings::parse(&text)))
}

/// What the cluster held before the first apply since `at`, if there has been one.
pub async fn bundle_before_applies(db: &mut Connection, cluster: ClusterId, at: Timestamp) -> Result<Option<String>> {
    sql!(
        "SELECT bundle FROM revisions WHERE cluster_id = ?1 AND created_at <= (
            SELECT min(started_at) FROM attempts JOIN changes c ON c.id = change_id
            WHERE c.cluster_id = ?1 AND started_at > ?2 AND written)
         ORDER BY number DESC LIMIT 1",
        cluster,
        at,
    )
    .optional(db)
    .await
}

/// Before `exact`, the incidents that a check began in one hour become one.
pub(super) async fn tidy(db: &mut Connection, cluster: ClusterId, exact: i64, kept: i64) -> Result<()> {
    macro_rules! with_crowded_hours {
        ($statement:literal) => {
            concat!(
                "WITH old AS (SELECT * FROM incidents
                              WHERE check_id IN (SELECT id FROM health_checks WHERE cluster_id = ?1) AND until < ?2),
                      hours AS (SELECT min(id) AS first, max(until) AS until, sum(failures) AS failures,
                                       json_group_array(id) AS ids
                                FROM old GROUP BY check_id, since / ?3 HAVING count(*) > 1) ",
                $statement
            )
        };
    }
    for statement in [
        with_crowded_hours!(
            "UPDATE incidents SET until = h.until, failures = h.failures FROM hours h WHERE id = h.first"
        ),
        with_crowded_hours!(
            "DELETE FROM incidents WHERE id IN (SELECT value FROM hours, json_each(ids) WHERE value != first)"
        ),
    ] {
        sql!(statement, cluster, exact, HOUR).run(db).await?;
    }
    for statement in [
        "DELETE FROM incidents WHERE check_id IN (SELECT id FROM health_checks WHERE cluster_id = ?1) AND until < ?2",
        // The last start tells which settings are in force, however long ago it was.
        "DELETE FROM scheduler_starts WHERE cluster_id = ?1 AND at < ?2
         AND rowid < (SELECT max(rowid) FROM scheduler_starts WHERE cluster_id = ?1)",
    ] {
        sql!(statement, cluster, kept).run(db).await?;
    }
    Ok(())
}
