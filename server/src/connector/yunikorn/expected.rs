//! What a configured queue should look like in the running scheduler. Mirrors core's `objects/queue.go`.

use std::{collections::BTreeMap, time::Duration};

use queuewright_schema::{
    Document, Environment, Node, Resources, Version,
    resources::amount_text,
    value::{self, to_text},
    yunikorn::{
        duration,
        properties::{in_effect, quota_delay_key},
        resources_in_effect,
    },
};
use serde_json::Value;

use super::rest::{Partition, Queue, Rule, Template};

/// One thing that the scheduler shows, beside what the file says of it.
pub struct Fact {
    /// The field of the file that decides it.
    pub field: String,
    /// Expected and found, if they differ.
    pub difference: Option<(String, String)>,
    /// A reload does not set it, so a difference lasts until the next start and is nobody's fault.
    pub set_at_start: bool,
}

impl Fact {
    fn shown<T: PartialEq>(field: &str, expected: T, found: T, show: impl Fn(T) -> String) -> Self {
        Self {
            field: field.to_owned(),
            difference: (expected != found).then(|| (show(expected), show(found))),
            set_at_start: false,
        }
    }

    fn new<T: PartialEq + ToString>(field: &str, expected: T, found: T) -> Self {
        Self::shown(field, expected, found, |value| value.to_string())
    }

    fn amounts(field: &str, node: &Node, found: &Resources) -> Self {
        let expected = get(node, field).map(resources_in_effect).unwrap_or_default();
        Self::shown(field, &expected, found, |amounts| {
            listed(amounts.iter().map(|(name, &amount)| format!("{name} {}", amount_text(name, amount))))
        })
    }

    fn count(field: &str, node: &Node, found: u64) -> Self {
        Self::new(field, get(node, field).and_then(Value::as_u64).unwrap_or(0), found)
    }

    fn only_at_start(self, set_at_start: bool) -> Self {
        Self { set_at_start, ..self }
    }
}

fn get<'a>(node: &'a Node, field: &str) -> Option<&'a Value> {
    field.split('.').try_fold(node.fields(), value::child)
}

fn members<'a>(node: &'a Node, field: &str) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    get(node, field).and_then(Value::as_object).into_iter().flatten()
}

fn listed(items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    if items.is_empty() { "not set".to_owned() } else { items.join(", ") }
}

pub fn queue_facts(document: &Document, environment: &Environment, node: &Node, live: &Queue) -> Vec<Fact> {
    let is_parent = document.scheduler().is_parent(node);
    let mut facts = vec![Fact::new("parent", is_parent, !live.is_leaf)];
    // The scheduler knows the root by its name alone, at any depth.
    let named_root = node.name.eq_ignore_ascii_case("root");
    if !named_root {
        facts.push(Fact::amounts("resources.max", node, &live.max_resource));
        facts.push(Fact::amounts("resources.guaranteed", node, &live.guaranteed_resource));
    }
    let fixed = named_root || environment.version < Version::new(1, 6);
    facts.push(Fact::count("maxapplications", node, live.max_running_apps).only_at_start(fixed));
    // A parent without a template of its own may or may not have inherited one.
    if is_parent && document.scheduler().meaning(document.model(), node).get("childtemplate").is_some() {
        facts.extend(template_facts(node, live.template.as_ref().unwrap_or(&Template::default())));
    }
    let effects = property_facts(document, environment, node, live);
    for (key, written) in members(node, "properties") {
        let field = format!("properties.{key}");
        if effects.iter().all(|fact| fact.field != field) {
            facts.push(Fact::new(
                &field,
                to_text(written).as_str(),
                live.properties.get(key).map_or("not set", String::as_str),
            ));
        }
    }
    facts.extend(effects);
    facts
}

fn template_facts(node: &Node, live: &Template) -> [Fact; 4] {
    let properties = members(node, "childtemplate.properties").map(|(key, written)| (key.clone(), to_text(written)));
    let properties: BTreeMap<_, _> = properties.filter(|(key, text)| !key.is_empty() && !text.is_empty()).collect();
    [
        Fact::amounts("childtemplate.resources.max", node, &live.max_resource),
        Fact::amounts("childtemplate.resources.guaranteed", node, &live.guaranteed_resource),
        Fact::count("childtemplate.maxapplications", node, live.max_applications),
        Fact::shown("childtemplate.properties", &properties, &live.properties, |map| {
            listed(map.iter().map(|(key, text)| format!("{key} {text}")))
        }),
    ]
}

