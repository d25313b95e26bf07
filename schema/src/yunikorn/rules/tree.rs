//! Partitions, the root, and the names of queues (`pkg/common/configs/configvalidator.go`, `pkg/scheduler/context.go`).

use std::collections::HashSet;

use super::digest::digest;
use crate::{
    Diagnostic, Edit, Model, Node, Rule, Version,
    yunikorn::{
        DEFAULT_PARTITION, ROOT,
        fields::{Fields, is_named_root},
        names::{LONGEST_QUEUE_NAME, is_queue_name, queue_punctuation},
    },
};

const DEFAULT_PARTITION_MISSING: Rule = Rule::fatal(
    "default-partition-missing",
    "The file has no partition named `default`. Validation passes, but a running scheduler deadlocks on the reload, \
     and one that starts with it accepts no node and no pod.",
);
const DUPLICATE_PARTITION: Rule = Rule::error("duplicate-partition", "Two partitions have one name, ignoring case.");
const UNUSED_PARTITION: Rule = Rule::warning(
    "unused-partition",
    "On Kubernetes only the partition `default` gets nodes and pods. Another cannot be removed without a restart.",
);
const ROOT_SPELLING: Rule = Rule::error(
    "root-spelling",
    "The top queue is spelt `Root` or `ROOT`. Validation passes, but a reload is refused and the next start fails.",
);
const ROOT_RESOURCES: Rule =
    Rule::error("root-resources", "The root has `guaranteed` or `max`, even an empty one. Its size is the cluster's.");
const NESTED_ROOT: Rule = Rule::warning(
    "nested-root",
    "A queue named `root` stands below the root. That happens when the top of a partition has more than one queue.",
);
const NESTED_ROOT_QUOTA: Rule = Rule::danger(
    "nested-root-quota",
    "The scheduler ignores the `resources` and `maxapplications` of any queue named `root`, at any depth.",
);
const QUEUE_NAME: Rule = Rule::error(
    "queue-name",
    "A queue's name has 1 to 64 letters, digits, `_` and `-`; from 1.6 on also `:`, `#`, `/` and `@`.",
);
const DUPLICATE_QUEUE: Rule = Rule::error("duplicate-queue", "Two siblings have one name, ignoring case.");
const PARENT_FALSE: Rule =
    Rule::warning("parent-false", "A queue with children says `parent: false`. It is a parent all the same.");

pub(super) const RULES: &[&Rule] = &[
    &DEFAULT_PARTITION_MISSING,
    &DUPLICATE_PARTITION,
    &UNUSED_PARTITION,
    &ROOT_SPELLING,
    &ROOT_RESOURCES,
    &NESTED_ROOT,
    &NESTED_ROOT_QUOTA,
    &QUEUE_NAME,
    &DUPLICATE_QUEUE,
    &PARENT_FALSE,
];

pub(super) fn check(model: &Model, version: Version, found: &mut Vec<Diagnostic>) {
    partitions(model, found);
    let mut siblings = Vec::new();
    for queue in model.queues() {
        if queue.is_root() {
            root(queue, found);
        } else if is_named_root(queue) {
            found.push(nested_root(queue));
        } else if !is_queue_name(&queue.name, version) {
            found.push(bad_name(model, queue, version));
        }
        if queue.children.is_empty() {
            continue;
        }
        if digest(queue).parent_flag == Some(false) {
            let problem =
                PARENT_FALSE.on(queue, format!("{} has children, so it is a parent whatever this says.", queue.name));
            found.push(problem.field("parent").fix("Make it say true", [Edit::set(queue, "parent", true)]));
        }
        siblings.clear();
        siblings.extend(model.children(queue).map(|child| (child.path.get(queue.path.len()..), child.id)));
        siblings.sort_unstable();
        for pair in siblings.windows(2).filter(|pair| pair[0].0 == pair[1].0 && !model[pair[0].1].name.is_empty()) {
            let (first, second) = (&model[pair[0].1], &model[pair[1].1]);
            let message =
                format!("{} has a child named `{}` already. Case does not tell names apart.", queue.name, first.name);
            found.push(DUPLICATE_QUEUE.on(second, message).field("name"));
        }
    }
}

