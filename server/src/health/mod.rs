//! A cluster's health: what polls add to its history, and what pages make of that.

mod record;
pub mod settings;
mod strip;

use anyhow::Result;
use queuewright_schema::wire::{Health, HealthCheck, HealthSettings, HealthStatus, HealthSummary, Timestamp};

pub use self::record::{Pace, Polled, record};
use self::strip::Strip;
use crate::{
    console::Cluster,
    store::{
        Connection, attempts,
        health::{
            DAY,
            checks::{self, KnownCheck},
            events, latency,
        },
        overview::CheckDigest,
    },
};

/// How long after a result the next may come, in milliseconds, with the console still taken to be polling.
fn allowed_silence(settings: &HealthSettings) -> i64 {
    1000 * (2 * i64::from(settings.interval_seconds) + 3 * i64::from(settings.timeout_seconds))
}

/// Whether a result from then still says how things are now.
pub fn is_recent(at: Timestamp, settings: &HealthSettings) -> bool {
    let age = Timestamp::now().as_millisecond() - at.as_millisecond();
    settings.interval_seconds > 0 && age <= allowed_silence(settings)
}

fn as_of_now(mut check: KnownCheck, settings: &HealthSettings) -> KnownCheck {
    if !is_recent(check.checked_at, settings) {
        (check.status, check.diagnosis) = (HealthStatus::Unknown, None);
    }
    check
}

pub async fn current_checks(
    db: &mut Connection,
    cluster: &Cluster,
    settings: &HealthSettings,
) -> Result<Vec<KnownCheck>> {
    Ok(checks::list(db, cluster.id).await?.into_iter().map(|check| as_of_now(check, settings)).collect())
}

pub fn summarise(checks: CheckDigest, settings: &HealthSettings) -> HealthSummary {
    let CheckDigest { checked_at, statuses, failing } = checks;
    match statuses.into_iter().max().filter(|_| checked_at.is_some_and(|at| is_recent(at, settings))) {
        Some(status) => HealthSummary { status, checked_at, failing },
        None => HealthSummary { status: HealthStatus::Unknown, checked_at, failing: Vec::new() },
    }
}

/// `from` must be before `to`.
pub async fn history(db: &mut Connection, cluster: &Cluster, from: Timestamp, to: Timestamp) -> Result<Health> {
    let (settings, now) = (cluster.health_settings(db).await?, Timestamp::now());
    let strip = Strip::new(from.as_millisecond(), to.as_millisecond());
    let edges = strip.edges(now.as_millisecond() - i64::from(settings.retention_days) * DAY);
    let is_polling = cluster.pace.lock().unwrap().is_polling(now);
    let known = checks::list(db, cluster.id).await?;
    let checked_at = known.iter().map(|check| check.checked_at).max();
    let mut checks = Vec::new();
    for check in known {
        let mut points = checks::points_around(db, check.id, &edges).await?;
        let until = if is_polling { now } else { check.checked_at };
        points.extend(points.last().map(|last| last.then(Some(check.status), until)));
        let buckets = strip::buckets(&points, &edges);
        let (ok, failing) =
            buckets.iter().fold((0.0, 0.0), |(ok, failing), bucket| (ok + bucket.ok, failing + bucket.failing));
        let uptime = (ok + failing > 0.0).then(|| ok / (ok + failing));
        let KnownCheck { name, description, from_scheduler, status, diagnosis, .. } = as_of_now(check, &settings);
        checks.push(HealthCheck { name, description, from_scheduler, status, diagnosis, uptime, buckets });
    }
    Ok(Health {
        from,
        to,
        bucket_seconds: strip.width / 1000.0,
        checked_at,
        checks,
        latency: strip.latencies(&latency::sums(db, cluster.id, from, to, strip.width).await?),
        incidents: events::incidents(db, cluster.id, from, to).await?,
        applies: attempts::between(db, cluster.id, from, to).await?,
        drifts: events::drifts(db, cluster.id, from, to).await?,
        restarts: events::starts(db, cluster.id, from, to).await?,
        settings,
    })
}
