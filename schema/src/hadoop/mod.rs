//! What YARN's two schedulers share: property files, Java's numbers, ACLs and the cluster's own settings.

pub(crate) mod access;
pub(crate) mod acl;
mod amounts;
mod cluster;
pub(crate) mod fields;
pub(crate) mod java;
pub(crate) mod packed;
pub(crate) mod properties;
pub(crate) mod typed;

pub use acl::canonical_acl;
pub(crate) use amounts::{Amounts, MEMORY, VCORES};
pub(crate) use cluster::{Cluster, PerCluster};
pub use properties::{read_properties, write_properties};

use crate::{Diagnostic, Edit, Model, Node, Version};

pub(crate) const V3_3: Version = Version::new(3, 3);
pub(crate) const V3_4: Version = Version::new(3, 4);
pub(crate) const V3_5: Version = Version::new(3, 5);
pub(crate) const VERSIONS: &[Version] = &[V3_3, V3_4, V3_5];

/// A field's text. Every scalar of an XML file is kept as text.
pub(crate) fn text<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    node.field(key)?.as_str()
}

pub(crate) fn texts(node: &Node) -> impl Iterator<Item = (&str, &str)> {
    node.fields().as_object().into_iter().flatten().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

/// Reports a warning that can hold for thousands of queues on the first few, and counts the rest.
pub(crate) fn report_some<T>(
    problems: &mut Vec<Diagnostic>,
    cases: impl IntoIterator<Item = T>,
    report: impl FnMut(T) -> Diagnostic,
) {
    const SHOWN: usize = 25;
    let mut cases = cases.into_iter().fuse();
    problems.extend(cases.by_ref().take(SHOWN).map(report));
    if let (more @ 1.., Some(last)) = (cases.count(), problems.last_mut()) {
        last.message += &format!(" This holds in {more} more places.");
    }
}

/// A user's or a group's name as a queue's.
pub(crate) fn without_dots(name: &str) -> String {
    name.replace('.', "_dot_")
}

/// A value as Hadoop reads a number.
pub fn number(text: &str) -> Option<f64> {
    java::float(text).or_else(|| Some(java::integer(text)? as f64))
}

/// A number to at most three decimals.
pub(crate) fn decimal(number: impl Into<f64>) -> String {
    format!("{:.3}", number.into()).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// `path` as it is after the queue `old` has become `new`, if it lies at or below that queue.
pub(crate) fn rebased(path: &str, old: &str, new: &str) -> Option<String> {
    path.strip_prefix(old).filter(|rest| rest.is_empty() || rest.starts_with('.')).map(|rest| format!("{new}{rest}"))
}

/// The queue that an edit gives another path, and that path.
pub(crate) fn relocation<'a>(model: &'a Model, edit: &Edit) -> Option<(&'a Node, String)> {
    let (queue, parent, name) = match edit {
        Edit::Rename { queue, name } => {
            let queue = model.find(queue)?;
            (queue, model.parent(queue)?, name.as_str())
        }
        Edit::Move { queue, parent } => {
            let queue = model.find(queue)?;
            (queue, model.find(parent)?, &*queue.name)
        }
        _ => return None,
    };
    Some((queue, model.child_path(parent, name)))
}
