//! Switching siblings between percentages, weights and absolute resources.

use crate::{
    Document, Edit, Environment, Resources, Severity, Share,
    resources::{MEMORY, VCORE},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Percent,
    Weight,
    Absolute,
}

impl Mode {
    pub fn title(self) -> &'static str {
        match self {
            Self::Percent => "Percentages",
            Self::Weight => "Weights",
            Self::Absolute => "Absolute resources",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    /// The path of the queue whose children are switched.
    pub parent: String,
    pub mode: Mode,
    /// Their children too, all the way down.
    pub all_below: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("The cluster's size is not known, and this switch depends on it.")]
    NeedsSize,
    #[error("{0}")]
    Unavailable(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Switched {
    pub edits: Vec<Edit>,
    /// The queues whose share the new mode cannot keep, each with its share before and after.
    pub moved: Vec<(String, Share, Share)>,
}

/// Refuses a switch that would bring an error or a danger.
pub fn switch_mode(document: &Document, environment: &Environment, switch: &Switch) -> Result<Switched, Refusal> {
    let (scheduler, before) = (document.scheduler(), document.model());
    let edits = scheduler.forms().switch_mode(before, environment, switch)?;
    let after = document.preview(&edits).map_err(|error| Refusal::Unavailable(error.to_string()))?;
    let [had, has] = [before, &after].map(|model| scheduler.check(model, environment));
    let known: std::collections::HashSet<_> = had.iter().map(|problem| (&problem.rule, problem.node)).collect();
    let mut new = has.iter().filter(|problem| !known.contains(&(&problem.rule, problem.node)));
    if let Some(problem) = new.find(|problem| problem.severity != Severity::Warning) {
        let place = problem.queue.as_deref().unwrap_or_default();
        return Err(Refusal::Unavailable(format!("The switch would break {place}. {}", problem.message)));
    }
    let [old, new] = [before, &after].map(|model| scheduler.shares(model, environment));
    let moved = before.nodes().iter().zip(old.into_iter().zip(new)).filter_map(|(node, (old, new))| {
        (differ(&old.guaranteed, &new.guaranteed) || differ(&old.max, &new.max))
            .then(|| (node.path.to_string(), old, new))
    });
    Ok(Switched { edits, moved: moved.collect() })
}

/// By more than rounding explains.
fn differ(old: &Resources, new: &Resources) -> bool {
    old.iter().any(|(resource, &old)| {
        let rounding = match resource.as_str() {
            MEMORY => 8 << 20,
            VCORE => 1000,
            _ => 1,
        };
        (old - new.get(resource).unwrap_or(&0)).abs() > rounding + old / 500
    })
}