/// From 1.7 the scheduler shows what it made of the properties.
fn property_facts(document: &Document, environment: &Environment, node: &Node, live: &Queue) -> Vec<Fact> {
    let Some(sort_policy) = &live.sorting_policy else { return Vec::new() };
    let expected = in_effect(document.model(), node, environment.version);
    let either = |key, on: &'static str, off: &'static str, expected: bool, found: bool| {
        Fact::shown(key, expected, found, |is_on| if is_on { on } else { off }.to_owned())
    };
    let preemption = |enabled: bool, fence: bool| {
        if !enabled {
            "disabled"
        } else if fence {
            "fence"
        } else {
            "default"
        }
    };
    let delay = |key, expected: Duration, found: &Option<String>| {
        let found = Duration::from_nanos(duration::parse(found.as_deref()?)?.unsigned_abs());
        Some(Fact::shown(key, expected, found, |delay| format!("{delay:?}")))
    };
    let facts = [
        either("application.sort.priority", "enabled", "disabled", expected.priority_sorting, live.priority_sorting),
        either("priority.policy", "fence", "default", expected.priority_fence, live.is_priority_fence),
        Fact::new("priority.offset", expected.priority_offset, live.priority_offset),
        Fact::new(
            "preemption.policy",
            preemption(expected.preemption_enabled, expected.preemption_fence),
            preemption(live.preemption_enabled, live.is_preemption_fence),
        ),
        Fact::new("application.sort.policy", &expected.sort_policy, sort_policy),
    ];
    let delays = [
        delay("preemption.delay", expected.preemption_delay, &live.preemption_delay).filter(|_| live.is_leaf),
        delay(quota_delay_key(environment.version), expected.quota_preemption_delay, &live.quota_preemption_delay),
    ];
    let of_node = |fact: Fact| {
        // A reload visits only the keys that are present, so a removed one keeps its effect.
        // Before 1.9 it also passes nothing down to queues that exist.
        let set_at_start = value::get(node.fields(), &["properties", &fact.field]).is_none();
        Fact { field: format!("properties.{}", fact.field), set_at_start, ..fact }
    };
    facts.into_iter().chain(delays.into_iter().flatten()).map(of_node).collect()
}

pub fn partition_facts(settings: &Node, live: &Partition) -> Vec<Fact> {
    let mut facts = Vec::new();
    if let Some(found) = live.node_sorting_policy.get("type") {
        let written = get(settings, "nodesortpolicy.type").map(to_text).filter(|text| !text.is_empty());
        facts.push(Fact::new("nodesortpolicy.type", written.as_deref().unwrap_or("fair"), &to_text(found)));
    }
    let switches = [
        ("preemption.enabled", true, live.preemption_enabled),
        ("preemption.quotapreemptionenabled", false, live.quota_preemption_enabled),
    ];
    for (field, default, found) in switches {
        facts
            .extend(found.map(|found| {
                Fact::new(field, get(settings, field).and_then(Value::as_bool).unwrap_or(default), found)
            }));
    }
    facts
}

/// Compares each rule's name, value, `create` and parent, but not its filter.
pub fn rules_fact(settings: &Node, live: &[Rule]) -> Fact {
    let written = get(settings, "placementrules").and_then(Value::as_array).map(Vec::as_slice).unwrap_or_default();
    // The scheduler gives a file without rules the rule `provided`, and ends every list with `recovery`.
    let expected = if written.is_empty() { "provided".to_owned() } else { listed(written.iter().map(written_rule)) };
    let found = listed(live.iter().filter(|rule| rule.name != "recovery").map(live_rule));
    Fact::new("placementrules", expected, found)
}

fn written_rule(rule: &Value) -> String {
    let text = |key| rule.get(key).map(to_text).unwrap_or_default().to_lowercase();
    let name = text("name");
    let value = matches!(name.as_str(), "tag" | "fixed").then(|| text("value"));
    rule_in_words(
        &name,
        value.as_deref(),
        rule["create"] == true,
        rule.get("parent").filter(|parent| parent.is_object()).map(written_rule),
    )
}

fn live_rule(rule: &Rule) -> String {
    let parameter = |key| rule.parameters.get(key).map(String::as_str);
    let value = parameter("tagName").or(parameter("queue"));
    rule_in_words(&rule.name, value, parameter("create") == Some("true"), rule.parent_rule.as_deref().map(live_rule))
}

fn rule_in_words(name: &str, value: Option<&str>, create: bool, parent: Option<String>) -> String {
    let parent = parent.map(|parent| format!("under ({parent})"));
    [Some(name), value, create.then_some("with create"), parent.as_deref()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
}
