//! Keys that are unknown, misplaced, or hold a value of the wrong type.

use std::collections::BTreeMap;

use crate::{
    Diagnostic, Edit, NewQueue, Node, NodeKind, Rule,
    capacity::{
        catalogue,
        digest::{digest, is_acl},
        keys,
        tree::{Kind, TEMPLATE, Tree},
        variables,
    },
    catalogue::{AppliesTo, Violation, ViolationKind, closest},
    hadoop::{acl, fields, java, report_some, text, texts},
};

const BAD_BOOLEAN: Rule = Rule::danger(
    "bad-boolean",
    "A switch is neither `true` nor `false`. The scheduler silently takes the default, which may be the opposite.",
);
const BAD_LATE_VALUE: Rule = Rule::danger(
    "bad-late-value",
    "A value is not read when the file loads, so the scheduler takes the file. It fails later, when an application or \
     a new queue needs the value.",
);
const OTHER_VERSION: Rule =
    Rule::warning("other-version", "This version of the scheduler does not know the key, and silently ignores it.");
const NO_EFFECT: Rule =
    Rule::warning("no-effect", "The key is not read on this kind of queue, and its children do not inherit it.");
const ORPHAN: Rule = Rule::warning(
    "orphaned-key",
    "A key belongs to a queue that no `queues` list names, so the scheduler ignores it. A queue that is later added \
     under that name by hand would take it over.",
);
const VARIABLE: Rule = Rule::warning(
    "unresolved-variable",
    "A value uses a `${variable}` that neither the file nor the site's settings define. Only the ResourceManager can \
     tell whether its environment does, so the value is not checked.",
);
pub(super) const RULES: &[&Rule] = &[&BAD_BOOLEAN, &BAD_LATE_VALUE, &OTHER_VERSION, &NO_EFFECT, &ORPHAN, &VARIABLE];

pub(super) fn check(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    let version = tree.cluster.version;
    for node in tree.model.nodes() {
        for violation in catalogue().violations(node, version) {
            problems.extend(rule_for(tree, node, violation).map(|rule| fields::report(violation, rule, node, version)));
        }
        let has = digest(node).has;
        for (key, value) in Some(node).filter(|_| has.variables || has.badly_spaced_acl).into_iter().flat_map(texts) {
            if let Some(name) = value.contains('$').then(|| variables::first_in(value)).flatten() {
                let message =
                    format!("`{key}` uses `${{{name}}}`, which only the ResourceManager's host could define.");
                problems.push(VARIABLE.on(node, message).field(key));
            } else if is_acl(key) {
                problems.extend(acl::check_spacing(node, key, value));
            }
        }
    }
    leaf_keys_on_parents(tree, problems);
    orphans(tree, problems);
}

fn rule_for(tree: &Tree, node: &Node, violation: &Violation) -> Option<&'static Rule> {
    let (key, field) = (violation.path.first()?.as_str(), violation.field);
    let unread = || {
        let on_a_parent = node.is_queue() && matches!(tree.queue(node).kind, Kind::Parent | Kind::Managed);
        !field.exists_in(tree.cluster.version)
            || (field.applies_to == AppliesTo::Leaf && on_a_parent)
            || (key.starts_with("maximum-allocation-") && node.field("maximum-allocation").is_some())
            || text(node, key).and_then(variables::first_in).is_some()
    };
    match violation.kind {
        ViolationKind::UnknownKey => Some(&fields::UNKNOWN_KEY),
        ViolationKind::OtherVersion => Some(&OTHER_VERSION),
        _ if unread() => None,
        _ if field.editor.as_deref() == Some("switch") => Some(&BAD_BOOLEAN),
        _ if is_read_late(tree, node, key) => Some(&BAD_LATE_VALUE),
        _ => Some(fields::refusal(field)),
    }
}

