//! What a reload does to a scheduler that runs the old file (`pkg/scheduler/partition.go`, `objects/queue.go`).

use super::limits::{WILDCARD, limits_of, mentions};
use crate::{
    Aftermath, Diagnostic, Edit, Model, Node, Rule, Version,
    yunikorn::{
        DEFAULT_PARTITION, V1_6, V1_9,
        fields::{Fields, is_parent, texts},
        names::Principal,
        properties::{PROPERTIES, merged, passed_down, value_in_effect},
    },
};

const PARTITION_REMOVED: Rule = Rule::fatal(
    "partition-removed",
    "A reload that drops or renames a partition deadlocks the scheduler until it is restarted.",
);
const QUEUE_DRAINS: Rule = Rule::warning(
    "queue-drains",
    "A queue that is removed, renamed or moved drains: its applications finish, and new ones go to the next placement \
     rule. On 1.5, adding it back while it drains does not save it.",
);
const LEAF_BECOMES_PARENT: Rule = Rule::danger(
    "leaf-becomes-parent",
    "Applications in a leaf that becomes a parent keep their pods, but get no more.",
)
.leaving(Aftermath::StrandsWork);
const PARENT_BECOMES_LEAF: Rule = Rule::danger(
    "parent-becomes-leaf",
    "When a parent becomes a leaf, applications in its children get no more pods, and it goes on sorting `fair`.",
)
.leaving(Aftermath::StrandsWork);
const PROPERTY_REMOVED: Rule = Rule::danger(
    "property-removed",
    "A reload visits only the properties that are present, so a removed one stays in force until a restart, while \
     the REST API shows it gone. Write the value that should hold instead.",
)
.leaving(Aftermath::UntilRestart);
const INHERITED_PROPERTY_CHANGED: Rule = Rule::warning(
    "inherited-property-changed",
    "Before 1.9, a property that changes on a parent reaches its existing children only at a restart.",
)
.leaving(Aftermath::UntilRestart);
const WILDCARD_LIMIT_REMOVED: Rule = Rule::danger(
    "wildcard-limit-removed",
    "When the limit for the user `*` is removed and named users' limits remain, it stays in force for the users whom \
     the scheduler tracks already.",
)
.leaving(Aftermath::UntilRestart);
const NEEDS_RESTART: Rule = Rule::warning(
    "needs-restart",
    "A reload does not apply the group resolver or the root's `maxapplications`; on 1.5, no queue's.",
)
.leaving(Aftermath::UntilRestart);

pub(super) const RULES: &[&Rule] = &[
    &PARTITION_REMOVED,
    &QUEUE_DRAINS,
    &LEAF_BECOMES_PARENT,
    &PARENT_BECOMES_LEAF,
    &PROPERTY_REMOVED,
    &INHERITED_PROPERTY_CHANGED,
    &WILDCARD_LIMIT_REMOVED,
    &NEEDS_RESTART,
];

/// A node before and after the change.
struct Change<'a> {
    base: &'a Model,
    model: &'a Model,
    old: &'a Node,
    new: &'a Node,
    version: Version,
}

pub fn check(base: &Model, model: &Model, version: Version) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut kept = vec![false; base.nodes().len()];
    for old in base.nodes() {
        let Some(new) = model.counterpart(old) else {
            found.extend(old.parent.filter(|&parent| kept[parent]).map(|_| drains(old, version)));
            continue;
        };
        kept[old.id] = true;
        let change = Change { base, model, old, new, version };
        let fields_changed = !old.same_fields(new);
        if old.is_queue() && (fields_changed || old.children.is_empty() != new.children.is_empty()) {
            found.extend(change.of_kind());
        }
        if fields_changed {
            found.extend(change.needs_restart());
            change.of_properties(&mut found);
        }
        if old.is_root() || (old.is_queue() && fields_changed) {
            found.extend(change.of_wildcard_limit());
        }
    }
    // A file without `default` is reported by itself.
    for old in base.trees().filter(|old| &*old.name != DEFAULT_PARTITION) {
        if !model.trees().any(|new| new.name.eq_ignore_ascii_case(&old.name)) {
            let message = format!(
                "Dropping the partition `{}` deadlocks YuniKorn. It can go only while YuniKorn is stopped.",
                old.name
            );
            found.push(PARTITION_REMOVED.report(message));
        }
    }
    found
}

