//! What `capacity-scheduler.xml` does, for a conversion.

use super::{
    amount::{Amount, Role},
    mapping::{self, Action, FORMAT, Fallback, JSON, MAPPINGS, Matcher, NAME_MAPPINGS, Names},
    shares::{Allotment, allot},
    simulator::OVERRIDE,
    tree::{self, CALCULATOR, CAPACITY, FLEXIBLE, Kind, LEGACY_MODE, MANAGED, MAXIMUM, STATE, TEMPLATE, Tree},
    variables,
};
use crate::{
    Model, Node,
    convert::{
        plan::{Aspect, Cap, Caps, Limits, Order, Plan, Queue, ROOT, count},
        routes::{Route, SPECIFIED, Who, is_variable},
    },
    hadoop::{self, Amounts, Cluster, MEMORY, java, text, texts},
};

const RUNNING: &str = "max-parallel-apps";
const POLICY: &str = "ordering-policy";
const USER_FACTOR: &str = "user-limit-factor";
const TEMPLATES: [&str; 3] = [TEMPLATE, "auto-queue-creation-v2.leaf-template.", "auto-queue-creation-v2.template."];

fn aspect_of(key: &str) -> Option<Aspect> {
    Some(match (key, TEMPLATES.iter().find_map(|prefix| key.strip_prefix(prefix))) {
        (CAPACITY | LEGACY_MODE | "allow-zero-capacity-sum", _) => Aspect::Share,
        (MAXIMUM | CALCULATOR, _) => Aspect::Maximum,
        (STATE, _) => Aspect::State,
        (RUNNING, _) => Aspect::Applications,
        ("acl_submit_applications", _) => Aspect::Submit,
        ("acl_administer_queue", _) => Aspect::Administer,
        (POLICY, _) => Aspect::Order,
        ("priority", _) => Aspect::Priority,
        ("disable_preemption", _) => Aspect::Protection,
        (MANAGED | FLEXIBLE, _) | (_, Some(RUNNING | POLICY)) => Aspect::Creation,
        (_, Some(MAXIMUM)) => Aspect::ChildMaximum,
        (MAPPINGS | NAME_MAPPINGS | FORMAT | JSON | OVERRIDE, _) => Aspect::Placement,
        _ if key == USER_FACTOR || (key.starts_with("user.") && key.ends_with(RUNNING)) => Aspect::UserLimits,
        _ => return None,
    })
}

fn order(policy: Option<&str>) -> Order {
    if policy.is_some_and(|policy| java::trim(policy) == "fair" || policy.contains("FairOrderingPolicy")) {
        Order::Fair
    } else {
        Order::Fifo
    }
}

pub(crate) fn plan<'a>(model: &Model, cluster: &'a Cluster<'a>) -> Plan<'a> {
    let mut plan = Plan::new(cluster, aspect_of);
    let model = variables::expand(model, cluster);
    let Some(tree) = Tree::new(&model, cluster) else { return plan };
    plan.defaults.applications = count(tree.setting(RUNNING));
    let users = texts(tree.settings).filter_map(|(key, value)| {
        Some((key.strip_prefix("user.")?.strip_suffix(".max-parallel-apps")?.to_owned(), count(Some(value))?))
    });
    plan.user_applications = (users.collect(), count(tree.setting("user.max-parallel-apps")));
    plan.preempts = cluster.flag("yarn.resourcemanager.scheduler.monitor.enable") == Some(true);
    plan.counts_cores = tree.dominant;
    let allotments = allot(&tree);
    for queue in &tree.queues {
        add_queue(&mut plan, &tree, queue, &allotments);
    }
    if !hadoop::access::is_enforced(cluster) {
        plan.queues[ROOT].acls = [None, None];
        plan.approximated(ROOT, Aspect::Submit, "`yarn.acl.enable` is off, so the root admits everyone, and the lists below it have no effect until it is narrowed.");
    }
    if !tree.dominant && plan.queues.iter().any(|queue| queue.limits.caps != Caps::default()) {
        plan.approximated(
            None,
            Aspect::Maximum,
            "The default calculator counts only memory. From now on, the limits on cores count too.",
        );
    }
    if tree.queues.iter().any(|queue| queue.kind == Kind::Leaf && user_factor(&tree, queue.node).is_none()) {
        plan.dropped(None, Aspect::Queue, "By default one user gets no more than a leaf's capacity. That is kept only where `user-limit-factor` is written.");
    }
    add_routes(&mut plan, &tree);
    plan
}

fn user_factor(tree: &Tree, node: &Node) -> Option<f64> {
    java::float(text(node, USER_FACTOR).or_else(|| tree.setting(USER_FACTOR).filter(|_| tree.modern))?)
}

fn protection(node: &Node) -> Option<bool> {
    java::boolean(text(node, "disable_preemption")?)
}

/// Only where the maximum is below the parent's. An absolute one that names no cores leaves them free.
fn caps(max: Amounts, above: Amounts) -> Caps {
    std::array::from_fn(|resource| {
        if max[resource] < above[resource] && (max[resource] > 0 || max[MEMORY] == 0) {
            Cap::Amount(max[resource])
        } else {
            Cap::None
        }
    })
}

