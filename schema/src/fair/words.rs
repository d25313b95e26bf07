//! Values in one spelling for comparing, in words for reading, and as people type them.

use serde_json::{Map, Value};

use super::{
    catalogue,
    placement::{POLICY, in_full},
    read::{TYPE, USERS},
    resources::{Resource, Unnamed},
    tree::{MIN, Policy},
};
use crate::{
    Environment, Node,
    catalogue::{Field, Inheritance},
    hadoop::{Amounts, Cluster, MEMORY, V3_5, VCORES, decimal, fields, typed},
};

/// Each queue key that the settings give a default, with that default's key.
pub(super) const DEFAULTS: [(&str, &str); 7] = [
    ("maxRunningApps", "queueMaxAppsDefault"),
    ("maxResources", "queueMaxResourcesDefault"),
    ("maxAMShare", "queueMaxAMShareDefault"),
    ("schedulingPolicy", "defaultQueueSchedulingPolicy"),
    ("minSharePreemptionTimeout", "defaultMinSharePreemptionTimeout"),
    ("fairSharePreemptionTimeout", "defaultFairSharePreemptionTimeout"),
    ("fairSharePreemptionThreshold", "defaultFairSharePreemptionThreshold"),
];

pub(super) fn holds_resources(key: &str) -> bool {
    matches!(key, MIN | "maxResources" | "maxChildResources" | "maxContainerAllocation" | "queueMaxResourcesDefault")
}

pub(super) fn unnamed(key: &str) -> Unnamed {
    if key == MIN { Unnamed::Zero } else { Unnamed::Unbounded }
}

/// As on a cluster with only memory and cores. A value that names other resources has no such reading.
pub(super) fn plain_resources(key: &str, text: &str) -> Option<Resource> {
    let environment = Environment::new(V3_5);
    holds_resources(key).then(|| Resource::parse(text, unnamed(key), &Cluster::new(&environment)).ok())?
}

pub(super) fn meaning(node: &Node) -> Value {
    let mut fields = record(catalogue().fields_of(node.kind), node.fields());
    if node.is_queue() {
        if node.is_root() || !node.children.is_empty() || fields.get(TYPE).is_some_and(|kind| kind != "parent") {
            fields.shift_remove(TYPE);
        }
        return fields.into();
    }
    if let Some(alias) = fields.shift_remove("fairSharePreemptionTimeout") {
        fields.entry("defaultFairSharePreemptionTimeout").or_insert(alias);
    }
    if let Some(Value::Array(users)) = fields.get_mut(USERS) {
        users.sort_by(|a, b| a["name"].as_str().cmp(&b["name"].as_str()));
    }
    fields.into()
}

fn record(holder: Field, value: &Value) -> Map<String, Value> {
    let meanings = value.as_object().into_iter().flatten().filter_map(|(key, value)| {
        let meaning = match (holder.child(key), value) {
            (Some(field), Value::String(text)) => {
                let meaning = canonical(field, key, text);
                let stands_alone = field.inheritance == Inheritance::None && DEFAULTS.iter().all(|(own, _)| own != key);
                Some(meaning).filter(|meaning| !(stands_alone && fields::is_default(field, meaning)))?.into()
            }
            (Some(field), Value::Array(items)) if key == USERS || key == POLICY => {
                items.iter().map(|item| Value::from(record(field.others().unwrap_or(field), item))).collect()
            }
            (Some(field), Value::Object(_)) => record(field, value).into(),
            _ => value.clone(),
        };
        Some((key.clone(), meaning))
    });
    meanings.collect()
}

fn canonical(field: Field, key: &str, text: &str) -> String {
    match (key, plain_resources(key, text)) {
        (_, Some(Resource::Absolute(amounts))) => format!("{} mb, {} vcores", amounts[MEMORY], amounts[VCORES]),
        (_, Some(Resource::Relative(fractions))) => format!("{:?}", &fractions[..=VCORES]),
        ("queue", _) => in_full(text),
        ("name" | TYPE, _) => text.to_owned(),
        _ if holds_resources(key) => crate::hadoop::acl::sorted_list(&text.replace(' ', "")),
        _ if key.ends_with("chedulingPolicy") => {
            Policy::parse(text).map_or(text.trim(), |policy| policy.name()).to_owned()
        }
        _ => fields::canonical(field, text),
    }
}

pub(super) fn display(field: Field, key: &str, text: &str) -> Option<String> {
    let percent = |fraction: f64| decimal(fraction * 100.0);
    match plain_resources(key, text) {
        None => fields::display(field, text),
        Some(Resource::Absolute(amounts)) => {
            let environment = Environment::new(V3_5);
            let named = amounts[MEMORY] < i64::MAX && amounts[VCORES] >= 0;
            named.then(|| Cluster::new(&environment).words(Amounts::new(amounts[MEMORY], amounts[VCORES])))
        }
        Some(Resource::Relative([memory, cores, ..])) if memory == cores => {
            Some(format!("{}% of the cluster", percent(memory)))
        }
        Some(Resource::Relative([memory, cores, ..])) => {
            Some(format!("{}% of memory and {}% of cores", percent(memory), percent(cores)))
        }
    }
}

pub(super) fn respell(field: Field, key: &str, text: &str) -> Option<String> {
    if !holds_resources(key) {
        return fields::respell(field, text);
    }
    let named = || {
        let amount = |name: &str| {
            text.split(',').find_map(|pair| {
                Some(pair.split_once('=').filter(|(key, _)| key.trim().to_lowercase().starts_with(name))?.1.trim())
            })
        };
        let memory = amount("memory")?;
        let both = memory.parse().ok().or_else(|| typed::mebibytes(memory)).zip(amount("vcores")?.parse().ok());
        both.filter(|_| text.split(',').count() == 2)
    };
    let (memory, cores) =
        typed::memory_and_cores(text).or_else(named).filter(|_| plain_resources(key, text).is_none())?;
    Some(if text.contains('=') {
        format!("memory-mb={memory}, vcores={cores}")
    } else {
        format!("{memory} mb, {cores} vcores")
    })
}
