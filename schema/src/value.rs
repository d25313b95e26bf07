//! Reading and writing a queue's fields by path.

use serde_json::{Map, Value};

/// The member or item called `key`.
pub fn child<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    match value {
        // Field maps are small, and scanning them is several times faster than hashing the key.
        Value::Object(map) if map.len() <= 16 => map.iter().find(|(name, _)| *name == key).map(|(_, member)| member),
        Value::Object(map) => map.get(key),
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => None,
    }
}

pub fn get<'a>(value: &'a Value, path: &[impl AsRef<str>]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, key| child(value, key.as_ref()))
}

pub(crate) fn get_mut<'a>(value: &'a mut Value, path: &[String]) -> Option<&'a mut Value> {
    path.iter().try_fold(value, |value, key| match value {
        Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
        other => other.get_mut(key),
    })
}

/// A scalar's own text, or a collection as JSON.
pub fn to_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn is_empty_collection(value: &Value) -> bool {
    value.as_object().is_some_and(Map::is_empty) || value.as_array().is_some_and(Vec::is_empty)
}

/// Removes a value, and with it the members that this leaves empty: to a scheduler, `max: {}` is not always "no max".
pub(crate) fn remove(value: &mut Value, path: &[String]) -> bool {
    let Some((key, rest)) = path.split_first() else { return false };
    if !rest.is_empty() {
        let in_list = value.is_array();
        let Some(inner) = get_mut(value, &path[..1]) else { return false };
        let removed = remove(inner, rest);
        if !removed || in_list || !is_empty_collection(inner) {
            return removed;
        }
    }
    match (value, key.parse::<usize>()) {
        (Value::Object(map), _) => map.shift_remove(key).is_some(),
        (Value::Array(items), Ok(index)) if index < items.len() => {
            items.remove(index);
            true
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn without(mut value: Value, path: &str) -> Value {
        remove(&mut value, &path.split('.').map(str::to_owned).collect::<Vec<_>>());
        value
    }

    #[test]
    fn removing_the_last_member_removes_its_holders() {
        assert_eq!(without(json!({"a": {"b": {"c": 1}}, "d": 2}), "a.b.c"), json!({"d": 2}));
        assert_eq!(without(json!({"a": [1]}), "a.0"), json!({}));
    }

    #[test]
    fn an_emptied_list_item_keeps_its_place() {
        assert_eq!(without(json!({"a": [{"b": 1}, {"b": 2}]}), "a.0.b"), json!({"a": [{}, {"b": 2}]}));
    }

    #[test]
    fn removing_what_is_absent_changes_nothing() {
        assert_eq!(without(json!({"a": {}}), "a.b"), json!({"a": {}}));
    }
}