fn partitions(model: &Model, found: &mut Vec<Diagnostic>) {
    const OUTCOME: &str = "A running YuniKorn deadlocks on this file, and one that starts with it schedules nothing.";
    let has_default = model.trees().any(|partition| &*partition.name == DEFAULT_PARTITION);
    match model.trees().next() {
        _ if has_default => {}
        Some(first) => {
            let message = format!("No partition is named `default`. {OUTCOME} Rename `{}`.", first.name);
            found.push(DEFAULT_PARTITION_MISSING.on(first, message).field("name"));
        }
        None => found.push(DEFAULT_PARTITION_MISSING.report(format!("The file has no partition. {OUTCOME}"))),
    }
    let mut names = HashSet::new();
    for partition in model.trees() {
        let name = &partition.name;
        if !names.insert(name.to_lowercase()) {
            let message = format!("There is a partition named `{name}` already. Case does not tell names apart.");
            found.push(DUPLICATE_PARTITION.on(partition, message).field("name"));
        } else if has_default && &**name != DEFAULT_PARTITION {
            let message = format!("On Kubernetes the partition `{name}` gets no nodes and no pods.");
            found.push(UNUSED_PARTITION.on(partition, message).field("name"));
        }
    }
}

fn root(root: &Node, found: &mut Vec<Diagnostic>) {
    if &*root.name != ROOT {
        let problem = ROOT_SPELLING.on(root, format!("The top queue must be spelt `root`, not `{}`.", root.name));
        found.push(problem.field("name").fix("Rename to root", [rename(root, ROOT)]));
    }
    for key in ["guaranteed", "max"].into_iter().filter(|key| root.at("resources").at(key).is_object()) {
        let field = format!("resources.{key}");
        let problem = ROOT_RESOURCES.on(root, format!("The root cannot have `{key}`: it has what the cluster has."));
        found.push(problem.field(&field).fix("Remove it", [Edit::unset(root, &field)]));
    }
}

fn nested_root(queue: &Node) -> Diagnostic {
    let resources = ["guaranteed", "max"].map(|key| queue.at("resources").at(key).as_object());
    let has_resources = resources.into_iter().flatten().any(|amounts| !amounts.is_empty());
    let problem = if has_resources || queue.max_applications() > Some(0) {
        NESTED_ROOT_QUOTA
            .on(queue, "YuniKorn ignores the resources and max applications of a queue named `root`. Rename it.")
    } else {
        NESTED_ROOT
            .on(queue, format!("This is {}, not the root. The root must be the only queue at the top.", queue.path))
    };
    problem.field("name")
}

fn bad_name(model: &Model, queue: &Node, version: Version) -> Diagnostic {
    if queue.name.is_empty() {
        return QUEUE_NAME.on(queue, "This queue has no name.").field("name");
    }
    let punctuation = queue_punctuation(version);
    let message = format!(
        "`{}` cannot be a queue's name. In {version} a name has at most {LONGEST_QUEUE_NAME} letters, digits and `{punctuation}`.",
        queue.name
    );
    let problem = QUEUE_NAME.on(queue, message).field("name");
    let mend = |character: char| {
        if character.is_ascii_alphanumeric() || punctuation.contains(character) { character } else { '-' }
    };
    let mended: String = queue.name.trim().chars().map(mend).take(LONGEST_QUEUE_NAME).collect();
    let is_free = model.parent(queue).is_some_and(|parent| model.find(&model.child_path(parent, &mended)).is_none());
    if is_free && !mended.is_empty() {
        problem.fix(format!("Rename to {mended}"), [rename(queue, &mended)])
    } else {
        problem
    }
}

pub(super) fn rename(queue: &Node, name: &str) -> Edit {
    Edit::Rename { queue: queue.path.to_string(), name: name.to_owned() }
}
