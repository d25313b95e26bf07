//! Placement rules in no scheduler's words, and the same spelt out for a target that cannot place by group.

use super::plan::{Aspect, Plan, ROOT};
use crate::capacity::mapping::VARIABLES;

pub(crate) const USER: &str = "%user";
pub(crate) const PRIMARY_GROUP: &str = "%primary_group";
pub(crate) const SECONDARY_GROUP: &str = "%secondary_group";
pub(crate) const SPECIFIED: &str = "%specified";

pub(crate) fn is_variable(name: &str) -> bool {
    VARIABLES.contains(&name)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Who {
    Everyone,
    User(String),
    Group(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Route {
    /// The number of the source's rule, from 1.
    pub rule: usize,
    pub who: Who,
    /// A path with variables, which starts at the root or with a variable. None rejects the job.
    pub target: Option<String>,
    pub create: bool,
    /// The target's parent may be created too.
    pub create_parent: bool,
}

impl Route {
    /// The part of the target before its first variable, and how many names follow that.
    pub fn fixed_part(&self) -> Option<(String, usize)> {
        let names = self.target.as_deref()?.split('.');
        let fixed: Vec<_> = names.clone().take_while(|name| !is_variable(name)).collect();
        (!fixed.is_empty()).then(|| (fixed.join("."), names.count() - fixed.len()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Destination {
    Requested,
    Queue(String),
    /// The queue with the user's name, below this one.
    UserBelow(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct SimpleRoute {
    pub who: Who,
    pub destination: Destination,
    pub create: bool,
}

/// The user or group that a queue is named after.
pub(super) fn namesake(queue: &str) -> String {
    queue.replace("_dot_", ".")
}

/// Each route with its rule's number. One by group becomes one for each queue that is named after a group.
pub(super) fn simple_routes(plan: &mut Plan, target: &str) -> Vec<(usize, SimpleRoute)> {
    let (mut simple, mut seen) = (Vec::new(), std::collections::HashSet::new());
    for route in plan.routes.clone() {
        let rule = route.rule;
        let Some(path) = route.target.as_deref() else {
            plan.approximated(None, Aspect::Placement, format!("Rule {rule} rejects jobs, which {target} cannot. They go on to any later rule, and then to root.default if that admits them."));
            continue;
        };
        let Some(found) = spell_out(plan, &route, path) else {
            plan.dropped(
                None,
                Aspect::Placement,
                format!("Rule {rule} leads to `{path}`, which {target} cannot express."),
            );
            continue;
        };
        if path.contains("_group") {
            let rest = if route.create && (route.create_parent || path.ends_with("_group")) {
                " No queue is created for any other group."
            } else {
                ""
            };
            let detail = match found.len() {
                0 => format!(
                    "Rule {rule} places by group, which {target} can do only for declared queues, and none fits.{rest}"
                ),
                _ => format!(
                    "Rule {rule} places by group. It becomes a rule for each queue that fits, for all members of the group of that name, whether or not it is their primary one.{rest}"
                ),
            };
            if found.is_empty() {
                plan.dropped(None, Aspect::Placement, detail)
            } else {
                plan.approximated(None, Aspect::Placement, detail)
            }
        }
        simple.extend(found.into_iter().filter(|found| seen.insert(found.clone())).map(|found| (rule, found)));
    }
    simple
}

fn spell_out(plan: &Plan, route: &Route, path: &str) -> Option<Vec<SimpleRoute>> {
    let to = |who, destination| SimpleRoute { who, destination, create: route.create };
    if path == SPECIFIED {
        return Some(vec![to(route.who.clone(), Destination::Requested)]);
    }
    let names: Vec<_> = path.split('.').collect();
    let mut reached = vec![(route.who.clone(), String::new())];
    for (level, &name) in names.iter().enumerate() {
        let is_last = level + 1 == names.len();
        let join = |above: &str, name: &str| if above.is_empty() { name.to_owned() } else { format!("{above}.{name}") };
        reached = match (name, &route.who) {
            (USER, Who::User(user)) if level > 0 => reached
                .into_iter()
                .map(|(who, above)| (who, join(&above, &crate::hadoop::without_dots(user))))
                .collect(),
            (USER, _) if is_last && level > 0 => {
                return Some(reached.into_iter().map(|(who, above)| to(who, Destination::UserBelow(above))).collect());
            }
            (USER | PRIMARY_GROUP | SECONDARY_GROUP, _) => {
                let mut next = Vec::new();
                for (who, above) in &reached {
                    // A first name is a short one, which can be of a queue at any depth.
                    let all: Vec<_> = (ROOT + 1..plan.queues.len()).take_while(|_| level == 0).collect();
                    let candidates = plan.find(above).map_or(&all, |parent| &plan.queues[parent].children);
                    for queue in candidates
                        .iter()
                        .map(|&index| &plan.queues[index])
                        .filter(|queue| queue.is_parent != is_last && !queue.reservable)
                    {
                        let named = if name == USER { Who::User } else { Who::Group }(namesake(queue.name()));
                        match who {
                            _ if *who == Who::Everyone || *who == named => next.push((named, queue.path.clone())),
                            Who::User(_) if name == USER => {}
                            Who::Group(_) if name != USER => {}
                            _ => return None,
                        }
                    }
                }
                next
            }
            _ if is_variable(name) => return None,
            _ => reached.into_iter().map(|(who, above)| (who, join(&above, name))).collect(),
        };
    }
    let to_queue = |(who, path): (Who, String)| SimpleRoute {
        create: route.create && plan.find(&path).is_none(),
        who,
        destination: Destination::Queue(path),
    };
    Some(reached.into_iter().map(to_queue).collect())
}
