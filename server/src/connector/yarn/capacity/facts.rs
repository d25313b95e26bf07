//! Compares a configuration with the Capacity Scheduler's queues, by what they really get.
//!
//! The `capacity` that it reports is only the configured one, and can be right while the guarantee is not.

use std::collections::{BTreeSet, HashSet};

use queuewright_schema::{
    Document, Environment, Node,
    acl::Acl,
    capacity::{Expectation, expectations},
    hadoop, lineage,
    value::to_text,
};
use serde_json::Value;

use crate::connector::{
    mismatch,
    yarn::{
        compare::{Comparison, THE_QUEUE, unless_close, unless_equal},
        replies::{Queue, Running, items, number},
    },
};

/// Why a queue's share cannot be told from the file alone.
#[derive(Clone, Copy, PartialEq)]
enum Footing {
    Firm,
    /// It depends on queues that were created on demand, or on the scheduler's internal order.
    Loose,
    /// It, or a queue above it, keeps the share of a weight that it no longer has.
    OldWeight,
}

pub fn compare(document: &Document, environment: &Environment, running: &Running) -> Comparison {
    let environment = &Environment { size: Some(running.size.clone()), ..environment.clone() };
    let (model, mut comparison) = (document.model(), Comparison::default());
    let expected = expectations(model, environment);
    let created = running.queues.iter().filter(|queue| queue.live.dynamic);
    let crowded: HashSet<_> = created.filter_map(|queue| lineage(&queue.live.path).nth(1)).collect();

    let mut footings = vec![Footing::Firm; model.nodes().len()];
    for node in model.queues() {
        let own = &expected[node.id];
        let Some(queue) = comparison.present(&node.path, own.leaf, running.get(&node.path)) else { continue };
        let parent = &model[node.parent.unwrap_or_default()];
        let weight = |field| queue.shown(field).and_then(number).unwrap_or(0.0);
        footings[node.id] = match footings[parent.id] {
            Footing::Firm if own.depends_on_order || crowded.contains(&*parent.path) => Footing::Loose,
            Footing::Firm if weight("weight") < 0.0 && weight("normalized-weight") > 0.0 => Footing::OldWeight,
            above => above,
        };
        if !node.is_root() {
            let state = if own.stopped { "stopped" } else { "running" };
            comparison.note(
                &node.path,
                "state",
                unless_equal(state, queue.live.state.to_lowercase()).filter(|_| own.stopped == queue.is_running()),
            );
            shares(&mut comparison, node, own, queue, Some(footings[node.id]).filter(|_| running.has_nodes()));
        }
        let container = unless_close(&own.largest_container, &queue.largest_container, 0);
        for (index, field) in
            ["maximum-allocation", "maximum-allocation-mb", "maximum-allocation-vcores"].into_iter().enumerate()
        {
            comparison.note(&node.path, field, container.clone().filter(|_| index == 0));
        }
        for (field, found) in &queue.shown {
            if let Some(difference) = setting(document, environment, node, field, found) {
                comparison.note(&node.path, field, difference);
            }
        }
    }
    // The reservations of a reservable queue are its own business.
    let is_reservation = |path| {
        lineage(path)
            .nth(1)
            .and_then(|parent| model.find(parent))
            .is_some_and(|parent| parent.field("reservable").is_some())
    };
    for queue in running.queues.iter().filter(|queue| {
        !queue.live.dynamic && model.find(&queue.live.path).is_none() && !is_reservation(&queue.live.path)
    }) {
        comparison.note(&queue.live.path, THE_QUEUE, unless_equal("removed", queue.live.state.to_lowercase()));
    }
    comparison
}

/// `footing` is none in a cluster without nodes, where every share is nothing.
fn shares(comparison: &mut Comparison, node: &Node, own: &Expectation, queue: &Queue, footing: Option<Footing>) {
    // Each level can round once more, and a 32-bit fraction is only so exact.
    let slack = node.depth as i64 + (own.share.max.values().max().unwrap_or(&0) >> 40);
    let guarantee = unless_close(&own.share.guaranteed, &queue.live.guaranteed, slack);
    match (footing, guarantee, own.weight.zip(queue.shown("weight").and_then(number))) {
        (Some(Footing::OldWeight), Some((expected, found)), _) => {
            comparison.until_restart.push(mismatch(&node.path, "capacity", &expected, &found));
        }
        (Some(Footing::Firm | Footing::OldWeight), difference, _) => {
            comparison.note(&node.path, "capacity", difference)
        }
        (_, _, Some((expected, found))) => comparison.note(&node.path, "capacity", unless_near(expected.into(), found)),
        _ => {}
    }
    if footing.is_some() && !own.depends_on_order {
        comparison.note(&node.path, "maximum-capacity", unless_close(&own.share.max, &queue.live.max, slack));
    }
}

fn unless_near(expected: f64, found: f64) -> Option<(String, String)> {
    unless_equal(expected as f32, found as f32).filter(|_| (expected - found).abs() > expected.abs() * 1e-5)
}

/// None if the field's live value cannot be held against the file.
fn setting(
    document: &Document,
    environment: &Environment,
    node: &Node,
    field: &str,
    found: &Value,
) -> Option<Option<(String, String)>> {
    let own = node.field(field).map(to_text).filter(|text| !text.contains("${"));
    // Left unset, these are derived, or inherited with exceptions.
    let only_if_set = field.contains("lifetime") || field.starts_with("accessible-") || field == "maximum-applications";
    let inherited = || {
        let effective = document.scheduler().effective(document.model(), environment, node, &[field.to_owned()])?;
        Some(to_text(&effective.value))
            .filter(|text| !text.contains("${") && !only_if_set && node.field(field).is_none())
    };
    let expected = own.or_else(inherited)?;
    Some(match field {
        "weight" | "normalized-weight" => return None,
        _ if node.is_root() && field.starts_with("accessible-") => return None,
        "acl_submit_applications" | "acl_administer_queue" => {
            unless_equal(sorted_acl(&expected), sorted_acl(found.as_str()?))
        }
        "ordering-policy" => {
            let found = found.as_str()?;
            let is_plain = |name: &str| ["fifo", "fair", "utilization", "priority-utilization"].contains(&name);
            (is_plain(expected.trim()) && is_plain(found)).then(|| unless_equal(expected.trim(), found))?
        }
        "accessible-node-labels" => {
            let found: BTreeSet<_> = items(found).iter().filter_map(Value::as_str).collect();
            let expected: BTreeSet<_> = expected.split(',').map(str::trim).filter(|label| !label.is_empty()).collect();
            let list = |labels: BTreeSet<&str>| {
                if labels.contains("*") { "*".to_owned() } else { Vec::from_iter(labels).join(",") }
            };
            unless_equal(list(expected), list(found))
        }
        _ => unless_near(hadoop::number(&expected).filter(|number| !only_if_set || *number > 0.0)?, number(found)?),
    })
}

fn sorted_acl(text: &str) -> String {
    Acl::parse(&hadoop::canonical_acl(text)).words()
}
