//! What YuniKorn refuses, and what it takes but should not.
//!
//! The checks run on each keystroke, so they build messages and field names only once they have found a problem.

mod acl;
mod applications;
mod digest;
pub(super) mod fields;
pub(super) mod filter;
mod inherited_limits;
mod limits;
mod placement;
mod placement_target;
mod properties;
mod quantities;
mod resources;
mod template;
pub(super) mod text;
mod transition;
mod tree;

pub(super) use transition::check as check_transition;

use super::quantity;
use crate::{
    Diagnostic, Edit, Model, Node, Rule, Version,
    resources::{MEMORY, VCORE},
    words::count,
};

type Check = fn(&Model, Version, &mut Vec<Diagnostic>);

const FAMILIES: &[(&[&Rule], Check)] = &[
    (fields::RULES, fields::check),
    (tree::RULES, tree::check),
    (quantities::RULES, quantities::check),
    (resources::RULES, resources::check),
    (applications::RULES, applications::check),
    (limits::RULES, limits::check),
    (inherited_limits::RULES, inherited_limits::check),
    (acl::RULES, acl::check),
    (properties::RULES, properties::check),
    (template::RULES, template::check),
    (placement::RULES, placement::check),
    (filter::RULES, filter::check),
];

pub(super) fn all() -> Vec<&'static Rule> {
    let families = FAMILIES.iter().map(|(rules, _)| *rules);
    [text::RULES].into_iter().chain(families).chain([transition::RULES]).flatten().copied().collect()
}

pub(super) fn check(model: &Model, version: Version) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for (_, check) in FAMILIES {
        check(model, version, &mut found);
    }
    found
}

fn applications(number: u64) -> String {
    count(number, "application")
}

/// "450 GiB of memory", "12 cores", "4 nvidia.com/gpu".
fn amount_of(resource: &str, amount: i64) -> String {
    let number = quantity::in_words(resource, amount);
    match resource {
        VCORE => number,
        MEMORY => format!("{number} of memory"),
        _ => format!("{number} {resource}"),
    }
}

/// Offers to set one resource in the map at `field`. The title ends in "to" and the amount.
fn fix_amount(problem: Diagnostic, title: &str, node: &Node, field: &str, resource: &str, amount: i64) -> Diagnostic {
    let edit = Edit::set(node, format!("{field}.{resource}"), quantity::spell(resource, amount));
    problem.fix(format!("{title} to {}", quantity::in_words(resource, amount)), [edit])
}
