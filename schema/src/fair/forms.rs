//! The Fair Scheduler in the editor's forms.

use serde_json::{Value, json};

use super::{
    Fair,
    resources::Resource,
    tree::{MAX, WEIGHT},
    words::{holds_resources, plain_resources},
};
use crate::{
    Edit, Environment, Model, Node,
    form::{Bequest, Division, Forms, ONE, Part, Unit, declared_above, scaled, unscaled},
    hadoop::{
        MEMORY, VCORES, java,
        packed::{self, Pairs, exact_words, spelt},
        text,
    },
    resources,
};

const NAMED: Pairs = Pairs { memory_name: "memory-mb", separator: ", ", mebibytes: |_, amount| amount.parse().ok() };
const CHILD_MAX: &str = "maxChildResources";

impl Forms for Fair {
    fn divisions(&self, model: &Model, _: &Environment, parent: &Node) -> Vec<Division> {
        if !parent.is_queue() || parent.children.is_empty() {
            return Vec::new();
        }
        let part = |child| Part::new(child, text(child, WEIGHT).and_then(java::float).map_or(ONE, scaled));
        let parts = model.children(parent).map(part).collect();
        vec![Division {
            title: "Weight".into(),
            field: WEIGHT.into(),
            unit: Unit::Weight,
            whole: None,
            for_everyone: false,
            parts,
        }]
    }

    fn assign(&self, _: &Division, child: &Node, amount: i64) -> Edit {
        Edit::set(child, WEIGHT, unscaled(amount))
    }

    fn typed_amount(&self, resource: &str, typed: &str) -> Option<i64> {
        packed::typed_amount(resource, typed)
    }

    fn unpack(&self, _: &Node, key: &str, text: Option<&str>) -> Option<Value> {
        let text = holds_resources(key).then_some(text.unwrap_or_default())?;
        if text.is_empty() || text.contains('=') {
            return NAMED.unpack(text, 0..text.len());
        }
        let percent = |fraction: f64| unscaled(scaled(fraction * 100.0)) + "%";
        let [memory, cores] = match plain_resources(key, text)? {
            Resource::Absolute(amounts) => [exact_words(amounts[MEMORY]), amounts[VCORES].to_string()],
            Resource::Relative(fractions) => [percent(fractions[MEMORY]), percent(fractions[VCORES])],
        };
        Some(json!({resources::MEMORY: memory, resources::VCORE: cores}))
    }

    fn pack(&self, _key: &str, old: &str, parts: &Value) -> Option<String> {
        if old.contains('=') {
            return NAMED.pack(old, 0..old.len(), parts);
        }
        in_older_form(old, parts).or_else(|| NAMED.pack("", 0..0, parts))
    }

    fn template(&self, model: &Model, path: &str, _is_parent: bool) -> Vec<Bequest> {
        let parent = declared_above(model, path).filter(|(_, levels)| *levels == 1);
        Vec::from_iter(parent.and_then(|(parent, _)| {
            let value = parent.field(CHILD_MAX)?.clone();
            Some(Bequest {
                path: vec![MAX.to_owned()],
                value,
                holder: parent.path.to_string(),
                holder_field: CHILD_MAX.to_owned(),
            })
        }))
    }
}

/// `1024 mb, 2 vcores` or `50% memory, 25% cpu`, which can hold only these two resources, and both.
fn in_older_form(old: &str, parts: &Value) -> Option<String> {
    let amount = |resource| Some(spelt(resource, parts.get(resource)?.as_str()?));
    let (memory, cores) = (amount(resources::MEMORY)?, amount(resources::VCORE)?);
    let are =
        |test: fn(&str) -> bool| parts.as_object().is_some_and(|all| all.len() == 2) && test(&memory) && test(&cores);
    if are(|amount| {
        amount.strip_suffix('%').is_some_and(|number| number.parse::<f64>().is_ok_and(|number| number >= 0.0))
    }) {
        return Some(if memory == cores { memory } else { format!("{memory} memory, {cores} cpu") });
    }
    if !are(|amount| amount.parse::<i32>().is_ok_and(|amount| amount >= 0)) {
        return None;
    }
    let model = if old.contains('%') || old.split(',').count() != 2 { "0 mb, 0 vcores" } else { old };
    let renumbered = model.split(',').map(|piece| {
        let number = piece.trim_start().split(|letter: char| !letter.is_ascii_digit() && letter != '.').next();
        piece.replacen(
            number.unwrap_or_default(),
            if piece.to_lowercase().contains("mb") { &memory } else { &cores },
            1,
        )
    });
    Some(renumbered.collect::<Vec<_>>().join(","))
}
