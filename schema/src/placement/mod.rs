//! Where a job lands, and why. Each scheduler's folder has its own simulator; what they share is here.

mod queues;
pub mod replay;
pub(crate) mod sites;
mod trial;
mod what_if;

use std::{collections::BTreeMap, sync::Arc};

pub(crate) use queues::{Known, Queues};
use serde::{Deserialize, Serialize};
pub use sites::Sites;
pub(crate) use trial::{Miss, Trial};
pub use what_if::{Fit, QueueAtSize, at_size};

use crate::{NodeId, Resources};

/// The tag that every application on Kubernetes has. It holds no dot, so it is never a full path.
pub(crate) const NAMESPACE: &str = "namespace";

/// What a scheduler knows of an application when it places it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Job {
    pub user: String,
    /// The primary group first.
    #[serde(default)]
    pub groups: Vec<String>,
    /// The queue that it asks for.
    #[serde(default)]
    pub queue: Option<String>,
    /// For YuniKorn: `namespace`, `namespace.parentqueue`.
    #[serde(default)]
    pub tags: BTreeMap<String, String>,
    /// For YARN.
    #[serde(default)]
    pub app_name: Option<String>,
}

impl Job {
    /// "etl-bot, in group ml, asking for root.ml".
    pub fn words(&self) -> String {
        let groups = match &self.groups[..] {
            [] => None,
            [group] => Some(format!("in group {group}")),
            groups => Some(format!("in groups {}", groups.join(", "))),
        };
        let queue = self.queue.iter().map(|queue| format!("asking for {queue}"));
        let tags = self.tags.iter().map(|(tag, value)| format!("with {tag} {value}"));
        let name = self.app_name.iter().map(|name| format!("running “{name}”"));
        [self.user.clone()]
            .into_iter()
            .chain(groups)
            .chain(queue)
            .chain(tags)
            .chain(name)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// A part of a [`Job`] besides its user.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Groups,
    Queue,
    /// With its name in lower case.
    Tag(String),
    AppName,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Placement {
    /// Null if the job is rejected.
    pub queue: Option<String>,
    /// The rules that were tried, then the checks that followed. Of a rejection, the last step says why.
    pub steps: Vec<Step>,
    /// Present if the queue would be created for this job.
    pub creation: Option<Creation>,
}

impl Placement {
    pub fn rejection(&self) -> Option<&str> {
        self.steps.last().filter(|_| self.queue.is_none()).map(|step| step.reason.as_str())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// The rule's number, from 1. Null for what the scheduler does besides its rules.
    pub rule: Option<usize>,
    pub title: String,
    pub outcome: Outcome,
    pub reason: String,
    /// Where a queue was missing, the flag that allowed or stopped its creation.
    pub decided_by: Option<Flag>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It chose the queue.
    Matched,
    /// It left the job to what follows.
    Passed,
    /// A check that the job got through.
    Allowed,
    Rejected,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Matched => "matched",
            Self::Passed => "passed",
            Self::Allowed => "allowed",
            Self::Rejected => "rejected",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    /// The rule's `create`.
    Rule,
    /// The parent's auto-creation flag.
    Queue,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Creation {
    pub decided_by: Flag,
    /// What the new queue gets from its template, or for want of one.
    pub limits: Vec<Setting>,
}

/// A limit in words, with the queue that sets it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Setting {
    pub name: String,
    pub value: String,
    /// Empty for the scheduler's settings; null for a default.
    pub from: Option<String>,
}

impl Setting {
    pub(crate) fn new(name: impl Into<String>, value: impl Into<String>, from: Option<&str>) -> Self {
        Self { name: name.into(), value: value.into(), from: from.map(str::to_owned) }
    }

    pub fn origin(&self) -> String {
        match self.from.as_deref() {
            None => "by default".to_owned(),
            Some("") => "from the settings".to_owned(),
            Some(queue) => format!("from {queue}"),
        }
    }
}

/// A rule as a row of a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RuleSummary {
    /// In the scheduler's word: `provided`, `u:%user`.
    pub title: String,
    /// Whose jobs it looks at.
    pub applies_to: String,
    /// The queue, with placeholders for what depends on the job.
    pub target: String,
    pub creates: bool,
    /// What becomes of a job when the target cannot be used, if it is not left to the next rule.
    pub otherwise: Option<&'static str>,
}

/// A scheduler's placement, set up for one model.
pub(crate) trait Simulator: Send + Sync {
    fn rules(&self) -> Vec<RuleSummary>;

    /// What of a job this scheduler can place by.
    fn inputs(&self) -> Vec<Input>;

    /// What the rules alone do not tell, in sentences.
    fn notes(&self) -> Vec<String>;

    /// Why the answers may be wrong, such as rules that are not in the file.
    fn blind_spot(&self) -> Option<String> {
        None
    }

    /// The queue, or None after a step that rejects.
    fn place(&self, trial: &mut Trial) -> Option<String>;

    fn user_limits(&self, queue: NodeId, job: &Job) -> Vec<Setting>;

    /// How much of a queue's maximum a job's first container can have.
    fn room_to_start(&self, _queue: NodeId, max: Resources) -> Resources {
        max
    }
}

/// Answers for one model. Setting it up takes one pass over the tree; a job then costs a walk through the rules.
#[derive(Clone)]
pub struct Placer(Arc<dyn Simulator>);

impl Placer {
    /// `simulator` is None for a model without queues.
    pub(crate) fn new(simulator: Option<impl Simulator + 'static>) -> Self {
        Self(simulator.map_or_else(|| Arc::new(NoQueues) as Arc<dyn Simulator>, |simulator| Arc::new(simulator)))
    }

    /// In the order in which they are tried.
    pub fn rules(&self) -> Vec<RuleSummary> {
        self.0.rules()
    }

    pub fn inputs(&self) -> Vec<Input> {
        self.0.inputs()
    }

    pub fn notes(&self) -> Vec<String> {
        self.0.notes()
    }

    pub fn blind_spot(&self) -> Option<String> {
        self.0.blind_spot()
    }

    pub fn place(&self, job: &Job) -> Placement {
        self.try_out(job).0
    }

    /// The limits that hold for the job's user in a queue.
    pub fn user_limits(&self, queue: NodeId, job: &Job) -> Vec<Setting> {
        self.0.user_limits(queue, job)
    }

    fn try_out(&self, job: &Job) -> (Placement, trial::Consulted) {
        let mut trial = Trial::new(job);
        let queue = self.0.place(&mut trial);
        trial.finish(queue)
    }
}

impl PartialEq for Placer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

struct NoQueues;

impl Simulator for NoQueues {
    fn rules(&self) -> Vec<RuleSummary> {
        Vec::new()
    }

    fn inputs(&self) -> Vec<Input> {
        Vec::new()
    }

    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    fn place(&self, trial: &mut Trial) -> Option<String> {
        trial.check("Queue").reject("The configuration has no queues.")
    }

    fn user_limits(&self, _: NodeId, _: &Job) -> Vec<Setting> {
        Vec::new()
    }
}
