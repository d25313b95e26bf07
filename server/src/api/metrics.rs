//! `/metrics`, in Prometheus's text format. Without a token it has only counts, and no name of a cluster or a check.

use std::collections::BTreeMap;

use axum::{
    extract::State,
    http::{HeaderMap, header},
    response::IntoResponse,
};
use queuewright_schema::wire::{HealthStatus, SyncState};

use super::App;
use crate::{
    accounts::Actor,
    console::Cluster,
    error::Result,
    health,
    store::{
        Connection, changes,
        health::latency,
        overview::{self, Overview},
        revisions, webhooks,
    },
    word,
    workflow::views,
};

/// A gauge's name after `queuewright_`, and its help.
type Gauge = (&'static str, &'static str);

const BUILD: Gauge = ("build_info", "The running version.");
const CONFIG: Gauge = ("config_ok", "Whether queuewright.toml, as it stands, is in force.");
const BY_HEALTH: Gauge = ("clusters_by_health", "How many clusters have each status as their worst.");
const BY_SYNC: Gauge = ("clusters_by_sync", "How many clusters are in sync, drifted or unknown.");
const DELIVERIES: Gauge = ("pending_deliveries", "How many webhook messages wait to be sent.");
const REVISION: Gauge = ("live_revision", "The number of the cluster's live revision.");
const SYNC: Gauge = ("sync", "1 for the state that the cluster is in, and 0 for the others.");
const CHECK: Gauge = ("health_check", "1 for the check's latest status, and 0 for the others.");
const POLLED: Gauge = ("last_poll_timestamp_seconds", "When the cluster was last polled.");
const LATENCY: Gauge = ("poll_latency_seconds", "How long the cluster last took to answer.");
const PENDING: Gauge = ("settings_pending_restart", "How many of the scheduler's settings await its restart.");
const CHANGES: Gauge = ("open_changes", "How many changes are in each open state.");

const STATUSES: [HealthStatus; 4] =
    [HealthStatus::Ok, HealthStatus::Failing, HealthStatus::Stale, HealthStatus::Unknown];
const SYNC_STATES: [SyncState; 3] = [SyncState::InSync, SyncState::Drifted, SyncState::Unknown];

/// Each gauge's values, by their labels as written.
#[derive(Default)]
struct Gauges(BTreeMap<Gauge, BTreeMap<String, f64>>);

impl Gauges {
    fn add(&mut self, gauge: Gauge, labels: &[(&str, &str)], value: impl Into<f64>) {
        let escaped = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        let labels: Vec<_> = labels.iter().map(|(name, value)| format!("{name}=\"{}\"", escaped(value))).collect();
        let labels = if labels.is_empty() { String::new() } else { format!("{{{}}}", labels.join(",")) };
        *self.0.entry(gauge).or_default().entry(labels).or_default() += value.into();
    }

    fn text(self) -> String {
        let family = |((name, help), values): (Gauge, BTreeMap<String, f64>)| {
            let lines: String =
                values.iter().map(|(labels, value)| format!("queuewright_{name}{labels} {value}\n")).collect();
            format!("# HELP queuewright_{name} {help}\n# TYPE queuewright_{name} gauge\n{lines}")
        };
        self.0.into_iter().map(family).collect()
    }
}

pub async fn metrics(State(console): App, headers: HeaderMap, actor: Result<Actor>) -> Result<impl IntoResponse> {
    let has_token = headers
        .get(header::AUTHORIZATION)
        .is_some_and(|value| value.as_bytes().to_ascii_lowercase().starts_with(b"bearer "));
    let by_name = match actor {
        // A scraper whose token has expired should fail, rather than quietly lose its series.
        Err(refusal) if has_token => return Err(refusal),
        actor => actor.is_ok() || console.has_public_metrics(),
    };
    let db = &mut *console.db.read().await?;
    let mut gauges = Gauges::default();
    gauges.add(BUILD, &[("version", env!("CARGO_PKG_VERSION"))], 1);
    gauges.add(CONFIG, &[], console.config_problem().is_none());
    for name in console.webhooks().keys() {
        gauges.add(DELIVERIES, &[], webhooks::count_pending(db, name).await?);
    }
    let clusters = console.clusters();
    let overviews = overview::of(db, &clusters.iter().map(|cluster| cluster.id).collect::<Vec<_>>()).await?;
    for (cluster, Overview { polling, checks, .. }) in clusters.into_iter().zip(overviews) {
        let sync = views::sync(db, &cluster).await?.state;
        let worst = health::summarise(checks, &polling.or(cluster.connector.default_polling())).status;
        for status in STATUSES {
            gauges.add(BY_HEALTH, &[("status", &word(&status))], status == worst);
        }
        for state in SYNC_STATES {
            gauges.add(BY_SYNC, &[("state", &word(&state))], state == sync);
        }
        if by_name {
            add_cluster(db, &cluster, sync, &mut gauges).await?;
        }
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], gauges.text()))
}

async fn add_cluster(db: &mut Connection, cluster: &Cluster, sync: SyncState, gauges: &mut Gauges) -> Result<()> {
    let name = ("cluster", cluster.name.as_str());
    if let Some(live) = revisions::live(db, cluster.id).await? {
        gauges.add(REVISION, &[name], live.number.0 as f64);
        if cluster.has_settings() {
            gauges.add(PENDING, &[name], health::settings::show(db, cluster, &live).await?.pending.len() as f64);
        }
    }
    for state in SYNC_STATES {
        gauges.add(SYNC, &[name, ("state", &word(&state))], state == sync);
    }
    let settings = cluster.health_settings(db).await?;
    let checks = health::current_checks(db, cluster, &settings).await?;
    for check in &checks {
        for status in STATUSES {
            gauges.add(CHECK, &[name, ("check", &check.name), ("status", &word(&status))], status == check.status);
        }
    }
    if let Some(check) = checks.first() {
        gauges.add(POLLED, &[name], check.checked_at.as_second() as f64);
    }
    if let Some(milliseconds) = latency::latest(db, cluster.id).await? {
        gauges.add(LATENCY, &[name], milliseconds / 1000.0);
    }
    for change in changes::open(db, cluster.id).await? {
        gauges.add(CHANGES, &[name, ("state", &word(&change.state))], 1);
    }
    Ok(())
}
