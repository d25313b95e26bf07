//! Routes as the `queue-mappings` of 3.3, where only the first entry that matches a user is tried.

use super::{Keys, Mappings, mend};
use crate::convert::{
    plan::{Aspect, Plan, ROOT},
    routes::{Destination, SimpleRoute, USER, Who, namesake, simple_routes},
};

const TARGET: &str = "the Capacity Scheduler before 3.4";
const DECLARED: &str = "Fair creates this queue on demand. Before 3.4 it has to be declared.";

/// Leaves only entries that cannot miss, and declares the queues that they need.
pub(super) fn prepare(plan: &mut Plan) -> Mappings {
    let mut entries = Vec::new();
    for (number, route) in simple_routes(plan, TARGET) {
        match &route.destination {
            Destination::Requested => {
                if route.create {
                    plan.dropped(None, Aspect::Placement, format!("Rule {number} creates the queue that a job asks for, which {TARGET} cannot. Such a job is rejected."));
                }
                entries.push(route);
            }
            Destination::Queue(path) => {
                if route.create {
                    plan.declare(path, false, DECLARED);
                }
                entries.extend(plan.find(path).map(|_| route.clone()));
            }
            Destination::UserBelow(path) => {
                let Some(parent) =
                    (if route.create { Some(plan.declare(path, true, DECLARED)) } else { plan.find(path) })
                else {
                    continue;
                };
                entries.push(route.clone());
                if route.create && (parent == ROOT || !plan.queues[parent].children.is_empty()) {
                    let detail = format!(
                        "Rule {number} creates users' queues here. Before 3.4 only a parent without declared children, and not the root, can do that. Declared ones are still used."
                    );
                    plan.dropped(parent, Aspect::Creation, detail);
                }
            }
        }
    }
    if plan.queues[ROOT].children.is_empty() {
        plan.declare("root.default", false, "Before 3.4 the root needs a declared queue.");
    }
    Mappings::Legacy(entries.into_iter().flat_map(|entry| by_user(plan, entry)).collect())
}

/// Below a parent that creates no queues, an entry for each user who has one.
fn by_user(plan: &Plan, route: SimpleRoute) -> Vec<SimpleRoute> {
    let parent = if let Destination::UserBelow(path) = &route.destination { plan.find(path) } else { None };
    let Some(parent) =
        parent.map(|index| &plan.queues[index]).filter(|parent| !(route.create && parent.children.is_empty()))
    else {
        return vec![route];
    };
    let leaves = parent.children.iter().map(|&child| &plan.queues[child]).filter(|queue| !queue.is_parent);
    leaves
        .map(|leaf| SimpleRoute {
            who: Who::User(namesake(leaf.name())),
            destination: Destination::Queue(leaf.path.clone()),
            create: false,
        })
        .collect()
}

pub(super) fn write(settings: &mut Keys, plan: &mut Plan, paths: &[String], routes: &[SimpleRoute]) {
    let (mut entries, mut matched) = (Vec::new(), std::collections::HashSet::new());
    for route in routes {
        let target = match &route.destination {
            Destination::Requested => continue,
            Destination::Queue(path) => plan.mended_path(paths, path, mend),
            Destination::UserBelow(path) => format!("{}.{USER}", plan.mended_path(paths, path, mend)),
        };
        let (kind, name) = match &route.who {
            Who::Everyone => ("u", USER),
            Who::User(user) => ("u", user.as_str()),
            Who::Group(group) => ("g", group.as_str()),
        };
        if [name, &target].iter().any(|part| part.contains([':', ',', '$', '\n'])) {
            plan.dropped(
                None,
                Aspect::Placement,
                format!("No mapping can send `{name}` to `{target}`, because of a sign in the name."),
            );
        } else if !matched.contains(&Who::Everyone) && matched.insert(route.who.clone()) {
            entries.push(format!("{kind}:{name}:{target}"));
        }
    }
    let requested = routes.iter().position(|route| route.destination == Destination::Requested);
    if !entries.is_empty() {
        settings.set("queue-mappings", entries.join(","));
        settings.set("queue-mappings-override.enable", requested.is_none());
    }
    if requested > Some(0) {
        plan.approximated(
            None,
            Aspect::Placement,
            "The queue that a job asks for now comes before all rules, not after some.",
        );
    }
}
