//! Queues that create others: managed parents, flexible auto-creation and reservable queues.

use super::sizes;
use crate::{
    Diagnostic, Edit, Rule,
    capacity::{
        amount::{Amount, Role, Unit, Vector, absolute_text},
        forms,
        tree::{CAPACITY, FLEXIBLE, Kind, MANAGED, Queue, TEMPLATE, Tree},
    },
    hadoop::{Amounts, java, text, texts},
};

const MANAGED_WITH_CHILDREN: Rule = Rule::error(
    "managed-parent-with-children",
    "A parent with `auto-create-child-queue.enabled` has children in the file. The scheduler starts, but every refresh \
     then fails.",
);
const TEMPLATE_MODE: Rule =
    Rule::error("template-mode", "A managed parent without absolute resources has a template with absolute resources.");
const NOT_RESERVABLE: Rule =
    Rule::error("not-reservable", "Only a leaf can be `reservable`, and on 3.3 only one without absolute resources.");
const CREATION_FAILS: Rule = Rule::danger(
    "auto-creation-fails",
    "The file loads, but each application that needs a new queue fails: flexible auto-creation needs siblings with \
     weights, and a template whose values can be read.",
);
const IDLE_TEMPLATE: Rule = Rule::warning(
    "auto-creation-idle",
    "A setting for auto-creation has no effect, or the leaves that are created would get no capacity.",
);
pub(super) const RULES: &[&Rule] =
    &[&MANAGED_WITH_CHILDREN, &TEMPLATE_MODE, &NOT_RESERVABLE, &CREATION_FAILS, &IDLE_TEMPLATE];

pub(super) fn check(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    for queue in tree.queues.iter().filter(|queue| queue.has.creation) {
        let node = queue.node;
        if queue.kind != Kind::Plan && text(node, "reservable").and_then(java::boolean) == Some(true) {
            // 3.3 reads the flag first, and makes a childless managed parent reservable instead.
            if tree.modern || !node.children.is_empty() {
                let problem = NOT_RESERVABLE.on(node, "The queue is a parent, so it cannot be reservable.");
                problems.push(problem.field("reservable").fix("Remove it", [Edit::unset(node, "reservable")]));
            }
        }
        match queue.kind {
            Kind::Managed => managed(tree, queue, problems),
            Kind::Plan if !tree.modern && !tree.default_partition(queue).min.absolute.is_none() => {
                let problem =
                    NOT_RESERVABLE.on(node, "Before 3.4, a queue with absolute resources cannot be reservable.");
                problems.push(problem.field("reservable").fix("Remove it", [Edit::unset(node, "reservable")]));
            }
            _ if queue.flexible => flexible(tree, queue, problems),
            _ => {}
        }
        let switch_for = |key: &str| match key {
            _ if key.starts_with(TEMPLATE) => (queue.kind != Kind::Managed).then_some(MANAGED),
            _ => (key.starts_with("auto-queue-creation-v2.")
                && key.contains("template.")
                && tree.modern
                && !queue.flexible)
                .then_some(FLEXIBLE),
        };
        if let Some((key, switch)) = texts(node).find_map(|(key, _)| Some((key, switch_for(key)?))) {
            problems.push(
                IDLE_TEMPLATE
                    .on(node, format!("`{key}` has no effect while `{switch}` is not true."))
                    .field(key)
                    .fix("Turn that on", [Edit::set(node, switch, "true")])
                    .fix_by_unsetting("Remove it"),
            );
        }
    }
}

fn managed<'a>(tree: &Tree<'a>, queue: &Queue<'a>, problems: &mut Vec<Diagnostic>) {
    let node = queue.node;
    if !node.children.is_empty() {
        let problem =
            MANAGED_WITH_CHILDREN.on(node, format!("With `{MANAGED}`, the queue cannot have children in the file."));
        problems.push(problem.field(MANAGED).fix("Turn auto-creation off", [Edit::unset(node, MANAGED)]));
        return;
    }
    if queue.flexible {
        let problem = IDLE_TEMPLATE.on(node, format!("`{FLEXIBLE}` has no effect, because `{MANAGED}` wins."));
        problems.push(problem.field(FLEXIBLE).fix("Remove it", [Edit::unset(node, FLEXIBLE)]));
    }
    let own = tree.default_partition(queue);
    let all_absolute = |vector: Vector| vector.entries(tree.cluster).iter().all(|(_, unit)| *unit == Unit::Absolute);
    let absolute =
        if tree.legacy_mode { tree.is_absolute(own) } else { own.vectors(tree.cluster)[0].is_some_and(all_absolute) };
    let before = problems.len();
    let templates = tree.template(queue);
    for template in &templates {
        problems.extend(sizes::faults(tree, node, TEMPLATE, template));
        if tree.modern && !absolute && !template.min.absolute.is_none() && sizes::is_known(tree, queue) {
            let key = format!("{TEMPLATE}{}", template.field(CAPACITY));
            let message = format!("`{key}` can be in absolute resources only if the queue's own capacity is.");
            problems.push(TEMPLATE_MODE.on(node, message).field(key).fix_by_unsetting("Remove it"));
        }
    }
    let gives = |min: &Amount| if absolute { !min.absolute.is_none() } else { min.fraction > 0.0 };
    if problems.len() == before && tree.legacy_mode && !templates.iter().any(|template| gives(&template.min)) {
        let form = if absolute { "absolute resources" } else { "a percentage" };
        let message = format!("New leaves get no capacity. Set `{TEMPLATE}{CAPACITY}` to {form}.");
        let key = format!("{TEMPLATE}{CAPACITY}");
        let tenth = absolute_text(Amounts::from_fn(|index| (own.min.absolute[index] + 9) / 10), tree.cluster);
        let edit = Edit::set(node, &key, if absolute { &tenth } else { "10" });
        let fix = (!absolute || !own.min.absolute.is_none()).then_some(("Give each a tenth", edit));
        problems.push(IDLE_TEMPLATE.on(node, message).field(key).fix_if(fix));
    }
}

/// Mirrors `AbstractParentQueue.addDynamicChildQueue`.
fn flexible<'a>(tree: &Tree<'a>, queue: &Queue<'a>, problems: &mut Vec<Diagnostic>) {
    let node = queue.node;
    let mut children = tree.children(queue);
    let without_weights = children
        .clone()
        .all(|child| sizes::is_known(tree, child) && tree.default_partition(child).min.weight.is_none());
    if let Some(child) = children.next().filter(|_| tree.legacy_mode && without_weights) {
        let message =
            format!("No queue can be created here, because children such as {} do not use weights.", child.node.name);
        let mut problem = CREATION_FAILS.on(node, message).field(FLEXIBLE);
        if let Some(edits) = forms::as_weights(tree, queue) {
            problem = problem.fix("Give its children weights", edits);
        }
        problems.push(problem.fix_by_unsetting("Turn auto-creation off"));
    }
    for (key, value) in
        texts(node).filter(|(key, value)| key.contains("template.") && key.ends_with(CAPACITY) && !value.contains("${"))
    {
        let role =
            Role { is_maximum: key.ends_with("maximum-capacity"), on_root: false, on_label: key.contains("labels.") };
        if let Err(fault) = Amount::parse(value, role, tree.cluster) {
            problems.push(
                CREATION_FAILS
                    .on(node, format!("`{key}` is `{}`, {fault}.", value.trim()))
                    .field(key)
                    .fix_by_unsetting("Use the default"),
            );
        }
    }
}
