//! One queue's own capacity and maximum.

use crate::{
    Diagnostic, Edit, Node, Rule,
    capacity::{
        amount::{Amount, Role, Unit, in_mebibytes, pairs, resource_index},
        tree::{CAPACITY, Kind, LEGACY_MODE, MAXIMUM, Partition, Queue, TEMPLATE, Tree},
        variables, words,
    },
    hadoop::{Amounts, Cluster, MEMORY, decimal},
};

const BAD_CAPACITY: Rule = Rule::error(
    "bad-capacity",
    "A capacity is not a percentage from 0 to 100, a weight from 0 to 10000, or a list of resources in brackets.",
);
const MIXED_LABELS: Rule = Rule::error(
    "mixed-modes-on-labels",
    "A queue has absolute resources on one partition but not on another. It must have them on all or on none.",
);
const ABOVE_MAXIMUM: Rule = Rule::error(
    "capacity-above-maximum",
    "A queue's absolute capacity is above its absolute maximum, or that is above its parent's. Version 3.3 also refuses \
     a percentage of the cluster that is above the queue's maximum share of it.",
);
const READS_AS_NOTHING: Rule = Rule::danger(
    "capacity-reads-as-nothing",
    "The scheduler takes a capacity that it does not understand, such as `10GB` or a vector in legacy mode, and treats \
     it as not set.",
);
const IGNORED_MAXIMUM: Rule = Rule::danger(
    "maximum-ignored",
    "A percentage is ignored as the maximum of a queue with absolute resources, and so is the reverse. The queue can \
     then grow as far as its parent.",
);
const ODD_AMOUNT: Rule = Rule::warning(
    "odd-amount",
    "Part of a capacity means something unexpected: an unknown resource is skipped, `G` is decimal, and a maximum above \
     100% is taken as written.",
);
pub(super) const RULES: &[&Rule] =
    &[&BAD_CAPACITY, &MIXED_LABELS, &ABOVE_MAXIMUM, &READS_AS_NOTHING, &IGNORED_MAXIMUM, &ODD_AMOUNT];

const KEYS: [&str; 2] = [CAPACITY, MAXIMUM];

/// Whether all of a queue's capacities could be read.
pub(super) fn is_known(tree: &Tree, queue: &Queue) -> bool {
    tree.partitions(queue).iter().all(|partition| partition.faults == [None; 2])
}

pub(super) fn check(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    for queue in &tree.queues {
        for partition in tree.partitions(queue) {
            if partition.faults != [None; 2] {
                problems.extend(faults(tree, queue.node, "", partition));
                continue;
            }
            problems.extend(absolute_limits(tree, queue, partition));
            if !queue.node.is_root() {
                problems.extend(weighted_maximum(tree, queue.node, partition));
                traps(tree, queue.node, partition, problems);
            }
        }
        if let [default, labelled @ ..] = tree.partitions(queue)
            && let Some(odd) = labelled.iter().find(|other| tree.is_absolute(other) != tree.is_absolute(default))
            && tree.legacy_mode
            && !queue.node.is_root()
            && is_known(tree, queue)
        {
            let (with, without) = if tree.is_absolute(odd) { (odd, default) } else { (default, odd) };
            let [with, without] = [with, without].map(|partition| partition.field(CAPACITY));
            let message = format!("`{with}` is in absolute resources, so `{without}` must be too.");
            problems.push(MIXED_LABELS.on(queue.node, message).field(odd.field(CAPACITY)));
        }
    }
    if !tree.modern {
        shares_within_maximum(tree, problems);
    }
}

/// `prefix` stands before the keys of a template.
pub(super) fn faults(tree: &Tree, node: &Node, prefix: &str, partition: &Partition) -> Vec<Diagnostic> {
    let report = |index: usize| {
        let (written, fault) = (partition.written[index]?, partition.faults[index]?);
        if variables::first_in(written).is_some() {
            return None;
        }
        let key = format!("{prefix}{}", partition.field(KEYS[index]));
        let problem = BAD_CAPACITY.on(node, format!("`{key}` is `{}`, {fault}.", written.trim())).field(&key);
        Some(with_respelling(problem, tree, node, partition, index))
    };
    (0..KEYS.len()).filter_map(report).collect()
}

