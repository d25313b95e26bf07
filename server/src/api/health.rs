//! A cluster's health history, how it is polled, and its scheduler's settings.

use std::ops::RangeInclusive;

use axum::extract::State;
use jiff::SignedDuration;
use queuewright_schema::wire::{
    Health, HealthSettings, HealthSettingsUpdate, QueueUse, Role, SchedulerSettings, Timestamp,
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    App,
    extract::{Json, OnCluster, Query},
};
use crate::{
    error::{Error, Result},
    health,
    store::{
        audit::{self, Subject},
        clusters,
        health::{queue_use, tidy},
    },
    workflow::live_revision,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Range {
    /// By default a day before `to`.
    from: Option<Timestamp>,
    /// By default now.
    to: Option<Timestamp>,
}

/// A cluster's checks, now and over a range of time
#[utoipa::path(get, path = "/clusters/{name}/health", tag = "health", params(Range), responses((status = OK, body = Health)))]
pub async fn get_health(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Query(range): Query<Range>,
) -> Result<Json<Health>> {
    let to = range.to.unwrap_or_else(Timestamp::now);
    let from = range.from.unwrap_or_else(|| to.checked_sub(SignedDuration::from_hours(24)).unwrap_or(to));
    if from.as_millisecond() >= to.as_millisecond() {
        return Err(Error::invalid("`from` has to be before `to`."));
    }
    Ok(Json(health::history(&mut *console.db.read().await?, &cluster, from, to).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UseRange {
    /// The queue's path.
    queue: String,
    /// By default 1.
    days: Option<u32>,
}

/// What a queue has used and waited for
#[utoipa::path(get, path = "/clusters/{name}/queue-use", tag = "health", params(UseRange), responses((status = OK, body = QueueUse)))]
pub async fn get_queue_use(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
    Query(UseRange { queue, days }): Query<UseRange>,
) -> Result<Json<QueueUse>> {
    within("days", days, 1..=QueueUse::MOST_DAYS)?;
    let db = &mut *console.db.read().await?;
    Ok(Json(queue_use::history(db, cluster.id, &queue, Timestamp::now(), days.unwrap_or(1)).await?))
}

/// The scheduler's own settings
///
/// They are changed by a proposal with `settings`.
#[utoipa::path(get, path = "/clusters/{name}/settings", tag = "clusters", responses((status = OK, body = SchedulerSettings)))]
pub async fn get_scheduler_settings(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
) -> Result<Json<SchedulerSettings>> {
    if !cluster.has_settings() {
        return Err(Error::not_found(format!("The console keeps only the queues of {}.", cluster.name)));
    }
    let db = &mut *console.db.read().await?;
    let live = live_revision(db, &cluster).await?;
    Ok(Json(health::settings::show(db, &cluster, &live).await?))
}

/// How the console polls a cluster
#[utoipa::path(get, path = "/clusters/{name}/health/settings", tag = "health", responses((status = OK, body = HealthSettings)))]
pub async fn get_health_settings(
    State(console): App,
    OnCluster(cluster, _): OnCluster,
) -> Result<Json<HealthSettings>> {
    Ok(Json(cluster.health_settings(&mut *console.db.read().await?).await?))
}

/// Change how the console polls a cluster
///
/// Only what is named changes, and it takes effect at once.
#[utoipa::path(
    patch, path = "/clusters/{name}/health/settings", tag = "health",
    request_body = HealthSettingsUpdate, responses((status = OK, body = HealthSettings))
)]
pub async fn update_health_settings(
    State(console): App,
    OnCluster(cluster, actor): OnCluster,
    Json(update): Json<HealthSettingsUpdate>,
) -> Result<Json<HealthSettings>> {
    actor.require_on(&cluster.name, Role::Admin)?;
    let named = [
        within("interval_seconds", update.interval_seconds, 0..=86_400)?,
        within("timeout_seconds", update.timeout_seconds, 1..=300)?,
        within("retention_days", update.retention_days, 1..=3650)?,
    ];
    let detail = named.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let mut tx = console.db.write().await?;
    clusters::update_health_settings(&mut tx, cluster.id, &update).await?;
    audit::record(&mut tx, actor.by(), Subject::Cluster(cluster.id), "polling_changed", &detail).await?;
    let settings = cluster.health_settings(&mut tx).await?;
    tidy(&mut tx, cluster.id, Timestamp::now(), settings.retention_days).await?;
    tx.commit().await?;
    cluster.poll_now.notify_one();
    Ok(Json(settings))
}

/// The setting in words, if it is given.
fn within(name: &str, value: Option<u32>, allowed: RangeInclusive<u32>) -> Result<Option<String>> {
    match value {
        Some(value) if !allowed.contains(&value) => Err(Error::invalid(format!(
            "`{name}` is {value}; it has to be from {} to {}.",
            allowed.start(),
            allowed.end()
        ))),
        value => Ok(value.map(|value| format!("{name} = {value}"))),
    }
}
