//! What the tree and the rules ask of every node, worked out once for its fields rather than at each keystroke.

use super::{
    read::{ALSO_A_LEAF, RESERVATION, TYPE},
    resources::{Resource, Unnamed},
    rules::values,
    tree::{ACLS, MAX, MIN, Policy, SCHEDULING, WEIGHT},
};
use crate::{
    Node,
    hadoop::{Cluster, PerCluster, acl, java, text, texts},
};

pub(super) const LEAF_SETTINGS: [&str; 2] = ["maxAMShare", RESERVATION];

pub(super) struct Digest {
    pub has_parent_type: bool,
    pub is_reservable: bool,
    pub is_also_a_leaf: bool,
    pub has_leaf_settings: bool,
    pub has_timeouts: bool,
    pub openness: acl::Openness,
    typed: PerCluster<Typed>,
}

/// The values as the scheduler types them.
#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub weight: Option<f32>,
    pub min: Option<Resource>,
    pub max: Option<Resource>,
    /// The inner None is for a policy of the site's own.
    pub policy: Option<Option<Policy>>,
    /// No value is at fault by itself.
    pub is_sound: bool,
}

pub(super) fn digest(node: &Node) -> &Digest {
    node.digest(|| Digest {
        has_parent_type: text(node, TYPE) == Some("parent"),
        is_reservable: node.field(RESERVATION).is_some(),
        is_also_a_leaf: text(node, ALSO_A_LEAF).is_some(),
        has_leaf_settings: LEAF_SETTINGS.iter().any(|key| node.field(key).is_some()),
        has_timeouts: timeout_on(node).is_some(),
        openness: acl::openness(node, ACLS),
        typed: PerCluster::default(),
    })
}

pub(super) fn timeout_on(node: &Node) -> Option<&str> {
    texts(node).map(|(key, _)| key).find(|key| key.ends_with("PreemptionTimeout"))
}

pub(super) fn typed(node: &Node, cluster: &Cluster) -> Typed {
    let resource = |key, unnamed| Resource::parse(text(node, key)?, unnamed, cluster).ok();
    digest(node).typed.get(cluster, || Typed {
        weight: text(node, WEIGHT).and_then(java::float::<f64>).map(|weight| weight as f32),
        min: resource(MIN, Unnamed::Zero),
        max: resource(MAX, Unnamed::Unbounded),
        policy: text(node, SCHEDULING).map(Policy::parse),
        is_sound: values::faults(node, cluster).next().is_none(),
    })
}
