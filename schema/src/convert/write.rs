//! A whole model as a new file of its scheduler, in one pass.

use serde_json::{Map, Value};

use crate::{
    Model, Node, SchedulerKind, capacity,
    hadoop::{text, texts},
    text::{xml::NewXml, yaml},
    value::to_text,
};

const REPEATED: &str = "repeated-queues";
const ALSO_A_LEAF: &str = "also-a-leaf";

pub(crate) fn write(kind: SchedulerKind, model: &Model) -> String {
    match kind {
        SchedulerKind::Capacity => {
            NewXml::file("configuration", &[], |xml| model.nodes().iter().for_each(|node| properties(xml, model, node)))
        }
        SchedulerKind::Fair => NewXml::file("allocations", &[], |xml| allocations(xml, model)),
        SchedulerKind::Yunikorn => {
            let catalogue = kind.scheduler().catalogue();
            let maps = model.nodes().iter().map(|node| (node.depth, record(node), catalogue.fields_of(node.kind)));
            yaml::new_file("partitions", "queues", maps)
        }
    }
}

fn record(node: &Node) -> Value {
    let mut members = Map::from_iter([("name".to_owned(), (*node.name).into())]);
    members.extend(node.fields().as_object().cloned().unwrap_or_default());
    members.into()
}

fn properties(xml: &mut NewXml, model: &Model, node: &Node) {
    let children = capacity::queue_list(model, node);
    let fields = texts(node).filter(|(field, _)| *field != REPEATED || !node.is_queue());
    for (field, value) in fields.chain(children.as_deref().map(|names| ("queues", names))) {
        xml.element("property", &[], |xml| {
            xml.value("name", &[], &capacity::key_of(node, field));
            xml.value("value", &[], value);
        });
    }
}

fn allocations(xml: &mut NewXml, model: &Model) {
    let settings = &model[0];
    texts(settings).for_each(|(key, value)| fair_value(xml, key, value));
    model.children(settings).for_each(|root| fair_queue(xml, model, root));
    for user in settings.field("user").and_then(Value::as_array).into_iter().flatten() {
        xml.element("user", &[("name", user["name"].as_str())], |xml| {
            let limits = user.as_object().into_iter().flatten().filter(|(key, _)| *key != "name");
            limits.for_each(|(key, value)| fair_value(xml, key, &to_text(value)));
        });
    }
    match settings.field("queuePlacementPolicy").and_then(Value::as_array).map(Vec::as_slice) {
        None => {}
        // The scheduler refuses an element with nothing at all in it.
        Some([]) => xml.value("queuePlacementPolicy", &[], " "),
        Some(rules) => {
            xml.element("queuePlacementPolicy", &[], |xml| rules.iter().for_each(|rule| fair_rule(xml, rule)))
        }
    }
}

/// An element that is named like an attribute has its angle brackets in its key.
fn fair_value(xml: &mut NewXml, key: &str, value: &str) {
    match key {
        "reservation" => xml.element(key, &[], |_| {}),
        _ => xml.value(key.trim_matches(['<', '>']), &[], value),
    }
}

fn fair_queue(xml: &mut NewXml, model: &Model, queue: &Node) {
    let name = ("name", Some(&*queue.name));
    let again_as_leaf = |xml: &mut NewXml, place| {
        if text(queue, ALSO_A_LEAF) == Some(place) {
            xml.element("queue", &[name], |_| {});
        }
    };
    again_as_leaf(xml, "first");
    xml.element("queue", &[name, ("type", text(queue, "type"))], |xml| {
        let fields = texts(queue).filter(|(key, _)| !matches!(*key, "type" | ALSO_A_LEAF));
        fields.for_each(|(key, value)| fair_value(xml, key, value));
        model.children(queue).for_each(|child| fair_queue(xml, model, child));
    });
    again_as_leaf(xml, "last");
}

fn fair_rule(xml: &mut NewXml, rule: &Value) {
    let attributes: Vec<_> =
        rule.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value.as_str())).collect();
    xml.element("rule", &attributes, |xml| rule.get("rule").into_iter().for_each(|nested| fair_rule(xml, nested)));
}
