//! How the console reaches a cluster. A connector reads, observes and takes single steps; it decides nothing.
//!
//! An apply is a list of steps that the connector plans and the console stores. After a crash the step that was
//! running is run again, so each must find out for itself whether it has already had its effect.

mod command;
mod file;
mod yarn;
pub mod yunikorn;

use std::{path::Path, time::Duration};

use async_trait::async_trait;
use queuewright_schema::{
    Difference, DifferenceKind, Document, Documents, Environment, Rollout, SchedulerKind,
    constraints::NodeFacts,
    wire::{HealthSettings, HealthStatus, LiveQueue, Mismatch, Notice, SeenApplication, Target, Timestamp, Usage},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

pub(crate) use self::file::replace as replace_file;

use crate::config::ClusterEntry;

/// `folder` is that of `queuewright.toml`. Nothing is contacted yet.
pub fn for_entry(entry: &ClusterEntry, folder: &Path) -> anyhow::Result<Box<dyn Connector>> {
    let is_yarn = entry.scheduler != SchedulerKind::Yunikorn && (entry.url.is_some() || !entry.urls.is_empty());
    let for_yarn = [entry.user.is_some(), entry.password_file.is_some(), entry.password_env.is_some()];
    anyhow::ensure!(
        is_yarn || (entry.urls.is_empty() && entry.files.is_empty() && !for_yarn.contains(&true)),
        "`user`, `password_file`, `password_env` and `files` go with `urls`, and those are for a YARN ResourceManager"
    );
    Ok(match entry.scheduler {
        _ if is_yarn => yarn::connector(entry, folder)?,
        SchedulerKind::Yunikorn if entry.url.is_some() => Box::new(yunikorn::Yunikorn::new(entry)?),
        _ => Box::new(file::PlainFile::new(entry, folder)?),
    })
}

/// How long a step may take where neither the connector nor the cluster's entry says otherwise.
const APPLY_TIMEOUT: Duration = Duration::from_secs(30);

#[async_trait]
pub trait Connector: Send + Sync {
    /// Approvals are bound to its address.
    fn target(&self) -> Target;

    fn rollout(&self) -> Rollout {
        Rollout::OneReload
    }

    /// The names of the documents beside the queues that its store holds. The console alone keeps any others.
    fn documents(&self) -> &'static [&'static str] {
        &[]
    }

    /// Holds until an admin sets something else.
    fn default_polling(&self) -> HealthSettings {
        HealthSettings { interval_seconds: 30, timeout_seconds: 10, retention_days: 90 }
    }

    /// For how long a step that has not succeeded is tried again.
    fn patience(&self) -> Duration;

    /// The stored configuration. The caller gives up after the poll's time-out.
    async fn read(&self) -> Result<Stored, Fault>;

    /// Finds out whether a write would be allowed, without making one. Null if there is no way to tell.
    async fn rehearse_write(&self) -> Option<Result<(), Fault>> {
        None
    }

    /// Asks the running scheduler, if there is one.
    async fn observe(&self, _question: Question<'_>) -> Option<Observation> {
        None
    }

    /// Some of the scheduler's recent applications, at a cost to it that is bounded.
    async fn applications(&self, _sample: Sample<'_>) -> Result<Vec<SeenApplication>, Fault> {
        Ok(Vec::new())
    }

    /// The nodes that placement constraints choose among, with a time-out on every call.
    async fn nodes(&self, _timeout: Duration) -> Result<Vec<NodeFacts>, Fault> {
        Err(Fault::Unavailable("The console knows this cluster only as a file, so its nodes are unknown.".to_owned()))
    }

    /// Shown before approval, so it contacts nothing.
    fn plan(&self, base: &Document, wanted: &Document) -> Vec<PlannedStep>;

    /// The steps that take back a push, however far it got. They leave alone what someone else has stored since.
    fn plan_undo(&self, push: &Push, memo: &Value) -> Vec<PlannedStep>;

    /// Takes one step, with a time-out on every call. `memo` is the connector's own, and is stored after each step.
    async fn run(&self, action: &Value, push: &Push, memo: &mut Value) -> Result<Progress, Fault>;
}

/// What a cluster's store holds.
#[derive(Default)]
pub struct Stored {
    /// Empty if `missing`.
    pub text: String,
    /// Those that [`Connector::documents`] names.
    pub documents: Documents,
    pub missing: bool,
    /// The store keeps comments and order. If not, only the meaning is compared.
    pub verbatim: bool,
    pub notices: Vec<Notice>,
}

/// Why something did not work, told apart by what may have happened.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// Nothing happened, and it may work later.
    #[error("{0}")]
    Unavailable(String),
    /// It may or may not have happened, as when the reply to a write is lost. The step is tried again.
    #[error("{0}")]
    Uncertain(String),
    /// The cluster said no. What has been written is taken back.
    #[error("{0}")]
    Refused(String),
    /// It went wrong in a way that a person has to look at.
    #[error("{0}")]
    Stuck(String),
    #[error("The stored configuration has been edited outside the console. An approver can adopt or revert that edit.")]
    Moved,
}

