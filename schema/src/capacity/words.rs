//! Values in one spelling for comparing, in words for reading, and as people type them.

use serde_json::Value;

use super::{
    amount::{in_mebibytes, pairs},
    catalogue,
    keys::REPEATED,
    mapping::{self, Action, BadRule, Fallback, JSON, MAPPINGS, MappingRule, NAME_MAPPINGS},
    rules::allocation,
    tree::{CAPACITY, MAXIMUM, STATE},
};
use crate::{
    Node,
    catalogue::{Field, Inheritance, ViolationKind},
    hadoop::{Cluster, V3_5, decimal, fields, java, texts, typed},
};

/// The queue keys that fall back on a global key of the same name.
pub(super) const WITH_GLOBAL: [&str; 5] = [
    "maximum-am-resource-percent",
    "max-parallel-apps",
    "minimum-user-limit-percent",
    "multi-node-sorting.policy",
    "user-limit-factor",
];

fn ends_in(key: &str, last: &str) -> bool {
    key.rsplit('.').next() == Some(last)
}

fn is_capacity(key: &str) -> bool {
    ends_in(key, CAPACITY) || ends_in(key, MAXIMUM)
}

pub(super) fn meaning(node: &Node) -> Value {
    let top = catalogue().fields_of(node.kind);
    let refused: Vec<_> =
        catalogue().violations(node, V3_5).filter(|found| found.kind == ViolationKind::BadValue).collect();
    let meanings = texts(node).filter_map(|(key, text)| {
        let Some(field) = top.child(key).filter(|_| refused.iter().all(|found| found.path[0] != key)) else {
            return Some((key.to_owned(), text.into()));
        };
        let meaning = canonical(field, key, text);
        // Where a value could come from elsewhere, or a queue's live state is at stake, even the default says something.
        let stands_alone = node.is_queue()
            && field.inheritance == Inheritance::None
            && !(key == STATE || WITH_GLOBAL.contains(&key) || key.contains("template") || key.ends_with("depth"));
        let says_nothing = (stands_alone && fields::is_default(field, &meaning))
            || (node.is_root() && key == CAPACITY && java::float::<f32>(text).is_some());
        (!says_nothing).then(|| (key.to_owned(), meaning.into()))
    });
    Value::Object(meanings.collect())
}

fn canonical(field: Field, key: &str, text: &str) -> String {
    let known = match key {
        STATE => Some(text.to_uppercase()),
        REPEATED => Some(text.to_owned()),
        MAXIMUM if java::float::<f32>(text) == Some(-1.0) => Some("100".to_owned()),
        JSON => mapping::parse_json(text).ok().map(|mut json| {
            json.sort_all_objects();
            json.to_string()
        }),
        MAPPINGS | NAME_MAPPINGS | "workflow-priority-mappings" => {
            let rules = java::list(text).map(|rule| rule.split(':').map(java::trim).collect::<Vec<_>>().join(":"));
            Some(rules.collect::<Vec<_>>().join(","))
        }
        "maximum-allocation" => allocation::named_amounts(text).ok().map(|amounts| format!("{amounts:?}")),
        _ if is_capacity(key) => Some(canonical_capacity(text).unwrap_or_else(|| text.to_owned())),
        _ => None,
    };
    known.unwrap_or_else(|| fields::canonical(field, text))
}

fn canonical_capacity(text: &str) -> Option<String> {
    if let Some(weight) = text.strip_suffix('w') {
        return Some(format!("{}w", java::float::<f32>(weight)?));
    }
    let Some(mut entries) = resources(text) else { return Some(java::float::<f32>(text)?.to_string()) };
    entries.sort();
    Some(format!("{entries:?}"))
}

/// The entries of `[memory=10Gi,vcores=50%]`, with plain amounts in MiB.
fn resources(text: &str) -> Option<Vec<(&str, String)>> {
    let entries = pairs(text.strip_prefix('[')?.strip_suffix(']')?).map(|(name, value)| {
        let (number, unit) =
            value.split_at(value.find(|letter: char| letter == '%' || letter.is_alphabetic()).unwrap_or(value.len()));
        let plain = number.parse().ok().and_then(|number| in_mebibytes(number, unit)).map(|amount| amount.to_string());
        let relative = || Some(format!("{}{unit}", number.parse::<f32>().ok().filter(|_| matches!(unit, "%" | "w"))?));
        (
            if name.trim() == "memory-mb" { "memory" } else { name.trim() },
            plain.or_else(relative).unwrap_or_else(|| value.to_owned()),
        )
    });
    Some(entries.collect())
}

