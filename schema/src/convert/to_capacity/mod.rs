//! A plan as `capacity-scheduler.xml`.

mod legacy_mappings;
mod rules;
mod sizes;

use serde_json::{Map, Value};

use super::plan::{Aspect, Limits, Order, Plan, ROOT, Written};
use crate::{
    ModelBuilder, Version,
    hadoop::{self, MEMORY, V3_4, VCORES},
};
use sizes::{Form, Sizes};

const LACKS: &[Aspect] = &[Aspect::Preemption];
const V2: &str = "auto-queue-creation-v2";
/// Stands for "no limit" on waiting applications and created queues, where the scheduler has no word for that.
const MANY: i64 = 10_000;

#[derive(Default)]
struct Keys(Map<String, Value>);

impl Keys {
    fn set(&mut self, key: impl Into<String>, value: impl ToString) {
        self.0.insert(key.into(), value.to_string().into());
    }

    fn set_some(&mut self, key: impl Into<String>, value: Option<impl ToString>) {
        value.into_iter().zip([key]).for_each(|(value, key)| self.set(key, value));
    }
}

fn mend(name: &str) -> String {
    name.replace(|letter: char| letter.is_control() || ",$*%".contains(letter), "_")
        .replace("accessible-node-labels", "accessible_node_labels")
}

pub(super) fn convert(plan: &mut Plan, version: Version) -> Written {
    let modern = version >= V3_4;
    let mut settings = Keys::default();
    let mappings = if modern { rules::prepare(plan) } else { legacy_mappings::prepare(plan) };
    let paths =
        plan.mended_paths(mend, "the Capacity Scheduler reads `,`, `$`, `*` and `%` in a name as something else");
    let sizes = Sizes::new(plan, modern);
    set_globals(&mut settings, plan, sizes.form);
    match &mappings {
        Mappings::Json(routes) => rules::write(&mut settings, plan, &paths, routes),
        Mappings::Legacy(routes) => legacy_mappings::write(&mut settings, plan, &paths, routes),
    }
    let creates_parents = plan.routes.iter().any(|route| {
        route.create && (route.create_parent || route.target.as_deref() == Some(super::routes::SPECIFIED))
    });
    let containers = containers(plan);

    let mut builder = ModelBuilder::new(false);
    let mut ids = vec![builder.settings("", true, settings.0); plan.queues.len()];
    for index in plan.depth_first() {
        let (queue, mut keys) = (&plan.queues[index], Keys::default());
        keys.set_some("capacity", sizes.capacity(index));
        keys.set_some("maximum-capacity", sizes.maximum(index));
        keys.set_some("state", sizes.is_closed(index).then_some("STOPPED"));
        keys.set_some("acl_submit_applications", queue.acls[0].as_ref());
        keys.set_some("acl_administer_queue", queue.acls[1].as_ref());
        keys.set_some(
            "max-parallel-apps",
            queue.limits.applications.filter(|most| Some(*most) != plan.defaults.applications),
        );
        keys.set_some("maximum-am-resource-percent", queue.master_share);
        keys.set_some("disable_preemption", queue.protected.then_some(true));
        for (resource, key) in ["maximum-allocation-mb", "maximum-allocation-vcores"].into_iter().enumerate() {
            let own = containers[index + 1][resource];
            keys.set_some(
                key,
                (own != containers[queue.parent.map_or(0, |parent| parent + 1)][resource]).then_some(own),
            );
        }
        for (right, acl) in
            ["submit", "list", "administer"].into_iter().zip(&queue.reservation_acls).filter(|(_, acl)| acl.is_some())
        {
            keys.set_some(format!("acl_{right}_reservations"), acl.as_ref());
        }
        if queue.reservable {
            keys.set("reservable", true);
        } else if !queue.is_parent {
            keys.set_some("ordering-policy", (queue.limits.order == Order::Fair).then_some("fair"));
            keys.set_some("user-limit-factor", (!modern).then(|| sizes.whole_cluster_factor(index, 1.0)));
        } else if queue.children.is_empty() || (modern && queue.template.is_some()) {
            // Without auto-creation, a queue that has no children would be a leaf.
            let template = queue.template.as_ref().unwrap_or(&plan.defaults);
            if modern {
                flexible(&mut keys, plan, &sizes, index, template, creates_parents)
            } else {
                managed(&mut keys, plan, &sizes, index, template)
            }
        }
        ids[index] = builder.queue(
            queue.parent.map_or(0, |parent| ids[parent]),
            paths[index].rsplit('.').next().unwrap_or_default(),
            keys.0,
        );
    }
    remark(plan, modern);
    Written { model: builder.finish(), paths, lacks: LACKS }
}

enum Mappings {
    Json(Vec<super::routes::Route>),
    Legacy(Vec<super::routes::SimpleRoute>),
}