fn add_queue<'a>(plan: &mut Plan, tree: &Tree<'a>, queue: &tree::Queue<'a>, allotments: &[Allotment]) {
    let (node, own, parent) = (queue.node, allotments[queue.node.id], tree.parent_of(queue.node));
    let (partition, is_leaf) = (tree.default_partition(queue), matches!(queue.kind, Kind::Leaf | Kind::Plan));
    let is_whole = parent.is_none_or(|parent| {
        parent.node.children.len() == 1 && partition.min.fraction == 1.0 && partition.max.fraction == 1.0
    });
    plan.has_proportions |= !(is_whole || (tree.legacy_mode && tree.is_absolute(partition)));

    let templates = if queue.kind == Kind::Managed { &TEMPLATES[..1] } else { &TEMPLATES[1..] };
    let in_template = |key: &str| templates.iter().find_map(|prefix| text(node, &format!("{prefix}{key}")));
    let template = (queue.flexible || queue.kind == Kind::Managed).then(|| {
        let role = Role { is_maximum: true, on_root: false, on_label: false };
        let max = in_template(MAXIMUM)
            .and_then(|written| Amount::parse(written, role, tree.cluster).ok())
            .unwrap_or(Amount::unset(role));
        plan.has_proportions |= max.fraction < 1.0;
        let max = if max.absolute.is_none() {
            Amounts::from_fn(|resource| (own.max[resource] as f64 * f64::from(max.fraction.max(0.0))) as i64)
        } else {
            max.absolute
        };
        Limits {
            caps: caps(max, own.max),
            applications: count(in_template(RUNNING)).or(plan.defaults.applications),
            order: order(in_template(POLICY)),
        }
    });
    let by_priority = || {
        tree.model
            .ancestors(node)
            .find_map(|above| text(above, POLICY))
            .is_some_and(|policy| policy.contains("priority"))
    };
    let factor = user_factor(tree, node).filter(|factor| is_leaf && *factor > 0.0);
    let index = plan.add(Queue {
        path: node.path.to_string(),
        node: Some(node.id),
        parent: parent.map(|parent| parent.node.id - 1),
        is_parent: !is_leaf,
        guaranteed: own.min,
        limits: Limits {
            caps: parent.map(|parent| caps(own.max, allotments[parent.node.id].max)).unwrap_or_default(),
            applications: count(text(node, RUNNING)).or(plan.defaults.applications),
            order: order(text(node, POLICY)),
        },
        template,
        acls: tree::ACLS.map(|key| text(node, key).map(str::to_owned)),
        per_user: factor.map(|factor| Amounts::from_fn(|resource| (own.min[resource] as f64 * factor) as i64)),
        priority: text(node, "priority").and_then(java::integer).filter(|_| by_priority()).unwrap_or(0),
        protected: protection(node) == Some(true),
        stopped: queue.stopped,
        ..Queue::default()
    });
    if protection(node) == Some(false)
        && tree.model.ancestors(node).any(|above| above.is_queue() && protection(above) == Some(true))
    {
        plan.dropped(index, Aspect::Protection, "A queue below a protected one is protected too.");
    }
}

fn add_routes(plan: &mut Plan, tree: &Tree) {
    let (names, rules) = (Names::new(tree.model), mapping::rules_of(tree));
    let creates = tree.queues.iter().any(|queue| queue.flexible);
    let route = |rule, who: &Who, target: Option<&str>, create| Route {
        rule,
        who: who.clone(),
        target: target.map(str::to_owned),
        create,
        create_parent: create,
    };
    let requested = route(0, &Who::Everyone, Some(SPECIFIED), creates);
    let overrides = tree.setting(OVERRIDE).and_then(java::boolean) == Some(true);
    plan.routes.extend((!overrides).then(|| requested.clone()));
    let mut default = "root.default".to_owned();
    for (number, rule) in (1..).zip(rules.into_iter().flatten()) {
        let who = match rule.matcher {
            Matcher::Everyone => Who::Everyone,
            Matcher::User(user) if is_variable(&user) => Who::Everyone,
            Matcher::User(user) => Who::User(user),
            Matcher::Group(group) => Who::Group(group),
            Matcher::Application(_) => {
                plan.dropped(
                    None,
                    Aspect::Placement,
                    format!("Rule {number} goes by the application's name, which only YARN knows."),
                );
                continue;
            }
        };
        match rule.action {
            Action::Reject => plan.routes.push(route(number, &who, None, false)),
            Action::SetDefault(queue) if who == Who::Everyone => default = queue,
            Action::SetDefault(_) => plan.dropped(
                None,
                Aspect::Placement,
                format!("Rule {number} sets a default queue for some users only."),
            ),
            Action::Place { target, create } => {
                let fallback =
                    (rule.fallback == Fallback::PlaceDefault && tree.modern).then_some((default.as_str(), false));
                let mut is_sure = false;
                for (target, create) in [(target.as_str(), create)].into_iter().chain(fallback) {
                    let target = target.replace("%default", &default);
                    let Some(target) = (if target.starts_with('%') { Some(target) } else { names.in_full(&target) })
                    else {
                        continue;
                    };
                    let found = route(number, &who, Some(&target), create && (target != SPECIFIED || creates));
                    is_sure = plan.find(&target).is_some();
                    plan.routes.push(found);
                    if is_sure {
                        break;
                    }
                }
                if !is_sure && rule.fallback == Fallback::Reject {
                    plan.routes.push(route(number, &who, None, false));
                }
            }
        }
    }
    plan.routes.extend(overrides.then_some(requested));
    plan.routes.extend(names.in_full("default").map(|path| route(0, &Who::Everyone, Some(&path), false)));
    if creates && tree.queues.iter().any(|queue| queue.kind != Kind::Leaf && !queue.flexible) {
        plan.approximated(None, Aspect::Creation, "A job that asks for a missing queue gets it below any parent that admits the job, not only below those with auto-creation.");
    }
    if plan.queues.iter().any(|queue| !queue.is_parent && queue.parent != Some(ROOT)) {
        plan.approximated(
            None,
            Aspect::Queue,
            "Jobs must ask for a queue by its full path. A short name means a queue directly below the root.",
        );
    }
}
