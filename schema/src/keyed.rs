//! Entries by name, as the settings and the constraints are kept.

use std::collections::BTreeMap;

/// The entries that differ, each with its new value. None removes one.
type Alterations<T> = BTreeMap<String, Option<T>>;

pub(crate) fn alterations<T: Clone + PartialEq>(
    old: &BTreeMap<String, T>,
    new: &BTreeMap<String, T>,
) -> Alterations<T> {
    let differing = old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key));
    differing.map(|key| (key.clone(), new.get(key).cloned())).collect()
}

pub(crate) fn alter<T: Clone>(entries: &mut BTreeMap<String, T>, alterations: &Alterations<T>) {
    for (key, entry) in alterations {
        match entry {
            Some(entry) => entries.insert(key.clone(), entry.clone()),
            None => entries.remove(key),
        };
    }
}

/// Whether a dotted name, of a field or a queue, is `holder` or lies below it.
pub fn is_within(name: &str, holder: &str) -> bool {
    name.strip_prefix(holder).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
