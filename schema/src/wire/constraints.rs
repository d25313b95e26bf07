//! Placement constraints, and the nodes that they choose among. They are changed through a [`super::Proposal`].

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Change, Revision, RevisionId, Timestamp};
use crate::{
    Difference,
    constraints::{Export, Library, NodeFacts, Verdict},
};

impl Change {
    /// Whether it alters nothing that the scheduler has.
    pub fn only_constraints(&self) -> bool {
        !self.constraints.is_empty() && self.settings.is_empty() && self.text == self.base_text
    }
}

/// `GET /clusters/{name}/constraints`, of the live revision unless given `?revision=` or a time as `?at=`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Constraints {
    pub revision: RevisionId,
    #[serde(flatten)]
    pub library: Library,
}

/// `GET /clusters/{name}/constraints/{constraint}`, which takes `?revision=` and `?at=` too.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FetchedConstraint {
    pub name: String,
    pub revision: RevisionId,
    #[serde(flatten)]
    pub export: Export,
}

/// The items of `GET /clusters/{name}/constraint-history`, which is paged: the revisions that altered the library.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ConstraintRevision {
    #[serde(flatten)]
    pub revision: Revision,
    pub differences: Vec<Difference>,
}

/// How recent a list of nodes is. Asking for the list has it read again, in the background, if it is old.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NodeReading {
    /// Null until the nodes have been read.
    pub seen_at: Option<Timestamp>,
    /// They are being read now, so ask again soon.
    pub refreshing: bool,
    /// Why the last reading failed.
    pub problem: Option<String>,
}

/// `GET /clusters/{name}/nodes`
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Nodes {
    #[serde(flatten)]
    pub reading: NodeReading,
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<NodeFacts>))]
    pub items: Arc<[NodeFacts]>,
}

/// `GET /clusters/{name}/constraints/{constraint}/nodes`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NodeVerdicts {
    pub revision: RevisionId,
    #[serde(flatten)]
    pub reading: NodeReading,
    pub items: Vec<Verdict>,
}
