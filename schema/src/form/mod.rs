//! What the editor's forms need of a scheduler beyond its catalogue: values with parts, and how siblings divide a parent.

mod apportion;
mod division;
mod modes;
mod place;
pub(crate) mod relist;
mod room;
mod suggestions;

pub(crate) use apportion::apportion;
pub use division::{Division, Part, Unit};
pub(crate) use division::{HUNDRED, ONE, scaled, unscaled};
pub use modes::{Mode, Refusal, Switch, Switched, switch_mode};
pub use place::Place;
pub use room::{Room, Shift, Wishes, with_room};
use serde_json::Value;
pub use suggestions::suggestions;

use crate::{Edit, Environment, Model, Node};

/// A value that a queue made by the scheduler takes from the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Bequest {
    /// The field of the created queue.
    pub path: Vec<String>,
    pub value: Value,
    /// The path of the node that holds the template, and the field there.
    pub holder: String,
    pub holder_field: String,
}

/// Reached by [`Scheduler::forms`](crate::Scheduler::forms).
pub trait Forms: Sync {
    /// Each way in which a queue is divided among its children: by resource, or by node label.
    fn divisions(&self, model: &Model, environment: &Environment, parent: &Node) -> Vec<Division>;

    /// The edit that gives a child this amount.
    fn assign(&self, division: &Division, child: &Node, amount: i64) -> Edit;

    /// An amount as people type it, in the units of [`Resources`](crate::Resources).
    fn typed_amount(&self, resource: &str, typed: &str) -> Option<i64>;

    /// The modes that siblings can be switched between.
    fn modes(&self) -> &'static [Mode] {
        &[]
    }

    fn switch_mode(&self, _model: &Model, _environment: &Environment, _switch: &Switch) -> Result<Vec<Edit>, Refusal> {
        Err(Refusal::Unavailable("This scheduler has only one way to divide a queue.".to_owned()))
    }

    /// The parts of a field that has a `contentSchema`, even while it is not set. None if the text has no such form.
    fn unpack(&self, _node: &Node, _key: &str, _text: Option<&str>) -> Option<Value> {
        None
    }

    /// The text for these parts, which keeps as much of `old` as it can.
    fn pack(&self, _key: &str, _old: &str, _parts: &Value) -> Option<String> {
        None
    }

    /// What the queue at `path`, which is not in the file, gets when the scheduler creates it.
    fn template(&self, model: &Model, path: &str, is_parent: bool) -> Vec<Bequest>;
}

/// The nearest ancestor that is in the file, and how many levels above `path` it lies.
pub(crate) fn declared_above<'a>(model: &'a Model, path: &str) -> Option<(&'a Node, usize)> {
    path.rmatch_indices('.').zip(1..).find_map(|((dot, _), levels)| Some((model.find(&path[..dot])?, levels)))
}
