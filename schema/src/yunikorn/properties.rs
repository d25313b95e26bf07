//! Queue properties: which values count, how they pass down, and what is in effect (`pkg/scheduler/objects/queue.go`).

use std::{borrow::Cow, collections::BTreeMap, sync::LazyLock, time::Duration};

use super::{
    CATALOGUE, V1_6, V1_9, duration,
    fields::{Fields, is_parent, texts},
};
use crate::{
    Model, Node, NodeKind, Version,
    catalogue::{Field, Inheritance},
};

pub(super) const SORT_POLICY: &str = "application.sort.policy";
pub(super) const STATE_AWARE: &str = "stateaware";
const PRIORITY_OFFSET: &str = "priority.offset";
const BACKOFF: &str = "application.unschedasks.backoff";

/// The catalogue's entry for a map of properties.
pub(super) static PROPERTIES: LazyLock<Field> =
    LazyLock::new(|| CATALOGUE.fields_of(NodeKind::Queue).named("properties").expect("queues have properties"));

/// What a managed queue does when the scheduler starts with this configuration. After a reload it can differ: see
/// the rules `property-removed` and `inherited-property-changed`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InEffect {
    /// `fifo` or `fair`; on 1.5 also `stateaware`. Parents always sort `fair`.
    pub sort_policy: String,
    pub priority_sorting: bool,
    pub priority_offset: i32,
    pub priority_fence: bool,
    pub preemption_enabled: bool,
    pub preemption_fence: bool,
    /// Parents keep the default.
    pub preemption_delay: Duration,
    /// Zero is off.
    pub quota_preemption_delay: Duration,
}

pub fn in_effect(model: &Model, node: &Node, version: Version) -> InEffect {
    let merged = merged(model, node);
    let value = |key: &str| value_in_effect(key, merged.get(key).copied(), version);
    let of_leaf = |key: &str| (!is_parent(node)).then(|| value(key));
    let delay = |text: &str| Duration::from_nanos(duration::parse(text).unwrap_or(0).unsigned_abs());
    InEffect {
        sort_policy: of_leaf(SORT_POLICY).unwrap_or_else(|| "fair".to_owned()),
        priority_sorting: value("application.sort.priority") == "enabled",
        priority_offset: value(PRIORITY_OFFSET).parse().unwrap_or(0),
        priority_fence: value("priority.policy") == "fence",
        preemption_enabled: value("preemption.policy") != "disabled",
        preemption_fence: value("preemption.policy") == "fence",
        preemption_delay: delay(of_leaf("preemption.delay").as_deref().unwrap_or(default_of("preemption.delay"))),
        quota_preemption_delay: delay(&value(quota_delay_key(version))),
    }
}

/// A queue's own and inherited properties, as the REST API lists them. Before 1.9 a reload drops the inherited ones.
pub fn merged<'a>(model: &'a Model, node: &'a Node) -> BTreeMap<&'a str, &'a str> {
    let mut merged: BTreeMap<_, _> = texts(node.at("properties")).collect();
    for (key, value) in model.ancestors(node).flat_map(|ancestor| texts(ancestor.at("properties"))) {
        merged.entry(key).or_insert_with(|| passed_down(key, value));
    }
    merged
}

/// What children get for a parent's value.
pub(super) fn passed_down<'a>(key: &str, value: &'a str) -> &'a str {
    match PROPERTIES.named(key).map(|field| &field.definition().inheritance) {
        None | Some(Inheritance::All) => value,
        Some(Inheritance::Only(values)) if values.iter().any(|only| only.eq_ignore_ascii_case(value)) => value,
        Some(_) => default_of(key),
    }
}

pub fn quota_delay_key(version: Version) -> &'static str {
    if version < V1_9 { "preemption.quota.delay" } else { "quota.preemption.delay" }
}

pub(super) fn default_of(key: &str) -> &'static str {
    PROPERTIES.named(key).and_then(|field| field.definition().default.as_ref()?.as_str()).unwrap_or_default()
}

/// In its [canonical] spelling. A bad value, or a key that this version does not know, gives the default.
pub(super) fn value_in_effect(key: &str, written: Option<&str>, version: Version) -> String {
    let known = PROPERTIES.named(key).is_some_and(|field| field.exists_in(version));
    let value = written.filter(|&value| known && (value != STATE_AWARE || version < V1_6));
    value.and_then(|value| canonical(key, value)).unwrap_or_else(|| default_of(key).into()).into_owned()
}

/// One spelling for each value that the scheduler tells apart. None for a bad value or an unknown key.
pub(super) fn canonical(key: &str, value: &str) -> Option<Cow<'static, str>> {
    let field = PROPERTIES.named(key)?;
    let mut choices = field.definition().choices.iter().map(String::as_str);
    Some(match key {
        SORT_POLICY => choices.chain([STATE_AWARE]).find(|choice| *choice == value)?.into(),
        PRIORITY_OFFSET => value.parse::<i32>().ok()?.to_string().into(),
        BACKOFF => value.parse::<u64>().ok().filter(|_| !value.starts_with('+'))?.to_string().into(),
        _ if is_duration(field) => {
            let spelt = duration::spell(duration::parse(value)?.try_into().ok()?);
            // Zero is refused and so gives the default, which is as meant where the default is zero.
            (spelt != "0s" || spelt == default_of(key)).then_some(spelt)?.into()
        }
        _ => choices.find(|choice| choice.eq_ignore_ascii_case(value))?.into(),
    })
}

pub(super) fn is_duration(field: Field) -> bool {
    field.editor.as_deref() == Some("duration")
}
