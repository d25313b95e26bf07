//! A limit against those above it (`checkLimitResource` and `checkLimitMaxApplications` in
//! `pkg/common/configs/configvalidator.go`).

use std::{collections::HashMap, ops::Range};

use serde_json::Value;

use super::{
    amount_of, applications, fix_amount,
    limits::{Mention, WILDCARD, limits_of, mentions},
};
use crate::{
    Diagnostic, Edit, Model, Node, Rule, Version,
    yunikorn::{
        ROOT, V1_9,
        fields::{Fields, amount, amounts},
        names::Principal,
    },
};

const LIMIT_OVER_ANCESTOR: Rule = Rule::error(
    "limit-over-ancestor",
    "A limit allows a user or group more than a limit above does: one for the same name, or failing that for `*`. \
     Where the one above caps applications, this one must too.",
);

pub(super) const RULES: &[&Rule] = &[&LIMIT_OVER_ANCESTOR];

/// The limits of one queue, linked to the nearest ones above.
struct Layer<'a> {
    queue: &'a Node,
    limits: &'a [Value],
    /// Its part of [`Layers::mentions`], sorted.
    mentions: Range<usize>,
    above: Option<usize>,
}

#[derive(Default)]
struct Layers<'a> {
    layers: Vec<Layer<'a>>,
    mentions: Vec<Mention<'a>>,
}

pub(super) fn check(model: &Model, version: Version, found: &mut Vec<Diagnostic>) {
    let shared_tables = if version < V1_9 { shared_tables(model) } else { None };
    let table_of = |id: usize| shared_tables.as_ref().map_or(id, |tables| tables[id]);
    let mut innermost = vec![None; model.nodes().len()];
    let mut all = Layers::default();
    for queue in model.queues() {
        let table = table_of(queue.id);
        innermost[table] = None;
        let above = queue.parent.and_then(|parent| innermost[table_of(parent)]);
        let (holder, limits) = limits_of(model, queue);
        innermost[table] = above;
        if limits.is_empty() {
            continue;
        }
        let start = all.mentions.len();
        all.mentions.extend(mentions(limits));
        all.mentions[start..].sort_unstable();
        for mention in &all.mentions[start..] {
            all.check(holder, &limits[mention.limit], mention, above, found);
        }
        innermost[table] = Some(all.layers.len());
        all.layers.push(Layer { queue, limits, mentions: start..all.mentions.len(), above });
    }
}

/// Before 1.9, validation keeps each queue's table under its path, and starts the path afresh at any queue named
/// `root`. Queues then share tables, and overwrite each other's. None where no queue is affected.
fn shared_tables(model: &Model) -> Option<Vec<usize>> {
    model.queues().find(|queue| !queue.is_root() && &*queue.name == ROOT)?;
    let mut tables: Vec<usize> = Vec::new();
    let mut by_path = HashMap::new();
    let mut partition = 0;
    for node in model.nodes() {
        let table = match node.parent {
            None => {
                partition = node.id;
                node.id
            }
            Some(_) if &*node.name == ROOT => partition + 1,
            Some(parent) => *by_path.entry((tables[parent], &*node.name)).or_insert(node.id),
        };
        tables.push(table);
    }
    Some(tables)
}

impl<'a> Layers<'a> {
    /// The limits for a name from a layer upwards, each with its queue.
    fn limits_for(
        &self,
        from: Option<usize>,
        principal: Principal,
        name: &str,
    ) -> impl Iterator<Item = (&'a Node, &'a Value)> {
        let layers = std::iter::successors(from, |&layer| self.layers[layer].above).map(|layer| &self.layers[layer]);
        layers.filter_map(move |layer| {
            let mentions = &self.mentions[layer.mentions.clone()];
            let index = mentions.binary_search_by_key(&(principal, name), |mention| (mention.principal, mention.name));
            Some((layer.queue, &layer.limits[mentions[index.ok()?].limit]))
        })
    }

    fn check(
        &self,
        holder: &Node,
        limit: &Value,
        mention: &Mention<'_>,
        above: Option<usize>,
        found: &mut Vec<Diagnostic>,
    ) {
        let nearest_for = |name| Some((name, self.limits_for(above, mention.principal, name).next()?));
        let Some((bounding_name, (nearest_queue, nearest))) =
            nearest_for(mention.name).or_else(|| nearest_for(WILDCARD))
        else {
            return;
        };
        let field = |key: &str| format!("limits.{}.{key}", mention.limit);
        let over = |has: String, queue: &Node, allowed: String| {
            let (word, name, queue) = (mention.principal.word(), mention.name, &queue.name);
            let message = format!(
                "The {word} `{name}` is allowed {has} here, but the limit for `{bounding_name}` on {queue} is {allowed}."
            );
            LIMIT_OVER_ANCESTOR.on(holder, message)
        };
        for (resource, own) in amounts(limit.at("maxresources")) {
            let bounds = self.limits_for(above, mention.principal, bounding_name);
            let bounds = bounds.filter_map(|(queue, limit)| Some((queue, amount(limit.at("maxresources"), resource)?)));
            if let Some((queue, bound)) = bounds.min_by_key(|(_, bound)| *bound).filter(|(_, bound)| own > *bound) {
                let problem = over(amount_of(resource, own), queue, amount_of(resource, bound));
                let problem = problem.field(field(&format!("maxresources.{resource}")));
                found.push(fix_amount(problem, "Lower the limit", holder, &field("maxresources"), resource, bound));
            }
        }
        if let (Some(own), Some(bound @ 1..)) = (limit.max_applications(), nearest.max_applications())
            && (own == 0 || own > bound)
        {
            let has = if own == 0 { "any number of applications".to_owned() } else { applications(own) };
            let problem = over(has, nearest_queue, bound.to_string()).field(field("maxapplications"));
            found.push(
                problem.fix(format!("Set the limit to {bound}"), [Edit::set(holder, field("maxapplications"), bound)]),
            );
        }
    }
}
