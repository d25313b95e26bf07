//! Queues in relation to their parents and children.

use crate::{
    Diagnostic, Edit, Model, Node, Rule,
    fair::{
        digest::{LEAF_SETTINGS, digest, timeout_on},
        tree::{self, DEFAULT_MAX, MAX, MIN, Policy, Queue, SCHEDULING},
    },
    hadoop::{Amounts, Cluster, MEMORY, VCORES, java, report_some, text},
};

const BAD_NAME: Rule = Rule::error("bad-queue-name", "A queue's name is empty or has a dot.");
const LEAF_ONLY: Rule = Rule::error(
    "leaf-setting-on-parent",
    "`maxAMShare` and `reservation` cannot stand in a queue that has children or `type=\"parent\"`.",
);
const ROOT_SPELLING: Rule = Rule::danger(
    "root-misspelt",
    "A root spelt with capitals loads, but its queues are created one level down, and none of their settings apply.",
);
const NOT_CREATED: Rule = Rule::danger(
    "queue-not-created",
    "The scheduler only logs an error and goes on without the queue: one with `drf` below a `fair` parent, a parent \
     with `fifo`, some leaves of a parent that is also declared as a leaf, or on 3.3 most queues below `root.default`. For queues that exist, the update of policies stops part-way.",
);
const LIMITS_CONFLICT: Rule = Rule::warning(
    "limits-conflict",
    "Limits that the scheduler never compares cannot all hold: a minimum above the maximum, minimums that add up to \
     more than the parent or the cluster has, or a maximum above the parent's.",
);
const TOO_SMALL: Rule = Rule::warning(
    "too-small-for-a-master",
    "A queue's maximum is smaller than one container, so it cannot start an application master.",
);
const CAPS_ROOT: Rule = Rule::warning(
    "default-caps-root",
    "`queueMaxAppsDefault` and `queueMaxResourcesDefault` also apply to the root, and so limit the whole cluster.",
);
const PREEMPTION_OFF: Rule = Rule::warning(
    "preemption-off",
    "A preemption timeout has no effect while `yarn.scheduler.fair.preemption` is false.",
);
pub(super) const RULES: &[&Rule] =
    &[&BAD_NAME, &LEAF_ONLY, &ROOT_SPELLING, &NOT_CREATED, &LIMITS_CONFLICT, &TOO_SMALL, &CAPS_ROOT, &PREEMPTION_OFF];

pub(super) fn check(model: &Model, cluster: &Cluster, problems: &mut Vec<Diagnostic>) {
    for node in model.queues() {
        structure(node, problems);
    }
    defaults(model, cluster, problems);
    let root = &model[1];
    if &*root.name != "root" {
        let problem =
            ROOT_SPELLING.on(root, format!("The root is spelt `{}`, so no queue gets its settings.", root.name));
        let rename = Edit::Rename { queue: root.path.to_string(), name: "root".to_owned() };
        return problems.push(problem.fix("Rename to root", [rename]));
    }
    let queues = tree::queues(model, cluster);
    policies(model, &queues, problems);
    limits(model, &queues, cluster, problems);
}

fn structure(node: &Node, problems: &mut Vec<Diagnostic>) {
    if node.name.is_empty() {
        problems.push(BAD_NAME.on(node, "The queue has no name.").field("name"));
    } else if node.name.contains('.') {
        let meant = node.name.replace('.', "_");
        let problem =
            BAD_NAME.on(node, format!("The name `{}` has a dot. Nest one queue in another instead.", node.name));
        problems.push(
            problem
                .field("name")
                .fix(format!("Rename to {meant}"), [Edit::Rename { queue: node.path.to_string(), name: meant }]),
        );
    }
    let own = digest(node);
    if own.has_leaf_settings && (!node.children.is_empty() || own.has_parent_type) {
        for key in LEAF_SETTINGS.into_iter().filter(|key| node.field(key).is_some()) {
            let problem = LEAF_ONLY.on(node, format!("The queue is a parent, so it cannot have `{key}`.")).field(key);
            problems.push(problem.fix("Remove it", [Edit::unset(node, key)]));
        }
    }
}

fn defaults(model: &Model, cluster: &Cluster, problems: &mut Vec<Diagnostic>) {
    let (settings, root) = (&model[0], &model[1]);
    let unlimited_apps = i32::MAX.to_string();
    for (default, own, unlimited) in
        [("queueMaxAppsDefault", "maxRunningApps", unlimited_apps.as_str()), (DEFAULT_MAX, MAX, "100%")]
    {
        if let Some(limit) = text(settings, default)
            .map(java::trim)
            .filter(|limit| root.field(own).is_none() && !limit.is_empty() && *limit != unlimited)
        {
            let message = format!("`{default}` also applies to the root, so it limits the whole cluster to {limit}.");
            problems.push(
                CAPS_ROOT
                    .on(settings, message)
                    .field(default)
                    .fix("Exempt the root", [Edit::set(root, own, unlimited)]),
            );
        }
    }
    if cluster.knows_site() && cluster.flag("yarn.scheduler.fair.preemption") != Some(true) {
        let first = model.nodes().iter().find(|node| digest(node).has_timeouts);
        problems.extend(first.zip(first.and_then(timeout_on)).map(|(node, key)| {
            PREEMPTION_OFF
                .on(node, format!("`{key}` has no effect: `yarn.scheduler.fair.preemption` is off in yarn-site.xml."))
                .field(key)
                .fix_by_unsetting("Remove it")
        }));
    }
}

