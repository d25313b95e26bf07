//! Each resource map by itself: its numbers and its names (`pkg/common/resources/quantity.go`).

use serde_json::Value;

use super::digest::digest;
use crate::{
    Diagnostic, Edit, Model, Node, NodeKind, Rule, Version,
    catalogue::closest,
    resources::{MEMORY, VCORE},
    words::count,
    yunikorn::{
        CATALOGUE, V1_6,
        fields::{Fields, is_named_root, is_parent, texts},
        quantity::{self, QuantityError},
        spelling::respell_quantity,
    },
};

const INVALID_QUANTITY: Rule = Rule::error(
    "invalid-quantity",
    "An amount is a whole number with an optional suffix (`k M G T P E`, `Ki Mi Gi Ti Pi Ei`, and `m` for `vcore` \
     only) that fits into 63 bits. In a parent's template a bad one passes validation, but the reload is refused.",
);
const TEMPLATE_QUANTITY_SKIPPED: Rule = Rule::danger(
    "template-quantity-skipped",
    "Version 1.5 takes a bad amount in a parent's template, and then skips that queue's own resources and properties.",
);
const ZERO_MAX: Rule = Rule::danger(
    "zero-max",
    "A `max` of nothing but zeros is dropped, which leaves the queue unlimited. A zero forbids a resource only beside \
     an amount above zero.",
);
const RESOURCE_MISNAMED: Rule = Rule::danger(
    "resource-misnamed",
    "A cap names `cpu`, or misspells `vcore` or `memory`. No pod asks for that resource, so nothing is capped.",
);
const RESOURCE_UNKNOWN: Rule = Rule::warning(
    "resource-unknown",
    "A resource is none of Kubernetes' own and has no vendor prefix, as in `nvidia.com/gpu`, so no pod asks for it.",
);
const MEMORY_WITHOUT_UNIT: Rule =
    Rule::warning("memory-without-unit", "Memory without a suffix is in bytes, and the amount is below 1 MB.");

pub(super) const RULES: &[&Rule] = &[
    &INVALID_QUANTITY,
    &TEMPLATE_QUANTITY_SKIPPED,
    &ZERO_MAX,
    &RESOURCE_MISNAMED,
    &RESOURCE_UNKNOWN,
    &MEMORY_WITHOUT_UNIT,
];

const LEAST_LIKELY_BYTES: i64 = 1_000_000;

#[derive(Clone, Copy)]
enum Place {
    Queue(&'static str),
    Template(&'static str),
    Limit(usize),
}

struct Amounts<'a> {
    node: &'a Node,
    map: &'a Value,
    place: Place,
}

pub(super) fn check(model: &Model, version: Version, found: &mut Vec<Diagnostic>) {
    for node in model.nodes() {
        let digest = digest(node);
        if digest.has_plain_amounts && !digest.has_template && !digest.has_limits {
            continue;
        }
        let mut check = |map, place| Amounts { node, map, place }.check(version, found);
        let (own, template) = (node.at("resources"), node.at("childtemplate").at("resources"));
        for key in ["guaranteed", "max"] {
            if node.depth > 1 {
                check(own.at(key), Place::Queue(key));
            }
            if digest.has_template && is_parent(node) {
                check(template.at(key), Place::Template(key));
            }
        }
        for (index, limit) in node.list("limits").iter().enumerate() {
            check(limit.at("maxresources"), Place::Limit(index));
        }
    }
}

/// Whether none of the rules here is about such an amount.
pub(super) fn is_plain(resource: &str, amount: i64) -> bool {
    is_requested(resource) && amount >= if resource == MEMORY { LEAST_LIKELY_BYTES } else { 1 }
}

impl Amounts<'_> {
    fn field(&self) -> String {
        match self.place {
            Place::Queue(key) => format!("resources.{key}"),
            Place::Template(key) => format!("childtemplate.resources.{key}"),
            Place::Limit(index) => format!("limits.{index}.maxresources"),
        }
    }

    fn member(&self, resource: &str) -> String {
        format!("{}.{resource}", self.field())
    }

