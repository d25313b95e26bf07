//! What each queue has used and waited for, summed at three steps.

use std::{cmp::Reverse, collections::BTreeSet};

use anyhow::Result;
use queuewright_schema::{
    Resources,
    resources::MEMORY,
    wire::{LiveQueue, QueueUse, Timestamp, UseStep},
};

use super::DAY;
use crate::store::{
    Connection,
    clusters::ClusterId,
    sql::{record, sql},
};

const MINUTE: i64 = 60_000;

/// Each step in minutes, and for how many days at most it is kept.
const STEPS: [(i64, i64); 3] = [(15, 1), (120, 7), (1440, QueueUse::MOST_DAYS as i64)];

/// With more busy queues than this, a sample keeps those that use and wait for the most memory.
const MOST_QUEUES: usize = 5000;

/// Returns how many queues were busy.
pub async fn record(db: &mut Connection, cluster: ClusterId, at: Timestamp, queues: &[LiveQueue]) -> Result<usize> {
    let amount = |amounts: &Resources, resource: &str| amounts.get(resource).copied().unwrap_or(0).max(0);
    let mut busy: Vec<_> = queues.iter().filter(|queue| in_use(queue).next().is_some()).collect();
    busy.sort_by_cached_key(|queue| {
        Reverse(amount(&queue.used, MEMORY).saturating_add(amount(&queue.pending, MEMORY)))
    });
    busy.truncate(MOST_QUEUES);
    let mut rows = Vec::new();
    for queue in &busy {
        for resource in in_use(queue).collect::<BTreeSet<_>>() {
            rows.push((&queue.path, resource, amount(&queue.used, resource), amount(&queue.pending, resource)));
        }
    }

    let (now, steps) = (at.as_millisecond(), STEPS.map(|(minutes, _)| minutes).to_vec());
    sql!(
        "INSERT INTO queue_series (cluster_id, queue, resource, last_used)
         SELECT ?1, value ->> 0, value ->> 1, ?2 FROM json_each(?3) WHERE true
         ON CONFLICT DO UPDATE SET last_used = ?2",
        cluster,
        now,
        rows,
    )
    .run(db)
    .await?;
    sql!(
        "INSERT INTO queue_samples SELECT ?1, value, ?2 / value, 1 FROM json_each(?3) WHERE true
         ON CONFLICT DO UPDATE SET samples = samples + 1",
        cluster,
        now / MINUTE,
        steps,
    )
    .run(db)
    .await?;
    sql!(
        "WITH sample AS MATERIALIZED (
            SELECT s.id, value ->> 2 AS used, value ->> 3 AS waiting FROM json_each(?4)
            CROSS JOIN queue_series s ON (s.cluster_id, s.queue, s.resource) = (?1, value ->> 0, value ->> 1))
         INSERT INTO queue_use SELECT ?1, value, ?2 / value, sample.id, used, used, waiting
         FROM json_each(?3) CROSS JOIN sample WHERE true
         ON CONFLICT DO UPDATE
         SET total = total + excluded.total, peak = max(peak, excluded.peak), pending = max(pending, excluded.pending)",
        cluster,
        now / MINUTE,
        steps,
        rows,
    )
    .run(db)
    .await?;
    Ok(busy.len())
}

fn in_use(queue: &LiveQueue) -> impl Iterator<Item = &String> {
    queue.used.iter().chain(&queue.pending).filter(|(_, amount)| **amount > 0).map(|(resource, _)| resource)
}

struct Row {
    slot: i64,
    resource: Option<String>,
    mean: f64,
    peak: i64,
    pending: i64,
}

record!(Row { slot, resource, mean, peak, pending });

/// The last `days` before `at`, at the finest step that is kept for so long.
pub async fn history(
    db: &mut Connection,
    cluster: ClusterId,
    queue: &str,
    at: Timestamp,
    days: u32,
) -> Result<QueueUse> {
    let days = i64::from(days);
    let (minutes, _) = STEPS.into_iter().find(|(_, kept)| days <= *kept).unwrap_or(STEPS[2]);
    let (step, last) = (minutes * MINUTE, at.as_millisecond() / (minutes * MINUTE));
    let first = last + 1 - days * DAY / step;
    let rows: Vec<Row> = sql!(
        "SELECT t.slot, s.resource, ifnull(u.total, 0.0) / t.samples AS mean, ifnull(u.peak, 0) AS peak,
                ifnull(u.pending, 0) AS pending
         FROM queue_samples t
         LEFT JOIN queue_series s ON s.cluster_id = t.cluster_id AND s.queue = ?
         LEFT JOIN queue_use u ON (u.cluster_id, u.minutes, u.slot, u.series) = (t.cluster_id, t.minutes, t.slot, s.id)
         WHERE t.cluster_id = ? AND t.minutes = ? AND t.slot BETWEEN ? AND ?",
        queue,
        cluster,
        minutes,
        first,
        last,
    )
    .all(db)
    .await?;
    let length = (last + 1 - first) as usize;
    let mut found = QueueUse {
        from: Timestamp::from_millisecond(first * step)?,
        step_seconds: (step / 1000) as u32,
        sampled: vec![false; length],
        resources: Default::default(),
    };
    for Row { slot, resource, mean, peak, pending } in rows {
        let index = (slot - first) as usize;
        found.sampled[index] = true;
        if let Some(resource) = resource {
            found.resources.entry(resource).or_insert_with(|| vec![UseStep::default(); length])[index] =
                UseStep { mean: mean.round() as i64, peak, pending };
        }
    }
    Ok(found)
}

pub(super) async fn tidy(db: &mut Connection, cluster: ClusterId, now: i64, kept: i64) -> Result<()> {
    for (minutes, days) in STEPS {
        let oldest = kept.max(now - days * DAY) / (minutes * MINUTE);
        for statement in [
            "DELETE FROM queue_use WHERE cluster_id = ? AND minutes = ? AND slot < ?",
            "DELETE FROM queue_samples WHERE cluster_id = ? AND minutes = ? AND slot < ?",
        ] {
            sql!(statement, cluster, minutes, oldest).run(db).await?;
        }
    }
    sql!("DELETE FROM queue_series WHERE cluster_id = ? AND last_used < ?", cluster, kept - DAY).run(db).await?;
    Ok(())
}
