//! YuniKorn on Kubernetes. Its REST API cannot write, so a push goes through a ConfigMap and is then looked for in
//! the running scheduler.

mod applications;
mod apply;
mod compare;
mod expected;
mod health;
pub mod kubernetes;
pub mod maps;
mod nodes;
mod rest;
#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::{Context, ensure};
use async_trait::async_trait;
use queuewright_schema::{
    Document, Documents,
    constraints::NodeFacts,
    settings,
    wire::{SeenApplication, Target},
};
use serde_json::Value;

use self::{kubernetes::Kubernetes, maps::CONFIGS, rest::Rest};
use super::{
    APPLY_TIMEOUT, Connector, Fault, Observation, PlannedStep, Progress, Push, Question, Sample, Stored, recall,
};
use crate::config::{ClusterEntry, parse_url};

pub struct Yunikorn {
    rest: Rest,
    kubernetes: Kubernetes,
    /// The one in force, where that is not the one that the ConfigMaps name.
    policy_group: Option<String>,
    timeout: Duration,
}

impl Yunikorn {
    pub fn new(entry: &ClusterEntry) -> anyhow::Result<Self> {
        ensure!(entry.file.is_none() && entry.reload.is_none(), "give it either a `url`, or a `file` and its `reload`");
        let url = parse_url(entry.url.as_deref().unwrap_or_default()).context("url")?;
        let timeout = entry.apply_timeout().unwrap_or(APPLY_TIMEOUT);
        Ok(Self {
            rest: Rest::new(url, entry.ca_file.as_deref())?,
            kubernetes: Kubernetes::new(entry, timeout)?,
            policy_group: entry.policy_group.clone(),
            timeout,
        })
    }
}

#[async_trait]
impl Connector for Yunikorn {
    fn target(&self) -> Target {
        let address =
            format!("{}/{CONFIGS} {}, for {}", self.kubernetes.namespace, self.kubernetes.route(), self.rest.address());
        Target { kind: "ConfigMap".to_owned(), address, confirms: true }
    }

    fn documents(&self) -> &'static [&'static str] {
        &[settings::DOCUMENT]
    }

    fn patience(&self) -> Duration {
        self.timeout
    }

    async fn read(&self) -> Result<Stored, Fault> {
        let maps = self.kubernetes.read().await?;
        let key = maps.queue_key(self.policy_group.as_deref());
        let documents = Documents::default().with_settings(&maps.settings());
        Ok(Stored { text: maps.text(&key), documents, missing: false, verbatim: true, notices: maps.notices(&key) })
    }

    async fn rehearse_write(&self) -> Option<Result<(), Fault>> {
        Some(self.kubernetes.rehearse_write().await)
    }

    async fn observe(&self, question: Question<'_>) -> Option<Observation> {
        Some(health::observe(&self.rest, question).await)
    }

    async fn applications(&self, sample: Sample<'_>) -> Result<Vec<SeenApplication>, Fault> {
        applications::sample(&self.rest, sample).await
    }

    async fn nodes(&self, timeout: Duration) -> Result<Vec<NodeFacts>, Fault> {
        Ok(self.rest.nodes(timeout).await?.into_iter().map(nodes::Node::facts).collect())
    }

    fn plan(&self, _base: &Document, _wanted: &Document) -> Vec<PlannedStep> {
        apply::plan()
    }

    fn plan_undo(&self, _push: &Push, _memo: &Value) -> Vec<PlannedStep> {
        apply::plan_undo()
    }

    async fn run(&self, action: &Value, push: &Push, memo: &mut Value) -> Result<Progress, Fault> {
        self.take_step(recall(action)?, push, memo).await
    }
}
