//! Field values and counts as people read them.

use serde_json::Value;

use crate::{
    Node, Scheduler,
    catalogue::{Field, uncapitalised},
    resources::amount_parts,
    value,
};

/// "1 child", "2 children".
pub(crate) fn counted(number: impl ToString, one: &str, several: &str) -> String {
    let number = number.to_string();
    format!("{number} {}", if number == "1" { one } else { several })
}

/// "1 queue", "2 queues".
pub fn count(number: impl ToString, noun: &str) -> String {
    counted(number, noun, &format!("{noun}s"))
}

/// An amount that says what it is of: "8 GiB", "1 pod", "2 nvidia.com/gpu".
pub(crate) fn named_amount(resource: &str, amount: i64) -> String {
    match amount_parts(resource, amount) {
        _ if resource == "pods" => count(amount, "pod"),
        (number, "") => format!("{number} {resource}"),
        (number, unit) => format!("{number} {unit}"),
    }
}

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
            let words = members_in_words(scheduler, node, path, value)
                .into_iter()
                .map(|(label, text)| format!("{label} {text}"));
            words.collect::<Vec<_>>().join(", ")
        }
        scalar => scheduler.display(node, path, scalar).unwrap_or_else(|| match value::to_text(scalar) {
            text if text.is_empty() || text != text.trim() => format!("“{text}”"),
            text => text,
        }),
    }
}

/// The label and the words of each value that a record holds, however deep.
pub fn members_in_words(
    scheduler: &dyn Scheduler,
    node: &Node,
    path: &[String],
    record: &Value,
) -> Vec<(String, String)> {
    let holder = scheduler.catalogue().fields_of(node.kind).drawn(path).map(Field::unpacked);
    let mut words = Vec::new();
    for_each_member(record, &mut Vec::new(), &mut |inner, member| {
        let label = holder.map_or_else(|| inner.join("."), |holder| uncapitalised(&holder.label(inner)));
        let text = value_in_words(scheduler, node, &[path, inner].concat(), member);
        words.push((label, if member.is_array() { format!("({text})") } else { text }));
    });
    words
}

fn for_each_member(value: &Value, path: &mut Vec<String>, visit: &mut dyn FnMut(&[String], &Value)) {
    let Value::Object(members) = value else { return visit(path, value) };
    for (key, member) in members {
        path.push(key.clone());
        for_each_member(member, path, visit);
        path.pop();
    }
}

/// Whether lower case could change a text. Without a branch, so that it passes many bytes at a time.
pub fn has_capitals(text: &str) -> bool {
    text.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase() | !byte.is_ascii())
}
