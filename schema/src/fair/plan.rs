//! What an allocation file does, for a conversion.

use serde_json::Value;

use super::{
    Fair,
    placement::{POLICY, PlacementRule, RuleKind, placement_rules},
    read::{ALSO_A_LEAF, RESERVATION, TYPE, USERS},
    resources::{Resource, Unnamed},
    shares::steady_amounts,
    tree::{self, DEFAULT_MAX, DEFAULT_SCHEDULING, MAX, MIN, Policy, SCHEDULING, WEIGHT},
};
use crate::{
    Environment, Model, Node, Scheduler,
    convert::{
        plan::{Aspect, Cap, Caps, Limits, Order, Plan, Queue, count},
        routes::{PRIMARY_GROUP, Route, SECONDARY_GROUP, SPECIFIED, USER, Who},
    },
    hadoop::{Amounts, Cluster, MEMORY, V3_4, VCORES, java, text},
};

const DELAYS: [&str; 4] = [
    "fairSharePreemptionTimeout",
    "defaultFairSharePreemptionTimeout",
    "minSharePreemptionTimeout",
    "defaultMinSharePreemptionTimeout",
];
const RESERVATION_ACLS: [&str; 3] = ["aclSubmitReservations", "aclListReservations", "aclAdministerReservations"];

fn aspect_of(key: &str) -> Option<Aspect> {
    Some(match key {
        TYPE | ALSO_A_LEAF => Aspect::Queue,
        WEIGHT => Aspect::Share,
        MIN => Aspect::Minimum,
        MAX | DEFAULT_MAX => Aspect::Maximum,
        "maxChildResources" => Aspect::ChildMaximum,
        "maxRunningApps" | "queueMaxAppsDefault" => Aspect::Applications,
        USERS | "userMaxAppsDefault" => Aspect::UserLimits,
        "aclSubmitApps" => Aspect::Submit,
        "aclAdministerApps" => Aspect::Administer,
        SCHEDULING | DEFAULT_SCHEDULING => Aspect::Order,
        "allowPreemptionFrom" => Aspect::Protection,
        "maxAMShare" | "queueMaxAMShareDefault" => Aspect::MasterShare,
        "maxContainerAllocation" => Aspect::Container,
        POLICY => Aspect::Placement,
        _ if DELAYS.contains(&key) => Aspect::Preemption,
        _ if key == RESERVATION || RESERVATION_ACLS.contains(&key) => Aspect::Reservation,
        _ => return None,
    })
}

fn master_share(text: Option<&str>) -> Option<f32> {
    java::float::<f32>(text?).map(|share| if (0.0..1.0).contains(&share) { share } else { 1.0 })
}

fn delay(node: &Node) -> Option<i64> {
    DELAYS
        .iter()
        .find_map(|key| java::integer(text(node, key)?))
        .filter(|seconds| (0..i32::MAX.into()).contains(seconds))
}

fn caps(text: Option<&str>, cluster: &Cluster) -> Option<Caps> {
    let resource = Resource::parse(text?, Unnamed::Unbounded, cluster).ok()?;
    Some(std::array::from_fn(|index| match resource {
        _ if index >= cluster.types.len() => Cap::None,
        Resource::Absolute(amounts) if amounts[index] < i32::MAX.into() => Cap::Amount(amounts[index].max(0)),
        Resource::Relative(fractions) if fractions[index] < 1.0 => Cap::Fraction(fractions[index]),
        _ => Cap::None,
    }))
}

pub(crate) fn plan<'a>(model: &Model, environment: &Environment, cluster: &'a Cluster<'a>) -> Plan<'a> {
    let (mut plan, settings) = (Plan::new(cluster, aspect_of), &model[0]);
    let setting = |key| text(settings, key);
    plan.defaults = Limits {
        caps: caps(setting(DEFAULT_MAX), cluster).unwrap_or_default(),
        applications: count(setting("queueMaxAppsDefault")),
        order: Order::Fair,
    };
    plan.master_share = master_share(setting("queueMaxAMShareDefault")).unwrap_or(0.5);
    let users = settings.field(USERS).and_then(Value::as_array).into_iter().flatten();
    let users =
        users.filter_map(|user| Some((user["name"].as_str()?.to_owned(), count(user["maxRunningApps"].as_str())?)));
    plan.user_applications = (
        users.collect::<std::collections::BTreeMap<_, _>>().into_iter().collect(),
        count(setting("userMaxAppsDefault")),
    );

    add_queues(&mut plan, model, environment);
    plan.queues[0].preemption_delay = plan.queues[0].preemption_delay.or_else(|| delay(settings));
    let has_delays = plan.queues.iter().any(|queue| queue.preemption_delay.is_some());
    plan.preempts = has_delays && cluster.flag("yarn.scheduler.fair.preemption").unwrap_or(!cluster.knows_site());
    let all_caps = || {
        plan.queues.iter().flat_map(|queue| queue.template.iter().chain([&queue.limits])).flat_map(|limits| limits.caps)
    };
    let (amounts, fractions) =
        (all_caps().any(|cap| matches!(cap, Cap::Amount(_))), all_caps().any(|cap| matches!(cap, Cap::Fraction(_))));
    plan.has_amounts = amounts || plan.queues.iter().any(|queue| queue.has_minimum);
    plan.has_proportions = fractions || plan.queues.iter().any(|queue| queue.children.len() > 1);
    for (index, rule) in placement_rules(model, environment).unwrap_or_default().iter().enumerate() {
        add_routes(&mut plan, index + 1, rule);
    }
    plan
}

