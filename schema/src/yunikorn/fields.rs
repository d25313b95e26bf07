//! A node's fields as the scheduler's structures hold them: what is absent or ill-typed is the zero value.

use serde_json::Value;

use super::quantity;
use crate::{Node, value};

pub(super) trait Fields {
    /// Null if there is none.
    fn at(&self, key: &str) -> &Value;

    fn text(&self, key: &str) -> &str {
        self.at(key).as_str().unwrap_or_default()
    }

    fn flag(&self, key: &str) -> bool {
        self.at(key).as_bool().unwrap_or_default()
    }

    fn list(&self, key: &str) -> &[Value] {
        self.at(key).as_array().map_or(&[], Vec::as_slice)
    }

    /// None if it is ill-typed, so that no rule builds on a value that is at fault already.
    fn max_applications(&self) -> Option<u64> {
        match self.at("maxapplications") {
            Value::Null => Some(0),
            given => given.as_u64(),
        }
    }
}

impl Fields for Value {
    fn at(&self, key: &str) -> &Value {
        value::child(self, key).unwrap_or(&Value::Null)
    }
}

impl Fields for Node {
    fn at(&self, key: &str) -> &Value {
        self.fields().at(key)
    }
}

/// The members of a map of strings.
pub(super) fn texts(map: &Value) -> impl Iterator<Item = (&str, &str)> {
    map.as_object().into_iter().flatten().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

/// The members of a resource map that are valid quantities.
pub(super) fn amounts(map: &Value) -> impl Iterator<Item = (&str, i64)> {
    texts(map).filter_map(|(resource, text)| Some((resource, quantity::parse(resource, text).ok()?)))
}

pub(super) fn amount(map: &Value, resource: &str) -> Option<i64> {
    quantity::parse(resource, map.at(resource).as_str()?).ok()
}

pub(super) fn is_parent(node: &Node) -> bool {
    !node.children.is_empty() || has_parent_flag(node)
}

/// What validation takes for a parent: children do not count.
pub(super) fn has_parent_flag(node: &Node) -> bool {
    node.is_root() || node.flag("parent")
}

/// Whether the scheduler takes a queue for the root, which it tells by the name alone.
pub(super) fn is_named_root(node: &Node) -> bool {
    node.name.eq_ignore_ascii_case(super::ROOT)
}

/// A template of nothing but empty values is not read (`pkg/scheduler/objects/template/template.go`).
pub(super) fn has_template(node: &Node) -> bool {
    let template = node.at("childtemplate");
    let maps =
        || [template.at("properties"), template.at("resources").at("guaranteed"), template.at("resources").at("max")];
    !template.is_null()
        && (template.max_applications() != Some(0)
            || maps().into_iter().flat_map(texts).any(|(key, value)| !key.is_empty() && !value.is_empty()))
}
