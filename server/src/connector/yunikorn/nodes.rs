//! Nodes as YuniKorn shows them: with the labels of its own pods, but neither the nodes' labels nor their racks.

use std::collections::BTreeMap;

use queuewright_schema::constraints::{NodeFacts, TAG_LABEL};
use serde::Deserialize;

/// What the shim puts before a pod's label (`si_helper.go`).
const POD_LABEL: &str = "kubernetes.io/label/";

#[derive(Deserialize)]
pub struct Node {
    #[serde(rename = "nodeID")]
    id: String,
    schedulable: bool,
    #[serde(default)]
    allocations: Vec<Allocation>,
}

#[derive(Deserialize)]
struct Allocation {
    #[serde(default, rename = "allocationTags")]
    tags: BTreeMap<String, String>,
}

impl Node {
    pub fn facts(self) -> NodeFacts {
        let mut facts = NodeFacts { name: self.id, closed: !self.schedulable, ..NodeFacts::default() };
        let keys = self.allocations.iter().flat_map(|allocation| allocation.tags.keys());
        for tag in keys.filter_map(|key| key.strip_prefix(POD_LABEL)?.strip_prefix(TAG_LABEL)) {
            *facts.tags.entry(tag.to_owned()).or_default() += 1;
        }
        facts
    }
}
