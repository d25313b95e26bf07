//! Guarantees and maxima across the tree (`checkQueueResource` in `pkg/common/configs/configvalidator.go`).

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use super::{amount_of, digest::digest, fix_amount};
use crate::{
    Diagnostic, Model, Node, NodeId, Rule, Version,
    resources::{MEMORY, VCORE},
};

const GUARANTEED_OVER_MAX: Rule = Rule::error("guaranteed-over-max", "A queue's guarantee is above its own maximum.");
const MAX_OVER_PARENT: Rule = Rule::error("max-over-parent", "A queue's maximum is above that of an ancestor.");
const CHILDREN_OVER_GUARANTEED: Rule = Rule::error(
    "children-over-guaranteed",
    "The children's guarantees add up to more than their parent's. A child without one counts with its own children's.",
);
const CHILDREN_OVER_MAX: Rule =
    Rule::error("children-over-max", "The guarantees below a queue add up to more than its maximum.");

pub(super) const RULES: &[&Rule] =
    &[&GUARANTEED_OVER_MAX, &MAX_OVER_PARENT, &CHILDREN_OVER_GUARANTEED, &CHILDREN_OVER_MAX];

const GUARANTEED: &str = "resources.guaranteed";
const MAX: &str = "resources.max";

/// An index of [`Tree::names`]. Numbers compare faster than names.
type Resource = usize;
type Amount = (Resource, i64);

/// Every queue's amounts in one list.
struct Tree<'a> {
    model: &'a Model,
    names: Vec<&'a str>,
    amounts: Vec<Amount>,
    guaranteed: Vec<Range<usize>>,
    max: Vec<Range<usize>>,
    /// At the index of each maximum in `amounts`: the least from that queue upwards, and the nearest queue that has it.
    bounds: Vec<(&'a Node, i64)>,
}

pub(super) fn check(model: &Model, _: Version, found: &mut Vec<Diagnostic>) {
    let mut tree = Tree::new(model);
    for queue in model.queues() {
        tree.check_own(queue, found);
    }
    tree.check_sums(found);
}

