//! Going from one configuration to another without a restart.
//!
//! Mirrors `CapacitySchedulerConfigValidator.validateQueueHierarchy` and the queues' `reinitialize`.

use super::{allocation, siblings};
use crate::{
    Aftermath, Diagnostic, Edit, Node, Rollout, Rule,
    capacity::{
        catalogue,
        mapping::Names,
        shares::total_weight,
        tree::{CAPACITY, Kind, MANAGED, Queue, STATE, Tree},
        words,
    },
    hadoop::{Amounts, decimal, report_some, text, texts},
};

const NOT_STOPPED: Rule = Rule::error(
    "queue-not-stopped",
    "A refresh removes a queue, or turns a leaf into a parent, only if the queue is stopped. Renaming and moving count \
     as removing. An apply from the console stops and drains the queue first.",
);
const REMOVED_WHILE_BUSY: Rule = Rule::danger(
    "removed-without-draining",
    "A removed queue whose `state` key stays behind as `STOPPED` goes at once, even with applications in it, which are \
     then lost to the scheduler.",
);
const MANAGED_CONVERSION: Rule = Rule::error(
    "managed-parent-conversion",
    "A parent cannot gain `auto-create-child-queue.enabled`, and a managed parent cannot lose it, without a restart.",
);
const ALLOCATION_LOWERED: Rule =
    Rule::error("allocation-lowered", "A leaf's largest container cannot be lowered without a restart.");
const ALLOCATION_RAISED: Rule = Rule::warning(
    "allocation-raised",
    "A leaf's largest container cannot be lowered again without a restart, so this change cannot be rolled back.",
);
const PARENT_STAYS_STOPPED: Rule = Rule::error(
    "parent-stays-stopped",
    "A queue is started below one that only loses its `state` key, and so stays stopped.",
);
const STAYS_STOPPED: Rule = Rule::danger(
    "stays-stopped",
    "A refresh starts a stopped queue only if its own `state` is `RUNNING`. Removing the key, or starting its parent, \
     leaves it stopped until the next restart. An apply from the console starts it.",
)
.leaving(Aftermath::UntilRestart);
const OLD_WEIGHT: Rule = Rule::danger(
    "old-weight-lingers",
    "After a change from weights to percentages, the scheduler guarantees the larger of the old and the new share until \
     it restarts.",
).leaving(Aftermath::UntilRestart);
const ZERO_SUM_RESTART: Rule = Rule::error(
    "zero-sum-needs-restart",
    "`allow-zero-capacity-sum` is read only when a parent is created, so a refresh still refuses the sum.",
);
const NEEDS_RESTART: Rule =
    Rule::warning("needs-restart", "The change is stored, but takes effect only when the ResourceManager restarts.")
        .leaving(Aftermath::UntilRestart);
const SHORT_NAME_LOST: Rule = Rule::warning(
    "short-name-lost",
    "A job can ask for a leaf by its last name only while no other queue has that name. A new namesake gets such jobs \
     rejected.",
);
pub(super) const RULES: &[&Rule] = &[
    &NOT_STOPPED,
    &REMOVED_WHILE_BUSY,
    &MANAGED_CONVERSION,
    &ALLOCATION_LOWERED,
    &ALLOCATION_RAISED,
    &PARENT_STAYS_STOPPED,
    &STAYS_STOPPED,
    &OLD_WEIGHT,
    &ZERO_SUM_RESTART,
    &NEEDS_RESTART,
    &SHORT_NAME_LOST,
];

/// The queue of another tree that has the same path.
pub(in crate::capacity) fn counterpart<'t, 'a>(tree: &'t Tree<'a>, node: &Node) -> Option<&'t Queue<'a>> {
    tree.model.counterpart(node).filter(|node| node.is_queue()).map(|node| tree.queue(node))
}

pub(in crate::capacity) fn check(old: &Tree, new: &Tree, rollout: Rollout) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let pairs: Vec<_> = old.queues.iter().map(|was| (was, counterpart(new, was.node))).collect();
    let kept = || pairs.iter().filter_map(|(was, is)| Some((*was, (*is)?)));
    if rollout == Rollout::OneReload {
        removals(old, new, &pairs, &mut problems);
        states(new, kept(), &mut problems);
    }
    for (was, is) in kept() {
        problems.extend(conversion(new, was, is, rollout));
        if was.kind == Kind::Parent && is.kind == Kind::Parent {
            problems.extend(zero_sum(old, new, was, is));
            old_weights(old, new, was, is, &mut problems);
        }
    }
    allocations(old, new, kept(), &mut problems);
    restarts(old.settings, new.settings, &mut problems);
    if kept().count() < new.queues.len() {
        namesakes(old, new, &mut problems);
    }
    problems
}