pub(super) fn display(field: Field, key: &str, text: &str) -> Option<String> {
    match key {
        JSON => display_rules(mapping::json_rules(text)),
        MAPPINGS => display_rules(mapping::legacy_rules(MAPPINGS, text)),
        NAME_MAPPINGS => display_rules(mapping::legacy_rules(NAME_MAPPINGS, text)),
        _ if is_capacity(key) => display_capacity(text),
        _ => fields::display(field, text),
    }
}

/// None if there is no rule, or one that is refused.
fn display_rules(rules: impl IntoIterator<Item = Result<MappingRule, BadRule>>) -> Option<String> {
    let words = |MappingRule { field, matcher, action, fallback, .. }| {
        let who = matcher.words().replace('`', "");
        match action {
            Action::Reject => format!("reject {who}"),
            Action::SetDefault(queue) => format!("{queue} is the default for {who}"),
            Action::Place { target, create } => {
                let otherwise = match fallback {
                    Fallback::Reject => ", or else reject",
                    // The older rules have no choice.
                    Fallback::PlaceDefault if field == JSON => ", or else to the default queue",
                    _ => "",
                };
                format!("{who} to {target}{}{otherwise}", if create { "" } else { " if it exists" })
            }
        }
    };
    let rules = rules.into_iter().map(|rule| rule.ok().map(words)).collect::<Option<Vec<_>>>()?;
    (!rules.is_empty()).then(|| rules.join("; "))
}

fn display_capacity(text: &str) -> Option<String> {
    if let Some(weight) = text.strip_suffix('w') {
        return Some(format!("weight {}", decimal(java::float::<f64>(weight)?)));
    }
    let Some(entries) = resources(text) else {
        return java::float::<f64>(text)
            .map(|percent| format!("{}%", decimal(if percent == -1.0 { 100.0 } else { percent })));
    };
    let words = entries.into_iter().map(|(name, value)| match (name, value.parse::<i64>()) {
        ("memory", Ok(mib)) => Cluster::memory_words(mib),
        ("vcores", Ok(cores)) => crate::count(cores, "core"),
        _ => format!("{name} {value}"),
    });
    Some(words.collect::<Vec<_>>().join(", "))
}

pub(super) fn respell(field: Field, key: &str, text: &str) -> Option<String> {
    if is_capacity(key) { respell_capacity(text) } else { respell_other(field, key, text) }
}

fn respell_other(field: Field, key: &str, text: &str) -> Option<String> {
    match typed::memory_and_cores(text) {
        Some((memory, cores)) if ends_in(key, "maximum-allocation") => {
            Some(format!("memory-mb={memory},vcores={cores}"))
        }
        _ => fields::respell(field, text),
    }
}

pub(super) fn respell_capacity(text: &str) -> Option<String> {
    let trimmed = text.trim();
    let weight = trimmed.strip_prefix("weight").or_else(|| trimmed.strip_suffix(['w', 'W'])).map(str::trim);
    let meant = if let Some(percent) = typed::percent(text) {
        percent.to_string()
    } else if let Some(weight) = weight.filter(|weight| weight.parse::<f32>().is_ok()) {
        format!("{weight}w")
    } else if let Some((memory, cores)) = typed::memory_and_cores(text) {
        format!("[memory={memory},vcores={cores}]")
    } else {
        let entries = pairs(trimmed.strip_prefix('[')?.strip_suffix(']')?).map(|(name, value)| {
            let (name, value) = (name.trim(), value.trim());
            let unit = value.trim_start_matches(|letter: char| letter.is_ascii_digit());
            let mib = typed::mebibytes(value).filter(|_| in_mebibytes(0, unit).is_none());
            let name = if name.eq_ignore_ascii_case("memory") || name.eq_ignore_ascii_case("vcores") {
                name.to_lowercase()
            } else {
                name.to_owned()
            };
            format!("{name}={}", mib.map_or_else(|| value.to_owned(), |mib| mib.to_string()))
        });
        format!("[{}]", entries.collect::<Vec<_>>().join(","))
    };
    // A space after a comma is fine as it is.
    (meant != text.replace(", ", ",")).then_some(meant)
}
