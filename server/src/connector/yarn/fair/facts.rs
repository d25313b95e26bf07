//! Compares an allocation file with the Fair Scheduler's queues, as far as its REST API shows them.

use std::collections::HashMap;

use queuewright_schema::{
    Document, Environment, Node, Resources,
    fair::{Expectation, expectations},
    resources::MEMORY,
    value::to_text,
};

use crate::connector::{
    Push,
    yarn::{
        compare::{Comparison, THE_QUEUE, unless_close, unless_equal},
        replies::{Queue, Running},
    },
};

/// The file's queues among those that run, since undeclared ones take a share too.
fn expected(document: &Document, environment: &Environment, running: &Running) -> Vec<Expectation> {
    let environment = Environment { size: Some(running.size.clone()), ..environment.clone() };
    let live = running.queues.iter().map(|queue| (queue.live.path.as_str(), queue.live.leaf));
    expectations(document.model(), &environment, live)
}

/// Weights are left out. They show only in the steady shares, which go stale when an idle queue is dropped.
pub fn compare(document: &Document, environment: &Environment, running: &Running) -> Comparison {
    let mut comparison = Comparison::default();
    for own in expected(document, environment, running) {
        let Some(node) = document.model().find(&own.path) else { continue };
        let Some(queue) = comparison.present(&own.path, own.leaf, running.get(&own.path)) else { continue };
        let mut note = |field, difference| comparison.note(&own.path, field, difference);
        let shown = |field| queue.shown(field).map(|value| to_text(value).to_lowercase()).unwrap_or_default();
        let minimum: Resources = queue
            .shown("minResources")
            .and_then(|value| serde_json::from_value(value.clone()).ok())
            .unwrap_or_default();
        note("minResources", unless_close(&own.minimum, &minimum, 0));
        note("maxRunningApps", unless_equal(own.running_applications, shown("maxRunningApps")));
        if running.has_nodes() {
            note("maxResources", unless_close(&own.share.max, &queue.live.max, 0));
        }
        if let Some(policy) = own.policy {
            note("schedulingPolicy", unless_equal(policy, shown("schedulingPolicy")));
        }
        if let Some(largest) = &own.largest_container {
            note("maxContainerAllocation", unless_close(largest, &queue.largest_container, 0));
        }
        if node.field("reservation").is_none() {
            note("allowPreemptionFrom", unless_equal(own.preemptable, shown("allowPreemptionFrom")));
        }
    }
    comparison
}

/// Also what only a change lets be told: which of two weights a share comes from, and that a removed queue is gone.
pub fn compare_change(push: &Push, running: &Running) -> Comparison {
    let mut comparison = compare(&push.wanted, &push.environment, running);
    let by_path = |document| -> HashMap<_, _> {
        expected(document, &push.environment, running).into_iter().map(|own| (own.path, own.share.guaranteed)).collect()
    };
    let (before, after) = (by_path(&push.base), by_path(&push.wanted));
    // A removed queue lives on while it has applications, and an idle one until the scheduler's next round.
    let is_gone = |node: &&Node| running.get(&node.path).is_none() && push.wanted.model().find(&node.path).is_none();
    let gone: Vec<_> = push.base.model().queues().filter(is_gone).collect();
    gone.iter().for_each(|node| comparison.note(&node.path, THE_QUEUE, None));
    let weight = |node: &Node| node.field("weight").cloned();
    for node in
        push.wanted.model().queues().filter(|node| push.base.model().find(&node.path).and_then(weight) != weight(node))
    {
        let (Some(share), Some(queue)) = (after.get(&*node.path), running.get(&node.path)) else { continue };
        let is = |share: &Resources| unless_close(share, &queue.live.guaranteed, 1).is_none();
        // A share that is neither is stale, and one that is both is held by a minimum or a maximum.
        match (
            is(share),
            before.get(&*node.path).filter(|_| push.base.model().find(&node.path).is_some()).is_some_and(is),
        ) {
            (true, false) if share[MEMORY] > 0 => comparison.note(&node.path, "weight", None),
            (false, true) if gone.is_empty() => comparison.note(&node.path, "weight", as_shares(share, queue)),
            _ => {}
        }
    }
    comparison
}

fn as_shares(expected: &Resources, queue: &Queue) -> Option<(String, String)> {
    let (expected, found) = unless_close(expected, &queue.live.guaranteed, 1)?;
    Some((format!("a share of {expected}"), format!("a share of {found}")))
}
