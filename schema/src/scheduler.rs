//! The one trait behind which each scheduler keeps its own words and rules.

use std::{fmt, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Diagnostic, Edit, Environment, Model, Node, Operation, Rule, Share, Version,
    access::Access,
    catalogue::{Catalogue, Inheritance},
    form::Forms,
    placement::{Placer, Sites},
    text::Splice,
    value,
    wire::LiveQueue,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SchedulerKind {
    Yunikorn,
    Capacity,
    Fair,
}

impl SchedulerKind {
    pub const ALL: &[Self] = &[Self::Yunikorn, Self::Capacity, Self::Fair];

    pub fn scheduler(self) -> &'static dyn Scheduler {
        match self {
            Self::Yunikorn => &crate::yunikorn::Yunikorn,
            Self::Capacity => &crate::capacity::Capacity,
            Self::Fair => &crate::fair::Fair,
        }
    }

    /// What tells where jobs land. `live` may be empty; it adds the queues that rules have created, and those that drain.
    ///
    /// Not part of [`Scheduler`], or the browser would load the simulators with the queue tree.
    pub fn placer(self, model: &Model, environment: &Environment, live: &[LiveQueue]) -> Placer {
        match self {
            Self::Yunikorn => crate::yunikorn::placer(model, environment, live),
            Self::Capacity => crate::capacity::placer(model, environment, live),
            Self::Fair => crate::fair::placer(model, environment, live),
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Yunikorn => "yunikorn",
            Self::Capacity => "capacity",
            Self::Fair => "fair",
        }
    }

    /// The scheduler that a text is for, judged by its content.
    pub fn detect(text: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.scheduler().recognises(text))
    }

    pub fn newest_version(self) -> Version {
        *self.scheduler().versions().last().expect("a scheduler has a version")
    }
}

impl fmt::Display for SchedulerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for SchedulerKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|kind| kind.as_str() == text).ok_or_else(|| {
            let known: Vec<_> = Self::ALL.iter().map(|kind| kind.as_str()).collect();
            format!("`{text}` is not one of {}", known.join(", "))
        })
    }
}

/// What a text was read as. Reading cannot fail: it gives the best tree it can.
pub struct Reading {
    pub model: Model,
    /// What only the text shows, such as bad syntax or a key given twice.
    pub problems: Vec<Diagnostic>,
    /// Absent if the text is too broken to have a tree.
    pub source: Option<Box<dyn Source>>,
}

/// The link from a model back to its text.
pub trait Source: Send + Sync {
    /// The bytes of a field, or failing that of the nearest thing that holds it.
    fn locate(&self, text: &str, node: &Node, field: &[String]) -> Option<Range<usize>>;

    /// The smallest replacements that carry out operations on `model`, or why there are none. They overlap where the
    /// operations get in each other's way.
    fn splice(&self, text: &str, model: &Model, operations: &[Operation]) -> Result<Vec<Splice>, String>;
}

/// How a change reaches the scheduler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rollout {
    /// The new file replaces the old one.
    OneReload,
    /// By an apply plan, which can stop and drain queues first.
    Planned,
}

/// The value that holds for a field which a queue does not set.
#[derive(Clone, Debug, PartialEq)]
pub struct Effective {
    pub value: Value,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// From the node with this path: an ancestor, or the settings.
    Inherited(String),
    Default,
}

pub trait Scheduler: Sync {
    /// The name that people know it by.
    fn title(&self) -> &'static str;

    /// The usual name of its queue file.
    fn file_name(&self) -> &'static str;

    /// The supported versions, oldest first.
    fn versions(&self) -> &'static [Version];

    fn catalogue(&self) -> &'static Catalogue;

    /// What the editor's forms need beyond the catalogue.
    fn forms(&self) -> &'static dyn Forms;

    fn rules(&self) -> Vec<&'static Rule>;

