//! States, policies, lifetimes and the limits on users and applications.

use std::collections::{BTreeMap, HashSet};

use crate::{
    Diagnostic, Edit, Node, Rule,
    capacity::{
        tree::{CALCULATOR, Kind, Queue, STATE, Tree},
        variables,
    },
    hadoop::{
        decimal,
        fields::{BAD_NUMBER, BAD_VALUE, is_class_name, unknown_class},
        java, text, texts,
    },
};

const RUNNING_BELOW_STOPPED: Rule =
    Rule::error("running-below-stopped", "A queue is set to `RUNNING` below one that is stopped.");
const BAD_POLICY: Rule = Rule::error(
    "bad-ordering-policy",
    "A leaf orders applications (`fifo`, `fair`) and a parent orders queues (`utilization`, `priority-utilization`). \
     Neither takes the other's policies.",
);
const LIFETIME: Rule =
    Rule::error("lifetime-above-maximum", "A queue's default application lifetime is longer than its maximum.");
const USER_WEIGHT: Rule = Rule::error(
    "user-weight-range",
    "On every leaf that it reaches, a user's weight must be between 0 and 100 divided by `minimum-user-limit-percent`.",
);
const AM_SHARE: Rule = Rule::danger(
    "am-share-not-a-fraction",
    "`maximum-am-resource-percent` is a fraction, despite its name. Above 1, application masters can fill the queue and \
     leave no room for their own tasks.",
);
const USER_LIMIT: Rule = Rule::danger(
    "user-limit-admits-nobody",
    "A user limit of zero or less lets no user submit an application. Only from 3.4 does a factor of -1 mean no limit.",
);
pub(super) const RULES: &[&Rule] =
    &[&RUNNING_BELOW_STOPPED, &BAD_POLICY, &LIFETIME, &USER_WEIGHT, &AM_SHARE, &USER_LIMIT];

const POLICY: &str = "ordering-policy";
const LEAF_POLICIES: [&str; 4] = ["fifo", "fair", "fifo-with-partitions", "fifo-for-pending-apps"];
const PARENT_POLICIES: [&str; 2] = ["utilization", "priority-utilization"];
const USER_PERCENT: &str = "minimum-user-limit-percent";
const USER_FACTOR: &str = "user-limit-factor";
const DEFAULT_LIFETIME: &str = "default-application-lifetime";
const SORTING: &str = "multi-node-sorting.policy";
const PRIORITY_ACL: &str = "acl_application_max_priority";

pub(super) fn check(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    let settled = |node| texts(node).filter(|(_, value)| !value.contains('$') || variables::first_in(value).is_none());
    for (key, value) in settled(tree.settings) {
        problems.extend(match key {
            CALCULATOR => calculator(tree.settings, java::trim(value)),
            USER_PERCENT | USER_FACTOR if tree.modern => user_limit(tree, tree.settings, key, value),
            _ => on_any_node(tree, tree.settings, key, value),
        });
    }
    problems.extend(custom_resources(tree));
    let mut has_weights = false;
    for queue in tree.queues.iter().filter(|queue| queue.has.policies) {
        let (node, is_leaf) = (queue.node, queue.kind == Kind::Leaf);
        for (key, value) in settled(node) {
            has_weights |= key.starts_with("user-settings.");
            problems.extend(match key {
                STATE => state(tree, node, value),
                POLICY => policy(queue, java::trim(value)),
                DEFAULT_LIFETIME => lifetime(tree, node, value),
                PRIORITY_ACL if is_leaf => priority_acl(node, value),
                USER_PERCENT | USER_FACTOR if is_leaf => user_limit(tree, node, key, value),
                _ => on_any_node(tree, node, key, value),
            });
        }
    }
    if has_weights {
        user_weights(tree, problems);
    }
}

fn on_any_node(tree: &Tree, node: &Node, key: &str, value: &str) -> Option<Diagnostic> {
    if key == SORTING {
        let class = format!("{SORTING}.{}.class", java::trim(value));
        let message = || format!("`{key}` names a policy whose class is not set. Set `{class}` in the settings.");
        return tree
            .setting(&class)
            .is_none()
            .then(|| BAD_VALUE.on(node, message()).field(key).fix_by_unsetting("Remove it"));
    }
    let share = key
        .ends_with("maximum-am-resource-percent")
        .then(|| java::float::<f32>(value))?
        .filter(|share| *share > 1.0)?;
    let message = format!("`{key}` is a fraction, so `{}` means {}%.", value.trim(), decimal(share * 100.0));
    let meant = (share / 100.0).to_string();
    Some(AM_SHARE.on(node, message).field(key).fix(format!("Write {meant}"), [Edit::set(node, key, meant)]))
}

