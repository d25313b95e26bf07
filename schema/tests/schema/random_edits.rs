//! Seeded edits for any scheduler, drawn from its catalogue and the document at hand.

use fastrand::Rng;
use queuewright_schema::{
    Document, Edit, NewQueue, Node, NodeKind,
    catalogue::{Field, Shape},
    value,
};
use serde_json::{Map, Value};

/// An edit that is well formed. It can still be one that the document refuses, such as a move below itself.
pub fn random_edit(rng: &mut Rng, document: &Document) -> Edit {
    let (model, catalogue) = (document.model(), document.scheduler().catalogue());
    let node = rng.choice(model.nodes()).unwrap();
    let [queue, other] = [(); 2].map(|()| rng.choice(model.queues().collect::<Vec<_>>()).unwrap());
    let name = format!("q{}", rng.u16(..));
    let present = present_path(rng, node);
    match rng.u8(..12) {
        0 | 1 => {
            let (field, value) = random_field(rng, catalogue.fields_of(NodeKind::Queue), &Value::Null);
            let queues = vec![NewQueue { name: "child".into(), ..NewQueue::default() }; rng.usize(..2)];
            Edit::add(queue, NewQueue { name, fields: Map::from_iter([(field, value)]), queues })
        }
        2 => Edit::Remove { queue: queue.path.to_string() },
        3 => Edit::Rename { queue: queue.path.to_string(), name },
        4 | 5 => Edit::Move { queue: queue.path.to_string(), parent: other.path.to_string() },
        6..=8 if !present.is_empty() => match value::get(node.fields(), &present) {
            Some(Value::Array(items)) if items.len() > 1 => {
                let [from, to] = [(); 2].map(|()| rng.usize(..items.len()));
                Edit::Reorder { queue: node.path.to_string(), field: present.join("."), from, to }
            }
            _ => Edit::unset(node, present.join(".")),
        },
        _ => {
            let (field, value) = random_field(rng, catalogue.fields_of(node.kind), node.fields());
            Edit::set(node, field, value)
        }
    }
}

/// The path of something that a node sets, at any depth.
fn present_path(rng: &mut Rng, node: &Node) -> Vec<String> {
    let mut path: Vec<String> = Vec::new();
    while path.is_empty() || rng.bool() {
        let keys = match value::get(node.fields(), &path) {
            Some(Value::Object(members)) => members.keys().cloned().collect(),
            Some(Value::Array(items)) => (0..items.len()).map(|index| index.to_string()).collect(),
            _ => Vec::new(),
        };
        let Some(key) = rng.choice(keys) else { break };
        path.push(key);
    }
    path
}

/// The name of a scalar field, and a value for it. It leans to what is set, and stays within lists or appends to them.
fn random_field(rng: &mut Rng, top: Field, fields: &Value) -> (String, Value) {
    let (mut field, mut path) = (top, Vec::<String>::new());
    while field.is_collection() {
        let present = value::get(fields, &path);
        let key = if field.shape == Shape::Array {
            rng.usize(..=present.and_then(Value::as_array).map_or(0, Vec::len)).to_string()
        } else {
            let keys: Vec<_> = field.members().filter(|(_, member)| !member.structural).map(|(key, _)| key).collect();
            let set = keys.iter().filter(|key| present.is_some_and(|object| object.get(key).is_some()));
            let weighted: Vec<_> = set.clone().chain(set).chain(&keys).collect();
            rng.choice(weighted).map_or_else(|| "other".to_owned(), |key| (*key).to_owned())
        };
        let Some(inner) = field.child(&key) else { return random_field(rng, top, fields) };
        field = inner;
        path.push(key);
    }
    let known: Vec<_> = field.examples.iter().chain(&field.choices).collect();
    let value = match (field.shape, rng.choice(known)) {
        (Shape::Boolean, _) => rng.bool().into(),
        (_, Some(example)) => example.as_str().into(),
        (_, None) => field.default.clone().unwrap_or_else(|| rng.u8(1..).to_string().into()),
    };
    (path.join("."), value)
}
