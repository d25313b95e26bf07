//! What the JSON Schema finds in a node's own fields.

use super::{filter::FILTER_TYPE, limits::LIMIT_NAME};
use crate::{
    Diagnostic, Edit, Model, Node, Rule, Version,
    catalogue::{Violation, ViolationKind, closest},
    yunikorn::CATALOGUE,
};

pub const UNKNOWN_KEY: Rule = Rule::error(
    "unknown-key",
    "A key that this version of the scheduler does not know. Keys are case-sensitive, and all lower case.",
);
pub const WRONG_TYPE: Rule = Rule::error(
    "wrong-type",
    "A value of the wrong kind, such as a single name for a list, or a number or `true` in quotes.",
);
const NODE_SORT_POLICY: Rule = Rule::error(
    "node-sort-policy",
    "The node sort policy is neither `fair` nor `binpacking`, or a weight is negative.",
);

pub(super) const RULES: &[&Rule] = &[&UNKNOWN_KEY, &WRONG_TYPE, &NODE_SORT_POLICY];

pub(super) fn check(model: &Model, version: Version, found: &mut Vec<Diagnostic>) {
    for node in model.nodes() {
        found.extend(CATALOGUE.violations(node, version).filter_map(|violation| report(violation, node, version)));
    }
}

fn report(violation: &Violation, node: &Node, version: Version) -> Option<Diagnostic> {
    let rule = match (violation.kind, violation.field.rule.as_deref()) {
        // Properties are free text to validation, and have rules of their own.
        (ViolationKind::OtherVersion, _) if violation.path.iter().any(|key| key == "properties") => return None,
        (ViolationKind::UnknownKey, _) => return Some(unknown_key(violation, node, version)),
        (ViolationKind::OtherVersion, _) => &UNKNOWN_KEY,
        (ViolationKind::WrongType, _) | (ViolationKind::BadValue, None) => &WRONG_TYPE,
        // A quantity's pattern is for editors: only its parser knows the range.
        (ViolationKind::BadValue, Some(id)) => {
            [&NODE_SORT_POLICY, &LIMIT_NAME, &FILTER_TYPE].into_iter().find(|rule| rule.id == id)?
        }
    };
    Some(violation.report(rule, node, version))
}

/// Removing a misspelt `queues` would take its queues along, so that is not offered.
fn unknown_key(violation: &Violation, node: &Node, version: Version) -> Diagnostic {
    let key = violation.path.join(".");
    match (closest(&key, ["name", "queues"]), &violation.path[..]) {
        (Some(meant), _) => {
            UNKNOWN_KEY.on(node, format!("`{key}` is not a known setting. Did you mean `{meant}`?")).field(key)
        }
        (None, [only])
            if node.is_queue() && (only == "max" || only == "guaranteed") && node.field("resources").is_none() =>
        {
            let moved =
                [Edit::set(node, format!("resources.{key}"), node.fields()[only].clone()), Edit::unset(node, &key)];
            let problem = UNKNOWN_KEY.on(node, format!("`{key}` belongs under `resources`.")).field(key);
            problem.fix("Move it under resources", moved)
        }
        _ => violation.report(&UNKNOWN_KEY, node, version),
    }
}
