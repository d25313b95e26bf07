//! Which node labels a queue may use. Mirrors `QueueNodeLabelsSettings`.

use crate::{
    Diagnostic, Edit, Rule,
    capacity::{
        keys::LABELS,
        tree::{CAPACITY, DEFAULT_LABEL, Kind, Queue, TEMPLATE, Tree, label_in},
    },
    hadoop::{acl::sorted_list, java, text, texts},
};

const BAD_LABEL_KEY: Rule =
    Rule::error("bad-label-key", "A key ends at a label's name, with no `.capacity` or the like after it.");
const BEYOND_PARENT: Rule =
    Rule::error("labels-beyond-parent", "A queue has access to a node label that its parent does not have.");
const INACCESSIBLE: Rule = Rule::error(
    "label-not-accessible",
    "A leaf's default label, or a label in a parent's template for new leaves, is one that the queue has no access to.",
);
const UNUSABLE: Rule =
    Rule::warning("label-capacity-unusable", "A queue has capacity on a node label that it has no access to.");
pub(super) const RULES: &[&Rule] = &[&BAD_LABEL_KEY, &BEYOND_PARENT, &INACCESSIBLE, &UNUSABLE];

fn names(labels: &str) -> impl Iterator<Item = &str> + Clone {
    labels.split(',').map(java::trim).filter(|name| !name.is_empty())
}

fn has_access(queue: &Queue, label: &str) -> bool {
    names(queue.labels).any(|name| name == "*" || name == label)
}

fn grant(problem: Diagnostic, queue: &Queue, label: &str) -> Diagnostic {
    let labels = if label == "*" { "*".to_owned() } else { sorted_list(&format!("{},{label}", queue.labels)) };
    problem.fix(format!("Give {} access to {label}", queue.node.name), [Edit::set(queue.node, LABELS, labels)])
}

pub(super) fn check(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    let labelled = tree.queues.iter().filter(|queue| queue.has.labels);
    for node in labelled.map(|queue| queue.node).chain(tree.modern.then_some(tree.settings)) {
        let keys = texts(node)
            .map(|(key, _)| key)
            .filter(|key| !key.starts_with("yarn.") && (tree.modern || key.starts_with(LABELS)));
        for key in keys.filter(|key| matches!(label_in(key), Some(Err(_)))) {
            let problem =
                BAD_LABEL_KEY.on(node, format!("`{key}` must go on after the label, as in `{key}.{CAPACITY}`."));
            problems.push(problem.field(key).fix("Remove it", [Edit::unset(node, key)]));
        }
    }

    let mut defaults: Vec<Option<&str>> = vec![None; tree.queues.len() + 1];
    for queue in &tree.queues {
        let (node, parent) = (queue.node, tree.parent_of(queue.node));
        let inherits = |parent: &&Queue| names(parent.labels).all(|label| names(queue.labels).any(|own| own == label));
        let inherited = || defaults[node.parent?].filter(|_| parent.filter(inherits).is_some());
        defaults[node.id] = queue.has.labels.then(|| text(node, DEFAULT_LABEL)).flatten().or_else(inherited);

        if let Some(parent) = parent.filter(|_| queue.has.labels)
            && let Some(label) = names(queue.labels).find(|label| !has_access(parent, label))
        {
            let message = format!("`{LABELS}` has `{label}`, which {} has no access to.", parent.node.path);
            problems.push(grant(BEYOND_PARENT.on(node, message).field(LABELS), parent, label));
        }
        let wanted =
            defaults[node.id].filter(|_| queue.kind == Kind::Leaf).into_iter().flat_map(|labels| labels.split("&&"));
        for label in wanted.map(java::trim).filter(|label| !label.is_empty() && !has_access(queue, label)) {
            let message =
                format!("Applications go to the label `{label}` by default, but the queue has no access to it.");
            problems.push(grant(INACCESSIBLE.on(node, message).field(DEFAULT_LABEL), queue, label));
        }
        for own in tree.partitions(queue)[1..].iter().filter(|own| !has_access(queue, own.label)) {
            if own.min.fraction > 0.0 || own.min.weight.is_some() || !own.min.absolute.is_none() {
                let message = format!("The queue has capacity on `{}`, but no access to that label.", own.label);
                problems.push(grant(UNUSABLE.on(node, message).field(own.field(CAPACITY)), queue, own.label));
            }
        }
        if queue.kind == Kind::Managed {
            template_labels(tree, queue, problems);
        }
    }
}

/// Mirrors `GuaranteedOrZeroCapacityOverTimePolicy.initializeLeafQueueTemplate`.
fn template_labels<'a>(tree: &Tree<'a>, queue: &Queue<'a>, problems: &mut Vec<Diagnostic>) {
    for template in &tree.template(queue)[1..] {
        let label = template.label;
        let lack = match has_access(queue, "*") {
            true => tree.partition(queue, label).is_none().then_some("capacity on"),
            false => (!has_access(queue, label)).then_some("access to"),
        };
        problems.extend(lack.map(|lack| {
            let message =
                format!("The template gives new leaves capacity on `{label}`, but this queue has no {lack} it.");
            INACCESSIBLE.on(queue.node, message).field(format!("{TEMPLATE}{}", template.field(CAPACITY)))
        }));
    }
}
