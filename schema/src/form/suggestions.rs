//! The names that a form offers while one is typed.

use std::collections::BTreeSet;

use crate::{Model, NodeKind, Scheduler};

/// A longer list stalls a browser, and nobody reads it.
const MOST: usize = 1000;

/// For a field's `x-suggest`, or for the variable part of a key: `queue`, `key`, `label`. Each comes with its title.
pub fn suggestions(scheduler: &dyn Scheduler, model: &Model, kind: &str) -> Vec<(String, String)> {
    let top = scheduler.catalogue().fields_of(NodeKind::Queue);
    let names: BTreeSet<&str> = match kind {
        "key" => {
            let keys = top.members().filter(|(key, field)| !field.structural && !key.contains("template"));
            return keys.map(|(key, field)| (key.to_owned(), field.title.clone())).collect();
        }
        "queue" => model.queues().map(|queue| &*queue.path).take(MOST).collect(),
        _ => {
            let variable = format!("<{kind}>");
            let templates = top.pattern_members().filter_map(|field| field.definition().key_template.as_deref());
            let around: Vec<_> = templates.filter_map(|template| template.split_once(&variable)).collect();
            let lists: Vec<_> = top.members().filter(|(_, field)| field.suggests.as_deref() == Some(kind)).collect();
            let mut names = BTreeSet::new();
            for (key, value) in model.queues().filter_map(|queue| queue.fields().as_object()).flatten() {
                names.extend(around.iter().filter_map(|(before, after)| key.strip_prefix(before)?.strip_suffix(after)));
                let list = value.as_str().filter(|_| lists.iter().any(|(name, _)| name == key)).unwrap_or_default();
                names.extend(list.split(',').map(str::trim).filter(|name| !matches!(*name, "" | "*")));
            }
            names
        }
    };
    names.into_iter().take(MOST).map(|name| (name.to_owned(), String::new())).collect()
}
