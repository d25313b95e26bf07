//! A node's values as the scheduler types them, worked out once for its fields rather than at each keystroke.

use super::{
    resources::{Resource, Unnamed},
    rules::values,
    tree::{MAX, MIN, Policy, SCHEDULING, WEIGHT},
};
use crate::{
    Node,
    hadoop::{Cluster, PerCluster, java, text},
};

#[derive(Clone, Copy)]
pub(super) struct Digest {
    pub weight: Option<f32>,
    pub min: Option<Resource>,
    pub max: Option<Resource>,
    /// The inner None is for a policy of the site's own.
    pub policy: Option<Option<Policy>>,
    /// No value is at fault by itself.
    pub is_sound: bool,
}

pub(super) fn digest(node: &Node, cluster: &Cluster) -> Digest {
    let resource = |key, unnamed| Resource::parse(text(node, key)?, unnamed, cluster).ok();
    node.digest(PerCluster::default).get(cluster, || Digest {
        weight: text(node, WEIGHT).and_then(java::float::<f64>).map(|weight| weight as f32),
        min: resource(MIN, Unnamed::Zero),
        max: resource(MAX, Unnamed::Unbounded),
        policy: text(node, SCHEDULING).map(Policy::parse),
        is_sound: values::faults(node, cluster).next().is_none(),
    })
}