impl<'a> Tree<'a> {
    fn new(model: &'a Model) -> Self {
        let (mut names, mut numbers) = (vec![MEMORY, VCORE], HashMap::new());
        let mut number = |name: &'a str| match name {
            MEMORY => 0,
            VCORE => 1,
            _ => *numbers.entry(name).or_insert_with(|| {
                names.push(name);
                names.len() - 1
            }),
        };
        let count = model.nodes().len();
        let mut tree = Self {
            model,
            names: Vec::new(),
            amounts: Vec::with_capacity(6 * count),
            guaranteed: Vec::with_capacity(count),
            max: Vec::with_capacity(count),
            bounds: Vec::with_capacity(4 * count),
        };
        for node in model.nodes() {
            let [guaranteed, max] = digest(node).amounts.each_ref().map(|amounts| {
                // Resources on the root are at fault already.
                tree.store(amounts.iter().filter(|_| node.depth > 1).map(|(name, amount)| (number(name), *amount)))
            });
            tree.bounds.resize(max.start, (node, 0));
            for &(resource, own) in &tree.amounts[max.clone()] {
                let above = tree.bound(model.parent(node), resource).filter(|(_, bound)| *bound < own);
                tree.bounds.push(above.unwrap_or((node, own)));
            }
            tree.guaranteed.push(guaranteed);
            tree.max.push(max);
        }
        Self { names, ..tree }
    }

    /// Sorted by resource.
    fn store(&mut self, amounts: impl Iterator<Item = Amount>) -> Range<usize> {
        let start = self.amounts.len();
        self.amounts.extend(amounts);
        self.amounts[start..].sort_unstable();
        start..self.amounts.len()
    }

    fn get(&self, range: &Range<usize>, resource: Resource) -> Option<i64> {
        Some(self.amounts[self.index_of(range, resource)?].1)
    }

    fn index_of(&self, range: &Range<usize>, resource: Resource) -> Option<usize> {
        Some(range.start + self.amounts[range.clone()].binary_search_by_key(&resource, |(own, _)| *own).ok()?)
    }

    /// The least maximum from a queue upwards, and the nearest queue that has it.
    fn bound(&self, from: Option<&'a Node>, resource: Resource) -> Option<(&'a Node, i64)> {
        let mut path = std::iter::successors(from, |queue| self.model.parent(queue));
        Some(self.bounds[path.find_map(|queue| self.index_of(&self.max[queue.id], resource))?])
    }

    fn check_own(&self, queue: &'a Node, found: &mut Vec<Diagnostic>) {
        let name = &queue.name;
        for &(number, max) in &self.amounts[self.max[queue.id].clone()] {
            let resource = self.names[number];
            if let Some(guaranteed) = self.get(&self.guaranteed[queue.id], number).filter(|&amount| amount > max) {
                let [has, allowed] = [guaranteed, max].map(|amount| amount_of(resource, amount));
                let problem =
                    GUARANTEED_OVER_MAX.on(queue, format!("{name} is guaranteed {has}, but its max is {allowed}."));
                let problem = problem.field(format!("{GUARANTEED}.{resource}"));
                let problem = fix_amount(problem, "Raise the max", queue, MAX, resource, guaranteed);
                found.push(fix_amount(problem, "Lower the guarantee", queue, GUARANTEED, resource, max));
            }
            let bound = self.bound(self.model.parent(queue), number).filter(|&(_, bound)| max > bound);
            if let Some((ancestor, bound)) = bound {
                let [has, allowed] = [max, bound].map(|amount| amount_of(resource, amount));
                let message =
                    format!("The max of {name} is {has}, but {} above it allows only {allowed}.", ancestor.name);
                let problem = MAX_OVER_PARENT.on(queue, message).field(format!("{MAX}.{resource}"));
                let mut problem = fix_amount(problem, &format!("Lower {name}"), queue, MAX, resource, bound);
                let others = self.model.ancestors(queue).filter(|other| other.id != ancestor.id);
                if others.filter_map(|other| self.get(&self.max[other.id], number)).all(|bound| bound >= max) {
                    problem = fix_amount(problem, &format!("Raise {}", ancestor.name), ancestor, MAX, resource, max);
                }
                found.push(problem);
            }
        }
    }

    fn check_sums(&mut self, found: &mut Vec<Diagnostic>) {
        let model = self.model;
        // What each queue counts for in its parent's sum: its guarantee, or without one its children's sum.
        let mut counted = self.guaranteed.clone();
        // One maximum can be broken at many levels below it. The largest sum stands for them all.
        let mut over_max: BTreeMap<(NodeId, Resource), (i64, NodeId, i64)> = BTreeMap::new();
        let mut parts: Vec<Amount> = Vec::new();
        for queue in model.queues().rev().filter(|queue| !queue.children.is_empty()) {
            parts.clear();
            parts.extend(queue.children.iter().flat_map(|&child| &self.amounts[counted[child].clone()]));
            parts.sort_unstable_by_key(|(resource, _)| *resource);
            let sums = parts.chunk_by(|a, b| a.0 == b.0);
            let sums =
                self.store(sums.map(|run| (run[0].0, run.iter().fold(0, |sum, part| part.1.saturating_add(sum)))));
            for &(resource, sum) in &self.amounts[sums.clone()] {
                if let Some(own) = self.get(&self.guaranteed[queue.id], resource).filter(|&own| sum > own) {
                    found.push(self.over_guaranteed(queue, resource, sum, own));
                }
                if let Some((owner, max)) = self.bound(Some(queue), resource).filter(|&(_, max)| sum > max) {
                    let worst = over_max.entry((owner.id, resource)).or_default();
                    *worst = if sum >= worst.0 { (sum, queue.id, max) } else { *worst };
                }
            }
            if self.amounts[counted[queue.id].clone()].iter().all(|(_, amount)| *amount == 0) {
                counted[queue.id] = sums;
            }
        }
        for ((owner, resource), (sum, parent, max)) in over_max {
            let resource = self.names[resource];
            let (owner, [has, allowed]) = (&model[owner], [sum, max].map(|amount| amount_of(resource, amount)));
            let message = format!(
                "The children of {} would be guaranteed {has}, but the max of {} is {allowed}.",
                model[parent].name, owner.name
            );
            let problem = CHILDREN_OVER_MAX.on(owner, message).field(format!("{MAX}.{resource}"));
            found.push(fix_amount(problem, &format!("Raise the max of {}", owner.name), owner, MAX, resource, sum));
        }
    }

    fn over_guaranteed(&self, queue: &Node, number: Resource, sum: i64, own: i64) -> Diagnostic {
        let resource = self.names[number];
        let (name, [wanted, has]) = (&queue.name, [sum, own].map(|amount| amount_of(resource, amount)));
        let message = format!("The children of {name} would be guaranteed {wanted}, but {name} itself only {has}.");
        let problem = CHILDREN_OVER_GUARANTEED.on(queue, message).field(format!("{GUARANTEED}.{resource}"));
        let problem = fix_amount(problem, &format!("Raise {name}"), queue, GUARANTEED, resource, sum);
        let shares =
            self.model.children(queue).filter_map(|child| Some((child, self.get(&self.guaranteed[child.id], number)?)));
        match shares.max_by_key(|(_, amount)| *amount).filter(|(_, amount)| *amount > sum - own && sum < i64::MAX) {
            Some((child, amount)) => {
                fix_amount(problem, &format!("Lower {}", child.name), child, GUARANTEED, resource, amount - (sum - own))
            }
            None => problem,
        }
    }
}
