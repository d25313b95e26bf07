//! Turns stored health results into what a page shows.

use anyhow::Result;
use queuewright_schema::wire::{
    Bucket, Health, HealthCheck, HealthSettings, HealthStatus, HealthSummary, Latency, Timestamp,
};

use crate::{
    console::Cluster,
    store::{
        Connection, attempts,
        health::{self, KnownCheck, LatencySum, Run},
    },
};

const BUCKETS: usize = 90;

/// Whether a result from then still says how things are now.
pub fn is_recent(at: Timestamp, settings: &HealthSettings) -> bool {
    let age = Timestamp::now().as_millisecond() - at.as_millisecond();
    settings.interval_seconds > 0 && age <= health::allowed_silence(settings)
}

pub async fn current_checks(
    db: &mut Connection,
    cluster: &Cluster,
    settings: &HealthSettings,
) -> Result<Vec<KnownCheck>> {
    let mut checks = health::checks(db, cluster.id).await?;
    for check in checks.iter_mut().filter(|check| !is_recent(check.checked_at, settings)) {
        (check.status, check.diagnosis) =
            (HealthStatus::Unknown, Some("The console is not polling this cluster.".to_owned()));
    }
    Ok(checks)
}

pub async fn summary(db: &mut Connection, cluster: &Cluster, settings: &HealthSettings) -> Result<HealthSummary> {
    let checks = current_checks(db, cluster, settings).await?;
    Ok(HealthSummary {
        status: checks.iter().map(|check| check.status).max().unwrap_or(HealthStatus::Unknown),
        checked_at: checks.iter().map(|check| check.checked_at).max(),
        failing: checks
            .into_iter()
            .filter(|check| check.status == HealthStatus::Failing)
            .map(|check| check.name)
            .collect(),
    })
}

/// `from` must be before `to`.
pub async fn history(db: &mut Connection, cluster: &Cluster, from: Timestamp, to: Timestamp) -> Result<Health> {
    let settings = cluster.health_settings(db).await?;
    let strip = Strip::new(from.as_millisecond(), to.as_millisecond());
    let known = current_checks(db, cluster, &settings).await?;
    let checked_at = known.iter().map(|check| check.checked_at).max();
    let mut checks = Vec::new();
    for KnownCheck { id, name, description, from_scheduler, status, diagnosis, .. } in known {
        let buckets = strip.statuses(&health::runs(db, id, from, to).await?, Timestamp::now().as_millisecond());
        let (ok, failing) =
            buckets.iter().fold((0.0, 0.0), |(ok, failing), bucket| (ok + bucket.ok, failing + bucket.failing));
        let uptime = (ok + failing > 0.0).then(|| ok / (ok + failing));
        checks.push(HealthCheck { name, description, from_scheduler, status, diagnosis, uptime, buckets });
    }
    Ok(Health {
        from,
        to,
        bucket_seconds: strip.width / 1000.0,
        checked_at,
        checks,
        latency: strip.latencies(&health::latencies(db, cluster.id, from, to).await?),
        incidents: health::incidents(db, cluster.id, from, to).await?,
        applies: attempts::between(db, cluster.id, from, to).await?,
        settings,
    })
}

/// A range of time cut into buckets, in milliseconds.
struct Strip {
    from: i64,
    width: f64,
}

impl Strip {
    fn new(from: i64, to: i64) -> Self {
        Self { from, width: (to - from) as f64 / BUCKETS as f64 }
    }

    /// Times outside the range fall into the nearest bucket.
    fn index(&self, time: i64) -> usize {
        (((time - self.from) as f64 / self.width) as usize).min(BUCKETS - 1)
    }

    fn statuses(&self, runs: &[Run], now: i64) -> Vec<Bucket> {
        let mut buckets = vec![Bucket::default(); BUCKETS];
        for run in runs {
            let until = run.until.min(now);
            for (index, bucket) in
                buckets.iter_mut().enumerate().take(self.index(until) + 1).skip(self.index(run.since))
            {
                let within = |time: i64| ((time - self.from) as f64 - index as f64 * self.width).clamp(0.0, self.width);
                *match run.status {
                    HealthStatus::Ok => &mut bucket.ok,
                    HealthStatus::Failing => &mut bucket.failing,
                    HealthStatus::Stale => &mut bucket.stale,
                    HealthStatus::Unknown => &mut bucket.unknown,
                } += (within(until) - within(run.since)).max(0.0) / 1000.0;
            }
        }
        buckets
    }

    fn latencies(&self, sums: &[LatencySum]) -> Vec<Option<Latency>> {
        let mut buckets = [(0, 0.0, 0.0_f64); BUCKETS];
        for sum in sums {
            let (polls, total_ms, max_ms) = &mut buckets[self.index(sum.since)];
            (*polls, *total_ms, *max_ms) = (*polls + sum.polls, *total_ms + sum.total_ms, max_ms.max(sum.max_ms));
        }
        buckets
            .map(|(polls, total_ms, max_ms)| {
                (polls > 0).then(|| Latency { mean_ms: total_ms / f64::from(polls), max_ms })
            })
            .to_vec()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_shared_out_and_gaps_stay_empty() {
        let run = |status, since: i64, until: i64| Run { id: 0, status, since: since * 1000, until: until * 1000 };
        let runs =
            [run(HealthStatus::Ok, -50, 15), run(HealthStatus::Failing, 15, 22), run(HealthStatus::Stale, 45, 2000)];
        let buckets = Strip::new(0, 900_000).statuses(&runs, 58_000);
        let seconds: Vec<_> = buckets.iter().map(|bucket| [bucket.ok, bucket.failing, bucket.stale]).collect();
        let expected =
            [[10., 0., 0.], [5., 5., 0.], [0., 2., 0.], [0., 0., 0.], [0., 0., 5.], [0., 0., 8.], [0., 0., 0.]];
        assert_eq!(seconds[..7], expected);
        assert!(buckets[7..].iter().all(|bucket| *bucket == Bucket::default()));
    }
}
