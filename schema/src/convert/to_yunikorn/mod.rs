//! A plan as YuniKorn's `queues.yaml`.

mod resources;
mod rules;

use serde_json::{Map, Value, json};

use super::plan::{Aspect, Limits, Order, Plan, ROOT, Written};
use crate::{
    ModelBuilder, Version,
    acl::Acl,
    hadoop,
    yunikorn::names::{LONGEST_QUEUE_NAME, Principal, queue_punctuation},
};

const LACKS: &[Aspect] = &[Aspect::MasterShare, Aspect::Container, Aspect::Reservation];
const SORT_POLICY: &str = "application.sort.policy";

fn mend(name: &str, version: Version) -> String {
    let allowed = |letter: char| letter.is_ascii_alphanumeric() || queue_punctuation(version).contains(letter);
    let mended: String = name
        .chars()
        .map(|letter| if allowed(letter) { letter.to_ascii_lowercase() } else { '-' })
        .take(LONGEST_QUEUE_NAME)
        .collect();
    // The scheduler ignores the limits of any queue that is called root.
    if matches!(&*mended, "" | "root") { mended + "_" } else { mended }
}

pub(super) fn convert(plan: &mut Plan, version: Version, knows_size: bool) -> Written {
    let paths = plan.mended_paths(
        |name| mend(name, version),
        "YuniKorn's names have at most 64 lower-case letters, digits and a few signs",
    );
    let mut settings = Map::new();
    settings.insert("placementrules".to_owned(), rules::rules(plan, &paths, version).into());
    if !plan.preempts {
        settings.insert("preemption".to_owned(), json!({"enabled": false}));
    }
    if plan.queues.iter().any(|queue| queue.limits.order == Order::Fair && !queue.is_parent) {
        plan.approximated(None, Aspect::Order, "Leaves keep their `fair` order, in which YuniKorn rejects gang-scheduled applications. Use `fifo` where those run.");
    }
    let applications = applications(plan);
    let sizes = resources::Sizes::new(plan, knows_size);
    let mut builder = ModelBuilder::new(true);
    let mut ids = vec![builder.settings("default", true, settings); plan.queues.len()];
    for index in plan.depth_first() {
        let queue = plan.queues[index].clone();
        let limits = if index == ROOT {
            user_applications(plan, applications[ROOT], version)
        } else {
            Vec::from_iter(sizes.user_limit(plan, index, applications[index]))
        };
        let template = queue
            .template
            .as_ref()
            .map(|template| child_template(template, sizes.of_children(plan, index), applications[index]));
        let fields = present([
            ("parent", (queue.is_parent && index != ROOT).then_some(true.into())),
            ("submitacl", acl(plan, index, Aspect::Submit)),
            ("adminacl", acl(plan, index, Aspect::Administer)),
            ("resources", sizes.of_queue(index)),
            ("maxapplications", applications[index].map(Value::from)),
            ("properties", properties(plan, index)),
            ("limits", (!limits.is_empty()).then(|| limits.into())),
            ("childtemplate", template.flatten()),
        ]);
        if queue.stopped && queue.parent.is_none_or(|parent| !plan.queues[parent].stopped) {
            plan.dropped(
                index,
                Aspect::State,
                "YuniKorn has no stopped queues, so this one takes jobs again. Remove it, or narrow who may submit.",
            );
        }
        ids[index] = builder.queue(
            queue.parent.map_or(0, |parent| ids[parent]),
            paths[index].rsplit('.').next().unwrap_or_default(),
            fields,
        );
    }
    Written { model: builder.finish(), paths, lacks: LACKS }
}