fn is_read_late(tree: &Tree, node: &Node, key: &str) -> bool {
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| key.starts_with(prefix));
    if !node.is_queue() {
        let asynchronous = tree.setting("schedule-asynchronously.enable").and_then(java::boolean);
        return starts_with(&["user.", "queue.auto.", "ordering-policy.", "auto-queue-creation-v2.queue-"])
            || (key.starts_with("schedule-asynchronously.")
                && !asynchronous.unwrap_or(tree.cluster.version >= crate::hadoop::V3_5));
    }
    let kind = tree.queue(node).kind;
    let loads_with_its_parent =
        kind == Kind::Managed && key.starts_with(TEMPLATE) && key.ends_with("am-resource-percent");
    (key.contains("template.") && !loads_with_its_parent)
        || key.ends_with("max-queues")
        || (key.ends_with("queue-depth") && kind == Kind::Leaf)
        || starts_with(&["reservation-", "average-", "instantaneous-"])
}

fn leaf_keys_on_parents(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    let top = catalogue().fields_of(NodeKind::Queue);
    let parents =
        tree.queues.iter().filter(|queue| queue.has.limits && matches!(queue.kind, Kind::Parent | Kind::Managed));
    let keys = parents.flat_map(|queue| texts(queue.node).map(|(key, value)| (queue.node, key, value)));
    // Some tools write the defaults on every queue.
    let idle = keys.filter(|(_, key, value)| {
        let for_leaves = top.named(key).filter(|field| field.applies_to == AppliesTo::Leaf);
        for_leaves.is_some_and(|field| !fields::is_default(field, &fields::canonical(field, value)))
    });
    report_some(problems, idle, |(node, key, _)| {
        let message = format!("`{key}` is read only on leaf queues, which do not inherit it. Set it on each of them.");
        NO_EFFECT.on(node, message).field(key).fix("Remove it", [Edit::unset(node, key)])
    });
}

fn orphans(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    let mut by_queue: BTreeMap<(usize, &str), Vec<(&str, &str)>> = BTreeMap::new();
    for (key, value) in texts(tree.settings) {
        let Some((parent, rest)) = keys::nearest_queue(key, |path| tree.find(path)) else { continue };
        // Below a queue that creates others, such keys set up the queue of that name once it exists.
        if !parent.flexible && parent.kind != Kind::Managed {
            by_queue.entry((parent.node.id, rest.split('.').next().unwrap_or(rest))).or_default().push((key, value));
        }
    }
    report_some(problems, by_queue, |((parent, name), keys)| orphan(tree, &tree.model[parent], name, &keys));
}

fn orphan(tree: &Tree, parent: &Node, name: &str, keys: &[(&str, &str)]) -> Diagnostic {
    let top = catalogue().fields_of(NodeKind::Queue);
    let (first, value) = keys[0];
    let path = tree.model.child_path(parent, name);
    let unset_all = || keys.iter().map(|(key, _)| Edit::unset(tree.settings, *key));
    let problem = |message: String| ORPHAN.on(tree.settings, message).field(first);

    let known = top.members().filter(|(_, field)| !field.structural).map(|(key, _)| key);
    if let Some(meant) = closest(&first[parent.path.len() + 1..], known).filter(|meant| meant.contains('.')) {
        let edits = [Edit::unset(tree.settings, first), Edit::set(parent, meant, value)];
        return problem(format!("`{first}` is not a known key. Did you mean `{meant}` on {}?", parent.path))
            .fix(format!("Rename to {meant}"), edits);
    }
    let subject = match keys.len() {
        1 => format!("`{first}` is"),
        count => format!("`{first}` and {} more of its keys are", count - 1),
    };
    let mut problem = problem(format!("{subject} ignored: `{name}` is not among the `queues` of {}.", parent.path));
    let fields: Option<serde_json::Map<_, _>> = keys
        .iter()
        .map(|(key, value)| {
            let field =
                key.get(path.len() + 1..).filter(|field| top.child(field).is_some_and(|field| !field.structural))?;
            Some((field.to_owned(), (*value).into()))
        })
        .collect();
    let sibling = closest(name, tree.model.children(parent).map(|child| &*child.name));
    if let Some(sibling) = sibling {
        problem.message += &format!(" Did you mean `{sibling}`?");
    }
    if let Some(fields) = fields.filter(|_| !name.is_empty() && name == name.trim() && !name.contains(',')) {
        let queue = NewQueue { name: name.to_owned(), fields, queues: Vec::new() };
        problem = problem.fix(format!("Add {name} to {}", parent.name), [Edit::add(parent, queue)]);
    }
    problem.fix(if keys.len() == 1 { "Remove it" } else { "Remove them" }, unset_all())
}
