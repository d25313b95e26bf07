//! The queues that a job can find: those of the file, and those that the running scheduler has besides.

use std::{collections::HashMap, sync::Arc};

use crate::{Node, NodeId, lineage, wire::LiveQueue};

#[derive(Clone, Debug)]
pub(crate) struct Known {
    pub path: Arc<str>,
    /// Its node, or for a queue that is not in the file, that of its nearest ancestor.
    pub node: NodeId,
    /// Made by a placement rule.
    pub dynamic: bool,
    pub leaf: bool,
    /// Stopped or draining.
    pub closed: bool,
    pub children: usize,
}

impl Known {
    pub fn declared(node: &Node, leaf: bool) -> Self {
        Self { path: node.path.clone(), node: node.id, dynamic: false, leaf, closed: false, children: 0 }
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }
}

#[derive(Default)]
pub(crate) struct Queues(HashMap<Arc<str>, Known>);

impl Queues {
    /// Add parents first.
    pub fn add(&mut self, queue: Known) {
        if let Some(parent) = lineage(&queue.path).nth(1).and_then(|parent| self.0.get_mut(parent)) {
            parent.children += 1;
        }
        self.0.entry(queue.path.clone()).or_insert(queue);
    }

    /// Adds a running queue that the file does not have, if the file leaves it a parent.
    pub fn add_live(&mut self, live: &LiveQueue, closed: bool) {
        let parent = lineage(&live.path).nth(1).and_then(|parent| self.get(parent)).filter(|parent| !parent.leaf);
        if let Some(node) = parent.map(|parent| parent.node).filter(|_| self.get(&live.path).is_none()) {
            self.add(Known {
                path: live.path.as_str().into(),
                node,
                dynamic: true,
                leaf: live.leaf,
                closed,
                children: 0,
            });
        }
    }

    pub fn get(&self, path: &str) -> Option<&Known> {
        self.0.get(path)
    }

    /// The queue itself, or failing that its nearest ancestor.
    pub fn nearest(&self, path: &str) -> Option<&Known> {
        lineage(path).find_map(|path| self.get(path))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Known> {
        self.0.values()
    }
}
