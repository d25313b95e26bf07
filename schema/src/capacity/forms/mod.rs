//! The Capacity Scheduler in the editor's forms.

mod division;
mod json_rules;
mod modes;
mod packed;

pub(super) use modes::as_weights;
use serde_json::{Map, Value};

use super::{Capacity, template, tree::MANAGED, with_tree};
use crate::{
    Edit, Environment, Model, Node,
    form::{Bequest, Division, Forms, Mode, Refusal, Switch, Unit, unscaled},
    hadoop::{self, java, packed::unit_of, text, texts},
};

impl Forms for Capacity {
    fn divisions(&self, model: &Model, environment: &Environment, parent: &Node) -> Vec<Division> {
        if !parent.is_queue() || parent.children.is_empty() {
            return Vec::new();
        }
        with_tree(model, environment, |tree| division::divisions(tree, tree.queue(parent)))
    }

    fn assign(&self, division: &Division, child: &Node, amount: i64) -> Edit {
        let key = &division.field;
        let written = match &division.unit {
            Unit::Percent => unscaled(amount),
            Unit::Weight => unscaled(amount) + "w",
            Unit::Amount(resource) => {
                let old = text(child, key).and_then(|old| Some((old, packed::unpack(child, key, Some(old))?)));
                let (old, mut parts) = old.unwrap_or_else(|| ("", Map::new().into()));
                parts[resource] = (amount / unit_of(resource)).to_string().into();
                packed::pack(key, old, &parts).unwrap_or_default()
            }
        };
        Edit::set(child, key, written)
    }

    fn typed_amount(&self, resource: &str, typed: &str) -> Option<i64> {
        hadoop::packed::typed_amount(resource, typed)
    }

    fn modes(&self) -> &'static [Mode] {
        &[Mode::Percent, Mode::Weight, Mode::Absolute]
    }

    fn switch_mode(&self, model: &Model, environment: &Environment, switch: &Switch) -> Result<Vec<Edit>, Refusal> {
        with_tree(model, environment, |tree| Some(modes::switch(tree, tree.find(&switch.parent)?, switch)))
            .unwrap_or_else(|| Err(Refusal::Unavailable(format!("There is no queue `{}`.", switch.parent))))
    }

    fn unpack(&self, node: &Node, key: &str, text: Option<&str>) -> Option<Value> {
        packed::unpack(node, key, text)
    }

    fn pack(&self, key: &str, old: &str, parts: &Value) -> Option<String> {
        packed::pack(key, old, parts)
    }

    fn template(&self, model: &Model, path: &str, is_parent: bool) -> Vec<Bequest> {
        let (Some((parent, _)), Some(settings)) = (path.rsplit_once('.'), model.nodes().first()) else {
            return Vec::new();
        };
        let of_parent = |key: &str| match model.find(parent) {
            Some(parent) => text(parent, key),
            None => text(settings, &format!("{parent}.{key}")),
        };
        let is_managed = of_parent(MANAGED).and_then(java::boolean) == Some(true);
        let deepest = template::deepest(|key| of_parent(key).or_else(|| text(settings, key)));
        let sources = template::sources(parent, path, !is_parent, is_managed, deepest).into_iter().map(|source| {
            let prefix = source.prefix();
            // The settings hold the keys of queues that are not in the file.
            match model.find(source.holder.trim_end_matches(".*")) {
                Some(holder) => (holder, prefix[holder.path.len() + 1..].to_owned()),
                None => (settings, prefix),
            }
        });
        let mut found: Vec<Bequest> = Vec::new();
        for (holder, prefix) in sources {
            for (holder_field, value) in texts(holder) {
                let key =
                    holder_field.strip_prefix(&prefix).filter(|key| found.iter().all(|known| known.path[0] != *key));
                found.extend(key.map(|key| Bequest {
                    path: vec![key.to_owned()],
                    value: value.into(),
                    holder: holder.path.to_string(),
                    holder_field: holder_field.to_owned(),
                }));
            }
        }
        found
    }
}
