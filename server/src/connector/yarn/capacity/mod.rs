//! The Capacity Scheduler, through its mutation API or through its file and a refresh.

mod apply;
pub(super) mod facts;
mod plan;
mod repair;
mod states;
mod store;

use std::{sync::atomic::AtomicBool, time::Duration};

use async_trait::async_trait;
use queuewright_schema::{
    Document, Rollout, SchedulerKind,
    constraints::NodeFacts,
    wire::{HealthSettings, SeenApplication, Target},
};
use serde_json::Value;

use super::{POLLING, Yarn};
use crate::connector::{Connector, Fault, Observation, PlannedStep, Progress, Push, Question, Sample, Stored, recall};

pub struct Capacity {
    yarn: Yarn,
    /// The ResourceManager's store was `file` when it last answered.
    reads_a_file: AtomicBool,
}

impl Capacity {
    pub(super) fn new(yarn: Yarn) -> Self {
        Self { yarn, reads_a_file: AtomicBool::new(false) }
    }
}

#[async_trait]
impl Connector for Capacity {
    fn target(&self) -> Target {
        self.yarn.target()
    }

    fn rollout(&self) -> Rollout {
        Rollout::Planned
    }

    fn default_polling(&self) -> HealthSettings {
        POLLING
    }

    fn patience(&self) -> Duration {
        self.yarn.timeout
    }

    async fn read(&self) -> Result<Stored, Fault> {
        self.stored().await
    }

    /// The mutation API has no dry run.
    async fn rehearse_write(&self) -> Option<Result<(), Fault>> {
        self.yarn.files.rehearse().await
    }

    async fn observe(&self, question: Question<'_>) -> Option<Observation> {
        Some(self.yarn.observe(SchedulerKind::Capacity, question, facts::compare).await)
    }

    async fn applications(&self, sample: Sample<'_>) -> Result<Vec<SeenApplication>, Fault> {
        self.yarn.applications(sample).await
    }

    async fn nodes(&self, timeout: Duration) -> Result<Vec<NodeFacts>, Fault> {
        self.yarn.rest.nodes(timeout).await
    }

    fn plan(&self, base: &Document, wanted: &Document) -> Vec<PlannedStep> {
        plan::plan(base, wanted)
    }

    fn plan_undo(&self, push: &Push, _memo: &Value) -> Vec<PlannedStep> {
        plan::plan_undo(push)
    }

    async fn run(&self, action: &Value, push: &Push, memo: &mut Value) -> Result<Progress, Fault> {
        let mut kept = if memo.is_null() { apply::Memo::default() } else { recall(memo)? };
        let progress = self.take_step(recall(action)?, push, &mut kept).await;
        *memo = serde_json::json!(kept);
        progress
    }
}