fn drains(old: &Node, version: Version) -> Diagnostic {
    let caution = if version < V1_6 { " Adding it back before it is gone will not save it." } else { "" };
    let message = format!("{} will drain: its applications finish, and it takes no new ones.{caution}", old.path);
    // The node is the base's, so its id means nothing in the new model.
    Diagnostic { node: None, ..QUEUE_DRAINS.on(old, message) }
}

impl Change<'_> {
    fn of_kind(&self) -> Option<Diagnostic> {
        let (queue, name) = (self.new, &self.new.name);
        match (is_parent(self.old), is_parent(queue)) {
            (false, true) => Some(LEAF_BECOMES_PARENT.on(
                queue,
                format!("{name} becomes a parent. Applications that are in it then get no more pods, so let them finish first."),
            )),
            (true, false) => Some(
                PARENT_BECOMES_LEAF
                    .on(queue, format!("{name} becomes a leaf. Applications in the queues below it then get no more pods."))
                    .fix("Keep it a parent", [Edit::set(queue, "parent", true)]),
            ),
            _ => None,
        }
    }

    fn needs_restart(&self) -> Option<Diagnostic> {
        let (old, new) = (self.old, self.new);
        let (field, what) = if old.at("usergroupresolver").text("type") != new.at("usergroupresolver").text("type") {
            ("usergroupresolver.type", "group resolver")
        } else if (new.is_root() || self.version < V1_6) && old.max_applications() != new.max_applications() {
            ("maxapplications", "max applications")
        } else {
            return None;
        };
        Some(NEEDS_RESTART.on(new, format!("The new {what} takes effect only when YuniKorn restarts.")).field(field))
    }

    fn of_properties(&self, found: &mut Vec<Diagnostic>) {
        let (old, new, version) = (self.old.at("properties"), self.new.at("properties"), self.version);
        if old == new {
            return;
        }
        let (before, after) = (merged(self.base, self.old), merged(self.model, self.new));
        for (key, _) in PROPERTIES.members() {
            let [was, is] = [&before, &after].map(|merged| value_in_effect(key, merged.get(key).copied(), version));
            if was == is || old.at(key) == new.at(key) {
                continue;
            }
            let field = format!("properties.{key}");
            let is_visited =
                if version < V1_9 { texts(new).any(|(own, _)| own == key) } else { after.contains_key(key) };
            let inherits =
                |child: &Node| child.at("properties").at(key).is_null() && self.base.find(&child.path).is_some();
            if !is_visited {
                let message = format!("Without `{key}`, {} keeps `{was}` until YuniKorn restarts.", self.new.name);
                let problem = PROPERTY_REMOVED.on(self.new, message).field(&field);
                found.push(problem.fix(format!("Write {is} instead"), [Edit::set(self.new, field, is)]));
            } else if version < V1_9
                && passed_down(key, &was) != passed_down(key, &is)
                && self.model.children(self.new).any(inherits)
            {
                let message = format!(
                    "In {version}, the queues below {} keep `{was}` until a restart. Set it on each.",
                    self.new.name
                );
                found.push(INHERITED_PROPERTY_CHANGED.on(self.new, message).field(field));
            }
        }
    }

    fn of_wildcard_limit(&self) -> Option<Diagnostic> {
        let ((_, before), (holder, after)) = (limits_of(self.base, self.old), limits_of(self.model, self.new));
        let users =
            |limits| mentions(limits).filter(|mention| mention.principal == Principal::User).map(|user| user.name);
        let has_wildcard = |limits| users(limits).any(|name| name == WILDCARD);
        let message = "The removed limit for `*` stays in force for users who have run here, until YuniKorn restarts. \
                       Raise it instead.";
        (has_wildcard(before) && !has_wildcard(after) && users(after).next().is_some())
            .then(|| WILDCARD_LIMIT_REMOVED.on(holder, message).field("limits"))
    }
}
