//! What each queue is guaranteed and can use at most (`pkg/scheduler/objects/queue.go`).

use serde_json::Value;

use super::fields::{Fields, amounts, is_named_root};
use crate::{Effective, Environment, Model, Node, Origin, Resources, Share};

/// A `guaranteed` or `max` map as the running scheduler holds it: one of nothing but zeros is dropped.
pub fn resources_in_effect(map: &Value) -> Resources {
    let mut resources = Resources::new();
    resources.extend(amounts(map).map(|(resource, amount)| (resource.to_owned(), amount)));
    if resources.values().any(|amount| *amount > 0) { resources } else { Resources::new() }
}

fn own(node: &Node, key: &str) -> Resources {
    if is_named_root(node) { Resources::new() } else { resources_in_effect(node.at("resources").at(key)) }
}

pub(super) fn shares(model: &Model, environment: &Environment) -> Vec<Share> {
    let mut shares: Vec<Share> = Vec::with_capacity(model.nodes().len());
    for node in model.nodes() {
        let mut max = match node.parent {
            Some(parent) => shares[parent].max.clone(),
            None => environment.size.clone().unwrap_or_default(),
        };
        for (resource, amount) in own(node, "max") {
            max.entry(resource).and_modify(|above| *above = amount.min(*above)).or_insert(amount);
        }
        shares.push(Share { guaranteed: own(node, "guaranteed"), max });
    }
    shares
}

/// The tightest maximum among a queue's ancestors.
pub(super) fn inherited_max(model: &Model, node: &Node, resource: &str) -> Option<Effective> {
    let bounds = model.ancestors(node).filter_map(|ancestor| Some((ancestor, *own(ancestor, "max").get(resource)?)));
    let (ancestor, _) = bounds.min_by_key(|(_, amount)| *amount)?;
    Some(Effective {
        value: ancestor.at("resources").at("max").at(resource).clone(),
        origin: Origin::Inherited(ancestor.path.to_string()),
    })
}