fn add_queues(plan: &mut Plan, model: &Model, environment: &Environment) {
    let cluster = plan.cluster;
    let queues = tree::queues(model, cluster);
    let steady = steady_amounts(&queues, cluster);
    let weights = weights(&queues, &steady);
    let (sites, misfiled) = (Fair.creation_sites(model, environment), &*model[1].name != "root");
    let default_policy = text(&model[0], DEFAULT_SCHEDULING).and_then(Policy::parse).unwrap_or(Policy::Fair);
    let mut indexes = vec![0; queues.len()];
    for (place, source) in queues.iter().enumerate() {
        if !source.exists {
            plan.absent.extend(source.node.map(|node| node.id));
            continue;
        }
        let node = source.node.filter(|_| !misfiled);
        let field = |key| text(node?, key);
        let mut own_caps = caps(field(MAX), cluster).unwrap_or(plan.defaults.caps);
        for (resource, cap) in own_caps
            .iter_mut()
            .enumerate()
            .filter(|(resource, cap)| cap.at(cluster.size[*resource]) < source.min[*resource])
        {
            *cap = Cap::Amount(source.min[resource]);
        }
        let reservable = field(RESERVATION).is_some();
        let creates = source.is_parent
            && !reservable
            && source.policy.allows(default_policy)
            && node.is_none_or(|node| sites.contains_key(&node.id));
        let container =
            caps(field("maxContainerAllocation"), cluster).filter(|caps| !matches!(caps[MEMORY], Cap::Fraction(_)));
        plan.counts_cores |= source.policy == Policy::Drf;
        let index = plan.add(Queue {
            path: source.path.to_string(),
            node: node.map(|node| node.id),
            parent: source.parent.map(|parent| indexes[parent]),
            is_parent: source.is_parent,
            guaranteed: steady[place],
            weights: weights[place],
            written_weight: source.weight,
            has_minimum: !source.min.is_none(),
            limits: Limits {
                caps: own_caps,
                applications: count(field("maxRunningApps")).or(plan.defaults.applications),
                order: if source.policy == Policy::Fifo { Order::Fifo } else { Order::Fair },
            },
            template: creates.then(|| Limits {
                caps: caps(field("maxChildResources"), cluster).unwrap_or(plan.defaults.caps),
                ..plan.defaults.clone()
            }),
            acls: tree::ACLS.map(|key| field(key).map(str::to_owned)),
            protected: field("allowPreemptionFrom").is_some_and(|flag| java::boolean(flag) != Some(true)),
            preemption_delay: node.and_then(delay),
            master_share: master_share(field("maxAMShare")),
            container: container.map(|caps| {
                [MEMORY, VCORES]
                    .map(|resource| Some(caps[resource].at(i64::MAX)).filter(|amount| *amount > 0).unwrap_or(i64::MAX))
            }),
            reservable,
            reservation_acls: RESERVATION_ACLS.map(|key| field(key).map(str::to_owned)),
            ..Queue::default()
        });
        indexes[place] = index;
        if field(MIN).is_some_and(|written| written.contains('%')) {
            plan.dropped(index, Aspect::Minimum, "The Fair Scheduler discards a percentage here too.");
        }
        if field("maxChildResources").is_some() && !creates {
            plan.dropped(index, Aspect::ChildMaximum, "No rule creates queues here, so it has no effect today.");
        }
        if field(SCHEDULING).is_some_and(|policy| Policy::parse(policy).is_none()) {
            plan.dropped(index, Aspect::Order, "A policy class of your own works only in the Fair Scheduler.");
        }
    }
    if misfiled {
        plan.dropped(
            None,
            Aspect::Queue,
            format!(
                "The top queue is spelt `{}`, so the Fair Scheduler ignores what every queue sets. So does the result.",
                model[1].name
            ),
        );
    }
}