fn with_respelling(problem: Diagnostic, tree: &Tree, node: &Node, partition: &Partition, index: usize) -> Diagnostic {
    let role = Role { is_maximum: index == 1, on_root: false, on_label: !partition.label.is_empty() };
    let written = partition.written[index].unwrap_or_default();
    let trimmed = || Some(written.trim().to_owned()).filter(|trimmed| trimmed != written);
    let meant = words::respell_capacity(written).or_else(trimmed);
    match (meant.filter(|meant| Amount::parse(meant, role, tree.cluster).is_ok()), problem.field.clone()) {
        (Some(meant), Some(key)) => problem.fix(format!("Write {meant}"), [Edit::set(node, key, meant)]),
        _ => problem,
    }
}

/// `WeightQueueCapacityCalculator` cannot work out a maximum.
fn weighted_maximum(tree: &Tree, node: &Node, own: &Partition) -> Option<Diagnostic> {
    let [Some(_), Some(maximum)] = (!tree.legacy_mode).then(|| own.vectors(tree.cluster))? else { return None };
    maximum.entries(tree.cluster).iter().any(|(_, unit)| *unit == Unit::Weight).then(|| {
        let key = own.field(MAXIMUM);
        BAD_CAPACITY
            .on(node, format!("`{key}` has a weight, but a maximum cannot have one."))
            .field(key)
            .fix_by_unsetting("Remove the maximum")
    })
}

/// Mirrors `AbstractCSQueue.updateConfigurableResourceLimits`.
fn absolute_limits(tree: &Tree, queue: &Queue, own: &Partition) -> Option<Diagnostic> {
    let (node, cluster) = (queue.node, tree.cluster);
    let (min, max) = (own.min.absolute, own.max.absolute);
    let exceeds = |amounts, limit: Amounts| !limit.is_none() && tree.compare(amounts, limit, cluster.size).is_gt();
    let caveat = || if tree.dominant { cluster.size_caveat() } else { String::new() };
    if let Some(parent) = tree.parent_of(node)
        && let Some(above) = tree.partition(parent, own.label).filter(|above| exceeds(max, above.ceiling))
    {
        let [own_words, limit] = [max, above.ceiling].map(|amounts| cluster.words(amounts));
        let message = format!("The maximum, {own_words}, is above that of {}, {limit}.{}", parent.node.path, caveat());
        let fix = [Edit::unset(node, own.field(MAXIMUM))];
        return Some(ABOVE_MAXIMUM.on(node, message).field(own.field(MAXIMUM)).fix("Use the parent's maximum", fix));
    }
    let limit = if tree.modern { own.ceiling } else { max };
    exceeds(min, limit).then(|| {
        let message = format!(
            "The capacity, {}, is above the maximum, {}.{}",
            cluster.words(min),
            cluster.words(limit),
            caveat()
        );
        let problem = ABOVE_MAXIMUM.on(node, message).field(own.field(CAPACITY));
        match own.written[0].filter(|_| !max.is_none()) {
            Some(capacity) => {
                problem.fix("Raise the maximum to the capacity", [Edit::set(node, own.field(MAXIMUM), capacity)])
            }
            None => problem,
        }
    })
}

/// Mirrors `CSQueueUtils.capacitiesSanityCheck` of 3.3, which compares fractions of the whole cluster.
fn shares_within_maximum(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    let mut pending: Vec<_> = tree
        .queues
        .first()
        .into_iter()
        .flat_map(|root| tree.partitions(root).iter().map(move |partition| (root, partition.label, (1.0_f32, 1.0_f32))))
        .collect();
    while let Some((queue, label, above)) = pending.pop() {
        let Some(own) = tree.partition(queue, label).filter(|own| own.faults == [None; 2]) else { continue };
        let of_cluster =
            |own: &Partition, above: (f32, f32)| (own.min.fraction * above.0, own.max.fraction.max(0.0) * above.1);
        let report = |prefix: &str, own: &Partition, (min, max): (f32, f32)| {
            let [min, max, percent] = [min, max, own.min.fraction].map(|fraction| decimal(fraction * 100.0));
            let key = format!("{prefix}{}", own.field(MAXIMUM));
            let message = format!("The capacity comes to {min}% of the cluster, but `{key}` allows only {max}% of it.");
            ABOVE_MAXIMUM
                .on(queue.node, message)
                .field(&key)
                .fix(format!("Raise the maximum to {percent}%"), [Edit::set(queue.node, &key, percent)])
        };
        let shares = of_cluster(own, above);
        if shares.0 > shares.1 {
            problems.push(report("", own, shares));
            continue;
        }
        if queue.kind == Kind::Managed {
            let template = tree.template(queue).into_iter().find(|template| template.label == label);
            let template =
                template.map(|template| (template, of_cluster(&template, shares))).filter(|(_, (min, max))| min > max);
            problems.extend(template.map(|(template, shares)| report(TEMPLATE, &template, shares)));
        }
        pending.extend(tree.children(queue).map(|child| (child, label, shares)));
    }
}

