//! What the Fair Scheduler refuses, and the much longer list of what it loads without a word.

mod placement;
mod queues;
pub(super) mod transition;
pub(super) mod values;

use super::{digest::digest, read, tree::ACLS};
use crate::{
    Diagnostic, Model, Rule,
    hadoop::{Cluster, acl, fields},
    text::xml,
};

pub(super) fn all() -> Vec<&'static Rule> {
    let shared: &[&Rule] = &[
        &xml::SYNTAX,
        &read::WRONG_ROOT,
        &read::BESIDE_ROOT,
        &read::EMPTY_POLICY,
        &read::DUPLICATE_QUEUE,
        &read::STRAY_ELEMENT,
        &fields::BAD_NUMBER,
        &fields::BAD_VALUE,
        &fields::UNKNOWN_KEY,
        &fields::DUPLICATE_KEY,
        &fields::UNKNOWN_CLASS,
        &acl::SPACING,
        &acl::OPEN_ABOVE,
    ];
    [shared, values::RULES, queues::RULES, placement::RULES, transition::RULES].concat()
}

pub(super) fn check(model: &Model, cluster: &Cluster) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    if model.nodes().is_empty() {
        return problems;
    }
    values::check(model, cluster, &mut problems);
    queues::check(model, cluster, &mut problems);
    placement::check(model, &mut problems);
    acl::check_open_ancestors(model, ACLS, |node| digest(node).openness, &mut problems);
    problems
}
