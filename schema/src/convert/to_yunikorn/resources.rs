//! Guarantees and maximums as amounts that pass YuniKorn's rules.

use serde_json::{Value, json};

use super::{lower, object, present};
use crate::{
    Resources,
    convert::{
        comparison::beyond_rounding,
        plan::{Aspect, Caps, Plan, ROOT},
    },
    hadoop::{Amounts, Cluster, MEMORY, VCORES},
    resources,
    yunikorn::quantity,
};

/// By the index of each queue. A maximum is the tightest on the way from the root.
pub(super) struct Sizes {
    guaranteed: Vec<Resources>,
    max: Vec<Resources>,
    /// The maximum is tighter than what YuniKorn would take from the parent.
    tightens: Vec<bool>,
    caps: Vec<Caps>,
}

/// A map of nothing but zeros would mean no limit, so none of memory or cores becomes the least that can be written.
fn limit(cluster: &Cluster, caps: Caps) -> Resources {
    let mut limit = cluster.resources(Amounts::from_fn(|resource| caps[resource].at(cluster.size[resource])));
    limit.retain(|_, amount| *amount < i64::MAX);
    if !limit.is_empty() && limit.values().all(|amount| *amount == 0) {
        limit.entry(resources::MEMORY.to_owned()).or_insert(cluster.size[MEMORY] << 20);
    }
    for (_, amount) in
        limit.iter_mut().filter(|(name, _)| [resources::MEMORY, resources::VCORE].contains(&name.as_str()))
    {
        *amount = (*amount).max(1);
    }
    limit
}

fn spelt(amounts: &Resources) -> Option<Value> {
    (!amounts.is_empty())
        .then(|| amounts.iter().map(|(name, &amount)| (name.clone(), quantity::spell(name, amount))).collect())
}

impl Sizes {
    pub fn new(plan: &mut Plan, knows_size: bool) -> Self {
        let (cluster, caps) = (plan.cluster, plan.binding_caps());
        let max: Vec<_> = caps.iter().map(|caps| limit(cluster, *caps)).collect();
        let tightens = plan
            .queues
            .iter()
            .zip(&max)
            .map(|(queue, own)| queue.parent.is_some_and(|parent| parent == ROOT || max[parent] != *own))
            .collect();
        let guaranteed = guarantees(plan, &caps).into_iter().map(|amounts| {
            let is_whole = |resource: usize| !knows_size && amounts[resource] >= cluster.size[resource];
            let mut named =
                cluster.resources(Amounts::from_fn(|resource| if is_whole(resource) { 0 } else { amounts[resource] }));
            named.retain(|_, amount| *amount > 0);
            named
        });
        let sizes = Self { guaranteed: guaranteed.collect(), max, tightens, caps };
        sizes.remark(plan, knows_size);
        sizes
    }

    fn remark(&self, plan: &mut Plan, knows_size: bool) {
        let cluster = plan.cluster;
        if knows_size && plan.has_proportions {
            plan.approximated(
                None,
                Aspect::Queue,
                format!(
                    "Weights and percentages become amounts of a cluster of {}. They do not grow with it.",
                    cluster.words(cluster.size)
                ),
            );
        }
        if let Some(custom) = cluster.types.get(2) {
            plan.approximated(
                None,
                Aspect::Queue,
                format!(
                    "Custom resources keep YARN's names, such as `{custom}`. Change them to those that pods request."
                ),
            );
        }
        if plan.queues[ROOT].limits.caps != Caps::default() {
            plan.approximated(
                ROOT,
                Aspect::Maximum,
                "YuniKorn's root can have no maximum, so each of its children has it instead.",
            );
        }
        for index in 1..plan.queues.len() {
            if [MEMORY, VCORES]
                .iter()
                .any(|&resource| plan.queues[index].limits.caps[resource].at(cluster.size[resource]) == 0)
            {
                plan.approximated(
                    index,
                    Aspect::Maximum,
                    "The maximum leaves no room for a container. In YuniKorn, jobs are accepted here and wait.",
                );
            }
        }
    }

    pub fn of_queue(&self, index: usize) -> Option<Value> {
        object([
            ("guaranteed", spelt(&self.guaranteed[index]).filter(|_| index != ROOT)),
            ("max", self.tightens[index].then(|| spelt(&self.max[index])).flatten()),
        ])
    }

    /// The maximum of the queues that are created below this one.
    pub fn of_children(&self, plan: &Plan, index: usize) -> Option<Value> {
        let max = limit(plan.cluster, plan.tighter(plan.queues[index].template.as_ref()?.caps, self.caps[index]));
        spelt(&max).filter(|_| index == ROOT || max != self.max[index])
    }

    /// Below a limit on each user's applications, every limit must repeat one.
    pub fn user_limit(&self, plan: &mut Plan, index: usize, applications: Option<i64>) -> Option<Value> {
        let mut most = plan.cluster.resources(plan.queues[index].per_user?);
        let whole = plan.cluster.resources(plan.cluster.size);
        most.retain(|name, amount| {
            *amount > 0 && self.max[index].get(name).or(whole.get(name)).is_none_or(|max| *amount < *max)
        });
        let per_user = plan.user_applications.1.and_then(|most| lower(Some(most), applications));
        let limit = present([
            ("users", Some(json!(["*"]))),
            ("maxresources", Some(spelt(&most)?)),
            ("maxapplications", per_user.map(Value::from)),
        ]);
        Some(limit.into())
    }
}

/// YuniKorn wants each guarantee within its maximum, and the children's together within their parent's.
fn guarantees(plan: &mut Plan, caps: &[Caps]) -> Vec<Amounts> {
    let size = plan.cluster.size;
    let within_max = |index: usize, amounts: Amounts| {
        Amounts::from_fn(|resource| amounts[resource].clamp(0, caps[index][resource].at(size[resource])))
    };
    let mut amounts: Vec<_> =
        plan.queues.iter().enumerate().map(|(index, queue)| within_max(index, queue.guaranteed)).collect();
    for index in 0..plan.queues.len() {
        let children = &plan.queues[index].children;
        let (has, asked) = (amounts[index], children.iter().map(|&child| amounts[child]).sum::<Amounts>());
        let room = if index == ROOT { asked } else { has };
        for &child in children {
            for resource in (0..Amounts::TYPES).filter(|&resource| asked[resource] > room[resource]) {
                amounts[child][resource] = (i128::from(amounts[child][resource]) * i128::from(room[resource])
                    / i128::from(asked[resource])) as i64;
            }
        }
        let wanted = plan.queues[index].guaranteed;
        if index != ROOT
            && has != wanted
            && beyond_rounding(&plan.cluster.resources(wanted), &plan.cluster.resources(has), 0)
        {
            let [wanted, has] = [wanted, has].map(|amounts| plan.cluster.words(amounts));
            plan.approximated(index, Aspect::Share, format!("The guarantee is lowered from {wanted} to {has}, to fit within its maximum and its parent's guarantee."));
        }
    }
    amounts
}
