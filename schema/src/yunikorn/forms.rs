//! YuniKorn in the editor's forms.

use serde_json::Value;

use super::{
    Yunikorn,
    fields::{Fields, amount, amounts, has_template},
    quantity,
};
use crate::{
    Edit, Environment, Model, Node,
    form::{Bequest, Division, Forms, Part, Unit, declared_above},
    resources::{MEMORY, VCORE},
};

impl Forms for Yunikorn {
    fn divisions(&self, model: &Model, environment: &Environment, parent: &Node) -> Vec<Division> {
        if !parent.is_queue() || parent.children.is_empty() {
            return Vec::new();
        }
        let mut resources = vec![MEMORY, VCORE];
        for (resource, _) in model.children(parent).chain([parent]).flat_map(|queue| amounts(guaranteed(queue))) {
            if !resources.contains(&resource) {
                resources.push(resource);
            }
        }
        resources.into_iter().map(|resource| division(model, environment, parent, resource)).collect()
    }

    fn assign(&self, division: &Division, child: &Node, amount: i64) -> Edit {
        match &division.unit {
            Unit::Amount(resource) if amount > 0 => {
                Edit::set(child, &division.field, quantity::spell(resource, amount))
            }
            _ => Edit::unset(child, &division.field),
        }
    }

    fn typed_amount(&self, resource: &str, typed: &str) -> Option<i64> {
        quantity::parse(resource, typed).ok().or_else(|| quantity::parse_typed(resource, typed))
    }

    fn template(&self, model: &Model, path: &str, is_parent: bool) -> Vec<Bequest> {
        let holder = declared_above(model, path).and_then(|(parent, _)| template_holder(model, parent));
        let Some(holder) = holder.filter(|_| !is_parent) else { return Vec::new() };
        let mut found = Vec::new();
        let mut pending = vec![(Vec::new(), holder.at("childtemplate"))];
        while let Some((path, value)) = pending.pop() {
            if let Value::Object(members) = value {
                pending.extend(
                    members.iter().rev().map(|(key, member)| ([&path[..], std::slice::from_ref(key)].concat(), member)),
                );
            } else {
                let holder_field = format!("childtemplate.{}", path.join("."));
                found.push(Bequest { path, value: value.clone(), holder: holder.path.to_string(), holder_field });
            }
        }
        found
    }
}

/// A parent without a template has its own parent's (`addChildQueue` in `pkg/scheduler/objects/queue.go`).
pub(super) fn template_holder<'a>(model: &'a Model, parent: &'a Node) -> Option<&'a Node> {
    std::iter::once(parent).chain(model.ancestors(parent)).find(|queue| has_template(queue))
}

fn guaranteed(queue: &Node) -> &Value {
    queue.at("resources").at("guaranteed")
}

fn division(model: &Model, environment: &Environment, parent: &Node, resource: &str) -> Division {
    let has_own = |queue: &Node| amounts(guaranteed(queue)).any(|(_, amount)| amount > 0);
    let own = |queue: &Node| amount(guaranteed(queue), resource);
    let max = |queue: &Node| amount(queue.at("resources").at("max"), resource);
    // As validation counts: a queue without a guarantee stands for its children's.
    let counted = |queue: &Node, below: i64| if has_own(queue) { own(queue).unwrap_or(0) } else { below };
    let line: Vec<&Node> =
        std::iter::once(parent).chain(model.ancestors(parent)).filter(|node| node.is_queue()).collect();
    let top = line.iter().position(|queue| has_own(queue)).unwrap_or(line.len() - 1);
    let mut below = vec![0_i64; model.nodes().len()];
    for queue in model.nodes()[model.subtree(line[top])].iter().rev() {
        let above = queue.parent.unwrap_or_default();
        below[above] = below[above].saturating_add(counted(queue, below[queue.id]));
    }

    // What the children take counts in each ancestor up to the first with a guarantee of its own.
    let sum = below[parent.id];
    let bounds = line.iter().enumerate().flat_map(|(level, queue)| {
        let size =
            environment.size.as_ref().and_then(|size| size.get(resource)).filter(|_| queue.is_root() && level <= top);
        let elsewhere = below[line[level.min(top)].id] - sum;
        let bounds = [own(queue).filter(|_| level <= top), max(queue), size.map(|size| below[queue.id].max(*size))];
        bounds.into_iter().flatten().map(move |bound| (bound - elsewhere).max(0))
    });
    let part = |child: &Node| Part {
        least: below[child.id],
        most: max(child).unwrap_or(i64::MAX),
        ..Part::new(child, counted(child, below[child.id]))
    };
    Division {
        title: Division::title_of(resource).to_owned(),
        field: format!("resources.guaranteed.{resource}"),
        unit: Unit::Amount(resource.to_owned()),
        whole: bounds.min(),
        for_everyone: sum > 0 && [MEMORY, VCORE].contains(&resource),
        parts: model.children(parent).map(part).collect(),
    }
}
