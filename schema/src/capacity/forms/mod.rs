//! The Capacity Scheduler in the editor's forms.

mod division;
mod json_rules;
mod modes;
mod packed;

pub(super) use modes::as_weights;
use serde_json::{Map, Value};

use super::{
    Capacity,
    follow::unlisted_keys,
    tree::{MANAGED, TEMPLATE},
    with_tree,
};
use crate::{
    Edit, Environment, Model, Node,
    form::{Bequest, Division, Forms, Mode, Refusal, Switch, Unit, declared_above, unscaled},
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

    /// Mirrors `AutoCreatedQueueTemplate`: the queue's own keys win, then a template for its kind, then the nearer one.
    fn template(&self, model: &Model, path: &str, is_parent: bool) -> Vec<Bequest> {
        let Some((parent, levels)) = declared_above(model, path) else { return Vec::new() };
        let mut sources = Vec::new();
        if text(parent, MANAGED).and_then(java::boolean) == Some(true) {
            sources.push((parent, TEMPLATE.to_owned()));
        } else {
            for kind in [if is_parent { "parent-template" } else { "leaf-template" }, "template"] {
                let holders = std::iter::once(parent).chain(model.ancestors(parent)).filter(|holder| holder.is_queue());
                let prefix = |stars: usize| format!("{}auto-queue-creation-v2.{kind}.", "*.".repeat(stars));
                sources.extend(holders.zip(levels - 1..).map(|(holder, stars)| (holder, prefix(stars))));
            }
            if unlisted_keys(model, path).next().is_some() {
                sources.insert(0, (&model[0], format!("{path}.")));
            }
        }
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