fn calculator(settings: &Node, class: &str) -> Option<Diagnostic> {
    let known =
        ["Default", "Dominant"].map(|kind| format!("org.apache.hadoop.yarn.util.resource.{kind}ResourceCalculator"));
    if known.iter().any(|known| known == class) {
        return None;
    }
    if is_class_name(class) && !class.starts_with("org.apache.hadoop.") {
        return Some(unknown_class(settings, CALCULATOR, class));
    }
    let message = format!("`{CALCULATOR}` is `{class}`. It must be `{}` or `{}`.", known[0], known[1]);
    let meant = &known[usize::from(class.to_lowercase().contains("dominant"))];
    let title = format!("Use {}", meant.rsplit('.').next()?);
    Some(
        BAD_VALUE.on(settings, message).field(CALCULATOR).fix(title, [Edit::set(settings, CALCULATOR, meant.as_str())]),
    )
}

/// Mirrors `CapacityScheduler.initResourceCalculator`.
fn custom_resources(tree: &Tree) -> Option<Diagnostic> {
    let counts_only_memory = tree.setting(CALCULATOR).is_none_or(|class| class.contains("DefaultResourceCalculator"));
    let custom = tree.cluster.types.get(2).filter(|_| counts_only_memory)?;
    let message = format!(
        "The cluster has the resource `{custom}`, so the ResourceManager starts only with the dominant calculator."
    );
    let edit = Edit::set(tree.settings, CALCULATOR, "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
    Some(BAD_VALUE.on(tree.settings, message).field(CALCULATOR).fix("Use DominantResourceCalculator", [edit]))
}

fn state(tree: &Tree, node: &Node, value: &str) -> Option<Diagnostic> {
    let parent = tree.parent_of(node).filter(|parent| parent.stopped && value.eq_ignore_ascii_case("RUNNING"))?;
    let problem =
        RUNNING_BELOW_STOPPED.on(node, format!("The queue cannot run while {} is stopped.", parent.node.path));
    Some(problem.field(STATE).fix("Stop it too", [Edit::set(node, STATE, "STOPPED")]))
}

fn policy(queue: &Queue, name: &str) -> Option<Diagnostic> {
    let node = queue.node;
    let (kind, known) =
        if queue.kind == Kind::Leaf { ("leaf", &LEAF_POLICIES[..]) } else { ("parent", &PARENT_POLICIES[..]) };
    if known.contains(&name) || (queue.kind == Kind::Leaf && name.contains(".resourcemanager.scheduler.policy.F")) {
        return None;
    }
    if is_class_name(name) {
        return Some(unknown_class(node, POLICY, name));
    }
    let message = format!("`{POLICY}` is `{name}`. On a {kind} it must be one of `{}`.", known.join("`, `"));
    let problem = BAD_POLICY.on(node, message).field(POLICY);
    Some(match crate::catalogue::closest(name, known.iter().copied()) {
        Some(meant) => problem.fix(format!("Write {meant}"), [Edit::set(node, POLICY, meant)]),
        None => problem.fix("Remove it", [Edit::unset(node, POLICY)]),
    })
}

/// Mirrors `QueueAppLifetimeAndLimitSettings`. An inherited default is cut to fit, so only a queue's own can be too long.
fn lifetime(tree: &Tree, node: &Node, value: &str) -> Option<Diagnostic> {
    let default = java::integer(value).filter(|_| !node.is_root())?;
    let own_maximum =
        |node: &Node| java::integer(text(node, "maximum-application-lifetime")?).filter(|seconds| *seconds >= 0);
    let holders = std::iter::once(node).chain(tree.model.ancestors(node)).filter(|node| node.is_queue());
    let maximum = holders.filter_map(own_maximum).next().filter(|maximum| (1..default).contains(maximum))?;
    let message = format!("The default lifetime, {default} s, is above the maximum, {maximum} s.");
    let edit = Edit::set(node, DEFAULT_LIFETIME, maximum.to_string());
    Some(LIFETIME.on(node, message).field(DEFAULT_LIFETIME).fix(format!("Lower it to {maximum} s"), [edit]))
}

/// Mirrors `AppPriorityACLConfigurationParser`.
fn priority_acl(node: &Node, value: &str) -> Option<Diagnostic> {
    let is_sound = |group: &str| {
        let pairs = || group.split(' ').filter_map(|pair| pair.split_once('=')).filter(|(_, value)| !value.is_empty());
        let has = |wanted: &str| pairs().any(|(key, _)| java::trim(key).eq_ignore_ascii_case(wanted));
        let known = pairs().all(|(key, value)| match java::trim(key).to_lowercase().as_str() {
            "user" | "group" => true,
            "max_priority" | "default_priority" => value.parse::<i32>().is_ok(),
            _ => false,
        });
        known && has("max_priority") && (has("user") || has("group"))
    };
    let groups = value.split('[').skip(1).filter_map(|rest| rest.split(']').next()).map(java::trim);
    let bad = groups.filter(|group| !group.is_empty()).find(|group| !is_sound(group))?;
    let message = format!("`[{bad}]` must have the form `[user=a,b group=g max_priority=5 default_priority=2]`.");
    Some(BAD_VALUE.on(node, message).field(PRIORITY_ACL))
}

fn user_percent(tree: &Tree, value: &str) -> Option<f32> {
    if tree.modern { java::float(value) } else { java::integer(value).map(|percent| percent as f32) }
}

fn user_limit(tree: &Tree, node: &Node, key: &str, value: &str) -> Option<Diagnostic> {
    let any_number =
        java::float::<f32>(value).or_else(|| Some(java::integer(value).filter(|_| key == USER_PERCENT)? as f32))?;
    if key == USER_PERCENT && user_percent(tree, value).is_none() {
        let form = if tree.modern { "a decimal number" } else { "a whole number before version 3.4" };
        let meant = decimal(any_number.round());
        let problem = BAD_NUMBER.on(node, format!("`{key}` is `{}`. It must be {form}.", value.trim())).field(key);
        return Some(problem.fix(format!("Write {meant}"), [Edit::set(node, key, meant)]));
    }
    let unlimited = tree.modern && key == USER_FACTOR && any_number == -1.0;
    (any_number <= 0.0 && !unlimited).then(|| {
        let message = format!("`{key}` is {}, so each user may have no application at all.", value.trim());
        USER_LIMIT.on(node, message).field(key).fix("Remove it", [Edit::unset(node, key)])
    })
}

/// Mirrors `UserWeights.validateForLeafQueue`. A weight is reported once, where it is set.
fn user_weights(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    let counts = |user: &str| tree.modern || user.chars().all(|letter| letter == '_' || letter.is_ascii_alphanumeric());
    let own_weights = |node| {
        let keys = texts(node).filter(|(key, _)| {
            key.strip_prefix("user-settings.").and_then(|rest| rest.strip_suffix(".weight")).is_some_and(counts)
        });
        keys.filter_map(move |(key, value)| Some((key, (node, java::float::<f32>(value)?))))
    };
    let global = tree.setting(USER_PERCENT).filter(|_| tree.modern);
    let mut reported = HashSet::new();
    for leaf in tree.queues.iter().filter(|queue| matches!(queue.kind, Kind::Leaf | Kind::Plan)) {
        let Some(percent) =
            text(leaf.node, USER_PERCENT).or(global).map_or(Some(100.0), |value| user_percent(tree, value))
        else {
            continue;
        };
        let limit = 100.0 / percent.min(100.0);
        let mut weights = BTreeMap::new();
        let holders = std::iter::once(leaf.node).chain(tree.model.ancestors(leaf.node));
        for (key, weight) in
            holders.filter(|node| node.is_queue() && tree.queue(node).has.policies).flat_map(own_weights)
        {
            weights.entry(key).or_insert(weight);
        }
        for (key, (holder, weight)) in weights {
            if (weight < 0.0 || weight > limit) && reported.insert((holder.id, key)) {
                let within = decimal((weight.min(limit).max(0.0) * 1000.0).floor() / 1000.0);
                let [weight, limit, percent] = [weight, limit, percent].map(decimal);
                let message = format!(
                    "`{key}` is {weight}. It must be between 0 and {limit}, since `{USER_PERCENT}` of {} is {percent}.",
                    leaf.node.path
                );
                problems.push(
                    USER_WEIGHT
                        .on(holder, message)
                        .field(key)
                        .fix(format!("Set it to {within}"), [Edit::set(holder, key, within)]),
                );
            }
        }
    }
}
