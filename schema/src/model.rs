//! The queue tree that a text describes, in one shape for every scheduler.
//!
//! The tree is shared; the fields keep each scheduler's own names, as its JSON Schema lists them.

use std::{
    ops::{Index, Range},
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
use serde_json::{Map, Value};

use crate::{catalogue::Violation, value};

/// A node's place in [`Model::nodes`]. It holds only until the tree's structure is edited.
pub type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// What applies to a whole tree, such as placement rules. Its child is the root queue.
    Settings,
    Queue,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub id: NodeId,
    pub kind: NodeKind,
    /// As written.
    pub name: Arc<str>,
    /// As the running scheduler reports it: `root.ml`. The settings' path is empty. In a file with several trees,
    /// the paths of all but the main one start with the tree's name: `[gpu]`, `[gpu]root.ml`.
    pub path: Arc<str>,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// 0 for the settings, 1 for the root queue.
    pub depth: usize,
    fields: Arc<Fields>,
}

/// Shared between the models of successive edits, so that the JSON Schema runs only on what changed.
#[derive(Debug)]
struct Fields {
    value: Value,
    violations: OnceLock<Vec<Violation>>,
}

impl Fields {
    fn new(value: Value) -> Arc<Self> {
        Arc::new(Self { value, violations: OnceLock::new() })
    }
}

impl Node {
    /// An object with what the text sets on this node, apart from its name and children.
    pub fn fields(&self) -> &Value {
        &self.fields.value
    }

    pub fn field(&self, key: &str) -> Option<&Value> {
        value::child(self.fields(), key)
    }

    pub fn is_queue(&self) -> bool {
        self.kind == NodeKind::Queue
    }

    pub fn is_root(&self) -> bool {
        self.depth == 1
    }

    pub fn same_fields(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.fields, &other.fields) || self.fields() == other.fields()
    }

    pub(crate) fn violations(&self, find: impl FnOnce() -> Vec<Violation>) -> &[Violation] {
        self.fields.violations.get_or_init(find)
    }
}

/// Cheap to clone. Two models are equal if their trees, names and fields are.
#[derive(Clone, Debug, Default)]
pub struct Model {
    nodes: Vec<Node>,
    by_path: Arc<OnceLock<HashMap<Arc<str>, NodeId>>>,
    folds_case: bool,
}

