//! Where rules can create queues, for the schedulers whose rules alone decide that.

use std::collections::BTreeMap;

use crate::lineage;
use crate::{Model, Node, NodeId};

/// By node id, the parents that can get new children, and by what.
pub type Sites = BTreeMap<NodeId, String>;

/// The queues that one link of a chain of rules can name.
pub(crate) enum Reach {
    /// Any path.
    Anywhere,
    /// Any one name below the parent.
    AnyChild,
    /// This path, which is either full or below the parent.
    Full(String),
    Below(String),
}

/// Adds the sites of one rule. `chain` has each link's reach and `create`, from the outermost parent rule to the rule.
pub(crate) fn add_rule(
    sites: &mut Sites,
    model: &Model,
    root: &Node,
    is_parent: fn(&Node) -> bool,
    index: usize,
    chain: &[(Reach, bool)],
) {
    if !chain.last().is_some_and(|(_, create)| *create) {
        return;
    }
    let mut parents = vec![root];
    for (reach, create) in chain {
        let tree_prefix = root.path.strip_suffix(&*root.name.to_lowercase()).unwrap_or_default();
        let (mut grows, mut next): (Vec<&Node>, Vec<&Node>) = match reach {
            Reach::Anywhere => (model.nodes()[model.subtree(root)].iter().collect(), Vec::new()),
            Reach::AnyChild => (parents.clone(), parents.iter().flat_map(|parent| model.children(parent)).collect()),
            Reach::Full(path) => missing_or_found(model, [format!("{tree_prefix}{path}")]),
            Reach::Below(path) => {
                missing_or_found(model, parents.iter().map(|parent| format!("{}.{path}", parent.path)))
            }
        };
        grows.retain(|queue| is_parent(queue));
        next.retain(|queue| is_parent(queue));
        for queue in grows.iter().filter(|_| *create) {
            sites.entry(queue.id).or_insert_with(|| format!("Rule {} can create queues here.", index + 1));
        }
        parents = if matches!(reach, Reach::Anywhere) { grows } else { next };
    }
}

/// The nearest ancestors of the paths that are missing, and the queues of the others.
fn missing_or_found(model: &Model, paths: impl IntoIterator<Item = String>) -> (Vec<&Node>, Vec<&Node>) {
    let (mut missing, mut found) = (Vec::new(), Vec::new());
    for path in paths {
        match model.find(&path) {
            Some(queue) => found.push(queue),
            None => missing.extend(lineage(&path).find_map(|path| model.find(path))),
        }
    }
    (missing, found)
}