    /// Its settings from outside the queue file, where changes can alter them.
    fn settings(&self) -> Option<&'static crate::settings::Guide> {
        None
    }

    /// A realistic configuration without problems.
    fn sample(&self) -> &'static str;

    /// Whether a text, however faulty, is meant for this scheduler.
    fn recognises(&self, text: &str) -> bool;

    fn read(&self, text: &str) -> Reading;

    /// Runs on each keystroke, so it sees the model and never the text.
    fn check(&self, model: &Model, environment: &Environment) -> Vec<Diagnostic>;

    /// The problems of going from `base` to `model`, beyond those of `model` itself.
    fn check_transition(
        &self,
        base: &Model,
        model: &Model,
        environment: &Environment,
        rollout: Rollout,
    ) -> Vec<Diagnostic>;

    /// Both of these. A scheduler for which they share work does that once.
    fn check_change(
        &self,
        base: &Model,
        model: &Model,
        environment: &Environment,
        rollout: Rollout,
    ) -> Vec<Diagnostic> {
        let mut problems = self.check(model, environment);
        problems.extend(self.check_transition(base, model, environment, rollout));
        problems
    }

    /// What each node really gets, by node id.
    fn shares(&self, model: &Model, environment: &Environment) -> Vec<Share>;

    /// Who may submit to and administer each queue.
    fn access(&self, model: &Model, environment: &Environment) -> Access;

    /// The parents below which a job can create a queue.
    fn creation_sites(&self, model: &Model, environment: &Environment) -> Sites;

    /// The queues that the scheduler would run, by path. It can add some of its own, or fail to create some.
    fn running_shares(&self, model: &Model, environment: &Environment) -> Vec<(String, Share)> {
        let shares = model.nodes().iter().zip(self.shares(model, environment));
        shares.filter(|(node, _)| node.is_queue()).map(|(node, share)| (node.path.to_string(), share)).collect()
    }

    /// A node's fields in one spelling, without those that say nothing. Equal results have the same meaning.
    fn meaning(&self, model: &Model, node: &Node) -> Value;

    /// A scalar as people read it: `2Ti` as "2 TiB".
    fn display(&self, node: &Node, field: &[String], value: &Value) -> Option<String>;

    /// What the scheduler takes for a value as people type it, if that differs: "0.5 GiB" as `512Mi`.
    fn respell(&self, node: &Node, field: &[String], typed: &str) -> Option<String>;

    /// The edits that must come before this one, such as dropping stale keys that a new queue would take over.
    fn preparations(&self, _model: &Model, _edit: &Edit) -> Vec<Edit> {
        Vec::new()
    }

    /// The edits that belong with this one, such as those to the rules that name a renamed queue.
    /// They are made after it, and name queues by their new paths.
    fn consequences(&self, model: &Model, edit: &Edit) -> Vec<Edit>;

    /// Whether a queue holds queues rather than applications.
    fn is_parent(&self, node: &Node) -> bool;

    /// Whether the configuration closes a queue to new applications.
    fn is_stopped(&self, _model: &Model, _node: &Node) -> bool {
        false
    }

    /// What goes before and after a line to make it a comment.
    fn comment_marks(&self) -> [&'static str; 2];

    fn effective(&self, model: &Model, _environment: &Environment, node: &Node, field: &[String]) -> Option<Effective> {
        catalogue_effective(self.catalogue(), model, node, field)
    }
}

/// The inherited or default value, as far as the JSON Schema tells it.
pub(crate) fn catalogue_effective(
    catalogue: &'static Catalogue,
    model: &Model,
    node: &Node,
    path: &[String],
) -> Option<Effective> {
    let field = catalogue.fields_of(node.kind).descend(path)?;
    let inherited = model
        .ancestors(node)
        .filter(|ancestor| ancestor.is_queue())
        .filter_map(|ancestor| Some((ancestor, value::get(ancestor.fields(), path)?)))
        .next()
        .filter(|(_, value)| match &field.inheritance {
            Inheritance::None => false,
            Inheritance::All => true,
            Inheritance::Only(values) => values.iter().any(|only| only.eq_ignore_ascii_case(&value::to_text(value))),
        });
    match inherited {
        Some((ancestor, value)) => {
            Some(Effective { value: value.clone(), origin: Origin::Inherited(ancestor.path.to_string()) })
        }
        None => field.default.clone().map(|value| Effective { value, origin: Origin::Default }),
    }
}
