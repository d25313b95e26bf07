//! Routes as the JSON mapping rules of 3.4 and later.

use serde_json::{Value, json};

use super::{Keys, Mappings, V2, mend};
use crate::convert::{
    plan::{Aspect, Plan, ROOT},
    routes::{PRIMARY_GROUP, Route, SECONDARY_GROUP, SPECIFIED, USER},
};

/// How many levels a rule can create.
const REACH: usize = 2;
/// How many a job can create by asking for a path. Fair has no limit.
const DEEPEST: usize = 16;

/// Declares the queues that the routes need and the scheduler could not create.
pub(super) fn prepare(plan: &mut Plan) -> Mappings {
    for route in plan.routes.clone() {
        let Some((path, variables)) = route.fixed_part() else { continue };
        let missing = plan.nearest(&path).1.len();
        if missing > 0 && missing + variables > REACH {
            plan.declare(
                &path,
                variables > 0,
                "Fair creates this queue on demand. It is declared, since a mapping rule cannot create so many levels.",
            );
        }
        let name = path.rsplit('.').next().unwrap_or_default();
        let namesake = (variables == 0 && name == "default")
            .then(|| plan.queues.iter().find(|queue| queue.name() == name && queue.path != path))
            .flatten();
        if let Some(other) = namesake.map(|queue| queue.path.clone()) {
            plan.approximated(None, Aspect::Placement, format!("Jobs that name no queue are looked up as `default`, which also fits {other}. Rename that queue, or they will not reach {path}."));
        }
    }
    Mappings::Json(plan.routes.clone())
}

pub(super) fn write(settings: &mut Keys, plan: &mut Plan, paths: &[String], routes: &[Route]) {
    let is_requested = |route: &Route| route.target.as_deref() == Some(SPECIFIED);
    // Without the override, a job that names a queue gets it or is rejected, at any depth: just what Fair does then.
    let requests_first = routes.first().is_some_and(|first| is_requested(first) && first.create);
    let mut rules: Vec<Value> = routes
        .iter()
        .filter(|route| !(requests_first && is_requested(route)))
        .map(|route| rule(plan, paths, route))
        .collect();
    if routes.last().is_none_or(|last| last.target.is_some() && !decides(last)) {
        rules.push(everyone("reject"));
    }
    rules.dedup();
    let lines: Vec<_> = rules.iter().map(|rule| format!("      {rule}")).collect();
    settings.set_some(format!("{V2}.maximum-queue-depth"), requests_first.then_some(DEEPEST));
    settings.set("queue-mappings-override.enable", !requests_first);
    settings.set("mapping-rule-format", "json");
    settings.set("mapping-rule-json", format!("{{\"rules\": [\n{}\n    ]}}", lines.join(",\n")));

    if let Some(route) = routes.iter().find(|route| is_requested(route)) {
        let mut detail = format!(
            "Rule {}: a name without `root.` now means the one queue of that name at any depth, and creates none.",
            route.rule
        );
        if route.create && !requests_first {
            detail += " A job that asks for a parent, or for more than two new levels, goes on to the next rule.";
        }
        plan.approximated(None, Aspect::Placement, detail);
    }
}

/// Whether Fair would try no rule after this one, so that a queue which cannot be used rejects the job.
fn decides(route: &Route) -> bool {
    route.fixed_part().is_some_and(|(_, variables)| variables == 0 || (variables == 1 && route.create))
}

fn everyone(policy: &str) -> Value {
    json!({"type": "user", "matches": "*", "policy": policy})
}

fn rule(plan: &Plan, paths: &[String], route: &Route) -> Value {
    let Some(target) = &route.target else { return everyone("reject") };
    let mut target = plan.mended_path(paths, target, mend);
    // One flag covers both levels. Starting at the group's short name demands that its queue is there already.
    if route.create
        && !route.create_parent
        && plan.queues[ROOT].template.is_some()
        && target.starts_with(&format!("root.{PRIMARY_GROUP}."))
    {
        target = target["root.".len()..].to_owned();
    }
    let policies = [
        (format!("{PRIMARY_GROUP}.{USER}"), "primaryGroupUser"),
        (format!("{SECONDARY_GROUP}.{USER}"), "secondaryGroupUser"),
        (USER.to_owned(), "user"),
        (PRIMARY_GROUP.to_owned(), "primaryGroup"),
        (SECONDARY_GROUP.to_owned(), "secondaryGroup"),
        (SPECIFIED.to_owned(), "specified"),
    ];
    let named = policies.iter().find_map(|(variables, policy)| {
        Some((target.strip_suffix(variables)?, *policy)).filter(|(parent, _)| !parent.contains('%'))
    });
    let mut rule = everyone(named.map_or("custom", |(_, policy)| policy));
    match named {
        Some(("", _)) => {}
        Some((parent, _)) => rule["parentQueue"] = parent.trim_end_matches('.').into(),
        None => rule["customPlacement"] = target.as_str().into(),
    }
    rule["create"] = route.create.into();
    rule["fallbackResult"] = if decides(route) { "reject" } else { "skip" }.into();
    rule
}
