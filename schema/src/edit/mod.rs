//! The one type for every edit, whether from a form, a quick fix, a merge or the command line.

mod intent;

pub(crate) use intent::{edit_model, for_each_operation, preview, resolve, slot};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Fields, Model, Node, NodeId};

/// `queue` is a full path, or empty for the scheduler's own settings. `field` is the scheduler's own name for it,
/// with list items counted from 0: `resources.max.memory`, `limits.0.users`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum Edit {
    /// The index after a list's last item appends.
    Set {
        queue: String,
        field: String,
        value: Value,
    },
    Unset {
        queue: String,
        field: String,
    },
    /// Moves an item of a list.
    Reorder {
        queue: String,
        field: String,
        from: usize,
        to: usize,
    },
    Add {
        parent: String,
        name: String,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        #[cfg_attr(feature = "openapi", schema(value_type = Object))]
        fields: Map<String, Value>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        queues: Vec<NewQueue>,
    },
    /// Removes a queue with all below it.
    Remove {
        queue: String,
    },
    Rename {
        queue: String,
        name: String,
    },
    Move {
        queue: String,
        parent: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewQueue {
    pub name: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub fields: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "openapi", schema(no_recursion))]
    pub queues: Vec<NewQueue>,
}

impl NewQueue {
    /// A queue with all below it.
    pub fn copy_of(model: &Model, node: &Node) -> Self {
        Self {
            name: node.name.to_string(),
            fields: node.fields().as_object().cloned().unwrap_or_default(),
            queues: model.children(node).map(|child| Self::copy_of(model, child)).collect(),
        }
    }
}

impl Edit {
    /// The path of the queue that is edited, or that gets a child.
    pub fn queue(&self) -> &str {
        match self {
            Self::Set { queue, .. }
            | Self::Unset { queue, .. }
            | Self::Reorder { queue, .. }
            | Self::Add { parent: queue, .. }
            | Self::Remove { queue }
            | Self::Rename { queue, .. }
            | Self::Move { queue, .. } => queue,
        }
    }

    /// None for an edit of the tree's structure.
    pub fn field(&self) -> Option<&str> {
        match self {
            Self::Set { field, .. } | Self::Unset { field, .. } | Self::Reorder { field, .. } => Some(field),
            _ => None,
        }
    }

    pub fn set(node: &Node, field: impl Into<String>, value: impl Into<Value>) -> Self {
        Self::Set { queue: node.path.to_string(), field: field.into(), value: value.into() }
    }

    pub fn unset(node: &Node, field: impl Into<String>) -> Self {
        Self::Unset { queue: node.path.to_string(), field: field.into() }
    }

    pub fn add(parent: &Node, queue: NewQueue) -> Self {
        Self::Add { parent: parent.path.to_string(), name: queue.name, fields: queue.fields, queues: queue.queues }
    }
}

/// An edit as a [`Source`](crate::Source) gets it: checked, with paths resolved and values typed.
#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    /// Make a node's fields these, touching only the ones that differ.
    Fields {
        node: NodeId,
        fields: Fields,
    },
    /// The queue becomes the parent's last child.
    Add {
        parent: NodeId,
        queue: NewQueue,
    },
    Remove {
        node: NodeId,
    },
    Rename {
        node: NodeId,
        name: String,
    },
    /// The queue becomes the parent's last child.
    Move {
        node: NodeId,
        parent: NodeId,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("The text must be readable before it can be edited: {0}")]
    Unreadable(String),
    #[error("There is no queue `{path}`.{}", hint(.closest.as_deref()))]
    NoSuchQueue { path: String, closest: Option<String> },
    #[error("`{field}` is not a known setting.{}", hint(.closest.as_deref()))]
    NoSuchField { field: String, closest: Option<String> },
    #[error("`{field}` has no item {index}.")]
    NoSuchItem { field: String, index: String },
    #[error("The queue `{0}` exists already.")]
    QueueExists(String),
    #[error(
        "`{0}` cannot be a queue's name: a name is not empty, has no dot or comma, and neither starts nor ends with a space."
    )]
    BadName(String),
    #[error("Only queues below the root can be removed, renamed or moved, and only to another place below the root.")]
    Root,
    #[error("`{0}` cannot be moved below itself.")]
    MoveBelowItself(String),
    #[error("This edit cannot be made safely: {0}")]
    Unsafe(String),
}

fn hint(closest: Option<&str>) -> String {
    closest.map(|word| format!(" Did you mean `{word}`?")).unwrap_or_default()
}
