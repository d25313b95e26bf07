//! The largest container of each queue. Mirrors `QueueAllocationSettings`.

use std::collections::BTreeMap;

use crate::{
    Diagnostic, Edit, Node, Rule,
    capacity::{tree::Tree, variables},
    hadoop::{Amounts, MEMORY, VCORES, fields::BAD_VALUE, java, text},
};

const ABOVE_CLUSTER: Rule = Rule::error(
    "allocation-above-cluster",
    "A queue's largest container is larger than `yarn.scheduler.maximum-allocation-mb` or `-vcores` allows.",
);
const NO_CONTAINER: Rule = Rule::danger(
    "no-container-fits",
    "A queue's largest container has no memory or no cores, so every request is refused. A resource that \
     `maximum-allocation` does not name becomes 0.",
);
pub(super) const RULES: &[&Rule] = &[&ABOVE_CLUSTER, &NO_CONTAINER];

const ALLOCATION: &str = "maximum-allocation";
const OLDER_KEYS: [(usize, &str); 2] = [(MEMORY, "maximum-allocation-mb"), (VCORES, "maximum-allocation-vcores")];

/// Mirrors `ResourceUtils.parseResourcesString`. The error is the pair that it refuses.
pub(in crate::capacity) fn named_amounts(text: &str) -> Result<BTreeMap<&str, i64>, &str> {
    fn amount(pair: &str) -> Option<(&str, i64)> {
        let (name, value) = pair.split_once('=')?;
        let (digits, unit) = value.split_at(value.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(value.len()));
        let number: i64 = digits.parse().ok()?;
        let unit = ["", "m", "g"]
            .iter()
            .position(|known| known.eq_ignore_ascii_case(unit.strip_prefix(' ').unwrap_or(unit)))?;
        Some(match (name, unit) {
            ("memory", 0) => ("memory-mb", number >> 20),
            ("memory" | "memory-mb", _) => ("memory-mb", number.checked_mul(if unit == 2 { 1024 } else { 1 })?),
            ("gpu", _) => ("yarn.io/gpu", number),
            ("fpga", _) => ("yarn.io/fpga", number),
            _ => (name, number),
        })
    }
    java::split(java::trim(text), ',').map(java::trim).map(|pair| amount(pair).ok_or(pair)).collect()
}

/// The key by which a queue sets its largest container.
pub(super) fn key_on(node: &Node, resource: usize) -> Option<&'static str> {
    let older = OLDER_KEYS.iter().filter(|(index, _)| *index == resource).map(|(_, key)| *key);
    std::iter::once(ALLOCATION).chain(older).find(|key| node.field(key).is_some())
}

pub(super) fn check(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    largest_containers(tree, problems);
}

/// By node id. The settings' is the cluster's.
pub(in crate::capacity) fn largest_containers(tree: &Tree, problems: &mut Vec<Diagnostic>) -> Vec<Amounts> {
    let limit = tree.cluster.maximum_allocation(|key| tree.setting(key));
    let mut largest = vec![limit; tree.queues.len() + 1];
    for queue in &tree.queues {
        let (node, inherited) = (queue.node, largest[queue.node.parent.unwrap_or_default()]);
        let own = queue.has.containers.then(|| configured(tree, node, inherited, problems)).flatten();
        largest[node.id] = own.unwrap_or(inherited);
        let Some(own) = own else { continue };
        let set_here = |index: usize| key_on(node, index).map(|key| (index, key));
        if let Some((index, key)) = (0..Amounts::TYPES).filter(|&index| own[index] > limit[index]).find_map(set_here) {
            let setting = if index == VCORES {
                "yarn.scheduler.maximum-allocation-vcores"
            } else {
                "yarn.scheduler.maximum-allocation-mb"
            };
            let caveat =
                if tree.setting(setting).is_some() { String::new() } else { tree.cluster.site_caveat(setting) };
            let [own, limit] = [own, limit].map(|amounts| tree.cluster.words(amounts));
            let message = format!("The largest container is {own}, but the cluster allows only {limit}.{caveat}");
            problems.push(
                ABOVE_CLUSTER.on(node, message).field(key).fix("Use the parent's limit", [Edit::unset(node, key)]),
            );
        } else if let Some((index, key)) =
            [MEMORY, VCORES].into_iter().filter(|&index| own[index] <= 0).find_map(set_here)
        {
            let message = format!(
                "`{key}` leaves containers no {}, so every request is refused.",
                if index == MEMORY { "memory" } else { "cores" }
            );
            problems.push(NO_CONTAINER.on(node, message).field(key).fix_by_unsetting("Use the parent's limit"));
        }
    }
    largest
}

fn configured(tree: &Tree, node: &Node, inherited: Amounts, problems: &mut Vec<Diagnostic>) -> Option<Amounts> {
    let Some(written) = text(node, ALLOCATION) else {
        let set = OLDER_KEYS.iter().filter_map(|(index, key)| Some((*index, java::integer(text(node, key)?)?)));
        return set.filter(|(_, amount)| *amount != -1).fold(None, |amounts, (index, amount)| {
            let mut amounts = amounts.unwrap_or(inherited);
            amounts[index] = amount;
            Some(amounts)
        });
    };
    let amounts = named_amounts(written)
        .map_err(|pair| format!("`{ALLOCATION}` has `{pair}`. It must have the form `memory-mb=8192,vcores=4`."))
        .and_then(|named| {
            named.into_iter().try_fold(Amounts::NONE, |mut amounts, (name, amount)| {
                let caveat = || tree.cluster.site_caveat("yarn.resource-types");
                let unknown =
                    || format!("`{ALLOCATION}` names `{name}`, but the cluster has no such resource.{}", caveat());
                amounts.set(tree.cluster.index_of(name).ok_or_else(unknown)?, amount);
                Ok(amounts)
            })
        });
    if let (Err(message), None) = (&amounts, variables::first_in(written)) {
        problems.push(BAD_VALUE.on(node, message).field(ALLOCATION));
    }
    amounts.ok()
}
