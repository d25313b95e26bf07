//! What a scheduler that has just loaded a file should show, for a connector to hold against the running one.

use std::collections::HashMap;

use super::{
    resources::{Resource, Unnamed},
    shares::steady_shares,
    tree::{self, DEFAULT_SCHEDULING, Policy, Queue, SCHEDULING},
};
use crate::{
    Environment, Model, Resources, Share,
    hadoop::{Amounts, Cluster, java, text},
};

#[derive(Clone, Debug)]
pub struct Expectation {
    pub path: String,
    pub leaf: bool,
    pub share: Share,
    pub minimum: Resources,
    pub running_applications: i64,
    /// None for a policy of the site's own.
    pub policy: Option<&'static str>,
    pub preemptable: bool,
    /// None where no queue sets it.
    pub largest_container: Option<Resources>,
}

/// For the file's queues, and for those that are `running` undeclared and so take a share too. Each of those is a path
/// and whether it is a leaf, after its parent.
pub fn expectations<'a>(
    model: &'a Model,
    environment: &Environment,
    running: impl Iterator<Item = (&'a str, bool)>,
) -> Vec<Expectation> {
    let cluster = Cluster::new(environment);
    let mut queues = tree::queues(model, &cluster);
    let resource = |text| Resource::parse(text, Unnamed::Unbounded, &cluster).ok();
    let mut places: HashMap<_, _> =
        queues.iter().enumerate().map(|(index, queue)| (queue.path.to_string(), index)).collect();
    if queues.is_empty() {
        return Vec::new();
    }
    let undeclared = Queue::plain(model, &cluster);
    for (path, leaf) in running {
        let parent = path.rsplit_once('.').and_then(|(parent, _)| places.get(parent).copied());
        let Some(parent) = parent.filter(|&parent| queues[parent].is_parent && !places.contains_key(path)) else {
            continue;
        };
        let plain = undeclared(path.into(), Some(parent), !leaf);
        let cap = queues[parent].node.and_then(|parent| resource(text(parent, "maxChildResources")?));
        places.insert(path.to_owned(), queues.len());
        queues.push(Queue { max: cap.map_or(plain.max, |cap| cap.of(cluster.size)), ..plain });
    }

    let largest = cluster.maximum_allocation(|key| cluster.site(key));
    let expectation = |(queue, share): (&Queue<'a>, Share)| {
        let own = |key, default| queue.node.and_then(|node| text(node, key)).or_else(|| text(&model[0], default));
        let lineage = || queue.node.into_iter().flat_map(|node| std::iter::once(node).chain(model.ancestors(node)));
        let container = lineage().find_map(|node| match resource(text(node, "maxContainerAllocation")?)? {
            Resource::Absolute(amounts) => Some(amounts),
            Resource::Relative(_) => None,
        });
        Expectation {
            path: queue.path.to_string(),
            leaf: !queue.is_parent,
            share,
            minimum: cluster.resources(queue.min),
            running_applications: own("maxRunningApps", "queueMaxAppsDefault")
                .and_then(java::integer)
                .unwrap_or(i32::MAX.into()),
            policy: own(SCHEDULING, DEFAULT_SCHEDULING)
                .is_none_or(|policy| Policy::parse(policy).is_some())
                .then(|| queue.policy.name()),
            preemptable: lineage()
                .filter_map(|node| text(node, "allowPreemptionFrom"))
                .all(|flag| java::boolean(flag) == Some(true)),
            largest_container: container
                .filter(|_| cluster.knows_site())
                .map(|own: Amounts| cluster.resources(own.each(largest, i64::min))),
        }
    };
    queues.iter().zip(steady_shares(&queues, &cluster)).filter(|(queue, _)| queue.exists).map(expectation).collect()
}