/// By place, the weights that give each queue its steady share without the help of minimums and maximums.
/// A queue that neither holds back keeps its own.
fn weights(queues: &[tree::Queue], steady: &[Amounts]) -> Vec<[f32; 2]> {
    let mut weights: Vec<_> = queues.iter().map(|queue| [queue.weight.clamp(0.0, f32::MAX); 2]).collect();
    let mut families = vec![Vec::new(); queues.len()];
    for (place, queue) in queues.iter().enumerate().filter(|(_, queue)| queue.exists) {
        queue.parent.into_iter().for_each(|parent| families[parent].push(place));
    }
    for (parent, family) in families.iter().enumerate().filter(|(_, family)| family.len() > 1) {
        for resource in [MEMORY, VCORES] {
            if resource == VCORES && queues[parent].policy != Policy::Drf {
                family.iter().for_each(|&place| weights[place][VCORES] = weights[place][MEMORY]);
                continue;
            }
            let is_bound = |place: &usize| {
                let (queue, share) = (&queues[*place], steady[*place][resource]);
                (queue.min[resource] > 0 && share <= queue.min[resource]) || share >= queue.effective_max()[resource]
            };
            let (bound, free): (Vec<usize>, Vec<usize>) = family.iter().copied().partition(is_bound);
            let shares = |places: &[usize]| places.iter().map(|&place| steady[place][resource] as f64).sum::<f64>();
            let per_weight = shares(&free) / free.iter().map(|&place| f64::from(weights[place][resource])).sum::<f64>();
            let (adjusted, per_weight) = if per_weight.is_normal() {
                (&bound, per_weight)
            } else {
                (family, shares(family) / family.len() as f64)
            };
            for &place in adjusted.iter().filter(|_| !bound.is_empty() && per_weight > 0.0) {
                weights[place][resource] =
                    format!("{:.3e}", steady[place][resource] as f64 / per_weight).parse().unwrap_or(0.0);
            }
        }
    }
    weights
}

/// The paths that a rule can give, in the order in which it tries them, each with whether it may be missing.
fn targets(plan: &Plan, rule: &PlacementRule, above: &str) -> Vec<(String, bool)> {
    let below = |name: &str| format!("{above}.{name}");
    match &rule.kind {
        RuleKind::Reject => Vec::new(),
        RuleKind::Specified => vec![(SPECIFIED.to_owned(), rule.create)],
        RuleKind::Default(path) => {
            (rule.create || plan.find(path).is_some()).then(|| (path.clone(), rule.create)).into_iter().collect()
        }
        RuleKind::User => vec![(below(USER), rule.create)],
        RuleKind::PrimaryGroup => vec![(below(PRIMARY_GROUP), rule.create)],
        RuleKind::SecondaryGroupExistingQueue => {
            let groups = (plan.cluster.version >= V3_4).then_some(PRIMARY_GROUP).into_iter().chain([SECONDARY_GROUP]);
            groups.map(|group| (below(group), false)).collect()
        }
    }
}

fn add_routes(plan: &mut Plan, number: usize, rule: &PlacementRule) {
    let route =
        |target, create, create_parent| Route { rule: number, who: Who::Everyone, target, create, create_parent };
    let mut parents =
        rule.parent.as_ref().map_or_else(|| vec![("root".to_owned(), false)], |nested| targets(plan, nested, "root"));
    parents.retain(|(path, _)| plan.find(path).is_none_or(|parent| plan.queues[parent].is_parent));
    let found = parents.iter().flat_map(|(above, create_parent)| {
        targets(plan, rule, above).into_iter().map(|(path, create)| route(Some(path), create, *create_parent))
    });
    let routes: Vec<_> = found.chain((rule.kind == RuleKind::Reject).then(|| route(None, false, false))).collect();
    if routes.is_empty() {
        plan.dropped(None, Aspect::Placement, format!("Rule {number} can never give a queue, and is left out."));
    }
    for mut route in routes {
        if let Some((path, variables)) = route.fixed_part() {
            let (nearest, missing) = plan.nearest(&path);
            let nearest = &plan.queues[nearest];
            let is_blocked = match (missing.is_empty(), variables) {
                (true, 0) => nearest.is_parent,
                (true, _) => nearest.reservable,
                (false, _) => {
                    nearest.template.is_none() || missing.iter().any(|name| name.is_empty() || *name != name.trim())
                }
            };
            if variables > 0 && !route.create && (is_blocked || !missing.is_empty()) {
                continue;
            }
            // Once a rule has given a queue, no other is tried.
            route.target.take_if(|_| is_blocked);
        }
        if plan
            .routes
            .last()
            .is_none_or(|last| last.target.is_some() && last.fixed_part().is_none_or(|(_, variables)| variables > 0))
        {
            plan.routes.push(route);
        }
    }
}