/// One attempt to get a cluster from `base` to `wanted`.
#[derive(Clone)]
pub struct Push {
    /// What the store must hold for anything to be written.
    pub base: Document,
    pub wanted: Document,
    /// What stands beside the queues, before and after.
    pub base_documents: Documents,
    pub wanted_documents: Documents,
    pub environment: Environment,
    /// Unique to the attempt.
    pub marker: String,
    /// `wanted` is the live revision, put back over an outside edit that may have brought the scheduler down.
    pub restores: bool,
}

pub struct PlannedStep {
    /// An imperative: "Write the ConfigMap".
    pub title: String,
    pub effect: Effect,
    pub action: Value,
}

impl PlannedStep {
    pub fn new(title: impl Into<String>, effect: Effect, action: impl Serialize) -> Self {
        Self { title: title.into(), effect, action: serde_json::json!(action) }
    }
}

/// Reads back a step's action, or a memo.
fn recall<T: DeserializeOwned>(stored: &Value) -> Result<T, Fault> {
    T::deserialize(stored).map_err(|error| Fault::Stuck(format!("The stored plan cannot be read: {error}.")))
}

/// What a step does to the cluster.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Checks,
    Writes,
    Verifies,
}

/// How far a step got. The strings are shown beside it.
#[derive(Debug)]
pub enum Progress {
    Done(String),
    /// Done, and the running scheduler has the change.
    Confirmed(String, Vec<FieldOutcome>),
    /// To be run again shortly. If it is still so when patience runs out, the change needs attention.
    NotYet(String, Vec<Mismatch>),
    /// To be run again for as long as it takes, as for a drain. Other changes can apply meanwhile.
    Waiting(String),
    /// As `Waiting`, for a write that is left to someone else, such as a GitOps controller.
    HandedOver(String),
}

fn done(message: impl Into<String>) -> Result<Progress, Fault> {
    Ok(Progress::Done(message.into()))
}

/// What the running scheduler shows of one changed field.
#[derive(Debug, PartialEq, Serialize)]
pub struct FieldOutcome {
    pub queue: Option<String>,
    pub field: String,
    pub status: FieldStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldStatus {
    Confirmed,
    PendingRestart,
    NotShown,
}

pub struct Question<'a> {
    /// What the scheduler should be running. Null before the first import and during an apply.
    pub live: Option<&'a Document>,
    /// To fall back on for what the scheduler does not tell.
    pub assumed: Environment,
    /// For each call.
    pub timeout: Duration,
}

/// Which applications to ask for.
pub struct Sample<'a> {
    /// As at the last poll.
    pub queues: &'a [LiveQueue],
    /// Counts the samples, so that parts of a large cluster can take turns.
    pub round: usize,
    /// When the last sample was taken.
    pub since: Option<Timestamp>,
    pub timeout: Duration,
}

/// What a running scheduler said.
pub struct Observation {
    /// The console's checks of the scheduler, then the scheduler's own.
    pub checks: Vec<Check>,
    /// Null if it did not answer. Its own checks, if left out, are then unknown rather than gone.
    pub answer: Option<Answer>,
}

pub struct Answer {
    pub latency: Duration,
    /// When the scheduler's process was started. A new time means a restart.
    pub started_at: Option<Timestamp>,
    pub environment: Environment,
    pub usage: Usage,
    pub queues: Vec<LiveQueue>,
    /// Where it differs from the live revision.
    pub mismatches: Vec<Mismatch>,
    pub notices: Vec<Notice>,
}

#[derive(Debug)]
pub struct Check {
    /// Unique within a cluster, and the key of the check's history.
    pub name: String,
    pub description: String,
    pub from_scheduler: bool,
    pub status: HealthStatus,
    pub diagnosis: Option<String>,
}

impl Check {
    /// One of the console's own, with a null `verdict` if it could not be made, or else why it fails.
    pub fn ours(name: &str, description: &str, verdict: Option<Result<(), String>>) -> Self {
        let (status, diagnosis) = match verdict {
            None => (HealthStatus::Unknown, None),
            Some(Ok(())) => (HealthStatus::Ok, None),
            Some(Err(diagnosis)) => (HealthStatus::Failing, Some(diagnosis)),
        };
        Self { name: name.to_owned(), description: description.to_owned(), from_scheduler: false, status, diagnosis }
    }
}

/// Mismatches as a sentence's worth of text.
pub fn describe(mismatches: &[Mismatch]) -> String {
    crate::some_of(mismatches.iter().map(|Mismatch { queue, field, expected, found }| {
        let queue = queue.as_ref().map(|queue| format!("{queue}: ")).unwrap_or_default();
        format!("{queue}{field} is {found} instead of {expected}")
    }))
}

/// The innermost cause, which for a network error is the one that says something.
pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

fn mismatch(path: &str, field: &str, expected: &str, found: &str) -> Mismatch {
    let queue = (!path.is_empty()).then(|| path.to_owned());
    Mismatch { queue, field: field.to_owned(), expected: expected.to_owned(), found: found.to_owned() }
}

/// A queue's `name` stands for its being there or not.
fn changed_fields(difference: &Difference) -> Vec<String> {
    let mut fields = vec![difference.field.clone().unwrap_or_else(|| "name".to_owned())];
    if difference.kind == DifferenceKind::Added {
        fields.extend(difference.after.iter().filter_map(Value::as_object).flat_map(|set| set.keys().cloned()));
    }
    fields
}