fn present<const N: usize>(members: [(&str, Option<Value>); N]) -> Map<String, Value> {
    members.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

fn object<const N: usize>(members: [(&str, Option<Value>); N]) -> Option<Value> {
    Some(present(members)).filter(|members| !members.is_empty()).map(Value::from)
}

fn lower(own: Option<i64>, above: Option<i64>) -> Option<i64> {
    own.into_iter().chain(above).min().map(|most| most.max(1))
}

/// By index. Below a limit, every queue must have one that is no higher.
fn applications(plan: &mut Plan) -> Vec<Option<i64>> {
    let mut most: Vec<Option<i64>> = Vec::new();
    for index in 0..plan.queues.len() {
        let queue = &plan.queues[index];
        most.push(lower(queue.limits.applications, queue.parent.and_then(|parent| most[parent])));
        if queue.limits.applications == Some(0) {
            plan.approximated(index, Aspect::Applications, "To YuniKorn 0 is no limit, so one application may run.");
        }
    }
    most
}

fn child_template(template: &Limits, max: Option<Value>, above: Option<i64>) -> Option<Value> {
    object([
        ("resources", object([("max", max)])),
        ("maxapplications", lower(template.applications, above).map(Value::from)),
        ("properties", (template.order == Order::Fair).then(|| json!({SORT_POLICY: "fair"}))),
    ])
}

fn properties(plan: &mut Plan, index: usize) -> Option<Value> {
    let queue = &plan.queues[index];
    let order = if index == ROOT {
        (plan.defaults.order == Order::Fair).then_some(Order::Fair)
    } else {
        Some(queue.limits.order).filter(|order| !queue.is_parent && *order != plan.defaults.order)
    };
    let delay = queue.preemption_delay.map(|seconds| format!("{}s", seconds.max(1)));
    let priority = Some(queue.priority).filter(|priority| *priority != 0);
    let properties = object([
        (SORT_POLICY, order.map(|order| order.name().into())),
        ("priority.offset", priority.map(|priority| priority.to_string().into())),
        ("preemption.policy", queue.protected.then(|| "disabled".into())),
        ("preemption.delay", delay.clone().map(Value::from)),
    ]);
    if let Some(delay) = delay {
        plan.approximated(
            index,
            Aspect::Preemption,
            format!("YuniKorn has one delay, which starts when a queue is below its guarantee: {delay}."),
        );
    }
    if priority.is_some() {
        plan.approximated(
            index,
            Aspect::Priority,
            "It becomes `priority.offset`, which is added to the priority of the queue's pods.",
        );
    }
    properties
}

/// YARN's root admits everyone unless it says otherwise, and YuniKorn's nobody.
fn acl(plan: &mut Plan, index: usize, aspect: Aspect) -> Option<Value> {
    let written = plan.queues[index].acls[usize::from(aspect == Aspect::Administer)].as_deref();
    let mut acl: Acl = written.or((index == ROOT).then_some("*")).map(hadoop::access::admitted)?;
    let mut refused = Vec::new();
    for (principal, names) in Principal::BOTH.into_iter().zip([&mut acl.users, &mut acl.groups]) {
        refused.extend(names.extract_if(.., |name| !principal.is_acl_name(name)));
    }
    if !refused.is_empty() {
        plan.approximated(
            index,
            aspect,
            format!("YuniKorn's access lists cannot name `{}`, who lose this access.", refused.join("`, `")),
        );
    }
    (!acl.is_nobody()).then(|| acl.to_string().into())
}

/// The limits on the root: named users first, since nothing may follow the wildcard.
fn user_applications(plan: &mut Plan, above: Option<i64>, version: Version) -> Vec<Value> {
    let (named, others) = plan.user_applications.clone();
    let (named, refused): (Vec<_>, Vec<_>) =
        named.into_iter().partition(|(user, _)| Principal::User.is_name(user, version));
    for (user, _) in refused {
        plan.dropped(None, Aspect::UserLimits, format!("YuniKorn's limits cannot name the user `{user}`."));
    }
    let limits: Vec<_> = named.into_iter().chain(others.map(|most| ("*".to_owned(), most))).collect();
    if limits.iter().any(|(_, most)| *most == 0) {
        plan.approximated(
            None,
            Aspect::UserLimits,
            "To YuniKorn 0 is no limit, so a user who could run no application may run one.",
        );
    }
    limits
        .into_iter()
        .map(|(user, most)| json!({"users": [user], "maxapplications": lower(Some(most), above)}))
        .collect()
}
