//! Queues whose share leaves no room for what they are meant to do.

use crate::{
    Diagnostic, Edit, Rule,
    capacity::{
        shares::{Allotment, allot},
        tree::{CAPACITY, Kind, MAXIMUM, Queue, Tree},
    },
    hadoop::{Amounts, Cluster, MEMORY, decimal, java, report_some, text},
};

const MAXIMUM_BELOW: Rule = Rule::danger(
    "maximum-below-capacity",
    "A queue's maximum is below its guarantee, which it can then never reach. From 3.4 the scheduler no longer refuses \
     this.",
);
const OVERBOOKED: Rule = Rule::warning(
    "guarantees-overbooked",
    "A parent's children ask for more than it has, so some get less than is written.",
);
const TOO_SMALL: Rule = Rule::warning(
    "too-small-for-a-master",
    "A leaf's maximum or guarantee is smaller than one container, so it cannot start an application master, or only \
     when other queues are idle.",
);
const ADMITS_NOTHING: Rule = Rule::warning(
    "admits-no-applications",
    "A leaf's limit on applications is its share of the global limit, rounded down. If that is 0, it rejects every \
     application, however high its maximum.",
);
pub(super) const RULES: &[&Rule] = &[&MAXIMUM_BELOW, &OVERBOOKED, &TOO_SMALL, &ADMITS_NOTHING];

const APPLICATIONS: &str = "maximum-applications";

pub(super) fn check(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    let allotments = allot(tree);
    problems.extend(tree.queues.iter().filter_map(|queue| maximum_below(tree, queue, &allotments)));
    // Without nodes, every share is nothing.
    if tree.cluster.size[MEMORY] == 0 {
        return;
    }
    problems.extend(tree.queues.iter().filter_map(|queue| overbooked(tree, queue, &allotments)));

    // What a queue gets on a label is not known here.
    let leaves = tree
        .queues
        .iter()
        .filter(|queue| queue.kind == Kind::Leaf && !queue.stopped && tree.partitions(queue).len() == 1);
    let leaves = leaves.map(|queue| (queue.node, &allotments[queue.node.id]));
    let container = tree.cluster.minimum_memory();
    let small =
        leaves.clone().filter(|(_, own)| own.max[MEMORY] < container || (1..container).contains(&own.min[MEMORY]));
    report_some(problems, small, |(node, own)| {
        let (key, what, amount, outcome) = match own.max[MEMORY] < container {
            true => (MAXIMUM, "maximum", own.max, "No application master can start"),
            false => (CAPACITY, "guarantee", own.min, "An application master starts only if other queues leave room"),
        };
        let [amount, container] = [amount[MEMORY], container].map(Cluster::memory_words);
        let caveats = tree.cluster.size_caveat() + &tree.cluster.site_caveat("yarn.scheduler.minimum-allocation-mb");
        TOO_SMALL
            .on(node, format!("The {what} is {amount}, but the smallest container is {container}. {outcome}.{caveats}"))
            .field(key)
            .fix_if(
                (key == MAXIMUM && node.field(key).is_some()).then(|| ("Remove the maximum", Edit::unset(node, key))),
            )
    });

    let number = |key| tree.setting(key).and_then(java::integer);
    if number("global-queue-max-application").is_none_or(|limit| limit <= 0) {
        let global = number(APPLICATIONS).unwrap_or(10_000);
        let has_own_limit = |node| text(node, APPLICATIONS).and_then(java::integer).is_some_and(|limit| limit >= 0);
        let closed = leaves.filter(|(node, own)| global as f32 * own.of_cluster.0 < 1.0 && !has_own_limit(node));
        report_some(problems, closed, |(node, own)| {
            let share = decimal(own.of_cluster.0 * 100.0);
            let message = format!(
                "The queue rejects every application: its limit is {share}% of {global}, which rounds down to 0."
            );
            ADMITS_NOTHING
                .on(node, message)
                .field(CAPACITY)
                .fix("Allow 100 applications", [Edit::set(node, APPLICATIONS, "100")])
        });
    }
}

fn maximum_below(tree: &Tree, queue: &Queue, allotments: &[Allotment]) -> Option<Diagnostic> {
    let (node, own) = (queue.node, tree.default_partition(queue));
    let short = |id: usize| allotments[id].of_cluster.1 + 1e-6 < allotments[id].of_cluster.0;
    if !tree.legacy_mode || tree.is_absolute(own) || !short(node.id) || short(node.parent?) {
        return None;
    }
    let (min, max) = allotments[node.id].of_cluster;
    let message = format!(
        "The queue is guaranteed {}% of the cluster, but may use only {}%.",
        decimal(min * 100.0),
        decimal(max * 100.0)
    );
    Some(MAXIMUM_BELOW.on(node, message).field(MAXIMUM).fix("Remove the maximum", [Edit::unset(node, MAXIMUM)]))
}

fn overbooked<'a>(tree: &Tree<'a>, parent: &Queue<'a>, allotments: &[Allotment]) -> Option<Diagnostic> {
    let (node, cluster) = (parent.node, tree.cluster);
    let has = allotments[node.id].min;
    let outcome = if tree.children(parent).any(|child| allotments[child.node.id].cut_short) {
        "Which of them go short depends on the scheduler's internal order.".to_owned()
    } else if node.is_root() {
        // Further down, a shortfall only follows from this one.
        let asks = |child| match tree.default_partition(child).min.absolute {
            Amounts::NONE if tree.legacy_mode => allotments[child.node.id].min,
            absolute => absolute,
        };
        let any_absolute = tree.children(parent).any(|child| !tree.default_partition(child).min.absolute.is_none());
        let asked: Amounts = tree.children(parent).map(asks).sum();
        let short = any_absolute && tree.compare(has, asked, cluster.size).is_lt();
        short.then(|| format!("They ask for {}, so not all guarantees can hold.", cluster.words(asked)))?
    } else {
        return None;
    };
    let message = format!(
        "The children of {} ask for more than its {}. {outcome}{}",
        node.path,
        cluster.words(has),
        cluster.size_caveat()
    );
    Some(OVERBOOKED.on(node, message).field("queues"))
}
