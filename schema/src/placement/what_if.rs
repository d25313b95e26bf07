//! What each queue gets in a cluster of another size, and whether a job can still start in it.

use super::Placer;
use crate::{Document, Environment, NodeId, Resources, Share, resources::amount_text};

#[derive(Clone, Debug, PartialEq)]
pub struct QueueAtSize {
    pub node: NodeId,
    /// The maximum is the tightest of its own and its ancestors'.
    pub share: Share,
    pub fit: Fit,
}

/// Whether a job's first container fits a leaf, with the numbers if it does not.
#[derive(Clone, Debug, PartialEq)]
pub enum Fit {
    Fits,
    /// The guarantee is too small, so it starts only while other queues leave room.
    Borrows(String),
    TooSmall(String),
}

/// Every queue in the environment's cluster. `container` is what a job needs to start.
pub fn at_size(document: &Document, environment: &Environment, container: &Resources) -> Vec<QueueAtSize> {
    let (scheduler, model) = (document.scheduler(), document.model());
    let placer = document.kind().placer(model, environment, &[]);
    let mut shares = scheduler.shares(model, environment);
    shares.resize(model.nodes().len(), Share::default());
    let at_size = |queue: &crate::Node| {
        let above = queue.parent.map(|parent| shares[parent].max.clone()).unwrap_or_default();
        let share = &mut shares[queue.id];
        for (resource, ceiling) in above {
            share.max.entry(resource).and_modify(|own| *own = ceiling.min(*own)).or_insert(ceiling);
        }
        let fit = if scheduler.is_parent(queue) { Fit::Fits } else { fit(&placer, queue.id, share, container) };
        QueueAtSize { node: queue.id, share: share.clone(), fit }
    };
    model.queues().map(at_size).collect()
}

fn fit(placer: &Placer, queue: NodeId, share: &Share, container: &Resources) -> Fit {
    let short = |has: &Resources, resource: &String| {
        let (has, needs) = (*has.get(resource)?, *container.get(resource)?);
        (has < needs).then(|| [has, needs].map(|amount| amount_text(resource, amount)))
    };
    let room = placer.0.room_to_start(queue, share.max.clone());
    if let Some([has, needs]) = room.keys().find_map(|resource| short(&room, resource)) {
        return Fit::TooSmall(format!("A job needs {needs} to start, and can get at most {has}."));
    }
    // A queue that is guaranteed nothing is meant to borrow.
    let mut guaranteed = room.keys().filter(|resource| share.guaranteed.get(*resource) > Some(&0));
    guaranteed.find_map(|resource| short(&share.guaranteed, resource)).map_or(Fit::Fits, |[has, needs]| {
        Fit::Borrows(format!("A job needs {needs} to start, and only {has} is guaranteed."))
    })
}
