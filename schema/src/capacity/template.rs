//! Where a queue that the scheduler creates gets its keys from. Mirrors `AutoCreatedQueueTemplate`.

use super::tree::TEMPLATE;
use crate::{hadoop::java, lineage};

pub(super) const V2: &str = "auto-queue-creation-v2";

/// The keys that start with `group`, on a path that may end in wildcards.
pub(super) struct Source {
    pub holder: String,
    group: String,
}

impl Source {
    /// Of its keys, without the scheduler's own.
    pub(super) fn prefix(&self) -> String {
        format!("{}.{}", self.holder, self.group)
    }
}

/// How many levels a parent may create. `find` gives a key of the parent, or else the global one.
pub(super) fn deepest<'a>(find: impl FnOnce(&str) -> Option<&'a str>) -> i64 {
    find(&format!("{V2}.maximum-queue-depth")).and_then(java::integer).unwrap_or(2)
}

/// The first value found wins: on the queue's own path, then for its kind, then for both; wildcards last in each.
pub(super) fn sources(parent: &str, path: &str, is_leaf: bool, is_managed: bool, deepest: i64) -> Vec<Source> {
    if is_managed {
        return vec![Source { holder: parent.to_owned(), group: TEMPLATE.to_owned() }];
    }
    let mut sources = vec![Source { holder: path.to_owned(), group: String::new() }];
    let levels = usize::try_from(deepest).unwrap_or(0).saturating_add(1);
    for kind in [if is_leaf { "leaf-template" } else { "parent-template" }, "template"] {
        sources.extend(lineage(parent).take(levels).enumerate().map(|(level, above)| Source {
            holder: format!("{above}{}", ".*".repeat(level)),
            group: format!("{V2}.{kind}."),
        }));
    }
    sources
}
