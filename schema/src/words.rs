//! Field values as people read them.

use serde_json::Value;

use crate::{Node, Scheduler, catalogue::uncapitalised, value};

/// A value on one line: "2 TiB", or for a record "max memory 2 TiB, sort policy fair".
pub fn value_in_words(scheduler: &dyn Scheduler, node: &Node, path: &[String], value: &Value) -> String {
    let below = |key: String| [path, &[key]].concat();
    match value {
        Value::Array(items) => {
            let separator = if items.iter().any(Value::is_object) { "; " } else { ", " };
            let words = items
                .iter()
                .enumerate()
                .map(|(index, item)| value_in_words(scheduler, node, &below(index.to_string()), item));
            words.collect::<Vec<_>>().join(separator)
        }
        Value::Object(_) => {
            let holder = scheduler.catalogue().fields_of(node.kind).descend(path);
            let mut words = Vec::new();
            for_each_member(value, &mut Vec::new(), &mut |inner, member| {
                let label = holder.map_or_else(|| inner.join("."), |holder| uncapitalised(&holder.label(inner)));
                let text = value_in_words(scheduler, node, &[path, inner].concat(), member);
                words.push(if member.is_array() { format!("{label} ({text})") } else { format!("{label} {text}") });
            });
            words.join(", ")
        }
        scalar => scheduler.display(node, path, scalar).unwrap_or_else(|| match value::to_text(scalar) {
            text if text.is_empty() || text != text.trim() => format!("“{text}”"),
            text => text,
        }),
    }
}

fn for_each_member(value: &Value, path: &mut Vec<String>, visit: &mut dyn FnMut(&[String], &Value)) {
    let Value::Object(members) = value else { return visit(path, value) };
    for (key, member) in members {
        path.push(key.clone());
        for_each_member(member, path, visit);
        path.pop();
    }
}