fn removals(old: &Tree, new: &Tree, pairs: &[(&Queue, Option<&Queue>)], problems: &mut Vec<Diagnostic>) {
    let mut refused = vec![false; old.queues.len() + 1];
    for node in pairs.iter().filter(|(was, is)| is.is_none() && !was.stopped).map(|(was, _)| was.node) {
        let key = format!("{}.{STATE}", node.path);
        let problem = if text(new.settings, &key) == Some("STOPPED") {
            REMOVED_WHILE_BUSY
                .on(node, "The queue is removed at once, even if it has applications. Stop and drain it first.")
        } else {
            refused[node.id] = true;
            NOT_STOPPED.on(
                node,
                format!("{} is running, so it cannot be removed. Stop it in a refresh of its own first.", node.path),
            )
        };
        if node.parent.is_none_or(|parent| !refused[parent]) {
            problems.push(Diagnostic { node: None, ..problem });
        }
    }
}

/// Mirrors `QueueStateHelper.reinitializeState`.
fn states<'t, 'a: 't, 'b: 't>(
    new: &Tree,
    kept: impl Iterator<Item = (&'t Queue<'a>, &'t Queue<'b>)>,
    problems: &mut Vec<Diagnostic>,
) {
    let mut stays_stopped = vec![false; new.queues.len() + 1];
    let mut left_behind = Vec::new();
    for (_, is) in
        kept.filter(|(was, is)| was.stopped && !is.stopped && (was.kind == Kind::Leaf) == (is.kind == Kind::Leaf))
    {
        let node = is.node;
        let stopped_parent = new.model.parent(node).filter(|parent| stays_stopped[parent.id]);
        match (node.field(STATE), stopped_parent) {
            (Some(_), Some(parent)) => {
                let message = format!(
                    "The queue cannot start, because {} stays stopped unless it is set to `RUNNING`.",
                    parent.path
                );
                let problem = PARENT_STAYS_STOPPED.on(node, message).field(STATE);
                problems.push(problem.fix(format!("Start {}", parent.name), [Edit::set(parent, STATE, "RUNNING")]));
            }
            (Some(_), None) => {}
            (None, _) => {
                stays_stopped[node.id] = true;
                left_behind.push(node);
            }
        }
    }
    report_some(problems, left_behind, |node| {
        let problem =
            STAYS_STOPPED.on(node, "The queue stays stopped unless its own `state` is `RUNNING`.").field(STATE);
        problem.fix("Start it", [Edit::set(node, STATE, "RUNNING")])
    });
}

fn conversion(new: &Tree, was: &Queue, is: &Queue, rollout: Rollout) -> Option<Diagnostic> {
    let node = is.node;
    if was.kind == Kind::Leaf {
        let stops_now = if new.modern { is.stopped } else { text(node, STATE) == Some("STOPPED") };
        let refused = is.kind != Kind::Leaf && rollout == Rollout::OneReload && !was.stopped && !stops_now;
        return refused.then(|| {
            let problem =
                NOT_STOPPED.on(node, "The queue is a running leaf, so it cannot become a parent.").field(STATE);
            problem.fix("Stop it", [Edit::set(node, STATE, "STOPPED")])
        });
    }
    ((was.kind == Kind::Managed) != (is.kind == Kind::Managed)).then(|| {
        let direction = if is.kind == Kind::Managed { "on for an existing parent" } else { "off" };
        let message =
            format!("`{MANAGED}` cannot be turned {direction}. Remove the queue, then add it again in a later change.");
        MANAGED_CONVERSION.on(node, message).field(MANAGED)
    })
}

fn zero_sum<'a>(old: &Tree, new: &Tree<'a>, was: &Queue, is: &Queue<'a>) -> Option<Diagnostic> {
    let newly_allowed = siblings::allows_zero(new, is) && !siblings::allows_zero(old, was);
    (newly_allowed && siblings::division(new, is, false).len() > siblings::division(new, is, true).len()).then(|| {
        let message = format!(
            "`{}` takes effect only after a restart. Set it first, and change the capacities later.",
            siblings::ALLOW_ZERO
        );
        ZERO_SUM_RESTART.on(is.node, message).field(siblings::ALLOW_ZERO)
    })
}

