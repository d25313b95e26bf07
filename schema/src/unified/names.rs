//! The names of the options that schedulers share, and which options pass down the tree.

use serde_json::Value;

use crate::{NodeKind, SchedulerKind, catalogue::AppliesTo, hadoop::java};

/// The element for an option whose name cannot be a tag. Its `name` is always the scheduler's own.
pub(super) const OPTION: &str = "option";
pub(super) const QUEUE: &str = "queue";
pub(super) const PARTITION: &str = "partition";
/// Values of an option's `type`.
pub(super) const INHERITED: &str = "inherited";
pub(super) const LOCAL: &str = "local";
pub(super) const EMPTY: &str = "empty";

/// What holds an option.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Scheduler,
    Queue,
    /// A rule, a limit or a user.
    Record,
}

impl From<NodeKind> for Scope {
    fn from(kind: NodeKind) -> Self {
        if kind == NodeKind::Queue { Self::Queue } else { Self::Scheduler }
    }
}

/// The shared name, then Capacity's, Fair's and YuniKorn's. Empty where a scheduler has no such option.
const SHARED: &[(Scope, &str, [&str; 3])] = &[
    (Scope::Queue, "acl-submit", ["acl_submit_applications", "aclSubmitApps", "submitacl"]),
    (Scope::Queue, "acl-administer", ["acl_administer_queue", "aclAdministerApps", "adminacl"]),
    (Scope::Queue, "max-running-apps", ["max-parallel-apps", "maxRunningApps", "maxapplications"]),
    (Scope::Queue, "ordering-policy", ["ordering-policy", "schedulingPolicy", "properties.application.sort.policy"]),
    (Scope::Queue, "min-resources", ["", "minResources", "resources.guaranteed"]),
    (Scope::Queue, "max-resources", ["", "maxResources", "resources.max"]),
    (Scope::Queue, "max-child-resources", ["", "maxChildResources", "childtemplate.resources.max"]),
    (Scope::Queue, "max-container", ["maximum-allocation", "maxContainerAllocation", ""]),
    (Scope::Queue, "max-am-share", ["maximum-am-resource-percent", "maxAMShare", ""]),
    (Scope::Queue, PREEMPTABLE, [PROTECTED, "allowPreemptionFrom", ""]),
    (Scope::Queue, "acl-submit-reservations", ["acl_submit_reservations", "aclSubmitReservations", ""]),
    (Scope::Queue, "acl-list-reservations", ["acl_list_reservations", "aclListReservations", ""]),
    (Scope::Queue, "acl-administer-reservations", ["acl_administer_reservations", "aclAdministerReservations", ""]),
    (Scope::Queue, "limit", ["", "", "limits"]),
    (Scope::Scheduler, "max-running-apps", ["max-parallel-apps", "queueMaxAppsDefault", ""]),
    (Scope::Scheduler, "max-running-apps-per-user", ["user.max-parallel-apps", "userMaxAppsDefault", ""]),
    (Scope::Scheduler, "max-am-share", ["maximum-am-resource-percent", "queueMaxAMShareDefault", ""]),
    (Scope::Scheduler, "rule", ["", "queuePlacementPolicy", "placementrules"]),
    (Scope::Scheduler, "limit", ["", "", "limits"]),
    (Scope::Record, "max-running-apps", ["", "maxRunningApps", "maxapplications"]),
    (Scope::Record, "max-resources", ["", "", "maxresources"]),
    (Scope::Record, "value", ["", "queue", "value"]),
    (Scope::Record, "parent", ["", "rule", "parent"]),
];
const PREEMPTABLE: &str = "preemptable";
const PROTECTED: &str = "disable_preemption";

fn shared(kind: SchedulerKind, scope: Scope) -> impl Iterator<Item = (&'static str, &'static str)> {
    let column = match kind {
        SchedulerKind::Capacity => 0,
        SchedulerKind::Fair => 1,
        SchedulerKind::Yunikorn => 2,
    };
    let rows = SHARED.iter().filter(move |(own, _, fields)| *own == scope && !fields[column].is_empty());
    rows.map(move |(_, tag, fields)| (*tag, fields[column]))
}

pub(super) fn shared_tag(kind: SchedulerKind, scope: Scope, field: &str) -> Option<&'static str> {
    shared(kind, scope).find(|(_, own)| *own == field).map(|(tag, _)| tag)
}

pub(super) fn own_field(kind: SchedulerKind, scope: Scope, tag: &str) -> Option<&'static str> {
    shared(kind, scope).find(|(shared, _)| *shared == tag).map(|(_, field)| field)
}

/// A value between its tag's sense and its field's, either way. Capacity says the opposite of `preemptable`.
pub(super) fn in_other_sense(tag: &str, field: &str, text: String) -> String {
    let opposite = (tag == PREEMPTABLE && field == PROTECTED).then(|| java::boolean(&text)).flatten();
    opposite.map_or(text, |flag| (!flag).to_string())
}

/// The queues that an option is written to, beyond what the scheduler passes down by itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Own,
    /// It means nothing on a parent, so there it is for the leaves below.
    Leaves,
    Subtree,
}

pub(super) fn reach(kind: SchedulerKind, field: &str, value: &Value) -> Reach {
    let policy = value.as_str().unwrap_or_default().trim();
    match (kind, field) {
        (SchedulerKind::Capacity, "ordering-policy") if policy == "fair" || policy.starts_with("fifo") => Reach::Leaves,
        (SchedulerKind::Capacity, "maximum-am-resource-percent") => Reach::Leaves,
        (SchedulerKind::Fair, "schedulingPolicy") if policy.eq_ignore_ascii_case("fifo") => Reach::Leaves,
        (SchedulerKind::Fair, "schedulingPolicy") => Reach::Subtree,
        _ => match kind.scheduler().catalogue().fields_of(NodeKind::Queue).named(field) {
            Some(known) if known.applies_to == AppliesTo::Leaf => Reach::Leaves,
            _ => Reach::Own,
        },
    }
}
