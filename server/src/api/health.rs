//! A cluster's health history, and how it is polled.

use std::ops::RangeInclusive;

use axum::extract::State;
use jiff::SignedDuration;
use queuewright_schema::wire::{Health, HealthSettings, HealthSettingsUpdate, Role, Timestamp};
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
    },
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
