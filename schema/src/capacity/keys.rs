//! How the file's flat keys map to the fields of queues and of the settings.

use std::collections::BTreeMap;

use crate::{Model, Node, hadoop::texts, limits::MAX_DEPTH};

pub const PREFIX: &str = "yarn.scheduler.capacity.";
pub(super) const QUEUES: &str = "queues";
pub(super) const LABELS: &str = "accessible-node-labels";
/// The names that a `queues` list holds more than once. The tree has each child once, but the scheduler counts all.
pub(super) const REPEATED: &str = "repeated-queues";

/// The first segments of those queue keys that have several.
const KEY_GROUPS: [&str; 9] = [
    LABELS,
    "auto-create-child-queue",
    "auto-queue-creation-v2",
    "intra-queue-preemption",
    "leaf-queue-template",
    "multi-node-sorting",
    "ordering-policy",
    "user-settings",
    "*",
];

/// The queue whose key this is, and the key's remainder. A key of a queue that no list names has none.
pub(super) fn owner<T>(key: &str, find: impl Fn(&str) -> Option<T>) -> Option<(T, &str)> {
    let (queue, field) = nearest_queue(key.strip_prefix(PREFIX)?, find)?;
    let is_own = field.split_once('.').map_or(field != REPEATED, |(group, _)| KEY_GROUPS.contains(&group));
    is_own.then_some((queue, field))
}

/// The queue with the longest path that a key, without its prefix, starts with.
pub(super) fn nearest_queue<T>(key: &str, find: impl Fn(&str) -> Option<T>) -> Option<(T, &str)> {
    if !key.starts_with("root.") {
        return None;
    }
    // Bounded, so that a key of a million dots costs no more than any other.
    key.rmatch_indices('.').take(MAX_DEPTH).find_map(|(dot, _)| Some((find(&key[..dot])?, &key[dot + 1..])))
}

fn keeps_its_name(key: &str) -> bool {
    key.starts_with("yarn.") || key.starts_with("hadoop.")
}

/// Keys lose the scheduler's prefix. Other keys of Hadoop stay whole, and the rest, being variables, become `${name}`.
pub(super) fn settings_field(key: &str) -> String {
    match key.strip_prefix(PREFIX) {
        Some(field) if !keeps_its_name(field) && !field.starts_with("${") => field.to_owned(),
        _ if keeps_its_name(key) => key.to_owned(),
        _ => format!("${{{key}}}"),
    }
}

/// The full key of a node's field.
pub fn key_of(node: &Node, field: &str) -> String {
    match field.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) {
        _ if node.is_queue() => format!("{PREFIX}{}.{field}", node.path),
        Some(variable) => variable.to_owned(),
        None if keeps_its_name(field) => field.to_owned(),
        None => format!("{PREFIX}{field}"),
    }
}

/// A model as the flat keys that the scheduler reads.
pub fn properties(model: &Model) -> BTreeMap<String, String> {
    let mut properties = BTreeMap::new();
    for node in model.nodes() {
        let fields = texts(node).filter(|(field, _)| *field != REPEATED);
        properties.extend(fields.map(|(field, value)| (key_of(node, field), value.to_owned())));
        properties.extend(queue_list(model, node).map(|names| (key_of(node, QUEUES), names)));
    }
    properties
}

/// The value of a parent's `queues`.
pub(crate) fn queue_list(model: &Model, node: &Node) -> Option<String> {
    let names = model.children(node).map(|child| &*child.name).chain(crate::hadoop::text(node, REPEATED));
    let names = names.map(|name| if name.is_empty() { " " } else { name });
    (node.is_queue() && !node.children.is_empty()).then(|| names.collect::<Vec<_>>().join(","))
}
