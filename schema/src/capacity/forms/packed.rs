//! The keys whose text packs several values, as the parts that their `contentSchema` describes.

use std::ops::Range;

use serde_json::{Map, Value};

use super::json_rules;
use crate::{
    Node,
    capacity::{
        amount::in_mebibytes,
        mapping::{JSON, MAPPINGS, NAME_MAPPINGS},
        rules::allocation::named_amounts,
        tree::{CAPACITY, MAXIMUM},
    },
    form::relist::Listing,
    hadoop::{self, packed::Pairs},
    value,
};

const CAPACITIES: Pairs = Pairs {
    memory_name: "memory",
    separator: ",",
    mebibytes: |_, amount| {
        let (number, unit) = amount.split_at(amount.find(char::is_alphabetic).unwrap_or(amount.len()));
        in_mebibytes(number.parse().ok()?, unit)
    },
};
const ALLOCATION: Pairs = Pairs {
    memory_name: "memory-mb",
    separator: ",",
    mebibytes: |name, amount| named_amounts(&format!("{name}={amount}")).ok()?.into_values().next(),
};
const MATCHERS: [(&str, &str); 2] = [("u", "user"), ("g", "group")];

enum Format {
    /// `[memory=10240,vcores=50%]`.
    Capacity,
    /// `memory-mb=8192,vcores=4`.
    Allocation,
    /// A list of items with these parts between colons.
    Colons(&'static [&'static str]),
    /// `[user=a,b group=g max_priority=5]`, any number of times.
    Priorities,
    Json,
}

fn format_of(key: &str) -> Option<Format> {
    Some(match (key, key.rsplit('.').next()?) {
        (MAPPINGS, _) => Format::Colons(&["type", "matches", "queue"]),
        (NAME_MAPPINGS, _) => Format::Colons(&["name", "queue"]),
        ("workflow-priority-mappings", _) => Format::Colons(&["workflow", "queue", "priority"]),
        (JSON, _) => Format::Json,
        (_, CAPACITY | MAXIMUM) => Format::Capacity,
        (_, "maximum-allocation") => Format::Allocation,
        (_, "acl_application_max_priority") => Format::Priorities,
        _ => return None,
    })
}

pub(super) fn unpack(node: &Node, key: &str, text: Option<&str>) -> Option<Value> {
    let written = text.unwrap_or_default();
    match format_of(key)? {
        // A maximum is best given in the form of its capacity.
        Format::Capacity if text.is_none() => {
            let capacity = hadoop::text(node, &format!("{}{CAPACITY}", key.strip_suffix(MAXIMUM)?))?;
            in_brackets(capacity).map(|_| Map::new().into())
        }
        Format::Capacity => CAPACITIES.unpack(written, in_brackets(written)?),
        Format::Allocation => ALLOCATION.unpack(written, 0..written.len()),
        Format::Colons(names) => Some(colon_list(written, names)?.items.into()),
        Format::Priorities => Some(priority_list(written)?.items.into()),
        Format::Json => json_rules::unpack(written),
    }
}

pub(super) fn pack(key: &str, old: &str, parts: &Value) -> Option<String> {
    match format_of(key)? {
        Format::Capacity if old.is_empty() => CAPACITIES.pack("[]", 1..1, parts),
        Format::Capacity => CAPACITIES.pack(old, in_brackets(old)?, parts),
        Format::Allocation => ALLOCATION.pack(old, 0..old.len(), parts),
        Format::Colons(names) => Some(colon_list(old, names)?.rewrite(parts.as_array()?, ",", |item, _| {
            let part = |name: &&str| match (*name, item[*name].as_str().unwrap_or_default()) {
                ("type", word) => MATCHERS.iter().find(|(_, known)| *known == word).unwrap_or(&MATCHERS[0]).0,
                (_, text) => text,
            };
            names.iter().map(part).collect::<Vec<_>>().join(":")
        })),
        Format::Priorities => Some(priority_list(old)?.rewrite(parts.as_array()?, " ", |item, _| {
            let pairs =
                item.as_object().into_iter().flatten().map(|(name, part)| format!("{name}={}", value::to_text(part)));
            format!("[{}]", pairs.collect::<Vec<_>>().join(" "))
        })),
        Format::Json => json_rules::pack(old, parts.as_array()?),
    }
}

fn in_brackets(text: &str) -> Option<Range<usize>> {
    text.trim().strip_prefix('[')?.strip_suffix(']')?;
    Some(text.find('[')? + 1..text.rfind(']')?)
}

fn colon_list<'a>(text: &'a str, names: &[&str]) -> Option<Listing<'a, Value>> {
    let read = |item: &str| {
        let parts: Vec<_> = item.split(':').map(str::trim).collect();
        let given = names.iter().zip(&parts).filter(|(_, part)| !part.is_empty());
        let member = |(name, part): (&&str, &&str)| match *name {
            "type" => {
                MATCHERS.iter().find(|(letter, _)| letter == part).map(|(_, word)| ((*name).to_owned(), (*word).into()))
            }
            _ => Some(((*name).to_owned(), Value::from(*part))),
        };
        given.map(member).collect::<Option<Map<_, _>>>().filter(|_| parts.len() == names.len()).map(Value::from)
    };
    Listing::read(text, 0..text.len(), |letter| matches!(letter, ',' | '\n'), read)
}

fn priority_list(text: &str) -> Option<Listing<'_, Value>> {
    // `*`, the default, restricts nobody.
    let text = if text.trim() == "*" { "" } else { text };
    let mut inside = false;
    let is_between = |letter: char| {
        inside = (inside || letter == '[') && letter != ']';
        !inside && (letter.is_whitespace() || letter == ',')
    };
    let read = |item: &str| {
        let inner = Some(&item[in_brackets(item)?]).filter(|inner| !inner.contains(['[', ']']))?;
        let pairs = inner
            .split_whitespace()
            .map(|pair| pair.split_once('=').map(|(name, part)| (name.to_owned(), part.into())));
        pairs.collect::<Option<Map<_, _>>>().map(Value::from)
    };
    Listing::read(text, 0..text.len(), is_between, read)
}