fn policies(model: &Model, queues: &[Queue], problems: &mut Vec<Diagnostic>) {
    let fifo_parent = |node: &Node| {
        let lost =
            if node.is_root() { "no queue below it is created" } else { "it is not created, nor any queue below it" };
        let problem = NOT_CREATED.on(node, format!("A parent cannot use `fifo`, so {lost}.")).field(SCHEDULING);
        problem.fix("Remove the policy", [Edit::unset(node, SCHEDULING)])
    };
    let root_is_fifo = text(&model[1], SCHEDULING).and_then(Policy::parse) == Some(Policy::Fifo);
    if root_is_fifo {
        return problems.push(fifo_parent(&model[1]));
    }
    for queue in queues {
        let (Some(node), Some(parent)) = (queue.node, queue.parent.map(|index| &queues[index])) else { continue };
        let Some(above) = parent.node.filter(|_| parent.exists) else { continue };
        if queue.is_parent && queue.policy == Policy::Fifo {
            problems.push(fifo_parent(node));
        } else if !parent.policy.allows(queue.policy)
            && text(node, SCHEDULING).is_none_or(|policy| Policy::parse(policy).is_some())
        {
            let outcome = if queue.exists { "it keeps `fair`" } else { "it is not created" };
            let message = format!("The queue uses `drf` below {}, which uses `fair`, so {outcome}.", above.path);
            let chain =
                model.ancestors(node).filter(|node| node.is_queue() && queues[node.id - 1].policy != Policy::Drf);
            let problem = NOT_CREATED.on(node, message).field(SCHEDULING);
            let problem = problem.fix("Use drf above it", chain.map(|above| Edit::set(above, SCHEDULING, "drf")));
            problems.push(problem.fix("Use fair here", [Edit::set(node, SCHEDULING, "fair")]));
        } else if !queue.exists && model.ancestors(node).any(|above| digest(above).is_also_a_leaf) {
            let message = "The queue is lost, because a parent above it is declared a second time, as a leaf.";
            problems.push(NOT_CREATED.on(node, message));
        } else if !queue.exists && parent.policy.allows(queue.policy) {
            problems.push(NOT_CREATED.on(
                node,
                "Version 3.3 does not create this queue when it starts, since root.default is a leaf at first.",
            ));
        }
    }
}

fn limits(model: &Model, queues: &[Queue], cluster: &Cluster, problems: &mut Vec<Diagnostic>) {
    let above = |amounts: Amounts, limit: Amounts| {
        [MEMORY, VCORES].iter().any(|&index| limit[index] >= 0 && amounts[index] > limit[index])
    };
    let words = |amounts: Amounts| {
        cluster.words(amounts.each(cluster.size, |amount, size| if amount == i64::MAX { size } else { amount.max(0) }))
    };
    let caveat = |queue: &Queue| {
        let written = queue.node.and_then(|node| text(node, MAX)).or_else(|| text(&model[0], DEFAULT_MAX));
        if written.is_some_and(|max| max.contains('%')) { cluster.size_caveat() } else { String::new() }
    };
    let declared = || queues.iter().filter_map(|queue| Some((queue.node?, queue)));
    let sized = cluster.size[MEMORY] > 0;

    report_some(problems, declared().filter(|(_, queue)| sized && above(queue.min, queue.max)), |(node, queue)| {
        let message = format!(
            "The minimum, {}, is above the maximum, {}, and wins.{}",
            words(queue.min),
            words(queue.max),
            caveat(queue)
        );
        let raised = format!(
            "{} mb, {} vcores",
            queue.effective_max()[MEMORY].min(i32::MAX.into()),
            queue.effective_max()[VCORES].clamp(0, i32::MAX.into())
        );
        LIMITS_CONFLICT
            .on(node, message)
            .field(MIN)
            .fix("Raise the maximum to the minimum", [Edit::set(node, MAX, raised)])
    });
    let with_parent = declared().filter_map(|(node, queue)| Some((node, queue, &queues[queue.parent?])));
    let beyond_parent = with_parent.filter(|(node, queue, parent)| {
        let bounded = queue.max.each(parent.max, |own, above| if own == i64::MAX { above } else { own });
        sized && above(bounded, parent.effective_max()) && node.field(MAX).is_some()
    });
    report_some(problems, beyond_parent, |(node, queue, parent)| {
        let message = format!(
            "The maximum, {}, cannot be reached: {} may use only {}.{}",
            words(queue.max),
            parent.path,
            words(parent.max),
            caveat(parent)
        );
        LIMITS_CONFLICT.on(node, message).field(MAX).fix_by_unsetting("Use the parent's maximum")
    });
    for (node, queue) in declared().filter(|(node, _)| sized && !node.children.is_empty()) {
        let promised: Amounts = node.children.iter().map(|id| queues[id - 1].min).sum();
        let (limit, caveat) = match queue.effective_max() {
            max if above(promised, max) => (max, caveat(queue)),
            _ if node.is_root() && above(promised, cluster.size) => (cluster.size, cluster.size_caveat()),
            _ => continue,
        };
        let message = format!(
            "The children's minimums add up to {}, but {} can have only {}.{caveat}",
            words(promised),
            node.path,
            words(limit)
        );
        problems.push(LIMITS_CONFLICT.on(node, message).field(MAX));
    }
    let container = cluster.minimum_memory();
    let too_small =
        |queue: &Queue| queue.effective_max()[MEMORY] < container || (queue.max[VCORES] == 0 && queue.min[VCORES] == 0);
    report_some(
        problems,
        declared().filter(|(node, queue)| sized && too_small(queue) && node.field(MAX).is_some()),
        |(node, queue)| {
            let caveats = caveat(queue) + &cluster.site_caveat("yarn.scheduler.minimum-allocation-mb");
            let [max, container] = [queue.max, Amounts::new(container, 1)].map(words);
            TOO_SMALL
                .on(node, format!("The maximum is {max}, but the smallest container is {container}.{caveats}"))
                .field(MAX)
                .fix_by_unsetting("Remove the maximum")
        },
    );
}
