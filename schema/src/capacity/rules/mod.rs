//! What the Capacity Scheduler refuses, and what it takes but should not be given.

pub(super) mod allocation;
mod create_flags;
mod creation;
mod keys;
mod labels;
mod limits;
mod mappings;
mod room;
mod siblings;
mod sizes;
pub(super) mod transition;

use super::{
    digest::digest,
    read,
    tree::{ACLS, Tree},
};
use crate::{
    Diagnostic, Rule,
    hadoop::{acl, fields},
    text::xml,
};

pub(super) fn all() -> Vec<&'static Rule> {
    let shared: &[&Rule] = &[
        &xml::SYNTAX,
        &read::INCLUDE,
        &fields::BAD_NUMBER,
        &fields::BAD_VALUE,
        &fields::UNKNOWN_KEY,
        &fields::DUPLICATE_KEY,
        &fields::UNKNOWN_CLASS,
        &acl::SPACING,
        &acl::OPEN_ABOVE,
    ];
    let own = [
        keys::RULES,
        sizes::RULES,
        siblings::RULES,
        labels::RULES,
        allocation::RULES,
        limits::RULES,
        creation::RULES,
        mappings::RULES,
        create_flags::RULES,
        room::RULES,
        transition::RULES,
    ];
    [shared, &own.concat()].concat()
}

pub(super) fn check(tree: &Tree) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    keys::check(tree, &mut problems);
    sizes::check(tree, &mut problems);
    siblings::check(tree, &mut problems);
    // What queues get is only worth a word once their capacities are in order.
    if !problems.iter().any(Diagnostic::blocks) && tree.queues.iter().all(|queue| sizes::is_known(tree, queue)) {
        room::check(tree, &mut problems);
    }
    labels::check(tree, &mut problems);
    allocation::check(tree, &mut problems);
    limits::check(tree, &mut problems);
    creation::check(tree, &mut problems);
    mappings::check(tree, &mut problems);
    create_flags::check(tree, &mut problems);
    acl::check_open_ancestors(tree.model, ACLS, |node| digest(node).openness, &mut problems);
    problems
}
