//! Routes as YuniKorn's placement rules.

use serde_json::{Value, json};

use super::{mend, present};
use crate::{
    Version,
    convert::{
        plan::{Aspect, Plan},
        routes::{Destination, SimpleRoute, Who, simple_routes},
    },
    yunikorn::names::Principal,
};

pub(super) fn rules(plan: &mut Plan, paths: &[String], version: Version) -> Vec<Value> {
    let mut rules = Vec::new();
    for (number, SimpleRoute { who, destination, create }) in simple_routes(plan, "YuniKorn") {
        let filter = match &who {
            Who::Everyone => None,
            Who::User(name) => Some((Principal::User, name)),
            Who::Group(name) => Some((Principal::Group, name)),
        };
        // A lone name with a dollar sign is taken for a regular expression.
        if let Some((principal, name)) =
            filter.filter(|(principal, name)| !principal.is_name(name, version) || name.contains('$'))
        {
            plan.dropped(
                None,
                Aspect::Placement,
                format!("Rule {number} is for the {} `{name}`, whom YuniKorn's rules cannot name.", principal.word()),
            );
            continue;
        }
        let filter = filter.map(|(principal, name)| json!({"type": "allow", principal.key(): [name]}));
        let fixed = |path: &str| plan.mended_path(paths, path, |name| mend(name, version));
        let rule = match &destination {
            Destination::Requested => Some(rule("provided", None, create, None, filter)),
            Destination::Queue(path) => {
                usable(plan, path, false, create).map(|missing| rule("fixed", Some(fixed(path)), missing, None, filter))
            }
            Destination::UserBelow(path) => usable(plan, path, true, create).map(|missing| {
                let parent = (path != "root").then(|| rule("fixed", Some(fixed(path)), missing, None, None));
                let creates_here =
                    missing || plan.find(path).is_some_and(|index| plan.queues[index].template.is_some());
                rule("user", None, create && creates_here, parent, filter)
            }),
        };
        rules.extend(rule.filter(|rule| rules.last() != Some(rule)));
    }
    if rules.len() > 1 {
        let detail =
            "Where a rule gives a queue that refuses the job, YARN rejects it, but YuniKorn tries the next rule.";
        plan.approximated(None, Aspect::Placement, detail);
    }
    if rules.is_empty() {
        // Without any rule, YuniKorn would give each job the queue that it asks for.
        rules.push(rule("provided", None, false, None, Some(json!({"type": "deny"}))));
    }
    rules
}

/// Whether the queue is missing. None if it is of the wrong kind, or neither there nor creatable.
fn usable(plan: &Plan, path: &str, as_parent: bool, create: bool) -> Option<bool> {
    let (nearest, missing) = plan.nearest(path);
    let nearest = &plan.queues[nearest];
    if missing.is_empty() {
        (nearest.is_parent == as_parent).then_some(false)
    } else {
        (create && nearest.template.is_some()).then_some(true)
    }
}

fn rule(name: &str, value: Option<String>, create: bool, parent: Option<Value>, filter: Option<Value>) -> Value {
    present([
        ("name", Some(name.into())),
        ("value", value.map(Value::from)),
        ("create", create.then_some(true.into())),
        ("parent", parent),
        ("filter", filter),
    ])
    .into()
}
