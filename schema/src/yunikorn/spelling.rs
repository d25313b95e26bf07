//! Between values as the file holds them and as people read and type them.

use super::{CATALOGUE, acl::WrittenAcl, duration, properties::is_duration, quantity};
use crate::{Node, acl::Acl, catalogue::Shape, text::yaml::older_boolean};

/// The resource that a field is an amount of.
fn resource_of<'a>(node: &Node, field: &'a [String]) -> Option<&'a str> {
    let (resource, holder) = field.split_last()?;
    (CATALOGUE.fields_of(node.kind).descend(holder)?.editor.as_deref() == Some("resources")).then_some(resource)
}

pub(super) fn display(node: &Node, field: &[String], text: &str) -> Option<String> {
    if let Some(resource) = resource_of(node, field) {
        return Some(quantity::in_words(resource, quantity::parse(resource, text).ok()?));
    }
    let field = CATALOGUE.fields_of(node.kind).descend(field)?;
    // Shown bare, `"5"` would look like the number that it fails to be.
    if field.shape != Shape::String {
        return Some(format!("“{text}”"));
    }
    let is_acl = field.editor.as_deref() == Some("acl");
    (is_acl && WrittenAcl::parse(text).is_some()).then(|| acl_in_words(Acl::parse(text)))
}

fn acl_in_words(acl: Acl) -> String {
    let lists = [("user", acl.users), ("group", acl.groups)];
    let words = lists.iter().filter(|(_, names)| !names.is_empty());
    let words =
        words.map(|(kind, names)| format!("{kind}{} {}", if names.len() > 1 { "s" } else { "" }, names.join(", ")));
    match words.collect::<Vec<_>>().join("; ") {
        _ if acl.everyone => "everyone".to_owned(),
        words if words.is_empty() => "nobody".to_owned(),
        words => words,
    }
}

pub(super) fn respell(node: &Node, field: &[String], typed: &str) -> Option<String> {
    if let Some(resource) = resource_of(node, field) {
        return respell_quantity(resource, typed);
    }
    match CATALOGUE.fields_of(node.kind).descend(field)? {
        field if field.shape == Shape::Boolean => {
            let word = typed.trim().to_lowercase();
            older_boolean(&word).or_else(|| word.parse().ok()).map(|flag| flag.to_string())
        }
        field if is_duration(field) => respell_duration(typed),
        _ => None,
    }
}

/// What the scheduler takes already keeps its unit.
pub(super) fn respell_quantity(resource: &str, typed: &str) -> Option<String> {
    match quantity::parse(resource, typed) {
        Ok(_) => Some(typed.split_whitespace().collect()),
        Err(_) => Some(quantity::spell(resource, quantity::parse_typed(resource, typed)?)),
    }
}

pub(super) fn respell_duration(typed: &str) -> Option<String> {
    let compact = typed.split_whitespace().collect::<String>().to_lowercase();
    if duration::parse(&compact).is_some() {
        return Some(compact);
    }
    let (number, unit) = compact.split_at(compact.find(char::is_alphabetic)?);
    let (unit, times) = match unit.trim_end_matches('s') {
        "d" | "day" => ("h", 24),
        "hr" | "hour" => ("h", 1),
        "min" | "minute" => ("m", 1),
        "sec" | "second" => ("s", 1),
        _ => return None,
    };
    Some(duration::spell(u128::try_from(duration::parse(&[number, unit].concat())?).ok()? * times))
}
