//! Compares a file with the running queues. A matching checksum is not enough: YuniKorn has lost queues after
//! loading them cleanly.

use std::collections::{HashMap, HashSet};

use queuewright_schema::{Difference, Document, Environment, Node, wire::Mismatch};

use super::{
    expected::{Fact, partition_facts, queue_facts, rules_fact},
    rest::Partition,
};
use crate::connector::{FieldOutcome, FieldStatus, changed_fields, mismatch};

#[derive(Default)]
pub struct Comparison {
    /// Configured queues that are missing, unmanaged or draining.
    pub absent: Vec<Mismatch>,
    pub rules: Vec<Mismatch>,
    values: Vec<Mismatch>,
    /// Differences that no reload removes. They are no mismatches.
    pub until_restart: Vec<Mismatch>,
    /// By path, the fields that the scheduler shows.
    shown: HashMap<String, Vec<String>>,
}

/// Queues that are dynamic, or removed and draining, are no difference.
pub fn compare(document: &Document, environment: &Environment, running: &[Partition]) -> Comparison {
    let (model, mut comparison) = (document.model(), Comparison::default());
    for settings in model.trees() {
        let name = if settings.name.is_empty() { "default" } else { &settings.name };
        let Some(partition) = running.iter().find(|partition| partition.name.eq_ignore_ascii_case(name)) else {
            comparison.absent.push(mismatch("", &format!("partition {name}"), "running", "missing"));
            continue;
        };
        comparison.note(settings, partition_facts(settings, partition));
        comparison.note(settings, partition.rules.iter().map(|rules| rules_fact(settings, rules)).collect());

        let mut unclaimed: HashMap<_, _> =
            partition.queues.iter().map(|queue| (queue.queuename.as_str(), queue)).collect();
        for node in &model.nodes()[model.subtree(settings)][1..] {
            let found = match unclaimed.remove(&node.path[settings.path.len()..]) {
                None => "missing",
                // It vanished, and a rule has made it again without its quota.
                Some(queue) if !queue.is_managed => "dynamic",
                Some(queue) if queue.status != "Active" => &queue.status,
                Some(queue) => {
                    comparison.note(node, queue_facts(document, environment, node, queue));
                    continue;
                }
            };
            comparison.absent.push(mismatch(&node.path, "the queue", "active", &found.to_lowercase()));
        }
        let extra = partition.queues.iter().filter(|queue| unclaimed.contains_key(queue.queuename.as_str()));
        for queue in extra.filter(|queue| queue.is_managed && queue.status == "Active") {
            comparison.values.push(mismatch(
                &format!("{}{}", settings.path, queue.queuename),
                "the queue",
                "removed",
                "active",
            ));
        }
    }
    comparison
}

/// Whether one field is the other, or a part of it.
fn overlap(a: &str, b: &str) -> bool {
    a.strip_prefix(b).or_else(|| b.strip_prefix(a)).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Comparison {
    fn note(&mut self, node: &Node, facts: Vec<Fact>) {
        let shown = self.shown.entry(node.path.to_string()).or_default();
        for Fact { field, difference, set_at_start } in facts {
            if let Some((expected, found)) = difference {
                let list = match field.as_str() {
                    _ if set_at_start => &mut self.until_restart,
                    "placementrules" => &mut self.rules,
                    _ => &mut self.values,
                };
                list.push(mismatch(&node.path, &field, &expected, &found));
            }
            shown.push(field);
        }
    }

    pub fn mismatches(&self) -> Vec<Mismatch> {
        [&self.absent[..], &self.rules, &self.values].concat()
    }

    /// What became of each changed field, given that there are no mismatches.
    pub fn outcomes(&self, differences: &[Difference]) -> Vec<FieldOutcome> {
        let changed: Vec<_> = differences
            .iter()
            .flat_map(|difference| {
                changed_fields(difference).into_iter().map(|field| (difference.queue.as_str(), field))
            })
            .collect();
        // Also in the queues that inherit a changed field, or that have changed their kind.
        let names: HashSet<&str> = changed.iter().map(|(_, field)| field.as_str()).collect();
        let touched: HashSet<&str> = differences
            .iter()
            .flat_map(|difference| [difference.queue.as_str(), difference.queue.rsplit_once('.').unwrap_or_default().0])
            .collect();
        let pending: Vec<(&str, &str)> = (self.until_restart.iter())
            .map(|mismatch| (mismatch.queue.as_deref().unwrap_or_default(), mismatch.field.as_str()))
            .filter(|(queue, field)| {
                names.contains(field) || *field == "properties.application.sort.policy" && touched.contains(queue)
            })
            .collect();

        let is_pending: HashSet<_> = pending.iter().copied().collect();
        let settled = changed.iter().filter(|(queue, field)| !is_pending.contains(&(*queue, field.as_str()))).map(
            |(queue, field)| {
                let compared =
                    self.shown.get(*queue).is_some_and(|shown| shown.iter().any(|shown| overlap(shown, field)));
                let shown = field == "name" || compared && !field.contains(".filter");
                (*queue, field.as_str(), if shown { FieldStatus::Confirmed } else { FieldStatus::NotShown })
            },
        );
        settled
            .chain(pending.iter().map(|&(queue, field)| (queue, field, FieldStatus::PendingRestart)))
            .map(|(queue, field, status)| FieldOutcome {
                queue: (!queue.is_empty()).then(|| queue.to_owned()),
                field: field.to_owned(),
                status,
            })
            .collect()
    }
}
