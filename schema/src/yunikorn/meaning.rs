//! A node's fields in one spelling, so that a diff shows only what the scheduler tells apart.

use serde_json::{Map, Value};

use super::{
    CATALOGUE,
    acl::WrittenAcl,
    fields::Fields,
    properties::{self, PROPERTIES},
    quantity,
};
use crate::{Model, Node, acl::Acl, catalogue::Field, value};

pub(super) fn meaning(model: &Model, node: &Node) -> Value {
    let mut fields = members(CATALOGUE.fields_of(node.kind), node.fields());
    if node.is_root() || !node.children.is_empty() {
        fields.shift_remove("parent");
    }
    // A default says something where it overrides an ancestor.
    let inherited = properties::merged(model, model.parent(node).unwrap_or(node));
    for (key, given) in inherited.into_iter().filter(|_| node.is_queue()) {
        let default = properties::default_of(key);
        let above = properties::canonical(key, properties::passed_down(key, given));
        let own = node.at("properties").at(key).as_str().and_then(|own| properties::canonical(key, own));
        if own.as_deref() == Some(default) && above.is_some_and(|above| above != default) {
            fields.entry("properties").or_insert_with(|| Map::new().into())[key] = default.into();
        }
    }
    fields.into()
}

fn members(holder: Field, object: &Value) -> Map<String, Value> {
    let member = |(key, given): (&String, &Value)| {
        let Some(field) = holder.child(key) else { return Some((key.clone(), given.clone())) };
        let meant = match given {
            Value::String(text) => scalar(holder, key, field, text).unwrap_or_else(|| text.clone()).into(),
            other => normal(field, other),
        };
        let is_empty_text = meant == "" && holder.others().is_none();
        let says_nothing =
            is_empty_text || value::is_empty_collection(&meant) || field.default.as_ref() == Some(&meant);
        (!says_nothing).then(|| (key.clone(), meant))
    };
    object.as_object().into_iter().flatten().filter_map(member).collect()
}

fn normal(field: Field, given: &Value) -> Value {
    match given {
        Value::Object(_) => members(field, given).into(),
        Value::Array(items) => {
            let normal = |item| field.others().map_or_else(|| Value::clone(item), |field| normal(field, item));
            let mut items: Vec<_> = items.iter().map(normal).collect();
            // The order of users is nothing to the scheduler. That of a limit's groups decides which one is charged.
            if field.title == "Users" {
                items.sort_by_cached_key(value::to_text);
            }
            items.into()
        }
        Value::Number(number) if number.is_f64() => match number.as_f64() {
            Some(float) if float == (float as i64) as f64 => (float as i64).into(),
            _ => given.clone(),
        },
        _ => given.clone(),
    }
}

fn scalar(holder: Field, key: &str, field: Field, text: &str) -> Option<String> {
    match (holder.editor.as_deref(), field.editor.as_deref()) {
        (Some("resources"), _) => Some(quantity::spell(key, quantity::parse(key, text).ok()?)),
        (_, Some("acl")) => WrittenAcl::parse(text).map(|_| normal_acl(Acl::parse(text))),
        _ if PROPERTIES.named(key) == Some(field) => properties::canonical(key, text).map(String::from),
        // The running scheduler lower-cases a placement rule's kind and value.
        _ if holder.named("filter").is_some() => Some(text.to_lowercase()),
        // `Deny` is not `deny`.
        _ => field
            .default
            .as_ref()?
            .as_str()
            .filter(|default| *default == "allow" && text.eq_ignore_ascii_case(default))
            .map(str::to_owned),
    }
}

fn normal_acl(mut acl: Acl) -> String {
    for names in [&mut acl.users, &mut acl.groups] {
        names.sort_unstable();
        names.dedup();
    }
    acl.to_string().trim_end().to_owned()
}