fn old_weights<'a>(old: &Tree<'a>, new: &Tree, was: &Queue<'a>, is: &Queue, problems: &mut Vec<Diagnostic>) {
    let weights = total_weight(old, was);
    let still_weights =
        || is.node.children.iter().any(|&id| new.default_partition(new.queue(&new.model[id])).min.weight.is_some());
    if weights <= 0.0 || !old.legacy_mode || !new.legacy_mode || still_weights() {
        return;
    }
    let lingering = old.children(was).filter_map(|before| {
        let after = counterpart(new, before.node).filter(|after| !new.is_absolute(new.default_partition(after)))?;
        let shares = (old.default_partition(before).min.weight? / weights, new.default_partition(after).min.fraction);
        (shares.0 > shares.1 + 1e-4).then_some((after.node, shares))
    });
    report_some(problems, lingering, |(node, (kept, written))| {
        let [kept, written] = [kept, written].map(|fraction| decimal(fraction * 100.0));
        let message = format!(
            "Until the ResourceManager restarts, the queue keeps the {kept}% of its old weight, not {written}%."
        );
        OLD_WEIGHT.on(node, message).field(CAPACITY)
    });
}

fn allocations<'t, 'a: 't, 'b: 't>(
    old: &Tree,
    new: &Tree,
    kept: impl Iterator<Item = (&'t Queue<'a>, &'t Queue<'b>)>,
    problems: &mut Vec<Diagnostic>,
) {
    let (before, after) =
        (allocation::largest_containers(old, &mut Vec::new()), allocation::largest_containers(new, &mut Vec::new()));
    let mut reported = std::collections::HashSet::new();
    for (was, is) in kept.filter(|(was, is)| was.kind == Kind::Leaf && is.kind == Kind::Leaf) {
        let (before, after) = (before[was.node.id], after[is.node.id]);
        let lowered = (0..Amounts::TYPES).find(|&index| after[index] < before[index]);
        let Some(index) = lowered.or_else(|| (0..Amounts::TYPES).find(|&index| after[index] > before[index])) else {
            continue;
        };
        // One key on a parent changes all leaves below it, and is reported once.
        let holders = std::iter::once(is.node).chain(new.model.ancestors(is.node));
        let set_on = |node: &Node| {
            let earlier = node.is_queue().then(|| counterpart(old, node)).flatten();
            allocation::key_on(node, index).or_else(|| allocation::key_on(earlier?.node, index))
        };
        let (holder, key) = holders
            .filter_map(|node| Some((node, set_on(node)?)))
            .next()
            .unwrap_or((new.settings, "yarn.scheduler.maximum-allocation-mb"));
        if reported.insert((holder.id, lowered.is_some())) {
            let change = format!(
                "The largest container of {} goes from {} to {}",
                is.node.path,
                new.cluster.words(before),
                new.cluster.words(after)
            );
            let caveat = new.cluster.site_caveat("yarn.scheduler.maximum-allocation-mb");
            let problem = match lowered {
                Some(_) => ALLOCATION_LOWERED.on(holder, format!("{change}, but only a restart can lower it.{caveat}")),
                None => ALLOCATION_RAISED.on(holder, format!("{change}. Only a restart can lower it again.{caveat}")),
            };
            problems.push(problem.field(key));
        }
    }
}

fn namesakes(old: &Tree, new: &Tree, problems: &mut Vec<Diagnostic>) {
    let names = Names::new(old.model);
    let added = new.model.queues().filter(|node| counterpart(old, node).is_none());
    let clashes = added.filter_map(|node| Some((node, counterpart(new, names.only(&node.name)?)?)));
    report_some(problems, clashes.filter(|(_, elder)| elder.kind == Kind::Leaf), |(node, elder)| {
        let (name, path) = (&node.name, &elder.node.path);
        SHORT_NAME_LOST.on(node, format!("Jobs that ask for `{name}` go to {path} now, and would need its full path."))
    });
}

fn restarts(old: &Node, new: &Node, problems: &mut Vec<Diagnostic>) {
    if old.same_fields(new) {
        return;
    }
    let (before, after) = (words::meaning(old), words::meaning(new));
    let keys = texts(new).chain(texts(old).filter(|(key, _)| new.field(key).is_none())).map(|(key, _)| key);
    for key in keys.filter(|key| before.get(key) != after.get(key)) {
        if catalogue().fields_of(new.kind).child(key).is_some_and(|field| field.needs_restart) {
            problems.push(
                NEEDS_RESTART
                    .on(new, format!("`{key}` takes full effect only when the ResourceManager restarts."))
                    .field(key),
            );
        }
    }
}