    fn check(&self, version: Version, found: &mut Vec<Diagnostic>) {
        let mut only_zeros = None;
        for (resource, text) in texts(self.map) {
            let parsed = quantity::parse(resource, text);
            only_zeros = Some(only_zeros != Some(false) && parsed == Ok(0));
            match parsed {
                Err(error) => found.push(self.invalid(resource, text, error, version)),
                Ok(bytes @ 1..LEAST_LIKELY_BYTES)
                    if resource == MEMORY && text.bytes().all(|byte| byte.is_ascii_digit()) =>
                {
                    let problem = MEMORY_WITHOUT_UNIT
                        .on(self.node, format!("`{text}` is {}. Give it a unit.", count(bytes, "byte")));
                    found.push(["Mi", "Gi"].iter().fold(problem.field(self.member(resource)), |problem, unit| {
                        let meant = format!("{bytes}{unit}");
                        problem.fix(format!("Write {meant}"), [Edit::set(self.node, self.member(resource), meant)])
                    }));
                }
                Ok(_) if !is_requested(resource) => found.push(self.misnamed(resource, text)),
                Ok(_) => {}
            }
        }
        let is_max = matches!(self.place, Place::Template("max"))
            || (matches!(self.place, Place::Queue("max")) && !is_named_root(self.node));
        if is_max && only_zeros == Some(true) {
            let message = "A max of nothing but zeros is dropped, so it caps nothing. \
                           To forbid these resources, add another with an amount above zero.";
            let problem = ZERO_MAX.on(self.node, message).field(self.field());
            found.push(match self.map.at("pods") {
                Value::Null => {
                    problem.fix("Add a loose cap on pods", [Edit::set(self.node, self.member("pods"), "100000")])
                }
                _ => problem,
            });
        }
    }

    fn invalid(&self, resource: &str, text: &str, error: QuantityError, version: Version) -> Diagnostic {
        let field = self.member(resource);
        let given = if text.is_empty() { "empty".to_owned() } else { format!("`{text}`") };
        let definition = CATALOGUE.fields_of(NodeKind::Queue).descend(&["resources", "max", resource]);
        let message = match (error, definition.and_then(|field| field.expects.clone())) {
            (QuantityError::Malformed, Some(expected)) => format!("`{field}` is {given}. It must be {expected}."),
            _ => format!("`{field}` is {given}, and {error}."),
        };
        let skipped = version < V1_6 && matches!(self.place, Place::Template(_));
        let problem = if skipped { &TEMPLATE_QUANTITY_SKIPPED } else { &INVALID_QUANTITY }.on(self.node, message);
        let problem = problem.field(&field);
        match respell_quantity(resource, text) {
            Some(meant) => problem.fix(format!("Write {meant}"), [Edit::set(self.node, field, meant)]),
            None if resource == "cpu" => self.rename(problem, resource, VCORE, text),
            None if text.is_empty() => problem.fix("Remove it", [Edit::unset(self.node, field)]),
            None => problem,
        }
    }

    fn misnamed(&self, resource: &str, text: &str) -> Diagnostic {
        let meant = match resource.to_lowercase().as_str() {
            "cpu" | "cpus" | "cores" => Some(VCORE),
            "mem" => Some(MEMORY),
            "gpu" | "gpus" => Some("nvidia.com/gpu"),
            other => closest(other, [MEMORY, VCORE, "pods", "ephemeral-storage"]),
        };
        let is_cap = !matches!(self.place, Place::Queue("guaranteed") | Place::Template("guaranteed"));
        let leaves_uncapped = is_cap && matches!(meant, Some(name @ (MEMORY | VCORE)) if self.map.at(name).is_null());
        let rule = if leaves_uncapped { &RESOURCE_MISNAMED } else { &RESOURCE_UNKNOWN };
        let hint = meant.map(|meant| format!(" Did you mean `{meant}`?")).unwrap_or_default();
        let problem = rule.on(self.node, format!("No pod asks for `{resource}`, so this amount has no effect.{hint}"));
        let problem = problem.field(self.member(resource));
        match meant {
            Some(meant) => self.rename(problem, resource, meant, text),
            None => problem,
        }
    }

    fn rename(&self, problem: Diagnostic, resource: &str, meant: &str, text: &str) -> Diagnostic {
        let unset = Edit::unset(self.node, self.member(resource));
        match respell_quantity(meant, text) {
            _ if !self.map.at(meant).is_null() => problem.fix("Remove it", [unset]),
            Some(text) => {
                problem.fix(format!("Rename to {meant}"), [Edit::set(self.node, self.member(meant), text), unset])
            }
            None => problem,
        }
    }
}

/// Whether a pod can ask for a resource of this name.
fn is_requested(resource: &str) -> bool {
    resource == VCORE || quantity::counts_bytes(resource) || resource == "pods" || resource.contains('/')
}
