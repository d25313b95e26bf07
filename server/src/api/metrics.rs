//! `/metrics`, in Prometheus's text format.

use std::{collections::BTreeMap, fmt::Display};

use axum::{extract::State, http::header, response::IntoResponse};

use super::App;
use crate::{
    error::Result,
    health,
    store::{changes, revisions},
    word,
    workflow::views,
};

/// A gauge's name after `queuewright_`, and its help.
type Gauge = (&'static str, &'static str);

const BUILD: Gauge = ("build_info", "The running version.");
const CONFIG: Gauge = ("config_ok", "Whether queuewright.toml, as it stands, is in force.");
const REVISION: Gauge = ("live_revision", "The number of the cluster's live revision.");
const SYNC: Gauge = ("sync", "1, with whether the cluster has its live revision as the state.");
const CHECK: Gauge = ("health_check", "1, with the check's latest result as the status.");
const CHANGES: Gauge = ("open_changes", "How many changes are in each open state.");

#[derive(Default)]
struct Gauges(BTreeMap<Gauge, String>);

impl Gauges {
    fn set(&mut self, gauge: Gauge, labels: &[(&str, &str)], value: impl Display) {
        let escaped = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        let labels: Vec<_> = labels.iter().map(|(name, value)| format!("{name}=\"{}\"", escaped(value))).collect();
        let labels = if labels.is_empty() { String::new() } else { format!("{{{}}}", labels.join(",")) };
        *self.0.entry(gauge).or_default() += &format!("queuewright_{}{labels} {value}\n", gauge.0);
    }

    fn text(self) -> String {
        let family = |((name, help), lines)| {
            format!("# HELP queuewright_{name} {help}\n# TYPE queuewright_{name} gauge\n{lines}")
        };
        self.0.into_iter().map(family).collect()
    }
}

pub async fn metrics(State(console): App) -> Result<impl IntoResponse> {
    let db = &mut *console.db.read().await?;
    let mut gauges = Gauges::default();
    gauges.set(BUILD, &[("version", env!("CARGO_PKG_VERSION"))], 1);
    gauges.set(CONFIG, &[], u8::from(console.config_problem().is_none()));
    for cluster in console.clusters() {
        let name = ("cluster", cluster.name.as_str());
        if let Some(live) = revisions::live(db, cluster.id).await? {
            gauges.set(REVISION, &[name], live.number);
        }
        gauges.set(SYNC, &[name, ("state", &word(&views::sync(db, &cluster).await?.state))], 1);
        let settings = cluster.health_settings(db).await?;
        for check in health::current_checks(db, &cluster, &settings).await? {
            gauges.set(CHECK, &[name, ("check", &check.name), ("status", &word(&check.status))], 1);
        }
        let mut counts = BTreeMap::<_, u32>::new();
        for change in changes::open(db, cluster.id).await? {
            *counts.entry(change.state).or_default() += 1;
        }
        for (state, count) in counts {
            gauges.set(CHANGES, &[name, ("state", &word(&state))], count);
        }
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], gauges.text()))
}
