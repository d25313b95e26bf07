//! Templates for created queues, which the scheduler compares with nothing (`pkg/scheduler/objects/queue.go`).

use super::{amount_of, digest::digest, fix_amount};
use crate::{
    Diagnostic, Edit, Model, Node, Rule, Version,
    yunikorn::fields::{Fields, amount, amounts, is_parent},
};

const TEMPLATE_ON_LEAF: Rule =
    Rule::warning("template-on-leaf", "No queue is ever created below a leaf, so its template is not read.");
const TEMPLATE_NOT_KEPT: Rule = Rule::warning(
    "template-not-kept",
    "A parent without a template takes that of its own parent, but only until the next reload. Queues that are \
     created below it afterwards get no template.",
);
const TEMPLATE_OVER_MAX: Rule =
    Rule::warning("template-over-max", "A template guarantees more than its own maximum lets a queue use.");

pub(super) const RULES: &[&Rule] = &[&TEMPLATE_ON_LEAF, &TEMPLATE_NOT_KEPT, &TEMPLATE_OVER_MAX];

const FIELD: &str = "childtemplate";

pub(super) fn check(model: &Model, _: Version, found: &mut Vec<Diagnostic>) {
    let could_matter = |queue: &&Node| digest(queue).has_template || digest(queue).parent_flag.is_some();
    for queue in model.queues().filter(could_matter) {
        match (digest(queue).has_template, is_parent(queue)) {
            (true, true) => found.extend(over_max(queue)),
            (true, false) => found.push(
                TEMPLATE_ON_LEAF
                    .on(queue, format!("{} is a leaf, so its template is never used.", queue.name))
                    .field(FIELD)
                    .fix("Make it a parent", [Edit::set(queue, "parent", true)])
                    .fix("Remove the template", [Edit::unset(queue, FIELD)]),
            ),
            // A parent without children is there for created queues.
            (false, true) if queue.children.is_empty() => found.extend(not_kept(model, queue)),
            _ => {}
        }
    }
}

fn not_kept(model: &Model, queue: &Node) -> Option<Diagnostic> {
    let ancestor = model.ancestors(queue).find(|ancestor| digest(ancestor).has_template)?;
    let message = format!("{} has the template of {} only until the next reload.", queue.name, ancestor.name);
    let copy = Edit::set(queue, FIELD, ancestor.at(FIELD).clone());
    Some(
        TEMPLATE_NOT_KEPT
            .on(queue, message)
            .field(FIELD)
            .fix(format!("Copy the template of {}", ancestor.name), [copy]),
    )
}

fn over_max(queue: &Node) -> impl Iterator<Item = Diagnostic> {
    let resources = queue.at(FIELD).at("resources");
    amounts(resources.at("guaranteed")).filter_map(move |(resource, guaranteed)| {
        let max = amount(resources.at("max"), resource).filter(|&max| guaranteed > max)?;
        let [has, allowed] = [guaranteed, max].map(|amount| amount_of(resource, amount));
        let problem = TEMPLATE_OVER_MAX.on(queue, format!("The template guarantees {has}, but its max is {allowed}."));
        let map = "childtemplate.resources.guaranteed";
        Some(fix_amount(problem.field(format!("{map}.{resource}")), "Lower the guarantee", queue, map, resource, max))
    })
}
