//! The queue tree that a text describes, in one shape for every scheduler.
//!
//! The tree is shared; the fields keep each scheduler's own names, as its JSON Schema lists them.

use std::{
    any::Any,
    ops::{Deref, Index, Range},
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
use serde_json::{Map, Value};

use crate::{catalogue::Violation, has_capitals, value};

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
    pub(crate) fields: Fields,
}

/// A node's fields. The models of successive edits share them, so that only what changed is validated and parsed again.
#[derive(Clone, Debug)]
pub struct Fields(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    value: Value,
    violations: OnceLock<Vec<Violation>>,
    digest: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Fields {
    pub(crate) fn new(value: Value) -> Self {
        Self(Arc::new(Shared { value, violations: OnceLock::new(), digest: OnceLock::new() }))
    }
}

impl Deref for Fields {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0.value
    }
}

impl PartialEq for Fields {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl Node {
    /// An object with what the text sets on this node, apart from its name and children.
    pub fn fields(&self) -> &Value {
        &self.fields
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
        self.fields == other.fields
    }

    pub(crate) fn violations(&self, find: impl FnOnce() -> Vec<Violation>) -> &[Violation] {
        self.fields.0.violations.get_or_init(find)
    }

    /// What the scheduler makes of the fields. It must not depend on the node's name or place, which can change.
    pub(crate) fn digest<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> &T {
        self.fields
            .0
            .digest
            .get_or_init(|| Box::new(make()))
            .downcast_ref()
            .expect("a scheduler has one kind of digest")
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

    /// The queue with this path, or failing that its nearest ancestor.
    pub fn nearest(&self, path: &str) -> Option<&Node> {
        lineage(path).find_map(|path| self.find(path))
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
        if self.folds_case && has_capitals(name) {
            path.push_str(&name.to_lowercase());
        } else {
            path.push_str(name);
        }
        path
    }

    /// The node of this model that stands for one of another model.
    pub fn counterpart(&self, node: &Node) -> Option<&Node> {
        let same_path = |own: &&Node| Arc::ptr_eq(&own.path, &node.path) || own.path == node.path;
        self.nodes.get(node.id).filter(same_path).or_else(|| self.find(&node.path))
    }

    pub(crate) fn folds_case(&self) -> bool {
        self.folds_case
    }

    pub(crate) fn share_fields(&mut self, other: &Self) {
        if other.nodes.is_empty() {
            return;
        }
        for node in &mut self.nodes {
            let Some(same) = other.counterpart(node).filter(|same| same.path == node.path) else { continue };
            node.path = same.path.clone();
            if same.same_fields(node) {
                node.fields = same.fields.clone();
            }
        }
    }

    pub(crate) fn set_fields(&mut self, id: NodeId, fields: Fields) {
        self.nodes[id].fields = fields;
    }

    /// Changes names and `children` lists, then renumbers what is still reachable.
    pub(crate) fn restructure(&mut self, change: impl FnOnce(&mut ModelBuilder)) {
        let mut builder = ModelBuilder { model: std::mem::take(self) };
        change(&mut builder);
        let old = builder.model;
        let mut new = ModelBuilder::new(old.folds_case);
        new.model.nodes.reserve(old.nodes.len());
        let mut pending: Vec<_> = old.trees().map(|tree| (tree, None)).collect();
        pending.reverse();
        while let Some((node, parent)) = pending.pop() {
            let id = match parent {
                Some(parent) if !is_child_path(&node.path, &new.model[parent], &node.name) => {
                    new.push_queue(parent, node.name.clone(), node.fields.clone())
                }
                _ => new.push(node.name.clone(), node.path.clone(), parent, node.fields.clone()),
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

/// Spares making the path anew, which nearly always stays as it is.
fn is_child_path(path: &str, parent: &Node, name: &str) -> bool {
    let own = path.strip_prefix(&*parent.path).and_then(|rest| rest.strip_prefix('.'));
    own == Some(name)
}

/// A dotted path, then each path above it.
pub fn lineage(path: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('.')?.0))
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

    fn push_queue(&mut self, parent: NodeId, name: Arc<str>, fields: Fields) -> NodeId {
        let path = self.model.child_path(&self.model[parent], &name);
        self.push(name, path.into(), Some(parent), fields)
    }

    fn push(&mut self, name: Arc<str>, path: Arc<str>, parent: Option<NodeId>, fields: Fields) -> NodeId {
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