fn set_globals(settings: &mut Keys, plan: &Plan, form: Form) {
    if plan.counts_cores || form == Form::Vectors || plan.cluster.types.len() > 2 {
        settings.set("resource-calculator", "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
    }
    settings.set_some("legacy-queue-mode.enabled", (form == Form::Vectors).then_some(false));
    // Otherwise each leaf would admit only its share of the cluster's applications, and a small one none.
    settings.set("global-queue-max-application", MANY);
    settings.set_some("user-limit-factor", (form != Form::Percentages).then_some(-1));
    settings.set("maximum-am-resource-percent", plan.master_share);
    settings.set_some("max-parallel-apps", plan.defaults.applications);
    settings.set_some("user.max-parallel-apps", plan.user_applications.1);
    for (user, most) in plan.user_applications.0.iter().filter(|(user, _)| !user.is_empty()) {
        settings.set(format!("user.{user}.max-parallel-apps"), most);
    }
}

fn flexible(keys: &mut Keys, plan: &Plan, sizes: &Sizes, index: usize, template: &Limits, creates_parents: bool) {
    keys.set(format!("{V2}.enabled"), true);
    if plan.queues[index].template.is_none() {
        return;
    }
    keys.set(format!("{V2}.max-queues"), MANY + plan.queues[index].children.len() as i64);
    if let Some(maximum) = sizes.maximum_of_children(plan, index, template) {
        // With legacy mode off, a template's maximum counts only beside a capacity.
        keys.set(format!("{V2}.template.capacity"), "1w");
        keys.set(format!("{V2}.template.maximum-capacity"), maximum);
    }
    keys.set_some(format!("{V2}.leaf-template.state"), sizes::leaves_no_room(plan, template).then_some("STOPPED"));
    for holder in ["", "*."].into_iter().take(1 + usize::from(creates_parents)) {
        keys.set(format!("{holder}{V2}.leaf-template.ordering-policy"), template.order.name());
        keys.set(format!("{holder}{V2}.leaf-template.maximum-am-resource-percent"), plan.master_share);
    }
}

fn managed(keys: &mut Keys, plan: &Plan, sizes: &Sizes, index: usize, template: &Limits) {
    let (percent, maximum) = sizes.managed_leaves(plan, index, template);
    keys.set("auto-create-child-queue.enabled", true);
    keys.set("auto-create-child-queue.max-queues", MANY);
    keys.set("leaf-queue-template.capacity", percent);
    keys.set_some("leaf-queue-template.maximum-capacity", maximum);
    keys.set("leaf-queue-template.user-limit-factor", sizes.whole_cluster_factor(index, percent / 100.0));
    keys.set("leaf-queue-template.ordering-policy", template.order.name());
}

/// The largest container that the cluster allows, then by index that of each queue.
fn containers(plan: &mut Plan) -> Vec<[i64; 2]> {
    let cluster = plan.cluster;
    let limit = cluster.maximum_allocation(|key| cluster.site(key));
    let mut largest = vec![[limit[MEMORY], limit[VCORES]]];
    for index in 0..plan.queues.len() {
        let queue = &plan.queues[index];
        let wanted = queue.container.unwrap_or(largest[queue.parent.map_or(0, |parent| parent + 1)]);
        largest.push([MEMORY, VCORES].map(|resource| wanted[resource].min(limit[resource])));
        if largest[index + 1] != wanted && !cluster.knows_site() {
            let caveat = cluster.site_caveat("yarn.scheduler.maximum-allocation-mb");
            plan.approximated(
                index,
                Aspect::Container,
                format!("It is kept within the cluster's largest container, {}.{caveat}", cluster.words(limit)),
            );
        }
    }
    largest
}

fn remark(plan: &mut Plan, modern: bool) {
    if plan.preempts {
        plan.dropped(None, Aspect::Preemption, "Preemption is set for the whole cluster in yarn-site.xml. Turn on `yarn.resourcemanager.scheduler.monitor.enable` there.");
    }
    if !hadoop::access::is_enforced(plan.cluster) && plan.queues[ROOT].acls.iter().all(Option::is_some) {
        plan.dropped(
            ROOT,
            Aspect::Submit,
            "Unlike Fair, the Capacity Scheduler checks no access list while `yarn.acl.enable` is off. Turn it on.",
        );
    }
    for index in 0..plan.queues.len() {
        let queue = &plan.queues[index];
        if !modern && queue.template.is_some() && queue.children.is_empty() {
            plan.approximated(
                index,
                Aspect::ChildMaximum,
                "Before 3.4, created leaves get a fixed part of their parent while it lasts, and are never removed.",
            );
        } else if !modern && queue.template.as_ref().is_some_and(|template| template.caps != plan.defaults.caps) {
            plan.dropped(index, Aspect::ChildMaximum, "Before 3.4, a parent with declared children creates no others.");
        }
    }
}
