//! How long a cluster took to answer, summed at three steps.

use std::time::Duration;

use anyhow::Result;
use queuewright_schema::wire::Timestamp;

use super::{DAY, HOUR};
use crate::store::{
    Connection,
    clusters::ClusterId,
    sql::{record, sql},
};

/// Each step, and for how long at most it is kept, in milliseconds.
const STEPS: [(i64, i64); 3] = [(5_000, 3 * HOUR), (120_000, 4 * DAY), (HOUR, i64::MAX)];

pub struct LatencySum {
    pub since: i64,
    pub step: i64,
    pub polls: u32,
    pub total_ms: f64,
    pub max_ms: f64,
}

record!(LatencySum { since, step, polls, total_ms, max_ms });

pub async fn record(db: &mut Connection, cluster: ClusterId, at: Timestamp, latency: Duration) -> Result<()> {
    sql!(
        "INSERT INTO latencies SELECT ?1, value, ?3 - ?3 % value, 1, ?4, ?4 FROM json_each(?2) WHERE true
         ON CONFLICT DO UPDATE SET polls = polls + 1, total_ms = total_ms + ?4, max_ms = max(max_ms, ?4)",
        cluster,
        STEPS.map(|(step, _)| step).to_vec(),
        at,
        latency.as_secs_f64() * 1000.0,
    )
    .run(db)
    .await?;
    Ok(())
}

/// Summed for each `width` milliseconds after `from`, from the finest step that is still kept for then.
pub async fn sums(
    db: &mut Connection,
    cluster: ClusterId,
    from: Timestamp,
    to: Timestamp,
    width: f64,
) -> Result<Vec<LatencySum>> {
    let age = Timestamp::now().as_millisecond() - from.as_millisecond();
    let step = STEPS.iter().find(|(_, kept)| age <= *kept).map_or(HOUR, |(step, _)| *step);
    sql!(
        "SELECT min(since) AS since, step, sum(polls) AS polls, sum(total_ms) AS total_ms, max(max_ms) AS max_ms
         FROM latencies WHERE cluster_id = ?1 AND step = ?2 AND since > ?3 - ?2 AND since < ?4
         GROUP BY CAST((since - ?3) / ?5 AS INTEGER)",
        cluster,
        step,
        from,
        to,
        width,
    )
    .all(db)
    .await
}

/// The mean of the newest step, in milliseconds.
pub async fn latest(db: &mut Connection, cluster: ClusterId) -> Result<Option<f64>> {
    sql!(
        "SELECT total_ms / polls FROM latencies WHERE cluster_id = ? AND step = ? ORDER BY since DESC LIMIT 1",
        cluster,
        STEPS[0].0
    )
    .optional(db)
    .await
}

pub(super) async fn tidy(db: &mut Connection, cluster: ClusterId, now: i64, kept: i64) -> Result<()> {
    for (step, longest) in STEPS {
        let oldest = kept.max(now.saturating_sub(longest));
        sql!("DELETE FROM latencies WHERE cluster_id = ?1 AND step = ?2 AND since < ?3 - ?2", cluster, step, oldest)
            .run(db)
            .await?;
    }
    Ok(())
}