impl Model {
    /// Depth first: a parent stands before its children, and a subtree is contiguous.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn queues(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.is_queue())
    }

    pub fn trees(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| !node.is_queue())
    }

    /// The first node with this path, ignoring case where the scheduler does.
    pub fn find(&self, path: &str) -> Option<&Node> {
        let by_path =
            self.by_path.get_or_init(|| self.nodes.iter().rev().map(|node| (node.path.clone(), node.id)).collect());
        let folded = || by_path.get(path.to_lowercase().as_str()).filter(|_| self.folds_case);
        by_path.get(path).or_else(folded).map(|&id| &self.nodes[id])
    }

    pub fn parent(&self, node: &Node) -> Option<&Node> {
        node.parent.map(|id| &self.nodes[id])
    }

    pub fn children<'a>(&'a self, node: &'a Node) -> impl DoubleEndedIterator<Item = &'a Node> + Clone {
        node.children.iter().map(|&id| &self.nodes[id])
    }

    /// From the parent up to the settings.
    pub fn ancestors<'a>(&'a self, node: &Node) -> impl Iterator<Item = &'a Node> + use<'a> {
        std::iter::successors(self.parent(node), |node| self.parent(node))
    }

    /// The ids of a node and all below it.
    pub fn subtree(&self, node: &Node) -> Range<NodeId> {
        let mut last = node;
        while let Some(&child) = last.children.last() {
            last = &self.nodes[child];
        }
        node.id..last.id + 1
    }

    /// The path that a child called `name` has, or would have.
    pub fn child_path(&self, parent: &Node, name: &str) -> String {
        let mut path = String::with_capacity(parent.path.len() + 1 + name.len());
        path.push_str(&parent.path);
        if parent.is_queue() {
            path.push('.');
        }
        if self.folds_case && name.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
            path.push_str(&name.to_lowercase());
        } else {
            path.push_str(name);
        }
        path
    }

    /// The node of this model that stands for one of another model.
    pub fn counterpart(&self, node: &Node) -> Option<&Node> {
        self.nodes.get(node.id).filter(|own| own.path == node.path).or_else(|| self.find(&node.path))
    }

    pub(crate) fn share_fields(&mut self, other: &Self) {
        if other.nodes.is_empty() {
            return;
        }
        for node in &mut self.nodes {
            if let Some(same) = other.counterpart(node).filter(|other| other.same_fields(node)) {
                node.fields = same.fields.clone();
            }
        }
    }

    pub(crate) fn set_fields(&mut self, id: NodeId, fields: Value) {
        self.nodes[id].fields = Fields::new(fields);
    }

    /// Changes names and `children` lists, then renumbers what is still reachable.
    pub(crate) fn restructure(&mut self, change: impl FnOnce(&mut ModelBuilder)) {
        let mut builder = ModelBuilder { model: std::mem::take(self) };
        change(&mut builder);
        let old = builder.model;
        let mut new = ModelBuilder::new(old.folds_case);
        let mut pending: Vec<_> = old.trees().map(|tree| (tree, None)).collect();
        pending.reverse();
        while let Some((node, parent)) = pending.pop() {
            let id = match parent {
                Some(parent) => new.push_queue(parent, node.name.clone(), node.fields.clone()),
                None => new.push(node.name.clone(), node.path.clone(), None, node.fields.clone()),
            };
            pending.extend(old.children(node).rev().map(|child| (child, Some(id))));
        }
        *self = new.finish();
    }
}

impl Index<NodeId> for Model {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        let same = |(a, b): (&Node, &Node)| a.name == b.name && a.parent == b.parent && a.same_fields(b);
        self.nodes.len() == other.nodes.len() && self.nodes.iter().zip(&other.nodes).all(same)
    }
}

/// Builds a [`Model`]. Add the nodes depth first.
pub struct ModelBuilder {
    model: Model,
}

impl ModelBuilder {
    /// `folds_case`: the scheduler lower-cases queue names.
    pub fn new(folds_case: bool) -> Self {
        Self { model: Model { folds_case, ..Model::default() } }
    }

    /// Starts a tree. Exactly one tree of a file is the `main` one, whose paths have no prefix.
    pub fn settings(&mut self, name: &str, main: bool, fields: Map<String, Value>) -> NodeId {
        let path = if main { String::new() } else { format!("[{}]", name.to_lowercase()) };
        self.push(name.into(), path.into(), None, Fields::new(fields.into()))
    }

    pub fn queue(&mut self, parent: NodeId, name: &str, fields: Map<String, Value>) -> NodeId {
        self.push_queue(parent, name.into(), Fields::new(fields.into()))
    }

    pub fn nodes(&self) -> &[Node] {
        &self.model.nodes
    }

    pub fn finish(self) -> Model {
        self.model
    }

    pub(crate) fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.model.nodes[id]
    }

    fn push_queue(&mut self, parent: NodeId, name: Arc<str>, fields: Arc<Fields>) -> NodeId {
        let path = self.model.child_path(&self.model[parent], &name);
        self.push(name, path.into(), Some(parent), fields)
    }

    fn push(&mut self, name: Arc<str>, path: Arc<str>, parent: Option<NodeId>, fields: Arc<Fields>) -> NodeId {
        let nodes = &mut self.model.nodes;
        let id = nodes.len();
        let (kind, depth) = match parent {
            Some(parent) => {
                nodes[parent].children.push(id);
                (NodeKind::Queue, nodes[parent].depth + 1)
            }
            None => (NodeKind::Settings, 0),
        };
        nodes.push(Node { id, kind, name, path, parent, children: Vec::new(), depth, fields });
        id
    }
}
