//! The scheduler's settings as they stand: approved, inherited, and waiting for a restart.

use anyhow::Result;
use queuewright_schema::{
    settings::{self, Alterations, Settings},
    wire::{Notice, NoticeLevel, SchedulerSettings, Timestamp},
};

use crate::{
    console::Cluster,
    store::{Connection, bundles, health::events, revisions::Live},
};

/// Remembers a start that has not been seen before, with the settings that the scheduler found then.
pub async fn note_start(db: &mut Connection, cluster: &Cluster, at: Timestamp, stored_now: Settings) -> Result<()> {
    if events::knows_start(db, cluster.id, at).await? {
        return Ok(());
    }
    let settings = match events::bundle_before_applies(db, cluster.id, at).await? {
        Some(bundle) => bundles::documents(db, &bundle).await?.settings(),
        None => stored_now,
    };
    events::add_start(db, cluster.id, at, &settings).await
}

/// The settings of `wanted` that take a restart, each with the value that the scheduler started with.
async fn pending(db: &mut Connection, cluster: &Cluster, wanted: &Settings) -> Result<Alterations> {
    let started_with = events::settings_at_start(db, cluster.id).await?;
    let mut pending = started_with.map(|running| running.alterations_from(wanted)).unwrap_or_default();
    pending.retain(|key, _| settings::needs_restart(cluster.kind(), key));
    Ok(pending)
}

pub async fn show(db: &mut Connection, cluster: &Cluster, live: &Live) -> Result<SchedulerSettings> {
    let values = bundles::documents(db, &live.bundle).await?.settings();
    let mut inherited = Settings(cluster.environment(db).await?.site);
    inherited.0.retain(|key, _| values.get(key).is_none());
    Ok(SchedulerSettings { revision: live.number, pending: pending(db, cluster, &values).await?, values, inherited })
}

pub async fn pending_notice(db: &mut Connection, cluster: &Cluster, live: &Live) -> Result<Option<Notice>> {
    let keys: Vec<_> = show(db, cluster, live).await?.pending.into_keys().map(|key| format!("`{key}`")).collect();
    let message = format!("Pending until the scheduler is restarted: {}.", keys.join(", "));
    Ok((!keys.is_empty()).then_some(Notice { level: NoticeLevel::Warning, message }))
}