fn traps(tree: &Tree, node: &Node, own: &Partition, problems: &mut Vec<Diagnostic>) {
    let before = problems.len();
    for (index, amount) in [own.min, own.max].into_iter().enumerate() {
        let Some(written) = own.written[index].filter(|written| !tree.legacy_mode || written.contains('[')) else {
            continue;
        };
        let key = || own.field(KEYS[index]);
        let entries = || pairs(written.trim().trim_matches(['[', ']']));
        let is_zero = |value: &str| value.trim_end_matches(char::is_alphabetic).trim().parse() == Ok(0.0);
        let says_nothing = written.trim() == "-1"
            || entries().any(|(name, value)| name.trim().starts_with("memory") && is_zero(value));
        let is_read = match tree.legacy_mode {
            true => !amount.absolute.is_none() || amount.weight.is_some(),
            false => own.vectors(tree.cluster)[index].is_some(),
        };
        if !is_read && !says_nothing {
            let relative = tree.legacy_mode && entries().any(|(_, value)| value.trim().ends_with(['%', 'w']));
            let reason = match relative {
                true => format!("vectors are read only while `{LEGACY_MODE}` is false"),
                false => "the scheduler does not understand this spelling".to_owned(),
            };
            let problem = READS_AS_NOTHING
                .on(node, format!("`{}` is `{}`, which counts as not set: {reason}.", key(), written.trim()));
            problems.push(with_respelling(problem.field(key()), tree, node, own, index));
        } else if let Some(oddity) = entries().find_map(|(name, value)| oddity(tree, name.trim(), value.trim())) {
            problems.push(ODD_AMOUNT.on(node, format!("In `{}`, {oddity}.", key())).field(key()));
        }
    }
    if problems.len() > before || own.written[1].is_none() {
        return;
    }
    let absolute = tree.is_absolute(own);
    let ignored = if absolute { own.max.fraction != 1.0 } else { !own.max.absolute.is_none() };
    if ignored && tree.legacy_mode {
        let form = if absolute { "in absolute resources" } else { "a percentage" };
        let message = format!("`{}` is ignored. For this queue's capacity it must be {form}.", own.field(MAXIMUM));
        problems
            .push(IGNORED_MAXIMUM.on(node, message).field(own.field(MAXIMUM)).fix_by_unsetting("Remove the maximum"));
    } else if own.max.fraction > 1.0 {
        let message = format!(
            "The maximum is {}% of the parent's, but no queue can use more than its parent.",
            decimal(own.max.fraction * 100.0)
        );
        problems.push(ODD_AMOUNT.on(node, message).field(MAXIMUM).fix("Write 100", [Edit::set(node, MAXIMUM, "100")]));
    }
}

fn oddity(tree: &Tree, name: &str, value: &str) -> Option<String> {
    let Some(index) = resource_index(name, tree.cluster) else {
        let caveat = tree.cluster.site_caveat("yarn.resource-types");
        return Some(
            format!("`{name}` is skipped, since the cluster has no such resource.{caveat}")
                .trim_end_matches('.')
                .to_owned(),
        );
    };
    let (number, unit) = value.split_at(value.find(char::is_alphabetic)?);
    match in_mebibytes(number.parse().ok()?, unit) {
        None if unit == "w" && !tree.legacy_mode => None,
        None => Some(format!("the unit of `{name}={value}` is not understood")),
        Some(mib) if index == MEMORY && !unit.ends_with('i') => {
            Some(format!("`{value}` is decimal, and comes to {}. `{value}i` is binary", Cluster::memory_words(mib)))
        }
        Some(_) => None,
    }
}
