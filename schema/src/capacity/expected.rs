//! What a scheduler that has just loaded a file should show, for a connector to hold against the running one.

use super::{rules::allocation::largest_containers, shares::allot, tree::Kind, with_tree};
use crate::{Environment, Model, Resources, Share};

#[derive(Clone, Debug, Default)]
pub struct Expectation {
    pub leaf: bool,
    pub stopped: bool,
    pub share: Share,
    /// Its siblings ask for more than there is, and the scheduler's internal order decides who goes short.
    pub depends_on_order: bool,
    pub weight: Option<f32>,
    pub largest_container: Resources,
}

/// By node id.
pub fn expectations(model: &Model, environment: &Environment) -> Vec<Expectation> {
    with_tree(model, environment, |tree| {
        let (allotments, largest) = (allot(tree), largest_containers(tree, &mut Vec::new()));
        let mut overbooked = vec![false; allotments.len()];
        for queue in &tree.queues {
            overbooked[queue.node.parent.unwrap_or_default()] |= allotments[queue.node.id].cut_short;
        }
        let queues = tree.queues.iter().map(|queue| Expectation {
            leaf: queue.kind == Kind::Leaf,
            stopped: queue.stopped,
            share: allotments[queue.node.id].share(tree.cluster),
            depends_on_order: overbooked[queue.node.parent.unwrap_or_default()],
            weight: tree.default_partition(queue).min.weight,
            largest_container: tree.cluster.resources(largest[queue.node.id]),
        });
        std::iter::once(Expectation::default()).chain(queues).collect()
    })
}
